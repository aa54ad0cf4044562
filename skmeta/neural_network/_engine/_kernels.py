"""The compiled entry points. Sizes are arguments, so each compiles only once."""

import math
from typing import Any

from skmeta._utils.jit import kernel
from skmeta._utils.simd import LANES, address, load, store, total
from skmeta.neural_network._engine._forward import forward
from skmeta.neural_network._engine._losses import log_loss, relative_odds

# Far enough out to saturate any unit, and near enough that float32 cannot overflow.
_FARTHEST_INPUT = 1e12


@kernel
def fill_tiles(rows: Any, columns: Any, means: Any, factors: Any, tiles: Any) -> bool:
    """Standardise columns of rows into tiles; return whether all rows are finite."""
    n_finite = 0
    for t in range(len(tiles)):
        first, stop = t * LANES, min((t + 1) * LANES, len(rows))
        # Reading in order here also fetches the rows for the scattered reads below.
        for i in range(first, stop):
            row = rows[i]
            for j in range(len(row)):
                n_finite += abs(row[j]) < math.inf
        for j in range(len(columns)):
            source, target = rows[first:stop, columns[j]], tiles[t, j]
            mean, factor = means[j], factors[j]
            for i in range(len(source)):
                target[i] = (source[i] - mean) * factor
            lanes = address(target)
            held = max(-_FARTHEST_INPUT, min(_FARTHEST_INPUT, load(lanes, 0)))
            store(lanes, 0, held)
    return n_finite == rows.size


@kernel
def add_log_losses(
    widths: Any,
    activations: Any,
    population: Any,
    tiles: Any,
    targets: Any,
    scratch: Any,
    sums: Any,
) -> None:
    """Add each network's weighted loss on the tiles to its entry of ``sums``."""
    for t in range(len(tiles)):
        tile, target = tiles[t], address(targets[t])
        for p in range(len(population)):
            outputs = forward(widths, activations, population[p], tile, scratch)
            losses = log_loss(outputs, widths[-1], load(target, 1))
            sums[p] += total(load(target, 0) * losses)


@kernel
def write_outputs(
    widths: Any, activations: Any, population: Any, tiles: Any, scratch: Any, out: Any
) -> None:
    """Write raw outputs with shape (n_networks, n_outputs, n_tiles, LANES)."""
    for t in range(len(tiles)):
        for p in range(len(population)):
            outputs = forward(widths, activations, population[p], tiles[t], scratch)
            for k in range(widths[-1]):
                store(address(out[p, k]), t, load(outputs, k))


@kernel
def write_probabilities(
    widths: Any,
    activations: Any,
    parameters: Any,
    tiles: Any,
    scratch: Any,
    odds: Any,
    out: Any,
) -> None:
    """Write one network's probabilities to an array of shape (n_rows, n_classes)."""
    for t in range(len(tiles)):
        outputs = forward(widths, activations, parameters, tiles[t], scratch)
        relative_odds(outputs, widths[-1], address(odds))
        # Normalised in float64, since metrics check that each row sums to one.
        rows = out[t * LANES : (t + 1) * LANES]
        for i in range(len(rows)):
            odds_sum = 0.0
            for k in range(len(odds)):
                odds_sum += odds[k, i]
            share = 1.0 / odds_sum
            for k in range(len(odds)):
                rows[i, k] = odds[k, i] * share
