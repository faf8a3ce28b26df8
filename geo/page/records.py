"""What a page holds. Every string is text: none is read as HTML or as a formula."""

from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.figure import Figure


@dataclass(frozen=True)
class Chart:
    """A figure, embedded in the page and saved beside it as `<name>.png`. `description` is its alt text."""

    name: str
    figure: Figure
    description: str
    how_to_read: str = ""  # printed under it


@dataclass(frozen=True)
class Table:
    """Cells are shown as `str` gives them, so round numbers first. None is an empty cell."""

    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    caption: str = ""


@dataclass(frozen=True)
class Section:
    """A heading, a sentence on how to read what follows, then charts, tables and paragraphs in order."""

    heading: str
    how_to_read: str
    blocks: Sequence[Chart | Table | str] = ()


@dataclass(frozen=True)
class Page:
    title: str
    summary: str
    sections: Sequence[Section]
