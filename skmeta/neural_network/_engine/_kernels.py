"""The compiled entry points. Sizes are arguments, so each compiles only once."""

from typing import Any

from skmeta._utils.jit import kernel, subroutine
from skmeta._utils.simd import LANES, address, load, store, total
from skmeta.neural_network._engine._forward import forward
from skmeta.neural_network._engine._losses import (
    ranking_losses,
    relative_odds,
    weighted_losses,
)


@kernel
def add_losses(
    widths: Any,
    activations: Any,
    loss: Any,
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
            outputs = forward(
                widths, activations, population[p], tile, scratch, scratch
            )
            sums[p] += total(weighted_losses(loss, outputs, widths[-1], target))


@kernel
def add_blended_losses(
    network: Any,
    loss: Any,
    members: Any,
    data: Any,
    room: Any,
    own_share: float,
    sums: Any,
) -> None:
    """Add the loss of each member's outputs, blended with the mean of all members'."""
    (widths, activations), (tiles, targets), (scratch, mean) = network, data, room
    for t in range(len(tiles)):
        _mean_outputs(network, members, tiles[t], scratch, address(mean))
        for p in range(len(members)):
            outputs = forward(
                widths, activations, members[p], tiles[t], scratch, scratch
            )
            for k in range(len(mean)):
                others = (1 - own_share) * load(address(mean), k)
                store(outputs, k, own_share * load(outputs, k) + others)
            sums[p] += total(
                ranking_losses(loss, outputs, len(mean), address(targets[t]))
            )


@subroutine
def _mean_outputs(
    network: Any, members: Any, tile: Any, scratch: Any, mean: Any
) -> None:
    widths, activations = network
    for p in range(len(members)):
        outputs = forward(widths, activations, members[p], tile, scratch, scratch)
        for k in range(widths[-1]):
            share = load(outputs, k) * (1 / len(members))
            store(mean, k, load(mean, k) + share if p else share)


@kernel
def write_outputs(
    network: Any, teams: Any, tiles: Any, scratch: Any, mean: Any, out: Any, first: int
) -> None:
    """Write each team's mean outputs to ``out[team, output, first + tile]``."""
    for t in range(len(tiles)):
        for p in range(len(teams)):
            _mean_outputs(network, teams[p], tiles[t], scratch, address(mean))
            for k in range(len(mean)):
                store(address(out[p, k]), first + t, load(address(mean), k))


@kernel
def write_predictions(
    widths: Any,
    activations: Any,
    members: Any,
    tiles: Any,
    as_probabilities: bool,
    scratch: Any,
    results: Any,
    out: Any,
) -> None:
    """Write the members' mean outputs, or the probabilities that follow from them."""
    mean = address(results)
    for t in range(len(tiles)):
        _mean_outputs((widths, activations), members, tiles[t], scratch, mean)
        if as_probabilities:
            relative_odds(mean, widths[-1], mean)

        rows = out[t * LANES : (t + 1) * LANES]
        for i in range(len(rows)):
            factor = 1.0
            if as_probabilities:
                # Normalised in float64, since metrics check that rows sum to one.
                odds_sum = 0.0
                for k in range(len(results)):
                    odds_sum += results[k, i]
                factor /= odds_sum
            for k in range(len(results)):
                rows[i, k] = results[k, i] * factor
