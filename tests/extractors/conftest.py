"""Runs the shipped model's extractors on invented accounts."""

import pandas as pd
import polars as pl
import pytest

import geo
from extractors.batch import Batch
from extractors.core.countries import CODES
from extractors.signals import gather_evidence
from geo.files import ReadOptions, frame_batches


def _batch(*accounts):
    return Batch(pl.concat(frame_batches(pd.DataFrame([{"bio": None} | each for each in accounts]), ReadOptions())))


@pytest.fixture(scope="session")
def batch_of():
    return _batch


@pytest.fixture(scope="session")
def rows_of():
    """One signal's rows for one account: {country: {strength, quote, each feature}}, strongest first."""

    def rows(signal, **account):
        extractors = geo.load_model().extractors
        features = next(each for each in extractors if each.name == signal).features
        found = gather_evidence(extractors, _batch(account))[signal]
        order = (-found.strength).argsort(kind="stable")
        return {
            CODES[found.country[row]]: {"strength": found.strength[row], "quote": quote}
            | dict(zip(features, found.features[row], strict=True))
            for row, quote in zip(order, found.quote(order), strict=True)
        }

    return rows
