"""Location strings to countries and cities, offline. `docs/locations.md` tells how it decides."""

import numpy as np
import polars as pl

from extractors.core.arrays import Bools, Ints, run_starts
from extractors.core.countries import NOWHERE, to_codes, to_positions
from extractors.core.text import Text
from extractors.places.candidates import Candidates, weigh
from extractors.places.context import find_names
from extractors.places.gazetteer import CITY, load_gazetteer
from extractors.places.patterns import find_marks
from extractors.places.tidying import tidied

STATUSES = pl.Series(["accepted", "no_place", "several", "review"])
ACCEPTED, NO_PLACE, SEVERAL, REVIEW = range(4)

#: A country this probable is accepted. Below the second figure the string is taken to name no place.
ACCEPT, DOUBT = 0.75, 0.25
#: Log-odds at which a second country counts as named too, unless its name can mean the first with this share.
SECOND_COUNTRY_ODDS, COMPATIBLE_SHARE = 3.0, np.log(0.05)
#: A code needs less: the `D.C.` of `Bogotá, D.C.` is seldom Bogotá's elsewhere.
COMPATIBLE_CODE_SHARE = np.log(0.001)
#: The second country may lag the first by this much, unless it reaches the second figure.
SECOND_COUNTRY_LAG, SURE_COUNTRY_ODDS = 3.0, 4.5
#: A town of this many people is no unknown district, and counts from these odds.
LARGE_TOWN, LARGE_TOWN_ODDS = 200_000, 2.25
#: Countries less probable than this are not offered as candidates.
PLAUSIBLE = 0.02
#: How often a string without a known name is about a place all the same: if its words are known, and if not.
MISSED_IF_KNOWN, MISSED_IF_UNKNOWN = 0.02, 0.15
#: No reading of a string is surer than this; nor than the second, if it rests on one name in a phrase.
CEILING, PHRASE_CEILING = 0.998, 0.95
#: Only the start of a longer string is read. Profile fields and postal addresses are shorter.
LONGEST = 250


class Resolver:
    """Resolves location strings. `aliases` maps a `location` to its `country`, or to null for no place.

    An alias matches a whole string whatever its case, accents and punctuation, and outranks the gazetteer.
    """

    def __init__(self, aliases: pl.DataFrame | None = None) -> None:
        self._aliases = None
        if aliases is not None and len(aliases):
            self._aliases = pl.DataFrame(
                {"key": _alias_keys(aliases["location"]), "alias": to_positions(aliases["country"])}
            ).unique("key", keep="last")

    def resolve(self, strings: pl.Series) -> pl.DataFrame:
        """A row per string: `country` (the best guess), `status`, `confidence`, `candidates` and `city`.

        `confidence` is the probability that `country` is right; for `no_place`, that the string names none.
        """
        strings = strings.cast(pl.String).str.slice(0, LONGEST)
        answers = _read(Text(tidied(strings)))
        return answers if self._aliases is None else _overrule(answers, strings, self._aliases)


def _alias_keys(strings: pl.Series) -> pl.Series:
    """The hash of each string's letters; a string without letters, such as an emoji, stands for itself."""
    strings = strings.cast(pl.String).str.slice(0, LONGEST).str.strip_chars()
    hashes = pl.Series(Text(strings.to_list()).string_hashes())
    return hashes.cast(pl.String).zip_with(hashes != 0, strings)


def _overrule(answers: pl.DataFrame, strings: pl.Series, aliases: pl.DataFrame) -> pl.DataFrame:
    alias = _alias_keys(strings).replace_strict(aliases["key"], aliases["alias"], default=None, return_dtype=pl.Int64)
    code = pl.lit(to_codes(alias.fill_null(NOWHERE).to_numpy()))
    given = {
        "country": code,
        "status": pl.when(code.is_null()).then(pl.lit("no_place")).otherwise(pl.lit("accepted")),
        "confidence": pl.lit(1.0),
        "candidates": pl.concat_list(code).list.drop_nulls(),
        "city": pl.when(code == pl.col("country")).then("city"),
    }
    return answers.select(pl.when(alias.is_null()).then(name).otherwise(given[name]).alias(name) for name in given)


def _read(text: Text) -> pl.DataFrame:
    count = len(text.strings)
    named, known = find_names(text)
    found = weigh(named, find_marks(text))

    best = _best_per_country(found)
    string, odds = found.string.take(best), np.exp(found.odds.take(best))
    probability = odds / (1 + np.bincount(string, odds, count)).take(string)
    leading = run_starts(string)
    country, confidence = np.full(count, NOWHERE), np.zeros(count)
    ceiling = np.where(found.in_phrase & ~found.nested, PHRASE_CEILING, CEILING)[best]
    country[string[leading]] = found.country[best[leading]]
    confidence[string[leading]] = np.minimum(probability, ceiling)[leading]
    somewhere = np.bincount(string, probability, count)

    rival = _rivals(found, country)
    is_rival = np.isin(string * NOWHERE + found.country[best], (found.string * NOWHERE + found.country)[rival])
    rivals = np.bincount(string, is_rival, count)
    status = np.select([somewhere < DOUBT, rivals > 0, confidence >= ACCEPT], [NO_PLACE, SEVERAL, ACCEPTED], REVIEW)
    nothing = (1 - somewhere) * (1 - MISSED_IF_UNKNOWN + (MISSED_IF_UNKNOWN - MISSED_IF_KNOWN) * known)
    confidence = np.where(status == NO_PLACE, nothing, np.minimum(confidence, CEILING / (1 + rivals)))
    country[status == NO_PLACE] = NOWHERE

    offered = (status.take(string) != NO_PLACE) & (leading | is_rival | (probability >= PLAUSIBLE))
    city = np.where(status == ACCEPTED, _cities(found, country), -1)
    return pl.DataFrame(
        {
            "country": to_codes(country),
            "status": STATUSES.gather(status),
            "confidence": confidence,
            "candidates": _lists(string[offered], found.country[best[offered]], count),
            "city": load_gazetteer().place_names(city),
        }
    )


def _best_per_country(found: Candidates) -> Ints:
    """The best candidate of each country in each string, by string and then likeliest first."""
    order = np.lexsort((-found.odds, found.country, found.string))
    best = order[run_starts((found.string * NOWHERE + found.country).take(order))]
    return best[np.lexsort((-found.odds.take(best), found.string.take(best)))]


def _rivals(found: Candidates, country: Ints) -> Bools:
    """The candidates that put a second country in their string: clear places that the first cannot account for."""
    at_home = found.country == country.take(found.string)
    least_share = np.where(found.by_code, COMPATIBLE_CODE_SHARE, COMPATIBLE_SHARE)
    explained = np.zeros(found.source.max(initial=0) + 1, dtype=bool)
    explained[found.source[at_home & (found.nested | (found.log_share > least_share))]] = True
    best_of_source = np.full(len(explained), -np.inf)
    np.maximum.at(best_of_source, found.source, found.odds)
    leader = np.full(len(country), -np.inf)
    np.maximum.at(leader, found.string, found.odds)
    # Beside a famous place, a little-known name is more likely a district of it that the gazetteer lacks.
    needed = np.clip(leader.take(found.string) - SECOND_COUNTRY_LAG, SECOND_COUNTRY_ODDS, SURE_COUNTRY_ODDS)
    gazetteer = load_gazetteer()
    large = (gazetteer.place_kind.take(found.place) == CITY) & (gazetteer.place_population[found.place] >= LARGE_TOWN)
    large &= ~found.is_mark & ~found.by_code & ~found.in_phrase & (found.log_share > np.log(0.5))
    needed = np.where(large, LARGE_TOWN_ODDS, needed)
    clear = (found.odds >= needed) & (found.odds == best_of_source.take(found.source))
    has_name = np.bincount(found.string, at_home & ~found.is_mark & (found.odds >= SECOND_COUNTRY_ODDS), len(country))
    return clear & ~explained.take(found.source) & ~(found.is_mark & (has_name.take(found.string) > 0))


def _cities(found: Candidates, country: Ints) -> Ints:
    """The metropolis of each string: that of its likeliest town, unless the name more likely means something else."""
    odds = np.exp(found.odds)
    metropolis = load_gazetteer().place_city.take(found.place)
    share = odds / np.bincount(found.source, odds).take(found.source)
    towns = np.flatnonzero(
        (metropolis >= 0) & (found.country == country.take(found.string)) & (share > 0.5) & (odds > 1)
    )
    towns = towns[np.lexsort((found.source[towns], -found.odds[towns], found.string[towns]))]
    towns = towns[run_starts(found.string[towns])]
    city = np.full(len(country), -1)
    city[found.string[towns]] = metropolis[towns]
    return city


def _lists(string: Ints, countries: Ints, count: int) -> pl.Series:
    """The codes of each string's countries, as a column of lists."""
    sizes = np.bincount(string, minlength=count)
    padded = np.full((count, sizes.max(initial=1)), NOWHERE)
    padded[string, np.arange(len(string)) - np.searchsorted(string, string)] = countries
    return to_codes(padded.ravel()).reshape(padded.shape).arr.to_list().list.drop_nulls()
