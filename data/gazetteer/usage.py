"""Counts how real profiles use each name.

Everything is counted in accounts per name, and a count under `FEWEST_ACCOUNTS` is taken as none.
"""

from pathlib import Path

import numpy as np
import polars as pl

from extractors.core.characters import UNSPACED
from extractors.core.countries import to_positions
from extractors.core.text import Text
from extractors.language import DETECTORS
from extractors.places.gazetteer import Gazetteer
from extractors.places.layout import COMMA, SPACE, capitals, separators

FEWEST_ACCOUNTS = 5


def read_profiles(corpus: Path) -> tuple[pl.DataFrame, list[str]]:
    """The `location`, `language` and first `geotag` of accounts with a location, and what each account wrote."""
    files = [corpus / "twitter_profiles.parquet", corpus / "instagram_unlabelled.parquet"]
    posts = pl.col("posts").list.eval(pl.element().struct.field("text")).list.join("\n")
    written = pl.concat_str("name", "bio", posts, separator="\n", ignore_nulls=True).str.replace_all(r"http\S+", "")
    prose = [account for file in files for account in pl.read_parquet(file).select(written).to_series()]
    geotag = pl.col("posts").list.eval(pl.element().struct.field("country")).list.drop_nulls().list.first()
    words = written.str.replace_all(r"[@#]\w+|[\p{C}\p{S}]+", " ")
    stated = pl.read_parquet(files[0]).drop_nulls("location").select("location", geotag=geotag, words=words)
    language = np.unique([DETECTORS["pycld2"](text)[0] for text in stated["words"]], return_inverse=True)[1]
    return stated.select("location").with_columns(language=language, geotag=to_positions(stated["geotag"])), prose


def _accounts(rows: pl.DataFrame, name: str, *keys: str) -> pl.DataFrame:
    counts = rows.group_by(keys).agg(pl.col("account").n_unique().cast(float).alias(name))
    return counts.filter(pl.col(name) >= FEWEST_ACCOUNTS)


def _mentions(gazetteer: Gazetteer, text: Text) -> pl.DataFrame:
    separator = separators(text)
    first, end, name = gazetteer.scan(text, everything=True, stops=separator >= COMMA)
    account = text.word_string[first]
    return pl.DataFrame(
        {
            "account": account,
            "hash": text.hashes(text.word_start[first], text.word_end[end - 1]),
            "name": name,
            "first": first,
            "end": end,
            "whole": end - first == np.diff(text.first_word)[account],
            "as_code": capitals(text)[1][end - 1] | (separator[first - 1] == COMMA),
            "closes": separator[end - 1] > SPACE,
        }
    )


def _confirmed(gazetteer: Gazetteer, mentions: pl.DataFrame) -> pl.DataFrame:
    """The places that accounts name together with their region or country, and those regions and countries."""
    mention, sense = gazetteer.senses(mentions["name"].to_numpy())
    place = gazetteer.sense_place[sense]
    rows = mentions[mention].with_columns(
        place=place,
        region=gazetteer.place_region[place],
        country=gazetteer.place_country[place].astype(np.int32),
        code=gazetteer.sense_is_code[sense],
        share=gazetteer.sense_log_share[sense],
    )
    rows = rows.filter(~pl.col("code") | pl.col("as_code"))
    pairs = rows.join(rows.filter("closes"), left_on=["account", "end"], right_on=["account", "first"])
    holds = (pl.col("place_right") == pl.col("region")) | (pl.col("place_right") == pl.col("country"))
    pairs = pairs.filter(holds, pl.col("place") != pl.col("place_right"))
    pairs = pairs.sort(-pl.col("share") - pl.col("share_right"), "place").unique(["account", "first"], keep="first")
    outer = pairs.select("account", hash="hash_right", place="place_right")
    return pl.concat([pairs.select("account", "hash", "place"), outer])


def _rarest_word(spellings: pl.Series, ordinary: pl.DataFrame) -> pl.Series:
    """How many accounts write the rarest word of each spelling; 0 in scripts that are read by character."""
    text = Text(spellings)
    words = pl.DataFrame({"string": text.word_string, "hash": text.word_hashes, "spaced": text.word_kind != UNSPACED})
    words = words.join(ordinary, on="hash", how="left").fill_null(0)
    return words.group_by("string").agg((pl.col("accounts") * pl.col("spaced")).min()).sort("string")["accounts"]


def count(
    gazetteer: Gazetteer, senses: pl.DataFrame, locations: pl.Series, prose: list[str], ordinary: pl.DataFrame
) -> pl.DataFrame:
    """The senses, with the accounts that have `confirmed` each by its region or country.

    Also per name: the accounts that have `used` it in a location, as a `bare` location, and in other `talk`.
    """
    stated = _mentions(gazetteer, Text(locations))
    confirmed = _confirmed(gazetteer, stated)
    senses = senses.with_columns(rarest_word=_rarest_word(senses["spelling"], ordinary))
    talked = _mentions(gazetteer, Text(prose))
    senses = senses.join(_accounts(confirmed, "confirmed", "hash", "place"), on=["hash", "place"], how="left")
    # `US` in capitals is no sign that the word `us` is popular.
    bare = stated.filter("whole", ~(pl.col("as_code") & gazetteer.name_is_code[stated["name"].to_numpy()]))
    for name, mentions in (("used", stated), ("bare", bare), ("talk", talked)):
        senses = senses.join(_accounts(mentions, name, "hash"), on="hash", how="left")
    return senses.with_columns(pl.col("confirmed", "used", "bare", "talk").fill_null(0))


def witnesses(gazetteer: Gazetteer, profiles: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The profiles whose location is one well-used name, with its `hash`; and those that confirm their `country`."""
    stated = _mentions(gazetteer, Text(profiles["location"]))
    # A code's use in addresses says more than its few uses alone.
    bare = stated.filter("whole", ~pl.lit(gazetteer.name_is_code[stated["name"].to_numpy()]))
    bare = bare.filter(pl.len().over("hash") >= FEWEST_ACCOUNTS)
    confirmed = _confirmed(gazetteer, stated).sort("account", "place").unique("account", keep="first")
    country = gazetteer.place_country[confirmed["place"].to_numpy()]
    placed = profiles[confirmed["account"]].with_columns(country=country)
    return profiles[bare["account"]].with_columns(bare["hash"]), placed


def ordinary_words(prose: list[str]) -> pl.DataFrame:
    """The `hash` of each word that many accounts write, and their number."""
    text = Text(prose)
    return _accounts(pl.DataFrame({"account": text.word_string, "hash": text.word_hashes}), "accounts", "hash")
