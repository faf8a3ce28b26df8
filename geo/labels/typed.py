"""Tables in which a person says what strings mean: aliases, and a review queue that has been filled in."""

import os
from collections.abc import Mapping
from typing import Any

import polars as pl

from extractors.core.errors import GeoError
from geo.files import find_column, read_table, to_countries
from geo.files.faults import Faults
from geo.files.frames import frame_chunks
from labeling.strings import key_of

#: Withdraws an earlier decision.
UNDECIDED = "undecided"
_WORDS = {"none": "no_place", "noplace": "no_place", "n/a": "no_place", "several": "several", UNDECIDED: UNDECIDED}


def as_decisions(cells: pl.Series, source: str) -> pl.Series:
    """A country code, `no_place`, `several` or `UNDECIDED` for each cell; null for an empty one."""
    cells = cells.cast(pl.String).str.strip_chars().replace("", None)
    words = cells.str.to_lowercase().str.replace_all(r"[\s_-]", "").replace_strict(_WORDS, default=None)
    decisions = words.cast(pl.String).fill_null(to_countries(cells))
    for row in (decisions.is_null() & cells.is_not_null()).arg_true()[:1]:
        raise GeoError(
            f"{source}, row {row + 1}, column {cells.name!r}: {cells[row]!r} is not a country; "
            "write a code such as DE, a country's name, none or several"
        )
    return decisions


def refuse_conflicts(table: pl.DataFrame, source: str) -> None:
    """The table has the columns `key`, `location` and `decision`."""
    conflicts = table.filter(pl.col("decision") != pl.col("decision").first().over("key"))
    for location in conflicts["location"][:1]:
        raise GeoError(f"{source}: {location!r} is listed twice with different answers; keep one")


def as_table(given: Any, value_column: str) -> tuple[pl.DataFrame, str]:
    """A file, a mapping from location to value, or a frame as a table, with a name for messages."""
    if isinstance(given, str | os.PathLike):
        return read_table(given), str(given)
    if isinstance(given, Mapping):
        columns = {"location": list(given), value_column: ["none" if v is None else v for v in given.values()]}
        return pl.DataFrame(columns, dict.fromkeys(columns, pl.String), strict=False), "the mapping"
    if not hasattr(given, "columns"):
        raise GeoError(f"expected a file, a mapping or a DataFrame, not {type(given).__name__}")
    return as_text(given), "the DataFrame"


def as_text(frame: Any) -> pl.DataFrame:
    """A pandas or polars frame with every column as text."""
    chunks = frame_chunks(frame, Faults("the DataFrame"))
    return pl.concat(pl.DataFrame({name: chunk.field(name).verbatim() for name in chunk.names}) for chunk in chunks)


def required(table: pl.DataFrame, source: str, name: str, *synonyms: str) -> pl.Series:
    if (column := find_column(table, name, *synonyms)) is None:
        raise GeoError(f"{source} has no column {name!r}; name the columns in its first row")
    return table[column]


def read_aliases(given: Any) -> pl.DataFrame:
    """The columns `location` and `decision`. An empty country marks a string as no place."""
    table, source = as_table(given, "country")
    aliases = pl.DataFrame(
        {
            "location": required(table, source, "location", "alias", "name").cast(pl.String),
            "decision": as_decisions(required(table, source, "country", "country_code", "decision"), source),
        }
    )
    if hasattr(given, "iloc"):
        for location in aliases.filter(pl.col("decision").is_null())["location"].drop_nulls()[:1]:
            raise GeoError(
                f"the alias {location!r} has a missing country, which is also how pandas reads Namibia's NA; "
                "write 'none' for no place, or pass the file's path"
            )
    aliases = aliases.with_columns(pl.col("decision").fill_null("no_place"), key=key_of(pl.col("location")))
    aliases = aliases.filter(pl.col("key").is_not_null(), pl.col("decision") != UNDECIDED)
    refuse_conflicts(aliases, source)
    return aliases.unique("key", keep="first", maintain_order=True).select("location", "decision")
