"""`predict` and `label_twitter` on Apache Spark, with the batch code of the commands run on each partition."""

import logging
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import cloudpickle
import polars as pl
import pyarrow as pa

from extractors.core.columns import ACCOUNT
from extractors.core.errors import GeoError
from geo.api.models import AnyModel, Table, as_list, as_model
from geo.files import KEPT, ReadOptions
from geo.files.fields import complete
from geo.files.frames import frame_chunks
from geo.files.grouping import ungrouped
from geo.files.posts import EVIDENCE
from geo.files.reading import evenly_batched
from geo.files.recognition import Recognised
from geo.labels.columns import LABEL_COLUMNS, displaced, location_column
from geo.labels.labeller import Labeller
from geo.model.population import Population
from geo.prediction import DEFAULT_THRESHOLD, PredictOptions, Predictor

if TYPE_CHECKING:
    from pyspark.sql import DataFrame
    from pyspark.sql.types import StructField

#: An executor's process keeps this many kinds of work loaded: enough to label and to predict in turn.
_KEPT_LOADED = 2

_LOG = logging.getLogger("geo")


def predict(
    dataframe: DataFrame,
    model: AnyModel = None,
    *,
    threshold: float = DEFAULT_THRESHOLD,
    population: Population = "instagram",
    overrides: Table | None = None,
    country: str | Sequence[str] = (),
    keep: str | Sequence[str] = (),
) -> DataFrame:
    """The columns of `geo predict`, a row for each row. Files that the options name are read on the driver."""
    _require_spark(dataframe)
    options = PredictOptions(threshold, population, overrides=overrides, countries=as_list(country))
    if options.is_auto:
        raise GeoError("population 'auto' is not for Spark; give instagram, twitter or a file of country,users")
    reading = options.reading(ReadOptions(keep=as_list(keep)))
    predictor = Predictor.of(as_model(model), options)
    # Reading no rows finds a fault in the columns here, and not in the log of some executor.
    list(_accounts(_no_rows(dataframe), reading))
    schema = pl.Schema({**ACCOUNT, **{KEPT + name: pl.String() for name in reading.keep}})
    blank = predictor(complete({"account": pl.Series([""])}, schema, 1))
    return _run(dataframe, _Predicting(predictor, reading), _fields(blank))


def label_twitter(
    dataframe: DataFrame,
    *,
    column: str | None = None,
    aliases: Any = None,
    store: str | os.PathLike[str] | None = None,
) -> DataFrame:
    """Every row and column, then those of `geo label-twitter`. Offline; aliases and decisions are the driver's."""
    _require_spark(dataframe)
    names = dataframe.columns
    work = _Labelling(Labeller(aliases, store), names.index(location_column(names, column, "the DataFrame")))
    added, renamed = _fields(work.labels(_no_rows(dataframe))), displaced(names)
    kept = dataframe.toDF(*[renamed.get(name, name) for name in names])
    return _run(kept, work, [*kept.schema.fields, *added])


@dataclass(frozen=True)
class _Predicting:
    predictor: Predictor
    reading: ReadOptions

    def __call__(self, rows: pa.Table) -> Iterator[pa.Table]:
        for accounts in _accounts(rows, self.reading):
            # Spark's rows have no number to stand in for a missing id.
            answers = self.predictor(accounts.with_columns(pl.col("account").fill_null("")))
            yield _to_arrow(answers.with_columns(accounts["account"]))


def _accounts(rows: pa.Table, reading: ReadOptions) -> Iterator[pl.DataFrame]:
    source = Recognised("the DataFrame", partial(frame_chunks, pl.DataFrame(rows)), reading)
    yield from evenly_batched(map(ungrouped, source.frames(EVIDENCE)))
    if source.faults.count:
        _LOG.warning(source.faults.summary())


@dataclass(frozen=True)
class _Labelling:
    labeller: Labeller
    position: int  # of the locations; the other columns never leave Arrow

    def labels(self, rows: pa.Table) -> pl.DataFrame:
        return self.labeller(pl.DataFrame({"location": pl.Series(rows.column(self.position))})).select(LABEL_COLUMNS)

    def __call__(self, rows: pa.Table) -> Iterator[pa.Table]:
        labels = _to_arrow(self.labels(rows))
        yield pa.table([*rows.columns, *labels.columns], schema=pa.schema([*rows.schema, *labels.schema]))


def _require_spark(dataframe: Any) -> None:
    if find_spec("pyspark") is None:
        raise GeoError("geo.spark needs PySpark: pip install 'blogger-geo[spark]'")
    if not hasattr(dataframe, "mapInArrow"):
        raise GeoError(f"expected a Spark DataFrame, not {type(dataframe).__name__}; for pandas, leave out '.spark'")


def _no_rows(dataframe: DataFrame) -> pa.Table:
    return dataframe.limit(0).toArrow()


def _to_arrow(table: pl.DataFrame) -> pa.Table:
    """Our columns are numbers or text, and Spark takes text with 32-bit offsets."""
    types = {name: pa.float64() if dtype.is_float() else pa.string() for name, dtype in table.schema.items()}
    return table.to_arrow().cast(pa.schema(types))


def _fields(table: pl.DataFrame) -> list[StructField]:
    from pyspark.sql.pandas.types import from_arrow_schema

    return from_arrow_schema(_to_arrow(table).schema).fields


def _run(dataframe: DataFrame, work: Callable[[pa.Table], Iterator[pa.Table]], fields: list[StructField]) -> DataFrame:
    from pyspark.sql.types import StructType

    # As bytes, because Spark unpacks a function and all it holds again for every task.
    packed, names = cloudpickle.dumps(work), dataframe.columns

    def on_partition(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for table in _loaded(packed)(pa.Table.from_batches([batch.rename_columns(names)])):
                yield from table.to_batches()

    # Spark would take the dot in a name such as `user.location` for a path.
    numbered = dataframe.toDF(*[f"c{position}" for position in range(len(names))])
    return numbered.mapInArrow(on_partition, StructType(fields))


@lru_cache(maxsize=_KEPT_LOADED)
def _loaded(packed: bytes) -> Callable[[pa.Table], Iterator[pa.Table]]:
    return pickle.loads(packed)
