"""What training and prediction need of a network, whoever designed it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from skmeta._utils.arrays import Floats32
from skmeta.cnn._keras import ops

# Every trainable weight in one vector, and the other variables, such as running means.
Weights: TypeAlias = tuple[Floats32, list[np.ndarray]]

_VALUES_PER_BATCH = 2**18


class Graph(NamedTuple):
    """A network as a function that is being compiled sees it.

    Attributes
    ----------
    forward : callable
        ``forward(weights, buffers, images, noise)`` returns logits, new buffers and any
        penalty. ``noise`` is that of one step, or None outside training.
    shapes : list of tuple
        The shapes of the trainable weights. Their sizes may be tensors.
    n_at_once : int
        The network's.
    """

    forward: Callable[..., Any]
    shapes: list[tuple[Any, ...]]
    n_at_once: int

    def split(self, flat: Any) -> list[Any]:
        """Cut a vector into the trainable weights."""
        ends = pairwise(accumulate(map(math.prod, self.shapes), initial=0))
        return list(map(ops.reshape, [flat[a:b] for a, b in ends], self.shapes))


class Network(ABC):
    """A network's design, as a pure function of its weights.

    Attributes
    ----------
    input_shape : tuple of int
        The height, width and bands of an image.
    shapes : list of tuple of int
        The shapes of the trainable weights.
    n_at_once : int
        The passes through the network that one compiled call should hold.
    """

    input_shape: tuple[int, ...]
    n_classes: int
    shapes: list[tuple[int, ...]]
    n_at_once = 1

    @property
    def n_weights(self) -> int:
        """The number of trainable weights."""
        return sum(map(math.prod, self.shapes))

    @abstractmethod
    def first_weights(self, rng: np.random.Generator) -> Weights:
        """Draw the weights from which training starts."""

    @abstractmethod
    def compile(self, function: Callable[..., Any]) -> Any:
        """Compile ``function(graph, *arguments)``, which gets a `Graph` and tensors.

        The result takes and returns NumPy arrays.
        """

    @abstractmethod
    def to_keras(self, weights: Weights) -> Any:
        """Return a Keras model from prepared images to logits."""

    def noise(self, rng: np.random.Generator, *shape: int) -> list[np.ndarray]:
        """Draw what is random in training, for so many steps and images."""
        return []

    def test_card(self) -> Floats32:
        """Return a few fixed images, whose logits tell networks apart."""
        noise = np.random.default_rng(0).normal(size=(4, *self.input_shape))
        return noise.astype(np.float32)

    def unflatten(self, flat: np.ndarray) -> list[np.ndarray]:
        """Return a view of each weight in a vector of all."""
        parts = np.split(flat, np.cumsum(list(map(math.prod, self.shapes)))[:-1])
        return list(map(np.reshape, parts, self.shapes))

    def logits(self, weights: Weights, images: Floats32) -> Floats32:
        """Run the network on prepared images."""
        run = self.compile(_logits)
        largest = 2 ** max(0, int(math.log2(_VALUES_PER_BATCH / images[0].size)))
        parts = []
        for first in range(0, len(images), largest):
            batch = images[first : first + largest]
            # Few batch sizes, because each may be compiled anew.
            n_spare = -len(batch) % min(largest, 16 if len(images) <= 16 else largest)
            padded = np.pad(batch, [(0, n_spare), (0, 0), (0, 0), (0, 0)])
            parts.append(run(*weights, padded)[: len(batch)])
        return np.concatenate(parts)


def _logits(graph: Graph, flat: Any, buffers: Any, images: Any) -> Any:
    return graph.forward(graph.split(flat), buffers, images, None)[0]
