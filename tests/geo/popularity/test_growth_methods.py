"""Counting, grouping, the factorisation and REP, and that no later share reaches a forecast. All data is invented."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest

from geo.popularity.inputs import Rows
from geo.popularity.share_growth import parafac, run
from geo.popularity.share_growth.cascades import Cascades
from geo.popularity.share_growth.groups import Groups, co_sharing
from geo.popularity.share_growth.library import Library
from geo.popularity.share_growth.model import METHODS, Trainer, rep


def cascades_of(rows):
    return Cascades(pl.DataFrame(rows, {"item": pl.String, "user": pl.String, "hours": pl.Float64}, orient="row"))


def test_counts_are_cumulative_from_each_items_first_share():
    rows = [("a", "u", 100), ("a", "v", 100.5), ("a", "v", 100.5), ("a", "w", 101), ("a", "x", 109), ("b", "u", 50)]
    cascades = cascades_of(rows)
    assert cascades.names.to_list() == ["b", "a"]
    group = (cascades.users == "v").to_numpy().astype(int)
    assert cascades.curves(np.array([1]), 3, group, (3, 2)).tolist() == [[[1, 1], [2, 1], [2, 1]]]
    assert cascades.curves(np.array([1]), 1, group, (3, 2)).tolist() == [[[1, 1]] * 3]


@pytest.mark.parametrize("recursive", [True, False])
def test_metis_finds_the_circles_of_a_graph(recursive):
    circles = [[f"u{member}-{circle}" for member in range(20)] for circle in range(4)]
    edges = [pair for circle in circles for pair in combinations(circle, 2)]
    edges += [(circles[at][0], circles[at - 1][1]) for at in range(4)]
    groups = Groups.fit(pl.DataFrame(edges, ["user", "friend"], orient="row"), 4, recursive)
    assert sorted(np.unique(groups.of(pl.Series(circle))).tolist() for circle in circles) == [[0], [1], [2], [3]]
    assert groups.names[groups.of(pl.Series(["stranger"]))[0]] == "other"


def test_co_sharing_links_the_sharers_of_one_item_so_far():
    cascades = cascades_of([("a", "u", 0), ("a", "v", 1), ("a", "late", 9), ("b", "w", 2), ("b", "x", 3)])
    assert sorted(co_sharing(cascades, until=5).rows()) == [("v", "u"), ("x", "w")]


@pytest.mark.parametrize("biased", [True, False])
def test_the_factorisation_fills_in_hours_that_it_cannot_see(biased):
    curve = np.sqrt(np.arange(1, 21))[:, None] * [0.6, 0.3, 0.1]
    tensor = np.linspace(0.8, 1.2, 11)[:, None, None] * curve
    spoilt = tensor.copy()
    spoilt[-1, 8:] = 99
    completed, from_spoilt = parafac.complete(np.stack([tensor, spoilt]), np.array([8, 8]), biased)
    assert completed.tolist() == from_spoilt.tolist()
    actual = tensor[-1, 8:]
    assert np.abs(completed[8:] - actual).sum() < np.abs(tensor[-1, 7] - actual).sum() / 3


def test_the_biases_carry_a_level_that_the_penalty_takes_from_plain_parafac():
    level = np.full((2, 11, 20, 3), 0.001)
    with_biases, plain = (parafac.complete(level, np.array([8, 8]), biased).mean() for biased in (True, False))
    assert with_biases == pytest.approx(0.001, rel=0.05)
    assert plain < 0.0005


def test_the_most_similar_items_are_picked_whatever_their_size(monkeypatch):
    hours = np.arange(1.0, 21)[:, None]
    steady, sudden = (np.arange(10, 30)[:, None, None] * shape for shape in (hours, np.ones_like(hours)))
    given = []
    monkeypatch.setattr(parafac, "complete", lambda tensors, *_: given.append(tensors) or tensors[:, 0])
    observed = 1000 * hours.clip(max=4)[None]
    forecast = Library(np.concatenate([sudden, steady]), True).forecast(None, np.array([0]), np.array([4.0]), observed)
    assert given[0][0, :-1] == pytest.approx(np.tile(hours / 2.5, (10, 1, 1)))
    assert forecast[0] == pytest.approx(1000 * hours)


def test_carry_forwards_rep_by_hand():
    # Ten shares in the first hour, five in the second and five in the third: (5 + 10) / (15 + 20).
    ages = np.repeat([0, 1.5, 2.5], [10, 5, 5])
    rows = [(f"i{item}", f"u{user}", 10 * item + age) for item in range(20) for user, age in enumerate(ages)]
    trainer = Trainer(cascades_of(rows), horizon=3, groups=2)
    items = trainer.test_items(observed=1, now=1000)
    assert items.tolist() == list(range(14, 20))
    scores = dict(rep(trainer.errors(["boosted"], items, observed=1)).select("method", "rep").rows())
    assert scores["carry-forward"] == pytest.approx(100 * 15 / 35)


def test_no_method_reads_a_share_from_after_the_forecast(shares):
    everything, _ = run.read(Rows.read(shares, run.FIELDS))
    item, seen = np.array([50]), np.array([6.0])
    moment = everything.start[50] + 6
    so_far = pl.DataFrame(
        {"item": everything.names[everything.item], "user": everything.users, "hours": everything.hours}
    )
    forecasts = [
        [model.forecast(cascades, item, seen) for model in Trainer(cascades, 20, 2).train(METHODS, moment)]
        for cascades in (everything, Cascades(so_far.filter(pl.col("hours") < moment)))
    ]
    np.testing.assert_array_equal(*forecasts)
    assert all(forecast[0, -1].sum() > forecast[0, 5].sum() for forecast in forecasts[0])
