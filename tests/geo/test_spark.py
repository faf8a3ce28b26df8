"""Real PySpark with two executor processes on loopback. Every account is invented."""

import os
import shutil
import sys
from importlib.util import find_spec

import pandas as pd
import pyarrow as pa
import pytest

import geo
from geo.files import load_accounts

EXECUTORS, PARTITIONS = 2, 6


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    if find_spec("pyspark") is None:
        pytest.skip("PySpark is not installed; it is in the extra 'spark'")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Spark needs Java 17 or later")
    import pyspark

    home = tmp_path_factory.mktemp("spark")
    # The executors' logs go into Spark's home, so it gets one that is not in site-packages.
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(f"{pyspark.__path__[0]}/{name}")
    (home / "RELEASE").touch()
    with pytest.MonkeyPatch.context() as patch:
        settings = {"SPARK_HOME": str(home), "PYSPARK_PYTHON": sys.executable, "SPARK_SCALA_VERSION": "2.13"}
        for name, value in {**settings, "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"}.items():
            patch.setenv(name, value)
        quick_start = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
        config = {
            "spark.master": f"local-cluster[{EXECUTORS},1,1024]",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.driver.extraJavaOptions": quick_start,
            "spark.executor.extraJavaOptions": quick_start,
            "spark.executorEnv.POLARS_MAX_THREADS": "1",
            "spark.scheduler.minRegisteredResourcesRatio": "1",
            "spark.cores.max": str(EXECUTORS),
            "spark.sql.execution.arrow.maxRecordsPerBatch": "50",
            "spark.sql.warehouse.dir": str(home / "warehouse"),
        }
        session = pyspark.sql.SparkSession.builder.config(map=config).getOrCreate()
        yield session
        session.stop()


@pytest.fixture(scope="module")
def profiles(example_data):
    return pd.read_csv(example_data / "twitter_profiles.csv", dtype=str, keep_default_na=False)


def spread(spark, table):
    return spark.createDataFrame(table).repartition(PARTITIONS)


def assert_same(dataframe, local):
    found, wanted = dataframe.toArrow(), pa.Table.from_pandas(local, preserve_index=False)
    assert found.column_names == wanted.column_names
    assert found.sort_by("account").to_pylist() == wanted.sort_by("account").to_pylist()


def test_the_model_is_loaded_once_in_each_executor_process(spark, profiles):
    def loads(batches):
        from geo.spark import _loaded

        list(batches)
        calls = _loaded.cache_info()
        yield pa.record_batch({"process": [os.getpid()], "loads": [calls.misses], "uses": [calls.hits]})

    def after(dataframe):
        counts = dataframe.mapInArrow(loads, "process long, loads long, uses long").toArrow()
        return counts.to_pandas().groupby("process").max()

    answers = geo.spark.predict(spread(spark, profiles))
    assert_same(answers, geo.predict(profiles))
    processes = after(spark.range(0, 12, numPartitions=12))
    assert os.getpid() not in processes.index
    assert processes["loads"].tolist() == [1] * EXECUTORS
    assert processes["uses"].sum() >= 2 * PARTITIONS


def test_nested_posts_and_every_option_give_the_local_answers(spark, example_data, small_model_folder):
    accounts = load_accounts(example_data / "accounts.csv").to_arrow()
    overrides = pd.DataFrame({"account": ["demo_blank_0001"], "country": ["PL"]})
    options = {"threshold": 0.5, "population": "twitter", "overrides": overrides, "country": "DE,AT", "keep": "country"}
    local = geo.predict(example_data / "accounts.csv", small_model_folder, **options)
    assert local["prediction"].count() > 10
    assert_same(geo.spark.predict(spread(spark, accounts), small_model_folder, **options), local)


def test_a_row_without_an_id_keeps_none(spark):
    rows = spark.createDataFrame([(None, "Lisboa, Portugal"), ("demo_a", "Oslo")], "username string, location string")
    answers = geo.spark.predict(rows).select("account", "best_guess").collect()
    assert [tuple(row) for row in answers] == [(None, "PT"), ("demo_a", "NO")]


def test_labels_are_the_local_ones_and_every_column_is_kept(spark, profiles):
    profiles = profiles.rename(columns={"location": "user.location"}).assign(country="own", number=range(len(profiles)))
    aliases = {profiles["user.location"].max(): "IS"}
    local = geo.label_twitter(profiles, aliases=aliases)
    assert {"alias", "offline"} <= set(local["label_source"])
    assert_same(geo.spark.label_twitter(spread(spark, profiles), aliases=aliases), local)


def test_no_rows_give_the_columns_and_no_rows(spark):
    nobody = spark.createDataFrame([], "account string, location string")
    assert geo.spark.predict(nobody).toArrow().shape == (0, 7)
    assert geo.spark.label_twitter(nobody).toArrow().shape == (0, 6)


@pytest.mark.parametrize(
    ("call", "options", "message"),
    [
        ("predict", {}, "no usable column"),
        ("predict", {"population": "auto"}, "'auto' is not for Spark"),
        ("predict", {"keep": "team"}, "names 'team'"),
        ("label_twitter", {}, "no column 'location'"),
    ],
)
def test_mistakes_are_found_on_the_driver(spark, call, options, message):
    with pytest.raises(geo.GeoError, match=message):
        getattr(geo.spark, call)(spark.createDataFrame([], "colour string"), **options)


def test_a_pandas_frame_is_refused(profiles):
    pytest.importorskip("pyspark")
    with pytest.raises(geo.GeoError, match="expected a Spark DataFrame"):
        geo.spark.predict(profiles)


@pytest.mark.parametrize("call", ["predict", "label_twitter"])
def test_without_the_extra_it_says_what_to_install(monkeypatch, profiles, call):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    with pytest.raises(geo.GeoError, match=r"pip install 'blogger-geo\[spark\]'"):
        getattr(geo.spark, call)(profiles)
