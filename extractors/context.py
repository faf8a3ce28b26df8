"""What surrounds each word of a batch: hashtags, handles, pins and cues such as `based in`."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from extractors.batch import Batch, Field, among
from extractors.core.arrays import Bools, Hashes, Ints, spread
from extractors.core.characters import LETTER, SILENT
from extractors.mix import DATA
from extractors.phrases import Phrases, read_list

PLAIN, HASHTAG, HANDLE = range(3)
NO_CUE, HOME, ORIGIN, TRIP, WITHIN = CUES = range(5)
_CUES = {"home": HOME, "origin": ORIGIN, "trip": TRIP, "within": WITHIN}
_EMOJI_CUES = {HOME: "📍📌🏠🏡", TRIP: "🔜🛫"}
#: Spaces, colons and emoji selectors passed over between a sign and its word.
_FILLER_REACH = 3
#: The lengths of the parts looked for at either end of a hashtag or handle.
_SHORTEST_PART, _LONGEST_PART = 3, 12


@dataclass(frozen=True)
class Context:
    """An entry per word."""

    tag: Ints  # PLAIN, HASHTAG or HANDLE; links and addresses count as handles
    sign_before: Ints  # the nearest emoji or punctuation before the word; 0 if a word comes first
    cue_before: Ints
    cue_after: Ints  # the cue that follows the word


def read_context(batch: Batch) -> Context:
    text = batch.text
    at = text.word_origin - 1
    touching = text.codepoints.take(at)
    after_word = text.origin.take(text.word_end - 1) + 1
    handle = (text.codepoints.take(after_word) == ord(".")) & (text.kinds.take(after_word + 1, mode="clip") == LETTER)
    handle |= (touching == ord("@")) | (touching == ord("_"))
    handle |= among(batch.word_field, Field.HANDLE, Field.URL, Field.EMAIL)
    tag = np.where(touching == ord("#"), HASHTAG, handle * HANDLE)

    sign = touching
    for _ in range(_FILLER_REACH):
        at -= (sign == ord(" ")) | (sign == ord(":")) | (text.kinds.take(at) == SILENT)
        sign = text.codepoints.take(at)
    sign = np.where(text.kinds.take(at) >= LETTER, 0, sign)

    cues, kinds, is_before = _cue_list()
    first, end, cue = cues.scan(text)
    padded = np.append(text.word_string, -1)
    before, after = np.zeros((2, len(padded)), dtype=np.int8)
    # Reversed, so that `currently based in` outranks the `based in` inside it.
    leads = np.flatnonzero(is_before[cue] & (padded[end] == padded[first]))[::-1]
    before[end[leads]] = kinds[cue[leads]]
    follows = ~is_before[cue] & (padded[first - 1] == padded[first])
    after[first[follows] - 1] = kinds[cue[follows]]
    marked = np.flatnonzero(sign > 0xFFFF)
    for kind, emoji in _EMOJI_CUES.items():
        hit = marked[np.isin(sign[marked], list(map(ord, emoji)))]
        before[hit] = np.where(before[hit] == TRIP, TRIP, kind)
    cued = np.flatnonzero(before[:-1])
    article = cued[_articles().find(text.word_hashes.take(cued))[0]]
    article = article[padded[article + 1] == padded[article]]
    before[article + 1] = before[article]
    return Context(tag, sign, before[:-1], after[:-1])


@cache
def _articles() -> Phrases:
    """A cue reaches past these, as in `based in the UK`."""
    return Phrases(["the", "der", "den", "los", "les", "beautiful", "sunny"])


@cache
def _cue_list() -> tuple[Phrases, Ints, Bools]:
    rows = [(head.split(), phrase) for head, phrases in read_list(DATA / "cues.txt") for phrase in phrases]
    kinds = np.array([_CUES[head[0]] for head, _ in rows])
    return Phrases([phrase for _, phrase in rows]), kinds, np.array([head[1] == "before" for head, _ in rows])


@dataclass(frozen=True)
class Parts:
    """Beginnings and endings of the words in hashtags and handles, longest first for each end of each word."""

    word: Ints
    is_ending: Bools
    length: Ints
    hashes: Hashes


def read_parts(batch: Batch) -> Parts:
    text = batch.text
    word = np.flatnonzero(batch.once(read_context).tag != PLAIN)
    longest = np.minimum(text.word_end[word] - text.word_start[word] - 2, _LONGEST_PART)
    owner, negated = spread(-longest, np.maximum(longest - _SHORTEST_PART + 1, 0))
    word, length = word[owner], -negated
    start, end = text.word_start.take(word), text.word_end.take(word)
    hashes = np.append(text.hashes(start, start + length), text.hashes(end - length, end))
    return Parts(np.tile(word, 2), np.repeat([False, True], len(word)), np.tile(length, 2), hashes)
