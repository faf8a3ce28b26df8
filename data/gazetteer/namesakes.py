"""Learns which namesake people mean by a bare name from what else their accounts show.

Those who write `Cali` post in English, so they mean California. Only each name's totals are kept, never an
account's own signals, or labels would echo the features that a model is to learn from them.
"""

import numpy as np
import polars as pl

from extractors.core.arrays import Floats
from extractors.core.countries import NOWHERE

#: A namesake with less than this share stays as it is: English is written in Paris too, and not only in Paris, Texas.
CONTENDER = 0.02
#: What is known from the places' sizes counts as this many accounts.
PRIOR_ACCOUNTS = 5
#: A country's languages start from those of all accounts, counted as this many.
SMOOTHING_ACCOUNTS = 20
#: How much likelier a geotag is to lie in the account's own country than in a namesake's.
GEOTAG_AT_HOME = 10.0


def reweigh(senses: pl.DataFrame, bare: pl.DataFrame, placed: pl.DataFrame) -> pl.DataFrame:
    """The senses, with each name's `weight` shared out again among its countries.

    `bare` has the `hash`, `language` and `geotag` of each account whose location is one name. `placed` has the
    `country` and `language` of accounts whose location leaves no doubt. Languages are numbered from 0.
    """
    spoken = _languages_by_country(placed, int(np.append(bare["language"], placed["language"]).max()) + 1)
    shares = senses.group_by("hash", "country").agg(pl.col("weight").sum()).sort("hash", "country")
    shares = shares.filter(pl.col("weight") >= CONTENDER * pl.col("weight").sum().over("hash"))
    shares = shares.filter(pl.len().over("hash") > 1).join(bare, on="hash", how="semi")
    writers, lifts = bare.partition_by("hash", as_dict=True), []
    for name, namesakes in shares.partition_by("hash", as_dict=True).items():
        country, weight = namesakes["country"].to_numpy(), namesakes["weight"].to_numpy()
        language, geotag = (writers[name][column].to_numpy()[:, None] for column in ("language", "geotag"))
        prior = weight / weight.sum()
        meant = _updated(prior, spoken[country, language] * np.where(geotag == country, GEOTAG_AT_HOME, 1.0))
        lifts.append(namesakes.select("hash", "country", lift=pl.Series(meant / prior)))
    senses = senses.join(pl.concat(lifts), on=["hash", "country"], how="left", maintain_order="left")
    return senses.with_columns(weight=pl.col("weight") * pl.col("lift").fill_null(1)).drop("lift")


def _languages_by_country(placed: pl.DataFrame, languages: int) -> Floats:
    counts = np.zeros((NOWHERE, languages))
    np.add.at(counts, (placed["country"].to_numpy(), placed["language"].to_numpy()), 1)
    overall = counts.sum(axis=0) + 1
    counts += SMOOTHING_ACCOUNTS * overall / overall.sum()
    return counts / counts.sum(axis=1, keepdims=True)


def _updated(prior: Floats, likelihood: Floats) -> Floats:
    """The countries' shares after each account is shared out once. Repeating it would blow up chance differences."""
    belief = prior * likelihood
    accounts = (belief / belief.sum(axis=1, keepdims=True)).sum(axis=0)
    return (accounts + PRIOR_ACCOUNTS * prior) / (len(likelihood) + PRIOR_ACCOUNTS)
