"""`geo.popularity.growth`."""

from collections.abc import Mapping
from datetime import datetime
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from extractors.core.arrays import Floats, Ints
from extractors.core.errors import GeoError
from geo.files import to_times
from geo.files.faults import quote
from geo.popularity import store
from geo.popularity.inputs import Rows, Source, choose
from geo.popularity.result import Evaluation, Result, counted, page_of, score_table
from geo.popularity.share_growth.cascades import TICK, Cascades
from geo.popularity.share_growth.model import FEWEST_ITEMS, FEWEST_SHARES, METHODS, GrowthModel, Trainer, rep

FIELDS = {
    "user": ("user_id", "username", "account"),
    "item": ("item_id", "link", "url", "post", "post_id"),
    "time": ("timestamp", "datetime", "created_at", "date"),
}
GRAPH_FIELDS = {"user": ("user_id", "account", "source"), "friend": ("friend_id", "follower", "target")}
DEFAULT_HORIZON = 60
#: Memory grows with hours times groups.
LONGEST_HORIZON, MOST_GROUPS = 1000, 100


def growth(
    shares: Source,
    *,
    graph: Source | None = None,
    observed: int = 6,
    horizon: int | None = None,
    groups: int = 10,
    now: str | datetime | None = None,
    method: str = METHODS[0],
    compare: bool = False,
    model: GrowthModel | str | Path | None = None,
    columns: Mapping[str, str] | None = None,
) -> Result:
    """Cumulative shares at each remaining hour, by user group and in total, for items younger than the horizon.

    The horizon is 60 hours, and `now` the time of the last share, unless given. A forecast uses every hour the item
    has had; scoring shows the model `observed` hours. With `model`, nothing is trained or scored.
    """
    choose("method", method, METHODS)
    saved = None if model is None else store.load(model, GrowthModel)
    if saved and (horizon not in (None, saved.horizon) or graph is not None):
        raise GeoError(f"the model has its own groups and a horizon of {saved.horizon}; leave them out or train anew")
    horizon = saved.horizon if saved else DEFAULT_HORIZON if horizon is None else horizon
    if not saved and not (1 <= observed < horizon <= LONGEST_HORIZON and 1 <= groups <= MOST_GROUPS):
        raise GeoError(f"choose 1 <= observed < horizon <= {LONGEST_HORIZON} hours, and 1 to {MOST_GROUPS} groups")
    rows = Rows.read(shares, FIELDS, columns)
    cascades, moment = read(rows, now)
    trainer = Trainer(cascades, horizon, groups, None if graph is None else _edges(graph, cascades))
    if not saved and (finished := len(trainer.finished(moment))) < FEWEST_ITEMS:
        raise rows.error(
            f"too little history: training needs {FEWEST_ITEMS} items at least {horizon} hours old, and has "
            f"{finished}; add older items, lower --horizon or use a saved --model"
        )

    scored, by_hour = Evaluation(), pl.DataFrame()
    if not saved:
        # A factorisation is only of interest beside the others.
        scored, by_hour = _evaluate(
            trainer, METHODS if compare or method != METHODS[0] else (method,), observed, moment
        )
    fitted = cache(lambda: saved or trainer.train([method], moment + TICK)[0])
    young = np.flatnonzero(moment + TICK - cascades.start < horizon)
    seen = moment + TICK - cascades.start[young]
    table = _table(fitted(), cascades, young, seen)
    summary = (
        f"{counted(len(cascades.item), 'share')} of {counted(len(cascades.names), 'item')}; "
        f"{len(young):,} younger than {horizon} hours"
    )
    page = page_of("growth", by_hour=by_hour, forecasts=table)
    if isinstance(shares, pd.DataFrame):
        # Items go back as the caller's own values, so that the two frames join.
        first = rows.ids("item").to_frame("item").with_row_index("row").unique("item", keep="first")
        own = shares[[rows.find("item")]].iloc[table["item"].replace_strict(first["item"], first["row"]).to_numpy()]
        own = own.set_axis(["item"], axis=1).reset_index(drop=True)
        return Result(f"{summary} forecast.", scored, table.drop("item"), fitted, page, own)
    return Result(f"{summary} forecast.", scored, table, fitted, page)


def read(rows: Rows, now: str | datetime | None = None) -> tuple[Cascades, float]:
    """The shares up to `now`, and that moment in hours."""
    rows.require(*FIELDS)
    shares = pl.DataFrame({"item": rows.ids("item"), "user": rows.ids("user"), "hours": rows.hours("time")})
    if now is None:
        return Cascades(shares), float(shares["hours"].to_numpy().max())
    if (time := to_times(pl.Series("now", [str(now)]))[0]) is None:
        raise GeoError(f"now: {quote(now)} is not a time; write it as 2024-01-31 18:30 or in Unix seconds")
    moment = time.timestamp() / 3600
    if (shares := shares.filter(pl.col("hours") < moment + TICK / 2)).is_empty():
        raise rows.error(f"every share is later than {now}; give a later --now")
    return Cascades(shares), moment


def _edges(graph: Source, cascades: Cascades) -> pl.DataFrame:
    rows = Rows.read(graph, GRAPH_FIELDS)
    if not all(map(rows.find, GRAPH_FIELDS)):
        raise rows.error("a graph needs the columns user and friend, or account and follower")
    edges = pl.DataFrame({field: rows.ids(field) for field in GRAPH_FIELDS})
    if not pl.concat(edges.get_columns()).is_in(cascades.users.implode()).any():
        raise rows.error("none of the graph's users shared anything; use the same ids in both files")
    return edges


def _evaluate(trainer: Trainer, methods: tuple[str, ...], observed: int, now: float) -> tuple[Evaluation, pl.DataFrame]:
    items = trainer.test_items(observed, now)
    enough = f"{FEWEST_SHARES}+ shares in their first {counted(observed, 'hour')}"
    if not len(items):
        return Evaluation(f"Not scored: too few finished items have {enough}."), pl.DataFrame()
    errors = trainer.errors(methods, items, observed)
    size = counted(len(items), "finished item")
    note = f"REP in percent up to hour {trainer.horizon}, on the latest {size} with {enough}."
    return Evaluation(note, score_table(rep(errors).to_dicts(), 2)), rep(errors, "hour")


def _table(model: GrowthModel, cascades: Cascades, items: Ints, seen: Floats) -> pl.DataFrame:
    forecast = model.forecast(cascades, items, seen) if len(items) else model.curves(cascades, items, seen)
    forecast = np.concatenate([forecast.sum(axis=2, keepdims=True), forecast], axis=2).transpose(0, 2, 1)
    future = np.arange(1, model.horizon + 1) > seen[:, None, None]
    item, group, hour = np.nonzero(np.broadcast_to(future, forecast.shape))
    return pl.DataFrame(
        {
            "item": cascades.names.gather(items[item]),
            "group": pl.Series(["all", *model.groups.names]).gather(group),
            "hour": hour + 1,
            "forecast": forecast[item, group, hour].astype(float).round(2),
        }
    )
