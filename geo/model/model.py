"""A trained model, and what it makes of a batch of accounts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from extractors.base import Extractor
from extractors.batch import Batch
from extractors.core.arrays import Bools, Floats, Ints
from extractors.core.countries import NOWHERE
from extractors.evidence import EvidenceTable
from extractors.signals import gather_evidence
from geo.model.decider import Decider, Decision
from geo.model.facts import Fact, read_facts
from geo.model.fingerprints import fingerprints
from geo.model.stack import Stack
from geo.model.voting import Voting


@dataclass(frozen=True)
class Assessment:
    batch: Batch
    evidence: EvidenceTable
    decision: Decision  # before the population and the stated facts
    facts: Sequence[Fact]
    probabilities: Floats  # accounts by countries, after both
    #: The rows that the user has corrected, with the note on each.
    manual: Mapping[int, str | None] = field(default_factory=dict)

    @cached_property
    def has_evidence(self) -> Bools:
        found = self.decision.slots[:, 0] != NOWHERE
        for fact in self.facts:
            found[fact.account] = True
        found[list(self.manual)] = True
        return found

    @cached_property
    def best(self) -> Ints:
        """The likeliest country; NOWHERE without any evidence."""
        return np.where(self.has_evidence, self.probabilities.argmax(axis=1), NOWHERE)


@dataclass(frozen=True)
class Source:
    """What a model remembers of one file it was trained on."""

    name: str
    accounts: dict[str, int]  # by country
    weights: dict[str, float]  # of one account of each country, against the file's average


@dataclass(eq=False, repr=False)
class Model:
    extractors: list[Extractor]
    mix: Floats  # of the training accounts, as weighted
    voting: Voting
    stack: Stack | None
    sources: list[Source]
    trained_on: Ints  # sorted fingerprints
    #: The figures of the test split, as `geo evaluate --json` gives them.
    test: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        accounts = sum(sum(source.accounts.values()) for source in self.sources)
        return f"<geo model: {self.method} over {len(self.extractors)} signals, trained on {accounts:,} accounts>"

    @property
    def method(self) -> str:
        return "stack" if self.stack else "voting"

    @property
    def decider(self) -> Decider:
        return self.stack or self.voting

    def assess(self, accounts: pl.DataFrame, mix: Floats, *, facts: bool = True) -> Assessment:
        """Probabilities for accounts drawn from `mix`."""
        batch = Batch(accounts)
        return self.judge(batch, gather_evidence(self.extractors, batch), self.decider, mix, facts=facts)

    def judge(self, batch: Batch, evidence: EvidenceTable, decider: Decider, mix: Floats, *, facts: bool) -> Assessment:
        """The one place where the population and the stated facts are applied."""
        decision = decider.decide(batch, evidence)
        probabilities = decision.probabilities * (mix / self.mix).astype(np.float32)
        stated = read_facts(batch.accounts, mix) if facts else []
        for fact in stated:
            probabilities[fact.account, fact.country] *= fact.factor
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        return Assessment(batch, evidence, decision, stated, probabilities)

    def was_trained_on(self, accounts: pl.DataFrame) -> Bools:
        prints = fingerprints(accounts)
        return (self.trained_on.take(np.searchsorted(self.trained_on, prints), mode="clip") == prints) & (prints != 0)

    def save(self, folder: str | Path) -> None:
        """Write the model into a folder that is new, empty or holds an earlier model."""
        from geo.model.store import save_model

        save_model(self, Path(folder))
