"""A column of values that may be nested, whether it came as Arrow, as Python objects or as JSON in a cell.

Layouts reach into it by paths: `owner.id`, `posts[].caption`, `coordinates.0`.
"""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache
from itertools import chain, repeat
from typing import Any

import numpy as np
import polars as pl

from extractors.core.arrays import Ints
from geo.files.cells import EMPTY_WORDS, as_text
from geo.files.faults import Faults, Problem, too_deep
from geo.files.headers import fold
from geo.files.jsontext import loads, python_literal

EACH = "[]"
_NONE = type(None)
#: Each spelling of a key costs a pass over the rows, and no real file has this many.
_MOST_SPELLINGS = 8
_JSON_START = ('[{"', '["', '{"')
_PYTHON_START = ("[{'", "['", "{'")
_SURROGATE = re.compile("[\ud800-\udfff]")
_COUNT = re.compile(r"[\d\s.,]{1,20}[kKmM]?")


@dataclass(frozen=True)
class Origin:
    """Where values came from, for reporting a fault."""

    faults: Faults
    rows: Ints
    column: str = ""

    def inside(self, name: str) -> Origin:
        return Origin(self.faults, self.rows, f"{self.column}.{name}" if self.column else name)

    def take(self, positions: Ints) -> Origin:
        return Origin(self.faults, self.rows[positions], self.column)

    def fault(self, position: int, value: object, problem: Problem) -> None:
        self.faults.add(int(self.rows[position]), self.column, value, problem)


@lru_cache(maxsize=1024)
def steps(path: str) -> tuple[str, ...]:
    return tuple(step for step in path.replace(EACH, f".{EACH}").split(".") if step)


class Values(ABC):
    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self._fields: dict[str, Values] = {}

    def __len__(self) -> int:
        return len(self.origin.rows)

    @property
    @abstractmethod
    def names(self) -> Sequence[str]:
        """The keys that any of the values has."""

    @abstractmethod
    def _field(self, name: str) -> Values: ...

    @abstractmethod
    def objects(self) -> Sequence[Any]: ...

    def items(self, lists_only: bool = False) -> tuple[Values, Ints]:
        """The lists laid end to end, and the position each item came from. Anything else is a list of one."""
        return Objects(self.objects(), self.origin).items(lists_only)

    def scalars(self) -> pl.Series | None:
        """A flat column, or None if it is empty. A list becomes a line for each item, and a record is null."""
        return Objects(self.objects(), self.origin).scalars()

    def verbatim(self) -> pl.Series:
        """The values as text, with JSON for what is nested."""
        return Objects(self.objects(), self.origin).verbatim()

    def records(self) -> list[int]:
        """The positions of the values that `scalars` left out for being nested."""
        return []

    def field(self, name: str) -> Values:
        if name not in self._fields:
            self._fields[name] = self._field(name)
        return self._fields[name]

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for name in sorted(self.names):
            spellings.setdefault(fold(name), []).append(name)
        return spellings

    def spellings(self, name: str) -> list[str]:
        """The keys that mean `name`, the exact one first."""
        found = self._spellings.get(fold(name), [])
        return found if len(found) < 2 else sorted(found, key=lambda spelling: spelling != name)[:_MOST_SPELLINGS]

    def follow(self, path: str, lists_only: bool = False) -> list[tuple[Values, Ints | None]]:
        """What lies at a path, once for each spelling of it. After `[]`, with the position each value came from."""
        route = steps(path)
        if len(route) != 1 and path and self.spellings(path):
            route = (path,)
        reached: list[tuple[Values, Ints | None]] = [(self, None)]
        for step in route:
            if step == EACH:
                spread = [(*values.items(lists_only), owner) for values, owner in reached]
                reached = [(items, inner if owner is None else owner[inner]) for items, inner, owner in spread]
            elif step.isdecimal() and not any(values.spellings(step) for values, _ in reached):
                reached = [(values.item(int(step)), owner) for values, owner in reached]
            else:
                reached = [(values.field(key), owner) for values, owner in reached for key in values.spellings(step)]
            if not reached:
                break
        return reached

    def item(self, index: int) -> Values:
        lists = Objects(self.objects(), self.origin).parsed()
        return Objects([row[index] if type(row) is list and index < len(row) else None for row in lists], self.origin)


class Table(Values):
    """Named columns, each made only if it is asked for."""

    def __init__(self, names: Sequence[str], column: Callable[[str, Origin], Values], origin: Origin) -> None:
        super().__init__(origin)
        self._names, self._column = names, column

    @property
    def names(self) -> Sequence[str]:
        return self._names

    def _field(self, name: str) -> Values:
        return self._column(name, self.origin.inside(name))

    def scalars(self) -> None:
        return None

    def objects(self) -> Sequence[Any]:
        columns = [self.field(name).objects() for name in self.names]
        return [dict(zip(self.names, row, strict=True)) for row in zip(*columns, strict=True)]


def of_frame(frame: pl.DataFrame, origin: Origin) -> Table:
    return Table(frame.columns, lambda name, inner: Typed(frame.get_column(name), inner), origin)


class Typed(Values):
    """An Arrow column."""

    def __init__(self, series: pl.Series, origin: Origin) -> None:
        super().__init__(origin)
        self.series = series.arr.to_list() if series.dtype == pl.Array else series

    @cached_property
    def _inside(self) -> Values:
        if self.series.dtype == pl.Struct:
            return of_frame(self.series.struct.unnest(), self.origin)
        if self.series.dtype == pl.String and self.series.str.starts_with("{").any():
            return Objects(self.objects(), self.origin)
        return Objects([], self.origin)

    @property
    def names(self) -> Sequence[str]:
        return self._inside.names

    def _field(self, name: str) -> Values:
        return self._inside.field(name)

    def objects(self) -> Sequence[Any]:
        return self.series.to_list()

    def items(self, lists_only: bool = False) -> tuple[Values, Ints]:
        if self.series.null_count() == len(self):
            nobody = np.zeros(0, dtype=np.int64)
            return Objects([], self.origin.take(nobody)), nobody
        if self.series.dtype != pl.List:
            return super().items(lists_only)
        owner = np.repeat(np.arange(len(self)), np.nan_to_num(self.series.list.len().to_numpy()).astype(np.int64))
        return Typed(self.series.explode(empty_as_null=False, keep_nulls=False), self.origin.take(owner)), owner

    def scalars(self) -> pl.Series | None:
        if self.series.null_count() == len(self) or self.series.dtype == pl.Struct:
            return None
        return super().scalars() if self.series.dtype in (pl.List, pl.Object, pl.Binary) else self.series

    def verbatim(self) -> pl.Series:
        return super().verbatim() if self.series.dtype in (pl.Object, pl.Binary) else as_text(self.series)

    def records(self) -> list[int]:
        return self.series.is_not_null().arg_true().to_list() if self.series.dtype == pl.Struct else []


class Objects(Values):
    """Python objects: parsed JSON, the cells of a sheet, a pandas column."""

    def __init__(self, objects: Sequence[Any], origin: Origin) -> None:
        super().__init__(origin)
        self._objects = objects
        self._types = set(map(type, objects))

    def objects(self) -> Sequence[Any]:
        return self._objects

    def parsed(self, lists_only: bool = False) -> Sequence[Any]:
        """The values, with JSON text read and with every sequence a list."""
        if self._types <= {dict, list, _NONE}:
            return self._objects
        parsed = list(self._objects)
        for position, value in enumerate(parsed):
            if isinstance(value, str):
                parsed[position] = self._parse(position, value.strip(), lists_only)
            elif isinstance(value, np.ndarray | tuple | set):
                parsed[position] = list(value)
            elif value is not None and not isinstance(value, dict | list):
                parsed[position] = None if lists_only else value
        return parsed

    def _parse(self, position: int, text: str, lists_only: bool) -> Any:
        if text.startswith(("[", "{")):
            try:
                return loads(text)
            except ValueError, RecursionError:
                pass
            if text.startswith(_PYTHON_START) and (value := python_literal(text)) is not None:
                return value
        # A `posts` column often holds how many there are.
        if text in EMPTY_WORDS or (lists_only and _COUNT.fullmatch(text)):
            return None
        if lists_only or text.startswith(_JSON_START):
            self.origin.fault(position, text, "is not valid JSON")
            return None
        return text

    @cached_property
    def _dicts(self) -> Sequence[dict[Any, Any]]:
        if self._types == {dict}:
            return self._objects
        values = self._objects
        if str in self._types:
            values = [
                self._parse(position, value, False) if type(value) is str and value[:1] == "{" else value
                for position, value in enumerate(values)
            ]
        nothing: dict[Any, Any] = {}
        return [value if isinstance(value, dict) else nothing for value in values]

    @cached_property
    def names(self) -> Sequence[str]:
        keys: dict[Any, Any] = {}
        for value in self._dicts:
            keys |= value
        return [name for name in keys if isinstance(name, str)]

    def _field(self, name: str) -> Values:
        return Objects(list(map(dict.get, self._dicts, repeat(name))), self.origin.inside(name))

    def items(self, lists_only: bool = False) -> tuple[Values, Ints]:
        lists = [
            value if type(value) is list else () if value is None else (value,) for value in self.parsed(lists_only)
        ]
        owner = np.repeat(np.arange(len(lists)), np.fromiter(map(len, lists), np.int64, len(lists)))
        return Objects(list(chain.from_iterable(lists)), self.origin.take(owner)), owner

    def scalars(self) -> pl.Series | None:
        if self._types <= {dict, _NONE}:
            return None
        series = self._series(_lines)
        return series if series.null_count() < len(series) else None

    def verbatim(self) -> pl.Series:
        return self._series(_json)

    def records(self) -> list[int]:
        if not self._types & {dict, list}:
            return []
        return [place for place, value in enumerate(self._objects) if type(value) in (dict, list) and value]

    def _series(self, nested: Callable[[Any], str | None]) -> pl.Series:
        texts = self._objects
        if not self._types <= {str, _NONE}:
            texts = [value if value is None or type(value) is str else _text(value, nested) for value in texts]
        try:
            return pl.Series(texts, dtype=pl.String)
        except UnicodeEncodeError:
            return pl.Series([text and self._whole(place, text) for place, text in enumerate(texts)], dtype=pl.String)

    def _whole(self, position: int, text: str) -> str:
        """Without half an emoji, as a cut caption leaves, or a byte from another encoding."""
        whole, broken = _SURROGATE.subn("\ufffd", text)
        if broken:
            self.origin.fault(position, whole, "has a broken character, read as \ufffd")
        return whole


def _text(value: Any, nested: Callable[[Any], str | None]) -> str | None:
    if isinstance(value, float | np.floating):
        # Spreadsheets and pandas hold whole numbers as floats. Past 2**53 the digits are no longer real.
        whole = float(value).is_integer() and abs(float(value)) < 2**53
        return None if value != value else str(int(value) if whole else value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, dict | list | tuple | set | np.ndarray):
        return nested(value)
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    return value.isoformat() if isinstance(value, date) else str(value)


def _lines(value: Any) -> str | None:
    if isinstance(value, dict):
        return None
    return "\n".join(filter(None, (_text(item, lambda _: None) for item in value))) or None


def _json(value: Any) -> str:
    def plain(item: Any) -> Any:
        return list(item) if isinstance(item, np.ndarray | set) else _text(item, _json)

    try:
        return json.dumps(value, ensure_ascii=False, default=plain)
    except RecursionError:
        raise too_deep("a value") from None
