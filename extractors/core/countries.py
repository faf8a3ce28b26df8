"""ISO 3166-1 alpha-2 codes, plus XK. In arrays a country is its position in `CODES`.

Names are CLDR's and populations are GeoNames'.
"""

import csv
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

_ROWS = list(csv.DictReader(Path(__file__).with_name("countries.csv").read_text(encoding="utf-8").splitlines()))

CODES = tuple(row["code"] for row in _ROWS)
NAMES = {row["code"]: row["name"] for row in _ROWS}
INHABITANTS = np.array([float(row["population"]) for row in _ROWS])
POSITION = {code: position for position, code in enumerate(CODES)}
#: Stands for "no country" in an array of positions. It indexes one past the last code.
NOWHERE = len(CODES)

_ENUM = pl.Enum(CODES)
_CODES_OR_NULL = pl.Series([*CODES, None], dtype=pl.String)


def to_positions(codes: pl.Series) -> NDArray[np.int64]:
    """Positions of the codes; `NOWHERE` for a null or anything that is not a code."""
    return codes.cast(pl.String).cast(_ENUM, strict=False).to_physical().cast(pl.Int64).fill_null(NOWHERE).to_numpy()


def to_codes(positions: NDArray[np.integer]) -> pl.Series:
    """Codes at the positions; null for `NOWHERE`."""
    return _CODES_OR_NULL.gather(positions)
