"""The short reason beside each answer: the stated facts and the signals that spoke most for it."""

import numpy as np
import polars as pl

from extractors.signals import SIGNALS
from geo.model.facts import TITLES
from geo.model.model import Assessment

MOST_REASONS = 3
#: Log-odds a signal must add to be named, unless nothing adds more.
WORTH_NAMING = 0.7
_LONGEST_QUOTE = 40
MANUAL, NO_EVIDENCE, ONLY_POPULATION = "manual", "no evidence", "weak evidence; the largest likely country"


def give_reasons(assessment: Assessment) -> pl.Series:
    size, best = assessment.batch.size, assessment.best
    names = [*(fact.column for fact in assessment.facts), *assessment.evidence]
    support, row_of = np.zeros((size, len(names)), dtype=np.float32), np.zeros((size, len(names)), dtype=np.int64)
    voices = [(fact.account, fact.country, np.log(fact.factor)) for fact in assessment.facts]
    voices += [
        (rows.account, rows.country, assessment.decision.support[name]) for name, rows in assessment.evidence.items()
    ]
    for column, (account, country, amount) in enumerate(voices):
        agree = np.flatnonzero(country == best.take(account))
        support[account[agree], column], row_of[account[agree], column] = amount[agree], agree

    ranked = np.argsort(-support, axis=1, kind="stable")[:, :MOST_REASONS]
    needed = np.where(np.arange(ranked.shape[1]) == 0, 0, WORTH_NAMING)
    ranked[np.take_along_axis(support, ranked, axis=1) <= needed] = -1
    said = np.full(ranked.shape, "", dtype=object)
    for column in np.unique(ranked[ranked >= 0]).tolist():
        name, (account, place) = names[column], np.nonzero(ranked == column)
        if name in TITLES:
            title, quotes = TITLES[name], assessment.batch.accounts[name].gather(account).to_list()
        else:
            title, quotes = SIGNALS[name].title, assessment.evidence[name].quote(row_of[account, column])
        said[account, place] = [f"; {title}: {quote[:_LONGEST_QUOTE]}" if quote else f"; {title}" for quote in quotes]
    said[ranked[:, 0] < 0, 0] = f"; {ONLY_POPULATION}"
    said[~assessment.has_evidence, 0] = f"; {NO_EVIDENCE}"
    for row, note in assessment.manual.items():
        said[row], said[row, 0] = "", f"; {MANUAL}: {note}" if note else f"; {MANUAL}"
    return (
        pl.Series(said.sum(axis=1).tolist(), dtype=pl.String)
        .str.slice(2)
        .str.replace_all(r"[\s\p{Cc}]{2,}|\p{Cc}", " ")
    )
