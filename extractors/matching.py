"""What the signals that are found by a regular expression, and checked one match at a time, have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from extractors.base import Pointing
from extractors.batch import Batch, Field
from extractors.core.arrays import run_starts
from extractors.core.countries import POSITION
from extractors.evidence import Evidence, Hits, quoting

#: Matches checked in one passage. Nobody lists more numbers or links, and checking is the slow step.
MOST_MATCHES = 8


class Reading(NamedTuple):
    country: str
    share: float  # 1 unless the match fits several countries
    kind: str  # one of the extractor's `kinds`


class Matching(Pointing):
    """Its features are one per kind of match, then `in_post` and `repeats`."""

    pattern: ClassVar[str]
    fields: ClassVar[tuple[Field, ...]]
    kinds: ClassVar[tuple[str, ...]]

    def __init_subclass__(cls) -> None:
        cls.features = (*cls.kinds, "in_post", "repeats")

    @abstractmethod
    def read(self, match: str, field: Field) -> Sequence[Reading]:
        """The countries a match stands for; none if it only looked like one."""

    def extract(self, batch: Batch) -> Evidence:
        passages, matches = batch.find(self.pattern, *self.fields)
        number = np.arange(len(passages))
        checked = number[number - np.maximum.accumulate(number * run_starts(passages)) < MOST_MATCHES]
        found = [
            (match, POSITION[reading.country], reading.share, self.kinds.index(reading.kind))
            for match, field in zip(checked.tolist(), batch.passage_field[passages[checked]].tolist(), strict=True)
            for reading in self.read(matches[match], field)
        ]
        match, country, share, kind = np.array(found, dtype=float).reshape(-1, 4).T
        match, passage = match.astype(int), passages[match.astype(int)]
        post = batch.passage_post[passage]
        quote = quoting([_shown(matches[each]) for each in match.tolist()])
        hits = Hits(batch.passage_account[passage], country.astype(int), share, post, quote)
        rivals = np.maximum(hits.over_account(hits.strength), 1)
        features = [hits.most(share * (kind == each)) / rivals for each in range(len(self.kinds))]
        features += [hits.strength * (hits.most(post < 0) == 0) / rivals, np.log1p(hits.total(share) - hits.strength)]
        return hits.evidence(hits.strength / rivals, features)


def _shown(match: str) -> str:
    """Of an e-mail address only the domain is evidence."""
    return match[max(match.find("@"), 0) :].strip(" \t\n.,:;|/")
