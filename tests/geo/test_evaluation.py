import pandas as pd
import polars as pl
import pytest

import geo
from geo.metrics import measure
from geo.model.splits import Splits


def test_figures_of_a_small_table():
    guess, probability = ["DE", "DE", "FR", None], [0.95, 0.92, 0.65, 0.0]
    outcomes = pl.DataFrame(
        {"truth": ["DE", "AT", "FR", "FR"], "trained_on": False, "in_slots": [True, True, True, False]}
        | {"guess": guess, "probability": probability, "voting_guess": guess, "voting_probability": probability}
    )
    figures = measure(outcomes, 0.9)
    scores = figures.model
    assert (scores.all_answered.accuracy, scores.at_threshold.accuracy, scores.at_threshold.coverage) == (0.5, 0.5, 0.5)
    assert (scores.at_threshold.low, scores.at_threshold.high) == pytest.approx((0.0945, 0.9055), abs=1e-4)
    assert scores.calibration_error == pytest.approx((2 * 0.435 + 0.35) / 4)
    assert (scores.for_wanted_accuracy.threshold, scores.for_wanted_accuracy.answered) == (0.95, 1)
    assert figures.truth_in_slots == 0.75


def test_stated_facts_cannot_give_the_answer_away():
    facts = {"location": "Lima, Peru", "address": "Lima, Peru", "platform_country": "PE"}
    frame = pd.DataFrame([{"bio": "Just living my best life", "country": "PE"} | facts])
    assert geo.predict(frame)["best_guess"].tolist() == ["PE"]
    assert geo.evaluate(frame)["accuracy_all_answered"] == 0


def test_training_rows_are_left_out_whatever_their_ids(labelled_profiles, small_model):
    labelled = labelled_profiles[labelled_profiles["country"].notna()]
    tested = Splits.of(pl.Series(labelled["account"].tolist())).test.sum()
    figures = geo.evaluate(labelled.assign(account="renamed"), small_model)
    assert 0 < figures["accounts"] <= tested
    assert figures["accounts"] + figures["trained_on"] == len(labelled)


def test_evaluate_agrees_with_predict(example_data):
    accounts = geo.read_accounts(example_data / "accounts.csv").dropna(subset="country")
    accounts = accounts.drop(columns=["location", "address", "platform_country"])
    answers, figures = geo.predict(accounts, threshold=0.7), geo.evaluate(accounts, threshold=0.7)
    answered = answers["prediction"].notna()
    assert figures["coverage"] == answered.mean()
    assert figures["accuracy"] == (answers["prediction"] == accounts["country"])[answered].mean()


def test_a_file_without_truth_is_refused():
    with pytest.raises(geo.GeoError, match="no account has a `country`"):
        geo.evaluate(pd.DataFrame({"bio": ["Baker in Leipzig"]}))
