"""Structures: their coding as bits, and their networks.

A structure is a tuple of layers, each a tuple of activation codes.
"""

import math
from typing import TypeAlias

import numpy as np

from skmeta._utils.arrays import Floats, Integers
from skmeta.neural_network._engine import ACTIVATION_NAMES, Network
from skmeta.optimize import Problem
from skmeta.optimize._problem import bit_limit

Structure: TypeAlias = tuple[tuple[int, ...], ...]

_BIT_VALUES = np.array([1, 2, 4, 8])  # The least significant bit comes first (eq. 2).


class StructureSpace(Problem):
    """Bit strings with four bits for each place where a neuron may stand.

    Code 0 is no neuron, and the others are activations.
    """

    def __init__(
        self, max_layers: int, max_neurons: int, max_evals: int, seed: int
    ) -> None:
        self.shape = max_layers, max_neurons
        n_bits = max_layers * max_neurons * len(_BIT_VALUES)
        limits = np.full(n_bits, bit_limit(n_bits))
        super().__init__(-limits, limits, max_evals, seed=seed, binary=True)

    @property
    def n_structures(self) -> float:
        """The number of different structures."""
        max_layers, max_neurons = self.shape
        n_layers = math.comb(15 + max_neurons, max_neurons) - 1
        return min(sum(n_layers**depth for depth in range(max_layers + 1)), 1e300)

    def sample(self, n_points: int) -> Floats:
        """Draw every depth and width; even bits would leave 1 place in 16 empty."""
        points = super().sample(n_points)
        layer_rate, place_rate = self.rng.random((2, n_points, 1, 1))
        no_layer = self.rng.random((n_points, self.shape[0], 1)) < layer_rate
        no_neuron = self.rng.random((n_points, *self.shape)) < 0.75 * place_rate
        empty = (no_layer | no_neuron).reshape(n_points, -1)
        return np.where(empty.repeat(len(_BIT_VALUES), axis=1), -np.abs(points), points)

    def codes(self, points: Floats) -> Integers:
        """Return codes of shape (n_points, layers, neurons), in a canonical order."""
        bits = (points > 0).reshape(len(points), *self.shape, len(_BIT_VALUES))
        codes = np.sort((bits * _BIT_VALUES).sum(axis=-1), axis=-1)
        empty_last = np.argsort(~codes.any(axis=-1), axis=-1, kind="stable")
        return np.take_along_axis(codes, empty_last[..., np.newaxis], axis=1)

    def structures(self, points: Floats) -> list[Structure]:
        """Decode points. Empty layers are skipped."""
        return [
            tuple(tuple(filter(None, layer)) for layer in layers if any(layer))
            for layers in self.codes(points).tolist()
        ]


def network_of(structure: Structure, n_inputs: int, n_outputs: int) -> Network:
    """Return the fully connected network with a structure's hidden neurons."""
    return Network(
        np.array([n_inputs, *map(len, structure), n_outputs], dtype=np.intp),
        np.array([code for layer in structure for code in layer], dtype=np.intp),
    )


def names_in(structure: Structure) -> tuple[tuple[str, ...], ...]:
    """Return a structure with the name of each activation."""
    return tuple(tuple(ACTIVATION_NAMES[code] for code in layer) for layer in structure)
