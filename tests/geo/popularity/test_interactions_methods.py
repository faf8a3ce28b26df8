"""Trimming, embeddings, the three networks and the score, and that no outcome reaches back. All posts are invented."""

from itertools import islice

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from scipy.stats import median_abs_deviation
from sklearn.metrics import r2_score, root_mean_squared_error

from extractors.core.errors import GeoError
from geo.popularity import store
from geo.popularity.inputs import Rows
from geo.popularity.post_interactions import networks, run
from geo.popularity.post_interactions.embeddings import EMBEDDINGS, Embedding, fit_embedder
from geo.popularity.post_interactions.history import recent_mean
from geo.popularity.post_interactions.model import Holdout, train
from geo.popularity.timeline import Timeline

TEXTS = pl.Series(["red fox runs", "red hen runs http://example.com/a", "old fox naps", "old hen naps"] * 5)


@pytest.fixture
def posts(facebook):
    return run.read(Rows.read(facebook, run.FIELDS))


def inflated(posts, rows):
    return Timeline(posts.frame.with_columns(outcome=posts.frame["outcome"] * np.where(rows, 1.5, 1)))


def test_trimming_is_three_mad_of_each_pages_training_posts(posts):
    holdout = Holdout(inflated(posts, Holdout(posts).test))
    assert holdout.posts.hours[holdout.training.known].max() + 24 <= holdout.posts.hours[holdout.test].min()
    for page in (posts.owner == 0, posts.owner == 1):
        taught = posts.outcome[page & holdout.training.known]
        distance = np.abs(holdout.posts.outcome[page] - np.median(taught))
        assert holdout.usual[page].tolist() == (distance <= 3 * median_abs_deviation(taught, scale="normal")).tolist()
    assert not holdout.usual[holdout.test].all()


def test_scores_are_means_within_pages(posts):
    holdout = Holdout(posts)
    guess = posts.outcome * np.random.default_rng(0).uniform(0.5, 1.5, len(posts))
    pages = [holdout.test & holdout.usual & (posts.owner == page) for page in (0, 1)]
    for name, metric in (("r2", r2_score), ("rmse", root_mean_squared_error)):
        expected = np.mean([metric(posts.outcome[rows], guess[rows]) for rows in pages])
        assert holdout.scores(guess)[name] == pytest.approx(expected)
    assert holdout.scores(holdout.baselines()["page mean"])["r2"] <= 0


def test_a_recent_mean_reads_settled_posts_of_the_same_key():
    keys, hours, values = np.array([0, 0, 0, 0, 1]), np.array([0.0, 10, 24, 40, 99]), np.array([4.0, -2, 9, 9, 9])
    first, second = np.exp(-40 / 50), np.exp(-30 / 50)
    expected = [0, 0, 4 / (1 + np.exp(24 / 50)), (4 * first - 2 * second) / (first + second + 1), 0]
    assert recent_mean(keys, hours, values, memory_hours=50, prior_posts=1) == pytest.approx(expected)


def test_the_default_reads_no_outcome_from_the_last_day_or_later(posts):
    holdout = Holdout(posts)
    (model,) = train(holdout.training, ["boosted"], Embedding(run.DEFAULT_EMBEDDING))
    moment = np.median(posts.hours[holdout.test])
    before, after = (model.predict(one, holdout.test) for one in (posts, inflated(posts, posts.hours >= moment)))
    blind = posts.hours < moment + 24
    assert before[holdout.test & blind].tolist() == after[holdout.test & blind].tolist()
    assert after[holdout.test & ~blind].tolist() != before[holdout.test & ~blind].tolist()


@pytest.mark.usefixtures("with_gensim")
def test_vectors_and_networks_learn_nothing_from_held_out_posts(posts):
    late = Holdout(posts).test
    text = pl.when(pl.Series(late)).then(pl.lit("unheard of")).otherwise("text")
    changed = Timeline(inflated(posts, late).frame.with_columns(text=text))
    first, second = (
        next(train(Holdout(one).training, ["elm"], Embedding("cbow-mean", epochs=2))).learner
        for one in (posts, changed)
    )
    assert "unheard" not in second.encoder.embedder.words
    np.testing.assert_array_equal(first.weights[-1], second.weights[-1])


@pytest.mark.parametrize("name", [name for name in EMBEDDINGS if not name.startswith("file")])
@pytest.mark.usefixtures("with_gensim")
def test_each_embedding_gives_300_numbers_that_survive_saving(name, tmp_path):
    embedder = fit_embedder(Embedding(name, epochs=20), TEXTS)
    assert sorted(embedder.words) == ["fox", "hen", "naps", "old", "red", "runs"]
    vectors = embedder.embed(TEXTS[:4])
    assert vectors.shape == (4, 300)
    assert len(np.unique(vectors, axis=0)) == 4
    store.save(embedder, tmp_path)
    np.testing.assert_array_equal(store.load(tmp_path, type(embedder)).embed(TEXTS[:4]), vectors)


@pytest.mark.usefixtures("with_gensim")
def test_the_embeddings_differ_from_each_other():
    names = [name for name in EMBEDDINGS if not name.startswith("file")]
    vectors = {fit_embedder(Embedding(name, epochs=20), TEXTS).embed(TEXTS[:1]).tobytes() for name in names}
    assert len(vectors) == 8


@pytest.mark.parametrize(("pool", "expected"), [("mean", [2, 1]), ("max", [3, 4])])
@pytest.mark.usefixtures("with_gensim")
def test_a_vector_file_is_pooled_over_known_words(tmp_path, pool, expected):
    (tmp_path / "words.txt").write_text("2 2\nRed 1 4\nfox 3 -2\n")
    embedder = fit_embedder(Embedding(f"file-{pool}", tmp_path / "words.txt"), TEXTS)
    assert embedder.embed(pl.Series(["red FOX runs", "nothing known"])).tolist() == [expected, [0, 0]]


@pytest.mark.usefixtures("with_gensim")
def test_a_bad_vector_file_is_named(tmp_path):
    with pytest.raises(GeoError, match=r"words\.txt: cannot be read"):
        fit_embedder(Embedding("file-mean", tmp_path / "words.txt"), TEXTS)
    (tmp_path / "words.txt").write_text("a,b\n1,2\n")
    with pytest.raises(GeoError, match="not in word2vec's text format"):
        fit_embedder(Embedding("file-mean", tmp_path / "words.txt"), TEXTS)


def test_the_lstm_follows_the_textbook_equations():
    random = np.random.default_rng(0)
    inputs, gates, last = random.normal(size=(3, 2)), random.normal(size=(4 + 2 + 1, 16)), random.normal(size=(5, 1))
    hidden = cell = np.zeros(4)
    for post in inputs:
        forget, admit, candidate, output = np.split(np.concatenate([hidden, post, [1]]) @ gates, 4)
        cell = expit(forget) * cell + expit(admit) * np.tanh(candidate)
        hidden = expit(output) * np.tanh(cell)
    predicted = networks.predict("lstm", [gates, last], inputs, np.array([[0, 1, 2]]))
    assert predicted == pytest.approx(np.append(hidden, 1) @ last, abs=1e-4)


@pytest.mark.parametrize(("kind", "lag"), [("dnn", 0), ("elm", 0), ("lstm", 1)])
def test_each_network_learns_a_bend_and_the_lstm_from_the_post_before(kind, lag):
    inputs = np.random.default_rng(0).normal(size=(2200, 2)).astype(np.float32)
    target = np.roll(np.abs(inputs[:, 0]), lag)
    windows = np.arange(2200)[:, None] + np.arange(-lag, 1)
    taught = np.where(np.arange(2200) < 2000, target, np.nan)
    *_, weights = islice(networks.epochs(kind, [30], 0.0, inputs, taught, windows), 90)
    assert r2_score(target[2000:], networks.predict(kind, weights, inputs, windows[2000:])) > 0.8
