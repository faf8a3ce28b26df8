"""Text, numbers and countries as people type them. What cannot be read becomes null."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

import polars as pl

from extractors.core.countries import CODES

#: What programs write for an empty cell. `NA` is Namibia, and `Nan` is a name.
EMPTY_WORDS = frozenset(("", "null", "NULL", "None", "nan", "NaN", "NaT", "<NA>", "N/A", "n/a", "#N/A", "\\N"))
#: Where a number, a date or a country is expected, these say "none" too.
BLANK_WORDS = frozenset(("NA", "na", "none", "Null", "unknown", "Unknown", "-", "–", "—", "?"))
_EMPTY_IDS = ("", "null", "NULL")

CELL = pl.col("cell")
_TRIMMED = CELL.str.strip_chars()
_LONGEST_NUMBER = 40
_LONGEST_COUNTRY = 100
_MULTIPLES = {"": 1.0, "k": 1e3, "m": 1e6, "b": 1e9}
_SPELLINGS = {chr(0xFF10 + digit): str(digit) for digit in range(10)} | {"．": ".", "，": ",", "−": "-"}


def apply(expression: pl.Expr, cells: pl.Series) -> pl.Series:
    """An expression over `CELL`. Each call into polars has a fixed cost, so a whole rule goes in one."""
    return cells.to_frame("cell").select(expression).to_series()


def _without(words: Sequence[str]) -> pl.Expr:
    return pl.when(~_TRIMMED.is_in(words)).then(_TRIMMED)


_TEXT, _ID = _without(sorted(EMPTY_WORDS)), _without(_EMPTY_IDS)
_CODE = pl.when(CELL.is_in(CODES)).then(CELL)


def nulls(dtype: pl.DataType | type[pl.DataType], length: int) -> pl.Series:
    return _nulls(dtype, 1 << length.bit_length()).slice(0, length)


@lru_cache(maxsize=64)
def _nulls(dtype: pl.DataType | type[pl.DataType], length: int) -> pl.Series:
    return pl.Series(dtype=dtype).clear(length)


def as_text(series: pl.Series) -> pl.Series:
    """Any column as text: JSON for what is nested, ISO 8601 for times, and no `.0` after a whole number."""
    dtype = series.dtype
    if dtype == pl.String:
        return series
    if dtype.is_nested():
        text = pl.struct(CELL).struct.json_encode().str.strip_prefix('{"cell":').str.strip_suffix("}")
        return apply(pl.when(CELL.is_not_null()).then(text), series).alias(series.name)
    if dtype.is_float():
        return series.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if dtype == pl.Binary:
        return series.bin.encode("hex")
    return series.dt.to_string("iso:strict") if dtype.is_temporal() else series.cast(pl.String)


def to_texts(columns: Sequence[pl.Series]) -> list[pl.Series]:
    """Each column trimmed, with one kind of line break, and null where it is empty."""
    if not columns:
        return []
    cells = apply(_TEXT, pl.concat([as_text(column) for column in columns]))
    if len(returns := cells.str.contains("\r", literal=True).arg_true()):
        cells = cells.scatter(returns, cells.gather(returns).str.replace_all("\r\n?", "\n"))
    ends = accumulate(map(len, columns))
    return [cells.slice(end - len(column), len(column)) for column, end in zip(columns, ends, strict=True)]


def to_ids(series: pl.Series) -> pl.Series:
    """Ids exactly as written: `007`, `NA` and `None` are all somebody."""
    return apply(_ID, as_text(series))


def to_numbers(series: pl.Series, counts: bool = False) -> pl.Series:
    """Floats from `1234.5`, `1,234.5`, `1.234,5`, `1 234,5`, `12,5` or `1.2k`.

    `1,234` is a thousand and more. So is `1.234` among `counts`, which have no fractions.
    """
    if series.dtype.is_numeric() or series.dtype == pl.Boolean:
        return apply(_FINITE, series).alias(series.name)
    cells = as_text(series)
    numbers = apply(_PLAIN_COUNT if counts else _FINITE, cells)
    if numbers.null_count() > cells.null_count():
        numbers = numbers.fill_null(_typed_numbers(cells, counts))
    return numbers.alias(series.name)


_NUMBER = CELL.cast(pl.Float64, strict=False)
_FINITE = pl.when(_NUMBER.is_finite()).then(_NUMBER)
_PLAIN_COUNT = CELL.cast(pl.Int64, strict=False).cast(pl.Float64)


def _typed_numbers(cells: pl.Series, counts: bool) -> pl.Series:
    short = pl.when(CELL.str.len_bytes() <= _LONGEST_NUMBER).then(CELL.str.to_lowercase())
    bare = apply(short.str.replace_many(_SPELLINGS).str.replace_all(r"[\s'’]|\+$", ""), cells)
    parts = bare.str.extract_groups(r"^(?<cell>.*?)(?<unit>[kmb]?)$").struct.unnest()
    whole = pl.col("unit") == ""
    commas = whole & CELL.str.contains(r"^[+-]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?$")
    points = whole & CELL.str.contains(r"^[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$")
    digits = (
        pl.when(commas)
        .then(CELL.str.replace_all(",", "", literal=True))
        .when(points & (pl.lit(counts) | CELL.str.contains(r",|\..*\.")))
        .then(CELL.str.replace_all(".", "", literal=True))
        .otherwise(CELL)
    )
    number = digits.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return apply(_FINITE, parts.select(number * pl.col("unit").replace_strict(_MULTIPLES, default=None)).to_series())


_COUNT = pl.when(CELL >= 0).then(CELL.round().cast(pl.Int64, strict=False))


def to_counts(series: pl.Series) -> pl.Series:
    return apply(_COUNT, series if series.dtype == pl.Int64 else to_numbers(series, counts=True))


def to_degrees(series: pl.Series, most: float) -> pl.Series:
    """A latitude or longitude. It has no thousands, so a comma is always decimal."""
    in_range = pl.when(_NUMBER.abs() <= most).then(_NUMBER)
    cells = series if series.dtype.is_numeric() else as_text(series)
    degrees = apply(in_range, cells)
    if degrees.null_count() > cells.null_count():
        return apply(in_range, to_numbers(as_text(cells).str.replace(",", ".", literal=True)))
    return degrees


def to_countries(series: pl.Series) -> pl.Series:
    """Codes from codes in any case, `UK`, alpha-3 codes and country names."""
    cells = as_text(series)
    codes = apply(_CODE, cells)
    if codes.null_count() > cells.null_count():
        (cells,) = to_texts([cells])
        codes = apply(_CODE, cells.str.to_uppercase())
    if codes.null_count() > cells.null_count():
        names = cells.filter(codes.is_null() & (cells.str.len_chars() <= _LONGEST_COUNTRY)).unique()
        if len(names := names.filter(~names.is_in(BLANK_WORDS))):
            # Only now, as this loads the gazetteer.
            from extractors.places.names import country_codes

            named = cells.replace_strict(names, country_codes(names), default=None, return_dtype=pl.String)
            codes = codes.fill_null(named)
    return codes.alias(series.name)
