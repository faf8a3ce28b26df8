"""A user's corrections, which outrank the model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from extractors.core.arrays import Ints
from extractors.core.countries import to_positions
from extractors.core.errors import GeoError
from geo.audiences.follows import account_key
from geo.files import find_column, to_countries
from geo.files.cells import nulls, to_ids, to_texts
from geo.tables import side_table


@dataclass(frozen=True)
class Overrides:
    table: pl.DataFrame  # key, country, note

    @classmethod
    def read(cls, source: Any) -> Overrides:
        """From a file or a data frame with the columns `account`, `country` and, if wanted, `note`."""
        given, name = side_table(source, "overrides")
        account, country = find_column(given, "account", "username", "handle"), find_column(given, "country")
        if account is None or country is None:
            raise GeoError(f"{name}: needs the columns account and country; found {', '.join(given.columns)}")
        note = find_column(given, "note", "notes", "comment")
        countries, notes = to_texts([given[country], given[note] if note else nulls(pl.String, given.height)])
        keys = account_key(to_ids(given[account]))
        table = pl.DataFrame({"key": keys, "typed": countries, "country": to_countries(countries), "note": notes})
        table = table.with_row_index("line", 1).drop_nulls("typed")
        for line, key, typed, *_ in table.filter(pl.any_horizontal(pl.col("key", "country").is_null())).head(1).rows():
            fault = f"{typed!r} is not a country; give a code such as DE" if key else "the account is missing"
            raise GeoError(f"{name}: row {line}: {fault}")
        table = table.unique(["key", "country"], keep="last", maintain_order=True)
        for line, key, *_ in table.filter(~pl.col("key").is_first_distinct()).head(1).rows():
            raise GeoError(f"{name}: row {line}: {key!r} already has another country; keep one of the rows")
        return cls(table.select("key", "country", "note"))

    def find(self, accounts: pl.Series) -> tuple[Ints, Ints, pl.Series]:
        """The rows that are corrected, their countries and their notes."""
        rows = pl.DataFrame({"key": account_key(accounts), "row": np.arange(len(accounts))})
        found = rows.join(self.table, on="key", maintain_order="left")
        return found["row"].to_numpy(), to_positions(found["country"]), found["note"]
