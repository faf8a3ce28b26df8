"""The interactions model: training, prediction and evaluation on the latest posts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from extractors.core.arrays import Bools, Floats
from geo.popularity.post_interactions.boosted import Boosted
from geo.popularity.post_interactions.embeddings import Embedding
from geo.popularity.post_interactions.history import SETTLED_HOURS, recent_mean
from geo.popularity.post_interactions.paper import GRID, Network, fit_encoder, fit_network
from geo.popularity.post_interactions.scales import Scales
from geo.popularity.store import stored
from geo.popularity.timeline import Timeline, members

METHODS = ("boosted", *GRID)
TEST_SHARE = 0.2
#: A page's R2 on fewer posts is mostly chance.
FEWEST_TEST_POSTS = 10
#: The stronger baseline remembers about a week, and gives the page's mean the weight of this many posts.
_BASELINE_MEMORY, _BASELINE_PRIOR = 168, 10


@stored
@dataclass(frozen=True)
class InteractionsModel:
    method: str
    scales: Scales
    learner: Boosted | Network

    def predict(self, posts: Timeline, wanted: Bools) -> Floats:
        """A count for each post: NaN unless it is wanted and training saw its page."""
        standard = np.full(len(posts), np.nan)
        read = posts.frame["owner"].is_in(self.scales.pages).to_numpy()
        if (read & wanted).any():
            standard[read & wanted] = self.learner.predict(
                Timeline(posts.frame.filter(read)), self.scales, wanted[read]
            )
        return self.scales.counts(posts, standard)


def train(posts: Timeline, methods: Sequence[str], embedding: Embedding) -> Iterator[InteractionsModel]:
    """A model for each method, from the posts that have an outcome. The networks share one set of vectors."""
    scales = Scales.fit(posts)
    posts = Timeline(posts.frame.filter(~np.isnan(scales.standard(posts))))
    encoded = None
    for method in methods:
        if method == "boosted":
            yield InteractionsModel(method, scales, Boosted.fit(posts, scales))
        else:
            encoded = encoded or fit_encoder(posts, scales, embedding)
            yield InteractionsModel(method, scales, fit_network(method, posts, scales, *encoded))


class Holdout:
    """One moment splits every page, so that no story is learnt on one page before it is tested on another."""

    def __init__(self, posts: Timeline) -> None:
        self.posts = posts
        moment = np.quantile(posts.hours[posts.known], 1 - TEST_SHARE)
        self.training = posts.hiding(posts.hours > moment - SETTLED_HOURS)
        self.scales = Scales.fit(self.training)
        self.usual = self.scales.usual(posts)
        late = posts.known & (posts.hours > moment)
        self.test = late & (np.bincount(posts.owner, late & self.usual)[posts.owner] >= FEWEST_TEST_POSTS)

    def baselines(self) -> dict[str, Floats]:
        posts, standard = self.posts, np.where(self.usual, self.scales.standard(self.posts), np.nan)
        taught = pl.DataFrame({"page": posts.owner, "value": np.where(self.training.known, standard, np.nan)})
        mean = taught.select(pl.col("value").fill_nan(None).mean().over("page")).to_series().to_numpy()
        recent = mean + recent_mean(posts.owner, posts.hours, standard - mean, _BASELINE_MEMORY, _BASELINE_PRIOR)
        return {"page mean": self.scales.counts(posts, mean), "recent mean": self.scales.counts(posts, recent)}

    def page_scores(self, predicted: Floats) -> pl.DataFrame:
        """Scored page by page, so that knowing a large page from a small one earns nothing."""
        scores, test = [], np.flatnonzero(self.test)
        for page in members(self.posts.owner[test]):
            rows = test[page]
            actual, guess, usual = self.posts.outcome[rows], predicted[rows], self.usual[rows]
            scores.append(
                {
                    "page": self.posts.frame["owner"][int(rows[0])],
                    "r2": _r2(actual[usual], guess[usual]),
                    "rmse": float(np.sqrt(np.mean((actual - guess)[usual] ** 2))),
                    "r2_untrimmed": _r2(actual, guess),
                    "r2_untrimmed_log": _r2(np.log1p(actual), np.log1p(guess)),
                }
            )
        return pl.DataFrame(scores).fill_nan(None)

    def scores(self, predicted: Floats) -> dict[str, float]:
        pages = self.page_scores(predicted).drop("page")
        return pages.select(pl.all().mean(), r2_median_page=pl.col("r2").median()).row(0, named=True)


def _r2(actual: Floats, predicted: Floats) -> float:
    return float(1 - np.mean((actual - predicted) ** 2) / actual.var()) if np.ptp(actual) else np.nan
