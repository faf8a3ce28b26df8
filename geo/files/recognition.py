"""One source as accounts: its layout recognised, its columns checked and reported, its chunks read."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain

import polars as pl

from geo.files.accounts import AccountReader
from geo.files.envelopes import find_envelope
from geo.files.faults import Faults, InputError, listing
from geo.files.fields import Fields
from geo.files.flattened import is_flattened, unflatten
from geo.files.headers import fold
from geo.files.layouts import ITSELF, POST_PREFIX, head, recognise
from geo.files.options import ReadOptions
from geo.files.posts import PostShape, post_values
from geo.files.times import day_comes_first
from geo.files.values import Objects, Values

#: Reads the source from its start, in at least one chunk.
Chunks = Callable[[Faults], Iterator[Values]]


class Recognised:
    def __init__(self, name: str, chunks: Chunks, options: ReadOptions) -> None:
        self.faults = Faults(name, options.strict)
        self._name, self._chunks, self._options = name, chunks, options
        rest = chunks(self.faults)
        with _collector_paused():
            first = next(rest)
        with self.faults.ignored():
            self._envelope = find_envelope(first)
        self._rows: Iterator[Values] = map(self._opened, chain([first], rest))
        opened = next(filter(len, self._rows) if self._envelope else self._rows, None)
        if opened is None:
            assert self._envelope
            raise InputError(f"{name}: these {self._envelope.name} hold no accounts; {self._envelope.remedy}")
        self._first, self._rows = opened, chain([opened], self._rows)
        with self.faults.ignored():
            self.layout = recognise(opened, options.columns)
        self._check()

    @property
    def has_a_row_per_account(self) -> bool:
        return not (self._envelope or self.layout.group)

    def _opened(self, rows: Values) -> Values:
        return unflatten(self._envelope.open(rows) if self._envelope else rows)

    def _again(self) -> Iterator[Values]:
        return map(self._opened, self._chunks(Faults(self._name)))

    def _has(self, paths: list[str]) -> bool:
        """Whether any of the columns exists. In JSON, a late record may be the first to have it."""

        def found(rows: Values) -> bool:
            return any(rows.spellings(path) or rows.follow(path.partition("=")[0].removesuffix("[]")) for path in paths)

        with self.faults.ignored():
            return found(self._first) or (isinstance(self._first, Objects) and any(map(found, self._again())))

    def _check(self) -> None:
        if not self._first.names and not len(self._first):
            return
        mapped = [
            column
            for field, column in self._options.columns.items()
            if column and (not field.startswith(POST_PREFIX) or ITSELF in self.layout.posts)
        ]
        for option, columns in (("--column", mapped), ("--keep", self._options.keep)):
            for column in columns:
                if not self._has([column]):
                    raise InputError(f"{self._name}: {option} names {column!r}, but {self._found()}")
        if self._has(self.layout.evidence_paths()):
            return
        used, ignored = self._columns()
        is_truth = not ignored and self._has(list(self.layout.account.get("country", ())))
        if not (used and (self._options.allow_bare or is_truth)):
            self.faults.check()
            raise InputError(
                f"{self._name}: no usable column, such as bio, name, url or posts: {self._found()}; "
                "name one with --column bio=COLUMN"
            )

    def _found(self) -> str:
        return f"the columns found are {listing(self._first.names, most=60) or 'none'}"

    def _columns(self) -> tuple[list[str], list[str]]:
        paths = [*self.layout.row_paths(), *self._options.keep]
        whole = {fold(path.removesuffix("[]")) for path in self._options.columns.values()}
        heads = {*map(head, paths), *map(fold, self._options.keep), *whole}
        names = [name for name in self._first.names if not is_flattened(name) or fold(name) in whole]
        return [name for name in names if fold(name) in heads], [name for name in names if fold(name) not in heads]

    def summary(self) -> str:
        used, ignored = self._columns()
        layout = self.layout.name + (f" in {self._envelope.name}" if self._envelope else "")
        return f"{self._name}: {layout}; used {listing(used) or 'nothing'}" + f"; ignored {listing(ignored)}" * bool(
            ignored
        )

    def _times(self) -> Iterator[pl.Series]:
        for rows in self._again():
            for posts, _ in post_values(rows, self.layout):
                yield from (cells.series for cells in Fields(posts, self.layout.post).cells("time"))

    def frames(self, shape: PostShape) -> Iterator[pl.DataFrame]:
        # The whole source settles the order of day and month, so that it is the same in every batch.
        day_first = cache(lambda: day_comes_first(self._times()))
        reader = AccountReader(self.layout, self._options.keep, shape, day_first)
        while True:
            with _collector_paused():
                frame = next(map(reader.read, self._rows), None)
            self.faults.check()
            if frame is None:
                return
            yield frame


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Parsed rows have no cycles, and looking for some would take a fifth of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
