"""Well-known names in words that are not quite them: `Philipines`, `Londonnnn`, `madeinkorea`, `Belo Horizo`."""

import re
from functools import cache

import numpy as np

from extractors.core.arrays import HashIndex, Ints, run_starts, spread
from extractors.core.text import Text
from extractors.places.gazetteer import Mentions, load_gazetteer
from extractors.places.layout import SPACE

#: Shorter names turn up inside other words by chance, and so do names that are not famous.
SHORTEST_PART, FAMOUS_ODDS = 5, 5.5
LONGEST_WORD = 30
#: Twitter cuts a location off after this many characters.
FIELD_LENGTH = 30
_REPEATS = re.compile(r"(?i)(.)(?=\1)")


@cache
def _variants(kind: str) -> tuple[HashIndex, Ints]:
    table = load_gazetteer().table(kind)
    return HashIndex(table["hash"].to_numpy()), table["name"].to_numpy()


def misspelt(text: Text, words: Ints) -> Mentions:
    """Those of the words that are one slip away from a famous name."""
    index, meant = _variants("misspellings")
    which, slip = index.find(text.word_hashes.take(words))
    return Mentions(words[which], words[which] + 1, meant.take(slip))


def stretched(text: Text, words: Ints) -> Mentions:
    """Those of the words that are a name once each repeated letter is written once."""
    start = text.word_start.take(words)
    word, letter = spread(start, text.word_end.take(words) - start)
    single = run_starts(text.letters.take(letter)) | run_starts(word)
    words = words[np.bincount(word[~single], minlength=len(words)) > 0]
    if not len(words):
        return Mentions(words, words, words)
    written = text.quote(text.word_origin.take(words), text.origin.take(text.word_end.take(words) - 1) + 1)
    hashes = Text(_REPEATS.sub("", word) for word in written).string_hashes()
    index, meant = _variants("misspellings")
    (named, name), (slipped, slip) = load_gazetteer().find(hashes), index.find(hashes)
    found = words.take(np.append(named, slipped))
    return Mentions(found, found + 1, np.append(name, meant.take(slip)))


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
