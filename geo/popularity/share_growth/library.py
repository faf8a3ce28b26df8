"""Finished items, from which the paper's method picks the k most like a new one."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from extractors.core.arrays import Floats, Ints
from geo.popularity.share_growth.cascades import Cascades
from geo.popularity.store import stored

#: The paper does not say how many. Chosen on items before the test period.
SIMILAR_ITEMS = 10
#: In the distance between items, beside 1 for the total. At full weight, who shares drowns out how fast.
GROUP_WEIGHT = 0.01
MOST_ITEMS = 5000
#: An item with a share or two at first can grow a hundredfold once normalised, which swamps the factorisation.
#: Such items are passed over, as long as this many others remain to choose from.
_FEWEST_SHARES, _FEWEST_CANDIDATES = 10, 3 * SIMILAR_ITEMS


def _normalised(curves: Floats, hours: int) -> tuple[Floats, Floats]:
    """Divided by the sum over the observed hours, as in the paper, but per hour: lambda then keeps its meaning."""
    scale = curves[:, :hours].sum(axis=(1, 2), keepdims=True) / hours
    return curves / scale, scale


@stored
@dataclass(frozen=True)
class Library:
    #: Cumulative shares by item, hour and group.
    curves: Floats
    biased: bool

    @classmethod
    def fit(cls, cascades: Cascades, until: float, group: Ints, shape: tuple[int, int], biased: bool) -> Self:
        finished = np.flatnonzero(cascades.start + shape[0] <= until)[-MOST_ITEMS:]
        return cls(cascades.curves(finished, shape[0], group, shape), biased)

    def forecast(self, cascades: Cascades, items: Ints, seen: Floats, observed: Floats) -> Floats:
        from geo.popularity.share_growth.parafac import complete

        whole_hours = seen.astype(int).clip(1)
        similar = min(SIMILAR_ITEMS, len(self.curves))
        tensors, scales = np.zeros((len(items), similar + 1, *observed.shape[1:])), np.zeros((len(items), 1, 1))
        for hours in np.unique(whole_hours):
            rows = np.flatnonzero(whole_hours == hours)
            early = self.curves[:, hours - 1].sum(axis=1)
            fewest = min(_FEWEST_SHARES, np.sort(early)[-_FEWEST_CANDIDATES:][0])
            past, _ = _normalised(self.curves[early >= fewest], hours)
            tensors[rows, -1], scales[rows] = _normalised(observed[rows], hours)
            for row in rows:
                apart = past[:, :hours] - tensors[row, -1, :hours]
                distance = (apart.sum(axis=2) ** 2).sum(axis=1) + GROUP_WEIGHT * (apart**2).sum(axis=(1, 2))
                tensors[row, :-1] = past[np.argsort(distance, kind="stable")[:similar]]
        forecast = complete(tensors, whole_hours, self.biased) * scales
        return observed + _rise(forecast, whole_hours)


def _rise(forecast: Floats, observed_hours: Ints) -> Floats:
    """The growth since the last observed hour, as a count cannot fall.

    The total is held at its highest so far, and each hour's gain goes to the groups that rose in it.
    """
    future = np.arange(forecast.shape[1]) >= observed_hours[:, None]
    steps = np.diff(forecast, axis=1, prepend=0) * future[:, :, None]
    total = np.maximum.accumulate(steps.sum(axis=2).cumsum(axis=1).clip(0), axis=1)
    rising = steps.clip(0)
    shares = rising / rising.sum(axis=2, keepdims=True).clip(1e-12)
    return (shares * np.diff(total, axis=1, prepend=0)[:, :, None]).cumsum(axis=1)
