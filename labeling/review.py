"""The doubtful strings, with what each source says about them, and a person's way through them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from labeling.answers import Answer, AnswerCache
from labeling.decisions import Decisions
from labeling.offline import OfflineLabeller
from labeling.strings import key_of, tidy


@dataclass(frozen=True)
class Question:
    key: str
    location: str
    accounts: int
    answers: Mapping[str, Answer]  # by source; a service that was never asked is absent

    @property
    def choices(self) -> list[str]:
        """Every country that a source named, the first picks first."""
        named = [answer.countries for answer in self.answers.values()]
        return list(dict.fromkeys([*(codes[0] for codes in named if codes), *(c for codes in named for c in codes)]))


def questions_about(counts: pl.DataFrame, store: Path) -> Iterator[Question]:
    """A question per distinct string, most accounts first, from the columns `location` and `accounts`."""
    queue = (
        counts.sort("accounts", "location", descending=[True, False])
        .group_by(key=key_of(pl.col("location")), maintain_order=True)
        .agg(tidy(pl.col("location")).first(), pl.col("accounts").sum())
        .drop_nulls("key")
        .sort("accounts", descending=True, maintain_order=True)
    )
    offline = OfflineLabeller()(queue["location"])["candidates"].to_list()
    with AnswerCache(store) as cache:
        for (key, location, accounts), candidates in zip(queue.rows(), offline, strict=True):
            answers = {"offline": Answer(tuple(candidates or ())), **cache.latest_answers(key)}
            yield Question(key, location, accounts, answers)


class Review:
    """Walks through the questions that have no decision yet. Each decision is saved as it is made."""

    def __init__(self, questions: list[Question], decisions: Decisions) -> None:
        self._decisions = decisions
        decided = decisions.read()
        self.questions = [question for question in questions if question.key not in decided]
        #: The decision on each question passed so far; None for one that was skipped.
        self.steps: list[str | None] = []

    @property
    def current(self) -> Question | None:
        return self.questions[len(self.steps)] if len(self.steps) < len(self.questions) else None

    @property
    def decided(self) -> list[Question]:
        return [question for question, decision in zip(self.questions, self.steps, strict=False) if decision]

    def decide(self, decision: str) -> None:
        self._decisions.save({self.questions[len(self.steps)].key: decision})
        self.steps.append(decision)

    def skip(self) -> None:
        self.steps.append(None)

    def undo(self) -> None:
        """Go back one question, withdrawing the decision on it."""
        if self.steps and self.steps.pop():
            self._decisions.save({self.questions[len(self.steps)].key: None})
