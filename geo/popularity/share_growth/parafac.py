"""A-PARAFAC: fill in a new item's later hours by factorising it together with the items most like it.

The paper's four tensors are P and Q, the k similar items by group and in total, and R and S, the new item's first
hours by group and in total. Here the new item is a last row of P and of Q, with its later hours masked:

    by group  =  mean + item bias + hour bias + group bias + [[D;K, J, F]]
    in total  =  those biases summed over the groups       + [[H;K, J, 1'F]]

The loss is half the four squared residuals plus lambda / 2 times the factors' squares.
"""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from extractors.core.arrays import Floats

#: The paper's rank, lambda, iterations and decay of the bias step.
RANK, PENALTY, ITERATIONS, BIAS_DECAY = 50, 0.1, 300, 20
#: The paper gives none of these. The map is chaotic at this rate, and the start is not one of its fixed points.
LOGISTIC_RATE, LOGISTIC_START = 3.9, 0.7
LEARNING_RATE, _START_SPREAD = 0.02, 0.1


def _reconstruct(factors: dict[str, Any], offset: Any) -> tuple[Any, Any]:
    by_group, in_total = (jnp.concatenate([factors[name], factors["K"]]) for name in "DH")
    return (
        offset + jnp.einsum("igr,tr->itg", by_group[:, None] * factors["F"], factors["J"]),
        offset.sum(axis=2) + (in_total * factors["F"].sum(axis=0)) @ factors["J"].T,
    )


def _complete_one(tensor: Any, mask: Any, start: dict[str, Any], biased: bool) -> Any:
    def loss(factors: dict[str, Any], offset: Any) -> tuple[Any, Any]:
        by_group, in_total = _reconstruct(factors, offset)
        residual = (tensor - by_group) * mask[..., None]
        squares = (residual**2).sum() + (((tensor.sum(axis=2) - in_total) * mask) ** 2).sum()
        return (squares + PENALTY * sum((factor**2).sum() for factor in factors.values())) / 2, residual

    optimiser, cells = optax.adam(LEARNING_RATE), jnp.broadcast_to(mask[..., None], tensor.shape)

    def step(carried: tuple[Any, ...], iteration: Any) -> tuple[tuple[Any, ...], None]:
        factors, state, offset, chaos = carried
        gradients, residual = jax.grad(loss, has_aux=True)(factors, offset)
        updates, state = optimiser.update(gradients, state)
        if biased:
            # Each bias moves by its mean residual, one after the other so that they do not overshoot together.
            chaos = LOGISTIC_RATE * chaos * (1 - chaos)
            rate = chaos * jnp.exp(-BIAS_DECAY * iteration / ITERATIONS)
            for others in ((1, 2), (0, 2), (0, 1)):
                change = rate * residual.sum(others, keepdims=True) / cells.sum(others, keepdims=True)
                offset, residual = offset + change, residual - change * cells
        return (optax.apply_updates(factors, updates), state, offset, chaos), None

    offset = jnp.full(tensor.shape, (tensor * cells).sum() / cells.sum() if biased else 0.0, jnp.float32)
    carried = (start, optimiser.init(start), offset, jnp.float32(LOGISTIC_START))
    factors, _, offset, _ = jax.lax.scan(step, carried, jnp.arange(ITERATIONS))[0]
    return _reconstruct(factors, offset)[0][-1]


@partial(jax.jit, static_argnames="biased")
def _complete(tensors: Any, masks: Any, start: dict[str, Any], biased: bool) -> Any:
    return jax.lax.map(lambda one: _complete_one(one[0], one[1], start, biased), (tensors, masks))


def complete(tensors: Floats, observed_hours: np.ndarray, biased: bool) -> Floats:
    """Each tensor is item by hour by group, with the new item last. Returns the new items, reconstructed."""
    count, items, hours, groups = tensors.shape
    masks = np.ones((count, items, hours), np.float32)
    masks[:, -1] = np.arange(hours) < observed_hours[:, None]
    random, sizes = np.random.default_rng(0), {"D": items - 1, "H": items - 1, "K": 1, "J": hours, "F": groups}
    start = {name: random.normal(0, _START_SPREAD, (size, RANK)).astype(np.float32) for name, size in sizes.items()}
    return np.asarray(_complete(tensors.astype(np.float32), masks, start, biased))
