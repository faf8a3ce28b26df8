"""The paper's classes, baselines, features and metrics, and that no post's likes reach back. All posts are invented."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import accuracy_score, balanced_accuracy_score, f1_score

from geo.popularity.post_lift import evaluation, reading
from geo.popularity.post_lift.history import History
from geo.popularity.post_lift.model import METHODS, train
from geo.popularity.post_lift.paper import PaperFeatures


def history_of(frame, k=50, delta=0.0):
    return History(reading.read(frame, {})[0], k, delta)


def daily(likes, **columns):
    return pd.DataFrame({"time": pd.date_range("2024-01-01 18:00", periods=len(likes)), "likes": likes, **columns})


def paper_columns(frame, training=None):
    training = np.ones(len(frame), bool) if training is None else np.array(training)
    return PaperFeatures.fit(history_of(frame), training)[1]


@pytest.mark.parametrize(("delta", "popular"), [(0, [False, True, True]), (0.1, [False, False, True])])
def test_popular_is_strictly_above_the_mean_of_the_k_posts_before(delta, popular):
    history = history_of(daily([10, 30, 20, 26, 100]), k=2, delta=delta)
    assert history.ready.tolist() == [False, False, True, True, True]
    assert history.threshold[2:] == pytest.approx(np.array([20, 25, 23]) * (1 + delta))
    assert history.popular[2:].tolist() == popular


def test_the_average_passes_over_drafts_other_accounts_and_repeated_rows():
    frame = daily([1000, 1000, 10, None, 30, None], account=list("aabbbb"))
    history = history_of(pd.concat([frame, frame.iloc[[4]]]).iloc[::-1], k=2)
    assert history.ready.tolist() == [False] * 5 + [True]
    assert history.threshold[-1] == 20


def test_baselines_repeat_the_last_three_classes_and_their_majority():
    baselines = history_of(daily([5, 9, 1, 7, 2, 3]), k=1).baselines()
    assert [classes[4] for classes in baselines.values()] == [True, False, True, True]
    assert [classes[5] for classes in baselines.values()] == [False, True, False, False]


def test_metrics_agree_with_scikit_learn():
    actual, predicted = np.random.default_rng(0).random((2, 200)) < [[0.3], [0.6]]
    expected = accuracy_score, balanced_accuracy_score, lambda *both: f1_score(*both, average="weighted")
    assert list(evaluation.metrics(actual, predicted).values()) == pytest.approx(
        [100 * metric(actual, predicted) for metric in expected]
    )


def test_the_papers_features():
    caption = "What a wonderful day 🐶 ❤ with @demo_ben #sun"
    columns = paper_columns(daily(range(61), caption=caption, is_video=True, followers=900))
    last = {name: column[-1] for name, column in columns.items()}
    averages = [last[f"recent likes: average of {count}"] for count in (5, 10, 15, 20, 30, 50)]
    assert averages == [57, 54.5, 52, 49.5, 44.5, 34.5]
    assert [last[f"recent likes: {lag} back"] for lag in range(1, 6)] == [59, 58, 57, 56, 55]
    # Friday 1 March, in spring.
    assert [last[name] for name in ("time of day: hour", "date: weekday", "date: month", "date: season")] == [
        18,
        5,
        3,
        1,
    ]
    assert [last[name] for name in ("caption length: words", "mentions: count", "hashtags: count")] == [9, 1, 1]
    assert (last["format: video"], last["account size: followers"]) == (True, 900)
    emoji = {name.removeprefix("emoji: "): value for name, value in last.items() if name.startswith("emoji")}
    assert len(emoji) == 10
    assert {group for group, present in emoji.items() if present} == {"pet", "love"}


def test_sentiment_leaves_out_hashtags_and_mentions():
    frame = daily([1, 1, 1], caption=["so wonderful", "so awful", "so #wonderful @happy"])
    assert np.sign(paper_columns(frame)["sentiment: score"]).tolist() == [1, -1, 0]


def test_hashtag_levels_are_logarithmic_and_come_from_training_posts():
    captions = ["#common"] * 100 + ["#middling"] * 11 + ["#rare"] + ["#later"] * 50
    columns = paper_columns(daily([1] * 162, caption=captions), training=np.arange(162) < 112)
    levels = np.array([columns[f"hashtags: level {level}"] for level in range(1, 11)]).T
    assert [(np.flatnonzero(levels[post]) + 1).tolist() for post in (0, 100, 111, 112)] == [[10], [6], [1], []]


def test_the_splits(instagram):
    history = history_of(instagram)
    held = evaluation.latest(history)
    assert history.depth[held].tolist() == list(range(112, 119)) * 4
    classed = history.ready & history.posts.known
    drawn = evaluation.stratified(history, np.random.default_rng(0))
    assert drawn.sum() == pytest.approx(classed.sum() / 10, abs=1)
    assert history.popular[drawn].mean() == pytest.approx(history.popular[classed].mean(), abs=0.02)


@pytest.mark.parametrize("method", METHODS)
def test_held_out_likes_reach_neither_the_model_nor_their_own_features(instagram, method):
    history = history_of(instagram)
    held = evaluation.latest(history)
    instagram.loc[history.posts.frame["row"].filter(held), "likes"] *= 50
    first = held & (history.depth == history.depth[held].min())
    (model, columns), (other, changed) = (train(method, one, ~held) for one in (history, history_of(instagram)))
    assert model.trees.save_raw() == other.trees.save_raw()
    assert model.probability(columns, first).tolist() == other.probability(changed, first).tolist()
    assert model.probability(columns, held).tolist() != other.probability(changed, held).tolist()


@pytest.mark.parametrize(("method", "rounds", "link"), [("xgb-ip", 750, expit), ("rf-ip", 1, np.asarray)])
def test_750_trees_of_depth_5_whose_shap_values_add_up(instagram, method, rounds, link):
    history = history_of(instagram)
    model, columns = train(method, history, history.posts.known)
    trees = model.trees.get_dump()
    assert (len(trees), model.trees.num_boosted_rounds()) == (750, rounds)
    assert max(line.count("\t") for tree in trees for line in tree.splitlines()) == 5
    if method == "xgb-ip":
        settings = json.loads(model.trees.save_config())["learner"]["gradient_booster"]["tree_train_param"]
        assert float(settings["eta"]) == pytest.approx(0.1)
    drafts = ~history.posts.known
    total = model.effects(columns, drafts).to_numpy().sum(axis=1)
    assert link(total) == pytest.approx(model.probability(columns, drafts), abs=1e-4)
