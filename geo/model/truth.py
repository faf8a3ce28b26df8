"""The article's join: features from one file, truth from the linked account in another."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from extractors.core.errors import GeoError
from geo.files import KEPT, find_column, to_countries
from geo.tables import side_table

#: A handle as people paste it: with an @, or as the address of the profile.
_AROUND_A_HANDLE = r"^(?:https?://)?(?:\w+\.)?(?:twitter|x)\.com/(?:#!/)?@?|^@|[/?].*$"


def _handle(column: pl.Expr) -> pl.Expr:
    return column.cast(pl.String).str.strip_chars().str.to_lowercase().str.replace_all(_AROUND_A_HANDLE, "")


class _Truth:
    """The countries of a labelled file, by its column `on` or, if it has none, by its `account`."""

    def __init__(self, source: Any, on: str) -> None:
        table, self._name = side_table(source, "truth")
        key, country = (
            find_column(table, on) or find_column(table, "account", "username"),
            find_column(table, "country"),
        )
        if key is None or country is None:
            raise GeoError(
                f"{self._name}: needs the columns country and {on} or account; found {', '.join(table.columns)}"
            )
        pairs = table.select(key=_handle(pl.col(key)), country=to_countries(table[country])).drop_nulls().unique()
        # A handle with two countries has no truth.
        self._pairs, self._on = pairs.filter(pl.col("key").is_unique()), on

    def join(self, accounts: pl.DataFrame) -> pl.DataFrame:
        """`accounts`, read with the column `on` kept, with `country` filled from the linked accounts."""
        country = _handle(pl.col(KEPT + self._on)).replace_strict(
            self._pairs["key"], self._pairs["country"], default=None
        )
        joined = accounts.with_columns(country=country.cast(pl.String)).drop(KEPT + self._on)
        if joined["country"].null_count() == joined.height:
            raise GeoError(f"no value of the column {self._on} names a labelled account of {self._name}")
        return joined


def link_truth(files: Mapping[str, pl.DataFrame], source: Any, on: str | None) -> Mapping[str, pl.DataFrame]:
    """The files with their truth taken from `source`, or as they are if there is none."""
    if source is None and on is None:
        return files
    if source is None or on is None:
        raise GeoError("`truth` and `on` go together: the labelled file, and the column that links to it")
    truth = _Truth(source, on)
    return {name: truth.join(accounts) for name, accounts in files.items()}
