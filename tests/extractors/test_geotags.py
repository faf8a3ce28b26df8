import pytest


@pytest.mark.parametrize(
    ("post", "countries"),
    [
        ({"country": "NA"}, ["NA"]),
        ({"country": "FR", "place": "Berlin"}, ["FR"]),
        ({"lat": 48.85, "lon": 2.35}, ["FR"]),
        ({"lat": 0, "lon": 0}, []),
        ({"lat": 30, "lon": -40}, []),
        ({"place": "Kyoto"}, ["JP"]),
        ({"place": "Home sweet home"}, []),
    ],
)
def test_one_geotag(rows_of, post, countries):
    assert list(rows_of("geotag", posts=[post])) == countries


def test_coordinates_are_never_quoted(rows_of):
    assert rows_of("geotag", posts=[{"lat": 48.85, "lon": 2.35}])["FR"]["quote"] == "coordinates"


def test_a_burst_is_weaker_than_a_steady_background(rows_of):
    home = [{"country": "GB", "time": f"2025-{month:02}-01"} for month in (1, 5, 11)]
    holiday = [{"country": "ID", "time": f"2025-08-0{1 + post % 7}"} for post in range(10)]
    rows = rows_of("geotag", posts=home + holiday)
    assert list(rows) == ["GB", "ID"]
    assert rows["GB"]["returns"] > rows["ID"]["returns"] == 0
