"""The default: boosted trees over a linear model of words, the post's attributes and the page's recent past."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import xgboost
from scipy import sparse

from extractors.core.arrays import Bools, Floats, Ints
from geo.popularity.post_interactions.history import recent_mean, similar_posts
from geo.popularity.post_interactions.scales import Scales
from geo.popularity.store import stored
from geo.popularity.timeline import Timeline
from geo.popularity.words import FOLDS, FoldedRidge, Vocabulary, day_folds

# All settings were chosen on posts before the test period.
TREES = {"eta": 0.04, "max_depth": 6, "subsample": 0.8, "colsample_bytree": 0.6, "min_child_weight": 50, "max_bin": 64}
ROUNDS = 300
RIDGE_PENALTY = 4.0
#: A larger column is penalised less. A page's own words have 1.
_WORD_SCALE, _PAIR_SCALE, _PAGE_SCALE, _CLOCK_SCALE = 0.7, 0.6, 2.0, 0.3
#: Hours over which a page's level is remembered, and the posts' worth of doubt that it has moved at all.
_MEMORIES, _LEVEL_PRIOR = (12, 72, 500), 5
_PAGE_DRIFT, _KIND_DRIFT = (72, 30), (300, 40)


@stored
@dataclass(frozen=True)
class Terms:
    """The columns of the linear model: attributes by page, words, pairs of words, and words by page."""

    words: Vocabulary
    pairs: Vocabulary
    #: The combinations of page and word that training saw, sorted.
    page_words: Ints

    @classmethod
    def fit(cls, posts: Timeline, scales: Scales) -> Self:
        texts = posts.frame["text"]
        words = Vocabulary.fit(texts)
        keys = _page_word_keys(words.matrix(texts).tocoo(), posts.codes("owner", scales.pages))
        return cls(words, Vocabulary.fit(texts, pairs=True), np.unique(keys))

    def matrices(self, posts: Timeline, scales: Scales) -> tuple[sparse.csr_array, ...]:
        """The attributes, everything about the text, and the plain words."""
        page, clock = posts.codes("owner", scales.pages), posts.clock()

        def by_page(values: np.ndarray, size: int, scale: float) -> sparse.csr_array:
            places = (np.arange(len(posts)), page * size + values.astype(np.int64))
            shape = (len(posts), (len(scales.pages) + 1) * size)
            return sparse.csr_array((np.full(len(posts), scale, np.float32), places), shape=shape)

        attributes = [
            by_page(np.zeros(len(posts)), 1, _PAGE_SCALE),
            by_page(posts.codes("kind", scales.kinds), len(scales.kinds) + 1, 1),
            by_page(clock["hour"], 24, _CLOCK_SCALE),
            by_page(clock["weekday"] - 1, 7, _CLOCK_SCALE),
        ]
        words = self.words.matrix(posts.frame["text"])
        cells = words.tocoo()
        keys = _page_word_keys(cells, page)
        seen = np.isin(keys, self.page_words)
        places = (cells.row[seen], np.searchsorted(self.page_words, keys[seen]))
        own_words = sparse.csr_array((cells.data[seen], places), shape=(len(posts), len(self.page_words)))
        text = [words * _WORD_SCALE, self.pairs.matrix(posts.frame["text"]) * _PAIR_SCALE, own_words]
        return sparse.hstack(attributes, "csr"), sparse.hstack(text, "csr"), words


def _page_word_keys(cells: sparse.coo_array, page: Ints) -> Ints:
    return page[cells.row] * cells.shape[1] + cells.col


@stored
@dataclass(frozen=True)
class Linear:
    terms: Terms
    #: One learns from every post on a log scale, the other from the trimmed counts.
    logs: FoldedRidge
    counts: FoldedRidge
    #: The time of the last training post. Posts up to then are scored out of fold.
    until: float

    def features(self, posts: Timeline, scales: Scales, matrices: tuple[sparse.csr_array, ...]) -> xgboost.DMatrix:
        attributes, text, words = matrices
        folds = np.where(posts.hours <= self.until, day_folds(posts.hours), FOLDS)
        columns = []
        for ridge in (self.logs, self.counts):
            parts = ridge.predict(attributes, folds), ridge.predict(text, folds, attributes.shape[1])
            columns += [*parts, parts[0] + parts[1]]
        score = scales.standard_log(posts)
        surprise, count_surprise = score - columns[2], _trimmed(posts, scales) - columns[5]

        page, kind, clock = posts.codes("owner", scales.pages), posts.codes("kind", scales.kinds), posts.clock()
        for keys, values in ((page, surprise), (_page_kinds(posts), surprise), (page, count_surprise)):
            columns += [recent_mean(keys, posts.hours, values, memory, _LEVEL_PRIOR) for memory in _MEMORIES]
        similar = similar_posts(posts, words, kind, score, surprise)
        columns += [*similar.T, similar[:, -1] + columns[2], (scales.median / scales.mad)[page]]
        # Scheduled posts go out on a round minute, and breaking news does not.
        columns += [clock["hour"], clock["weekday"], clock["minute"] % 5, clock["second"], posts.gap(), posts.gap(5)]
        matrix = np.column_stack([page, kind, *columns, *posts.marks().values()]).astype(np.float32)
        types = ["c", "c"] + ["q"] * (matrix.shape[1] - 2)
        return xgboost.DMatrix(matrix, feature_types=types, enable_categorical=True)


def _trimmed(posts: Timeline, scales: Scales) -> Floats:
    return np.where(scales.usual(posts), scales.standard(posts), np.nan)


def _page_kinds(posts: Timeline) -> Ints:
    kind = posts.frame["kind"].rank("dense").to_numpy().astype(np.int64)
    return posts.owner * (kind.max() + 1) + kind


def follow_drift(posts: Timeline, scales: Scales, predicted: Floats) -> Floats:
    """Add the recent error on the page, then on its posts of that type: trees cannot reach a level they never saw."""
    actual = _trimmed(posts, scales)
    for keys, (memory, prior) in ((posts.owner, _PAGE_DRIFT), (_page_kinds(posts), _KIND_DRIFT)):
        predicted = predicted + recent_mean(keys, posts.hours, actual - predicted, memory, prior)
    return predicted


@stored
@dataclass(frozen=True)
class Boosted:
    linear: Linear
    trees: xgboost.Booster

    @classmethod
    def fit(cls, posts: Timeline, scales: Scales) -> Self:
        terms = Terms.fit(posts, scales)
        matrices = terms.matrices(posts, scales)
        design, folds, usual = sparse.hstack(matrices[:2], "csr"), day_folds(posts.hours), scales.usual(posts)
        target = scales.standard(posts)[usual]
        logs = FoldedRidge.fit(design, scales.standard_log(posts), folds, RIDGE_PENALTY)
        counts = FoldedRidge.fit(design[usual], target, folds[usual], RIDGE_PENALTY)
        linear = Linear(terms, logs, counts, float(posts.hours.max()))

        examples = linear.features(posts, scales, matrices).slice(np.flatnonzero(usual))
        # Pages count equally, as they do in the score.
        weight = 1 / np.bincount(posts.owner)[posts.owner[usual]]
        examples.set_info(label=target, weight=weight / weight.mean())
        return cls(linear, xgboost.train(TREES, examples, ROUNDS))

    def predict(self, posts: Timeline, scales: Scales, wanted: Bools) -> Floats:
        features = self.linear.features(posts, scales, self.linear.terms.matrices(posts, scales))
        return follow_drift(posts, scales, self.trees.predict(features))[wanted]
