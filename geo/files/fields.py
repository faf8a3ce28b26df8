"""From the paths that a layout gives for a field to one clean column."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import polars as pl

from extractors.core.arrays import Ints
from geo.files.cells import BLANK_WORDS, EMPTY_WORDS, as_text, nulls, to_texts
from geo.files.faults import Problem
from geo.files.layouts import ITSELF, Paths
from geo.files.values import Origin, Values

#: Instagram gives -1 for a count that is hidden.
_NO_VALUE = EMPTY_WORDS | BLANK_WORDS | {"-1"}


@dataclass(frozen=True)
class Cells:
    """What lies at one path. If the path goes through a list, `owner` is the row of each cell."""

    series: pl.Series
    origin: Origin
    owner: Ints | None


class Fields:
    """The fields of some rows. A field that no row has is None, which spares the work on it."""

    def __init__(self, rows: Values, paths: Paths) -> None:
        self.rows, self._paths = rows, paths

    def reach(self, field: str) -> Iterator[tuple[Values, Ints | None]]:
        for path in self._paths.get(field, ()):
            yield from self.rows.follow(path)

    def cells(self, field: str) -> list[Cells]:
        paths = self._paths.get(field, ())
        found = []
        for path in paths:
            for values, owner in self.rows.follow(path):
                if (series := values.scalars()) is not None:
                    found.append(Cells(series, values.origin, owner))
                if path != ITSELF and (records := values.records()) and not _leads_on(path, paths):
                    objects = values.objects()
                    for position in records:
                        if series is None or series[position] is None:
                            values.origin.fault(position, objects[position], "is nested where one value is expected")
        return found

    def texts(self, fields: Sequence[str], joined: dict[str, str] | None = None) -> dict[str, pl.Series]:
        """The first text of each field, or for those `joined` all its distinct texts with a separator."""
        found = {field: cells for field in fields if (cells := self.cells(field))}
        clean = iter(to_texts([cells.series for candidates in found.values() for cells in candidates]))
        columns = {}
        for field, candidates in found.items():
            candidates = [replace(cells, series=next(clean)) for cells in candidates]
            columns[field] = (
                self._join(candidates, joined[field]) if joined and field in joined else self._first(candidates)
            )
        return columns

    def converted(self, field: str, convert: Callable[[pl.Series], pl.Series], expected: Problem) -> pl.Series | None:
        """The first value that converts. A cell that does not is a fault, which `expected` describes."""
        candidates = []
        for cells in self.cells(field):
            clean = convert(cells.series)
            if clean.null_count() > cells.series.null_count():
                lost = (clean.is_null() & cells.series.is_not_null()).arg_true()
                for position, text in zip(lost, as_text(cells.series.gather(lost)), strict=True):
                    if text and text.strip() not in _NO_VALUE:
                        cells.origin.fault(position, text, expected)
            candidates.append(replace(cells, series=clean))
        return self._first(candidates) if candidates else None

    def flag(self, field: str) -> np.ndarray:
        """True where one of the paths has a value, or for `path=word` has that word."""
        flags = np.zeros(len(self.rows), dtype=bool)
        for path, _, word in (path.partition("=") for path in self._paths.get(field, ())):
            for values, owner in self.rows.follow(path):
                if (series := values.scalars()) is not None:
                    (text,) = to_texts([series])
                    true = (text.str.to_lowercase().eq_missing(word) if word else text.is_not_null()).to_numpy()
                    flags[true if owner is None else owner[true]] = True
        return flags

    def _first(self, candidates: list[Cells]) -> pl.Series:
        return reduce(pl.Series.fill_null, map(self._by_row, candidates))

    def _by_row(self, cells: Cells) -> pl.Series:
        if cells.owner is None:
            return cells.series
        filled = np.flatnonzero(cells.series.is_not_null().to_numpy())[::-1]
        return scattered(cells.series.gather(filled), cells.owner[filled], len(self.rows))

    def _join(self, candidates: list[Cells], separator: str) -> pl.Series:
        if len(candidates) == 1 and candidates[0].owner is None:
            return candidates[0].series
        every = np.arange(len(self.rows))
        owner = np.concatenate([every if cells.owner is None else cells.owner for cells in candidates])
        parts = pl.DataFrame({"owner": owner, "text": pl.concat([cells.series for cells in candidates])}).drop_nulls()
        joined = parts.unique(maintain_order=True).group_by("owner").agg(pl.col("text").str.join(separator))
        return scattered(joined["text"], joined["owner"].to_numpy(), len(self.rows))


def _leads_on(path: str, paths: Sequence[str]) -> bool:
    """Whether the layout expects that a record may lie at the path."""
    return any(other.startswith(f"{path}.") for other in paths)


def scattered(values: pl.Series, rows: Ints, length: int) -> pl.Series:
    """A column with the values at these rows and null elsewhere. Of two for one row, the later counts."""
    positions = np.full(length, len(values), dtype=np.uint32)
    positions[rows] = np.arange(len(values))
    if length == len(values) and np.array_equal(positions, np.arange(length)):
        return values
    return pl.concat([values, nulls(values.dtype, 1)]).gather(positions)


def nested(items: pl.DataFrame, owner: Ints, length: int) -> pl.Series:
    """For each of `length` rows, its items as a list of records; null if it has none."""
    frame = pl.DataFrame({"owner": owner, "item": items.to_struct()})
    lists = frame.group_by("owner", maintain_order=True).agg("item")
    return scattered(lists["item"], lists["owner"].to_numpy(), length)


def complete(columns: dict[str, pl.Series | None], schema: pl.Schema, length: int) -> pl.DataFrame:
    """A frame with all the columns of the schema, null where they were not given."""
    return pl.DataFrame(
        {
            name: nulls(dtype, length) if (given := columns.get(name)) is None else given
            for name, dtype in schema.items()
        }
    )
