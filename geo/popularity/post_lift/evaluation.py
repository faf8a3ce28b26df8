"""The paper's three metrics, on each account's latest posts and under its Monte Carlo validation."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import polars as pl

from extractors.core.arrays import Bools
from geo.popularity.post_lift.history import History
from geo.popularity.post_lift.model import train
from geo.popularity.timeline import Timeline

TEST_SHARE = 0.1
#: The paper's table.
KS, DELTAS = (10, 30, 50), (0.0, 0.05, 0.1, 0.15)
#: With fewer posts that have a class, a model learns noise and its score means nothing.
FEWEST_POSTS = 30


def metrics(actual: Bools, predicted: Bools) -> dict[str, float]:
    """In percent. F1 is weighted by class size. Balanced accuracy is NaN unless both classes are there."""
    confusion = np.bincount(2 * actual + predicted, minlength=4).reshape(2, 2)
    right, truly, called = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    return {
        "accuracy": float(100 * right.sum() / len(actual)),
        "balanced_accuracy": float(100 * (right / truly).mean()) if truly.all() else np.nan,
        "f1": float(100 * np.average(2 * right / (truly + called).clip(1), weights=truly)),
    }


def latest(history: History) -> Bools:
    """The latest tenth of each account's posts that have a class."""
    classed, owner = history.ready & history.posts.known, history.posts.owner
    count = np.bincount(owner, classed)[owner]
    return classed & (history.depth - history.k >= count - np.ceil(count * TEST_SHARE))


def stratified(history: History, random: np.random.Generator) -> Bools:
    test = np.zeros(len(history.posts), bool)
    for popular in (False, True):
        posts = np.flatnonzero(history.ready & history.posts.known & (history.popular == popular))
        test[random.choice(posts, round(len(posts) * TEST_SHARE), replace=False)] = True
    return test


def scores(history: History, test: Bools, methods: Sequence[str], spark: Any = None) -> list[dict[str, Any]]:
    predictions = {}
    for method in methods:
        model, columns = train(method, history, ~test, spark)
        predictions[method] = model.probability(columns, test) > model.cutoff
    predictions |= {name: classes[test] for name, classes in history.baselines().items()}
    return [{"method": name, **metrics(history.popular[test], classes)} for name, classes in predictions.items()]


def monte_carlo(posts: Timeline, methods: Sequence[str], runs: int, spark: Any = None) -> list[dict[str, Any]]:
    """Means over random 90/10 splits, for each K that the accounts are long enough for."""
    rows, random = [], np.random.default_rng(0)
    for k, delta in product(KS, DELTAS):
        history = History(posts, k, delta)
        if (history.ready & posts.known).sum() >= FEWEST_POSTS:
            trials = [row for _ in range(runs) for row in scores(history, stratified(history, random), methods, spark)]
            means = pl.DataFrame(trials).group_by("method", maintain_order=True).mean()
            rows += [{"k": k, "delta": delta, **row} for row in means.iter_rows(named=True)]
    return rows
