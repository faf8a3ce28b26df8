"""One city or none for each account.

A stated location or address settles it. Otherwise a city's odds are those of its clues together, and it competes
with the account's other cities and with "none of them".
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from extractors.batch import Batch
from extractors.core.arrays import Bools, Floats, Ints, run_starts
from extractors.core.countries import NOWHERE, POSITION
from extractors.evidence import best_of_runs
from extractors.geotags import HALF_LIFE_DAYS, post_ages
from extractors.place_names import BioPlaces, PostPlaces
from geo.cities.clues import GEOTAG, KINDS, WEIGHTS, Names, mentioned, tagged
from geo.model.model import Assessment, Model

#: A city is given when it and its country are this probable together, which keeps 85% right with a margin.
FILLED_FROM = 0.72
#: Log-odds added for each further kind of clue to the same city. It is estimated with `WEIGHTS`.
AGREEMENT = 0.63
#: Posts from a city this many days apart are separate signs of living there; a holiday is shorter.
STAY_DAYS = 30
#: Where the account's posts cover less than two such stays, those from the city must span this part of their time.
SHARE_OF_TIME = 0.5
#: Whoever lives in one of these lives in its city, and needs no other clue.
CITY_STATES = {
    "GI": "Gibraltar",
    "HK": "Hong Kong",
    "MC": "Monaco",
    "MO": "Macau",
    "SG": "Singapore",
    "VA": "Vatican City",
}


@dataclass(frozen=True)
class Candidates:
    """A row per (account, city), by account, and the clues to each."""

    account: Ints
    city: Names
    kinds: Ints  # how many kinds of clue name it
    lasting: Bools  # more than a passing mention or a burst of posts
    row: Ints  # from here on, an entry per clue
    features: Floats
    worth: Floats

    def odds(self, weights: Iterable[float] = WEIGHTS.values(), agreement: float = AGREEMENT) -> Floats:
        """Of each against "none of them"."""
        odds = np.bincount(self.row, self.worth * np.exp((self.features * list(weights)).sum(axis=1)))
        return odds * np.exp(agreement * (self.kinds - 1))

    def probabilities(self) -> Floats:
        """That each is the home city, if the country is right."""
        odds = self.odds()
        return odds / (1 + np.bincount(self.account, odds)[self.account])


def find_cities(model: Model, assessment: Assessment) -> pl.Series:
    """The city of each account, inside its likeliest country; null where the evidence supports none."""
    cities = np.full(assessment.batch.size, None)
    country = likely_countries(assessment)
    if (candidates := find_candidates(model, assessment.batch, country)) is not None:
        account = candidates.account
        probability = candidates.probabilities() * assessment.probabilities[account, country[account]]
        best = best_of_runs(account, probability)
        best = best[(probability[best] >= FILLED_FROM) & candidates.lasting[best]]
        cities[account[best]] = candidates.city[best]
    # The address comes after the location and so outranks it, as it does for the country.
    for fact in assessment.facts:
        city = fact.city.to_numpy()
        stated = (fact.country == assessment.best[fact.account]) & city.astype(bool)
        cities[fact.account[stated]] = city[stated]
    for code, name in CITY_STATES.items():
        cities[country == POSITION[code]] = name
    return pl.Series(cities.tolist(), dtype=pl.String)


def likely_countries(assessment: Assessment) -> Ints:
    """The likeliest country of each account; NOWHERE where it is too doubtful for any clue to give a city."""
    best = assessment.best
    probability = assessment.probabilities[np.arange(len(best)), np.where(best == NOWHERE, 0, best)]
    return np.where(probability >= FILLED_FROM, best, NOWHERE)


def find_candidates(model: Model, batch: Batch, country: Ints) -> Candidates | None:
    """The cities that geotags and text name inside each account's country, if there are any."""
    found = [mentioned(batch, country, each) for each in model.extractors if isinstance(each, BioPlaces | PostPlaces)]
    clues = [each for each in (*found, tagged(batch, country)) if each is not None and len(each.account)]
    if not clues:
        return None
    account, city, kind, post, declared, features = (
        np.concatenate([getattr(each, name) for each in clues])
        for name in ("account", "city", "kind", "post", "declared", "features")
    )
    pair = account * len(city) + np.unique(city, return_inverse=True)[1]
    _, first, row = np.unique(pair, return_index=True, return_inverse=True)
    series = row * len(KINDS) + kind
    kinds = np.bincount(np.unique(series) // len(KINDS))

    worth, lasting = np.ones(len(row)), np.bincount(row, declared) > 0
    if (in_post := post >= 0).any():
        ages, dated = post_ages(batch, np.arange(len(batch.post_account)), batch.post_account)
        age = ages[post[in_post]]
        worth[in_post] = _worth(series[in_post], age)
        span = _span(row[in_post], age, len(first))
        timeline = _span(batch.post_account[dated], ages[dated], batch.size)[account[first]]
        # One geotag may be all that an export holds; one caption is a passing mention.
        repeated = (span > 0) | (np.bincount(row, kind == GEOTAG) > 0)
        lasting |= repeated & (span >= np.minimum(STAY_DAYS, SHARE_OF_TIME * timeline))
    return Candidates(account[first], city[first], kinds, lasting, row, features, worth)


def _worth(series: Ints, age: Floats) -> Floats:
    """In time order within a series of clues, a post counts for the days since the one before."""
    order = np.lexsort((age, series))
    gap = np.empty(len(order))
    gap[order] = np.where(run_starts(series[order]), STAY_DAYS, np.diff(age[order], prepend=0))
    return np.minimum(gap / STAY_DAYS, 1) * 0.5 ** (age / HALF_LIFE_DAYS)


def _span(group: Ints, age: Floats, groups: int) -> Floats:
    """The days between each group's oldest and newest post; 0 if it has none."""
    oldest, newest = np.zeros(groups), np.full(groups, np.inf)
    np.maximum.at(oldest, group, age)
    np.minimum.at(newest, group, age)
    return np.maximum(oldest - newest, 0)
