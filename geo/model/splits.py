"""Which accounts are for testing, for validation and for training, and in which fold. An id decides it."""

from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
import polars as pl

from extractors.core.arrays import Bools, Ints

TEST_PERCENT, VALIDATION_PERCENT = 10, 15
FOLDS = 4


def id_hashes(accounts: pl.Series) -> Ints:
    return np.array([int.from_bytes(blake2b(each.encode(), digest_size=7).digest()) for each in accounts], dtype=int)


@dataclass(frozen=True)
class Splits:
    test: Bools
    validation: Bools
    fold: Ints

    @classmethod
    def of(cls, accounts: pl.Series) -> Splits:
        rest, percent = np.divmod(id_hashes(accounts), 100)
        test = percent < TEST_PERCENT
        return cls(test, ~test & (percent < TEST_PERCENT + VALIDATION_PERCENT), rest % FOLDS)
