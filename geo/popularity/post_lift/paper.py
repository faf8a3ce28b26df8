"""The paper's features. A name is `theme: detail`, and explanations add up each theme."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Self

import numpy as np
import polars as pl

from extractors.core.arrays import Bools, Floats
from geo.popularity.post_lift.history import History
from geo.popularity.store import stored

AVERAGES = (5, 10, 15, 20, 30, 50)
LAST_POSTS = 5
HASHTAG_LEVELS = 10
_TAGGED = re.compile(r"\B[#@]\w+(?:\.\w+)*")


@cache
def _emoji_groups() -> dict[str, str]:
    return dict(pl.read_csv((files(__package__) / "emoji.csv").read_bytes()).iter_rows())


def sentiment(texts: pl.Series) -> Floats:
    """VADER's score from -1 to 1, without hashtags and mentions. It knows English words and emoji."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    score = SentimentIntensityAnalyzer().polarity_scores
    return np.array([score(_TAGGED.sub(" ", text))["compound"] for text in texts], float)


def _hashtags(texts: pl.Series) -> pl.DataFrame:
    tags = texts.str.to_lowercase().str.extract_all(r"#\w+").to_frame("tag").with_row_index("post")
    return tags.explode("tag", empty_as_null=False).unique()


@stored
@dataclass(frozen=True)
class PaperFeatures:
    """Hashtag levels cut the range from the rarest to the commonest tag of the training posts into ten, by logs."""

    tags: list[str]
    levels: list[int]

    @classmethod
    def fit(cls, history: History, training: Bools) -> tuple[Self, dict[str, Floats]]:
        uses = _hashtags(history.posts.frame["text"].filter(training)).group_by("tag").len().sort("tag")
        logs = np.log(uses["len"].to_numpy())
        levels = (HASHTAG_LEVELS * logs / (logs.max(initial=0) or 1)).astype(int).clip(max=HASHTAG_LEVELS - 1)
        features = cls(uses["tag"].to_list(), levels.tolist())
        return features, features.columns(history)

    def columns(self, history: History) -> dict[str, Floats]:
        posts = history.posts
        texts, clock, marks = posts.frame["text"], posts.clock(), posts.marks()
        if "sentiment" not in posts.frame.columns:
            # Slower than all the rest together, so it is kept for the next model of these posts.
            posts.frame = posts.frame.with_columns(sentiment=sentiment(texts))
        known = pl.DataFrame({"tag": self.tags, "level": self.levels}, {"tag": pl.String, "level": pl.Int64})
        used = _hashtags(texts).join(known, on="tag")
        levels = np.zeros((HASHTAG_LEVELS, len(posts)))
        levels[used["level"].to_numpy(), used["post"].to_numpy()] = 1
        emoji = {group: texts.str.contains(f"[{signs}]").to_numpy() for group, signs in _emoji_groups().items()}
        return {
            **{f"recent likes: average of {count}": history.average(count) for count in AVERAGES},
            **{f"recent likes: {lag + 1} back": history.likes[:, lag] for lag in range(LAST_POSTS)},
            "account size: followers": posts.frame["followers"].to_numpy(),
            "format: video": (posts.frame["kind"] == "video").to_numpy(),
            "time of day: hour": clock["hour"],
            "date: weekday": clock["weekday"],
            "date: month": clock["month"],
            "date: season": clock["month"] % 12 // 3,
            "caption length: words": texts.str.count_matches(r"\S+").to_numpy(),
            "mentions: count": marks["mentions"],
            "sentiment: score": posts.frame["sentiment"].to_numpy(),
            "hashtags: count": marks["hashtags"],
            **{f"hashtags: level {level + 1}": levels[level] for level in range(HASHTAG_LEVELS)},
            **{f"emoji: {group}": present for group, present in emoji.items()},
        }
