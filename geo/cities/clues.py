"""Clues to the home city: geotags, and towns that the owner names, inside the account's likeliest country."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from extractors.batch import Batch, Field
from extractors.context import HASHTAG, HOME, ORIGIN, TRIP, read_context
from extractors.core.arrays import Bools, Floats, Ints, run_starts, spread
from extractors.core.countries import INHABITANTS, NOWHERE, to_positions
from extractors.evidence import best_of_runs
from extractors.geotags import place_tags, resolve_each_once
from extractors.mentions import Mentions
from extractors.phrases import Phrases, read_list
from extractors.place_finding import find_places
from extractors.place_names import BioPlaces, PostPlaces
from extractors.places.gazetteer import REGION, load_gazetteer

#: Strings or None. For the few clues of one account, numpy costs a fraction of what polars does.
Names = NDArray[np.object_]

PROFILE, CAPTION, GEOTAG = KINDS = range(3)
#: Log-odds that a clue names the home city, given the country. `benchmarks/cities.py --fit` estimates them.
WEIGHTS = {
    "profile": -0.79,
    "caption": -1.89,
    "geotag": 1.27,
    "reliability": 0.19,  # the extractor's log-odds that the mention is telling
    "place_odds": 0.26,  # the gazetteer's, that the word is meant as a place
    "town_share": 1.41,  # log of the chance that the name means this town, not a namesake or a region
    "home_cue": 1.29,
    "region_follows": 0.32,  # `Salem, OR`
    "closes_phrase": 0.15,  # unlike `Chicago Cubs`
    "fandom": -0.59,  # this and the next two: a word of company.txt is near
    "studies": -0.56,
    "local_body": 1.21,
    "other_posts": -0.12,  # log of the account's posts: one among many says less than an only one
    "named_first": 0.05,
    "in_name": -0.68,
    "in_link": 0.65,  # or in the handle, as local businesses have it
    "hashtag": 0.45,
    "inside_a_word": -0.59,
    "share_of_country": 1.0,  # log10 of the city's percentage of the country's people
    "size_in_profile": -0.28,  # log10 of the city's millions: people pass through small places more than live there
    "size_in_caption": 0.18,
    "size_in_geotag": 1.01,
}
#: A region named right after a town makes the namesake in that region this much likelier.
_REGION_FACTOR = 1e4
#: Smaller towns count as this large.
_SMALL_TOWN = 20_000
_SUREST = 0.99
#: Words this far from a town are its company: enough for `fan of the Chicago Cubs`.
_NEAR_WORDS = 4


@dataclass(frozen=True)
class Clues:
    account: Ints
    city: Names
    kind: Ints
    post: Ints  # -1 in the profile
    declared: Bools  # stands in the profile, or after words such as `based in`
    features: Floats  # a column for each of WEIGHTS


def _table(count: int, **features: np.ndarray | bool) -> Floats:
    table = np.zeros((len(WEIGHTS), count))
    for at, name in enumerate(WEIGHTS):
        table[at] = features.get(name, 0)
    return table.T


def tagged(batch: Batch, country: Ints) -> Clues | None:
    """Geotags in the country: the city at the coordinates, else the one in the name."""
    tags, gazetteer = batch.once(place_tags), load_gazetteer()
    at_home = tags.country == country[batch.post_account[tags.post]]
    post, read = tags.post[at_home], tags.city[at_home]
    if not len(post):
        return None
    account = batch.post_account[post]
    lat, lon = (batch.posts[name].to_numpy()[post] for name in ("lat", "lon"))
    pinned, place = ~np.isnan(lat), np.full(len(post), -1)
    if pinned.any():
        place[pinned] = gazetteer.cities_at(lat[pinned], lon[pinned])
    place[gazetteer.place_country[place] != country[account]] = -1
    city, people = gazetteer.place_names(place).to_numpy(), gazetteer.place_population[place]

    named = np.flatnonzero((place < 0) & np.isin(post, batch.passage_post[batch.passage_field == Field.GEOTAG]))
    if len(unread := named[np.equal(read[named], np.array(None))]):
        resolved = resolve_each_once(batch.posts["place"].gather(post[unread]))
        inside = to_positions(resolved["country"]) == country[account[unread]]
        read[unread] = np.where(inside, resolved["city"].to_numpy(), np.array(None))
    if len(named):
        city[named], known = read[named], _city_sizes()
        people[named] = [known.get(key, 0) for key in zip(country[account[named]].tolist(), read[named], strict=True)]

    kept = np.flatnonzero(city.astype(bool))
    features = _table(
        len(kept),
        geotag=True,
        size_in_geotag=_size(people[kept]),
        other_posts=_log_posts(batch)[account[kept]],
    )
    kind, declared = np.full(len(kept), GEOTAG), np.zeros(len(kept), dtype=bool)
    return Clues(account[kept], city[kept], kind, post[kept], declared, features)


@cache
def _city_sizes() -> dict[tuple[int, str], int]:
    """By country and name, which is all that the resolver tells of a city. Of namesakes, the largest."""
    gazetteer = load_gazetteer()
    people = gazetteer.place_population
    cities = np.flatnonzero((gazetteer.place_city == np.arange(len(people))) & (people > _SMALL_TOWN))
    cities = cities[np.argsort(people[cities])]
    keys = zip(gazetteer.place_country[cities].tolist(), gazetteer.place_names(cities).to_list(), strict=True)
    return dict(zip(keys, people[cities].tolist(), strict=True))


def _log_posts(batch: Batch) -> Floats:
    return np.log(np.bincount(batch.post_account, minlength=batch.size).clip(1))


def _size(people: Ints) -> Floats:
    return np.log10(np.maximum(people, _SMALL_TOWN) / 1e6)


def mentioned(batch: Batch, country: Ints, extractor: BioPlaces | PostPlaces) -> Clues | None:
    """Towns in the country that the owner names, other than as an origin or a trip."""
    believed, context, gazetteer = batch.once(extractor.believe), batch.once(read_context), load_gazetteer()
    if not len(believed.passage):
        return None
    account, field = batch.passage_account[believed.passage], batch.passage_field[believed.passage]
    before, after = context.cue_before[believed.mentions.first_word], context.cue_after[believed.mentions.end_word - 1]
    away = (before == ORIGIN) | (before == TRIP) | (before != HOME) & ((after == ORIGIN) | (after == TRIP))
    inside = gazetteer.reading_country[believed.reading] == country[account]
    # `London, Ontario` is too rare a reading to be believed, so any reading will do where a name follows.
    followed = (batch.once(_name_at)[believed.mentions.end_word] >= 0) & (country[account] != NOWHERE)
    rows = np.flatnonzero((inside | followed) & ~away & (field != Field.COMMENT))
    if not len(rows):
        return None
    rows = rows[best_of_runs(2 * believed.mentions.first_word[rows] + (believed.mentions.part[rows] < 0), inside[rows])]
    city, share, region_follows = _towns(batch, believed.mentions.take(rows), country[account[rows]])
    kept = (city >= 0) & (inside[rows] | region_follows)
    rows, share, region_follows, city = (each[kept] for each in (rows, share, region_follows, city))
    if not len(rows):
        return None

    found, passage, account, field = believed.mentions.take(rows), believed.passage[rows], account[rows], field[rows]
    reliability = np.minimum(believed.reliability[rows], _SUREST)
    in_caption, at_home = field == Field.CAPTION, (before[rows] == HOME) | (after[rows] == HOME)
    ends_passage = batch.text.first_word[passage + 1] == found.end_word
    size, by_account = _size(gazetteer.place_population[city]), np.argsort(account, kind="stable")
    named_first = np.empty(len(rows), dtype=bool)
    named_first[by_account] = run_starts(account[by_account])
    features = _table(
        len(rows),
        profile=~in_caption,
        caption=in_caption,
        reliability=np.log(reliability / (1 - reliability)),
        place_odds=gazetteer.place_odds(found.entry, in_text=True),
        town_share=np.log(share),
        home_cue=at_home,
        region_follows=region_follows,
        closes_phrase=ends_passage | (context.sign_before.take(found.end_word, mode="clip") != 0),
        **_company(batch, found, passage),
        other_posts=_log_posts(batch)[account] * in_caption,
        named_first=named_first,
        in_name=field == Field.NAME,
        in_link=(field > Field.BIO) & ~in_caption,
        hashtag=context.tag[found.first_word] == HASHTAG,
        inside_a_word=found.part != 0,
        share_of_country=np.minimum(size - _size(INHABITANTS[country[account]]), 0) + 2,
        size_in_profile=size * ~in_caption,
        size_in_caption=size * in_caption,
    )
    kind, post = np.where(in_caption, CAPTION, PROFILE), batch.passage_post[passage]
    declared = ~in_caption | (before[rows] == HOME)
    return Clues(account, gazetteer.place_names(city).to_numpy(), kind, post, declared, features)


def _company(batch: Batch, found: Mentions, passage: Ints) -> dict[str, Bools]:
    """For each head of company.txt, whether one of its words stands near each mention."""
    words, heads, head = _company_list()
    first = np.maximum(found.first_word - _NEAR_WORDS, batch.text.first_word[passage])
    end = np.minimum(found.end_word + _NEAR_WORDS, batch.text.first_word[passage + 1])
    mention, word = spread(first, end - first)
    which, listed = words.find(batch.text.word_hashes[word])
    near = np.zeros((len(heads), len(passage)), dtype=bool)
    near[head[listed], mention[which]] = True
    return dict(zip(heads, near, strict=True))


@cache
def _company_list() -> tuple[Phrases, list[str], Ints]:
    lists = dict(read_list(Path(__file__).with_name("company.txt")))
    head = np.repeat(np.arange(len(lists)), [len(words) for words in lists.values()])
    return Phrases([word for words in lists.values() for word in words]), list(lists), head


def _towns(batch: Batch, found: Mentions, country: Ints) -> tuple[Ints, Floats, Bools]:
    """The metropolis of each mention's likeliest sense in the country, or -1 if that is no town.

    Also the share of that sense, and whether its region is named next.
    """
    gazetteer = load_gazetteer()
    owner, sense = gazetteer.senses(found.entry)
    inside = gazetteer.place_country[gazetteer.sense_place[sense]] == country[owner]
    owner, sense = owner[inside], sense[inside]
    place, stride = gazetteer.sense_place[sense], len(gazetteer.place_kind) + 1

    name_at = batch.once(_name_at)
    followed = np.flatnonzero(name_at[found.end_word] >= 0)
    confirmed = np.zeros(len(place), dtype=bool)
    if len(followed):
        which, following = gazetteer.senses(name_at[found.end_word[followed]])
        region = gazetteer.sense_place[following]
        named = (followed[which] * stride + gazetteer.place_region[region])[gazetteer.place_kind[region] == REGION]
        confirmed = np.isin(owner * stride + gazetteer.place_region[place], named) & (gazetteer.place_city[place] >= 0)

    weight = np.exp(gazetteer.sense_log_share[sense]) * np.where(confirmed, _REGION_FACTOR, 1)
    best = best_of_runs(owner, weight)
    count, at = len(country), owner[best]
    city, share, region_follows = np.full(count, -1), np.zeros(count), np.zeros(count, dtype=bool)
    city[at], region_follows[at] = gazetteer.place_city[place[best]], confirmed[best]
    share[at] = weight[best] / np.bincount(owner, weight)[at]
    return city, share, region_follows


def _name_at(batch: Batch) -> Ints:
    """For each word, the place name that starts there; -1 if none does, or if the word opens its passage."""
    every, name_at = batch.once(find_places), np.full(len(batch.word_field) + 1, -1)
    name_at[every.first_word] = every.entry
    name_at[batch.text.first_word] = -1
    return name_at
