"""From an account to its explanation. Every probability comes from the `Predictor` that `geo predict` uses."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from extractors.batch import Batch
from extractors.core.columns import STATED_FACTS
from extractors.core.countries import CODES, NOWHERE, to_codes
from geo.explanations.contrast import contrast, log_odds, title_of
from geo.explanations.finding import find_account
from geo.explanations.records import (
    POPULATION,
    Adjustment,
    Candidate,
    Clue,
    Contribution,
    Correction,
    Explanation,
    Shap,
    SlotScore,
    Vote,
)
from geo.model.facts import TITLES
from geo.model.model import Assessment, Model
from geo.model.population import Population
from geo.model.slots import SLOTS
from geo.model.stack import Stack
from geo.prediction import DECIMALS, PredictOptions, Predictor, prepared

_HIGHEST = 1 - 10**-DECIMALS
#: A country outside the slots is listed from this probability up.
_WORTH_LISTING = 0.005


def explain_batches(
    model: Model, batches: Iterable[pl.DataFrame], options: PredictOptions, account: str | None, row: int | None
) -> Explanation:
    with prepared(model, batches, options) as (predictor, ready):
        return explain_account(predictor, find_account(ready, account, row), options.population)


def population_name(population: Population) -> str:
    return "as given" if isinstance(population, Mapping) else Path(population).name


def explain_account(predictor: Predictor, account: pl.DataFrame, population: Population) -> Explanation:
    """`account` is a batch of one."""
    model, final = predictor.model, predictor.assess(account)
    answer = predictor.answers(final).row(0, named=True)
    own = replace(predictor, overrides=None).assess(account) if final.manual else final
    known, any_signal = own.has_evidence[0], own.decision.slots[0, 0] != NOWHERE
    return Explanation(
        **{column: answer[column] for column in ("account", "prediction", "probability", "best_guess", "city")},
        threshold=predictor.threshold,
        method=model.method,
        explained=CODES[own.best[0]] if known else None,
        candidates=_candidates(predictor, own, final, answer["probability"]) if known else [],
        evidence=list(_clues(own)),
        shap=_shap(model.stack, own) if model.stack and any_signal else None,
        votes=[] if model.stack else _votes(own),
        adjustments=list(_adjustments(predictor, own, population_name(population))) if known else [],
        manual=Correction(answer["best_guess"], final.manual[0]) if final.manual else None,
    )


def _rounded(probability: float, highest: float = _HIGHEST) -> float:
    return min(float(np.round(float(probability), DECIMALS)), highest)


def _candidates(predictor: Predictor, own: Assessment, final: Assessment, highest: float) -> list[Candidate]:
    alone, adjusted, probabilities = own.decision.probabilities[0], own.probabilities[0], final.probabilities[0]
    likeliest = [country for country in np.argsort(-adjusted)[:SLOTS] if adjusted[country] >= _WORTH_LISTING]
    countries = {*own.decision.slots[0], *likeliest, *own.best, *final.best, *predictor.countries} - {NOWHERE}
    return [
        Candidate(CODES[country], _rounded(alone[country]), _rounded(probabilities[country], highest))
        for country in sorted(countries, key=lambda country: (-probabilities[country], -adjusted[country], country))
    ]


def _clues(assessment: Assessment) -> Iterator[Clue]:
    posts = assessment.batch.posts
    for signal, rows in assessment.evidence.items():
        order = np.argsort(-rows.strength, kind="stable")
        for row, quote in zip(order.tolist(), rows.quote(order) if len(rows) else [], strict=True):
            post = int(rows.post[row])
            time, url = (posts[post, "time"], posts[post, "url"]) if post >= 0 else (None, None)
            country, strength = CODES[rows.country[row]], round(float(rows.strength[row]), DECIMALS)
            yield Clue(signal, title_of(signal), country, strength, quote or None, time and time.isoformat(), url)


def _shap(stack: Stack, assessment: Assessment) -> Shap:
    evidence = assessment.evidence
    found = stack.attribute(assessment.batch, evidence)
    against_rivals = contrast(found, assessment.decision.probabilities, assessment.best)
    contributions = [
        Contribution(group, title_of(group), value, group not in evidence or len(evidence[group]) > 0)
        for group, value in zip(found.groups, against_rivals.values[0].tolist(), strict=True)
    ]
    countries = to_codes(found.slots[0]).to_list()
    slots = [
        SlotScore(
            country,
            float(found.base[0, at]),
            dict(zip(found.groups, found.values[0, at].tolist(), strict=True)),
            float(found.raw[0, at]),
        )
        for at, country in enumerate([*countries, None])
        if country or at == len(countries)
    ]
    return Shap(float(against_rivals.start[0]), sorted(contributions, key=lambda each: -abs(each.value)), slots)


def _votes(assessment: Assessment) -> list[Vote]:
    votes = [
        Vote(signal, title_of(signal), CODES[assessment.evidence[signal].country[row]], float(weights[row]))
        for signal, weights in assessment.decision.support.items()
        for row in np.flatnonzero(weights)
    ]
    return sorted(votes, key=lambda vote: -vote.weight)


def _adjustments(predictor: Predictor, assessment: Assessment, population: str) -> Iterator[Adjustment]:
    """The model judges the account again as each stated fact is uncovered, so no rule of its own is repeated here."""
    model, account, best = predictor.model, assessment.batch.accounts, assessment.best
    stated = [column for column in STATED_FACTS if predictor.use_facts and account[0, column] is not None]
    named = {fact.column: to_codes(fact.country).to_list() for fact in assessment.facts}
    steps = [(POPULATION, POPULATION, population), *((each, TITLES[each], account[0, each]) for each in stated)]
    before = float(log_odds(assessment.decision.probabilities, best)[0])
    for uncovered, (name, title, text) in enumerate(steps):
        batch = Batch(account.with_columns(pl.lit(None, pl.String).alias(each) for each in stated[uncovered:]))
        after = model.judge(batch, assessment.evidence, model.decider, predictor.mix, facts=uncovered > 0).probabilities
        reached, probability = float(log_odds(after, best)[0]), _rounded(after[0, best[0]])
        yield Adjustment(name, title, text, named.get(name, []), reached - before, reached, probability)
        before = reached
