"""Followers by country, from JSON or from `US:0.6; GB:0.1`, as counts, shares or percentages."""

import re
from typing import Any

import numpy as np
import polars as pl

from geo.files.cells import BLANK_WORDS, to_countries, to_numbers
from geo.files.fields import nested, scattered
from geo.files.values import Objects, Values

#: A comma separates entries unless it is inside a number, and a space does before the next `GB:`.
_BETWEEN_ENTRIES = re.compile(r"[;|\n]|(?<=[\d%])/| / |,(?!\d)|(?<=[\d%]) +(?=[A-Z]{2}[:=])")
_LONGEST_ENTRY = 100
_ENTRY = re.compile(r"(\D+)(\d.*)")
_AMOUNT_FIRST = re.compile(r"(\d[\d.,]*(?: ?%)?) +(\D+)")
_AMOUNTS = ("share", "count", "followers", "percent", "percentage", "value")
_REST = ("other", "others", "rest", "unknown")
#: Rounded shares may add up to a little more than the whole.
_ROUNDING = 1.05


def _typed_entry(text: str) -> tuple[str, str | None]:
    if entry := _ENTRY.fullmatch(text):
        return entry[1].strip(":= (\t"), "-" * entry[1].endswith((":-", " -", "=-")) + entry[2].rstrip(") ")
    if entry := _AMOUNT_FIRST.fullmatch(text):
        return entry[2], entry[1]
    return text, None


def _entries(value: Any) -> list[tuple[Any, Any, str | None]]:
    """Each country with its amount and, if the cell says, the amount's unit."""
    if isinstance(value, str):
        pieces = filter(str.strip, _BETWEEN_ENTRIES.split(value)) if value not in BLANK_WORDS else ()
        return [(*_typed_entry(piece.strip()[:_LONGEST_ENTRY]), None) for piece in pieces]
    if isinstance(value, dict):
        keys = {str(key).lower(): item for key, item in value.items()}
        if country := next((keys[key] for key in ("country", "code", "name") if key in keys), None):
            return [next(((country, keys[unit], unit) for unit in _AMOUNTS if unit in keys), (country, None, None))]
        return [(country, amount, None) for country, amount in value.items() if amount is not None]
    if isinstance(value, list):
        if len(value) == 2 and isinstance(value[0], str) and isinstance(value[1], int | float):
            return [(value[0], value[1], None)]
        return [(value, None, None)]
    return [] if value is None or value != value else [(value, None, None)]


def read_audience(values: Values) -> tuple[pl.Series, pl.Series] | None:
    """The shares of each row, and the number of people behind them if it gives counts."""
    items, row = values.items()
    entries = [_entries(item) for item in items.objects()]
    if not any(entries):
        return None
    item = np.repeat(np.arange(len(entries)), [len(found) for found in entries])
    origin = items.origin.take(item)
    names, amounts, units = zip(*(entry for found in entries for entry in found), strict=True)
    name, amount = Objects(names, origin).verbatim(), Objects(amounts, origin).verbatim()
    number = amount.str.strip_chars("% ")
    table = pl.DataFrame(
        {
            "row": row[item],
            "rest": name.str.to_lowercase().is_in(_REST),
            "typed": [isinstance(cell, str) for cell in amounts],
            "unit": pl.Series(units, dtype=pl.String),
            "percent": amount.str.contains("%", literal=True),
            "amount": to_numbers(number),
            "count": to_numbers(number, counts=True),
        }
    )
    table = table.with_columns(country=to_countries(name.set(table["rest"].fill_null(False), None)))
    readable = table.select((pl.col("amount") >= 0).fill_null(False)).to_series()
    for position in (~readable | (table["country"].is_null() & ~table["rest"])).arg_true():
        entry = f"{name[position]}:{amount[position]}" if amount[position] else name[position]
        origin.fault(position, entry, "is not a country with a number, as in US:0.6")
    shares = _shares(table.filter(readable))
    sizes = scattered(shares["size"], shares["row"].to_numpy(), len(values))
    return nested(shares.select("country", "share"), shares["row"].to_numpy(), len(values)), sizes


def _shares(table: pl.DataFrame) -> pl.DataFrame:
    """Whole numbers are counts and fractions are shares, or percentages if they add up to more than 1."""
    amount, unit = pl.col("amount"), pl.col("unit").fill_null("")
    # In `US:1.200; GB:300` the point groups thousands.
    grouped = pl.col("typed") & ~pl.col("percent") & (pl.col("count") % 1 == 0)
    table = table.with_columns(amount=pl.when(grouped.all().over("row")).then("count").otherwise(amount))
    total = amount.sum().over("row")
    counted = unit.is_in(("count", "followers")).any().over("row")
    whole = (
        pl.when((pl.col("percent") | unit.str.starts_with("percent")).any().over("row"))
        .then(100.0)
        .when(counted)
        .then(None)
        .when(total <= _ROUNDING)
        .then(1.0)
        .when((total <= 100 * _ROUNDING) & ((amount % 1 != 0) | (unit == "share")).any().over("row"))
        .then(100.0)
    )
    over_the_whole = total > whole * (1 + 1e-9)
    return (
        table.with_columns(
            share=amount / pl.when(whole.is_null() | over_the_whole).then(total).otherwise(whole),
            size=pl.when(whole.is_null()).then(total),
        )
        .filter(pl.col("country").is_not_null() & (amount > 0))
        .group_by("row", "country", maintain_order=True)
        .agg(pl.col("share").sum(), pl.col("size").first())
    )
