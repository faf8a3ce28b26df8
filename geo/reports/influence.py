"""How much each signal moves the model's answers, measured on a sample of accounts."""

from dataclasses import dataclass

import numpy as np

from extractors.core.arrays import Floats
from extractors.core.countries import NOWHERE
from geo.explanations.contrast import contrast, title_of
from geo.model.model import Assessment, Model
from geo.model.stack import Stack


@dataclass(frozen=True)
class Importance:
    title: str
    accounts: int  # that have the signal
    overall: float
    where_present: float


@dataclass(frozen=True)
class Impacts:
    """SHAP for the model's best guess against the other countries, a row per account that has any signal."""

    titles: list[str]
    values: Floats
    strength: Floats  # of each signal for the best guess; NaN for a group of features that is no signal


def importances(model: Model, assessment: Assessment) -> list[Importance]:
    """The share of probability that moves to other countries when a signal's evidence is withheld.

    CatBoost's own importance would mislead: its trees only correct the ranker, which does most of the work.
    """
    found = []
    for signal, rows in assessment.evidence.items():
        if accounts := len(np.unique(rows.account)):
            withheld = {**assessment.evidence, signal: rows.take(np.arange(0))}
            without = model.decider.decide(assessment.batch, withheld).probabilities
            moved = float(np.abs(without - assessment.decision.probabilities).sum(dtype=float)) / 2
            found.append(Importance(title_of(signal), accounts, moved / assessment.batch.size, moved / accounts))
    return found


def impacts(stack: Stack, assessment: Assessment) -> Impacts:
    decision, found = assessment.decision, stack.attribute(assessment.batch, assessment.evidence)
    best, known = decision.probabilities.argmax(axis=1), decision.slots[:, 0] != NOWHERE
    strength = np.full((assessment.batch.size, len(found.groups)), np.nan)
    for at, rows in enumerate(assessment.evidence.values()):
        agrees = rows.country == best[rows.account]
        strength[:, at] = np.bincount(rows.account[agrees], rows.strength[agrees], assessment.batch.size)
    values = contrast(found, decision.probabilities, best).values
    return Impacts([title_of(group) for group in found.groups], values[known], strength[known])
