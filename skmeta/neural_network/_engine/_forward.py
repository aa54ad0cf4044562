"""The forward pass of one network over one tile."""

from typing import Any

from skmeta._utils.jit import subroutine
from skmeta._utils.simd import LANES, address, broadcast, load, skip, store
from skmeta.neural_network._engine._activations import activate


@subroutine
def _one_sum(inputs: Any, n_inputs: int, weights: Any, step: int, start: Any) -> Any:
    a = broadcast(start[0])
    for i in range(n_inputs):
        a += weights[i * step] * load(inputs, i)
    return a


@subroutine
def _five_sums(inputs: Any, n_inputs: int, weights: Any, steps: Any, start: Any) -> Any:
    """Load each input once for five sums, which together fill the registers."""
    per_sum, per_input = steps
    a, b, c = broadcast(start[0]), broadcast(start[1]), broadcast(start[2])
    d, e = broadcast(start[3]), broadcast(start[4])
    for i in range(n_inputs):
        x, w = load(inputs, i), skip(weights, i * per_input)
        a += w[0] * x
        b += w[per_sum] * x
        c += w[2 * per_sum] * x
        d += w[3 * per_sum] * x
        e += w[4 * per_sum] * x
    return a, b, c, d, e


@subroutine
def next_group(first: int, width: int) -> tuple[int, bool]:
    """Return where the next group of neurons starts, and whether it has five or one.

    Five at once cost less than two singly, so the last five may overlap earlier ones.
    """
    by_five = width >= 5 and width - first >= 2
    return (min(first, width - 5) if by_five else first), by_five


@subroutine
def weighted_sums(
    inputs: Any,
    n_inputs: int,
    weights: Any,
    steps: Any,
    biases: Any,
    sums: Any,
    width: int,
) -> None:
    """Multiply by a matrix whose entry (k, i) is at ``k * steps[0] + i * steps[1]``."""
    k = 0
    while k < width:
        k, by_five = next_group(k, width)
        row, bias = skip(weights, k * steps[0]), skip(biases, k)
        if by_five:
            a, b, c, d, e = _five_sums(inputs, n_inputs, row, steps, bias)
            store(sums, k, a)
            store(sums, k + 1, b)
            store(sums, k + 2, c)
            store(sums, k + 3, d)
            store(sums, k + 4, e)
            k += 5
        else:
            store(sums, k, _one_sum(inputs, n_inputs, row, steps[1], bias))
            k += 1


@subroutine
def forward(
    widths: Any, activations: Any, parameters: Any, tile: Any, sums: Any, values: Any
) -> Any:
    """Return a pointer to the raw outputs, one vector each.

    Every neuron's sum and value is kept, layer after layer, which is what a backward
    pass needs. Otherwise ``sums`` and ``values`` can be the same array.
    """
    weights = address(parameters)
    biases = skip(weights, len(parameters) - len(activations) - widths[-1])
    inputs, first = address(tile), 0
    layer_sums = address(sums)
    for layer in range(1, len(widths)):
        n_inputs, width = widths[layer - 1], widths[layer]
        layer_sums, bias = skip(address(sums), first * LANES), skip(biases, first)
        weighted_sums(inputs, n_inputs, weights, (n_inputs, 1), bias, layer_sums, width)
        inputs = skip(address(values), first * LANES)
        if first < len(activations):
            for k in range(width):
                store(inputs, k, activate(activations[first + k], load(layer_sums, k)))
        weights, first = skip(weights, width * n_inputs), first + width
    return layer_sums
