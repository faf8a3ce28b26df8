"""The compiled gazetteer: names and coordinates to places.

A *name* is a run of folded letters, known by its hash. Each place it can stand for is one of its *senses*; its
senses merged by country are its *readings*. The countries are the first places, in the order of `CODES`.
"""

from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from extractors.core.arrays import Bools, Floats, Hashes, HashIndex, Ints, run_starts, spread
from extractors.core.countries import NOWHERE
from extractors.core.text import Text
from extractors.places.grid import BORDER, BORDER_CELLS, CITY_CELLS, COUNTRY_CELLS, Grid
from extractors.places.scripts import inside_a_word

COMPILED = Path(__file__).with_name("compiled")
COUNTRY, REGION, CITY = range(3)
#: The filter of name beginnings has 2**PREFIX_BITS bits: few enough to stay in the processor's cache.
PREFIX_BITS = 23
#: Weights are stored as whole numbers of this many steps per factor of e.
LOG_STEPS = 8
# Ends the search even where the filter, which errs on the side of yes, would go on.
_MOST_WORDS = 40


class Mentions(NamedTuple):
    """Names found in a text, in order: each covers the words `first_word` up to `end_word`."""

    first_word: Ints
    end_word: Ints
    name: Ints


class Gazetteer:
    """Arrays per name, sense, reading and place, and the look-ups that lead into them."""

    def __init__(self, folder: Path = COMPILED) -> None:
        self._folder = folder
        names, senses, places = self.table("names"), self.table("senses"), self.table("places")
        self._index = HashIndex(names["hash"].to_numpy())
        self._prefixes = self.table("prefixes")["bits"].to_numpy()
        #: The most words in which each name is written.
        self.name_words = names["words"].to_numpy()
        #: True for a name that is nothing but a country's or a region's code, such as `IN` or `TX`.
        self.name_is_code = names["code"].to_numpy()
        self._odds_alone, self._odds_in_text = names["alone"].to_numpy(), names["in_text"].to_numpy()
        self.first_sense = np.append(np.int32(0), np.cumsum(names["senses"].to_numpy(), dtype=np.int32))
        #: False for a phrase such as `South America` or `Middle Earth`, known only so that it is not misread.
        self.name_is_place = np.diff(self.first_sense) > 0

        self.place_kind = places["kind"].to_numpy()
        self.place_population = places["population"].to_numpy()
        self.place_country = places["country"].to_numpy().astype(np.int16)
        #: The first-level region in which a place lies, or which it is; -1 if there is none.
        self.place_region = places["region"].to_numpy()
        #: The metropolis of a town or district; -1 for regions and countries.
        self.place_city = np.where(self.place_kind == CITY, np.arange(len(places)) - places["to_city"].to_numpy(), -1)

        self.sense_place = senses["place"].to_numpy()
        self.sense_is_primary = senses["primary"].to_numpy()
        self.sense_is_code = senses["code"].to_numpy()
        self.sense_log_share = senses["rarity"].to_numpy() * np.float32(-1 / LOG_STEPS)

        # Senses are stored by name, then by country, each likeliest first.
        country = self.place_country.take(self.sense_place)
        opens = np.append(run_starts(country), True)
        opens[self.first_sense] = True
        leading = np.flatnonzero(opens[:-1])
        self.first_reading = np.cumsum(opens, dtype=np.int32).take(self.first_sense) - 1
        self.reading_country = country.take(leading)
        self.reading_place = self.sense_place.take(leading)
        self.reading_primary = self.sense_is_primary.take(leading)
        share = np.bincount(np.cumsum(opens[:-1]) - 1, np.exp(self.sense_log_share))
        name = np.repeat(np.arange(len(names)), np.diff(self.first_reading))
        self.reading_share = (share / np.bincount(name, share).take(name)).astype(np.float32)

    def table(self, name: str) -> pl.DataFrame:
        """One of the compiled tables, read afresh."""
        return pl.read_parquet(self._folder / f"{name}.parquet", glob=False)

    def find(self, hashes: Hashes, *, codes: bool = False) -> tuple[Ints, Ints]:
        """Which of the letter hashes are names, and the name of each. `codes` admits bare codes."""
        which, name = self._index.find(hashes)
        wanted = (codes | ~self.name_is_code.take(name)) & self.name_is_place.take(name)
        return which[wanted], name[wanted]

    def senses(self, names: Ints) -> tuple[Ints, Ints]:
        """Every sense of the names: the position of its name in `names`, and the sense."""
        first = self.first_sense.take(names)
        return spread(first, self.first_sense.take(names + 1) - first)

    def place_odds(self, names: Ints, *, in_text: bool = False) -> Floats:
        """The log-odds that each name is meant as a place in a location string, alone or among other words."""
        return (self._odds_in_text if in_text else self._odds_alone).take(names) / LOG_STEPS

    def scan(self, text: Text, *, everything: bool = False, stops: Bools | None = None) -> Mentions:
        """The runs of whole words that are names: the longest at each start, from left to right.

        `everything` admits bare codes and known non-places. No name runs on past a word that `stops` marks.
        """
        goes_on = np.ones(len(text.word_start), dtype=bool) if stops is None else ~stops
        goes_on[:-1] &= text.word_string[1:] == text.word_string[:-1]
        goes_on[-1:] = False
        first, hashes = np.arange(len(goes_on)), text.word_hashes
        firsts, runs = [first], [hashes]
        for length in range(1, _MOST_WORDS):
            first = first[self._begins_a_name(hashes) & goes_on.take(first + (length - 1))]
            if not len(first):
                break
            hashes = text.hashes(text.word_start.take(first), text.word_end.take(first + length))
            firsts.append(first)
            runs.append(hashes)

        which, name = self._index.find(np.concatenate(runs))
        first = np.concatenate(firsts).take(which)
        words = np.searchsorted(np.cumsum([len(run) for run in runs]), which, side="right") + 1
        # `to go` has the letters of Togo in too many words; `N.Y.C.` is spelt out, a letter to a word.
        spelt_out = text.word_end.take(first + words - 1) - text.word_start.take(first) == words
        fits = (words <= self.name_words.take(name)) | spelt_out
        fits &= ~inside_a_word(text, first, first + words)
        if not everything:
            fits &= ~self.name_is_code.take(name)
        kept = np.flatnonzero(fits)[::-1]
        kept = kept[np.argsort(first[kept], kind="stable")]
        kept = kept[run_starts(first[kept])]
        kept = kept[from_the_left(first[kept], first[kept] + words[kept])]
        if not everything:
            kept = kept[self.name_is_place.take(name[kept])]
        return Mentions(first[kept], first[kept] + words[kept], name[kept])

    def _begins_a_name(self, hashes: Hashes) -> Bools:
        bit = (hashes >> np.uint64(64 - PREFIX_BITS)).view(np.int64)
        return (self._prefixes.take(bit >> 3) >> (bit.astype(np.uint8) & np.uint8(7)) & np.uint8(1)).view(bool)

    def place_names(self, places: Ints) -> pl.Series:
        """The usual English name of each place; null for -1."""
        return self._place_names.gather(places)

    def countries_at(self, lat: Floats, lon: Floats) -> Ints:
        """The country at each point, coastal waters included; `NOWHERE` for open sea, 0,0 and impossible points."""
        lat, lon = np.asarray(lat, dtype=float), np.asarray(lon, dtype=float)
        countries = self._countries.at(lat, lon, NOWHERE)
        divided = np.flatnonzero(countries == BORDER)
        if len(divided):
            countries[divided] = self._borders.at(lat[divided], lon[divided], NOWHERE)
        return countries

    def cities_at(self, lat: Floats, lon: Floats) -> Ints:
        """The metropolis at each point; -1 away from any town of 15,000 people."""
        cities = self._cities.at(np.asarray(lat, dtype=float), np.asarray(lon, dtype=float), -1)
        return np.where(self.place_country.take(cities) == self.countries_at(lat, lon), cities, -1)

    @cached_property
    def _place_names(self) -> pl.Series:
        return self.table("place_names")["name"].append(pl.Series([None], dtype=pl.String)).rechunk()

    @cached_property
    def _countries(self) -> Grid:
        return Grid(self.table("country_grid"), COUNTRY_CELLS)

    @cached_property
    def _borders(self) -> Grid:
        return Grid(self.table("border_grid"), BORDER_CELLS)

    @cached_property
    def _cities(self) -> Grid:
        return Grid(self.table("city_grid"), CITY_CELLS)


def from_the_left(first: Ints, end: Ints) -> Bools:
    """Of spans sorted by start, those a reader takes who always goes on from the end of the last one."""
    taken = np.ones(len(first) + 1, dtype=bool)
    taken[1:-1] = first[1:] >= np.maximum.accumulate(end)[:-1]
    if not taken.all():
        # Doubling the stride keeps a long chain of overlaps from costing a pass per link.
        following = np.append(np.searchsorted(first, end), len(first))
        while not taken[reached := following[taken]].all():
            taken[reached] = True
            following = following[following]
    return taken[:-1]


@cache
def load_gazetteer() -> Gazetteer:
    """The shipped gazetteer, opened once per process."""
    return Gazetteer()
