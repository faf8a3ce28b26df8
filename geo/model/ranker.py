"""Ranks the candidate countries, so that the four slots hold the truth as often as possible.

It is a conditional logit: a country's score is the log of its share plus a weighted sum of the features of its
evidence rows. A country without evidence keeps its share alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from extractors.core.arrays import Floats, Ints
from extractors.core.countries import CODES
from extractors.evidence import Evidence, EvidenceTable, pair_keys
from extractors.mix import INSTAGRAM
from extractors.signals import SIGNALS
from geo.model.decider import Observed

#: Pulls each weight towards its extractor's `trust`; it counts only where training accounts are few.
_RIDGE = 2.0
_ITERATIONS = 150
#: Pointing at a small country is more surprising, and so more telling. Zero for a share of 1%.
_RARITY = np.clip(np.log10(0.01 / INSTAGRAM), -2, 2).astype(np.float32)


def term_names(signal: str) -> tuple[str, ...]:
    return (*SIGNALS[signal].features, "strength", "strength_by_rarity")


def _terms(evidence: Evidence) -> list[Floats]:
    strength = evidence.strength.astype(np.float32)
    return [*evidence.features.T, strength, strength * _RARITY.take(evidence.country)]


@dataclass(frozen=True)
class Candidates:
    """Every (account, country) that has evidence, in order."""

    account: Ints
    country: Ints
    of_row: dict[str, Ints]  # for each signal, the candidate of each of its rows

    @classmethod
    def gather(cls, table: EvidenceTable, accounts: int) -> "Candidates":
        keys = {signal: pair_keys(rows.account, rows.country) for signal, rows in table.items()}
        present = np.zeros(accounts * len(CODES), dtype=bool)
        for each in keys.values():
            present[each] = True
        cells = np.flatnonzero(present)
        position = np.empty(len(present), dtype=np.int32)
        position[cells] = np.arange(len(cells))
        account, country = np.divmod(cells, len(CODES))
        return cls(account, country, {signal: position.take(each) for signal, each in keys.items()})


class Ranker:
    def __init__(self, weights: dict[str, list[float]]) -> None:
        #: For each signal, in the order of `term_names`.
        self.weights = weights

    def support(self, table: EvidenceTable) -> dict[str, Floats]:
        """What each evidence row adds to its country's score."""
        support = {}
        for signal, evidence in table.items():
            support[signal] = total = np.zeros(len(evidence), dtype=np.float32)
            if len(evidence):
                # Not a matrix product, whose rounding would depend on the size of the batch.
                for term, weight in zip(_terms(evidence), self.weights[signal], strict=True):
                    total += term * weight
        return support

    @classmethod
    def fit(cls, observed: Sequence[Observed]) -> "Ranker":
        from scipy.optimize import minimize

        signals = list(observed[0].evidence)
        names = [(signal, term) for signal in signals for term in term_names(signal)]
        trusted = np.array([SIGNALS[signal].trust.get(term, 0.0) for signal, term in names])
        designs, accounts, shares, truths, seen = [], [], [], [], 0
        for each in observed:
            candidates = Candidates.gather(each.evidence, each.examples.batch.size)
            designs.append(sparse.hstack([_design(candidates, name, each.evidence[name]) for name in signals], "csr"))
            accounts.append(candidates.account + seen)
            shares.append(each.examples.mix[candidates.country])
            truths.append(candidates.country == each.examples.truth[candidates.account])
            seen += each.examples.batch.size
        design = sparse.vstack(designs, format="csr")
        account, share, is_truth = map(np.concatenate, (accounts, shares, truths))
        weight = np.concatenate([each.examples.weight for each in observed])
        rest = np.maximum(1 - np.bincount(account, share, minlength=seen), 1e-9)
        wanted = design.T @ (is_truth * weight[account])
        scale = 1 / np.sqrt(_RIDGE + 0.05 * (design.power(2).T @ weight[account]))

        def loss(steps: Floats) -> tuple[float, Floats]:
            moved = steps * scale
            scores = design @ (trusted + moved).astype(np.float32)
            odds = share * np.exp(np.minimum(scores, 200), dtype=float)
            total = np.bincount(account, odds, minlength=seen) + rest
            value = weight @ np.log(total) - wanted @ (trusted + moved) + _RIDGE * moved @ moved / 2
            expected = design.T @ (odds * (weight / total)[account]).astype(np.float32)
            return value, (expected - wanted + _RIDGE * moved) * scale

        found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS})
        weights = iter(np.round(trusted + found.x * scale, 4).tolist())
        return cls({signal: [next(weights) for _ in term_names(signal)] for signal in signals})


def _design(candidates: Candidates, signal: str, evidence: Evidence) -> sparse.csr_array:
    terms = np.stack(_terms(evidence), axis=1)
    rows, columns = np.nonzero(terms)
    cells = (candidates.of_row[signal][rows], columns.astype(np.int32))
    return sparse.csr_array((terms[rows, columns], cells), (len(candidates.account), terms.shape[1]))
