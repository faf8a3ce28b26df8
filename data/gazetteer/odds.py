"""Judges from sizes and counts which names are mostly ordinary words, and which namesake people mean.

A name's odds compare the accounts expected to mean a place by it with those expected to mean something else.
"""

import numpy as np
import polars as pl

from data.gazetteer.namesakes import reweigh
from data.gazetteer.sources import CODE, LISTED, MAIN, PREFERRED
from data.gazetteer.spelling import read_items, script
from data.gazetteer.tables import hashed
from data.gazetteer.usage import FEWEST_ACCOUNTS
from extractors.core.arrays import spread
from extractors.core.countries import NOWHERE
from extractors.core.text import Text
from extractors.places.gazetteer import CITY, COUNTRY, REGION

#: A country's rate of accounts per inhabitant is drawn this far from the world's rate towards its own.
TRUST_IN_RATE = 0.7
#: ... and is at least this share of the world's, since a country that is thin on Twitter need not be elsewhere.
LOWEST_RATE = 0.25
#: What an account that confirms a namesake by its region or country adds to its weight; for a code, that is its use.
CONFIRMED_WEIGHT, CONFIRMED_CODE_WEIGHT = 0.2, 1.0
#: Whoever lives in the lesser namesake adds its region, so a bare name favours the greater by this power.
DOMINANCE = 1.3
#: A town with this many names in GeoNames pulls as its size suggests; others more or less, within the range.
USUAL_FAME, FAME_RANGE = 30, (0.4, 3.0)
#: A suburb goes by the name of its metropolis as often as by its own.
SUBURB_FAME = 0.5
#: What the lists' preference for a namesake is worth, and the least log-odds of a listed name or a country's.
PREFERENCE, TRUSTED_ODDS = 8.0, 3.5
#: The second country of a split name weighs at least this much of the first.
SPLIT_SHARE = 0.6
#: A name passes its odds on to longer names if they are this high, and one country has this share of both.
INHERITED_ODDS, OWNED = 2.0, 0.8
#: The share of a name's use in posts that is put down to other meanings, however many live there.
STRAY_TALK = 0.02
#: Of the accounts in a place, the share that write its name with nothing to confirm it.
BARE_SHARE = 0.4
#: Accounts that write a place's name in posts and bios, per account that gives it as a location.
TALK_PER_RESIDENT = 3.0
#: Accounts that use a word as their whole location, and within one, per account that uses it in posts and bios.
WORD_ALONE, WORD_IN_TEXT = 0.01, 0.04
#: A name given bare this many times more often than its places explain is a joke or a word.
TOO_POPULAR = 5.0
#: Accounts expected to write a string of this many letters by chance, as an unseen word, name or abbreviation.
CHANCE = {2: 1.0, 3: 0.25, 4: 0.06, 5: 0.02, 6: 0.008, 7: 0.004, 8: 0.002}
LONG_CHANCE = 0.001
#: A name made of everyday words (`White House`) has this chance per account that writes its rarest word, up to a limit.
PHRASE_CHANCE, MOST_PHRASE_CHANCE = 0.0005, 0.15
#: How much a script is written beside Latin, which scales that chance.
SCRIPT_USE = {"LATIN": 1.0, "CJK": 1.0, "HIRAGANA": 1.0, "KATAKANA": 1.0, "HANGUL": 1.0, "ARABIC": 0.6, "THAI": 0.6}
RARE_SCRIPT_USE = 0.2
#: A name this long, of a place this large, has no other meaning: all but this share of talk is about the place.
DISTINCT_LETTERS, DISTINCT_POPULATION, DISTINCT_TALK = 8, 200_000, 0.2
#: ... and so has a region's name of this length, whatever its size.
DISTINCT_REGION_LETTERS = 10
#: A name that is listed, or often written with its region or country, loses at most this among other words.
MOST_LOST_IN_TEXT, SHORTEST_SAFE, OFTEN_CONFIRMED = 1.5, 5, 0.25
#: One character of these scripts tells as much as this many Latin letters.
LETTERS_PER_CHARACTER = {"CJK": 3.0, "HANGUL": 2.2, "HIRAGANA": 1.3, "KATAKANA": 1.4}


def weigh(senses: pl.DataFrame, bare: pl.DataFrame, placed: pl.DataFrame) -> pl.DataFrame:
    """The counted senses with their `weight` among their namesakes, and their name's log-odds `alone` and `in_text`."""
    expected = pl.col("weight") * pl.Series(_rates(senses)).gather(senses["country"])
    senses = _with_odds(_with_chance(senses.with_columns(expected=expected)))
    fame = pl.when(kind=CITY).then((pl.col("fame") / USUAL_FAME).clip(*FAME_RANGE)).otherwise(1.0)
    fame *= pl.when(pl.col("kind") == CITY, pl.col("city") != pl.col("place")).then(SUBURB_FAME).otherwise(1.0)
    fame = pl.when(pl.col("standing") <= LISTED).then(fame.clip(1.0)).otherwise(fame)
    per_account = pl.when(standing=CODE).then(CONFIRMED_CODE_WEIGHT).otherwise(CONFIRMED_WEIGHT)
    pull = ((pl.col("expected") + per_account * pl.col("confirmed")) * fame) ** DOMINANCE
    weight = pull * pl.when(standing=PREFERRED).then(PREFERENCE).otherwise(1)
    split = pl.col("hash").is_in(hashed(read_items("split")).implode())
    senses = reweigh(senses.with_columns(weight=weight), bare.filter(~split), placed)
    return _inherit(_even_out(senses, senses.filter(split)))


def _rates(senses: pl.DataFrame) -> np.ndarray:
    """Accounts per inhabitant of each country, judged by its large cities with names of their own."""
    own_name = pl.col("weight") > 0.9 * pl.col("weight").sum().over("hash")
    cities = senses.filter(own_name, pl.col("kind") == CITY, pl.col("population") > 100_000, pl.col("standing") <= MAIN)
    # A name that doubles as a word would make its country seem full of accounts.
    cities = cities.filter(pl.col("talk") <= 2 * TALK_PER_RESIDENT * pl.col("used").clip(FEWEST_ACCOUNTS))
    cities = cities.group_by("place").agg(pl.col("country", "population").first(), pl.col("used").sum())
    country = cities["country"].to_numpy()
    accounts, people = (np.bincount(country, cities[column].to_numpy(), NOWHERE) for column in ("used", "population"))
    world = accounts.sum() / people.sum()
    relative = ((accounts + FEWEST_ACCOUNTS) / (people * world + FEWEST_ACCOUNTS)) ** TRUST_IN_RATE
    return world * np.maximum(relative, LOWEST_RATE)


def _with_chance(senses: pl.DataFrame) -> pl.DataFrame:
    """Adds each name's `length` in Latin letters' worth, and the accounts that write it by `chance`."""
    written = pl.Series([script(name) for name in senses["spelling"]])
    length = (pl.col("letters") * written.replace_strict(LETTERS_PER_CHARACTER, default=1.0)).cast(int)
    chance = length.replace_strict(CHANCE, default=LONG_CHANCE)
    chance *= written.replace_strict(SCRIPT_USE, default=RARE_SCRIPT_USE)
    chance += (PHRASE_CHANCE * pl.col("rarest_word") * (pl.col("words") > 1)).clip(0, MOST_PHRASE_CHANCE)
    return senses.with_columns(chance=chance, length=length).with_columns(pl.col("chance", "length").max().over("hash"))


def _with_odds(senses: pl.DataFrame) -> pl.DataFrame:
    used, bare, talk, chance, length = map(pl.col, ("used", "bare", "talk", "chance", "length"))
    confirmed, listed = pl.col("confirmed").sum().over("hash"), pl.col("standing").min().over("hash") <= LISTED
    long_region = (pl.col("kind") == REGION).all().over("hash") & (length >= DISTINCT_REGION_LETTERS)
    # A name found in locations about as often as in all other text is a place's, however small the place seems.
    vouched = (listed | (confirmed > 0) | long_region) & (talk <= TALK_PER_RESIDENT * used)
    residents = pl.max_horizontal(pl.col("expected").sum().over("hash") + confirmed, used * vouched)

    as_word = (talk - TALK_PER_RESIDENT * pl.min_horizontal(used, TOO_POPULAR * residents)).clip(0) + STRAY_TALK * talk
    distinct = (length >= DISTINCT_LETTERS) & (pl.col("population").max().over("hash") >= DISTINCT_POPULATION)
    as_word *= pl.when(distinct | long_region).then(DISTINCT_TALK).otherwise(1)
    surplus = (bare - TOO_POPULAR * residents).clip(0) * (talk / (talk + used + 1))
    # No more accounts can mean something else by a bare name than were seen to write it.
    otherwise_alone = chance + surplus + pl.min_horizontal(WORD_ALONE * as_word, bare.clip(FEWEST_ACCOUNTS / 2))
    alone = (BARE_SHARE * residents / otherwise_alone).log()
    in_text = (BARE_SHARE * residents / (2 * chance + surplus + WORD_IN_TEXT * as_word)).log()

    trusted = listed | ((pl.col("kind") == COUNTRY) & (pl.col("standing") == MAIN)).any().over("hash")
    alone = pl.when(trusted).then(alone.clip(TRUSTED_ODDS)).otherwise(alone)
    safe = (listed | (confirmed > OFTEN_CONFIRMED * used)) & (length >= SHORTEST_SAFE)
    in_text = pl.when(safe).then(pl.max_horizontal(in_text, alone - MOST_LOST_IN_TEXT)).otherwise(in_text)
    return senses.with_columns(alone=alone, in_text=in_text)


def _even_out(senses: pl.DataFrame, split: pl.DataFrame) -> pl.DataFrame:
    """Bring the second country of each listed split name close to the first."""
    totals = split.group_by("hash", "country").agg(pl.col("weight").sum()).sort("weight", descending=True)
    seconds = totals.group_by("hash").agg(
        pl.col("country").get(1), lift=(SPLIT_SHARE * pl.col("weight").first() / pl.col("weight").get(1)).clip(1)
    )
    senses = senses.join(seconds, on=["hash", "country"], how="left")
    return senses.with_columns(weight=pl.col("weight") * pl.col("lift").fill_null(1))


def _inherit(senses: pl.DataFrame) -> pl.DataFrame:
    """`South Jakarta` is no less surely a place than the `Jakarta` that it hides from the reader."""
    text = Text(senses["spelling"])
    row, word = spread(text.first_word[:-1] + 1, np.diff(text.first_word) - 1)
    start, end = text.word_start[text.first_word[row]], text.word_end[text.first_word[row + 1] - 1]
    halves = np.append(text.hashes(start, text.word_start[word]), text.hashes(text.word_start[word], end))
    parts = senses.select("hash", "country")[np.tile(row, 2)].with_columns(part=halves)
    owned = pl.col("weight").sum().over("hash", "country") > OWNED * pl.col("weight").sum().over("hash")
    sure = senses.filter(owned, pl.col("in_text") > INHERITED_ODDS).select("country", part="hash", floor="in_text")
    parts = parts.join(senses.filter(owned).select("hash", "country").unique(), on=["hash", "country"])
    floors = parts.join(sure.unique(), on=["part", "country"]).group_by("hash").agg(pl.col("floor").max())
    senses = senses.join(floors, on="hash", how="left")
    return senses.with_columns(pl.max_horizontal(odds, "floor").alias(odds) for odds in ("alone", "in_text"))
