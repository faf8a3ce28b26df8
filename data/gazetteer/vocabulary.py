"""The tables of words that are not names: their roles in a location, and the slips made in famous names."""

import re
from collections.abc import Iterator

import polars as pl

from data.gazetteer.sources import MAIN
from data.gazetteer.spelling import read_items, script
from data.gazetteer.tables import hashed
from extractors.core.text import Text
from extractors.places import layout

#: A name has its misspellings listed if it is this long and has these log-odds of being a place.
SHORTEST_MISSPELT, FAMOUS_ODDS = 6, 4.5
#: ... and if this many accounts are expected to live there.
FEWEST_RESIDENTS = 4
_ROLES = {
    "fillers": layout.FILLER,
    "streets_before": layout.STREET_BEFORE,
    "streets_after": layout.STREET_AFTER,
    "wishes": layout.WISH,
}
# Russian bends a name after `in` and `from`.
_CASE_ENDINGS = "еиыа"
_CONFUSED = ("aeiouy", "ckq", "csz", "bv", "mn", "gj", "vw", "dt")


def word_table(ordinary: pl.DataFrame) -> pl.DataFrame:
    """The role of every known word."""
    parts = [ordinary.select("hash").with_columns(role=layout.ORDINARY)]
    parts += [hashed(read_items(name)).to_frame().with_columns(role=role) for name, role in _ROLES.items()]
    return pl.concat(parts).unique("hash", keep="last").sort("hash").cast({"role": pl.UInt8})


def _slips(name: str) -> Iterator[str]:
    """A letter dropped, doubled, swapped with the next or confused with its like. The first is always right."""
    yield re.sub(r"(.)\1", r"\1", name)
    for at in range(1, len(name)):
        head, letter, tail = name[:at], name[at], name[at + 1 :]
        yield from (head + tail, head + letter * 2 + tail, head + tail[:1] + letter + tail[1:])
        yield from (head + other + tail for group in _CONFUSED if letter in group for other in group)
        yield from (head + extra + letter + tail for extra in "eh")


def misspelling_table(senses: pl.DataFrame, names: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """The name that each slip stands for. A slip that is itself a word or a name is left out."""
    famous = senses.filter(
        pl.col("in_text") >= FAMOUS_ODDS,
        pl.col("expected") >= FEWEST_RESIDENTS,
        pl.col("letters") >= SHORTEST_MISSPELT,
        pl.col("standing") <= MAIN,
    ).join(names.select("hash").with_row_index("name"), on="hash")
    rows = []
    for spelling, name in famous.sort("weight", "name").select("spelling", "name").iter_rows():
        letters = "".join(map(chr, Text([spelling]).letters))
        if letters.isascii():
            rows += [(slip, name) for slip in _slips(letters)]
        elif script(letters) == "CYRILLIC":
            rows += [(letters.rstrip("аяь") + ending, name) for ending in _CASE_ENDINGS]
    slips = pl.DataFrame({"hash": hashed([slip for slip, _ in rows]), "name": [name for _, name in rows]})
    slips = slips.join(names, on="hash", how="anti", maintain_order="left")
    slips = slips.join(words, on="hash", how="anti", maintain_order="left")
    return slips.unique("hash", keep="last").sort("hash").cast({"name": pl.Int32})
