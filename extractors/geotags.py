"""Geotags, read as a time series: the post's own country code, else its coordinates, else its place name.

Misleads on holiday, so nothing here counts posts. A burst of them is one visit, while returns, a long span
and recent weeks speak for home.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from extractors.base import Pointing
from extractors.batch import Batch, Field
from extractors.core.arrays import Bools, Floats, Ints, run_starts
from extractors.core.countries import NOWHERE, to_positions
from extractors.evidence import Evidence, Hits, pair_keys
from extractors.places.gazetteer import load_gazetteer
from extractors.places.resolver import Resolver

#: A geotag this many days after the last one from the country is a fresh sign of living there.
NEW_VISIT_DAYS = 14
#: A geotag this much older than the account's newest counts half, so that a real move wins within months.
HALF_LIFE_DAYS = 240
#: Geotags without a time are taken to be this far apart.
_UNDATED_DAYS = 5
_YEAR = 365


@dataclass(frozen=True)
class Tags:
    """The geotagged posts that could be placed."""

    post: Ints
    country: Ints
    certainty: Floats  # below 1 when only the name was there to go on
    venue: Bools  # a named spot such as a gym, not just a town
    #: For those placed by name, the city in it; an empty string if it has none. None for the others.
    city: np.ndarray


def resolve_each_once(names: pl.Series) -> pl.DataFrame:
    """The country, confidence and city of each geotag's name. People tag the same few places again and again."""
    distinct: dict[str, int] = {}
    rows = [distinct.setdefault(name, len(distinct)) for name in names.to_list()]
    return Resolver().resolve(pl.Series(list(distinct)))["country", "confidence", "city"][rows]


def place_tags(batch: Batch) -> Tags:
    posts, gazetteer = batch.posts, load_gazetteer()
    country = to_positions(posts["country"]).copy()
    lat, lon = posts["lat"].to_numpy(), posts["lon"].to_numpy()
    pinned = np.flatnonzero((country == NOWHERE) & ~np.isnan(lat))
    if len(pinned):
        country[pinned] = gazetteer.countries_at(lat[pinned], lon[pinned])

    passage = np.flatnonzero(batch.passage_field == Field.GEOTAG)
    named = batch.passage_post[passage]
    certainty, venue = np.ones(len(country)), np.zeros(len(country), dtype=bool)
    city = np.full(len(country), None, dtype=object)
    bare = country[named] == NOWHERE
    if bare.any():
        resolved = resolve_each_once(batch.passages.gather(passage[bare]))
        country[named[bare]] = to_positions(resolved["country"])
        certainty[named[bare]] = resolved["confidence"].to_numpy()
        city[named[bare]] = [name or "" for name in resolved["city"].to_list()]
    if len(passage):
        is_town = np.zeros(len(passage), dtype=bool)
        is_town[gazetteer.find(batch.text.string_hashes()[passage])[0]] = True
        venue[named] = ~is_town & ~batch.passages.gather(passage).str.contains(",", literal=True).to_numpy()
    post = np.flatnonzero(country != NOWHERE)
    return Tags(post, country[post], certainty[post], venue[post], city[post])


class Geotags(Pointing):
    name = "geotag"
    title = "geotags"
    features = ("certainty", "share", "presence", "returns", "span", "share_of_span", "latest", "venues", "travels")

    def extract(self, batch: Batch) -> Evidence:
        tags = batch.once(place_tags)
        account = batch.post_account[tags.post]
        age, dated = post_ages(batch, tags.post, account)
        pair = pair_keys(account, tags.country)

        # In time order within a country, a geotag adds presence for the days since the one before.
        order = np.lexsort((age, pair))
        gap = np.empty(len(order))
        gap[order] = np.where(run_starts(pair[order]), NEW_VISIT_DAYS, np.diff(age[order], prepend=0))
        weight = np.minimum(gap / NEW_VISIT_DAYS, 1) * 0.5 ** (age / HALF_LIFE_DAYS) * tags.certainty
        # In time order within an account, a change of country opens a visit.
        order = np.lexsort((age, account))
        arrives = np.empty(len(order), dtype=bool)
        arrives[order] = run_starts(pair[order])

        hits = Hits(
            account, tags.country, tags.certainty - age / 1e6, tags.post, lambda rows: _quote(batch, tags, rows)
        )
        certainty, presence = hits.most(tags.certainty), hits.total(weight)
        share = presence / np.maximum(hits.over_account(presence), 1)
        newest = -hits.most(-age)
        span = np.minimum(hits.most(age), newest + _YEAR) - newest
        features = (
            certainty,
            share,
            np.log1p(np.minimum(presence, 12)),
            np.log1p(np.clip(hits.total(arrives * dated * tags.certainty) - 1, 0, 5)),
            np.log1p(span / NEW_VISIT_DAYS) * certainty * 0.5 ** (newest / HALF_LIFE_DAYS),
            span / (hits.over_account(span) + NEW_VISIT_DAYS) * certainty * 0.5 ** (newest / HALF_LIFE_DAYS),
            hits.most((age == 0) & dated) * certainty,
            np.log1p(np.minimum(hits.total(weight * tags.venue), 6)),
            np.log(hits.countries()) * certainty,
        )
        return hits.evidence(share * presence / (presence + 0.5), features)


def post_ages(batch: Batch, post: Ints, account: Ints) -> tuple[Floats, Bools]:
    """Days before the account's newest geotag, and whether the post has a time at all."""
    day = batch.post_day[post]
    dated = ~np.isnan(day)
    newest = np.full(batch.size, -np.inf)
    np.maximum.at(newest, account[dated], day[dated])
    place_in_list = np.arange(len(post)) - np.searchsorted(account, account)
    return np.where(dated, newest[account] - day, place_in_list * _UNDATED_DAYS), dated


def _quote(batch: Batch, tags: Tags, rows: Ints) -> list[str]:
    """The place's name. Coordinates are not shown, being finer than a city."""
    posts = batch.posts[tags.post[rows]]
    return [place or country or "coordinates" for place, country in zip(posts["place"], posts["country"], strict=True)]
