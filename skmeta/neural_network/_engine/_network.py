"""The shape of a network, and how its parameters lie in one vector."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from skmeta._utils.arrays import Floats, Floats32, Integers
from skmeta._utils.simd import LANES, aligned_zeros

# Work is counted in multiply-adds. Less than the first is not worth waking a thread
# for, and more than the second would keep Ctrl-C waiting.
SMALLEST_TASK, LARGEST_TASK = 1e7, 2e9
_WORK_PER_NEURON = 8


class Network(NamedTuple):
    """A fully connected network, without its parameters.

    A parameter vector holds each neuron's incoming weights, neuron after neuron and
    layer after layer, and then one bias per neuron in the same order.

    Attributes
    ----------
    widths : ndarray of int
        The number of inputs, of neurons in each hidden layer, and of outputs.
    activations : ndarray of int
        The activation code of each hidden neuron.
    """

    widths: Integers
    activations: Integers

    @property
    def n_neurons(self) -> int:
        """The number of hidden and output neurons, and so of biases."""
        return len(self.activations) + int(self.widths[-1])

    @property
    def n_weights(self) -> int:
        """The number of connections."""
        return sum(n_in * n_out for n_in, n_out in pairwise(self.widths.tolist()))

    @property
    def n_parameters(self) -> int:
        """The length of a parameter vector."""
        return self.n_weights + self.n_neurons

    @property
    def work_per_tile(self) -> int:
        """The cost of one forward pass."""
        return LANES * (self.n_weights + _WORK_PER_NEURON * self.n_neurons)

    def layers(
        self, parameters: np.ndarray
    ) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """View a vector as matrices of shape (n_in, n_out), and vectors of biases."""
        n_in, n_out = self.widths[:-1], self.widths[1:]
        *weights, biases = np.split(parameters, np.cumsum(n_in * n_out))
        shapes = zip(n_out, n_in, strict=True)
        matrices = [
            w.reshape(shape).T for w, shape in zip(weights, shapes, strict=True)
        ]
        return matrices, np.split(biases, np.cumsum(n_out)[:-1])

    def scratch(self) -> Floats32:
        """Return room for every neuron's value on one tile."""
        return aligned_zeros(self.n_neurons)

    def as_float32(self, parameters: Floats) -> Floats32:
        """Convert vectors for the kernels, which check no index. No biases means 0."""
        if parameters.shape[-1] == self.n_parameters:
            return parameters.astype(np.float32, order="C")
        if parameters.shape[-1] != self.n_weights:
            raise ValueError(
                f"The network has {self.n_parameters} parameters, but "
                f"{parameters.shape[-1]} were given."
            )
        padded = np.zeros((*parameters.shape[:-1], self.n_parameters), np.float32)
        padded[..., : self.n_weights] = parameters
        return padded

    def side_by_side(self, members: Floats) -> tuple[list[Floats], list[Floats]]:
        """Return the layers of one wide network that averages the members' outputs."""
        all_matrices, all_biases = zip(*map(self.layers, members), strict=True)
        first, *later = zip(*all_matrices, strict=True)
        matrices = [np.hstack(first), *(block_diag(*layer) for layer in later)]
        biases = [np.concatenate(layer) for layer in zip(*all_biases, strict=True)]
        n_members, n_outputs = len(members), self.widths[-1]
        last = matrices[-1]
        matrices[-1] = last.reshape(len(last), n_members, n_outputs).mean(axis=1)
        biases[-1] = biases[-1].reshape(n_members, n_outputs).mean(axis=0)
        return matrices, biases
