"""The default: boosted trees judge from an item's pace how much of its growth is still to come.

The forecast for hour h, from c shares at age a, is c + c * growth * log((1 + h) / (1 + a)).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import xgboost

from extractors.core.arrays import Floats, Ints
from geo.popularity.share_growth.cascades import Cascades
from geo.popularity.store import stored

# All settings were chosen on items before the test period. REP is least at the median, but the items that are
# old enough to learn from grew more than those that follow, so a lower quantile does better.
TREES = {
    "objective": "reg:quantileerror",
    "quantile_alpha": 0.4,
    "eta": 0.1,
    "max_depth": 4,
    "min_child_weight": 20,
    "subsample": 0.8,
    "colsample_bytree": 0.6,
    "max_bin": 64,
}
ROUNDS = 80
#: Each past item is looked at again at these shares of the horizon, and checked at this many later hours.
_AGES, _CHECKS = np.array([0.25, 1, 2, 4, 6, 9, 14, 20, 30, 45]) / 60, 5
#: An item's weight halves with every so many newer ones, down to a floor.
_HALF_LIFE, _LEAST_WEIGHT = 400, 0.02
#: Older items than this many weigh too little to be worth their time.
MOST_ITEMS = 5000
#: An item's next sharers are taken to come from its groups so far, and this many shares' worth from everyone's.
_GROUP_PRIOR = 2
_BURST_HOURS = 1 / 60


def _shape(age: Floats, hours: np.ndarray) -> Floats:
    """Sharing dies away about as one over the age, so the count rises with its logarithm."""
    return np.log((1 + hours) / (1 + age[:, None])).clip(0)


def _features(cascades: Cascades, items: Ints, age: Floats) -> Floats:
    count, first = cascades.count(items, age), cascades.first[items]
    bursts = np.cumsum(np.diff(cascades.age, prepend=0) < _BURST_HOURS)
    earlier = [cascades.count(items, age * part) / count for part in (1 / 6, 1 / 2, 2 / 3, 5 / 6)]
    shares = [count - 1, (count - 3).clip(0), count * 3 // 4, count // 2]
    quiet = [1 - cascades.age[first + share] / age for share in shares]
    return np.column_stack([age, count, *earlier, *quiet, (bursts[first + count - 1] - bursts[first]) / count])


@stored
@dataclass(frozen=True)
class Pace:
    trees: xgboost.Booster
    #: Each group's part of all shares.
    group_shares: Floats

    @classmethod
    def fit(cls, cascades: Cascades, until: float, horizon: int, group: Ints, groups: int) -> Self:
        """An item that is still growing teaches as far as it has got."""
        items = np.flatnonzero(cascades.start < until)[-MOST_ITEMS:]
        item, age = np.tile(items, len(_AGES)), np.repeat(_AGES * horizon, len(items))
        hour = np.geomspace(age, horizon, _CHECKS + 1)[1:].T
        known = cascades.start[item, None] + hour <= until
        checked = known[:, 0]
        item, age, hour, known = item[checked], age[checked], hour[checked], known[checked]

        count, shape = cascades.count(item, age)[:, None], _shape(age, hour)
        growth = (cascades.count(item[:, None], hour) / count - 1) / shape
        recency = 0.5 ** ((items[-1] - item) / _HALF_LIFE) + _LEAST_WEIGHT
        weight = (count * shape * (recency / np.sqrt(known.sum(axis=1)))[:, None])[known]
        features = _features(cascades, item, age).repeat(known.sum(axis=1), axis=0)
        examples = xgboost.DMatrix(features, np.log1p(growth[known]), weight=weight / weight.mean())
        shares = np.bincount(group[cascades.hours < until], minlength=groups)
        return cls(xgboost.train(TREES, examples, ROUNDS), shares / shares.sum())

    def forecast(self, cascades: Cascades, items: Ints, seen: Floats, observed: Floats) -> Floats:
        growth = np.expm1(self.trees.predict(xgboost.DMatrix(_features(cascades, items, seen))).clip(0))
        so_far, hours = observed[:, -1], np.arange(1, observed.shape[1] + 1)
        count = so_far.sum(axis=1, keepdims=True)
        to_come = count * growth[:, None] * _shape(seen, hours)
        split = (so_far + _GROUP_PRIOR * self.group_shares) / (count + _GROUP_PRIOR)
        return observed + to_come[:, :, None] * split[:, None, :]
