"""Well-known names in words that are not quite them: `Philipines`, `Londonnnn`, `madeinkorea`, `Belo Horizo`."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np

from extractors.core.arrays import Bools, HashIndex, Ints, run_starts, spread
from extractors.core.text import Text
from extractors.places.gazetteer import Mentions, load_gazetteer
from extractors.places.layout import COMMA, SPACE

#: Shorter names turn up inside other words by chance, and so do names that are not famous.
SHORTEST_PART, FAMOUS_ODDS = 5, 5.5
LONGEST_WORD = 30
#: A slip is looked for in names of up to this many words, and of this many letters: `we stand` is not West Rand.
LONGEST_RUN, SHORTEST_RUN = 4, 8
#: Short words add up to a short name by chance (`to go`), and so they do to a name with less than these odds.
SHORTEST_SCATTERED, KNOWN_ODDS = 6, 3.5
#: Twitter cuts a location off after this many characters.
FIELD_LENGTH = 30
_REPEATS = re.compile(r"(?i)(.)(?=\1)")


@cache
def _variants(kind: str) -> tuple[HashIndex, Ints]:
    table = load_gazetteer().table(kind)
    return HashIndex(table["hash"].to_numpy()), table["name"].to_numpy()


class Runs(NamedTuple):
    """Runs of words, each from `first` up to `end`."""

    first: Ints
    end: Ints


def runs_around(separator: Ints, marked: Bools) -> Runs:
    """Every short run of words within one phrase that holds a marked word."""
    first, more = spread(np.zeros(len(marked), dtype=int), np.full(len(marked), LONGEST_RUN))
    end = np.minimum(first + more, len(marked)) + 1
    stops, held = (np.append(0, np.cumsum(np.append(flags, True))) for flags in (separator >= COMMA, marked))
    wanted = (stops.take(end - 1) == stops.take(first)) & (held.take(end) > held.take(first))
    return Runs(first[wanted], end[wanted])


def _letters(text: Text, runs: Runs) -> tuple[Ints, Ints]:
    return text.word_start.take(runs.first), text.word_end.take(runs.end - 1)


def _fitting(text: Text, runs: Runs, which: Ints, name: Ints) -> Mentions:
    """The chosen runs as mentions, unless they have more words than their name, or too few letters for several."""
    (start, end), words = _letters(text, runs), (runs.end - runs.first).take(which)
    fits = (words <= load_gazetteer().name_words.take(name)) & ((words == 1) | ((end - start)[which] >= SHORTEST_RUN))
    return Mentions(runs.first[which[fits]], runs.end[which[fits]], name[fits])


def misspelt(text: Text, runs: Runs) -> Mentions:
    """Those of the runs that are one slip away from a famous name."""
    index, meant = _variants("misspellings")
    which, slip = index.find(text.hashes(*_letters(text, runs)))
    return _fitting(text, runs, which, meant.take(slip))


def stretched(text: Text, runs: Runs) -> Mentions:
    """Those of the runs that are a name once each repeated letter is written once."""
    start, end = _letters(text, runs)
    repeats = np.cumsum(~run_starts(text.letters))
    doubled = np.flatnonzero(repeats.take(end - 1) > repeats.take(start))
    written = text.quote(text.origin.take(start[doubled]), text.origin.take(end[doubled] - 1) + 1)
    hashes = Text(_REPEATS.sub("", run) for run in written).string_hashes()
    index, meant = _variants("misspellings")
    (named, name), (slipped, slip) = load_gazetteer().find(hashes), index.find(hashes)
    return _fitting(text, runs, doubled.take(np.append(named, slipped)), np.append(name, meant.take(slip)))


def scattered(text: Text, strings: Ints) -> Mentions:
    """Those of the strings whose letters are a well-known name, however they are broken up: `Guada la jara`."""
    gazetteer = load_gazetteer()
    runs = Runs(text.first_word.take(strings), text.first_word.take(strings + 1))
    start, end = _letters(text, runs)
    which, name = gazetteer.find(text.hashes(start, end))
    letters, words = (end - start).take(which), (runs.end - runs.first).take(which)
    kept = ((letters >= SHORTEST_SCATTERED) | (letters == words)) & (gazetteer.place_odds(name) >= KNOWN_ODDS)
    return Mentions(runs.first[which[kept]], runs.end[which[kept]], name[kept])


def embedded(text: Text, words: Ints) -> Mentions:
    """Those of the words that begin or end with a famous name; the longest name, where there are several."""
    gazetteer = load_gazetteer()
    start, end = text.word_start.take(words), text.word_end.take(words)
    cuts = np.where(end - start <= LONGEST_WORD, np.maximum(end - start - SHORTEST_PART, 0), 0)
    word, cut = spread(np.ones_like(cuts), cuts)
    start, end = start.take(word), end.take(word)
    parts = np.column_stack([text.hashes(start, end - cut), text.hashes(start + cut, end)])
    which, name = gazetteer.find(parts.ravel())
    famous = gazetteer.place_odds(name, in_text=True) >= FAMOUS_ODDS
    famous &= gazetteer.sense_is_primary.take(gazetteer.first_sense.take(name))
    # Many words end as a short name does: `-land`, `-ia`.
    famous &= (which % 2 == 0) | ((end - start - cut).take(which // 2) > SHORTEST_PART)
    found, name = words.take(word.take(which[famous] // 2)), name[famous]
    longest = run_starts(found)
    return Mentions(found[longest], found[longest] + 1, name[longest])


def cut_short(text: Text, separator: Ints) -> Mentions:
    """The last phrase of each string that fills the field, if a well-known name begins so."""
    full = np.flatnonzero((np.diff(text.offsets) - 1 == FIELD_LENGTH) & (np.diff(text.first_word) > 0))
    if not len(full):
        return Mentions(full, full, full)
    end, opening = text.first_word.take(full + 1), np.flatnonzero(np.roll(separator, 1) > SPACE)
    first = opening.take(np.searchsorted(opening, end) - 1)
    index, meant = _variants("beginnings")
    which, beginning = index.find(text.hashes(text.word_start.take(first), text.word_end.take(end - 1)))
    return Mentions(first[which], end[which], meant.take(beginning))
