"""`geo.popularity.growth`, on invented shares."""

import pandas as pd
import pytest

from extractors.core.errors import GeoError
from geo import popularity


def test_it_beats_carry_forward_where_pace_matters(results):
    scores = results["growth"].scores.set_index("method")["rep"]
    assert scores["boosted"] < scores["carry-forward"] / 2


def test_young_items_rise_from_their_count_and_groups_add_up(results, shares):
    predicted = results["growth"].predictions
    assert predicted.columns.tolist() == ["item", "group", "hour", "forecast"]
    assert predicted["item"].unique().tolist() == [f"link{item}" for item in range(63, 70)]
    table = predicted.pivot(index=["item", "hour"], columns="group", values="forecast")
    assert table.drop(columns="all").sum(axis=1).tolist() == pytest.approx(table["all"].tolist(), abs=0.06)
    assert table.groupby("item").diff().min().min() >= 0
    # The file ends between four and five hours after this item's first share.
    assert table.loc["link69"].index.tolist() == list(range(5, 61))
    assert table["all"]["link69", 5] >= (shares["item"] == "link69").sum()


def test_the_papers_methods_stand_beside_the_others_and_can_be_saved(shares, tmp_path):
    result = popularity.growth(shares, method="a-parafac", groups=2, horizon=20)
    scores = result.scores.set_index("method")["rep"]
    assert scores.index.tolist() == ["boosted", "a-parafac", "a-parafac-kway", "parafac", "carry-forward"]
    assert scores["a-parafac"] < scores["carry-forward"]
    result.save(tmp_path)
    pd.testing.assert_frame_equal(popularity.growth(shares, model=tmp_path).predictions, result.predictions)


def test_a_graph_decides_the_groups(shares):
    graph = pd.DataFrame(
        [(f"u{a}", f"u{b}") for a in range(40) for b in range(a % 2, a, 2)], columns=["user", "friend"]
    )
    groups = popularity.growth(shares, graph=graph, groups=2).model.groups
    found = dict(zip(groups.users, groups.labels, strict=True))
    assert len(found) == 40
    assert found["u0"] == found["u38"] != found["u1"] == found["u39"]


def test_now_hides_later_shares_and_items_keep_the_callers_type(results, shares):
    shares["item"] = shares["item"].str.removeprefix("link").astype(int)
    now, model = "2024-01-10 12:00", results["growth"].model
    whole, cut = (popularity.growth(rows, now=now, model=model) for rows in (shares, shares[shares["time"] <= now]))
    pd.testing.assert_frame_equal(whole.predictions, cut.predictions)
    assert whole.predictions["item"].unique().tolist() == list(range(22, 29))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"now": "2024-01-05"}, "training needs 10 items at least 60 hours old, and has 5"),
        ({"now": "2020-01-01"}, "every share is later"),
        ({"now": "soon"}, "is not a time"),
        ({"observed": 60}, "observed < horizon"),
        ({"horizon": 10**6}, "horizon <= 1000"),
        ({"graph": pd.DataFrame({"user": ["x"], "friend": ["y"]})}, "none of the graph's users"),
        ({"graph": pd.DataFrame({"a": ["u1"], "b": ["u2"]})}, "needs the columns user and friend"),
    ],
)
def test_refusals(shares, options, message):
    with pytest.raises(GeoError, match=message):
        popularity.growth(shares, **options)
