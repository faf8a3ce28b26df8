"""Fits the ranker by Adam, starting from what each extractor says its terms are worth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from extractors.core.arrays import Bools, Floats, Ints, spread
from extractors.core.countries import CODES
from extractors.signals import SIGNALS
from geo.model.decider import Observed
from geo.model.ranker import SETTING, Candidates, Ranker, activate, term_names, terms

#: One fit varies with its seed by about a point on Instagram accounts, so several small ones are averaged.
_MEMBERS, _UNITS = 4, 12
_EPOCHS, _STEP_ACCOUNTS, _FEWEST_STEPS = 8, 512, 300
_LEARNING_RATE, _MOMENTUM, _MEMORY = 0.01, 0.9, 0.995
#: Pull each weight towards where it started, as much as this many accounts would. They count where accounts are few.
_RIDGE, _COUNTRY_RIDGE = 20.0, 20.0
_FIRST_SPREAD = 0.1


@dataclass(frozen=True)
class _Cases:
    """All training accounts, and their candidates in order."""

    truth: Ints
    weight: Floats
    source: Ints  # the row of `mixes`
    mixes: Floats
    first: Ints  # each account's first candidate, and one past the last account's
    country: Ints
    design: sparse.csr_array  # candidates by terms

    @classmethod
    def of(cls, observed: Sequence[Observed]) -> _Cases:
        found = [Candidates.gather(each.examples.batch, each.evidence) for each in observed]
        sizes = [each.examples.batch.size for each in observed]
        mixes, source = np.unique([each.examples.mix for each in observed], axis=0, return_inverse=True)
        counts = np.concatenate(
            [np.bincount(one.account, minlength=size) for one, size in zip(found, sizes, strict=True)]
        )
        return cls(
            np.concatenate([each.examples.truth for each in observed]),
            np.concatenate([each.examples.weight for each in observed]),
            np.repeat(source, sizes),
            mixes,
            np.append(0, np.cumsum(counts)),
            np.concatenate([one.country for one in found]),
            sparse.vstack([_design(one, each) for one, each in zip(found, observed, strict=True)], "csr"),
        )


def _design(candidates: Candidates, observed: Observed) -> sparse.csr_array:
    blocks = []
    for signal, evidence in observed.evidence.items():
        blocks.append(np.zeros((len(candidates.account), len(term_names(signal))), dtype=np.float32))
        blocks[-1][candidates.of_row[signal]] = terms(evidence)
    return sparse.csr_array(np.hstack([*blocks, candidates.setting]))


def _slopes(ranker: Ranker, cases: _Cases, rows: Ints) -> list[Floats]:
    """Of the mean log-loss of those accounts, for each array of the ranker."""
    account, candidate = spread(cases.first[rows], cases.first[rows + 1] - cases.first[rows])
    design, country, truth = cases.design[candidate], cases.country[candidate], cases.truth[rows]
    units = activate(design @ ranker.inner)
    score = np.full((len(rows), len(CODES)), ranker.unnoticed)
    score[account, country] = units @ ranker.outer + ranker.noticed[country]
    error = np.exp(score - score.max(axis=1, keepdims=True)) * cases.mixes[cases.source[rows]].astype(np.float32)
    error /= error.sum(axis=1, keepdims=True)
    error[np.arange(len(rows)), truth] -= 1
    error *= 1 / len(rows)

    own = error[account, country]
    noticed = np.bincount(country, own, len(CODES)).astype(float)
    live: Bools = units != 0
    live[:, 0] = True
    inner = design.T @ (live * own[:, None]) * ranker.outer
    return [inner, own @ units, noticed, error.sum(axis=0) - noticed]


def fit_ranker(observed: Sequence[Observed], seed: int) -> Ranker:
    cases, random = _Cases.of(observed), np.random.default_rng(seed)
    trusted = [SIGNALS[signal].trust.get(term, 0.0) for signal in observed[0].evidence for term in term_names(signal)]
    return Ranker.mean([_fit_member(cases, trusted, random) for _ in range(_MEMBERS)])


def _fit_member(cases: _Cases, trusted: list[float], random: np.random.Generator) -> Ranker:
    inner = random.normal(0, _FIRST_SPREAD, (cases.design.shape[1], _UNITS))
    inner[:, 0] = trusted + [0.0] * len(SETTING)
    outer = np.append(1, random.normal(0, _FIRST_SPREAD, _UNITS - 1))
    arrays = [each.astype(np.float32) for each in (inner, outer, *np.zeros((2, len(CODES))))]
    ranker = Ranker(*arrays)
    homes: list[np.ndarray | int] = [inner * (np.arange(_UNITS) == 0), np.arange(_UNITS) == 0, 0, 0]
    ridges = np.array([_RIDGE, _RIDGE, _COUNTRY_RIDGE, _COUNTRY_RIDGE]) / len(cases.truth)

    # Accounts are drawn by weight, which makes a step far less noisy than weighing evenly drawn ones.
    steps = max(_EPOCHS * len(cases.truth) // _STEP_ACCOUNTS, _FEWEST_STEPS)
    drawn = random.choice(len(cases.truth), (steps, _STEP_ACCOUNTS), p=cases.weight / cases.weight.sum())
    means, squares = ([np.zeros_like(each) for each in arrays] for _ in range(2))
    for step, rows in enumerate(drawn, 1):
        rate = _LEARNING_RATE * (1 - step / steps) * np.sqrt(1 - _MEMORY**step) / (1 - _MOMENTUM**step)
        for at, slope in enumerate(_slopes(ranker, cases, rows)):
            slope = slope + ridges[at] * (arrays[at] - homes[at])
            means[at] += (1 - _MOMENTUM) * (slope - means[at])
            squares[at] += (1 - _MEMORY) * (slope**2 - squares[at])
            arrays[at] -= rate * means[at] / (np.sqrt(squares[at]) + 1e-7)
    return ranker
