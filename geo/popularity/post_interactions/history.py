"""What a page's earlier posts say about the next one. Only posts that have had time to settle are read."""

import numpy as np
from scipy import linalg, sparse

from extractors.core.arrays import Floats, Ints
from geo.popularity.timeline import Timeline, members

#: A newer post is still gathering interactions, so its final count would not be known at posting time.
SETTLED_HOURS = 24

#: Posts are compared with their page's past in blocks of this many hours, against this many earlier posts.
_BLOCK_HOURS, _COMPARED, _REGRESSED = 72, 1500, 600
#: A story is forgotten in about a week.
_TOPIC_HOURS = 150
#: The weight of "no different from usual" beside that of similar posts, and of near copies.
_TOPIC_PRIOR, _COPY_PRIOR = 0.1, 0.03
#: The local regression's covariances: page level, same type and same words, and the noise of one post.
_LEVEL, _KIND, _WORDS, _NOISE = 0.5, 0.65, 0.8, 2.0
#: The share of a likeness that fades with time.
_FADING = 0.4


def recent_mean(keys: Ints, hours: Floats, values: Floats, memory_hours: float, prior_posts: float) -> Floats:
    """The mean of earlier values with the same key, fading with age and shrunk to 0. NaN is no value."""
    means = np.zeros(len(keys))
    for group in members(keys):
        clock = (hours[group] - hours[group[0]]) / memory_hours
        settled = np.searchsorted(hours[group], hours[group] - SETTLED_HOURS, side="right")
        present = np.nan_to_num(values[group])
        parts = np.stack([present.clip(0), (-present).clip(0), ~np.isnan(values[group])])
        # Summed as logarithms, since the fading weights of a long history overflow.
        with np.errstate(divide="ignore"):
            sums = np.logaddexp.accumulate(np.log(parts) + clock, axis=1)
        above, below, weight = np.exp(np.pad(sums, ((0, 0), (1, 0)), constant_values=-np.inf)[:, settled] - clock)
        means[group] = (above - below) / (weight + prior_posts)
    return means


def similar_posts(posts: Timeline, words: sparse.csr_array, kind: Ints, score: Floats, surprise: Floats) -> Floats:
    """Five columns: how posts on the same topic and near copies did, the weight of each, and a local regression.

    `surprise` is the part of `score` that the model of words did not foresee.
    """
    features = np.zeros((len(posts), 5))
    for page in members(posts.owner):
        known = page[~np.isnan(score[page])]
        for block in members((posts.hours[page] // _BLOCK_HOURS).astype(np.int64)):
            rows = page[block]
            start = posts.hours[rows[0]] // _BLOCK_HOURS * _BLOCK_HOURS - SETTLED_HOURS
            before, until = np.searchsorted(posts.hours[known], [start, start + _BLOCK_HOURS])
            past = known[max(0, before - _COMPARED) : until]
            alike = (words[rows] @ words[past].T).toarray()
            age = (posts.hours[rows, None] - posts.hours[past]).astype(np.float32)
            squared = alike * alike * (age >= SETTLED_HOURS)
            topic, copy = squared * np.exp(-age.clip(0) / _TOPIC_HOURS), squared * squared
            features[rows, 0], features[rows, 1] = topic.sum(axis=1), copy.sum(axis=1)
            features[rows, 2] = topic @ surprise[past] / (features[rows, 0] + _TOPIC_PRIOR)
            features[rows, 3] = copy @ score[past] / (features[rows, 1] + _COPY_PRIOR)
            if before:
                recent = known[max(0, before - _REGRESSED) : before]
                features[rows, 4] = _regress(recent, rows, posts.hours, words, kind, surprise)
    return features


def _regress(past: Ints, rows: Ints, hours: Floats, words: sparse.csr_array, kind: Ints, values: Floats) -> Floats:
    """A Gaussian process: it shares the credit among past posts that resemble each other, which a mean cannot."""
    both = np.concatenate([past, rows])
    clock = (hours[both] - hours[rows[0]]).astype(np.float32)
    kernel = _WORDS * (words[both] @ words[past].T).toarray() + np.float32(_KIND) * (kind[both, None] == kind[past])
    kernel *= 1 - _FADING + _FADING * np.exp(-np.abs(clock[:, None] - clock[: len(past)]) / _TOPIC_HOURS)
    kernel += _LEVEL
    among_past = kernel[: len(past)] + _NOISE * np.eye(len(past), dtype=np.float32)
    factor = linalg.cho_factor(among_past, overwrite_a=True, check_finite=False)
    return kernel[len(past) :] @ linalg.cho_solve(factor, values[past].astype(np.float32), check_finite=False)
