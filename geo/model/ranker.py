"""Ranks the candidate countries, so that the four slots hold the truth as often as possible.

It is a conditional logit: a country's odds are its share times the exponential of its score. The score is a
weighted sum of the terms of the country's evidence rows plus one hidden layer over the same terms, which learns
that signals repeat one another. A country without evidence has the score of how often it goes unnoticed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from scipy import sparse

from extractors.batch import Batch, Field
from extractors.core.arrays import Floats, Ints
from extractors.core.countries import CODES
from extractors.evidence import Evidence, EvidenceTable, pair_keys
from extractors.mix import INSTAGRAM
from extractors.signals import SIGNALS

#: Pointing at a small country is more surprising, and so more telling. Zero for a share of 1%.
RARITY = np.clip(np.log10(0.01 / INSTAGRAM), -2, 2).astype(np.float32)
_PER_SHARE, _NEVER_SURE = (1 / np.maximum(INSTAGRAM, 1e-5)).astype(np.float32), 1.08
AMOUNTS = ("bio_words", "caption_words", "posts", "days")
#: What the ranker knows of a candidate besides its evidence.
SETTING = ("constant", "rarity", *AMOUNTS)


def term_names(signal: str) -> tuple[str, ...]:
    return (*SIGNALS[signal].features, "strength", "strength_by_rarity", "lift")


def terms(evidence: Evidence) -> Floats:
    """Evidence rows by `term_names`."""
    strength = evidence.strength.astype(np.float32)
    # The log of the factor that takes a country's odds from its share to `strength`.
    lift = np.log1p(strength / (_NEVER_SURE - strength) * _PER_SHARE.take(evidence.country)) / 4
    return np.column_stack([evidence.features, strength, strength * RARITY.take(evidence.country), lift])


def amounts(batch: Batch) -> Floats:
    """Accounts by the words of the bio, the words of the captions, the posts, and the days these span."""
    words = np.diff(batch.text.first_word)
    written = [
        np.bincount(batch.passage_account, words * (batch.passage_field == field), batch.size)
        for field in (Field.BIO, Field.CAPTION)
    ]
    last, first = np.full((2, batch.size), -np.inf)
    np.fmax.at(last, batch.post_account, batch.post_day)
    np.fmax.at(first, batch.post_account, -batch.post_day)
    posts = np.bincount(batch.post_account, minlength=batch.size)
    return np.column_stack([*written, posts, np.maximum(last + first, 0)]).astype(np.float32)


#: Amounts beyond these tell no more, which keeps a very long history within what training has seen.
_PLENTY = np.array([60, 1000, 24, 365], dtype=np.float32)


@dataclass(frozen=True)
class Candidates:
    """Every (account, country) that has evidence, in order."""

    account: Ints
    country: Ints
    of_row: dict[str, Ints]  # for each signal, the candidate of each of its rows
    setting: Floats  # candidates by SETTING

    @classmethod
    def gather(cls, batch: Batch, table: EvidenceTable) -> Candidates:
        keys = {signal: pair_keys(rows.account, rows.country) for signal, rows in table.items()}
        present = np.zeros(batch.size * len(CODES), dtype=bool)
        for each in keys.values():
            present[each] = True
        cells = np.flatnonzero(present)
        position = np.empty(len(present), dtype=np.int32)
        position[cells] = np.arange(len(cells))
        account, country = np.divmod(cells, len(CODES))
        amount = np.log1p(np.minimum(batch.once(amounts), _PLENTY)) / np.log1p(_PLENTY)
        setting = np.column_stack([np.ones(len(cells), np.float32), RARITY.take(country), amount.take(account, axis=0)])
        return cls(account, country, {signal: position.take(each) for signal, each in keys.items()}, setting)


@dataclass(frozen=True)
class Ranker:
    #: The terms of each signal in turn, then SETTING, by units. The first unit is linear and the rest are hidden.
    inner: Floats
    outer: Floats  # for each unit
    noticed: Floats  # each country's own part of its score where it has evidence
    unnoticed: Floats  # and its whole score where it has none

    @classmethod
    def mean(cls, members: Sequence[Ranker]) -> Ranker:
        """The ranker whose scores are the mean of theirs: one linear unit, and all their hidden ones."""
        linear = np.mean([each.inner[:, 0] * each.outer[0] for each in members], axis=0)
        return cls(
            np.column_stack([linear, *(each.inner[:, 1:] for each in members)]),
            np.concatenate([np.ones(1, np.float32), *(each.outer[1:] / len(members) for each in members)]),
            np.mean([each.noticed for each in members], axis=0),
            np.mean([each.unnoticed for each in members], axis=0),
        )

    def score(self, candidates: Candidates, table: EvidenceTable) -> tuple[Floats, dict[str, Floats]]:
        """Each candidate's score, and what each evidence row adds to it (Deep SHAP against no evidence)."""
        bare = _times(candidates.setting, self.inner[-len(SETTING) :])
        added, parts, first = np.zeros_like(bare), {}, 0
        for signal, evidence in table.items():
            count = len(term_names(signal))
            parts[signal] = _times(terms(evidence), self.inner[first : first + count])
            added[candidates.of_row[signal]] += parts[signal]
            first += count
        units = activate(bare + added)
        score = np.einsum("cu,u->c", units, self.outer) + self.noticed.take(candidates.country)

        units -= activate(bare)
        added[added == 0] = 1
        units /= added
        units *= self.outer
        return score, {
            signal: np.einsum("ru,ru->r", part, units.take(candidates.of_row[signal], axis=0))
            for signal, part in parts.items()
        }

    def save(self, path: Path) -> None:
        np.savez(path, allow_pickle=False, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Ranker:
        with np.load(path) as arrays:
            return cls(*(arrays[field.name] for field in fields(cls)))


def activate(sums: Floats) -> Floats:
    floor = np.zeros(sums.shape[1], dtype=sums.dtype)
    floor[0] = -np.inf
    return np.maximum(sums, floor)


def _times(rows: Floats, weights: Floats) -> Floats:
    """The matrix product, a row at a time: BLAS rounds differently for different sizes of batch."""
    count, width = rows.shape
    columns, starts = np.tile(np.arange(width, dtype=np.int32), count), np.arange(count + 1, dtype=np.int32) * width
    return sparse.csr_array((rows.ravel(), columns, starts), rows.shape) @ weights
