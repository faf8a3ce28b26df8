"""What an extractor is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from extractors.batch import Batch
from extractors.core.arrays import Floats, Ints
from extractors.evidence import Evidence


@dataclass(frozen=True)
class Examples:
    """Labelled accounts of one source."""

    batch: Batch
    truth: Ints
    weight: Floats
    drawn_from: Floats  # the mix of the whole source
    mix: Floats  # the same, once weighted


class Extractor(ABC):
    name: ClassVar[str]
    #: The signal in plain words.
    title: ClassVar[str]
    features: ClassVar[tuple[str, ...]]
    #: The log-odds that `strength` or a feature is worth until training data says otherwise.
    trust: ClassVar[Mapping[str, float]] = {"strength": 3.0}

    def __init__(self) -> None:
        #: All that `fit` learned; empty for an extractor that is rules alone.
        self.learned: dict[str, np.ndarray] = {}

    def __getstate__(self) -> dict[str, Any]:
        """Worker processes rebuild the private look-up tables themselves."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def fit(self, examples: Sequence[Examples]) -> None:
        self.learned = self.learn(examples)

    def learn(self, examples: Sequence[Examples]) -> dict[str, np.ndarray]:
        return {}

    def save(self, folder: Path) -> None:
        np.savez_compressed(folder / f"{self.name}.npz", allow_pickle=False, **self.learned)

    def load(self, folder: Path) -> None:
        with np.load(folder / f"{self.name}.npz") as arrays:
            self.learned = dict(arrays)


class Pointing(Extractor):
    """A signal that names a few countries, such as a flag."""

    #: The weighing signals that `confront` hears of.
    rivals: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def extract(self, batch: Batch) -> Evidence: ...

    def confront(self, evidence: Evidence, beliefs: Mapping[str, Floats]) -> None:
        """Fill in any features that depend on how likely each of the `rivals` finds each row's country."""


@dataclass(frozen=True)
class Likelihoods:
    """What a weighing signal makes of the accounts it can read."""

    account: Ints
    log_ratio: Floats  # accounts by countries: the log-likelihood, up to a constant per account
    #: The extractor's features, given rows of `account`, countries, and log-likelihoods against the rest.
    describe: Callable[[Ints, Ints, Floats], Sequence[np.ndarray]]
    quote: Callable[[Ints, Ints], list[str]]


class Weighing(Extractor):
    """A signal that makes every country more or less likely, such as a language."""

    @abstractmethod
    def weigh(self, batch: Batch) -> Likelihoods: ...
