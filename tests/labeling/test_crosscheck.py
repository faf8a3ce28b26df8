import pytest

from extractors.core.errors import GeoError

BUSY = (503, "Query took too long to process.", {})


def test_each_distinct_string_is_sent_once_ever(server, check):
    check(["Inkford", " INKFORD", "Inkford"], ["inkford\u200b", "Quillhaven"], nominatim=server.url)
    check(["Quillhaven", "Inkford"], nominatim=server.url)
    assert server.searched == ["Inkford", "Quillhaven"]


def test_another_server_is_asked_afresh(server, check):
    check(["Inkford"], nominatim=server.url)
    check(["Inkford"], nominatim=server.url + "/newer")
    assert server.searched == ["Inkford", "Inkford"]


@pytest.mark.parametrize(
    ("ask", "sent"), [("unsure", ["Georgia", "Inkford"]), ("all", ["Paris", "Georgia", "Inkford", "Planet Earth"])]
)
def test_the_user_chooses_which_strings_are_sent(ask, sent, server, check):
    paris, georgia = ("Paris", "accepted", "FR", 0.99), ("Georgia", "review", "US", 0.6)
    check(
        [paris, georgia, "Inkford", ("Planet Earth", "no_place", None, 0.99), "", "🌍"], nominatim=server.url, ask=ask
    )
    assert server.searched == sent


def test_personal_strings_reach_no_service(server, check, said):
    check(["Inkford @demo", "call 020 7946 0000", "Inkford"], nominatim=server.url, wikidata=server.url, ask="all")
    assert server.searched == ["Inkford", "Inkford"]
    assert "2 rows" in said[-1]


def test_two_services_place_what_the_resolver_does_not_know(server, check):
    server.place("Quillhaven", "na")
    server.town("Q1", "Quillhaven", "Q2")
    server.item("Q2", P297="NA")
    labels = check(["Inkford", "Quillhaven", "", "QUILLHAVEN"], nominatim=server.url, wikidata=server.url)
    nothing, namibia = ("no_place", None, "offline"), ("accepted", "NA", "nominatim+wikidata")
    assert labels["status", "guess", "source"].rows() == [nothing, namibia, nothing, namibia]


def test_a_stopped_run_resumes_where_it_was(server, check):
    server.faults = [None, (403, "", {})]
    with pytest.raises(GeoError):
        check(["Aville", "Bville", "Cville"], nominatim=server.url)
    check(["Aville", "Bville", "Cville"], nominatim=server.url)
    assert server.searched == ["Aville", "Bville", "Bville", "Cville"]


@pytest.mark.parametrize("faults", [[BUSY] * 4, [(400, {"error": {"code": 400, "message": "invented"}}, {})]])
def test_one_string_that_stumps_the_server_goes_to_review_and_is_asked_next_time(faults, server, check, said):
    server.faults = list(faults)
    labels = check(["Aville", "Bville"], ["Aville"], nominatim=server.url)
    assert labels["status"].to_list() == ["review", "no_place", "review"]
    assert "No answer for 1 " in said[-1]
    check(["Aville", "Bville"], nominatim=server.url)
    assert server.searched == [*["Aville"] * len(faults), "Bville", "Aville"]


def test_a_server_that_keeps_failing_stops_the_run(server, check):
    server.faults = [None, *[BUSY] * 99]
    with pytest.raises(GeoError, match="HTTP 503"):
        check([f"{letter}ville" for letter in "ABCDEFG"], nominatim=server.url)
    assert server.searched[-1] == "Dville"
