"""The paper's method: a post vector and five attributes into a network whose size is chosen on validation posts."""

from dataclasses import dataclass
from itertools import islice, product

import numpy as np

from extractors.core.arrays import Bools, Floats, Ints
from geo.popularity.post_interactions.embeddings import Embedder, Embedding, fit_embedder
from geo.popularity.post_interactions.scales import Scales
from geo.popularity.store import stored
from geo.popularity.timeline import Timeline

#: Layer sizes from the paper's range, with wider ones where they might help, and weight decays from none up.
GRID: dict[str, list[tuple[tuple[int, ...], float]]] = {
    "dnn": list(product([(80,), (10,) * 5, (100, 100)], [0.0, 0.5, 2.0])),
    "lstm": list(product([(70,), (10, 10)], [0.0, 1.0, 3.0])),
    "elm": list(product([(80,), (1500,)], [0.0, 0.1, 1.0])),
}
#: The latest share of the training posts, on which size and epochs are chosen.
VALIDATION = 0.15
#: The paper's best network trained for 90 epochs. Training stops sooner once PATIENCE bring no gain.
MOST_EPOCHS, PATIENCE = 90, 4
#: How many posts an LSTM reads: the post and those before it on its page.
SEQUENCE = 8


@stored
@dataclass(frozen=True)
class Encoder:
    """Posts as a network's normalised inputs."""

    embedder: Embedder
    mean: Floats
    deviation: Floats

    def normalise(self, raw: Floats) -> Floats:
        return np.nan_to_num((raw - self.mean) / self.deviation).astype(np.float32)


def _raw_inputs(posts: Timeline, scales: Scales, vectors: Floats) -> Floats:
    """The paper has one page. With several, the network is told which, as it is the type."""
    clock = posts.clock()
    named = (("kind", scales.kinds), ("owner", scales.pages))
    flags = [posts.codes(column, names)[:, None] == np.arange(len(names)) for column, names in named]
    columns = [vectors, *flags, clock["month"], clock["weekday"], clock["hour"], posts.gap()]
    return np.column_stack([column.astype(np.float32) for column in columns])


def fit_encoder(posts: Timeline, scales: Scales, embedding: Embedding) -> tuple[Encoder, Floats]:
    """The encoder and the inputs of `posts`, which are training posts only."""
    embedder = fit_embedder(embedding, posts.frame["text"])
    raw = _raw_inputs(posts, scales, embedder.embed(posts.frame["text"]))
    deviation = np.nanstd(raw, axis=0)
    encoder = Encoder(embedder, np.nanmean(raw, axis=0), np.where(deviation > 0, deviation, np.inf))
    return encoder, encoder.normalise(raw)


def _windows(kind: str, posts: Timeline) -> Ints:
    windows = np.arange(len(posts))[:, None] + np.arange(1 - (SEQUENCE if kind == "lstm" else 1), 1)
    return np.where(windows >= posts.first[:, None], windows, -1).astype(np.int32)


@stored
@dataclass(frozen=True)
class Network:
    kind: str
    encoder: Encoder
    weights: list[Floats]
    #: The chosen layer sizes, decay and epochs, and their validation error.
    setting: str
    validation_error: float

    def predict(self, posts: Timeline, scales: Scales, wanted: Bools) -> Floats:
        from geo.popularity.post_interactions import networks

        windows = _windows(self.kind, posts)[wanted]
        # Only the posts that are read get a vector, since doc2vec infers each by training.
        read = np.unique(windows[windows >= 0])
        vectors = np.zeros((len(posts), self.encoder.embedder.vectors.shape[1]), np.float32)
        vectors[read] = self.encoder.embedder.embed(posts.frame["text"][read])
        inputs = self.encoder.normalise(_raw_inputs(posts, scales, vectors))
        return networks.predict(self.kind, self.weights, inputs, windows)


def fit_network(kind: str, posts: Timeline, scales: Scales, encoder: Encoder, inputs: Floats) -> Network:
    """Choose a setting on the latest posts, then train it on all."""
    from geo.popularity.post_interactions import networks

    usual = scales.usual(posts)
    target, windows = np.where(usual, scales.standard(posts), np.nan), _windows(kind, posts)
    in_time = np.flatnonzero(usual)[np.argsort(posts.hours[usual], kind="stable")]
    latest = in_time[int(len(in_time) * (1 - VALIDATION)) :]
    earlier = target.copy()
    earlier[latest] = np.nan
    checked = np.sort(latest)
    read, checked_windows = np.unique(windows[checked], return_inverse=True)
    checked_inputs = inputs[read] * (read >= 0)[:, None]

    trials = []
    for layers, decay in GRID[kind]:
        errors: list[float] = []
        for weights in islice(networks.epochs(kind, layers, decay, inputs, earlier, windows), MOST_EPOCHS):
            predicted = networks.predict(kind, weights, checked_inputs, checked_windows)
            errors.append(float(np.mean((predicted - target[checked]) ** 2)))
            if len(errors) - 1 - np.argmin(errors) >= PATIENCE:
                break
        trials.append((min(errors), int(np.argmin(errors)) + 1, layers, decay))
    error, count, layers, decay = min(trials)
    weights = next(islice(networks.epochs(kind, layers, decay, inputs, target, windows), count - 1, None))
    return Network(kind, encoder, weights, f"layers {list(layers)}, decay {decay}, {count} epochs", error)
