"""The default: boosted trees over a linear model of words, the post's attributes and the page's recent past."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import xgboost
from scipy import sparse

from extractors.core.arrays import Bools, Floats, Hashes, HashIndex, Ints
from geo.popularity.post_interactions.history import recent_mean, similar_posts
from geo.popularity.post_interactions.online import Online
from geo.popularity.post_interactions.scales import Scales
from geo.popularity.post_interactions.terms import Terms, count_terms, post_keys
from geo.popularity.store import stored
from geo.popularity.timeline import Timeline

# All settings were chosen on posts before the test period.
TREES = {"eta": 0.05, "max_depth": 6, "subsample": 0.8, "colsample_bytree": 0.6, "min_child_weight": 50, "max_bin": 64}
ROUNDS = 250
#: Hours over which a page's level is remembered, and the posts' worth of doubt that it has moved at all.
_MEMORIES, _LEVEL_PRIOR = (12, 72, 500), 5
_PAGE_DRIFT, _KIND_DRIFT = (100, 50), (300, 60)


def _targets(posts: Timeline, scales: Scales) -> Floats:
    """Every post teaches on a log scale, and those that trimming keeps teach as counts too."""
    return np.column_stack([scales.standard_log(posts), _trimmed(posts, scales)])


def _features(posts: Timeline, scales: Scales, words: sparse.csr_array, linear: Floats) -> Floats:
    """`linear` has the linear model's scores by post, part and target."""
    targets, expected = _targets(posts, scales), linear.sum(axis=1)
    surprise, count_surprise = (targets - expected).T
    page, kind, clock = posts.codes("owner", scales.pages), posts.codes("kind", scales.kinds), posts.clock()

    columns = [page, kind, *linear.reshape(len(posts), -1).T, *expected.T]
    for keys, values in ((page, surprise), (_page_kinds(posts), surprise), (page, count_surprise)):
        columns += [recent_mean(keys, posts.hours, values, memory, _LEVEL_PRIOR) for memory in _MEMORIES]
    similar = similar_posts(posts, words, targets[:, 0], surprise)
    columns += [*similar.T, (scales.median / scales.mad)[page]]
    # Scheduled posts go out on a round minute, and breaking news does not.
    columns += [clock["hour"], clock["weekday"], clock["minute"] % 5, clock["second"], posts.gap(), posts.gap(5)]
    return np.column_stack([*columns, *posts.marks().values()]).astype(np.float32)


def _examples(features: Floats) -> xgboost.DMatrix:
    types = ["c", "c"] + ["q"] * (features.shape[1] - 2)
    return xgboost.DMatrix(features, feature_types=types, enable_categorical=True)


def _powers(values: Floats) -> Floats:
    return np.vander(values.astype(float), 3)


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
    terms: Terms
    linear: Online
    #: Each training post's key, sorted, and the scores it had before the linear model learnt from it.
    keys: Hashes
    first_scores: Floats
    #: Trees for each of the two targets, and the parabola that turns the first into the second. They are averaged.
    trees: list[xgboost.Booster]
    parabola: Floats

    @classmethod
    def fit(cls, posts: Timeline, scales: Scales) -> Self:
        counts = count_terms(posts.frame["text"])
        terms, targets = Terms.fit(counts), _targets(posts, scales)
        *parts, words = terms.matrices(posts, counts)
        scores, linear = Online.blank(targets.shape[1]).follow(parts, posts.hours, targets)

        examples, usual = _examples(_features(posts, scales, words, scores)), scales.usual(posts)
        # Pages count equally, as they do in the score.
        weight = 1 / np.bincount(posts.owner)[posts.owner]
        examples.set_weight(weight / weight.mean())
        trees = []
        for target in targets.T:
            taught = np.flatnonzero(~np.isnan(target))
            lesson = examples.slice(taught)
            lesson.set_label(target[taught])
            trees.append(xgboost.train(TREES, lesson, ROUNDS))
        parabola = np.linalg.lstsq(_powers(trees[0].predict(examples)[usual]), targets[usual, 1])[0]
        keys, first = np.unique(post_keys(posts), return_index=True)
        return cls(terms, linear, keys, scores[first], trees, parabola)

    def predict(self, posts: Timeline, scales: Scales, wanted: Bools) -> Floats:
        """The linear model goes on learning, for this call, from the outcomes that are new to it."""
        *parts, words = self.terms.matrices(posts, count_terms(posts.frame["text"]))
        learnt, places = HashIndex(self.keys).find(post_keys(posts))
        targets = _targets(posts, scales)
        targets[learnt] = np.nan
        scores, _ = self.linear.follow(parts, posts.hours, targets)
        scores[learnt] = self.first_scores[places]
        examples = _examples(_features(posts, scales, words, scores))
        logs, trimmed = (trees.predict(examples) for trees in self.trees)
        return follow_drift(posts, scales, (_powers(logs) @ self.parabola + trimmed) / 2)[wanted]
