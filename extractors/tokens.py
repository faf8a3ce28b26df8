"""Tokens are 64-bit hashes of whatever a learning extractor looks at. Only common ones are ever stored."""

from collections.abc import Iterable

import numpy as np

from extractors.core.arrays import Hashes, Ints, run_starts

#: No stored token stands for fewer accounts, so a model gives away nobody's words.
FEWEST_ACCOUNTS = 5
_MIXER = np.uint64(0xD6E8FEB86659FD93)


def combine(salt: int, *parts: np.ndarray) -> Hashes:
    """A token for each combination of the parts. Different salts give unrelated tokens."""
    token = np.full(len(parts[0]), salt * int(_MIXER) % 2**64, dtype=np.uint64)
    for part in parts:
        token += part.astype(np.uint64, copy=False)
        token ^= token >> np.uint64(29)
        token *= _MIXER
    return token


def once_per_account(account: Ints, token: Hashes) -> Hashes:
    """Each token, as many times as there are accounts that have it."""
    both = token + account.astype(np.uint64) * _MIXER
    order = np.argsort(both)
    return token[order[run_starts(both[order])]]


def common_tokens(batches: Iterable[Hashes], most: int | None = None) -> Hashes:
    """Sorted: the tokens that enough accounts have, given `once_per_account` of each batch; the `most` commonest."""
    tokens, counts = np.unique(np.concatenate(list(batches)), return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= FEWEST_ACCOUNTS)]
    return np.sort(tokens[commonest[:most]])
