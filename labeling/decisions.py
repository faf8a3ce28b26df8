"""What a person decided about location strings. A decision outranks every source."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from labeling.storage import Shelves

#: A decision is one of these two statuses, or a country code.
NOT_ONE_COUNTRY = ("no_place", "several")

_SHELF = "decisions"


class Decisions:
    """The decisions in a store, by `strings.key_of` the location. Reading creates no file."""

    def __init__(self, store: Path) -> None:
        self.path = store / "decisions.sqlite"

    def read(self) -> dict[str, str]:
        with Shelves(self.path) as shelves:
            return shelves.items(_SHELF)

    def table(self) -> pl.DataFrame:
        """Columns `key` and `decision`."""
        return pl.DataFrame(list(self.read().items()), {"key": pl.String, "decision": pl.String}, orient="row")

    def save(self, decisions: Mapping[str, str | None]) -> None:
        """Record all of them at once. None withdraws a decision."""
        if decisions:
            with Shelves(self.path) as shelves:
                shelves.put(_SHELF, decisions)
