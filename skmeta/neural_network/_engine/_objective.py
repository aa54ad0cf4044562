"""The loss of a whole population of networks."""

import functools
import math
from itertools import pairwise

import numpy as np

from skmeta._utils.arrays import Floats, Floats32
from skmeta._utils.simd import aligned_zeros
from skmeta._utils.threads import Threads
from skmeta.neural_network._engine._kernels import add_blended_losses, add_losses
from skmeta.neural_network._engine._network import LARGEST_TASK, SMALLEST_TASK, Network
from skmeta.neural_network._engine._rows import TiledRows


class PopulationLoss:
    """The weighted mean loss plus an L2 penalty, as scikit-learn's MLPs have it.

    One thread sums each network's rows in a fixed order, so no value depends on the
    number of threads or on the rest of the population.

    Parameters
    ----------
    network : Network
        The shape of every candidate.
    rows : TiledRows
        The data, with their loss.
    alpha : float
        The strength of the penalty, which spares biases.
    threads : Threads
        The threads that share a population.
    """

    def __init__(
        self, network: Network, rows: TiledRows, alpha: float, threads: Threads
    ) -> None:
        self._network, self._rows, self._threads = network, rows, threads
        self._penalty = alpha / 2 / rows.effective_size
        self._n_weights = network.n_weights
        self._work_per_tile = network.work_per_tile

    def __call__(self, population: Floats) -> Floats:
        """Return the loss of each row of parameters."""
        weights = population[:, : self._n_weights]
        losses = self._penalty * np.einsum("pw,pw->p", weights, weights)
        population32 = self._network.as_float32(population)
        for tiles, targets in self._rows:
            task = functools.partial(self._sum_losses, tiles, targets)
            parts = self._share_out(population32, len(tiles))
            losses += np.concatenate(self._threads.map(task, parts))
        return losses

    def _share_out(self, population: Floats32, n_tiles: int) -> list[Floats32]:
        work = len(population) * n_tiles * self._work_per_tile
        n_threads = min(self._threads.size, math.ceil(work / SMALLEST_TASK))
        n_parts = n_threads * math.ceil(work / n_threads / LARGEST_TASK)
        n_parts = min(n_parts, len(population))
        cuts = [len(population) * part // n_parts for part in range(n_parts + 1)]
        return [population[start:stop] for start, stop in pairwise(cuts)]

    def _sum_losses(
        self, tiles: Floats32, targets: Floats32, population: Floats32
    ) -> Floats:
        sums = np.zeros(len(population))
        scratch = self._network.scratch()
        add_losses(
            *self._network, self._rows.loss, population, tiles, targets, scratch, sums
        )
        return sums


def blended_losses(
    network: Network, team: Floats, rows: TiledRows, own_share: float
) -> Floats:
    """Return a loss by which to rank members, each mixed with the team's mean."""
    team32, sums = network.as_float32(team), np.zeros(len(team))
    room = network.scratch(), aligned_zeros(network.widths[-1])
    for data in rows:
        add_blended_losses(
            tuple(network), rows.loss, team32, data, room, own_share, sums
        )
    return sums
