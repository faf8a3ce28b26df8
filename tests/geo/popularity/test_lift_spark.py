"""Training on a real local Spark, on loopback. All posts are invented."""

import io
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
import pytest

from geo import popularity
from geo.popularity.post_lift import model
from geo.popularity.post_lift.cluster import session


@pytest.fixture(scope="module")
def java():
    if find_spec("pyspark") is None or not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("needs the extra 'spark' and Java 17 or later")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        yield


@pytest.fixture(scope="module")
def spark(java):
    with session("local[1]") as started:
        yield started


@pytest.mark.usefixtures("java")
def test_the_command_trains_on_spark_without_a_line_for_each_tree(examples, results):
    geo = Path(sys.executable).with_name("geo")
    arguments = [geo, "popularity", "lift", examples["lift"], "--spark", "local[1]"]
    done = subprocess.run(arguments, capture_output=True, encoding="utf-8", check=True)
    expected = results["lift"].predictions["probability"].tolist()
    assert pd.read_csv(io.StringIO(done.stdout))["probability"].tolist() == pytest.approx(expected, abs=0.05)
    assert "XGBoost-PySpark" in done.stderr
    assert "logloss" not in done.stderr
    assert done.stderr.endswith("480 posts of 4 accounts; 4 predicted.\n")


@pytest.mark.parametrize("method", ["xgb-ip", "rf-ip"])
def test_spark_trains_the_model_that_one_process_does(spark, instagram, tmp_path, monkeypatch, method):
    fewer = {"n_estimators": 30} if method == "xgb-ip" else {"num_parallel_tree": 200}
    monkeypatch.setitem(model.SETTINGS, method, model.SETTINGS[method] | fewer)
    # Features may be missing, as followers are in many exports.
    instagram = instagram.drop(columns="followers")
    spark.sparkContext.setJobGroup(method, "training")
    result, local = (popularity.lift(instagram, method=method, spark=where) for where in (spark, None))
    assert spark.sparkContext.statusTracker().getJobIdsForGroup(method)
    probability = result.predictions["probability"].tolist()
    assert probability == pytest.approx(local.predictions["probability"].tolist(), abs=0.05)
    result.save(tmp_path)
    assert popularity.lift(instagram, model=tmp_path).predictions["probability"].tolist() == probability


def test_without_pyspark_the_command_names_the_extra(run_geo, examples, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    done = run_geo("popularity", "lift", examples["lift"], "--spark", "local[1]")
    assert done.exit_code == 1
    assert ".[popularity,spark]" in done.stderr
