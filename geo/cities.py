"""The city inside the predicted country."""

import polars as pl

from geo.model.model import Assessment, Model


def find_cities(model: Model, assessment: Assessment) -> pl.Series:
    return pl.Series([None] * assessment.batch.size, dtype=pl.String)
