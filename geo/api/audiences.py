"""Audiences by country."""

import logging

import pandas as pd
import polars as pl

from geo.api.models import AnyModel, Table, as_batches, as_model
from geo.audiences.breakdown import audience_batches
from geo.files import ReadOptions
from geo.model.population import Population
from geo.prediction import PredictOptions

_LOG = logging.getLogger("geo")


def audience(
    accounts: Table,
    follows: Table | None = None,
    *,
    model: AnyModel = None,
    population: Population = "instagram",
    overrides: Table | None = None,
    jobs: int | None = None,
) -> pd.DataFrame:
    """The columns of `geo audience`: a row per blogger and country, with the share and its 90% interval.

    `source` says whether it comes from `follows`, the `audience` column or the commenters, and `followers` how many
    people stand behind it. The followers named in `follows` need rows in `accounts`; the bloggers do not.
    """
    options = PredictOptions(population=population, follows=follows, overrides=overrides, jobs=jobs)
    batches = as_batches(accounts, options.reading(ReadOptions()))
    table = pl.concat(audience_batches(as_model(model), batches, options, _LOG.info))
    return table.to_pandas().astype({"followers": "Int64"})
