"""Training a network by gradients, several steps to a compiled call."""

import math
import time
from typing import Any

import numpy as np

from skmeta._search import Deadline, Params
from skmeta.cnn._examples import Examples
from skmeta.cnn._keras import ops
from skmeta.cnn._network import Graph, Network, Weights

_MOMENTUM, _SQUARE_MOMENTUM, _EPSILON = 0.9, 0.999, 1e-7  # Keras's own, for Adam.
_ROOT_SHARE = math.sqrt(1 - _SQUARE_MOMENTUM)
_WARM_UP = 0.05  # The share of a cosine schedule over which the rate rises.


def train(
    network: Network,
    weights: Weights,
    examples: Examples,
    recipe: Params,
    epochs: float,
    rng: np.random.Generator,
    deadline: Deadline,
    *,
    hurry_within: float = math.inf,
) -> tuple[Weights, float]:
    """Return the trained weights, and the share of the epochs that there was time for.

    The learning rate runs its whole course in at most ``hurry_within`` seconds.
    """
    is_adam = recipe["solver"] == "adam"
    run = network.compile(_steps)
    (flat, buffers), n_at_once = weights, network.n_at_once
    moments = [np.zeros_like(flat)] * (2 if is_adam else 0)
    n_steps = math.ceil(epochs * len(examples.rows) / examples.batch_size(recipe))
    batches = examples.batches(recipe, network.n_classes, n_at_once, rng)
    started = time.perf_counter()

    for first in range(0, n_steps, n_at_once):
        late = (time.perf_counter() - started) / hurry_within
        if first and (late >= 1 or deadline.passed):
            return (flat, buffers), first / n_steps
        t = np.arange(first, first + n_at_once) + 1
        rates = np.where(t <= n_steps, recipe["learning_rate"], 0)
        if recipe["schedule"] == "cosine":
            done = np.maximum((t - 0.5) / n_steps, late)
            rates *= np.minimum(done / _WARM_UP, 1) * np.cos(done * np.pi / 2) ** 2
        kept = 1 - rates * recipe["weight_decay"]
        if is_adam:  # Its correction for running means that start from zero.
            rates *= np.sqrt(1 - _SQUARE_MOMENTUM**t) / (1 - _MOMENTUM**t)
            rates *= (1 - _MOMENTUM) / _ROOT_SHARE
        images, targets = next(batches)
        noise = network.noise(rng, *targets.shape[:2])
        factors = np.stack([rates, kept], axis=1).astype(np.float32)
        flat, moments, buffers = run(
            flat, moments, buffers, images, targets, factors, noise
        )
        if not np.isfinite(flat).all():
            break
    return (flat, list(buffers)), 1.0


def _steps(
    graph: Graph, flat: Any, moments: Any, buffers: Any, *batches: Any
) -> tuple[Any, Any, Any]:
    """Take steps of Adam or, without its moments, of plain gradient descent."""

    def loss(weights: Any, targets: Any, inputs: Any) -> Any:
        logits, _, penalty = graph.forward(weights, *inputs)
        return penalty - ops.sum(targets * ops.log_softmax(logits))

    images, targets, factors, noise = batches
    for step in range(graph.n_at_once):
        weights = graph.split(flat)
        inputs = buffers, images[step], [draws[step] for draws in noise]
        gradients = ops.grad(loss)(weights, targets[step], inputs)
        if buffers:  # A gradient comes alone, so running means need their own pass.
            buffers = graph.forward(weights, *inputs)[1]
        move = ops.concatenate([ops.reshape(part, (-1,)) for part in gradients])
        if moments:
            # Sums rather than means, which saves passes. The rate makes up for it.
            moments = [
                _MOMENTUM * moments[0] + move,
                _SQUARE_MOMENTUM * moments[1] + ops.square(move),
            ]
            move = moments[0] / (ops.sqrt(moments[1]) + _EPSILON / _ROOT_SHARE)
        flat = factors[step, 1] * flat - factors[step, 0] * move
    return flat, moments, buffers
