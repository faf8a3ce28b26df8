"""What each Unicode character folds to and what part it plays in a word."""

import re
import unicodedata

import numpy as np
from numpy.typing import NDArray

#: SILENT characters (accents, zero-width joiners) vanish without ending a word. Each UNSPACED character is a
#: word of its own, because its script does not mark where words end.
GAP, SILENT, LETTER, DIGIT, UNSPACED = range(1, 6)

_KIND_BITS = 3
_STYLED_LATIN = re.compile(r"LATIN (?:CAPITAL |SMALL )?LETTER (?:SMALL CAPITAL |DOTLESS )?([A-Z])(?: WITH .*)?$")
_ACCENTED_SCRIPTS = ("LATIN", "GREEK", "CYRILLIC", "ARABIC", "HEBREW", "COMBINING", "VARIATION")
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "THAI", "LAO", "KHMER", "MYANMAR", "HANGUL SYL")
_SPELT_EITHER_WAY = dict(zip("یىکةðəヶ", "ييكهdeケ", strict=True))
_INVISIBLE = "\u00ad\u0640\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"

# Filled as characters are met, since describing all of Unicode would take seconds.
_table = np.zeros(0x110000, dtype=np.uint32)


def classify(codepoints: NDArray[np.uint32]) -> tuple[NDArray[np.uint8], NDArray[np.uint32]]:
    """The kind and the folded form of each code point."""
    entries = _table.take(codepoints)
    if not entries.all():
        for codepoint in np.unique(codepoints[entries == 0]).tolist():
            kind, folded = _describe(chr(codepoint))
            _table[codepoint] = ord(folded) << _KIND_BITS | kind
        entries = _table.take(codepoints)
    kinds = entries.astype(np.uint8)
    kinds &= 2**_KIND_BITS - 1
    entries >>= _KIND_BITS
    return kinds, entries


def _describe(character: str) -> tuple[int, str]:
    name, category = unicodedata.name(character, ""), unicodedata.category(character)
    if styled := _STYLED_LATIN.search(name):
        return LETTER, styled[1].lower()
    if character in _INVISIBLE or (category[0] == "M" and name.startswith(_ACCENTED_SCRIPTS)):
        return SILENT, character
    if category == "Nd":
        return DIGIT, str(unicodedata.digit(character))
    if category[0] not in "LM" or name.startswith("MODIFIER"):
        return GAP, character
    folded = character.casefold()[0]
    if name.startswith(_ACCENTED_SCRIPTS):
        folded = unicodedata.normalize("NFD", folded)[0]
    return UNSPACED if name.startswith(_UNSPACED_SCRIPTS) else LETTER, _SPELT_EITHER_WAY.get(folded, folded)
