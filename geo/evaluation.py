"""Scoring a model on labelled accounts, with the stated facts hidden and its own training rows left out."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from extractors.core.countries import NOWHERE, to_codes, to_positions
from extractors.core.errors import GeoError
from geo.metrics import SIGNAL, WANTED_ACCURACY, Evaluation, measure
from geo.model.model import Assessment, Model
from geo.parallel import map_batches
from geo.prediction import PredictOptions, Predictor, prepared


def outcomes(predictor: Predictor, assessment: Assessment) -> pl.DataFrame:
    """A row per account with all that `measure` needs: the truth, each method's guess, and each signal's own."""
    model, batch = predictor.model, assessment.batch
    voted = model.judge(batch, assessment.evidence, model.voting, predictor.mix, facts=predictor.use_facts)
    truth = batch.accounts["country"]
    columns = {
        "truth": truth,
        "trained_on": model.was_trained_on(batch.accounts),
        "guess": to_codes(assessment.best),
        "probability": predictor.probability(assessment),
        "voting_guess": to_codes(voted.best),
        "voting_probability": predictor.probability(voted),
        "in_slots": (assessment.decision.slots == to_positions(truth)[:, None]).any(axis=1),
    }
    for signal, rows in assessment.evidence.items():
        strongest, guess = rows.strongest(), np.full(batch.size, NOWHERE)
        guess[rows.account[strongest]] = rows.country[strongest]
        columns[SIGNAL + signal] = to_codes(guess)
    return pl.DataFrame(columns).cast({pl.String: pl.Categorical})


@dataclass(frozen=True)
class _Scorer:
    predictor: Predictor

    def __call__(self, accounts: pl.DataFrame) -> pl.DataFrame:
        return outcomes(self.predictor, self.predictor.assess(accounts))


def score_batches(model: Model, batches: Iterable[pl.DataFrame], options: PredictOptions) -> pl.DataFrame:
    """The `outcomes` of every account."""
    with prepared(model, batches, options, use_facts=False) as (predictor, ready):
        scored = list(map_batches(_Scorer(predictor), ready, options.jobs))
    if not scored:
        raise GeoError("there are no accounts to score")
    return pl.concat(scored)


def evaluate_batches(
    model: Model, batches: Iterable[pl.DataFrame], options: PredictOptions, wanted_accuracy: float = WANTED_ACCURACY
) -> Evaluation:
    if not 0 < wanted_accuracy <= 1:
        raise GeoError(f"the wanted accuracy is a share up to 1, such as 0.95, not {wanted_accuracy:g}")
    return replace(
        measure(score_batches(model, batches, options), options.threshold, wanted_accuracy), method=model.method
    )
