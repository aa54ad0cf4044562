"""Training one network by Adam (Kingma and Ba, 2015) on batches of tiles."""

import math
from typing import Any

import numpy as np

from skmeta._utils.arrays import Floats, Floats32
from skmeta._utils.jit import kernel
from skmeta._utils.simd import LANES, aligned_zeros
from skmeta.neural_network._engine._backward import write_gradient
from skmeta.neural_network._engine._network import LARGEST_TASK, Network
from skmeta.neural_network._engine._rows import TiledRows

BATCH_ROWS = 256

_MOMENTUM, _SQUARE_MOMENTUM = np.float32(0.9), np.float32(0.99)
# Added to gradients and their squares, to keep clear of slow subnormal numbers.
_TINY, _TINY_SQUARE = np.float32(1e-15), np.float32(1e-16)
_PASSES_PER_STEP = 4


@kernel
def _descend(
    network: Any,
    loss: Any,
    state: Any,
    data: Any,
    batches: Any,
    step_sizes: Any,
    constants: Any,
    n_trained: int,
    room: Any,
) -> None:
    parameters, means, squares = state[0], state[1], state[2]
    scale = constants[0]
    penalty = constants[1]
    lowest = constants[2]
    highest = constants[3]
    gradient, one = room[0], np.float32(1)
    n_weights = len(parameters) - room[1].shape[1]
    for step in range(len(batches)):
        write_gradient(network, loss, parameters, data, batches[step], room)
        step_size = step_sizes[step]
        for i in range(n_trained):
            pull = penalty * parameters[i] if i < n_weights else np.float32(0)
            g = scale * gradient[i] + pull + _TINY
            mean = _MOMENTUM * means[i] + (one - _MOMENTUM) * g
            square = _SQUARE_MOMENTUM * squares[i] + (one - _SQUARE_MOMENTUM) * (
                g * g + _TINY_SQUARE
            )
            moved = parameters[i] - step_size * mean / math.sqrt(square)
            parameters[i] = min(max(moved, lowest), highest)
            means[i], squares[i] = mean, square


def hold_then_fade(n_steps: int) -> Floats:
    """Return shares of a step size: whole for half the steps, then falling to zero."""
    return np.minimum(1, np.linspace(2, 0, n_steps, endpoint=False))


class Learner:
    """A network in training: its parameters and Adam's running means.

    Parameters
    ----------
    network : Network
        Its shape.
    parameters : ndarray
        Its first parameters. If only weights are given, the biases stay zero.
    bounds : pair of float
        The range to which every parameter is held.
    rng : numpy.random.Generator
        Draws its batches.
    """

    def __init__(
        self,
        network: Network,
        parameters: Floats,
        bounds: tuple[float, float],
        rng: np.random.Generator,
    ) -> None:
        self._network, self._bounds, self._rng = network, bounds, rng
        self._state = np.zeros((3, network.n_parameters), dtype=np.float32)
        self._n_trained = len(parameters)
        self._state[0] = network.as_float32(parameters)
        self._n_steps = 0
        n_tiles, n_neurons = BATCH_ROWS // LANES, network.n_neurons
        self._room: tuple[np.ndarray, ...] = (
            np.zeros(network.n_parameters, dtype=np.float32),  # The gradient.
            *aligned_zeros(3, n_tiles, n_neurons),  # Sums, values and errors.
            np.zeros(n_neurons, dtype=np.float32),
            np.arange(n_tiles),
        )

    @property
    def parameters(self) -> Floats:
        """The current parameters."""
        return self._state[0, : self._n_trained].astype(float)

    @property
    def gradient(self) -> Floats32:
        """The gradient of the last batch's share of the loss, without the penalty."""
        return self._room[0]

    @staticmethod
    def work_per_step(network: Network, rows: TiledRows) -> int:
        """Return the cost of one step."""
        n_tiles = min(BATCH_ROWS // LANES, rows.n_tiles)
        return _PASSES_PER_STEP * n_tiles * network.work_per_tile

    def train(self, rows: TiledRows, step_sizes: Floats, alpha: float) -> None:
        """Take one step of each given size, on the loss with an L2 penalty."""
        size = min(BATCH_ROWS // LANES, rows.n_tiles)
        n_draws = size * len(step_sizes)
        # Whole shuffled passes over the tiles, or a part of one.
        if n_draws <= rows.n_tiles:
            order = self._rng.choice(rows.n_tiles, n_draws, replace=False)
        else:
            passes = np.tile(np.arange(rows.n_tiles), (-(-n_draws // rows.n_tiles), 1))
            order = self._rng.permuted(passes, axis=1).ravel()[:n_draws]

        # Adam's correction for running means that start from zero.
        t = self._n_steps + np.arange(1, len(step_sizes) + 1)
        corrected = step_sizes * np.sqrt(1 - _SQUARE_MOMENTUM**t) / (1 - _MOMENTUM**t)
        self._n_steps = t[-1]
        constants = [rows.n_tiles / size, alpha / rows.effective_size, *self._bounds]
        longest = int(LARGEST_TASK / self.work_per_step(self._network, rows)) + 1
        for steps, data, batches in rows.batches(order.reshape(-1, size), longest):
            _descend(
                tuple(self._network),
                rows.loss,
                self._state,
                data,
                batches,
                corrected[steps].astype(np.float32),
                np.array(constants, dtype=np.float32),
                self._n_trained,
                self._room,
            )
