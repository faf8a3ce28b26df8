"""The interface shared by the two meta-classifiers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from extractors.base import Examples
from extractors.batch import Batch
from extractors.core.arrays import Bools, Floats, Ints
from extractors.evidence import EvidenceTable


@dataclass(frozen=True)
class Observed:
    """Labelled accounts, with evidence from extractors that were not fitted on them."""

    examples: Examples
    evidence: EvidenceTable
    validation: Bools


@dataclass(frozen=True)
class Decision:
    probabilities: Floats  # accounts by countries, for the mix the model was trained on
    support: Mapping[str, Floats]  # for each evidence row, how much it spoke for its country, in log-odds
    slots: Ints  # accounts by the countries that were in the running; NOWHERE where a slot is empty


class Decider(Protocol):
    def fit(self, observed: Sequence[Observed]) -> None: ...

    def decide(self, batch: Batch, evidence: EvidenceTable) -> Decision: ...

    def save(self, folder: Path) -> None: ...

    def load(self, folder: Path) -> None: ...
