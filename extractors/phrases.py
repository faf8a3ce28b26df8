"""Word lists: reading them, and finding their phrases in a text."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from extractors.core.arrays import Hashes, HashIndex, Ints, run_starts, spread
from extractors.core.text import Text


def read_list(path: Path) -> Iterator[tuple[str, list[str]]]:
    """The head and the phrases of each line `head: phrase; phrase`."""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            head, _, phrases = line.partition(": ")
            yield head, phrases.split("; ")


class Phrases:
    """Finds listed phrases, written with their spaces or run together as in a hashtag."""

    def __init__(self, phrases: Sequence[str]) -> None:
        text = Text(phrases)
        hashes, self._phrase = np.unique(text.string_hashes(), return_index=True)
        self._index = HashIndex(hashes)
        self._words = np.diff(text.first_word)
        several = np.flatnonzero(self._words > 1)
        openings, opening = np.unique(text.word_hashes[text.first_word[several]], return_inverse=True)
        self._openings = HashIndex(openings)
        self._longest = np.zeros(len(openings), dtype=np.int64)
        np.maximum.at(self._longest, opening, self._words[several])

    def find(self, hashes: Hashes) -> tuple[Ints, Ints]:
        """Which of the letter hashes are phrases, and the position of each in the list."""
        which, position = self._index.find(hashes)
        return which, self._phrase[position]

    def scan(self, text: Text) -> tuple[Ints, Ints, Ints]:
        """The first word, the word after the last, and the phrase, for the longest phrase at each word."""
        opens, opening = self._openings.find(text.word_hashes)
        room = text.first_word[text.word_string[opens] + 1] - opens
        run, last = spread(opens + 1, np.minimum(self._longest[opening], room) - 1)
        which, long_phrase = self.find(text.hashes(text.word_start[opens[run]], text.word_end[last]))
        single, single_phrase = self.find(text.word_hashes)
        first, end = np.append(single, opens[run[which]]), np.append(single, last[which]) + 1
        order = np.lexsort((-end, first))
        order = order[run_starts(first[order])]
        return first[order], end[order], np.append(single_phrase, long_phrase)[order]
