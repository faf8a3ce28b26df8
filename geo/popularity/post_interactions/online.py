"""A linear model that learns from posts in time order, as each settles.

A post is scored by weights that only older posts have shaped, in training as in use, so the trees that read the
scores learn how far to trust them. It also takes up this week's stories without being trained again.
"""

from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Self

import numpy as np
from scipy import sparse

from extractors.core.arrays import Floats, Ints
from geo.popularity.post_interactions.history import SETTLED_HOURS
from geo.popularity.post_interactions.terms import COLUMNS, compact
from geo.popularity.store import stored
from geo.popularity.timeline import members

#: A column's step is RATE over the root of its squares so far, which start from CAUTION. Chosen before the test period.
RATE, CAUTION = 0.15, 0.6
#: Posts are learnt from in blocks of this many hours.
_BLOCK_HOURS = 6


@stored
@dataclass(frozen=True)
class Online:
    #: A column for each target.
    weights: Floats
    squares: Floats

    @classmethod
    def blank(cls, targets: int) -> Self:
        return cls(np.zeros((COLUMNS, targets), np.float32), np.full(COLUMNS, CAUTION, np.float32))

    def follow(self, parts: list[sparse.csr_array], hours: Floats, targets: Floats) -> tuple[Floats, Self]:
        """The scores by post, part and target, and the model once it has learnt from all. NaN is no target."""
        model = type(self)(self.weights.copy(), self.squares.copy())
        scores = np.zeros((len(hours), len(parts), targets.shape[1]), np.float32)
        block = (hours // _BLOCK_HOURS).astype(np.int64)
        known = np.flatnonzero(~np.isnan(targets).all(axis=1))
        waiting = [known[rows] for rows in members(block[known]) if len(rows)][::-1]
        for rows in members(block):
            while waiting and (block[rows[0]] - block[waiting[-1][0]] - 1) * _BLOCK_HOURS >= SETTLED_HOURS:
                model._learn(parts, targets, waiting.pop())
            scores[rows] = np.stack([part[rows] @ model.weights for part in parts], axis=1)
        while waiting:
            model._learn(parts, targets, waiting.pop())
        return scores, model

    def _learn(self, parts: list[sparse.csr_array], targets: Floats, rows: Ints) -> None:
        columns, design = compact(reduce(add, (part[rows] for part in parts)))
        errors = np.nan_to_num(targets[rows] - design @ self.weights[columns])
        self.squares[columns] += np.bincount(design.indices, design.data**2)
        step = RATE * (design.T @ errors) / np.sqrt(self.squares[columns, None])
        # Many posts with the same words would overshoot together, so the step stops where their error is least.
        change = design @ step
        best = (change * errors).sum(axis=0) / (change**2).sum(axis=0).clip(np.finfo(float).tiny)
        self.weights[columns] += best.clip(0, 1) * step
