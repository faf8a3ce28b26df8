"""Where words end in the scripts that are read a character at a time."""

import numpy as np

from extractors.core.arrays import Bools, Ints
from extractors.core.text import Text

OTHER, THAI, HIRAGANA, KATAKANA, HAN, HANGUL = range(6)

_SCRIPT = np.zeros(0x10000, dtype=np.uint8)
_SCRIPT[0x0E01:0x0E4F] = THAI
_SCRIPT[0x3041:0x3097] = HIRAGANA
_SCRIPT[0x30A1:0x30FB] = _SCRIPT[0x30FC] = KATAKANA
_SCRIPT[0x3400:0xA000] = HAN
_SCRIPT[0xAC00:0xD7A4] = HANGUL
# Thai vowels and tone marks that can only follow their consonant.
_CARRIES_ON = np.zeros(0x10000, dtype=bool)
_CARRIES_ON[0x0E30:0x0E3B] = _CARRIES_ON[0x0E47:0x0E4F] = True


def script_at(text: Text, characters: Ints) -> Ints:
    """The script of each character."""
    return _SCRIPT.take(text.codepoints.take(characters), mode="clip")


def inside_a_word(text: Text, first_word: Ints, end_word: Ints) -> Bools:
    """True for a run that is plainly part of a longer word, as タイ (Thailand) is of タイム (time).

    A Korean name may take particles after it, but starts its word.
    """
    start, last = text.word_origin.take(first_word), text.word_origin.take(end_word - 1)
    opening, closing = script_at(text, start), script_at(text, last)
    inside = ((opening == KATAKANA) | (opening == HANGUL)) & (script_at(text, start - 1) == opening)
    inside |= (closing == KATAKANA) & (script_at(text, last + 1) == KATAKANA)
    return inside | _CARRIES_ON.take(text.codepoints.take(last + 1), mode="clip")
