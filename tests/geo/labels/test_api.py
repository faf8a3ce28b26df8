import pandas as pd
import pytest

import geo

ADDED = ["country", "label_status", "label_confidence", "label_source"]


def test_the_index_and_columns_are_the_callers():
    columns = {
        "Location": pd.array(["Windhoek \ud83d", None, 12], dtype=object),
        5: [{}, [], object()],
        "country": ["x", "y", "z"],
    }
    profiles = pd.DataFrame(columns, index=["b", "a", "b"])
    labelled = geo.label_twitter(profiles)
    assert list(labelled.columns) == ["Location", 5, "input_country", *ADDED]
    assert labelled.iloc[:, :3].set_axis(profiles.columns, axis=1).equals(profiles)
    assert labelled["country"].fillna("").tolist() == ["NA", "", ""]
    assert list(profiles.columns) == list(columns)


def test_an_empty_frame():
    assert list(geo.label_twitter(pd.DataFrame({"location": []})).columns) == ["location", *ADDED]


@pytest.mark.parametrize(
    "aliases",
    [{"Zorbleton": "de", "Tokyo": None}, pd.DataFrame({"location": ["Zorbleton", "Tokyo"], "country": ["DE", "none"]})],
)
def test_aliases(aliases):
    labelled = geo.label_twitter(pd.DataFrame({"where": ["Zorbleton", "Tokyo"]}), column="where", aliases=aliases)
    assert labelled["label_status"].tolist() == ["accepted", "no_place"]


def test_decisions_reach_later_runs_and_can_still_be_seen():
    profiles = pd.DataFrame({"location": ["Georgia", "Tokyo", "georgia"]})
    assert geo.review_queue(geo.label_twitter(profiles), status=["review", "accepted"])["accounts"].tolist() == [2, 1]
    assert geo.decide({"Georgia": "GE"}) == 1
    labelled = geo.label_twitter(profiles)
    assert labelled["country"].tolist() == ["GE", "JP", "GE"]
    assert geo.review_queue(labelled)["decision"].tolist() == ["GE"]


@pytest.mark.parametrize(
    ("profiles", "options", "cause"),
    [
        ("profiles.csv", {}, "expected a pandas DataFrame"),
        (pd.DataFrame({"bio": ["x"]}), {}, "no column 'location'"),
        (pd.DataFrame({"location": ["x"]}), {"nominatim": True}, "no default"),
        (pd.DataFrame({"location": ["x"]}), {"ask": "some"}, "unsure or all"),
        (pd.DataFrame({"location": ["x"]}), {"aliases": pd.DataFrame({"location": ["x"], "country": None})}, "Namibia"),
    ],
)
def test_mistakes_are_named(profiles, options, cause):
    with pytest.raises(geo.GeoError, match=cause):
        geo.label_twitter(profiles, **options)
