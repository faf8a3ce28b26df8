"""An explanation adds up, and says what `predict` says."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

import geo


@pytest.fixture(scope="module")
def accounts(example_data):
    return geo.read_accounts(example_data / "accounts.csv")


@pytest.fixture(scope="module")
def shipped():
    return geo.load_model()


@pytest.fixture(scope="module")
def explanations(accounts, shipped):
    return {account: geo.explain(accounts, account, shipped) for account in accounts["account"]}


def assert_agrees(explanation, answer):
    for field in ("prediction", "probability", "best_guess", "city"):
        assert getattr(explanation, field) == (None if pd.isna(answer[field]) else answer[field])
    if explanation.best_guess:
        best = explanation.candidates[0]
        assert (best.country, best.probability) == (answer["best_guess"], answer["probability"])


def test_every_example_agrees_with_predict(accounts, shipped, explanations):
    for answer in geo.predict(accounts, shipped).to_dict("records"):
        assert_agrees(explanations[answer["account"]], answer)


@pytest.mark.parametrize("option", ["threshold", "population", "auto", "follows", "overrides", "country"])
def test_it_agrees_under_each_option(accounts, shipped, option):
    account = "demo_just_vibes"
    options = {
        "threshold": {"threshold": 0.01},
        "population": {"population": {"PT": 9, "BR": 1}},
        "auto": {"population": "auto"},
        "follows": {"follows": pd.DataFrame({"account": account, "follower": accounts["account"][:3]})},
        "overrides": {"overrides": pd.DataFrame({"account": [account], "country": ["NA"]})},
        "country": {"country": "DE,AT"},
    }[option]
    answer = geo.predict(accounts, shipped, **options).set_index("account").loc[account]
    explanation = geo.explain(accounts, account, shipped, **options)
    assert_agrees(explanation, answer)
    if option == "country":
        assert {each.country: each.probability for each in explanation.candidates}["AT"] == answer["probability_AT"]


def test_base_value_plus_contributions_is_the_raw_score(explanations):
    explained = [each for each in explanations.values() if each.shap]
    assert len(explained) > 20
    for explanation in explained:
        slots, alone = explanation.shap.slots, {each.country: each.model_probability for each in explanation.candidates}
        for slot, probability in zip(slots, softmax([slot.raw for slot in slots]), strict=True):
            assert slot.base + sum(slot.contributions.values()) == pytest.approx(slot.raw, abs=1e-4)
            if slot.country:
                assert probability == pytest.approx(alone[slot.country], abs=2e-4)


def test_the_steps_shown_lead_to_the_probability(explanations):
    for explanation in filter(lambda each: each.shap, explanations.values()):
        steps = [each.value for each in (*explanation.shap.contributions, *explanation.adjustments)]
        assert expit(explanation.shap.start + np.sum(steps)) == pytest.approx(explanation.probability, abs=2e-4)


def test_a_signal_is_credited_for_its_country_and_blamed_for_a_rival(shipped):
    bio = "Sauerteig und Kuchen aus meiner kleinen Küche in Leipzig, Deutschland"
    for phone, sign in (("+49 30 23125 042", 1), ("+43 1 5550123", -1)):
        account = pd.DataFrame({"bio": [bio], "phone": [phone], "location": ["Leipzig, Germany"]})
        explanation = geo.explain(account, model=shipped)
        assert explanation.explained == "DE"
        assert sign * next(each.value for each in explanation.shap.contributions if each.title == "phone code") > 0.3


def test_evidence_from_a_post_has_its_date_and_link(shipped):
    posts = [
        {"text": "hello", "time": "2025-03-01", "url": "https://posts.example/1"},
        {"text": "hello", "time": "2025-04-19", "url": "https://posts.example/2", "place": "Leipzig, Germany"},
    ]
    explanation = geo.explain(pd.DataFrame({"posts": [posts]}), model=shipped)
    clue = next(each for each in explanation.evidence if each.title == "geotags")
    assert (clue.country, clue.time[:10], clue.url) == ("DE", "2025-04-19", "https://posts.example/2")
    assert "Leipzig" in clue.matched
    assert "2025-04-19 [1]" in str(explanation)
    assert "[1] https://posts.example/2" in str(explanation)
    assert "posts.example" not in str(explanation.anonymous().to_dict())


def test_a_stated_fact_stands_apart_from_shap(shipped):
    account = pd.DataFrame({"bio": ["plants and books"], "location": ["Valencia, España"]})
    stated, silent = geo.explain(account, model=shipped), geo.explain(account[["bio"]], model=shipped)
    assert stated.shap.slots == silent.shap.slots
    fact = stated.adjustments[-1]
    assert (fact.title, fact.countries, fact.probability) == ("stated location", ["ES"], stated.probability)


def test_an_unanswered_account_is_told_why(accounts, shipped, explanations):
    assert "no signal found anything" in explanations["demo_blank_0001"].summary
    assert "below the threshold of 100%" in geo.explain(accounts, "demo_lena_backt", shipped, threshold=1).summary


def test_a_correction_is_shown_beside_the_models_own_view(accounts, shipped):
    overrides = pd.DataFrame({"account": ["demo_lena_backt"], "country": ["AT"], "note": ["moved in May"]})
    explanation = geo.explain(accounts, "demo_lena_backt", shipped, overrides=overrides)
    assert (explanation.prediction, explanation.explained) == ("AT", "DE")
    assert explanation.summary.startswith("Austria, by a manual correction (moved in May)")


def test_a_voting_model_shows_its_votes(accounts, labelled_profiles, tmp_path):
    model = geo.train(labelled_profiles, method="voting")
    explanation = geo.explain(accounts, "demo_lena_backt", model)
    assert_agrees(explanation, geo.predict(accounts, model).iloc[0])
    assert explanation.shap is None
    assert ("phone code", "DE") in [(vote.title, vote.country) for vote in explanation.votes]
    explanation.save_picture(tmp_path / "votes.svg")
    assert "votes for Germany" in (tmp_path / "votes.svg").read_text(encoding="utf-8")
