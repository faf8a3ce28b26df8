"""`geo.popularity.lift`."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from extractors.core.arrays import Floats
from extractors.core.errors import GeoError
from geo.popularity import store
from geo.popularity.inputs import Source, choose
from geo.popularity.post_lift import evaluation, reading
from geo.popularity.post_lift.history import History
from geo.popularity.post_lift.model import METHODS, LiftModel, train
from geo.popularity.result import Evaluation, Result, counted, page_of, score_table, written_back

DEFAULT_K = 50
#: Memory grows with K, and the paper stops at 50.
LARGEST_K = 200
#: A reason names at most this many themes, each of at least this SHAP value.
REASONS, SMALLEST_EFFECT = 3, 0.01


def lift(
    posts: Source,
    *,
    k: int | None = None,
    delta: float | None = None,
    method: str = METHODS[0],
    compare: bool = False,
    monte_carlo: int = 0,
    model: LiftModel | str | Path | None = None,
    spark: Any = None,
    columns: Mapping[str, str] | None = None,
) -> Result:
    """The probability that each post without likes gets over (1 + delta) times the mean of the k before it.

    `k` is 50 and `delta` 0 unless given. `compare` scores every method, and `monte_carlo` gives the paper's table
    from that many random splits. With `model`, nothing is trained or scored. `spark` is a SparkSession to train on.
    """
    choose("method", method, METHODS)
    if monte_carlo < 0:
        raise GeoError("monte_carlo is a number of runs, 0 or more")
    saved = None if model is None else store.load(model, LiftModel)
    k, delta = _question(k, delta, saved)
    timeline, given, name = reading.read(posts, columns or {})
    history = History(timeline, k, delta)
    drafts, classed = ~timeline.known, int((history.ready & timeline.known).sum())
    if not saved and classed < evaluation.FEWEST_POSTS:
        raise GeoError(
            f"{name}: too little history: training needs {evaluation.FEWEST_POSTS} posts with likes that each follow "
            f"{k} more in their account, and has {classed}; add older posts, lower --k or use a saved --model"
        )
    if not saved and (popular := history.popular[history.ready & timeline.known]).all() == popular.any():
        raise GeoError(
            f"{name}: {'every' if popular.any() else 'no'} post beats its moving average by {100 * delta:g}%, so there "
            "is nothing to learn; check the likes, and --delta, where 0.1 is 10%"
        )
    if drafts.any() and not history.ready[drafts].any():
        raise GeoError(
            f"{name}: too little history: no draft follows {counted(k, 'post')} with likes in its account; add them"
        )

    methods = METHODS if compare else [method]
    scored = Evaluation() if saved else _evaluate(history, methods, monte_carlo, spark)
    fitted = cache(
        lambda: (saved, saved.features.columns(history)) if saved else train(method, history, ~drafts, spark)
    )
    probability: Floats = np.zeros(0)
    effects = pl.DataFrame()
    if drafts.any():
        final, features = fitted()
        probability, effects = final.probability(features, drafts), final.effects(features, drafts)

    added = pl.DataFrame(
        {
            "probability": probability.round(4),
            "likes_to_beat": history.threshold[drafts].round(1),
            "helps": _reasons(effects, 1),
            "hurts": _reasons(effects, -1),
        }
    )
    ready = pl.Series(history.ready[drafts])
    added = added.select(pl.when(ready).then(pl.all()))
    table, own = written_back(given, timeline.frame["row"].filter(drafts).to_numpy(), added)
    summary = (
        f"{counted(len(timeline), 'post')} of {counted(timeline.owner.max() + 1, 'account')}; {ready.sum():,} predicted"
    )
    if not ready.all():
        summary += f"; {(~ready).sum():,} left empty, having fewer than {counted(k, 'earlier post')} with likes"
    explained = timeline.frame.filter(drafts).with_columns(probability=probability).filter(ready)
    page = page_of("lift", drafts=explained, effects=effects.filter(ready) if len(effects) else effects)
    return Result(summary + ".", scored, table, lambda: fitted()[0], page, own)


def _question(k: int | None, delta: float | None, saved: LiftModel | None) -> tuple[int, float]:
    if saved:
        if k not in (None, saved.k) or delta not in (None, saved.delta):
            raise GeoError(f"the model answers for k {saved.k} and delta {saved.delta:g}; leave them out or train anew")
        return saved.k, saved.delta
    k, delta = DEFAULT_K if k is None else k, delta or 0.0
    if not 1 <= k <= LARGEST_K or not 0 <= delta < np.inf:
        raise GeoError(f"k is from 1 to {LARGEST_K} posts and delta a share of 0 or more, such as 0.1")
    return int(k), float(delta)


def _evaluate(history: History, methods: Any, runs: int, spark: Any) -> Evaluation:
    if runs:
        if not (rows := evaluation.monte_carlo(history.posts, methods, runs, spark)):
            return Evaluation(f"Not scored: too few posts follow {min(evaluation.KS)} others, the table's smallest K.")
        splits = counted(runs, "random 90/10 split")
        note = f"Percent, mean of {splits}. A random split lets a test post's likes into training features."
        return Evaluation(note, score_table(rows, 2))
    test = evaluation.latest(history)
    if (history.ready & history.posts.known & ~test).sum() < test.sum():
        return Evaluation(f"Not scored: too few accounts have more than {history.k + 1} posts to hold any out.")
    size = counted(int(test.sum()), "post")
    note = f"Percent, on each account's latest 10% ({size}), with K={history.k}, delta={history.delta:g}."
    return Evaluation(note, score_table(evaluation.scores(history, test, methods, spark), 1))


def _reasons(effects: pl.DataFrame, sign: int) -> pl.Series:
    """`format +0.82; wording +0.11`: the themes that push furthest in one direction."""
    reasons = []
    for row in effects.drop("base", strict=False).iter_rows(named=True):
        themes = sorted((theme for theme in row if sign * row[theme] >= SMALLEST_EFFECT), key=lambda t: -sign * row[t])
        reasons.append("; ".join(f"{theme} {row[theme]:+.2f}" for theme in themes[:REASONS]))
    return pl.Series(reasons, dtype=pl.String)
