"""The invented examples of data/popularity, and one default run on each."""

import pandas as pd
import pytest

from geo import popularity

# These import the extra's libraries as they load.
if popularity.missing_modules():
    collect_ignore_glob = ["test_lift*", "test_growth*", "test_interactions*", "test_commands.py", "test_store.py"]


@pytest.fixture(scope="session")
def examples(example_data):
    folder = example_data / "popularity"
    return {"lift": folder / "instagram.csv", "growth": folder / "shares.csv", "interactions": folder / "facebook.csv"}


@pytest.fixture
def with_gensim():
    pytest.importorskip("gensim", reason="needs gensim from conda-forge; see docs/popularity.md")


@pytest.fixture
def instagram(examples):
    return pd.read_csv(examples["lift"])


@pytest.fixture
def shares(examples):
    return pd.read_csv(examples["growth"])


@pytest.fixture
def facebook(examples):
    return pd.read_csv(examples["interactions"])


@pytest.fixture(scope="session")
def results(examples):
    return {name: getattr(popularity, name)(pd.read_csv(file)) for name, file in examples.items()}
