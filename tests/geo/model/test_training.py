import numpy as np
import pandas as pd
import pytest

import geo
from extractors.core.countries import CODES, POSITION
from extractors.mix import INSTAGRAM
from geo.model.population import WEIGHT_CAP, estimate_mix, read_population, share_weights
from geo.model.voting import TIE_BREAKER


@pytest.fixture(scope="module")
def labelled(labelled_profiles):
    return labelled_profiles.dropna(subset="country").drop(columns="location")


def test_two_hundred_rows_train_a_usable_model(labelled):
    shuffled = labelled.sample(frac=1, random_state=0)
    figures = geo.evaluate(shuffled[200:], geo.train(shuffled[:200]))
    assert figures["accuracy_all_answered"] > 0.7


def test_a_country_never_seen_in_training_can_be_predicted(labelled, small_model):
    assert "IS" not in set(labelled["country"])
    frame = pd.DataFrame({"bio": ["Based in Reykjavik, Iceland 🇮🇸 +354 555 0134"]})
    assert geo.predict(frame, small_model)["best_guess"].tolist() == ["IS"]


def test_training_is_seeded_and_leaves_no_files(labelled_profiles, small_model_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    geo.train(labelled_profiles).save("again")
    assert [path.name for path in tmp_path.iterdir()] == ["again"]
    assert (tmp_path / "again/model.json").read_text() == (small_model_folder / "model.json").read_text()


def test_voting_weights_are_log_odds_and_never_negative():
    # The flag is right nine times in ten; the domain always names the wrong country.
    rows = [
        {
            "bio": f"{row} {'🇩🇪🇫🇷'[2 * ((row % 2) ^ (row % 20 < 2)) :][:2]}",
            "url": "demo.it",
            "country": ("DE", "FR")[row % 2],
        }
        for row in range(1000)
    ]
    model = geo.train(pd.DataFrame(rows), method="voting", signals="flag,domain", population={"DE": 1, "FR": 1})
    assert model.voting.weights == {"flag": pytest.approx(np.log(9), abs=0.15), "domain": TIE_BREAKER}
    answer = geo.predict(pd.DataFrame([{"bio": "🇩🇪", "url": "demo.it"}]), model, population={"DE": 1, "FR": 1}).iloc[0]
    assert (answer["best_guess"], answer["probability"]) == ("DE", pytest.approx(0.9, abs=0.06))


def test_the_language_detector_is_remembered(labelled, tmp_path):
    geo.train(labelled[:120], signals="language", language_detector="langdetect", method="voting").save(tmp_path / "m")
    assert geo.load_model(tmp_path / "m").extractors[0].detector == "langdetect"


def test_truth_comes_from_the_linked_account(labelled):
    bloggers = labelled.drop(columns="country").assign(twitter="https://x.com/" + labelled["account"].str.upper())
    model = geo.train(bloggers, truth=labelled[["account", "country"]], on="twitter", method="voting")
    assert model.sources[0].accounts == geo.train(labelled, method="voting").sources[0].accounts


def test_follows_teach_the_audience_signal(labelled):
    follower = labelled.groupby("country")["account"].shift()
    follows = pd.DataFrame({"account": labelled["account"], "follower": follower}).dropna()
    assert geo.train(labelled, follows=follows, method="voting").voting.weights["audience"] > 0.5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame[:20], "only 20 accounts"),
        (lambda frame: frame.assign(country="DE"), "at least two countries"),
        (lambda frame: frame.assign(country=None), "label-twitter"),
    ],
)
def test_unusable_truth_is_named(labelled, change, message):
    with pytest.raises(geo.GeoError, match=message):
        geo.train(change(labelled))


def test_share_weights_are_the_ratio_within_a_cap():
    weights = share_weights(np.array([0.4, 0.3, 0.3]), np.array([0.8, 0.199, 0.001]))
    assert weights == pytest.approx([0.5, 0.3 / 0.199, WEIGHT_CAP])


def test_the_mix_of_clear_accounts_is_recovered():
    probabilities = np.eye(len(CODES))[[POSITION["NZ"]] * 3000 + [POSITION["FJ"]] * 1000]
    mix = estimate_mix(probabilities, INSTAGRAM)
    assert mix[[POSITION["NZ"], POSITION["FJ"]]] == pytest.approx([0.75, 0.25], abs=0.02)


def test_a_population_file(tmp_path):
    (tmp_path / "mix.csv").write_text("Country;Users\nNA;300\nUK;100\n")
    mix = read_population(tmp_path / "mix.csv")
    assert mix[[POSITION["NA"], POSITION["GB"]]] == pytest.approx([0.75, 0.25], abs=0.01)
    assert mix.min() > 0
    (tmp_path / "mix.csv").write_text("country,users\nDE,5\nNarnia,3\n")
    with pytest.raises(geo.GeoError, match="row 2"):
        read_population(tmp_path / "mix.csv")
