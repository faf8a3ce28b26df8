"""How a location string is put together: what separates its words, and what part each word plays."""

from functools import cache

import numpy as np

from extractors.core.arrays import Bools, HashIndex, Ints
from extractors.core.characters import DIGIT, GAP
from extractors.core.text import Text
from extractors.places.gazetteer import load_gazetteer

#: What follows a word, weakest first: `New York`, `Recife - PE`, `Paris, Texas`, `Paris / London`, the string's end.
SPACE, DASH, COMMA, SLASH, END = range(5)
#: A word is UNKNOWN unless it is ORDINARY in profiles and posts, or listed as a FILLER (`near`, `city`), a LINK (`de`),
#: a word for a street, a word of WISH (`dreaming`), or a kind of VENUE (`cafe`).
UNKNOWN, ORDINARY, FILLER, LINK, STREET_BEFORE, STREET_AFTER, STREET_NUMBERED, WISH, VENUE = range(9)

_PUNCTUATION = np.full(0x10000, SLASH, dtype=np.uint8)
for _characters, _strength in ((" \t.'’`´_#@&\"", SPACE), ("-‐–—()[]:・·!?", DASH), (",،、", COMMA)):
    _PUNCTUATION[list(map(ord, _characters))] = _strength
_APOSTROPHES = list(map(ord, "'’"))
_CAPITALS = np.array([chr(codepoint).isupper() for codepoint in range(0x531)])


@cache
def _vocabulary() -> tuple[HashIndex, Ints]:
    words = load_gazetteer().table("words")
    return HashIndex(words["hash"].to_numpy()), words["role"].to_numpy()


def separators(text: Text) -> Ints:
    """The strongest punctuation between each word and the next."""
    if not len(text.word_origin):
        return np.zeros(0, dtype=np.uint8)
    strength = _PUNCTUATION.take(text.codepoints, mode="clip") * (text.kinds == GAP)
    strength[text.offsets - 1] = END
    return np.maximum.reduceat(strength, text.word_origin)


def capitals(text: Text) -> tuple[Bools, Bools]:
    """Whether each word begins with a capital, and whether it ends with one."""
    first, last = text.codepoints.take(text.word_origin), text.codepoints.take(text.origin.take(text.word_end - 1))
    return _CAPITALS.take(first, mode="clip"), _CAPITALS.take(last, mode="clip")


def possessive(text: Text, words: Ints) -> Bools:
    """True for each of the words that ends in `'s`."""
    last = text.origin.take(text.word_end.take(words) - 1)
    mark, letter, beyond = (text.codepoints.take(last + step, mode="clip") for step in (1, 2, 3))
    return np.isin(mark, _APOSTROPHES) & (letter == ord("s")) & (beyond == ord(" "))


def roles(text: Text) -> Ints:
    """The part that each word plays. Numbers are fillers."""
    index, known = _vocabulary()
    role = np.where(text.word_kind == DIGIT, FILLER, UNKNOWN)
    which, word = index.find(text.word_hashes)
    role[which] = known.take(word)
    return role
