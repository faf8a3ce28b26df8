"""A pandas or polars frame in memory as chunks of rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from geo.files.faults import Faults, InputError
from geo.files.headers import distinct_names
from geo.files.limits import BATCH_ACCOUNTS
from geo.files.values import Objects, Origin, Table, Typed, Values, of_frame


def frame_chunks(frame: Any, faults: Faults) -> Iterator[Values]:
    if not isinstance(frame, pl.DataFrame) and not (hasattr(frame, "iloc") and hasattr(frame, "columns")):
        raise InputError(f"accounts must be a DataFrame, not {type(frame).__name__}; geo.read_accounts reads files")
    for start in range(0, max(len(frame), 1), BATCH_ACCOUNTS):
        rows = frame if len(frame) <= BATCH_ACCOUNTS else _slice(frame, start)
        origin = Origin(faults, np.arange(start + 1, start + len(rows) + 1))
        yield of_frame(rows, origin) if isinstance(rows, pl.DataFrame) else _of_pandas(rows, origin)


def _slice(frame: Any, start: int) -> Any:
    return (frame if isinstance(frame, pl.DataFrame) else frame.iloc)[start : start + BATCH_ACCOUNTS]


def _of_pandas(frame: Any, origin: Origin) -> Table:
    labels = frame.columns.tolist()
    positions = {name: position for position, name in enumerate(distinct_names(list(map(str, labels))))}

    def column(name: str, inner: Origin) -> Values:
        cells = (frame[labels[positions[name]]] if frame.columns.is_unique else frame.iloc[:, positions[name]]).array
        if hasattr(cells, "__arrow_array__") and getattr(cells.dtype, "storage", None) == "pyarrow":
            return Typed(pl.Series(cells.__arrow_array__()), inner)
        if cells.dtype.kind in "iuf" and type(cells).__name__ == "NumpyExtensionArray":
            return Typed(pl.Series(np.asarray(cells), nan_to_null=True), inner)
        return Objects(cells.to_numpy(dtype=object, na_value=None).tolist(), inner)

    return Table(list(positions), column, origin)
