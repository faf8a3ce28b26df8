"""Training on Spark, through XGBoost's own estimators."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import pandas as pd
import xgboost

from extractors.core.arrays import Bools, Floats
from extractors.core.errors import GeoError

#: Below this many posts a worker, talking to the others costs more than it saves.
POSTS_A_WORKER = 10_000
#: Spark's log and progress bars would bury the scores. A failure still arrives as an exception.
_QUIET: dict[str, Any] = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "FATAL",
}


@contextmanager
def session(master: str) -> Iterator[Any]:
    """A Spark session for one command. A local one listens on loopback."""
    if find_spec("pyspark") is None:
        raise GeoError('training on Spark needs the extra `spark`: run pip install ".[popularity,spark]" in a clone')
    from pyspark.sql import SparkSession

    builder = SparkSession.builder.master(master).appName("geo popularity").config(map=_QUIET)
    if master.startswith("local"):
        # Spark would start its workers with the first `python3` on the path, which need not be this venv's.
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        builder = builder.config(map=dict.fromkeys(("spark.driver.host", "spark.driver.bindAddress"), "127.0.0.1"))
    try:
        spark = builder.getOrCreate()
    except Exception as error:
        raise GeoError(f"Spark did not start on {master!r}; check the address, and that Java 17+ is there") from error
    try:
        yield spark
    finally:
        spark.stop()


def train_on_spark(spark: Any, settings: dict[str, Any], matrix: Floats, popular: Bools) -> xgboost.Booster:
    from xgboost.spark import SparkXGBClassifier, SparkXGBRegressor

    examples = spark.createDataFrame(pd.DataFrame({"features": matrix.tolist(), "label": popular.astype(float)}))
    # Each estimator sets its own objective.
    settings = dict(settings)
    estimator = SparkXGBClassifier if settings.pop("objective") == "binary:logistic" else SparkXGBRegressor
    workers = max(1, min(spark.sparkContext.defaultParallelism, len(matrix) // POSTS_A_WORKER))
    return estimator(num_workers=workers, verbose=False, **settings).fit(examples).get_booster()
