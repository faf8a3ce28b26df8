def posts(*hours):
    return [{"text": "x", "time": f"2025-03-{day + 1:02}T{hour:02}:17:00Z"} for day, hour in enumerate(hours)]


def test_waking_hours_point_to_a_side_of_the_world(rows_of):
    east, west = (rows_of("hours", bio="🇯🇵 🇧🇷", posts=posts(*hours * 3)) for hours in ((3, 6, 8, 10), (16, 18, 20, 22)))
    assert east["JP"]["fit"] > east["BR"]["fit"]
    assert west["BR"]["fit"] > west["JP"]["fit"]


def test_dates_without_hours_and_single_posts_say_nothing(rows_of):
    assert rows_of("hours", posts=[{"time": f"2025-03-0{day}"} for day in range(1, 9)]) == {}
    assert rows_of("hours", posts=posts(9)) == {}
