"""The default's features: the post set against its own account's past, so that one model serves every size."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from extractors.core.arrays import Bools, Floats
from geo.popularity.post_lift.history import History
from geo.popularity.store import stored
from geo.popularity.words import FoldedRidge, Vocabulary, day_folds

RIDGE_PENALTY = 8.0
#: Keeps a very steady account from making small changes look huge; in log likes.
_LEAST_SPREAD = 0.2
_LARGEST_SURPRISE = 3
#: Each older post of the same format counts this much of the next.
_FADING = 0.85
#: How many posts' worth of "no different from usual" a weighted mean starts from.
_PRIOR, _WEAK_PRIOR = 1.0, 0.3
_THEMES = {
    "characters": "caption length",
    "lines": "caption length",
    "mentions": "mentions",
    "hashtags": "hashtags",
    "emoji": "emoji",
    "digits": "wording",
    "questions": "wording",
    "exclamations": "wording",
}


class _Past:
    """Earlier posts' log likes, measured from the number this post has to beat."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.logs = np.log1p(history.likes) - np.log1p(history.threshold)[:, None]
        self.level = self.mean(self.logs)
        self.centred = np.nan_to_num(self.logs - self.level[:, None])
        self.spread = np.sqrt(self.mean(self.centred**2))
        kind = history.posts.frame["kind"].rank("dense").to_numpy()
        self.same_format = history.past(kind) == kind[:, None]

    def mean(self, values: np.ndarray, weights: np.ndarray | float = 1.0, prior: float = 1e-9) -> Floats:
        weights = np.nan_to_num(weights * self.history.present[:, : values.shape[1]])
        return (weights * np.nan_to_num(values)).sum(axis=1) / (weights.sum(axis=1) + prior)

    def effect(self, weights: np.ndarray, prior: float = _PRIOR) -> Floats:
        """How far from the account's usual the posts that these weights pick out were."""
        return self.mean(self.centred, weights, prior)


@stored
@dataclass(frozen=True)
class RelativeFeatures:
    vocabulary: Vocabulary
    #: What each word adds to a post of any account, beyond its format.
    wording: FoldedRidge

    @classmethod
    def fit(cls, history: History, training: Bools) -> tuple[Self, dict[str, Floats]]:
        posts, past = history.posts, _Past(history)
        vocabulary = Vocabulary.fit(posts.frame["text"].filter(training))
        words, folds = vocabulary.matrix(posts.frame["text"]), day_folds(posts.hours)
        expected = np.log1p(history.threshold) + past.level + past.effect(past.same_format)
        surprise = (np.log1p(posts.outcome) - expected) / (past.spread + _LEAST_SPREAD)
        target = surprise.clip(-_LARGEST_SURPRISE, _LARGEST_SURPRISE)
        wording = FoldedRidge.fit(words[training], target[training], folds[training], RIDGE_PENALTY)
        score = np.where(training, wording.predict(words, folds), wording.predict(words))
        return cls(vocabulary, wording), _columns(past, words, score)

    def columns(self, history: History) -> dict[str, Floats]:
        words = self.vocabulary.matrix(history.posts.frame["text"])
        return _columns(_Past(history), words, self.wording.predict(words))


def _columns(past: _Past, words: sparse.csr_array, wording: Floats) -> dict[str, Floats]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "All-NaN slice")
        columns = _likes(past) | _format(past) | _timing(past) | _marks(past) | _likeness(past, words)
    return columns | {"wording: across accounts": wording}


def _likes(past: _Past) -> dict[str, Floats]:
    windows = (5, 10, 20, past.logs.shape[1])
    return {
        **{f"recent likes: {lag + 1} back": past.logs[:, lag] for lag in range(5)},
        **{f"recent likes: mean of {n}": past.mean(past.logs[:, :n]) for n in windows},
        **{f"recent likes: share above in {n}": past.mean(past.logs[:, :n] > 0) for n in windows},
        "recent likes: median": np.nanmedian(past.logs, axis=1),
        "recent likes: spread": past.spread,
        "recent likes: posts known": past.history.present.sum(axis=1, dtype=float),
        "account size: log likes": np.log1p(past.history.threshold),
    }


def _format(past: _Past) -> dict[str, Floats]:
    same, lately = past.same_format, _FADING ** np.arange(past.logs.shape[1])
    return {
        "format: video": (past.history.posts.frame["kind"] == "video").to_numpy(),
        "format: effect": past.effect(same),
        "format: level": past.level + past.effect(same),
        "format: level lately": past.level + past.effect(same * lately, _WEAK_PRIOR),
        "format: share above": past.mean(past.logs > 0, same, _PRIOR),
    }


def _timing(past: _Past) -> dict[str, Floats]:
    posts = past.history.posts
    age, gap = posts.hours[:, None] - past.history.past(posts.hours), posts.gap()
    return {
        "time since last post: gap": gap,
        "time since last post: against usual": gap - np.nanmedian(past.history.past(gap), axis=1),
        "time since last post: posts in a day": (age < 24).sum(axis=1, dtype=float),
        "recent likes: last day": past.effect(np.exp(-age / 24), _WEAK_PRIOR),
        "time of day: hour": posts.hours % 24,
        "time of day: effect": past.effect(np.exp(2 * np.cos(age * 2 * np.pi / 24) - 2)),
        "date: weekday": posts.clock()["weekday"],
    }


def _marks(past: _Past) -> dict[str, Floats]:
    columns, marks = {}, past.history.posts.marks()
    for mark, theme in _THEMES.items():
        value = np.log1p(marks[mark])
        earlier = past.history.past(value)
        usual = past.mean(earlier)
        earlier = np.nan_to_num(earlier - usual[:, None])
        slope = (earlier * past.centred).sum(axis=1) / ((earlier**2).sum(axis=1) + 3 * _PRIOR)
        columns[f"{theme}: {mark}"] = value
        columns[f"{theme}: {mark} against usual"] = value - usual
        columns[f"{theme}: effect of {mark}"] = (value - usual) * slope
    return columns


def _likeness(past: _Past, words: sparse.csr_array) -> dict[str, Floats]:
    history = past.history
    alike = np.column_stack([words.multiply(words[earlier]).sum(axis=1) for earlier in history.earlier.T])
    alike = alike * history.present
    closest = past.effect(alike**2, _WEAK_PRIOR / 10)
    return {
        "similar captions: effect": past.effect(alike, _WEAK_PRIOR),
        "similar captions: effect of the closest": closest,
        "similar captions: level": past.level + closest,
        "similar captions: likes of the closest": past.logs[np.arange(len(alike)), alike.argmax(axis=1)],
        "similar captions: highest likeness": alike.max(axis=1),
        "similar captions: mean likeness": past.mean(alike),
    }
