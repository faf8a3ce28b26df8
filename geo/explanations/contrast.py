"""SHAP values for one country against all the others.

A slot's raw score means nothing alone, since adding a constant to every slot changes no probability. So a signal's
contribution is its SHAP value for the country's slot less its mean value for the rival slots, each rival counting by
its probability. The contributions are then in log-odds of the very probability that the user is shown.
"""

from dataclasses import dataclass

import numpy as np

from extractors.core.arrays import Floats, Ints
from extractors.core.countries import NOWHERE
from extractors.signals import SIGNALS
from geo.model.slots import GROUP_TITLES
from geo.model.stack import Attribution

_TINY = float(np.finfo(np.float32).tiny)


@dataclass(frozen=True)
class Contrast:
    start: Floats  # by account: the base values, and the handicap of being one country against many
    values: Floats  # accounts by groups


def title_of(group: str) -> str:
    return GROUP_TITLES[group] if group in GROUP_TITLES else SIGNALS[group].title


def log_odds(probabilities: Floats, country: Ints) -> Floats:
    """Of each account's country. The rest is added up, because one minus a near-certainty rounds to nothing."""
    own = np.arange(probabilities.shape[1]) == country[:, None]
    rest = probabilities.sum(axis=1, where=~own, dtype=float)
    return np.log(np.maximum(probabilities[own].astype(float), _TINY) / np.maximum(rest, _TINY))


def contrast(attribution: Attribution, probabilities: Floats, country: Ints) -> Contrast:
    """`probabilities` are the stack's own, before the population and the stated facts."""
    rows, other = np.arange(len(country)), attribution.slots.shape[1]
    class_of = np.full((len(country), NOWHERE + 1), other)
    class_of[rows[:, None], attribution.slots] = np.arange(other)
    class_of = class_of[:, :NOWHERE]

    rivals = np.maximum(probabilities.astype(float), _TINY)
    rivals[rows, country] = 0
    mass = np.column_stack([rivals.sum(axis=1, where=class_of == each) for each in range(other + 1)])
    weights = -mass / mass.sum(axis=1, keepdims=True)
    weights[rows, class_of[rows, country]] += 1
    values = np.einsum("ac,acg->ag", weights, attribution.values)
    return Contrast(log_odds(probabilities, country) - values.sum(axis=1), values)
