"""Column names as people write them, and the row that holds them."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

#: Titles and export details above a table take fewer rows than this.
HEADER_WITHIN = 30
_IGNORED = re.compile(r"[\s_\-\ufeff\u200b]+|(?<=\w)\.\s*$")


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """`Full Name`, `full_name` and `fullName` are one name."""
    return _IGNORED.sub("", name).casefold().rstrip(":")


def find_column(frame: Any, name: str, *synonyms: str) -> str | None:
    """The frame's column with the first of these names that it has, ignoring case, spaces and underscores."""
    for wanted in (name, *synonyms):
        if wanted in frame.columns:
            return wanted
        for column in frame.columns:
            if fold(str(column)) == fold(wanted):
                return column
    return None


def count_known(row: Sequence[str], known: Collection[str]) -> int:
    return len({name for name in map(fold, row) if name in known})


def find_header(rows: Sequence[Sequence[str]], known: Collection[str]) -> int:
    """Which of a table's first rows is the header: the one with the most known names, or else the first wide one."""
    filled = [sum(1 for cell in row if cell.strip()) for row in rows]
    wide = next((position for least in (2, 1) for position, cells in enumerate(filled) if cells >= least), 0)
    names = [count_known(row, known) for row in rows]
    best = names.index(max(names))
    # One known word further down is more likely a value than a header.
    return best if names[best] > 1 or (names[best] and best < wide) else wide


def distinct_names(header: Sequence[str]) -> list[str]:
    """A name for every column: `column 7` for a blank, `bio (2)` for a repeat."""
    names: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for position, cell in enumerate(header, 1):
        name = stem = cell.strip().lstrip("\ufeff") or f"column {position}"
        while name in names:
            seen[stem] += 1
            name = f"{stem} ({seen[stem] + 1})"
        names[name] = None
    return list(names)
