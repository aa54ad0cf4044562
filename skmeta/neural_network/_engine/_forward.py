"""The forward pass of one network over one tile."""

from typing import Any

from skmeta._utils.jit import subroutine
from skmeta._utils.simd import LANES, address, broadcast, load, skip, store
from skmeta.neural_network._engine._activations import activate


@subroutine
def _one_sum(inputs: Any, n_inputs: int, weights: Any, biases: Any, sums: Any) -> None:
    a = broadcast(biases[0])
    for i in range(n_inputs):
        a += weights[i] * load(inputs, i)
    store(sums, 0, a)


@subroutine
def _five_sums(
    inputs: Any, n_inputs: int, weights: Any, biases: Any, sums: Any
) -> None:
    """Load each input once for five neurons, whose sums fill the registers."""
    a, b, c = broadcast(biases[0]), broadcast(biases[1]), broadcast(biases[2])
    d, e = broadcast(biases[3]), broadcast(biases[4])
    for i in range(n_inputs):
        x = load(inputs, i)
        a += weights[i] * x
        b += weights[i + n_inputs] * x
        c += weights[i + 2 * n_inputs] * x
        d += weights[i + 3 * n_inputs] * x
        e += weights[i + 4 * n_inputs] * x
    store(sums, 0, a)
    store(sums, 1, b)
    store(sums, 2, c)
    store(sums, 3, d)
    store(sums, 4, e)


@subroutine
def _layer_sums(
    inputs: Any, n_inputs: int, weights: Any, biases: Any, sums: Any, width: int
) -> None:
    first = 0
    while first < width:
        # Five at once cost less than two singly, so the last five may overlap.
        by_five = width >= 5 and width - first >= 2
        if by_five:
            first = min(first, width - 5)
        neurons = (
            skip(weights, first * n_inputs),
            skip(biases, first),
            skip(sums, first * LANES),
        )
        if by_five:
            _five_sums(inputs, n_inputs, *neurons)
            first += 5
        else:
            _one_sum(inputs, n_inputs, *neurons)
            first += 1


@subroutine
def forward(
    widths: Any, activations: Any, parameters: Any, tile: Any, scratch: Any
) -> Any:
    """Return a pointer to the raw outputs, one vector each.

    Every neuron's value stays in ``scratch``, layer after layer, which is what a
    backward pass needs.
    """
    weights = address(parameters)
    biases = skip(weights, len(parameters) - len(activations) - widths[-1])
    inputs, neurons = address(tile), address(scratch)
    n_done = 0
    for layer in range(1, len(widths)):
        n_inputs, width = widths[layer - 1], widths[layer]
        _layer_sums(inputs, n_inputs, weights, skip(biases, n_done), neurons, width)
        if n_done < len(activations):
            for k in range(width):
                store(neurons, k, activate(activations[n_done + k], load(neurons, k)))
        inputs, neurons = neurons, skip(neurons, width * LANES)
        weights = skip(weights, width * n_inputs)
        n_done += width
    return inputs
