"""The fitted model: a few networks, whose probabilities are averaged."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from scipy.special import softmax

from skmeta._search import Params, fingerprint
from skmeta._utils.arrays import Floats, Floats32
from skmeta._utils.failures import attempt
from skmeta.cnn._custom import CustomNetwork
from skmeta.cnn._keras import keras
from skmeta.cnn._lenet import LeNet
from skmeta.cnn._network import Network, Weights
from skmeta.cnn._preparation import Preparation, resampling

Member: TypeAlias = tuple[Params, Weights]


@dataclass(frozen=True)
class Designer:
    """Turns settings into networks, for one shape of image and number of classes.

    Attributes
    ----------
    token : str
        Names the fit. A user's function may build something else in the next one.
    """

    build_model: Callable[..., Any] | None
    input_shape: tuple[int, ...]
    n_classes: int
    token: str

    def __call__(self, params: Params) -> Network:
        """Return the network of these settings."""
        if self.build_model is None:
            return LeNet(params, self.input_shape, self.n_classes)
        arguments = self.build_model, params, self.input_shape, self.n_classes
        return _custom_network(_Request(self.token + fingerprint(params), arguments))

    def signatures(self, members: list[Member]) -> list[Floats32]:
        """Return logits by which to recognise a user's networks once rebuilt."""
        networks = [(self(p), weights) for p, weights in members if self.build_model]
        return [net.logits(weights, net.test_card()) for net, weights in networks]

    def check(self, members: list[Member], signatures: list[Floats32]) -> None:
        """Raise if a user's function no longer builds the trained networks."""
        for member, old in zip(members, signatures, strict=False):
            new = attempt(self.signatures, [member])
            allowed = 0.01 * (np.abs(old).max() + 1)  # Devices differ in rounding.
            if isinstance(new, Exception) or np.abs(new[0] - old).max() > allowed:
                raise ValueError(
                    "build_model no longer builds the network that was trained. It, or "
                    "something that it reads, has changed since fit."
                ) from (new if isinstance(new, Exception) else None)

    def probabilities(self, members: list[Member], images: Floats32) -> Floats:
        """Return the members' mean probabilities for prepared images."""
        logits = [self(params).logits(weights, images) for params, weights in members]
        return softmax(np.array(logits, dtype=float), axis=2).mean(axis=0)

    def export(
        self, members: list[Member], preparation: Preparation, shape: tuple[int, ...]
    ) -> Any:
        """Return a Keras model from raw images of a given shape to probabilities."""
        layers, single = keras.layers, {"dtype": "float32"}
        raw = keras.Input(shape, **single)
        x = layers.Reshape((*shape[:2], self.input_shape[-1]), **single)(raw)
        scale = 1 / preparation.deviations
        offset = -preparation.means * scale
        x = layers.Rescaling(scale.tolist(), offset.tolist(), **single)(x)
        if shape[:2] != preparation.size:
            # Fixed matrices, since each backend resizes in a way of its own.
            for axis, equation in enumerate(["nhwb,hk->nkwb", "nhwb,wk->nhkb"]):
                resized = list(x.shape[1:])
                resized[axis] = preparation.size[axis]
                layer = layers.EinsumDense(
                    equation, resized, kernel_initializer="zeros", **single
                )
                x, layer.trainable = layer(x), False
                layer.set_weights([resampling(shape[axis], resized[axis]).T])
        outputs = [
            layers.Softmax(**single)(self(params).to_keras(weights)(x))
            for params, weights in members
        ]
        return keras.Model(raw, layers.Average(**single)(outputs))


@dataclass(frozen=True)
class _Request:
    key: str
    arguments: tuple[Any, ...] = field(compare=False)


# Saves building and tracing a user's model again for each stage and prediction.
@functools.lru_cache(maxsize=8)
def _custom_network(request: _Request) -> CustomNetwork:
    return CustomNetwork(*request.arguments)
