"""Columns such as `latestPosts/0/caption` or `author.username`, seen as the nested values they came from."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from extractors.core.arrays import Ints
from geo.files.faults import InputError
from geo.files.limits import MAX_SHEET_CELLS
from geo.files.values import Objects, Origin, Table, Values

#: The rest of each column's path, and a function that gives the column.
Columns = dict[tuple[str, ...], Callable[[], Values]]

_FLATTENED = re.compile(r"\w+(?:[/.]\w+)+")


def unflatten(rows: Values) -> Values:
    """The same rows, with a nested column added for each family of flattened ones."""
    families: dict[str, Columns] = {}
    for name in filter(_FLATTENED.fullmatch, rows.names):
        first, *rest = re.split("[/.]", name)
        families.setdefault(first, {})[tuple(rest)] = partial(rows.field, name)
    if not families:
        return rows
    for name in families.keys() & set(rows.names):
        families[name][()] = partial(rows.field, name)

    def column(name: str, origin: Origin) -> Values:
        return _Flattened(families[name], origin) if name in families else rows.field(name)

    return Table(list(dict.fromkeys([*rows.names, *families])), column, rows.origin)


def is_flattened(name: str) -> bool:
    return bool(_FLATTENED.fullmatch(name))


class _Flattened(Values):
    def __init__(self, columns: Columns, origin: Origin) -> None:
        super().__init__(origin)
        self._columns = columns

    @cached_property
    def _children(self) -> dict[str, Columns]:
        children: dict[str, Columns] = {}
        for path, column in self._columns.items():
            if path:
                children.setdefault(path[0], {})[path[1:]] = column
        return children

    @property
    def names(self) -> Sequence[str]:
        return list(self._children)

    def _field(self, name: str) -> Values:
        return _nested(self._children[name], self.origin.inside(name))

    def objects(self) -> Sequence[Any]:
        own = self._columns[()]().objects() if () in self._columns else [None] * len(self)
        fields = [self.field(name).objects() for name in self.names]
        records = [
            {name: cell for name, cell in zip(self.names, row, strict=True) if cell is not None}
            for row in zip(*fields, strict=True)
        ]
        is_list = all(map(str.isdecimal, self.names))
        return [
            (list(record.values()) if is_list else record) or cell for record, cell in zip(records, own, strict=True)
        ]

    def scalars(self) -> pl.Series | None:
        if all(path[:1] and path[0].isdecimal() and len(path) == 1 for path in self._columns):
            return super().scalars()
        return self._columns[()]().scalars() if () in self._columns else None

    def items(self, lists_only: bool = False) -> tuple[Values, Ints]:
        """The columns of item 0 on top of those of item 1, and so on."""
        indexes = sorted(filter(str.isdecimal, self._children), key=lambda index: (len(index), index))
        if not indexes:
            return self, np.arange(len(self))
        if len(indexes) * len(self) > MAX_SHEET_CELLS:
            raise InputError(f"{self.origin.faults.source}: lists of more than the limit of {MAX_SHEET_CELLS:,} items")
        items = [self._children[index] for index in indexes]
        owner = np.tile(np.arange(len(self)), len(items))
        origin = self.origin.take(owner)

        def stacked(path: tuple[str, ...]) -> Values:
            parts = [item[path]() if path in item else None for item in items]
            cells = chain.from_iterable([None] * len(self) if part is None else part.objects() for part in parts)
            kind = next((type(part) for part in parts if isinstance(part, Objects)), Objects)
            return kind(list(cells), origin.inside(".".join(path)))

        return _nested({path: partial(stacked, path) for item in items for path in item}, origin), owner


def _nested(columns: Columns, origin: Origin) -> Values:
    return columns[()]() if list(columns) == [()] else _Flattened(columns, origin)
