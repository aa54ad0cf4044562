"""The shape of a network, and how its parameters lie in one vector."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from skmeta._utils.arrays import Floats, Floats32, Integers
from skmeta._utils.simd import aligned_zeros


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
        """Convert parameter vectors for the kernels, which check no index."""
        if parameters.shape[-1] != self.n_parameters:
            raise ValueError(
                f"The network has {self.n_parameters} parameters, but "
                f"{parameters.shape[-1]} were given."
            )
        return parameters.astype(np.float32, order="C")
