"""The parts of the gazetteer's recipe that work on their own. All counts are invented."""

import polars as pl
import pytest

from data.gazetteer.namesakes import reweigh
from data.gazetteer.spelling import transcribed
from extractors.core.countries import NOWHERE, POSITION

US, CO, GB = (POSITION[code] for code in ("US", "CO", "GB"))
ENGLISH, SPANISH = range(2)
PLACED = pl.DataFrame({"country": [US, CO, GB] * 200, "language": [ENGLISH, SPANISH, ENGLISH] * 200})


def first_share(countries, weights, language, geotag=NOWHERE):
    senses = pl.DataFrame({"hash": 1, "country": countries, "weight": weights})
    bare = pl.DataFrame({"hash": [1] * 30, "language": language, "geotag": geotag})
    weight = reweigh(senses, bare, PLACED)["weight"]
    return weight[0] / weight.sum()


def test_a_name_goes_to_the_namesake_whose_language_its_accounts_write():
    assert first_share([US, CO], [1.0, 1.0], ENGLISH) > 0.85
    assert first_share([US, CO], [1.0, 1.0], SPANISH) < 0.15


def test_only_geotags_tell_namesakes_of_one_language_apart():
    assert first_share([US, GB], [1.0, 3.0], ENGLISH) == pytest.approx(0.25)
    assert first_share([US, GB], [1.0, 3.0], ENGLISH, geotag=US) > 0.65


@pytest.mark.parametrize(
    ("name", "kana"),
    [("Kurashiki", "くらしき"), ("Sapporo", "さっぽろ"), ("Hachiōji", "はちおうじ"), ("Shinjuku", "しんじゅく")],
)
def test_a_japanese_name_is_transcribed(name, kana):
    assert next(transcribed(name)) == kana


@pytest.mark.parametrize("name", ["Nara", "Tokyo Tower", "東京"])
def test_short_or_foreign_names_are_not_transcribed(name):
    assert list(transcribed(name)) == []
