"""An explanation as terminal tables."""

import io
import re

from rich import box
from rich.console import Console
from rich.table import Table

from geo.explanations.records import Explanation
from geo.explanations.words import listings, visible

_FIGURE = re.compile(r"[-+]?\d+\.\d+%?|")


def print_explanation(explanation: Explanation, file: io.StringIO | None = None) -> None:
    # With these off, brackets and colons in a user's text are printed as they stand.
    console = Console(file=file, markup=False, emoji=False, highlight=False, force_jupyter=False)
    console.print(f"{visible(explanation.account)}: {explanation.summary}".removeprefix(": "), style="bold")
    for listing in listings(explanation):
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="dim")
        for at, column in enumerate(listing.columns):
            figures = all(_FIGURE.fullmatch(row[at]) for row in listing.rows)
            table.add_column(column, justify="right" if figures else "left", overflow="fold")
        for row in listing.rows:
            table.add_row(*row)
        console.print(f"\n{listing.heading}", style="bold")
        console.print(table)
        for note in listing.notes:
            console.print(note, style="dim")
        for link in listing.links:
            console.print(link, soft_wrap=True)


def as_text(explanation: Explanation) -> str:
    text = io.StringIO()
    print_explanation(explanation, text)
    return text.getvalue().rstrip()
