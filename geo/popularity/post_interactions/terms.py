"""The columns of the linear model. They are hashed, so that a word first used after training has one too."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.utils import murmurhash3_32

from extractors.core.arrays import Floats, Hashes, Ints
from geo.popularity.store import stored
from geo.popularity.timeline import Timeline
from geo.popularity.words import LINK, split_words

_BITS = 20
COLUMNS = 1 << _BITS
#: 2**64 over the golden ratio: multiplying by it spreads neighbouring keys over the top bits.
_MIXER = np.uint64(0x9E3779B97F4A7C15)
#: A larger column is learnt faster. A page, its types of post and its own words have 1.
_WORD_SCALE, _PAIR_SCALE, _KIND_WORD_SCALE, _DETAIL_SCALE = 0.9, 0.7, 0.5, 0.3


def hashed(texts: pl.Series) -> Ints:
    """Unlike polars' own hash, the same in every version, which a saved model needs."""
    distinct = texts.unique()
    hashes = np.array([murmurhash3_32(text, positive=True) for text in distinct], np.int64)
    return hashes[texts.cast(pl.Enum(distinct)).to_physical().to_numpy()]


def _mix(*keys: np.ndarray | int) -> Hashes:
    mixed = np.zeros(1, np.uint64)
    for key in keys:
        mixed = (mixed ^ (mixed >> np.uint64(32)) ^ np.asarray(key).astype(np.uint64)) * _MIXER
    return mixed


def _column(*keys: np.ndarray | int) -> Ints:
    return (_mix(*keys) >> np.uint64(64 - _BITS)).astype(np.int32)


def post_keys(posts: Timeline) -> Hashes:
    """What tells one post from another."""
    return _mix(np.rint(posts.hours * 3600).astype(np.int64), *map(hashed, posts.frame["owner", "kind", "text"]))


def count_terms(texts: pl.Series) -> list[sparse.csr_array]:
    """How often each text has each word, and each pair of neighbouring words."""
    words = split_words(texts)
    post = np.arange(len(texts), dtype=np.int32).repeat(words.list.len().to_numpy())
    word = hashed(words.explode(empty_as_null=False))
    paired = post[1:] == post[:-1]
    cells = (post, _column(word)), (post[1:][paired], _column(word[:-1], word[1:])[paired])
    return [sparse.csr_array((np.ones(len(at[0]), np.float32), at), shape=(len(texts), COLUMNS)) for at in cells]


@stored
@dataclass(frozen=True)
class Terms:
    #: Inverse document frequency in the training posts, of words and of pairs.
    rarity: list[Floats]

    @classmethod
    def fit(cls, counts: list[sparse.csr_array]) -> Self:
        ratios = ((1 + part.shape[0]) / (1 + np.bincount(part.indices, minlength=COLUMNS)) for part in counts)
        return cls([(1 + np.log(ratio)).astype(np.float32) for ratio in ratios])

    def matrices(self, posts: Timeline, counts: list[sparse.csr_array]) -> tuple[sparse.csr_array, ...]:
        """The page's attributes, everything about the text, and the plain words."""
        words, pairs = map(_tf_idf, counts, self.rarity, strict=True)
        page, kind, clock = hashed(posts.frame["owner"]), hashed(posts.frame["kind"]), posts.clock()
        host, ending, opening, length = _form(posts.frame["text"])
        attributes = _flags(page=(page,), kind=(page, kind)) + _DETAIL_SCALE * _flags(
            hour=(page, clock["hour"]), weekday=(page, clock["weekday"]), length=(page, kind, length)
        )
        text = (
            _WORD_SCALE * words
            + _PAIR_SCALE * pairs
            + _crossed(words, page)
            + _KIND_WORD_SCALE * _crossed(words, _mix(page, kind))
            + _DETAIL_SCALE * _flags(host=(page, kind, host), ending=(page, ending), opening=(page, opening))
        )
        return attributes, text, words


def _form(texts: pl.Series) -> tuple[Ints, ...]:
    """The host of the first link, the closing punctuation, the first word, and the length in steps of two thirds."""
    outline = texts.str.replace_all(LINK, "/").str.replace_all(r"[\w\s,'’]+", "a")
    parts = texts.str.extract(r"https?://([^/\s]+)"), outline.str.slice(-4), texts.str.extract(r"(\S+)")
    length = (2 * np.log1p(texts.str.len_chars().to_numpy())).astype(np.int64)
    return *(hashed(part.fill_null("")) for part in parts), length


def _flags(**combinations: tuple[np.ndarray, ...]) -> sparse.csr_array:
    """A 1 for each post's value of each combination."""
    columns = np.column_stack([_column(murmurhash3_32(name), *keys) for name, keys in combinations.items()])
    starts = np.arange(0, columns.size + 1, len(combinations), dtype=np.int32)
    return sparse.csr_array((np.ones(columns.size, np.float32), columns.ravel(), starts), (len(columns), COLUMNS))


def _crossed(words: sparse.csr_array, keys: np.ndarray) -> sparse.csr_array:
    """The same words, in columns of their own for each key."""
    columns = _column(keys.repeat(np.diff(words.indptr)), 0, words.indices)
    return sparse.csr_array((words.data, columns, words.indptr), words.shape, copy=True)


def compact(matrix: sparse.csr_array) -> tuple[Ints, sparse.csr_array]:
    """The columns in use, and the matrix with those alone."""
    columns, places = np.unique(matrix.indices, return_inverse=True)
    return columns, sparse.csr_array((matrix.data, places, matrix.indptr), shape=(matrix.shape[0], len(columns)))


def _tf_idf(counts: sparse.csr_array, rarity: Floats) -> sparse.csr_array:
    """A row of length 1 for each text that has a term."""
    post = np.arange(counts.shape[0]).repeat(np.diff(counts.indptr))
    weight = (1 + np.log(counts.data)) * rarity[counts.indices]
    weight /= np.sqrt(np.bincount(post, weight**2))[post]
    return sparse.csr_array((weight, counts.indices, counts.indptr), shape=counts.shape)
