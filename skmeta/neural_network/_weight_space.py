"""From an MLP's parameters to the network and the region of weights to search."""

from numbers import Integral
from typing import Any

import numpy as np

from skmeta._utils.arrays import Floats, Integers
from skmeta._utils.memory import require_memory
from skmeta.neural_network._engine import ACTIVATIONS, Network
from skmeta.optimize import Problem


def make_network(
    n_inputs: int, hidden_layer_sizes: Any, activation: str, n_outputs: int
) -> Network:
    """Return the network with the given hidden layers, which are checked."""
    sizes = hidden_layer_sizes
    sizes = list(sizes) if np.iterable(sizes) else [sizes]
    if not all(isinstance(size, Integral) and int(size) > 0 for size in sizes):
        raise ValueError(
            "hidden_layer_sizes must be a positive integer or a sequence of them. "
            f"Got {hidden_layer_sizes!r}."
        )
    n_hidden = sum(map(int, sizes))
    require_memory(256.0 * n_hidden, f"Running {n_hidden:,} neurons", "Use fewer.")
    return Network(
        np.array([n_inputs, *sizes, n_outputs], dtype=np.intp),
        np.full(n_hidden, ACTIVATIONS[activation], dtype=np.intp),
    )


def weight_problem(
    network: Network,
    box: tuple[float, float],
    start: tuple[Floats, Floats],
    x0: Floats | None,
    max_evals: int,
    seed: tuple[int, ...],
) -> Problem:
    """Return the search for as many of a network's parameters as ``start`` covers."""
    size = len(start[0])
    return Problem(
        np.full(size, box[0]),
        np.full(size, box[1]),
        max_evals,
        seed=seed,
        init_bounds=start,
        x0=x0,
        groups=neuron_groups(network)[:size],
    )


def neuron_groups(network: Network) -> Integers:
    """Return the number of the neuron that owns each parameter.

    A neuron owns its incoming weights and its bias. One in the last hidden layer also
    owns its outgoing weights.
    """
    groups = np.empty(network.n_parameters, dtype=np.intp)
    groups[network.n_weights :] = np.arange(network.n_neurons)
    matrices, neurons = network.layers(groups)
    for matrix, receivers in zip(matrices, neurons, strict=True):
        matrix[:] = receivers
    if len(matrices) > 1:
        matrices[-1][:] = neurons[-2][:, np.newaxis]
    return groups


def check_range(name: str, bounds: Any) -> tuple[float, float]:
    """Return a pair of finite, rising numbers."""
    try:
        low, high = map(float, bounds)
    except (TypeError, ValueError):
        low = high = np.nan
    if not 0 < high - low < np.inf:
        raise ValueError(
            f"{name} must be a pair (low, high) of finite numbers with low < high. "
            f"Got {bounds!r}."
        )
    return low, high


def starting_region(
    network: Network,
    init_bounds: Any,
    box: tuple[float, float],
    *,
    for_gradients: bool = False,
) -> tuple[Floats, Floats]:
    """Return the lowest and highest first value of each parameter."""
    low, high = box
    ones = np.ones(network.n_parameters)
    if not isinstance(init_bounds, str):
        first, last = check_range("init_bounds", init_bounds)
        if first < low or last > high:
            raise ValueError(
                f"init_bounds must lie within weight_bounds, {box}. "
                f"Got {init_bounds!r}."
            )
        return first * ones, last * ones

    # With weights in +-s, a sum of n standardised inputs has deviation s * sqrt(n / 3).
    # Gradients like that near 1. A search likes 1.7, where a logistic unit still bends.
    scale, radius = (np.sqrt(3), 0.3 * ones) if for_gradients else (3.0, ones)
    for matrix in network.layers(radius)[0]:
        matrix[:] = min(1.0, scale / np.sqrt(max(1, len(matrix))))
    centre = np.clip(0.0, low, high)
    return np.maximum(centre - radius, low), np.minimum(centre + radius, high)


def sizes_for(n_rows: int, n_inputs: int) -> tuple[int, ...]:
    """Return hidden layers that suit gradient training on data of this size."""
    return (60, 30) if n_inputs > 50 or n_rows > 50_000 else (40, 40)
