"""One pass over the accounts that gathers everything the report shows."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from extractors.core.arrays import Floats
from extractors.core.countries import CODES
from extractors.core.errors import GeoError
from geo.evaluation import outcomes
from geo.metrics import Evaluation, measure, scorable
from geo.model.model import Assessment, Model
from geo.parallel import map_batches
from geo.prediction import PredictOptions, Predictor, prepared

#: SHAP and importance look at this many accounts. More would hardly move a bar, and would blur the beeswarm.
SAMPLE_ACCOUNTS = 5_000
_LOT = "report:lot"


@dataclass(frozen=True)
class Totals:
    """What `geo predict` makes of the accounts, stated facts included."""

    countries: Floats  # the probabilities, added up
    with_evidence: int = 0
    answered: int = 0

    @classmethod
    def of(cls, predictor: Predictor, assessment: Assessment) -> Totals:
        known = assessment.has_evidence
        answered = known & (predictor.probability(assessment) >= predictor.threshold)
        return cls(assessment.probabilities[known].sum(axis=0, dtype=float), int(known.sum()), int(answered.sum()))

    def __add__(self, other: Totals) -> Totals:
        counts = (self.with_evidence + other.with_evidence, self.answered + other.answered)
        return Totals(self.countries + other.countries, *counts)


@dataclass(frozen=True)
class Survey:
    predictor: Predictor  # that of `geo predict`
    options: PredictOptions
    outcomes: pl.DataFrame  # those of `geo evaluate`
    totals: Totals
    #: Accounts drawn at random from those the model did not train on or, if there are none, from all.
    sample: pl.DataFrame
    evaluation: Evaluation | None  # None if no account can be scored


@dataclass(frozen=True)
class _Surveyor:
    predictor: Predictor

    def __call__(self, accounts: pl.DataFrame) -> tuple[pl.DataFrame, Totals]:
        """The extractors run once; their evidence is judged with the stated facts and without."""
        predictor, model = self.predictor, self.predictor.model
        informed = blind = predictor.assess(accounts)
        if informed.facts:
            blind = model.judge(informed.batch, informed.evidence, model.decider, predictor.mix, facts=False)
            corrected = list(informed.manual)
            blind.probabilities[corrected] = informed.probabilities[corrected]
            blind = replace(blind, manual=informed.manual)
        return outcomes(replace(predictor, use_facts=False), blind), Totals.of(predictor, informed)


def take_survey(model: Model, batches: Iterable[pl.DataFrame], options: PredictOptions) -> Survey:
    if not options.is_auto:
        return _one_pass(model, batches, options, use_facts=True)
    # `predict` estimates the mix with the stated facts and `evaluate` without, and the report must agree with both.
    held = list(batches)
    survey = _one_pass(model, held, options, use_facts=True)
    if survey.evaluation is None:
        return survey
    blind = _one_pass(model, held, options, use_facts=False)
    return replace(survey, outcomes=blind.outcomes, evaluation=blind.evaluation)


def _one_pass(model: Model, batches: Iterable[pl.DataFrame], options: PredictOptions, *, use_facts: bool) -> Survey:
    waiting: deque[pl.DataFrame] = deque()

    def remembered(ready: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        for accounts in ready:
            waiting.append(accounts)
            yield accounts

    scored, totals, drawn, random = [], Totals(np.zeros(len(CODES))), list[pl.DataFrame](), np.random.default_rng(0)
    with prepared(model, batches, options, use_facts=use_facts) as (predictor, ready):
        for outcome, total in map_batches(_Surveyor(predictor), remembered(ready), options.jobs):
            scored.append(outcome)
            totals += total
            # The lowest lots are kept. Those of trained-on accounts are above 1.
            lots = pl.Series(_LOT, random.random(outcome.height) + outcome["trained_on"].to_numpy())
            drawn = [pl.concat([*drawn, waiting.popleft().with_columns(lots)]).sort(_LOT).head(SAMPLE_ACCOUNTS)]
    if not scored:
        raise GeoError("there are no accounts to report on")
    everyone, unseen = pl.concat(scored), drawn[0].filter(pl.col(_LOT) < 1)
    evaluation = None
    if scorable(everyone).height:
        evaluation = replace(measure(everyone, options.threshold), method=model.method)
    return Survey(predictor, options, everyone, totals, (unseen if unseen.height else drawn[0]).drop(_LOT), evaluation)
