"""The paper's DNN and LSTM in JAX, and its ELM.

All three read windows of posts: positions into the inputs, oldest first, with -1 before a page's first post.
The target is NaN wherever a post is not to be learnt from.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from extractors.core.arrays import Floats, Ints

#: Each layer's matrix, whose last row is the bias.
Weights = list[Any]

LEARNING_RATE = 0.001
BATCH = 32
_ROWS_AT_ONCE = 4096


def _affine(values: Any, matrix: Any) -> Any:
    return values @ matrix[:-1] + matrix[-1]


def _lstm_layer(sequence: Any, matrix: Any) -> Any:
    width = matrix.shape[1] // 4

    def step(state: tuple[Any, Any], from_input: Any) -> tuple[tuple[Any, Any], Any]:
        hidden, cell = state
        forget, admit, candidate, output = jnp.split(from_input + hidden @ matrix[:width], 4, axis=-1)
        cell = jax.nn.sigmoid(forget) * cell + jax.nn.sigmoid(admit) * jnp.tanh(candidate)
        hidden = jax.nn.sigmoid(output) * jnp.tanh(cell)
        return (hidden, cell), hidden

    start = jnp.zeros((sequence.shape[1], width))
    return jax.lax.scan(step, (start, start), _affine(sequence, matrix[width:]))[1]


@partial(jax.jit, static_argnames="kind")
def _forward(kind: str, weights: Weights, inputs: Any, windows: Any) -> Any:
    """An output for every post of every window."""
    values = inputs[windows.T] * (windows.T >= 0)[..., None]
    for matrix in weights[:-1]:
        values = _lstm_layer(values, matrix) if kind == "lstm" else jax.nn.relu(_affine(values, matrix))
    return _affine(values, weights[-1])[..., 0].T


def predict(kind: str, weights: Weights, inputs: Floats, windows: Ints) -> Floats:
    """The output for each window's last post."""
    on_device = jnp.asarray(inputs)
    starts = range(0, len(windows), _ROWS_AT_ONCE)
    parts = [_forward(kind, weights, on_device, windows[start : start + _ROWS_AT_ONCE])[:, -1] for start in starts]
    return np.concatenate([np.zeros(0), *parts])


def _initial(kind: str, inputs: int, layers: Sequence[int], random: np.random.Generator) -> Weights:
    """Glorot's uniform weights and zero biases."""
    shapes = [(a + b, 4 * b) if kind == "lstm" else (a, b) for a, b in pairwise([inputs, *layers])]
    matrices = [random.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape)) for shape in [*shapes, (layers[-1], 1)]]
    return [np.pad(matrix, ((0, 1), (0, 0))).astype(np.float32) for matrix in matrices]


@partial(jax.jit, static_argnames="kind")
def _epoch(kind: str, start: tuple[Weights, Any], decay: float, inputs: Any, target: Any, batches: Any) -> Any:
    def loss(weights: Weights, windows: Any) -> Any:
        counted = (windows >= 0) & ~jnp.isnan(target[windows])
        errors = (_forward(kind, weights, inputs, windows) - jnp.nan_to_num(target[windows])) * counted
        return (errors**2).sum() / counted.sum()

    def step(carried: tuple[Weights, Any], windows: Any) -> tuple[tuple[Weights, Any], None]:
        weights, state = carried
        optimiser = optax.adamw(LEARNING_RATE, weight_decay=decay)
        updates, state = optimiser.update(jax.grad(loss)(weights, windows), state, weights)
        return (optax.apply_updates(weights, updates), state), None

    return jax.lax.scan(step, start, batches)[0]


def epochs(
    kind: str, layers: Sequence[int], decay: float, inputs: Floats, target: Floats, windows: Ints
) -> Iterator[Weights]:
    """The weights after each pass over the posts, without end for a DNN or LSTM. An ELM needs one."""
    random = np.random.default_rng(0)
    weights = _initial(kind, inputs.shape[1], layers, random)
    taught = np.flatnonzero(~np.isnan(target))
    if kind == "elm":
        yield _solve_elm(weights[0], decay, inputs[taught], target[taught], random)
        return
    state = optax.adamw(LEARNING_RATE).init(weights)
    arrays = jnp.asarray(inputs), jnp.asarray(target)
    # A window teaches at each of its posts, so an epoch needs that many times fewer of them.
    batches = max(1, len(taught) // (BATCH * windows.shape[1]))
    while True:
        drawn = np.resize(random.permutation(taught), (batches, BATCH))
        weights, state = _epoch(kind, (weights, state), decay, *arrays, windows[drawn])
        yield [np.asarray(matrix) for matrix in weights]


def _solve_elm(hidden: Floats, decay: float, inputs: Floats, target: Floats, random: np.random.Generator) -> Weights:
    """The hidden layer stays random, and the output layer is its least-squares fit. No decay is the paper's."""
    hidden[-1] = random.uniform(-1, 1, hidden.shape[1])
    size = hidden.shape[1] + 1
    gram, moment = np.eye(size) * decay * len(inputs), np.zeros(size)
    for start in range(0, len(inputs), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        active = np.pad(_affine(inputs[rows], hidden).clip(0), ((0, 0), (0, 1)), constant_values=1)
        gram += active.T @ active
        moment += active.T @ target[rows].astype(np.float32)
    return [hidden, np.linalg.lstsq(gram, moment)[0].astype(np.float32)[:, None]]
