import numpy as np
import pytest

from extractors.core.countries import NOWHERE, to_codes
from extractors.core.text import Text
from extractors.places.gazetteer import CITY, COMPILED, load_gazetteer


def found(*strings):
    text = Text(strings)
    first, end, _ = load_gazetteer().scan(text)
    return text.quote(text.word_origin[first], text.origin[text.word_end[end - 1] - 1] + 1)


@pytest.mark.parametrize(
    ("strings", "names"),
    [
        (["Papua New Guinea"], ["Papua New Guinea"]),
        (["#newyork N.Y.C."], ["newyork", "N.Y.C"]),
        (["北海道札幌市"], ["北海道", "札幌市"]),
        (["Equatorial", "Guinea"], ["Guinea"]),
        (["Togo"], ["Togo"]),
        (["South America"], []),
        (["プリパラ タイム"], []),
        (["", None], []),
        ([], []),
    ],
)
def test_scan(strings, names):
    assert found(*strings) == names


def test_a_name_is_not_pieced_together_from_more_words_than_it_has():
    assert "to go" not in found("to go")


def test_overlapping_names_are_read_from_the_left():
    assert found("Kansas City Missouri", "東京都" * 200) == ["Kansas City", "Missouri", *["東京都"] * 200]


def test_find_leaves_out_codes_and_non_places():
    which, _ = load_gazetteer().find(Text(["berlin", "OH", "qzxv", "Latin America", "Lisboa"]).string_hashes())
    assert which.tolist() == [0, 4]


def test_readings_add_up_and_come_likeliest_first():
    gazetteer = load_gazetteer()
    name = np.repeat(np.arange(len(gazetteer.name_is_place)), np.diff(gazetteer.first_reading))
    assert np.allclose(np.bincount(name, gazetteer.reading_share)[np.unique(name)], 1, atol=1e-4)
    assert (np.diff(gazetteer.reading_share)[np.diff(name) == 0] < 1e-5).all()
    assert len(np.unique(name * NOWHERE + gazetteer.reading_country)) == len(name)


def test_a_metropolis_is_its_own_and_in_the_same_country():
    gazetteer = load_gazetteer()
    towns = gazetteer.place_kind == CITY
    cities = gazetteer.place_city[towns]
    assert (gazetteer.place_city[cities] == cities).all()
    assert (gazetteer.place_country[cities] == gazetteer.place_country[towns]).all()
    assert (gazetteer.place_city[~towns] == -1).all()


@pytest.mark.parametrize(
    ("lat", "lon", "country"),
    [
        (42.331, -83.046, "US"),  # Detroit, and Windsor across the river
        (42.305, -83.020, "CA"),
        (48.583, 7.750, "FR"),  # Strasbourg and Kehl
        (48.573, 7.815, "DE"),
        (22.30, 114.17, "HK"),
        (22.55, 114.06, "CN"),
        (43.738, 7.424, "MC"),
        (-29.5, 28.2, "LS"),
        (-21.1, 55.5, "RE"),
        (42.66, 21.16, "XK"),
        (-22.56, 17.08, "NA"),
        (4.17, 73.51, "MV"),
        (-22.975, -43.18, "BR"),  # in the surf
        (-16.8, 180.0, "FJ"),
        (66.0, -175.0, "RU"),
        (0, 0, None),
        (30, -40, None),
        (np.nan, 10, None),
        (91, 10, None),
        (48, 362, None),
        (np.inf, 2, None),
    ],
)
def test_countries_at(lat, lon, country):
    assert to_codes(load_gazetteer().countries_at(np.array([lat]), np.array([lon]))).to_list() == [country]


def test_cities_at():
    gazetteer = load_gazetteer()
    lat, lon = np.array([(40.65, -73.95), (35.66, 139.70), (35.44, 139.64), (25, 10), (np.nan, 0)]).T
    names = gazetteer.place_names(gazetteer.cities_at(lat, lon))
    assert names.to_list() == ["New York City", "Tokyo", "Yokohama", None, None]


def test_the_compiled_files_stay_small():
    assert sum(file.stat().st_size for file in COMPILED.iterdir()) < 15_000_000
