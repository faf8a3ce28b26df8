"""Shares by item and age. An item's count at hour h is of its shares in the h hours from its first."""

import numpy as np
import polars as pl

from extractors.core.arrays import Floats, Ints, spread

_TICKS_AN_HOUR = 3_600_000
#: The finest difference of age, in hours.
TICK = 1 / _TICKS_AN_HOUR


class Cascades:
    """Items are numbered in order of their first share, and the shares are sorted by item and time."""

    def __init__(self, shares: pl.DataFrame) -> None:
        """`shares` has item, user and hours. A row that is listed twice counts once."""
        start = pl.col("hours").min().over("item")
        shares = shares.unique().with_columns(start=start).sort("start", "item", "hours", "user")
        self.item: Ints = shares["item"].rle_id().to_numpy().astype(np.int64)
        self.first: Ints = np.flatnonzero(np.diff(self.item, prepend=-1))
        self.names, self.users = shares["item"][self.first], shares["user"]
        self.hours: Floats = shares["hours"].to_numpy()
        self.start: Floats = self.hours[self.first]
        self._ticks = _ticks(self.hours - self.start[self.item])
        self.age: Floats = self._ticks / _TICKS_AN_HOUR
        self._span = int(self._ticks.max()) + 1
        self._keys = self.item * self._span + self._ticks

    def count(self, items: Ints, age: Floats | float) -> Ints:
        """Shares before that age. The arguments broadcast."""
        keys = items * self._span + _ticks(age).clip(max=self._span)
        return np.searchsorted(self._keys, keys) - self.first[items]

    def curves(self, items: Ints, seen: Floats | float, group: Ints, shape: tuple[int, int]) -> Floats:
        """Cumulative counts by item, hour and group, of the shares before the age `seen`. `group` is per share."""
        owner, share = spread(self.first[items], self.count(items, np.minimum(seen, shape[0])))
        counts = np.zeros((len(items), *shape), np.float32)
        np.add.at(counts, (owner, self._ticks[share] // _TICKS_AN_HOUR, group[share]), 1)
        return counts.cumsum(axis=1)


def _ticks(hours: Floats | float) -> Ints:
    """Whole milliseconds, so that a share on the hour falls on one side of it whatever the rounding."""
    return np.rint(np.asarray(hours) * _TICKS_AN_HOUR).astype(np.int64)
