"""Training, predicting and evaluating."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import polars as pl

from geo.evaluation import evaluate_batches
from geo.files import ReadOptions, account_batches, frame_batches
from geo.metrics import WANTED_ACCURACY
from geo.model.model import Model
from geo.model.population import Population
from geo.model.store import load_model
from geo.model.training import TrainOptions, train_model
from geo.model.truth import link_truth
from geo.prediction import DEFAULT_THRESHOLD, PredictOptions, predict_batches

#: A data frame, or a file of the same columns.
type Table = pd.DataFrame | str | Path
#: A model, its folder, or None for the shipped one.
AnyModel = Model | str | Path | None

_LOG = logging.getLogger("geo")


def as_model(model: AnyModel) -> Model:
    return model if isinstance(model, Model) else load_model(model)


def as_batches(accounts: Table, reading: ReadOptions) -> Iterator[pl.DataFrame]:
    if isinstance(accounts, str | Path):
        return account_batches(accounts, reading, _LOG.info, _LOG.warning)
    return frame_batches(accounts, reading)


def as_list(items: str | Sequence[str]) -> list[str]:
    return [item.strip() for item in items.split(",")] if isinstance(items, str) else list(items)


def predict(
    accounts: Table,
    model: AnyModel = None,
    *,
    threshold: float = DEFAULT_THRESHOLD,
    population: Population = "instagram",
    follows: Table | None = None,
    overrides: Table | None = None,
    country: str | Sequence[str] = (),
    keep: str | Sequence[str] = (),
    jobs: int | None = None,
) -> pd.DataFrame:
    """The columns of `geo predict`, a row per account, with the index of `accounts`."""
    options, model = PredictOptions(threshold, population, follows, overrides, as_list(country), jobs), as_model(model)
    batches = as_batches(accounts, options.reading(ReadOptions(keep=as_list(keep))))
    frame = pl.concat(predict_batches(model, batches, options, as_list(keep))).to_pandas()
    if isinstance(accounts, pd.DataFrame):
        frame.index = accounts.index
    return frame


def evaluate(
    accounts: Table,
    model: AnyModel = None,
    *,
    threshold: float = DEFAULT_THRESHOLD,
    population: Population = "instagram",
    follows: Table | None = None,
    overrides: Table | None = None,
    accuracy: float = WANTED_ACCURACY,
    jobs: int | None = None,
) -> dict[str, Any]:
    """The figures of `geo evaluate --json`. Stated facts are hidden and the model's training rows left out."""
    options = PredictOptions(threshold, population, follows, overrides, jobs=jobs)
    return evaluate_batches(
        as_model(model), as_batches(accounts, options.reading(ReadOptions())), options, accuracy
    ).to_dict()


def train(
    accounts: Table | Sequence[Table],
    *,
    method: str = "stack",
    signals: str | Sequence[str] | None = None,
    population: Population = "instagram",
    source_population: Population | None = None,
    follows: Table | None = None,
    truth: Table | None = None,
    on: str | None = None,
    language_detector: str = "pycld2",
    seed: int = 0,
) -> Model:
    """Train on one source or a list of them. `model.test` has the test split's figures; `model.save` writes it."""
    signals = None if signals is None else as_list(signals)
    options = TrainOptions(method, signals, population, source_population, follows, language_detector, seed)
    reading = ReadOptions(keep=[on] if on else [])
    files = {
        str(source) if isinstance(source, str | Path) else f"table {at}": pl.concat(as_batches(source, reading))
        for at, source in enumerate(accounts if isinstance(accounts, list | tuple) else [accounts], 1)
    }
    return train_model(link_truth(files, truth, on), options, _LOG.info)
