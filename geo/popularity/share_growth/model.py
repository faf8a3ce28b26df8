"""The growth model: training up to a moment, forecasting, and evaluation on the latest items."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from extractors.core.arrays import Floats, Ints
from geo.popularity.share_growth.boosted import Pace
from geo.popularity.share_growth.cascades import Cascades
from geo.popularity.share_growth.groups import Groups, co_sharing
from geo.popularity.share_growth.library import Library
from geo.popularity.store import stored

METHODS = ("boosted", "a-parafac", "a-parafac-kway", "parafac")
BASELINE = "carry-forward"
#: Fewer items that have reached the horizon are too little to learn from.
FEWEST_ITEMS = 10
#: Scored items have at least this many shares when observed.
FEWEST_SHARES = 10
#: The latest share of those items is scored, in this many rounds with a newly trained model for each.
TEST_SHARE, ROUNDS = 0.3, 5


@stored
@dataclass(frozen=True)
class GrowthModel:
    method: str
    horizon: int
    groups: Groups
    learner: Pace | Library

    def curves(self, cascades: Cascades, items: Ints, seen: Floats | float) -> Floats:
        """What had happened by the age `seen`, by item, hour and group, carried forward to the horizon."""
        return cascades.curves(items, seen, self.groups.of(cascades.users), (self.horizon, self.groups.count + 1))

    def forecast(self, cascades: Cascades, items: Ints, seen: Floats) -> Floats:
        return self.learner.forecast(cascades, items, seen, self.curves(cascades, items, seen))


@dataclass(frozen=True)
class Trainer:
    cascades: Cascades
    horizon: int
    groups: int
    graph: pl.DataFrame | None = None

    def finished(self, until: float) -> Ints:
        return np.flatnonzero(self.cascades.start + self.horizon <= until)

    def train(self, methods: Sequence[str], until: float) -> list[GrowthModel]:
        """From the shares before `until` and nothing later, the groups included."""
        edges = co_sharing(self.cascades, until) if self.graph is None else self.graph
        kway = {method: method.endswith("kway") for method in methods}
        groupings = {is_kway: Groups.fit(edges, self.groups, not is_kway) for is_kway in set(kway.values())}
        models = []
        for method in methods:
            groups = groupings[kway[method]]
            group, size = groups.of(self.cascades.users), groups.count + 1
            learner = (
                Pace.fit(self.cascades, until, self.horizon, group, size)
                if method == "boosted"
                else Library.fit(self.cascades, until, group, (self.horizon, size), method != "parafac")
            )
            models.append(GrowthModel(method, self.horizon, groups, learner))
        return models

    def test_items(self, observed: int, now: float, share: float = TEST_SHARE) -> Ints:
        items = self.finished(now)
        items = items[self.cascades.count(items, observed) >= FEWEST_SHARES]
        items = items[round(len(items) * (1 - share)) :]
        learnable = np.searchsorted(self.cascades.start + self.horizon, self.cascades.start[items] + observed, "right")
        return items[learnable >= FEWEST_ITEMS]

    def errors(self, methods: Sequence[str], items: Ints, observed: int) -> pl.DataFrame:
        """By method and hour: the actual count, and the absolute error of the total and of the groups."""
        frames = []
        for part in np.array_split(items, min(ROUNDS, len(items))):
            seen = np.full(len(part), float(observed))
            models = self.train(methods, self.cascades.start[part[0]] + observed)
            forecasts = [(model.method, model, model.forecast(self.cascades, part, seen)) for model in models]
            for name, model, forecast in [
                *forecasts,
                (BASELINE, models[0], models[0].curves(self.cascades, part, seen)),
            ]:
                actual = model.curves(self.cascades, part, self.horizon).astype(float)
                sums = {
                    "actual": actual.sum(axis=(0, 2)),
                    "total": np.abs((actual - forecast).sum(axis=2)).sum(axis=0),
                    "groups": np.abs(actual - forecast).sum(axis=(0, 2)),
                }
                frames.append(pl.DataFrame({"method": name, "hour": np.arange(1, self.horizon + 1), **sums})[observed:])
        return pl.concat(frames).group_by("method", "hour", maintain_order=True).sum()


def rep(errors: pl.DataFrame, *by: str) -> pl.DataFrame:
    """The relative error percentage: 100 times the absolute errors over the actual counts."""
    percent = 100 / pl.col("actual").sum()
    return errors.group_by("method", *by, maintain_order=True).agg(
        rep=pl.col("total").sum() * percent, rep_groups=pl.col("groups").sum() * percent
    )
