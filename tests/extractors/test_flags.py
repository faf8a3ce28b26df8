import pytest

SCOTLAND = "🏴" + "".join(chr(0xE0000 + ord(letter)) for letter in "gbsct") + "\U000e007f"


@pytest.mark.parametrize(
    ("bio", "countries"),
    [
        ("Bread 🇩🇪", {"DE"}),
        ("🇳🇦", {"NA"}),
        (f"Hills {SCOTLAND}", {"GB"}),
        ("🇺🇸🇪🇸", {"US", "ES"}),  # the letters between the two flags spell SE
        ("🇪🇺 🇺🇳 🏴‍☠️ 🏳️‍🌈 🇦", set()),
    ],
)
def test_flags(rows_of, bio, countries):
    assert set(rows_of("flag", bio=bio)) == countries


def test_a_row_of_flags_is_weaker_than_one(rows_of):
    row = rows_of("flag", bio="🇫🇷🇮🇹🇯🇵🇵🇪🇰🇪")["FR"]
    assert row["in_a_row"] == 1
    assert row["strength"] < rows_of("flag", bio="🇫🇷")["FR"]["strength"] / 4


def test_the_pin_marks_its_flag(rows_of):
    rows = rows_of("flag", bio="🇮🇹 📍🇦🇪")
    assert (rows["IT"]["pinned"], rows["AE"]["pinned"], rows["AE"]["quote"]) == (0, 1, "🇦🇪")


@pytest.mark.parametrize(
    ("bio", "country"), [("Next stop: New Zealand 🇳🇿", "NZ"), ("Japan lover 🇯🇵", "JP"), ("🇺🇦", "UA")]
)
def test_the_flag_of_a_trip_a_liking_or_a_cause_counts_for_less(rows_of, bio, country):
    assert rows_of("flag", bio=bio)[country]["strength"] < rows_of("flag", bio="Baker 🇯🇵")["JP"]["strength"] / 2


def test_a_flag_is_not_read_again_letter_by_letter(rows_of):
    assert rows_of("wording", bio="🇧🇦") == {}
