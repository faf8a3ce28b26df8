"""Array idioms that let a whole batch be handled without a Python loop over its accounts."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer]
Floats = NDArray[np.floating]
Bools = NDArray[np.bool_]
Hashes = NDArray[np.uint64]


def spread(first: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Lay the ranges `first[i] .. first[i] + counts[i]` end to end: each item's `i`, and the item."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (first - (np.cumsum(counts) - counts))[owner]


def run_starts(keys: np.ndarray) -> Bools:
    """True at the first item of each run of equal keys."""
    starts = np.ones(len(keys), dtype=bool)
    np.not_equal(keys[1:], keys[:-1], out=starts[1:])
    return starts


class HashIndex:
    """Finds hashes in a sorted array of distinct hashes, in constant time each.

    Tables that go with the index are arrays in the order of `keys`.
    """

    def __init__(self, keys: Hashes) -> None:
        self.keys = np.asarray(keys)
        bits = len(keys).bit_length() + 1
        self._shift = np.uint64(64 - bits)
        sizes = np.bincount((self.keys >> self._shift).view(np.int64), minlength=1 << bits)
        self._first = (np.cumsum(sizes) - sizes).astype(np.int32)
        self._padded = np.append(self.keys, np.uint64(2**64 - 1))

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, hashes: Hashes) -> tuple[Ints, Ints]:
        """Which of `hashes` are keys, in order, and the position of each among the keys."""
        position = self._first.take((hashes >> self._shift).view(np.int64))
        key = self._padded.take(position)
        behind = np.flatnonzero(key < hashes)
        while len(behind):
            position[behind] = moved = position.take(behind) + 1
            key[behind] = reached = self._padded.take(moved)
            behind = behind[reached < hashes.take(behind)]
        found = np.flatnonzero((key == hashes) & (position < len(self.keys)))
        return found, position.take(found)
