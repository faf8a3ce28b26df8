"""The report's figures are those of `predict` and `evaluate`."""

import pandas as pd
import polars as pl
import pytest

import geo
from extractors.core.countries import POSITION
from geo.files import frame_batches
from geo.metrics import scorable
from geo.prediction import PredictOptions
from geo.reports import survey
from geo.reports.accuracy import SLOTS, coverage_curve, size_groups
from geo.reports.influence import importances


@pytest.fixture(scope="module")
def accounts(example_data):
    return geo.read_accounts(example_data / "accounts.csv")


def survey_of(model, accounts, **options):
    return survey.take_survey(model, pl.concat(frame_batches(accounts)).iter_slices(200), PredictOptions(**options))


@pytest.mark.parametrize("option", ["threshold", "population", "follows", "overrides"])
def test_it_agrees_with_predict_and_evaluate(small_model, accounts, example_data, option):
    overrides = pd.DataFrame({"account": ["demo_huerto_de_pilar"], "country": ["DE"]})
    values = {"threshold": 0.6, "population": "auto", "follows": example_data / "follows.csv", "overrides": overrides}
    options = {option: values[option]}
    found, answers = (
        survey_of(small_model, accounts, **options),
        geo.predict(accounts, small_model, country="DE", **options),
    )
    assert found.evaluation.to_dict() == geo.evaluate(accounts, small_model, **options)
    assert found.totals.answered == answers["prediction"].count()
    assert found.totals.countries[POSITION["DE"]] == pytest.approx(answers["probability_DE"].sum(), abs=0.01)


def test_the_sample_is_capped_and_leaves_out_training_accounts(small_model, labelled_profiles, monkeypatch):
    monkeypatch.setattr(survey, "SAMPLE_ACCOUNTS", 20)
    found = survey_of(small_model, labelled_profiles)
    assert found.evaluation.trained_on > 300
    assert found.sample.height == 20
    assert not small_model.was_trained_on(found.sample).any()


def test_the_size_groups_hold_every_scored_account(small_model, accounts):
    found = survey_of(small_model, accounts)
    groups = size_groups(small_model, found.evaluation, scorable(found.outcomes))
    right = sum(group.accounts * group.accuracy[SLOTS] for group in groups)
    assert right / found.evaluation.accounts == pytest.approx(found.evaluation.model.all_answered.accuracy)


def test_the_curve_keeps_ties_together_and_never_answers_without_evidence():
    scored = pl.DataFrame({"truth": "DE", "guess": ["DE", "DE", "AT", None], "probability": [0.9, 0.6, 0.6, 0]})
    coverage, accuracy = coverage_curve(scored, "")
    assert (coverage.tolist(), accuracy.tolist()) == ([0.25, 0.75], [1, 2 / 3])


def test_a_rare_signal_counts_for_more_where_it_is_present(small_model):
    found = survey_of(small_model, pd.DataFrame({"bio": ["tea"] * 4, "phone": ["+49 30 23125 042", None, None, None]}))
    by_title = {each.title: each for each in importances(small_model, found.predictor.assess(found.sample))}
    assert by_title["phone code"].where_present == pytest.approx(4 * by_title["phone code"].overall)
    assert by_title["phone code"].overall > 0
    assert "geotags" not in by_title
