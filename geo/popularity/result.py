"""What every popularity model hands back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import polars as pl

from extractors.core.arrays import Ints
from geo.popularity import store

if TYPE_CHECKING:
    from geo.page import Page


@dataclass(frozen=True)
class Evaluation:
    """A row of scores for each method, and a sentence on the rows and measure behind them."""

    method: str = ""
    table: pl.DataFrame = field(default_factory=pl.DataFrame)


@dataclass
class Result:
    """`predictions` and `scores` are pandas DataFrames. `model` can be passed back in as `model=`."""

    summary: str
    evaluation: Evaluation
    #: The predictions, as the command writes them.
    table: pl.DataFrame
    _model: Callable[[], Any] = field(repr=False)
    _page: Callable[[Result], Page] = field(repr=False)
    #: The caller's own rows, when they came as a DataFrame.
    _given: pd.DataFrame | None = field(default=None, repr=False)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        table = self.table.to_pandas()
        return table if self._given is None else self._given.assign(**{name: table[name].array for name in table})

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self.evaluation.table.to_pandas()

    @property
    def model(self) -> Any:
        """Trained on every row that has an outcome, when first needed."""
        return self._model()

    def save(self, folder: str | Path) -> None:
        store.save(self.model, folder)

    def report(self, folder: str | Path) -> Path:
        """Write the report page, and return the path of its `index.html`."""
        from geo.page import write_page

        return write_page(self._page(self), Path(folder).expanduser())


def page_of(command: str, **details: pl.DataFrame) -> Callable[[Result], Page]:
    """A result's `_page`. Drawing is imported only if a report is asked for."""
    return lambda result: getattr(import_module("geo.popularity.pages"), f"{command}_page")(result, **details)


def written_back(frame: Any, positions: Ints, added: pl.DataFrame) -> tuple[pl.DataFrame, pd.DataFrame | None]:
    """A result's `table` and `_given`: the rows at `positions`, in input order, with the added columns."""
    order = positions.argsort()
    if isinstance(frame, pd.DataFrame):
        return added[order], frame.iloc[positions[order]]
    return frame[positions[order]].with_columns(added[order]), None


def score_table(rows: Sequence[dict[str, Any]], decimals: int) -> pl.DataFrame:
    return pl.DataFrame(rows, infer_schema_length=None).with_columns(pl.col(pl.Float64).round(decimals).fill_nan(None))


def counted(number: int, noun: str) -> str:
    """`1 page`, `1,200 posts`."""
    return f"{number:,} {noun}{'s' * int(number != 1)}"
