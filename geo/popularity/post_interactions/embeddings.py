"""The paper's post vectors, through gensim: word2vec pooled by mean or maximum, and four kinds of doc2vec."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import polars as pl

from extractors.core.arrays import Floats, Ints
from extractors.core.errors import GeoError
from geo.popularity.store import stored
from geo.popularity.words import split_words

DIMENSIONS = 300
_WORD2VEC = {"cbow": {"sg": 0}, "skipgram": {"sg": 1}}
_DOC2VEC = {
    "dmm": {"dm": 1, "dm_mean": 1},
    "dmc": {"dm": 1, "dm_concat": 1},
    "dbow": {"dm": 0},
    "dbow-sg": {"dm": 0, "dbow_words": 1},
}
EMBEDDINGS = (*(f"{kind}-{pool}" for kind in (*_WORD2VEC, "file") for pool in ("mean", "max")), *_DOC2VEC)
#: The paper's learning rates. One worker, as more would make each run differ.
_SETTINGS = {"vector_size": DIMENSIONS, "alpha": 0.025, "min_count": 2, "workers": 1, "seed": 0}
#: The paper's 100 and 500 epochs suit its 2,457 posts. More text gets fewer, for about the same number of words read.
_WORD_EPOCHS, _DOC_EPOCHS, _FEWEST_EPOCHS, _PAPER_POSTS = 100, 500, 5, 2457
#: Vector files list words from the commonest, and reading millions takes gigabytes.
MOST_FILE_WORDS = 500_000


def gensim_models() -> ModuleType:
    try:
        return import_module("gensim.models")
    except ModuleNotFoundError as error:
        raise GeoError(
            "the networks need gensim, which pip cannot install on Python 3.14: take it from conda-forge "
            "(see docs/popularity.md), or use --method boosted without --compare"
        ) from error


@dataclass(frozen=True)
class Embedding:
    """One of EMBEDDINGS, the vector file that `file-mean` and `file-max` read, and the epochs for the others."""

    name: str
    file: str | Path | None = None
    epochs: int | None = None


@stored
@dataclass(frozen=True)
class WordVectors:
    words: list[str]
    vectors: Floats
    pool: str

    def embed(self, texts: pl.Series) -> Floats:
        """Unknown words are passed over, and a post with none known is all zeros."""
        places = {word: place for place, word in enumerate(self.words)}
        posts = np.zeros((len(texts), self.vectors.shape[1]), np.float32)
        for post, words in enumerate(split_words(texts).to_list()):
            if known := [places[word] for word in words if word in places]:
                found = self.vectors[known]
                posts[post] = found.mean(axis=0) if self.pool == "mean" else found.max(axis=0)
        return posts


@stored
@dataclass(frozen=True)
class ParagraphVectors:
    """What doc2vec needs to infer a post's vector. gensim's own files are pickles.

    Training posts are inferred too: the vectors that training leaves are on another scale, and mislead a network.
    """

    variant: str
    epochs: int
    words: list[str]
    counts: Ints
    vectors: Floats
    output_weights: Floats

    def embed(self, texts: pl.Series) -> Floats:
        model = _doc2vec(self.variant, self.epochs, dict(zip(self.words, self.counts.tolist(), strict=True)))
        model.wv.vectors, model.syn1neg = self.vectors, self.output_weights
        inferred = [model.infer_vector(words) for words in split_words(texts).to_list()]
        return np.array(inferred, np.float32).reshape(len(texts), DIMENSIONS)


Embedder = WordVectors | ParagraphVectors


def fit_embedder(embedding: Embedding, texts: pl.Series) -> Embedder:
    """The embedder learnt from these texts alone."""
    kind, _, pool = embedding.name.partition("-")
    if kind == "file":
        return _read_vectors(Path(embedding.file or ""), pool)

    sentences = split_words(texts)
    words = sentences.explode(empty_as_null=False).alias("word").value_counts()
    counts = dict(words.filter(pl.col("count") >= _SETTINGS["min_count"]).sort("word").iter_rows())
    if not counts:
        raise GeoError("no word occurs twice in the messages, so there are no vectors to learn; use --method boosted")
    if kind in _WORD2VEC:
        epochs = embedding.epochs or _epochs(_WORD_EPOCHS, len(texts))
        settings = _SETTINGS | _WORD2VEC[kind]
        model = gensim_models().Word2Vec(sentences.to_list(), epochs=epochs, min_alpha=0.0001, **settings)
        return WordVectors(model.wv.index_to_key, model.wv.vectors, pool)
    epochs = embedding.epochs or _epochs(_DOC_EPOCHS, len(texts))
    return _fit_paragraphs(embedding.name, epochs, sentences.to_list(), counts)


def _epochs(paper: int, posts: int) -> int:
    return int(np.clip(paper * _PAPER_POSTS // posts, _FEWEST_EPOCHS, paper))


def _doc2vec(variant: str, epochs: int, counts: dict[str, int]) -> Any:
    """The same counts in the same order give the same vocabulary, which is how a saved model is rebuilt."""
    model = gensim_models().Doc2Vec(epochs=epochs, min_alpha=0.001, **_SETTINGS, **_DOC2VEC[variant])
    model.build_vocab_from_freq(dict(counts))
    return model


def _fit_paragraphs(variant: str, epochs: int, sentences: list[list[str]], counts: dict[str, int]) -> Embedder:
    model = _doc2vec(variant, epochs, counts)
    model.dv.index_to_key = list(range(len(sentences)))
    model.dv.resize_vectors(seed=0)
    tagged = gensim_models().doc2vec.TaggedDocument
    documents = [tagged(words, [post]) for post, words in enumerate(sentences)]
    model.train(documents, total_examples=len(documents), epochs=epochs)
    frequencies = np.array(list(counts.values()))
    return ParagraphVectors(variant, epochs, list(counts), frequencies, model.wv.vectors, model.syn1neg)


def _read_vectors(path: Path, pool: str) -> WordVectors:
    load = gensim_models().KeyedVectors.load_word2vec_format
    try:
        # Resolved, since gensim would fetch a name that looks like an address.
        file = str(path.expanduser().resolve(strict=True))
        read = load(file, binary=".bin" in path.suffixes, limit=MOST_FILE_WORDS)
    except OSError as error:
        raise GeoError(f"{path}: cannot be read: {error.strerror or error}") from error
    except (ValueError, EOFError) as error:
        raise GeoError(f"{path}: not in word2vec's text format, or its binary one named .bin") from error
    # Posts are read in lower case, so each word takes the vector of its commonest spelling.
    places = {str(word).lower(): place for place, word in reversed(list(enumerate(read.index_to_key)))}
    return WordVectors(list(places), read.vectors[list(places.values())], pool)
