"""The four best candidates of each account, and the row of features CatBoost sees for them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from extractors.batch import Batch
from extractors.core.arrays import Floats, Ints, run_starts
from extractors.core.countries import CODES, NOWHERE
from extractors.evidence import EvidenceTable
from extractors.language import UNKNOWN
from geo.model.ranker import AMOUNTS, Candidates, Ranker, amounts

SLOTS = 4
#: The class after the slots: none of the four.
OTHER = SLOTS
#: The score of an empty slot, low enough that it is never picked.
EMPTY = -40.0
#: Groups of features that belong to no one signal.
AGREEMENT, COUNTRY, AMOUNT = "agreement", "country", "amount"
GROUP_TITLES = {AGREEMENT: "agreement of signals", COUNTRY: "the country itself", AMOUNT: "amount of text"}
_CODE_BYTES = np.array([code.encode() for code in (*CODES, "--")], dtype=object)
_HIGHEST_SCORE = 80


class Slots:
    def __init__(self, batch: Batch, evidence: EvidenceTable, ranker: Ranker, mix: Floats) -> None:
        self._batch, self._evidence, self._mix = batch, evidence, mix
        self._candidates = candidates = Candidates.gather(batch, evidence)
        score, self.support = ranker.score(candidates, evidence)
        self._ratio = np.exp(score.clip(-_HIGHEST_SCORE, _HIGHEST_SCORE), dtype=float)
        self._unnoticed = np.exp(ranker.unnoticed, dtype=float)

        descending = np.rint((_HIGHEST_SCORE - score - np.log(mix).take(candidates.country)).clip(0, 400) * 1e6)
        order = np.argsort(candidates.account << 32 | descending.astype(np.int64), kind="stable")
        rank = np.arange(len(order))
        rank -= np.maximum.accumulate(rank * run_starts(candidates.account))
        #: The slot of each candidate; OTHER for those that missed one.
        self._slot = np.empty(len(order), dtype=np.int64)
        self._slot[order] = np.minimum(rank, OTHER)
        country = np.full((batch.size, SLOTS + 1), NOWHERE)
        country[candidates.account, self._slot] = candidates.country
        #: Accounts by slots.
        self.country = country[:, :SLOTS]

    def odds(self, mix: Floats) -> Floats:
        """The ranker's odds of each slot and of Other, among accounts of that mix."""
        candidates, size = self._candidates, self._batch.size
        share = mix.take(candidates.country)
        cell = candidates.account * (SLOTS + 1) + self._slot
        odds = np.bincount(cell, share * self._ratio, minlength=size * (SLOTS + 1)).reshape(size, SLOTS + 1)
        unnoticed = mix * self._unnoticed
        rest = unnoticed.sum() - np.bincount(candidates.account, unnoticed.take(candidates.country), minlength=size)
        rest = np.maximum(rest, 1e-9)
        return odds + rest[:, None] * (np.arange(SLOTS + 1) == OTHER)

    def baseline(self, mix: Floats) -> Floats:
        """The scores that CatBoost starts from and corrects."""
        return np.log(np.maximum(self.odds(mix), np.exp(EMPTY)))

    def target(self, truth: Ints) -> Ints:
        return np.column_stack([self.country == truth[:, None], np.ones(len(truth), dtype=bool)]).argmax(axis=1)

    def spread_over_countries(self, probabilities: Floats) -> Floats:
        """Probabilities of the five classes as those of every country: the ranker shares out Other's."""
        candidates, odds = self._candidates, self.odds(self._mix)
        scale = probabilities / np.maximum(odds, np.finfo(float).tiny)
        countries = scale[:, OTHER, None].astype(np.float32) * (self._mix * self._unnoticed).astype(np.float32)
        own = scale[candidates.account, self._slot] * self._mix.take(candidates.country) * self._ratio
        countries[candidates.account, candidates.country] = own
        return countries

    def numbers(self) -> Floats:
        """The numeric features, in the order of `describe_features`."""
        batch, candidates = self._batch, self._candidates
        table = np.zeros((2 * len(self._evidence) * SLOTS + SLOTS + 1 + len(AMOUNTS), batch.size), dtype=np.float32)
        for at, (signal, evidence) in enumerate(self._evidence.items()):
            slot = self._slot.take(candidates.of_row[signal])
            rows = np.flatnonzero(slot < OTHER)
            column, account = 2 * (at * SLOTS + slot[rows]), evidence.account[rows]
            table[column, account], table[column + 1, account] = self.support[signal][rows], evidence.strength[rows]
        odds = self.odds(self._mix)
        table[2 * len(self._evidence) * SLOTS :] = np.hstack(
            [odds / odds.sum(axis=1, keepdims=True), batch.once(amounts)]
        ).T
        return table.T

    def categories(self) -> np.ndarray:
        return categories(self.country, self._evidence)


def categories(slots: Ints, evidence: EvidenceTable) -> np.ndarray:
    """Each slot's country code, then the language."""
    language = np.full(len(slots), UNKNOWN.encode(), dtype=object)
    if "language" in evidence:
        rows = evidence["language"]
        first = np.flatnonzero(run_starts(rows.account))
        language[rows.account[first]] = [name.encode() for name in rows.quote(first)]
    return np.column_stack([_CODE_BYTES[slots], language])


@dataclass(frozen=True)
class Feature:
    name: str
    group: str  # a signal, or a key of GROUP_TITLES


def describe_features(signals: Sequence[str]) -> list[Feature]:
    """The numeric features, then the categorical ones."""
    slots = [f"slot{slot + 1}" for slot in range(SLOTS)]
    return [
        *[Feature(f"{slot}_{name}_{part}", name) for name in signals for slot in slots for part in ("for", "strength")],
        *[Feature(f"{slot}_ranked", AGREEMENT) for slot in (*slots, "other")],
        *[Feature(name, AMOUNT) for name in AMOUNTS],
        *[Feature(f"{slot}_country", COUNTRY) for slot in slots],
        Feature("language", "language" if "language" in signals else AMOUNT),
    ]
