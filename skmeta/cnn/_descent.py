"""Training a network by gradients, several steps to a compiled call."""

import math
import time
from typing import Any

import numpy as np

from skmeta._search import Deadline, Params
from skmeta.cnn._examples import Examples
from skmeta.cnn._keras import ops, split
from skmeta.cnn._network import Network, Weights

_MOMENTUM, _SQUARE_MOMENTUM, _EPSILON = 0.9, 0.999, 1e-7  # Keras's own, for Adam.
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
    run = network.compile(*((_adam, _adam_example) if is_adam else (_sgd, _example)))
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
    direction: Any,
    forward: Any,
    carriers: Any,
    flat: Any,
    moments: Any,
    buffers: Any,
    *batches: Any,
) -> tuple[Any, Any, Any]:
    def loss(weights: Any, targets: Any, inputs: Any) -> Any:
        logits, _, penalty = forward(weights, *inputs)
        return penalty - ops.sum(targets * ops.log_softmax(logits))

    images, targets, factors, noise = batches
    for step in range(factors.shape[0]):
        weights = split(flat, carriers)
        inputs = buffers, images[step], [draws[step] for draws in noise]
        gradients = ops.grad(loss)(weights, targets[step], inputs)
        if buffers:  # A gradient comes alone, so running means need their own pass.
            buffers = forward(weights, *inputs)[1]
        gradient = ops.concatenate([ops.reshape(part, (-1,)) for part in gradients])
        move, moments = direction(gradient, moments)
        flat = factors[step, 1] * flat - factors[step, 0] * move
    return flat, moments, buffers


def _sgd(*arguments: Any) -> Any:
    return _steps(lambda gradient, moments: (gradient, moments), *arguments)


def _adam(*arguments: Any) -> Any:
    def direction(gradient: Any, moments: Any) -> Any:
        mean = moments[0] + (1 - _MOMENTUM) * (gradient - moments[0])
        square = moments[1] + (1 - _SQUARE_MOMENTUM) * (
            gradient * gradient - moments[1]
        )
        return mean / (ops.sqrt(square) + _EPSILON), [mean, square]

    return _steps(direction, *arguments)


def _example(network: Network, n_images: int, n_moments: int = 0) -> tuple[Any, ...]:
    def zeros(*shape: int) -> np.ndarray:
        return np.zeros(shape, dtype=np.float32)

    flat, batches = zeros(network.n_weights), (network.n_at_once, n_images)
    return (
        flat,
        [flat] * n_moments,
        [],
        zeros(*batches, *network.input_shape),
        zeros(*batches, network.n_classes),
        zeros(network.n_at_once, 2),
        network.noise(np.random.default_rng(0), *batches),
    )


def _adam_example(network: Network, n_images: int) -> tuple[Any, ...]:
    return _example(network, n_images, n_moments=2)
