"""Many strings, normalised and cut into words once, for everything that reads them.

Case, accents, styled letters and everything between words are folded away, so `São Paulo`, `SAO-PAULO` and
`#𝐬𝐚𝐨𝐩𝐚𝐮𝐥𝐨` have the same letters. Any run of letters has a hash that costs one subtraction and one
multiplication, and is the same on every machine: shipped tables are keyed by it.
"""

from collections.abc import Iterable
from functools import cached_property
from unicodedata import normalize

import numpy as np

from extractors.core.arrays import Hashes, Ints, run_starts
from extractors.core.characters import LETTER, SILENT, UNSPACED, classify

# Any odd number has an inverse modulo 2**64. Changing this one invalidates the gazetteer and every model.
_BASE = 0x9E3779B97F4A7C15
_LIGATURES = {"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "þ": "th", "Þ": "Th", "™": " "}


class _Powers:
    """Successive powers of a number modulo 2**64, kept between batches."""

    def __init__(self, base: int) -> None:
        self._base = base
        self._known: Hashes = np.zeros(0, dtype=np.uint64)

    def first(self, count: int) -> Hashes:
        known = self._known
        if len(known) < count:
            known = self._known = np.cumprod(np.full(count + count // 4, self._base, np.uint64), dtype=np.uint64)
        return known[:count]


_POWERS, _INVERSE_POWERS = _Powers(_BASE), _Powers(pow(_BASE, -1, 2**64))


def _plain(string: str | None) -> str:
    if string is None or string.isascii():
        return string or ""
    for ligature, letters in _LIGATURES.items():
        if ligature in string:
            string = string.replace(ligature, letters)
    return normalize("NFKC", string)


class Text:
    """Three views of the strings, each indexed from the start of the batch.

    - characters: `joined` and `codepoints` hold the strings in NFKC, each preceded by a line break and the
      last followed by one. String `i` starts at `offsets[i]`.
    - letters: `letters` holds the folded letters and digits alone; `origin` gives each one's character.
    - words: word `w` is `letters[word_start[w]:word_end[w]]`, lies in string `word_string[w]` and has the
      `characters` kind `word_kind[w]`.
    """

    def __init__(self, strings: Iterable[str | None]) -> None:
        self.strings = list(map(_plain, strings))
        self.joined = "\n".join(["", *self.strings, ""])
        self.codepoints = np.frombuffer(self.joined.encode("utf-32-le", "replace"), dtype=np.uint32)
        lengths = np.fromiter(map(len, self.strings), dtype=np.int64, count=len(self.strings))
        self.offsets = np.cumsum(np.append(0, lengths) + 1)

        self.kinds, folded = classify(self.codepoints)
        self.origin = np.flatnonzero(self.kinds >= LETTER)
        self.letters = folded.take(self.origin)

        sounded = self.kinds[self.kinds != SILENT]
        opens = (run_starts(sounded) | (sounded == UNSPACED))[sounded >= LETTER]
        bounds = np.append(np.flatnonzero(opens), len(self.letters))
        self.word_start, self.word_end = bounds[:-1], bounds[1:]
        #: The character at which each word starts.
        self.word_origin = self.origin.take(self.word_start)
        self.word_kind = self.kinds.take(self.word_origin)
        #: String `i` has the words `first_word[i]` up to `first_word[i + 1]`.
        self.first_word = np.searchsorted(self.word_origin, self.offsets)
        self.word_string = np.repeat(np.arange(len(self.strings)), np.diff(self.first_word))

    @cached_property
    def _sums(self) -> Hashes:
        sums = np.zeros(len(self.letters) + 1, dtype=np.uint64)
        np.multiply(self.letters, _POWERS.first(len(sums))[1:], out=sums[1:])
        return np.cumsum(sums, out=sums)

    def hashes(self, start: Ints, end: Ints) -> Hashes:
        """The hash of each `letters[start:end]`."""
        return (self._sums.take(end) - self._sums.take(start)) * _INVERSE_POWERS.first(len(self._sums)).take(start)

    def hashes_with(self, start: Ints, end: Ints, suffix: Hashes) -> Hashes:
        """The hash of each `letters[start:end]`, none of them empty, followed by letters whose hash is `suffix`."""
        return self.hashes(start, end) + suffix * _POWERS.first(len(self._sums)).take(end - start - 1)

    @cached_property
    def word_hashes(self) -> Hashes:
        return self.hashes(self.word_start, self.word_end)

    def string_hashes(self) -> Hashes:
        """The hash of all the letters of each string; 0 for a string that has none."""
        bounds = self._string_bounds()
        return self.hashes(bounds[:-1], bounds[1:])

    def string_letters(self) -> Ints:
        """How many letters each string has."""
        return np.diff(self._string_bounds())

    def _string_bounds(self) -> Ints:
        return np.append(self.word_start, len(self.letters))[self.first_word]

    def string_at(self, characters: Ints) -> Ints:
        """The string in which each character lies."""
        return np.searchsorted(self.offsets, characters, side="right") - 1

    def quote(self, start: Ints, end: Ints) -> list[str]:
        """Each `joined[start:end]`, for showing to a person."""
        joined = self.joined
        return [joined[first:last] for first, last in zip(start.tolist(), end.tolist(), strict=True)]
