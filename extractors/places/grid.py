"""Maps of the world as grids, stored as runs of equal cells from the south-west corner, row by row."""

import numpy as np
import polars as pl

from extractors.core.arrays import Floats, Ints

#: Cells per degree: about 11 km for countries, 550 m where a border crosses such a cell, and 2 km for cities.
COUNTRY_CELLS, BORDER_CELLS, CITY_CELLS = 10, 200, 50
#: In the country grid, a cell that the border grid divides.
BORDER = 255


def cells_at(lat: Floats, lon: Floats, per_degree: int) -> Ints:
    """The number of the cell that holds each point."""
    # Every grid is cut from the finest, so that rounding cannot put a point in cells that do not overlap.
    coarser = BORDER_CELLS // per_degree
    row = np.minimum(((lat + 90) * BORDER_CELLS).astype(np.int64), 180 * BORDER_CELLS - 1) // coarser
    column = ((lon + 180) * BORDER_CELLS).astype(np.int64) % (360 * BORDER_CELLS) // coarser
    return row * (360 * per_degree) + column


class Grid:
    """A value for each cell, from a table of each run's first `cell` and its `value`."""

    def __init__(self, runs: pl.DataFrame, per_degree: int) -> None:
        self._first_cell, self._value = runs["cell"].to_numpy(), runs["value"].to_numpy()
        self._per_degree = per_degree

    def at(self, lat: Floats, lon: Floats, missing: int) -> Ints:
        """The value at each point, or `missing` for a point that is not on the globe."""
        values = np.full(len(lat), missing)
        real = np.flatnonzero((np.abs(lat) <= 90) & (np.abs(lon) <= 180))
        cells = cells_at(lat[real], lon[real], self._per_degree).astype(self._first_cell.dtype)
        values[real] = self._value.take(np.searchsorted(self._first_cell, cells, side="right") - 1)
        return values
