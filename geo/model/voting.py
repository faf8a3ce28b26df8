"""Weighted majority voting, the baseline: each signal votes for its strongest country with weight log(p / (1 - p))."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from extractors.batch import Batch
from extractors.core.arrays import Floats, Ints
from extractors.core.countries import CODES, NOWHERE
from extractors.evidence import EvidenceTable
from geo.model.decider import Decision, Observed
from geo.model.slots import SLOTS

#: A signal right less than half the time would get a negative weight and vote against its own country, though
#: among 250 countries it is still far better than chance. It gets this weight, enough to break ties.
TIE_BREAKER = 0.1
_ACCOUNTS_PER_BIN, _MOST_BINS = 50, 40
_FILE = "voting.json"


class Voting:
    def __init__(self, mix: Floats) -> None:
        self.mix = mix
        self.weights: dict[str, float] = {}
        #: How often the winner was right in training, at these leads over the runner-up.
        self.leads: list[float] = []
        self.confidence: list[float] = []

    def fit(self, observed: Sequence[Observed]) -> None:
        from scipy.optimize import isotonic_regression

        for signal in observed[0].evidence:
            right = wrong = 1.0
            for each in observed:
                rows = each.evidence[signal]
                votes = rows.take(rows.strongest())
                weight, hit = each.examples.weight[votes.account], votes.country == each.examples.truth[votes.account]
                right, wrong = right + float(weight[hit].sum()), wrong + float(weight[~hit].sum())
            self.weights[signal] = max(round(float(np.log(right / wrong)), 4), TIE_BREAKER)

        outcomes = []
        for each in observed:
            _, ranked, lead, _ = self._count(each.evidence, each.examples.batch.size)
            outcomes.append((lead, ranked[:, 0] == each.examples.truth, each.examples.weight))
        lead, hit, weight = map(np.concatenate, zip(*outcomes, strict=True))
        bins = np.array_split(np.argsort(lead, kind="stable"), np.clip(len(lead) // _ACCOUNTS_PER_BIN, 1, _MOST_BINS))
        rates = [(weight[rows] @ hit[rows] + 0.5) / (weight[rows].sum() + 1) for rows in bins]
        self.leads = [float(lead[rows].mean()) for rows in bins]
        self.confidence = isotonic_regression(rates).x.tolist()

    def _count(self, evidence: EvidenceTable, accounts: int) -> tuple[Floats, Ints, Floats, dict[str, Floats]]:
        """Every country's rating, the best few, the winner's lead, and the weight each evidence row cast."""
        rating = np.zeros((accounts, len(CODES)))
        support: dict[str, Floats] = {}
        for signal, rows in evidence.items():
            votes = rows.strongest()
            rating[rows.account[votes], rows.country[votes]] += self.weights[signal]
            support[signal] = np.bincount(votes, minlength=len(rows)) * self.weights[signal]
        best = np.argsort(-(rating + 1e-6 * self.mix), axis=1)[:, :SLOTS]
        top = np.take_along_axis(rating, best, axis=1)
        return rating, np.where(top > 0, best, NOWHERE), top[:, 0] - top[:, 1], support

    def decide(self, batch: Batch, evidence: EvidenceTable) -> Decision:
        rating, ranked, lead, support = self._count(evidence, batch.size)
        voted = np.flatnonzero(ranked[:, 0] != NOWHERE)
        confidence = np.zeros(batch.size)
        confidence[voted] = np.interp(lead[voted], self.leads, self.confidence)
        # What the winner leaves goes to the losers by their votes, and to every country by its share.
        probabilities = rating + self.mix
        probabilities[voted, ranked[voted, 0]] = 0
        probabilities *= ((1 - confidence) / probabilities.sum(axis=1))[:, None]
        probabilities[voted, ranked[voted, 0]] = confidence[voted]
        return Decision(probabilities.astype(np.float32), support, ranked)

    def save(self, folder: Path) -> None:
        state = {"weights": self.weights, "leads": self.leads, "confidence": self.confidence}
        (folder / _FILE).write_text(json.dumps(state), encoding="utf-8")

    def load(self, folder: Path) -> None:
        state = json.loads((folder / _FILE).read_bytes())
        self.weights, self.leads, self.confidence = state["weights"], state["leads"], state["confidence"]
