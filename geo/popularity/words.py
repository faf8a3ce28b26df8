"""Text as weighted words, and a linear model over them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.linalg import lsqr

from extractors.core.arrays import Floats, Ints
from geo.popularity.store import stored

#: Hashtags and mentions keep their sign; an emoji or a punctuation mark is a word too.
_WORD = r"[#@]?\w+|[^\w\s]"
LINK = r"https?://\S+"
#: A word that only one post has can teach nothing about another.
FEWEST_POSTS = 2
FOLDS = 4


def split_words(texts: pl.Series) -> pl.Series:
    """A list of lower-case words for each text. Links are dropped, as nearly all are unique."""
    return texts.str.replace_all(LINK, " ").str.to_lowercase().str.extract_all(_WORD)


def _term_counts(texts: pl.Series) -> pl.DataFrame:
    terms = split_words(texts).to_frame("term").with_row_index("post").explode("term", empty_as_null=False)
    return terms.group_by("post", "term").len()


@stored
@dataclass(frozen=True)
class Vocabulary:
    """TF-IDF over words."""

    terms: list[str]
    rarity: Floats

    @classmethod
    def fit(cls, texts: pl.Series) -> Self:
        posts = _term_counts(texts).group_by("term").len()
        posts = posts.filter(pl.col("len") >= FEWEST_POSTS).sort("term")
        return cls(posts["term"].to_list(), 1 + np.log((1 + len(texts)) / (1 + posts["len"].to_numpy())))

    def matrix(self, texts: pl.Series) -> sparse.csr_array:
        """A row of length 1 for each text that has a known term."""
        columns = pl.Series("term", self.terms, pl.String).to_frame().with_row_index("column")
        found = _term_counts(texts).join(columns, on="term").sort("post", "column")
        post, column = found["post"].to_numpy(), found["column"].to_numpy()
        weight = (1 + np.log(found["len"].to_numpy())) * self.rarity[column]
        weight /= np.sqrt(np.bincount(post, weight**2))[post]
        return sparse.csr_array((weight.astype(np.float32), (post, column)), shape=(len(texts), len(self.terms)))


def day_folds(hours: Floats) -> Ints:
    """A day's posts stay together, as they are often about the same thing."""
    return (hours // 24).astype(np.int64) % FOLDS


@stored
@dataclass(frozen=True)
class FoldedRidge:
    """Ridge regressions that each leave out one fold, so that no post is scored by weights it helped to fit."""

    #: A column for each fold, then their mean, for posts that none has seen.
    weights: Floats

    @classmethod
    def fit(cls, matrix: sparse.csr_array, target: Floats, folds: Ints, penalty: float) -> Self:
        weights = np.zeros((matrix.shape[1], FOLDS + 1), np.float32)
        for fold in range(FOLDS):
            if matrix.nnz and (rest := folds != fold).any():
                solution = lsqr(matrix[rest], target[rest].astype(np.float32), penalty**0.5, atol=1e-3, btol=1e-3)
                weights[:, fold] = solution[0]
        weights[:, FOLDS] = weights[:, :FOLDS].mean(axis=1)
        return cls(weights)

    def predict(self, matrix: sparse.csr_array, folds: Ints | int = FOLDS) -> Floats:
        scores = matrix @ self.weights
        return scores[np.arange(len(scores)), folds]
