"""Print the tables of docs/popularity.md.

    python benchmarks/popularity.py FOLDER [TABLE ...]

FOLDER holds the Parquet files that the page names. Without TABLE, all are made, which is slow.
"""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from geo import popularity
from geo.popularity.inputs import Rows
from geo.popularity.post_interactions import run
from geo.popularity.post_interactions.boosted import follow_drift
from geo.popularity.post_interactions.embeddings import EMBEDDINGS, Embedding
from geo.popularity.post_interactions.model import Holdout, train
from geo.popularity.post_interactions.paper import GRID, Network
from geo.popularity.result import Result, score_table
from geo.popularity.share_growth import run as shares
from geo.popularity.share_growth.model import FEWEST_SHARES, Trainer
from geo.popularity.timeline import Timeline

Tables = Iterator[tuple[str, pl.DataFrame]]


def _scores(result: Result) -> tuple[str, pl.DataFrame]:
    return result.evaluation.method, result.evaluation.table


def lift(folder: Path) -> Tables:
    yield _scores(popularity.lift(folder / "instagram_posts.parquet", compare=True))


def lift_grid(folder: Path) -> Tables:
    note, table = _scores(popularity.lift(folder / "instagram_posts.parquet", method="xgb-ip", monte_carlo=2))
    yield note, table.pivot("method", index=["k", "delta"], values="balanced_accuracy")


def growth(folder: Path) -> Tables:
    for observed in (6, 30):
        yield _scores(popularity.growth(folder / "cascade_events_large.parquet", observed=observed, compare=True))
    graph = folder / "cascade_graph.parquet"
    yield _scores(popularity.growth(folder / "cascade_events.parquet", graph=graph, compare=True))


def growth_spread(folder: Path) -> Tables:
    """How much items grow after six hours, by when they began: why the latest are hard to forecast."""
    cascades, now = shares.read(Rows.read(folder / "cascade_events_large.parquet", shares.FIELDS))
    trainer, observed = Trainer(cascades, shares.DEFAULT_HORIZON, groups=10), 6
    held_out = trainer.test_items(observed, now)
    items = trainer.finished(now)
    items = items[cascades.count(items, observed) >= FEWEST_SHARES]
    rows = []
    for name, part in {"all": items, "earliest tenth": items[: len(items) // 10], "held out": held_out}.items():
        later = cascades.count(part[:, None], np.arange(observed, trainer.horizon) + 1.0)
        missed = np.sort((later - cascades.count(part, observed)[:, None]).sum(axis=1))
        rows.append(
            {
                "items": f"{name} ({len(part)})",
                "carry_forward_rep": 100 * missed.sum() / later.sum(),
                "percent_with_no_more_shares": 100 * (missed == 0).mean(),
                "percent_of_error_in_worst_twentieth": 100 * missed[-len(part) // 20 :].sum() / missed.sum(),
            }
        )
    yield "Items with 10+ shares in six hours", score_table(rows, 1)


def _facebook(folder: Path) -> Timeline:
    return run.read(Rows.read(folder / "facebook_posts.parquet", run.FIELDS))


def embeddings(folder: Path) -> Tables:
    """A tuned DNN on each embedding, for every thirteenth page."""
    frame = _facebook(folder).frame
    holdout = Holdout(Timeline(frame.filter(pl.col("owner").rle_id() % 13 == 0)))
    rows = []
    for name in (name for name in EMBEDDINGS if not name.startswith("file")):
        (model,) = train(holdout.training, ["dnn"], Embedding(name, epochs=10))
        assert isinstance(model.learner, Network)
        r2 = holdout.scores(model.predict(holdout.posts, holdout.test))["r2"]
        rows.append({"embedding": name, "validation_error": model.learner.validation_error, "r2": r2})
    yield "Embeddings", score_table(rows, 3)


def interactions(folder: Path, methods: tuple[str, ...] = ("boosted",)) -> Tables:
    """Also with no outcome known after the split, and for a network with the default's correction for drift."""
    holdout = Holdout(posts := _facebook(folder))
    scales, rows = holdout.scales, []
    for model in train(holdout.training, methods, Embedding(run.DEFAULT_EMBEDDING)):
        if isinstance(model.learner, Network):
            standard = model.learner.predict(posts, scales, posts.known)
            rows.append((f"{model.method} ({model.learner.setting})", scales.counts(posts, standard)))
            rows.append((f"{model.method} + drift", scales.counts(posts, follow_drift(posts, scales, standard))))
        else:
            rows.append((model.method, model.predict(posts, holdout.test)))
            rows.append((f"{model.method}, no later outcomes", model.predict(holdout.training, holdout.test)))
    rows += holdout.baselines().items()
    note = f"{holdout.test.sum():,} test posts, {holdout.usual[holdout.test].mean():.0%} left after trimming"
    yield note, score_table([{"method": name, **holdout.scores(counts)} for name, counts in rows], 3)


def networks(folder: Path) -> Tables:
    return interactions(folder, tuple(GRID))


TABLES = {
    table.__name__: table for table in (lift, lift_grid, growth, growth_spread, interactions, networks, embeddings)
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(TABLES):
        sys.exit(f"{__doc__}\nTables: {', '.join(TABLES)}")
    pl.Config(tbl_formatting="MARKDOWN", tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, fmt_str_lengths=80)
    pl.Config(tbl_hide_column_data_types=True, tbl_hide_dataframe_shape=True)
    for name in sys.argv[2:] or TABLES:
        started = time.process_time()
        for note, table in TABLES[name](Path(sys.argv[1])):
            print(f"{note}\n\n{table}\n", flush=True)
        print(f"{name}: {time.process_time() - started:.0f} s of CPU\n", flush=True)
