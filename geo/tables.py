"""The small tables that come with the accounts, such as follows and corrections."""

from pathlib import Path
from typing import Any

import polars as pl

from extractors.core.errors import GeoError
from geo.files import read_table


def side_table(source: Any, name: str) -> tuple[pl.DataFrame, str]:
    """A file or a pandas or polars frame as text columns, and what to call it in a message."""
    if isinstance(source, str | Path):
        return read_table(Path(source)), str(source)
    if isinstance(source, pl.DataFrame):
        return source, name
    if not hasattr(source, "columns"):
        raise GeoError(f"{name} must be a file or a DataFrame, not {type(source).__name__}")
    return pl.from_pandas(source.convert_dtypes().astype("string").rename(columns=str)), name
