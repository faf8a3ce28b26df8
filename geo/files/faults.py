"""Malformed cells: counted and reported, or fatal when reading strictly."""

import re
import reprlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from extractors.core.errors import GeoError

#: What is wrong with a value, or a function that tells from the value.
Problem = str | Callable[[str], str]

EXAMPLES = 3
_QUOTED_LENGTH = 40
#: Control characters other than tab and line feed, and the marks that reorder a line or break it.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")


class InputError(GeoError):
    """A file that cannot be read."""


def too_deep(what: str) -> InputError:
    return InputError(f"{what} is nested deeper than the limit of about 1,000 levels")


def spelled_out(text: str) -> str:
    """The text without anything that a terminal would obey."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def quote(value: object) -> str:
    """A user's value, short and on one line, with control characters spelled out."""
    text = value if isinstance(value, str) else reprlib.repr(value)
    return repr(text[:_QUOTED_LENGTH] + "…" * (len(text) > _QUOTED_LENGTH))


def listing(names: Iterable[str], most: int = 25) -> str:
    shown = [name if name.isprintable() and len(name) <= _QUOTED_LENGTH else quote(name) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


class Faults:
    """The faults of one source. Rows count from 1, the header apart."""

    def __init__(self, source: str, strict: bool = False) -> None:
        self.source = source
        self.count = 0
        self._strict = strict
        self._first: list[tuple[int, str]] = []

    def add(self, row: int, column: str, value: object, problem: Problem) -> None:
        self.count += 1
        if len(self._first) < EXAMPLES or row < self._first[-1][0]:
            problem = problem if isinstance(problem, str) else problem(str(value))
            where = f"row {row}, column {listing([column])}" if column else f"row {row}"
            self._first = sorted([*self._first, (row, f"{where}: {quote(value)} {problem}")])[:EXAMPLES]

    @contextmanager
    def ignored(self) -> Iterator[None]:
        """For looking around in cells that may turn out not to be read."""
        before = self.count, self._first
        yield
        self.count, self._first = before

    def check(self) -> None:
        """Called once a whole chunk is read, so that the fault named is that of the earliest row."""
        if self._strict and self._first:
            raise InputError(f"{self.source}: {self._first[0][1]}; mend it, or read without --strict")

    def summary(self) -> str:
        cells = "1 malformed cell" if self.count == 1 else f"{self.count:,} malformed cells"
        examples = "; ".join(message for _, message in self._first)
        return f"{self.source}: {cells}, no row dropped: {examples}" + "; …" * (self.count > EXAMPLES)
