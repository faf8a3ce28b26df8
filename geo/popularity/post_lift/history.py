"""Each post beside its account's earlier posts, and the paper's popularity class and baselines."""

from functools import cached_property

import numpy as np

from extractors.core.arrays import Bools, Floats, Ints
from geo.popularity.timeline import Timeline

#: The paper's longest moving average.
LONGEST_AVERAGE = 50


class History:
    """`earlier[i, j]` is the post j + 1 places before post i, counting only posts whose likes are known."""

    def __init__(self, posts: Timeline, k: int, delta: float) -> None:
        self.posts, self.k, self.delta = posts, k, delta
        known_before: Ints = np.cumsum(posts.known) - posts.known
        self.depth: Ints = known_before - known_before[posts.first]
        lags = np.arange(1, max(k, LONGEST_AVERAGE) + 1)
        self.present: Bools = lags <= self.depth[:, None]
        self.earlier: Ints = np.append(np.flatnonzero(posts.known), 0)[(known_before[:, None] - lags).clip(-1)]
        self.likes = self.past(posts.outcome)
        #: Posts with a full moving average, whose class the paper defines.
        self.ready: Bools = self.depth >= k

    def past(self, values: np.ndarray) -> Floats:
        return np.where(self.present, values[self.earlier], np.nan)

    def average(self, posts: int) -> Floats:
        """The mean likes of the last so many posts, or of as many as there are."""
        return np.nansum(self.likes[:, :posts], axis=1) / self.depth.clip(1, posts)

    @cached_property
    def threshold(self) -> Floats:
        return (1 + self.delta) * self.average(self.k)

    @cached_property
    def popular(self) -> Bools:
        return self.posts.outcome > self.threshold

    def baselines(self) -> dict[str, Bools]:
        """The class of the last, second last and third last post, and the majority of the three."""
        last = self.popular[self.earlier[:, :3]] & self.present[:, :3]
        return {f"baseline {j + 1}": last[:, j] for j in range(3)} | {"baseline 4": last.sum(axis=1) >= 2}
