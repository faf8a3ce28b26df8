"""Item ids are invented, except Q55 (the Netherlands) and Q4167410 (disambiguation page)."""

import pytest

from extractors.core.errors import GeoError

FRANCE, CHINA, STATES, POLAND = "Q901", "Q902", "Q903", "Q904"


@pytest.fixture
def ask(server, answer):
    for item, code in {FRANCE: "FR", CHINA: "CN", STATES: "US", POLAND: "PL"}.items():
        server.item(item, P297=code)
    return lambda location: answer(location, wikidata=server.url + "/w/api.php")


def test_a_town_has_its_countrys_code(server, ask):
    server.town("Q1", "Ínkford", POLAND, found_by="INKFORD")
    assert ask("INKFORD") == (("PL",), "Ínkford", False)


def test_a_name_that_only_starts_with_the_text_is_no_hit(server, ask):
    server.town("Q1", "Inkford Heights", POLAND, found_by="Inkford")
    assert ask("Inkford").countries == ()


def test_a_word_best_known_as_something_else_is_no_place(server, ask):
    server.item("Q1", "Inkford", P17=FRANCE)  # a band, say
    server.town("Q2", "Inkford", STATES)
    assert ask("Inkford").countries == ()


def test_only_sizeable_namesakes_are_rivals(server, ask):
    server.item("Q9", "Inkford", P31="Q4167410")
    for item, country, people in [("Q1", POLAND, 90_000), ("Q2", FRANCE, 800), ("Q3", STATES, 60_000)]:
        server.town(item, "Inkford", country, people)
    assert ask("Inkford").countries == ("PL", "US")


def test_an_address_falls_back_on_its_region_but_not_on_two_letters(server, ask):
    server.town("Q1", "Quillshire", POLAND)
    server.item("Q2", "CA", P297="CA")
    assert ask("Inkford, Quillshire").countries == ("PL",)
    assert ask("Inkford, CA").countries == ()


@pytest.mark.parametrize(
    ("french", "polish", "countries"),
    [
        ({"rank": "deprecated"}, {}, ("PL",)),
        ({"qualifiers": {"P582": [{"snaktype": "value"}]}, "rank": "preferred"}, {}, ("PL",)),
        ({}, {"rank": "preferred"}, ("PL",)),
        ({"mainsnak": {"snaktype": "somevalue"}}, {}, ("PL",)),
        ({}, {}, ("FR", "PL")),
    ],
)
def test_only_statements_that_hold_count(french, polish, countries, server, ask):
    claims = [server.statement({"id": FRANCE}) | french, server.statement({"numeric-id": 904}) | polish]
    server.town("Q1", "Inkford", claims)
    found = ask("Inkford")
    assert (found.countries, found.disputed) == (countries, len(countries) > 1)


def test_territories_keep_their_code(server, ask):
    server.town("Q1", "Hong Kong", CHINA, P297="HK")
    server.town("Q2", "Kowloon", CHINA, P131="Q1")
    server.town("Q3", "Mong Kok", CHINA, P131="Q2")
    server.town("Q4", "Ponce", STATES, P131="Q5")
    server.item("Q5", P300="US-PR")
    server.town("Q6", "Cilaos", FRANCE, point=(-21.13, 55.47))
    found = [ask(name).countries for name in ("Hong Kong", "Mong Kok", "Ponce", "Cilaos")]
    assert found == [("HK",), ("HK",), ("PR",), ("RE",)]


def test_the_netherlands_needs_no_code_of_its_own(server, ask):
    server.item("Q55")
    server.town("Q1", "Inkford", "Q55")
    assert ask("Inkford").countries == ("NL",)


def test_redirects_missing_items_bad_ids_and_loops(server, ask):
    server.entities["Q7"] = server.entities[FRANCE] | {"redirects": {"from": "Q7", "to": FRANCE}}
    server.town("Q1", "Inkford", ["Q7", "Q404", server.statement({"id": "bogus"})], P131="Q1")
    assert ask("Inkford").countries == ("FR",)
    assert not any("bogus" in query.get("ids", "") for query in server.requests)


def test_at_most_fifty_ids_go_in_one_request(server, ask):
    server.town("Q1", "Inkford", [*(f"Q{number}" for number in range(100, 160)), POLAND])
    assert ask("Inkford").countries == ("PL",)


def test_a_run_stopped_within_an_answer_repeats_no_request(server, ask):
    server.town("Q1", "Inkford", POLAND)
    server.faults = [None, None, (403, "", {})]
    with pytest.raises(GeoError, match="403"):
        ask("Inkford")
    assert ask("Inkford").countries == ("PL",)
    assert [query.get("ids") for query in server.requests] == [None, "Q1", POLAND, POLAND]
