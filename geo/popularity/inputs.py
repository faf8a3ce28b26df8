"""The user's table, and its columns read as ids, text, counts and times."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import pandas as pd
import polars as pl

from extractors.core.errors import GeoError
from geo.files import find_column, read_table, to_numbers, to_times
from geo.files.cells import BLANK_WORDS, to_ids, to_texts
from geo.files.faults import InputError, listing, quote
from geo.files.sources import Sources, named

type Source = pd.DataFrame | pl.DataFrame | Sources
#: Each field a model reads, with the other names it goes by.
Fields = Mapping[str, Sequence[str]]

_MICROSECONDS_AN_HOUR = 3.6e9


class Rows:
    """A table as it was given. `columns` names the column of any field that goes by another name."""

    def __init__(self, frame: Any, name: str, fields: Fields, columns: Mapping[str, str] | None = None) -> None:
        self.frame, self.name = frame, name
        self._fields = dict(fields)
        for field, column in (columns or {}).items():
            if field not in fields:
                raise GeoError(f"there is no field {quote(field)}; the fields are {listing(fields)}")
            if find_column(self.frame, column) is None:
                raise self.error(f"no column {quote(column)}; it has {self._headers()}")
        self.chosen = dict(columns or {})

    @classmethod
    def read(cls, source: Source, fields: Fields, columns: Mapping[str, str] | None = None) -> Self:
        if isinstance(source, pd.DataFrame | pl.DataFrame):
            return cls(source, "the DataFrame", fields, columns)
        return cls(read_table(source), ", ".join(named(source)), fields, columns)

    def __len__(self) -> int:
        return len(self.frame)

    def error(self, problem: str) -> GeoError:
        return GeoError(f"{self.name}: {problem}")

    def find(self, field: str) -> str | None:
        if field in self.chosen:
            return find_column(self.frame, self.chosen[field])
        return find_column(self.frame, field, *self._fields[field])

    def require(self, *fields: str) -> None:
        for field in fields:
            if self.find(field) is None:
                raise self.error(f"no {field} column among {self._headers()}; name it with --column {field}=COLUMN")
        if not len(self):
            raise self.error("there are no rows under the header")

    def texts(self, field: str) -> pl.Series:
        return to_texts([self._cells(field)])[0].fill_null("")

    def ids(self, field: str) -> pl.Series:
        """Without the column, all rows have the same id."""
        if self.find(field) is None:
            return self.texts(field)
        ids = to_ids(self._cells(field))
        self._refuse(field, ids.is_null(), "is empty; fill it in or remove the row")
        return ids

    def counts(self, field: str) -> pl.Series:
        """Null where the cell is blank."""
        counts = to_numbers(self._cells(field), counts=True)
        self._refuse(field, counts.is_null() & self._filled(field), "is not a number; write a count or leave it empty")
        self._refuse(field, counts < 0, "is negative; write a count or leave it empty")
        return counts

    def hours(self, field: str) -> pl.Series:
        """Hours since 1970, UTC."""
        try:
            times = to_times(self._cells(field))
        except InputError as error:
            raise self.error(str(error)) from error
        self._refuse(field, times.is_null(), "is not a time; write it as 2024-01-31 18:30 or in Unix seconds")
        return times.dt.epoch("us") / _MICROSECONDS_AN_HOUR

    def _cells(self, field: str) -> pl.Series:
        column = self.find(field)
        if column is None:
            return pl.Series(field, dtype=pl.String).clear(len(self))
        cells = self.frame[column]
        if isinstance(cells, pd.DataFrame):
            raise self.error(f"two columns are named {quote(column)}; drop one")
        if isinstance(cells, pd.Series):
            return pl.Series(str(column), cells.astype("string") if cells.dtype.kind == "O" else cells)
        return cells

    def _filled(self, field: str) -> pl.Series:
        return ~self.texts(field).is_in(["", *BLANK_WORDS])

    def _refuse(self, field: str, wrong: pl.Series, problem: str) -> None:
        if len(rows := wrong.arg_true()):
            others = f" ({len(rows):,} such rows in all)" if len(rows) > 1 else ""
            value = quote(self.texts(field)[rows[0]])
            raise self.error(f"row {rows[0] + 1}, column {self.find(field)}: {value} {problem}{others}")

    def _headers(self) -> str:
        return listing(map(str, self.frame.columns))


def choose(what: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise GeoError(f"there is no {what} {quote(value)}; choose from {listing(choices)}")
