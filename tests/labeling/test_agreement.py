import pytest

from labeling.agreement import Label, agree
from labeling.answers import Answer

SURE_US = Label("accepted", "US", 0.98, "offline")
DOUBTFUL_US = Label("review", "US", 0.6, "offline")
UNKNOWN = Label("no_place", None, 0.5, "offline")
JOKE = Label("no_place", None, 0.99, "offline")
SEVERAL = Label("several", None, 0.9, "offline")


def label(offline, *services):
    answers = [None if codes is None else Answer(tuple(codes.split())) for codes in services]
    return agree(offline, ["US", "GE"], dict(zip(("nominatim", "wikidata"), answers, strict=False)))


@pytest.mark.parametrize(
    ("offline", "services", "status", "source"),
    [
        (SURE_US, ["US", "US"], "accepted", "offline+nominatim+wikidata"),
        (SURE_US, ["", None], "accepted", "offline"),
        (SURE_US, ["GE US"], "accepted", "offline+nominatim"),
        (SURE_US, ["US", "GE"], "review", "offline+nominatim+wikidata"),
        (DOUBTFUL_US, ["US", ""], "accepted", "offline+nominatim"),
        (DOUBTFUL_US, ["US GE"], "review", "offline+nominatim"),
        (DOUBTFUL_US, ["GE", "GE"], "review", "offline+nominatim+wikidata"),
        (DOUBTFUL_US, [""], "review", "offline"),
        (UNKNOWN, ["US", "US"], "accepted", "nominatim+wikidata"),
        (UNKNOWN, ["US", ""], "review", "nominatim"),
        (UNKNOWN, ["US", "GE"], "review", "nominatim+wikidata"),
        (UNKNOWN, ["", ""], "no_place", "offline"),
        (UNKNOWN, ["", None], "review", "offline"),
        (JOKE, ["US", "US"], "review", "offline+nominatim+wikidata"),
        (SEVERAL, ["GE"], "several", "offline+nominatim"),
        (SEVERAL, ["FR"], "review", "offline+nominatim"),
    ],
)
def test_sources_that_agree_are_accepted_and_others_reviewed(offline, services, status, source):
    found = label(offline, *services)
    assert (found.status, found.source) == (status, source)


def test_a_place_in_two_countries_goes_to_review():
    assert agree(SURE_US, ["US"], {"wikidata": Answer(("US", "CA"), disputed=True)}).status == "review"


def test_confidence_follows_the_services():
    confidences = [label(DOUBTFUL_US, *services).confidence for services in (["GE"], ["US GE"], ["US"], ["US", "US"])]
    assert confidences == pytest.approx([1 / 3, 0.6, 9 / 11, 27 / 29])
