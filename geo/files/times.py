"""Times in any usual spelling, as UTC. A time that names no zone is taken to be UTC."""

import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime

import polars as pl

from geo.files.cells import CELL, apply, as_text
from geo.files.faults import InputError, quote

TIME = pl.Datetime("us", "UTC")
AMBIGUOUS = "may have the day or the month first, and no other date settles it; write dates as 2024-01-31"

#: Whether the day comes first in `01/02/2024`, or None if nothing says. Asked only when such a date turns up.
DayFirst = Callable[[], bool | None]

_FORMATS = (
    "%Y-%m-%dT%H:%M:%S%.f%#z",
    "%Y-%m-%d %H:%M:%S%.f%#z",
    "%a %b %d %H:%M:%S %z %Y",
    "%Y-%m-%dT%H:%M:%S%.f",
    "%Y-%m-%d %H:%M:%S%.f",
    "%Y-%m-%d %H:%M",
    "%Y-%m-%d",
)
_LONGEST = 64
_DAY_AND_MONTH = r"^(?<a>[0-9]{1,2})(?<mark>[/.\-]) ?(?<b>[0-9]{1,2})[/.\-] ?(?<year>[0-9]{4}|[0-9]{2})\b,?(?<rest>.*)$"
#: As spreadsheet serial days these are 1995 to 2064. As Unix seconds they would be the first day of 1970.
_SERIALS = (35_000, 60_000)
_SERIAL_OF_1970 = 25_569
#: Unix seconds pass this in the year 5138, and milliseconds passed it in 1973.
_MOST_SECONDS = 1e11
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}
_IN_RANGE = pl.when(CELL.dt.year().is_between(1900, 2200)).then(CELL)


def to_times(series: pl.Series) -> pl.Series:
    """Null where unreadable. The other dates of the column settle `01/02/2024`; if none does, that is an error."""
    cells = series if series.dtype.is_temporal() else as_text(series)
    # A column that also has numbers outside the range of serial days counts seconds.
    serials = cells.dtype == pl.String and cells.cast(pl.Float64, strict=False).is_between(*_SERIALS).all()
    times = read_times(cells, lambda: day_comes_first([cells]), bool(serials))
    if times.null_count() > cells.null_count() and len(unsettled := cells.filter(times.is_null() & ambiguous(cells))):
        raise InputError(f"column {series.name}: {quote(unsettled[0])} {AMBIGUOUS}")
    return times.alias(series.name)


def read_times(series: pl.Series, day_first: DayFirst, serials: bool = True) -> pl.Series:
    if series.dtype in (pl.Datetime, pl.Date):
        return series.cast(TIME)
    cells = as_text(series)
    times = _parse(cells, _FORMATS[0])
    if times.null_count() > cells.null_count():
        unread = (times.is_null() & cells.is_not_null()).arg_true()
        times = times.scatter(unread, _other_spellings(cells.gather(unread), day_first, serials))
    return apply(_IN_RANGE, times)


def _parse(cells: pl.Series, spelling: str) -> pl.Series:
    return apply(CELL.str.to_datetime(spelling, time_unit="us", time_zone="UTC", strict=False, cache=False), cells)


def _bare(cells: pl.Series) -> pl.Series:
    return apply(pl.when(CELL.str.len_bytes() <= _LONGEST).then(CELL.str.strip_chars("\"' \t\r\n")), cells)


def _other_spellings(cells: pl.Series, day_first: DayFirst, serials: bool) -> pl.Series:
    cells = _bare(cells)
    times = _from_numbers(cells, serials)
    if times.null_count() == cells.null_count():
        return times
    cells = _year_first(cells, day_first)
    for spelling in _FORMATS:
        times = times.fill_null(_parse(cells, spelling))
        if times.null_count() <= cells.null_count():
            return times
    rest = cells.filter(times.is_null()).drop_nulls().unique()
    read = pl.Series([_in_words(cell) for cell in rest], dtype=TIME)
    return times.fill_null(cells.replace_strict(rest, read, default=None, return_dtype=TIME))


def _from_numbers(cells: pl.Series, serials: bool) -> pl.Series:
    number = CELL.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    microseconds = (
        pl.when(pl.lit(serials) & number.is_between(*_SERIALS))
        .then(((number - _SERIAL_OF_1970) * 86_400).round() * 1e6)
        .when(number.is_between(0, _MOST_SECONDS))
        .then(number * 1e6)
        .when(number.is_between(0, _MOST_SECONDS * 1e3))
        .then(number * 1e3)
    )
    compact = pl.when(CELL.str.contains(r"^(19|20)[0-9]{6}$")).then(CELL)
    day = compact.str.to_datetime("%Y%m%d", time_unit="us", time_zone="UTC", strict=False)
    return apply(day.fill_null(microseconds.round().cast(pl.Int64, strict=False).cast(TIME)), cells)


def _day_and_month(cells: pl.Series) -> pl.DataFrame:
    parts = cells.str.extract_groups(_DAY_AND_MONTH).struct.unnest()
    return parts.with_columns(pl.col("a", "b", "year").cast(pl.Int32), cell=cells)


_A, _B = pl.col("a"), pl.col("b")
# Wherever dates are written with points, the day comes first.
_EITHER_WAY = ((_A <= 12) & (_B <= 12) & (_A != _B) & (pl.col("mark") != ".")).fill_null(False)


def ambiguous(cells: pl.Series) -> pl.Series:
    return _day_and_month(_bare(as_text(cells))).select(_EITHER_WAY).to_series()


def time_problem(cell: str) -> str:
    return AMBIGUOUS if ambiguous(pl.Series([cell])).item() else "is not a date"


def day_comes_first(columns: Iterable[pl.Series]) -> bool | None:
    """What the dates that can be read only one way say, if they agree."""
    day_first = month_first = False
    for cells in columns:
        parts = _day_and_month(_bare(as_text(cells)))
        day_first |= parts.select(((_A > 12) & (_B <= 12)).any()).item()
        month_first |= parts.select(((_B > 12) & (_A <= 12)).any()).item()
    return day_first if day_first != month_first else None


def _year_first(cells: pl.Series, day_first: DayFirst) -> pl.Series:
    """`31/01/24 10:00` and `2024/01/31 10:00` as `2024-01-31 10:00`."""
    parts = _day_and_month(cells.str.replace(r"^([0-9]{4})[/.]([0-9]{1,2})[/.]", "$1-$2-"))
    order = day_first() if parts.select(_EITHER_WAY.any()).item() else None
    day_leads = pl.when(_EITHER_WAY).then(pl.lit(order, pl.Boolean)).otherwise(_B <= 12)
    year = pl.col("year") + pl.when(pl.col("year") < 70).then(2000).when(pl.col("year") < 100).then(1900).otherwise(0)
    return parts.select(
        pl.when(_A.is_null())
        .then(CELL)
        .when(day_leads)
        .then(pl.format("{}-{}-{}{}", year, _B, _A, "rest"))
        .when(~day_leads)
        .then(pl.format("{}-{}-{}{}", year, _A, _B, "rest"))
    ).to_series()


def _in_words(cell: str) -> datetime | None:
    """`March 5, 2024 9:30 PM` and the like."""
    from dateutil import parser

    zones = {name: hours * 3600 for name, hours in _ZONE_HOURS.items()}
    with suppress(ValueError, ArithmeticError), warnings.catch_warnings(action="ignore"):
        # The parser takes a missing year from the default, which is out of range and so unreadable.
        time = parser.parse(cell, default=datetime(1000, 1, 1), tzinfos=zones)
        month_and_day_swapped = cell[:4].isdigit() and cell[4:5] == "-" and int(cell.split("-")[1]) != time.month
        if not month_and_day_swapped:
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    return None
