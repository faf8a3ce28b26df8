"""Each page's usual range of interactions, which makes pages comparable and says what an outlier is."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from extractors.core.arrays import Bools, Floats
from geo.popularity.store import stored
from geo.popularity.timeline import Timeline

#: The paper drops posts further than this from the median, taking them to be paid for.
OUTLIER_MADS = 3
#: Makes the MAD estimate the standard deviation of normal data, as in the rule that the paper cites.
MAD_TO_DEVIATION = 1.4826
#: A median and MAD of fewer posts are too rough to trim by.
FEWEST_PAGE_POSTS = 20
#: Keep a page whose posts all do the same from dividing by zero.
_LEAST_MAD, _LEAST_LOG_SPREAD = 1.0, 0.1


@stored
@dataclass(frozen=True)
class Scales:
    """Arrays have a last entry of NaN, which stands for any other page."""

    pages: list[str]
    kinds: list[str]
    median: Floats
    mad: Floats
    log_spread: Floats

    @classmethod
    def fit(cls, posts: Timeline) -> Self:
        total = pl.col("outcome")
        known = posts.frame.drop_nulls("outcome")
        pages = known.filter(pl.len().over("owner") >= FEWEST_PAGE_POSTS).group_by("owner", maintain_order=True)
        table = pages.agg(
            median=total.median(),
            mad=((total - total.median()).abs().median() * MAD_TO_DEVIATION).clip(_LEAST_MAD),
            log_spread=total.log1p().std().clip(_LEAST_LOG_SPREAD),
        )
        columns = (np.append(table[name].to_numpy(), np.nan) for name in ("median", "mad", "log_spread"))
        return cls(table["owner"].to_list(), known["kind"].unique().sort().to_list(), *columns)

    def standard(self, posts: Timeline) -> Floats:
        """MADs above the page's median. NaN for a draft or another page."""
        page = posts.codes("owner", self.pages)
        return (posts.outcome - self.median[page]) / self.mad[page]

    def standard_log(self, posts: Timeline) -> Floats:
        """The same on a log scale, where an outlier need not be dropped and so still teaches something."""
        page = posts.codes("owner", self.pages)
        above = (np.log1p(posts.outcome) - np.log1p(self.median[page])) / self.log_spread[page]
        return above.clip(-OUTLIER_MADS, OUTLIER_MADS)

    def usual(self, posts: Timeline) -> Bools:
        """The posts that trimming keeps."""
        return np.abs(self.standard(posts)) <= OUTLIER_MADS

    def counts(self, posts: Timeline, standard: Floats) -> Floats:
        page = posts.codes("owner", self.pages)
        return (self.median[page] + self.mad[page] * standard).clip(0)
