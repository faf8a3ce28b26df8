"""Posts in order of account and time, and what can be read from a post without knowing how any post did."""

from typing import Self

import numpy as np
import polars as pl

from extractors.core.arrays import Bools, Floats, Ints, run_starts

#: Added to a gap in hours before its logarithm is taken: about half a minute.
SHORTEST_GAP = 0.01
#: What is counted in a post's text.
MARKS = {
    "characters": r"(?s).",
    "lines": r"\n",
    "capitals": r"\p{Lu}",
    "digits": r"\d",
    "questions": r"\?",
    "exclamations": r"!",
    "emoji": r"\p{Extended_Pictographic}",
    "mentions": r"\B@\w",
    "hashtags": r"\B#\w",
    "links": r"https?://",
}


class Timeline:
    """`frame` has owner, hours, text, kind and outcome (null for a draft), and `row`, the place in the input."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self.frame = frame
        self.hours: Floats = frame["hours"].to_numpy()
        self.outcome: Floats = frame["outcome"].to_numpy()
        self.known: Bools = ~np.isnan(self.outcome)
        self.owner: Ints = frame["owner"].rle_id().to_numpy().astype(np.int64)
        self.first: Ints = _run_firsts(run_starts(self.owner))

    @classmethod
    def of(cls, **columns: pl.Series) -> Self:
        """A post that is listed twice, as where exports overlap, counts once: its twin would give it away."""
        same_post = ("owner", "hours", "text", "kind", "outcome")
        frame = pl.DataFrame(columns).with_row_index("row")
        frame = frame.filter(pl.struct(same_post).is_first_distinct() | pl.col("outcome").is_null())
        return cls(frame.sort("owner", "hours", pl.col("outcome").is_null(), "text", "row"))

    def __len__(self) -> int:
        return len(self.frame)

    def hiding(self, hidden: Bools) -> Self:
        """The same posts, with some turned into drafts."""
        return type(self)(self.frame.with_columns(outcome=pl.when(~pl.Series(hidden)).then("outcome")))

    def gap(self, posts: int = 1) -> Floats:
        """Log hours since the owner's last earlier post, or one further back. Drafts for one moment share a gap."""
        earlier = _run_firsts(run_starts(self.owner) | run_starts(self.hours)) - posts
        gap = np.where(earlier >= self.first, self.hours - self.hours[earlier.clip(0)], np.nan)
        return np.log(gap + SHORTEST_GAP)

    def clock(self) -> dict[str, Floats]:
        """Month, weekday, hour, minute and second, in UTC."""
        time = pl.from_epoch((pl.col("hours") * 3600).round().cast(pl.Int64)).dt
        parts = {part: getattr(time, part)() for part in ("month", "weekday", "hour", "minute", "second")}
        return {column.name: column.to_numpy().astype(float) for column in self.frame.select(**parts)}

    def marks(self) -> dict[str, Floats]:
        counts = self.frame.select(**{name: pl.col("text").str.count_matches(mark) for name, mark in MARKS.items()})
        return {column.name: column.to_numpy().astype(float) for column in counts}

    def codes(self, column: str, names: list[str]) -> Ints:
        """Each value's place in `names`, or `len(names)` if it is not there."""
        places = self.frame[column].cast(pl.Enum(names), strict=False).to_physical()
        return places.cast(pl.Int64).fill_null(len(names)).to_numpy()


def _run_firsts(starts: Bools) -> Ints:
    return np.flatnonzero(starts)[np.cumsum(starts) - 1]


def members(keys: Ints) -> list[Ints]:
    """The positions that share each key, in order."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(run_starts(keys[order]))[1:])
