"""Stated facts update the model's answer afterwards, each with a fixed reliability.

A fact is true with its reliability; otherwise it names a country at random from the population.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from extractors.batch import flatten
from extractors.core.arrays import Floats, Ints
from extractors.core.columns import STATED_FACTS
from extractors.core.countries import to_positions
from extractors.places.resolver import Resolver

#: Locations are sometimes stale or wishful. An address is where a business is. A platform's country can be
#: where the account was opened, or where its manager sits.
RELIABILITY = {"location": 0.95, "address": 0.97, "platform_country": 0.96}
TITLES = {"location": "stated location", "address": "address", "platform_country": "platform's country"}
#: How often a string the resolver is unsure of, or that names several countries, holds the right one.
_WHEN_IN_DOUBT = {"review": 0.6, "several": 0.85}


@dataclass(frozen=True)
class Fact:
    """What one column states: a row per (account, country)."""

    column: str
    account: Ints
    country: Ints
    factor: Floats  # by which the odds of the country are multiplied
    city: pl.Series  # for each row; null if none is named


def read_facts(accounts: pl.DataFrame, mix: Floats) -> list[Fact]:
    facts = []
    for column in STATED_FACTS:
        if accounts[column].null_count() == accounts.height:
            continue
        stated = np.flatnonzero(accounts[column].is_not_null().to_numpy())
        row: Ints
        if column == "platform_country":
            row, codes, belief = np.arange(len(stated)), accounts[column].drop_nulls(), np.ones(len(stated))
            city = pl.Series(dtype=pl.String).extend_constant(None, len(stated))
        else:
            resolved = Resolver().resolve(accounts[column].drop_nulls())
            accepted = (resolved["status"] == "accepted").to_numpy()
            doubt = resolved["status"].cast(pl.String).replace_strict(_WHEN_IN_DOUBT, default=0.0).to_numpy()
            codes, row = flatten(resolved["candidates"])
            leads = (codes == resolved["country"].gather(row)).fill_null(False).to_numpy()
            belief = np.where(accepted[row], resolved["confidence"].to_numpy()[row] * leads, doubt[row])
            city = resolved["city"].gather(row)
        kept = np.flatnonzero(belief > 0)
        row, country, truthful = row[kept], to_positions(codes)[kept], RELIABILITY[column] * belief[kept]
        factor = 1 + truthful / np.bincount(row)[row] / ((1 - truthful) * mix[country])
        facts.append(Fact(column, stated[row], country, factor, city.gather(kept)))
    return facts
