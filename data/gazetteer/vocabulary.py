"""The tables of words that are not names: their roles in a location, and the slips made in famous names."""

import re
from collections.abc import Iterator

import polars as pl

from data.gazetteer.sources import MAIN
from data.gazetteer.spelling import read_items
from data.gazetteer.tables import hashed
from extractors.core.arrays import spread
from extractors.core.text import Text
from extractors.places import layout

#: A name has its misspellings listed if it is this long and has these log-odds of being a place.
SHORTEST_MISSPELT, FAMOUS_ODDS = 6, 4.5
#: ... and if this many accounts are expected to live there.
FEWEST_RESIDENTS = 4
#: A name cut short is recognised from this many letters, if one country has this share of the names that begin so.
SHORTEST_BEGINNING, OWNED = 6, 0.9
_ROLES = {
    "fillers": layout.FILLER,
    "links": layout.LINK,
    "streets_numbered": layout.STREET_NUMBERED,
    "streets_before": layout.STREET_BEFORE,
    "streets_after": layout.STREET_AFTER,
    "wishes": layout.WISH,
    "venues": layout.VENUE,
}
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
    """The name that each slip stands for."""
    rows = []
    for spelling, name in _famous(senses, names).select("spelling", "name").iter_rows():
        letters = "".join(map(chr, Text([spelling]).letters))
        if letters.isascii():
            rows += [(slip, name) for slip in _slips(letters)]
    slips = pl.DataFrame({"hash": hashed([slip for slip, _ in rows]), "name": [name for _, name in rows]})
    return _variants(slips, names, words)


def beginning_table(senses: pl.DataFrame, names: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """The famous name that each run of letters begins, for strings that were cut off."""
    famous = _famous(senses, names)
    text = Text(famous["spelling"])
    start = text.word_start[text.first_word[:-1]]
    row, end = spread(start + SHORTEST_BEGINNING, famous["letters"].to_numpy() - SHORTEST_BEGINNING)
    cut = famous[row].with_columns(hash=text.hashes(start[row], end))
    owned = pl.col("weight").sum().over("hash", "country") > OWNED * pl.col("weight").sum().over("hash")
    return _variants(cut.filter(owned).select("hash", "name"), names, words)


def _famous(senses: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """The senses whose names are worth guessing at, the weightiest last."""
    famous = senses.filter(
        pl.col("in_text") >= FAMOUS_ODDS,
        pl.col("expected") >= FEWEST_RESIDENTS,
        pl.col("letters") >= SHORTEST_MISSPELT,
        pl.col("standing") <= MAIN,
    )
    return famous.join(names.select("hash").with_row_index("name"), on="hash").sort("weight", "name")


def _variants(forms: pl.DataFrame, names: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """The last `name` of each `hash` that is not itself a word or a name."""
    for known in (names, words):
        forms = forms.join(known, on="hash", how="anti", maintain_order="left")
    return forms.unique("hash", keep="last").sort("hash").cast({"name": pl.Int32})
