import os

import pytest

from extractors.core.errors import GeoError

REAL = os.environ.get("GEO_TEST_NOMINATIM")
real = pytest.mark.skipif(
    not REAL, reason="needs a Nominatim: set GEO_TEST_NOMINATIM to what .ci/nominatim/start prints"
)


@real
@pytest.mark.parametrize(
    ("location", "countries"),
    [
        ("Lisbon", {"PT"}),
        ("札幌市", {"JP"}),
        ("Windhoek", {"NA"}),
        ("Germany", {"DE"}),
        ("France", {"FR"}),
        ("Melbourne", {"AU"}),
        ("Melbourne, Florida", {"US"}),
        ("Córdoba", {"AR", "ES"}),
        ("Kowloon", {"HK"}),
        ("Hong Kong", {"HK"}),
        ("Ponce", {"PR"}),
        ("Cilaos", {"RE"}),
        ("Nouméa", {"NC"}),
        ("Mariehamn", {"AX"}),
        ("Prizren", {"XK"}),
        ("Daydream", set()),
        ("nowhere & limit=0#", set()),
    ],
)
def test_a_real_server(location, countries, answer):
    assert set(answer(location, nominatim=REAL).countries) == countries


@real
def test_a_real_server_confirms_contradicts_and_proposes(check):
    rows = [("Kowloon", "accepted", "HK", 0.99), ("Bielefeld", "accepted", "NL", 0.99), "Quillhaven"]
    assert check(rows, nominatim=REAL + "/", ask="all")["status", "guess", "source"].rows() == [
        ("accepted", "HK", "offline+nominatim"),
        ("review", "NL", "offline+nominatim"),
        ("review", "NZ", "nominatim"),
    ]


def test_hits_are_ranked_by_importance_not_by_order(server, answer):
    for country, importance in [("us", 0.3), ("ca", 0.65), ("gb", 0.7)]:
        server.place("Inkford", country, importance)
    assert answer("Inkford", nominatim=server.url) == (("GB", "CA"), "Inkford, GB", False)


def test_streets_and_places_without_a_country_are_no_answer(server, answer):
    server.place("Inkford", "us", rank=26)
    server.place("Inkford", "")
    assert answer("Inkford", nominatim=server.url).countries == ()


def test_any_subdivision_level_can_name_a_territory(server, answer):
    server.place("Inkford", "fr", **{"ISO3166-2-lvl4": "FR-XXX", "ISO3166-2-lvl6": "FR-974"})
    assert answer("Inkford", nominatim=server.url).countries == ("RE",)


@pytest.mark.parametrize("wrong", [{"place_rank": None}, {"lat": "999"}, {"address": {"country_code": 5}}])
def test_a_misshapen_hit_is_a_fault(server, answer, wrong):
    server.place("Inkford", "fr")
    server.places["inkford"][0] |= wrong
    with pytest.raises(GeoError, match="not shaped like Nominatim's"):
        answer("Inkford", nominatim=server.url)
