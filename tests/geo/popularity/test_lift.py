"""`geo.popularity.lift`, on invented posts."""

import json

import numpy as np
import pandas as pd
import pytest

from extractors.core.errors import GeoError
from geo import popularity
from geo.popularity.post_lift import model

ADDED = ["probability", "likes_to_beat", "helps", "hurts"]


def test_it_beats_every_baseline_where_captions_matter(results):
    scores = results["lift"].scores.set_index("method")["balanced_accuracy"]
    assert scores.index.tolist() == ["relative", "baseline 1", "baseline 2", "baseline 3", "baseline 4"]
    assert scores["relative"] > scores.drop("relative").max() + 10


def test_it_finds_nothing_in_noise():
    random, count = np.random.default_rng(0), 3000
    frame = pd.DataFrame(
        {
            "account": np.arange(count) % 10,
            "time": pd.date_range("2024-01-01", periods=count, freq="h"),
            "likes": random.integers(100, 200, count),
            "caption": [" ".join(f"w{word}" for word in words) for words in random.integers(500, size=(count, 5))],
        }
    )
    assert popularity.lift(frame).scores["balanced_accuracy"][0] == pytest.approx(50, abs=8)


def test_drafts_come_back_with_the_callers_index_and_reasons(results, instagram):
    past = instagram.query("account == 'demo_ana'").dropna(subset="likes")
    captions = ["Meet our new puppy 🐶 #dogs", "Use my code for a discount @demo_shop #ad"]
    drafts = pd.DataFrame({"account": "demo_ana", "time": "2024-05-01 12:00", "caption": captions}, ["dog", "ad"])
    frame = pd.concat([drafts, past])
    before = frame.copy()
    predicted = popularity.lift(frame, model=results["lift"].model).predictions
    pd.testing.assert_frame_equal(frame, before)
    assert predicted.columns.tolist() == [*frame.columns, *ADDED]
    assert predicted["probability"]["dog"] > 0.8 > 0.2 > predicted["probability"]["ad"]
    assert predicted["likes_to_beat"].tolist() == [round(past["likes"].tail(50).mean(), 1)] * 2
    assert "wording +" in predicted["helps"]["dog"]
    assert "wording -" in predicted["hurts"]["ad"]


def test_a_draft_with_a_short_past_is_left_empty_and_counted(results, instagram):
    result = popularity.lift(instagram.iloc[100:], model=results["lift"].model)
    assert result.predictions["probability"].isna().tolist() == [True, False, False, False]
    assert "3 predicted; 1 left empty" in result.summary


def test_monte_carlo_gives_the_papers_table(instagram, monkeypatch):
    monkeypatch.setitem(model.SETTINGS, "xgb-ip", model.SETTINGS["xgb-ip"] | {"n_estimators": 10})
    scores = popularity.lift(instagram, method="xgb-ip", monte_carlo=2).scores
    assert scores.columns.tolist() == ["k", "delta", "method", "accuracy", "balanced_accuracy", "f1"]
    assert scores.groupby(["k", "delta"]).size().to_dict() == {
        (k, delta): 5 for k in (10, 30, 50) for delta in (0, 0.05, 0.1, 0.15)
    }
    means = scores.groupby("method")["balanced_accuracy"].mean()
    assert means["xgb-ip"] > means["baseline 1"] + 10


def apify(frame):
    return [
        {
            "type": "Video" if post.is_video else "Image",
            "shortCode": f"B{post.Index}",
            "caption": post.caption,
            "timestamp": pd.Timestamp(post.time).isoformat() + "Z",
            "likesCount": int(post.likes),
            "ownerUsername": post.account,
        }
        for post in frame.itertuples()
    ]


def apify_profiles(frame):
    return [
        {"username": name, "followersCount": 9, "latestPosts": apify(own)} for name, own in frame.groupby("account")
    ]


@pytest.mark.parametrize("export", [apify, apify_profiles])
def test_an_export_and_a_table_of_drafts_give_what_one_table_does(results, instagram, tmp_path, export):
    known = instagram["likes"].notna()
    # Apify writes -1 where the owner hides the count.
    hidden = instagram.iloc[[110]].assign(time="2024-04-20 01:00", likes=-1).set_axis([999])
    (tmp_path / "export.json").write_text(json.dumps(export(pd.concat([instagram[known], hidden]))))
    instagram[~known].drop(columns="likes").to_csv(tmp_path / "drafts.csv", index=False)
    files = [tmp_path / "export.json", tmp_path / "drafts.csv"]
    predicted = popularity.lift(files, model=results["lift"].model).predictions
    assert predicted["likes_to_beat"].tolist()[1:] == results["lift"].predictions["likes_to_beat"].tolist()
    assert predicted["probability"].tolist()[2:] == results["lift"].predictions["probability"].tolist()[1:]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (slice(0, 60), {}, "too little history: training needs 30 posts .* follow 50 more .* has 10;"),
        (slice(None), {"delta": 10}, "no post beats its moving average by 1000%"),
        (slice(0, 0), {}, "no rows"),
        (slice(None), {"k": 0}, "k is from 1 to 200"),
        (slice(None), {"monte_carlo": -1}, "a number of runs"),
        (slice(None), {"delta": -0.1}, "delta a share of 0 or more"),
        (slice(None), {"method": "svm"}, "no method .svm.; choose from relative"),
    ],
)
def test_refusals(instagram, rows, options, message):
    with pytest.raises(GeoError, match=message):
        popularity.lift(instagram[rows], **options)


def test_a_saved_model_answers_only_its_own_question(results, instagram):
    with pytest.raises(GeoError, match="answers for k 50 and delta 0"):
        popularity.lift(instagram, k=10, model=results["lift"].model)
    with pytest.raises(GeoError, match="no draft follows 50 posts"):
        popularity.lift(instagram[100:120], model=results["lift"].model)


@pytest.mark.parametrize("spelling", [("1.0", "0.0"), ("GraphVideo", "GraphImage"), ("REELS", ""), ("igtv", "Photo")])
def test_a_format_is_read_however_it_is_spelled(results, instagram, spelling):
    instagram["is_video"] = instagram["is_video"].map(dict(zip((True, False), spelling, strict=True)))
    predicted = popularity.lift(instagram, model=results["lift"].model).predictions
    assert predicted["probability"].tolist() == results["lift"].predictions["probability"].tolist()


def test_a_carousel_draft_matches_an_exports_sidecars(results, instagram):
    def probability(past):
        kinds = instagram["is_video"].map({True: past, False: "Image"}).where(instagram["likes"].notna(), "carousel")
        predicted = popularity.lift(instagram.assign(is_video=kinds), model=results["lift"].model).predictions
        return predicted["probability"].tolist()

    assert probability("Sidecar") == probability("CAROUSEL_ALBUM") == probability("carousel") != probability("story")


def test_monte_carlo_says_when_the_accounts_are_too_short_for_its_table(instagram):
    result = popularity.lift(instagram.groupby("account").head(9), k=1, monte_carlo=1)
    assert result.evaluation.method.startswith("Not scored: too few posts follow 10 others")
