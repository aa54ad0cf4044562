"""The gradient of one network's loss on a batch of tiles."""

from typing import Any

from skmeta._utils.jit import subroutine
from skmeta._utils.simd import LANES, address, broadcast, load, skip, store, total
from skmeta.neural_network._engine._activations import slope
from skmeta.neural_network._engine._forward import forward, next_group, weighted_sums
from skmeta.neural_network._engine._losses import output_errors


@subroutine
def _propagate_errors(
    widths: Any, activations: Any, weights: Any, neurons: Any, zeros: Any
) -> None:
    """From the outputs' errors, fill in the hidden neurons', last layer first.

    ``weights`` points just past the last weight.
    """
    sums, values, errors = neurons
    upper = len(activations)
    for layer in range(len(widths) - 1, 1, -1):
        n_lower, n_upper = widths[layer - 1], widths[layer]
        lower = upper - n_lower
        weights = skip(weights, -n_lower * n_upper)
        source, target = skip(errors, upper * LANES), skip(errors, lower * LANES)
        weighted_sums(source, n_upper, weights, (1, n_lower), zeros, target, n_lower)
        for k in range(lower, upper):
            steepness = slope(activations[k], load(sums, k), load(values, k))
            store(errors, k, load(errors, k) * steepness)
        upper = lower


@subroutine
def _weight_gradients(
    inputs: Any, batch: Any, n_inputs: int, errors: Any, width: int, out: Any
) -> None:
    """Sum input times error over the batch's rows, for every weight of a layer.

    ``inputs`` and ``errors`` are pairs of a pointer and the vectors from tile to tile.
    The inputs' tiles are those that ``batch`` names.
    """
    (input_at, input_step), (error_at, error_step) = inputs, errors
    k = 0
    while k < width:
        k, by_five = next_group(k, width)
        for i in range(n_inputs):
            a = b = c = d = e = broadcast(0.0)
            gradient = skip(out, k * n_inputs + i)
            for t in range(len(batch)):
                x = load(input_at, batch[t] * input_step + i)
                error = skip(error_at, (t * error_step + k) * LANES)
                a += x * load(error, 0)
                if by_five:
                    b += x * load(error, 1)
                    c += x * load(error, 2)
                    d += x * load(error, 3)
                    e += x * load(error, 4)
            gradient[0] = total(a)
            if by_five:
                gradient[n_inputs], gradient[2 * n_inputs] = total(b), total(c)
                gradient[3 * n_inputs], gradient[4 * n_inputs] = total(d), total(e)
        k += 5 if by_five else 1


@subroutine
def write_gradient(
    network: Any, loss: Any, parameters: Any, data: Any, batch: Any, room: Any
) -> None:
    """Write the gradient of the summed, weighted loss of the tiles in ``batch``."""
    (widths, activations), (tiles, targets) = network, data
    gradient, sums, values, errors, zeros, in_order = room
    n_neurons = values.shape[1]
    n_weights = len(parameters) - n_neurons
    for t in range(len(batch)):
        outputs = forward(
            widths, activations, parameters, tiles[batch[t]], sums[t], values[t]
        )
        last = skip(address(errors[t]), len(activations) * LANES)
        output_errors(loss, outputs, widths[-1], address(targets[batch[t]]), last)
        _propagate_errors(
            widths,
            activations,
            skip(address(parameters), n_weights),
            (address(sums[t]), address(values[t]), address(errors[t])),
            address(zeros),
        )

    out, inputs, first = address(gradient), (address(tiles), widths[0]), 0
    for layer in range(1, len(widths)):
        n_inputs, width = widths[layer - 1], widths[layer]
        layer_errors = skip(address(errors), first * LANES), n_neurons
        _weight_gradients(inputs, batch, n_inputs, layer_errors, width, out)
        inputs = skip(address(values), first * LANES), n_neurons
        out = skip(out, n_inputs * width)
        first = first + width
        batch = in_order[: len(batch)]

    for k in range(n_neurons):
        error = broadcast(0.0)
        for t in range(len(batch)):
            error += load(address(errors), t * n_neurons + k)
        out[k] = total(error)
