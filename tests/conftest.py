"""Fixtures shared by all tests. Every account in them is invented."""

from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import geo
from geo.cli import main

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture(autouse=True, scope="session")
def _own_store(tmp_path_factory):
    """A developer's own review decisions must not reach a test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GEO_STORE", str(tmp_path_factory.mktemp("store")))
        yield


@pytest.fixture(scope="session")
def example_data():
    return DATA


@pytest.fixture(scope="session")
def labelled_profiles(_own_store):
    return geo.label_twitter(pd.read_csv(DATA / "twitter_profiles.csv", dtype=str, keep_default_na=False))


@pytest.fixture(scope="session")
def small_model(labelled_profiles):
    return geo.train(labelled_profiles)


@pytest.fixture(scope="session")
def small_model_folder(small_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small") / "model"
    small_model.save(folder)
    return folder


@pytest.fixture
def run_geo():
    """Runs the command in this process; any exception it does not handle fails the test."""
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
