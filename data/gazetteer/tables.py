"""Turns places and their spellings into the tables that `Gazetteer` opens."""

from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq

from data.gazetteer.sources import ALTERNATE, CODE, LISTED, MAIN, PREFERRED
from extractors.core.arrays import spread
from extractors.core.characters import DIGIT
from extractors.core.text import Text
from extractors.places.gazetteer import CITY, COUNTRY, LOG_STEPS, PREFIX_BITS, REGION

#: How much of a place's weight goes with each of its names.
STANDING_WEIGHT = {PREFERRED: 1.0, LISTED: 1.0, MAIN: 1.0, ALTERNATE: 0.15, CODE: 0.05}
#: Few write their country's ISO code, whereas a state's is the usual way to write it.
COUNTRY_CODE_WEIGHT = 0.15
#: People name their town more readily than their region, and a small country as readily as a large city.
KIND_WEIGHT = {COUNTRY: 1.0, REGION: 0.4, CITY: 1.0}
SMALLEST_WEIGHT = {COUNTRY: 3_000_000, REGION: 0, CITY: 500}
#: The name of a region that holds a namesake town of this size mostly means the town.
SEAT, SHADOWED_WEIGHT = 30_000, 0.15
#: A town's old or foreign name counts this much where a town of this size has it as its own: Cancún is not Changchun.
BORROWED_WEIGHT, OWNER = 0.1, 15_000
#: A namesake with less than this share of the likeliest's weight has no say in how many words a name may have,
#: unless it is the own name of a place of the second size: `New Castle` beside Newcastle.
SAY_IN_SPACING, SIZE_WITH_A_SAY = 0.05, 5_000
#: Log-odds that a listed non-place is meant as a place all the same.
NON_PLACE_ODDS = -9.0
#: Names of places this large are also found when spelt out a letter at a time.
SPELT_OUT_POPULATION = 200_000
LONGEST_NAME_WORDS = 30
_SORTED = ("hash", "cell")


def hashed(spellings: list[str]) -> pl.Series:
    """The hash of each spelling's letters."""
    return pl.Series("hash", Text(spellings).string_hashes())


def senses_of(spellings: pl.DataFrame, places: pl.DataFrame) -> pl.DataFrame:
    """A row for each name and place that it can stand for, weighted by the place's size."""
    text = Text(spellings["spelling"])
    count = len(spellings)
    spellings = spellings.with_columns(
        hash=text.string_hashes(),
        words=np.diff(text.first_word),
        letters=np.bincount(text.word_string, text.word_end - text.word_start, count).astype(int),
        digits=np.bincount(text.word_string, (text.word_end - text.word_start) * (text.word_kind == DIGIT), count),
    ).filter(pl.col("letters") - pl.col("digits") >= 2, pl.col("words") <= LONGEST_NAME_WORDS)
    # Two Latin letters are no better than a code, even where a village is called so.
    two_letters = (
        (pl.col("letters") == 2) & pl.col("spelling").str.contains(r"\p{Latin}") & (pl.col("standing") > LISTED)
    )
    spellings = spellings.with_columns(standing=pl.when(two_letters).then(CODE).otherwise("standing"))
    best_standing = (pl.col("standing") == pl.col("standing").min()) | (pl.col("standing") == MAIN)
    senses = (
        spellings.sort("standing", maintain_order=True)
        .group_by("hash", "place", maintain_order=True)
        .agg(pl.col("standing", "spelling", "letters").first(), pl.col("words").filter(best_standing).max())
    )
    senses = senses.hstack(places.select("kind", "country", "population", "region", "fame", "city")[senses["place"]])
    size = pl.max_horizontal("population", pl.col("kind").replace_strict(SMALLEST_WEIGHT))
    weight = size * pl.col("kind").replace_strict(KIND_WEIGHT) * pl.col("standing").replace_strict(STANDING_WEIGHT)
    weight *= pl.when(kind=COUNTRY, standing=CODE).then(COUNTRY_CODE_WEIGHT).otherwise(1)
    own_name = (pl.col("standing") <= MAIN) & (pl.col("kind") == CITY)
    has_owner = (own_name & (pl.col("population") >= OWNER)).any()
    weight *= pl.when(has_owner.over("hash"), kind=CITY, standing=ALTERNATE).then(BORROWED_WEIGHT).otherwise(1)
    region = pl.when(kind=COUNTRY).then(-2).otherwise("region")
    has_namesake_city = (own_name & (pl.col("population") >= SEAT)).any().over("hash", region)
    senses = senses.with_columns(weight=weight, shadowed=(pl.col("kind") == REGION) & has_namesake_city)
    return senses.with_columns(weight=pl.col("weight") * pl.when("shadowed").then(SHADOWED_WEIGHT).otherwise(1))


def name_tables(senses: pl.DataFrame, non_places: list[str]) -> dict[str, pl.DataFrame]:
    """The tables of names and senses, from senses with a `weight` and their name's odds `alone` and `in_text`."""
    weight, standing = pl.col("weight"), pl.col("standing")
    share = weight / weight.sum().over("hash")
    senses = senses.with_columns(rarity=(-share.log() * LOG_STEPS).round().clip(0, 255).cast(pl.UInt8))
    in_country = (pl.col("rarity").cast(float) / -LOG_STEPS).exp().sum().over("hash", "country")
    senses = senses.sort("hash", -in_country, "country", "rarity", "place")
    has_a_say = (standing == MAIN) & (pl.col("population") >= SIZE_WITH_A_SAY)
    names = senses.group_by("hash").agg(
        pl.col("alone", "in_text").first(),
        words=pl.col("words").filter((weight >= SAY_IN_SPACING * weight.max()) | has_a_say).max(),
        code=(standing == CODE).all(),
        senses=pl.len(),
    )
    text = Text(non_places)
    listed = pl.DataFrame({"hash": text.string_hashes(), "listed": np.diff(text.first_word)}).group_by("hash").max()
    odds = [pl.when(pl.col("listed") > 0).then(NON_PLACE_ODDS).otherwise(c).alias(c) for c in ("alone", "in_text")]
    names = names.join(listed, on="hash", how="full", coalesce=True).with_columns(odds).sort("hash")
    names = names.select(
        "hash",
        (pl.col("alone", "in_text") * LOG_STEPS).round().clip(-127, 127).cast(pl.Int8),
        pl.max_horizontal("words", "listed").cast(pl.UInt8),
        pl.col("code").fill_null(False),
        pl.col("senses").fill_null(0).cast(pl.UInt16),
    )
    kept = senses.select(pl.col("place").cast(pl.Int32), "rarity", primary=standing <= MAIN, code=standing == CODE)
    return {"names": names, "senses": kept}


def prefix_table(spellings: pl.DataFrame, places: pl.DataFrame, non_places: list[str]) -> pl.DataFrame:
    """A bit for the hash of every run of words with which a longer name begins."""
    large = places["population"].gather(spellings["place"]) >= SPELT_OUT_POPULATION
    apart = spellings.filter(
        (large & (pl.col("standing") == MAIN)) | pl.col("standing").is_in([PREFERRED, LISTED, CODE])
    )
    text = Text([*spellings["spelling"], *non_places, *map(" ".join, apart["spelling"])])
    string, word = spread(text.first_word[:-1], np.maximum(np.diff(text.first_word) - 1, 0))
    hashes = text.hashes(text.word_start[text.first_word[string]], text.word_end[word])
    bits = np.zeros(2**PREFIX_BITS, dtype=bool)
    bits[hashes >> np.uint64(64 - PREFIX_BITS)] = True
    return pl.DataFrame({"bits": np.packbits(bits, bitorder="little")})


def place_tables(places: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """The tables of places. A metropolis is stored as a distance back, which is mostly 0 and so packs small."""
    numbers = places.select(
        pl.col("kind", "country").cast(pl.UInt8),
        pl.col("population").cast(float).round_sig_figs(2).cast(pl.Int32),
        pl.col("region").cast(pl.Int32),
        to_city=pl.when(kind=CITY).then(pl.int_range(pl.len()) - pl.col("city")).otherwise(0).cast(pl.Int32),
    )
    return {"places": numbers, "place_names": places.select("name")}


def write(tables: dict[str, pl.DataFrame], folder: Path) -> None:
    """Write every table, then move them all into place."""
    folder.mkdir(exist_ok=True)
    for name, table in tables.items():
        pq.write_table(
            table.to_arrow(),
            folder / f"{name}.partial",
            compression="zstd",
            compression_level=15,
            use_dictionary=[column for column in table.columns if column in ("region", "population")],
            column_encoding={column: "DELTA_BINARY_PACKED" for column in table.columns if column in _SORTED},
        )
    for name in tables:
        (folder / f"{name}.partial").replace(folder / f"{name}.parquet")
