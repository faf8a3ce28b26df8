"""What a page's earlier posts say about the next one. Only posts that have had time to settle are read."""

import numpy as np
from scipy import sparse

from extractors.core.arrays import Floats, Ints
from geo.popularity.post_interactions.terms import compact
from geo.popularity.timeline import Timeline, members

#: A newer post is still gathering interactions, so its final count would not be known at posting time.
SETTLED_HOURS = 24

#: Posts are compared with their page's past in blocks of this many hours, against this many earlier posts.
_BLOCK_HOURS, _COMPARED = 72, 1500
#: A story is forgotten in about a week.
_TOPIC_HOURS = 150
#: The weight of "no different from usual" beside that of similar posts, and of near copies.
_TOPIC_PRIOR, _COPY_PRIOR = 0.1, 0.03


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


def similar_posts(posts: Timeline, words: sparse.csr_array, score: Floats, surprise: Floats) -> Floats:
    """Four columns: the weight of the page's posts on the same topic and of its near copies, and how each did.

    `surprise` is the part of `score` that the model of words did not foresee.
    """
    features = np.zeros((len(posts), 4))
    for page in members(posts.owner):
        hours, own = posts.hours[page], compact(words[page])[1]
        known = np.flatnonzero(~np.isnan(score[page]))
        for block in members((hours // _BLOCK_HOURS).astype(np.int64)):
            start = hours[block[0]] // _BLOCK_HOURS * _BLOCK_HOURS - SETTLED_HOURS
            before, until = np.searchsorted(hours[known], [start, start + _BLOCK_HOURS])
            past, rows = known[max(0, before - _COMPARED) : until], page[block]
            alike = (own[block] @ own[past].T).toarray()
            age = (hours[block, None] - hours[past]).astype(np.float32)
            squared = alike * alike * (age >= SETTLED_HOURS)
            topic, copy = squared * np.exp(-age.clip(0) / _TOPIC_HOURS), squared * squared
            features[rows, 0], features[rows, 1] = topic.sum(axis=1), copy.sum(axis=1)
            features[rows, 2] = topic @ surprise[page[past]] / (features[rows, 0] + _TOPIC_PRIOR)
            features[rows, 3] = copy @ score[page[past]] / (features[rows, 1] + _COPY_PRIOR)
    return features
