"""LeNet-5 of any size, compiled once for all sizes where the backend allows."""

import functools
import math
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from skmeta._search import Params
from skmeta.cnn._keras import BACKEND, Program, keras, ops, shape_carriers
from skmeta.cnn._network import Example, Network, Weights
from skmeta.cnn._space import LAYERS, START, kernels_and_sides

# An activation is a * relu(x) + b * tanh(b * x) + c, so that all share one program.
_BLENDS = {"relu": (1, 0, 0), "tanh": (0, 1, 0), "sigmoid": (0, 0.5, 0.5)}
# A call costs as much as a small step, so steps share calls. They are written out,
# because neither TensorFlow nor JAX has fast convolutions inside a loop. JAX compiles
# every network anew, and cannot afford that.
_STEPS_PER_CALL, _SMALL_IMAGE = (1 if BACKEND == "jax" else 8), 48 * 48
_IMAGE_FORMAT = {"data_format": "channels_last"}
_COMPILING = threading.Lock()


class LeNet(Network):
    """Two convolutions, each with max pooling, two dense layers and the output.

    Parameters
    ----------
    params : dict
        Its sizes, activations and dropout.
    input_shape : tuple of int
        The height, width and bands of an image.
    n_classes : int
        The number of outputs.
    """

    def __init__(
        self, params: Params, input_shape: tuple[int, ...], n_classes: int
    ) -> None:
        self.input_shape, self.n_classes = input_shape, n_classes
        self.activations = [params[f"{layer}_activation"] for layer in LAYERS]
        self._only_relu = set(self.activations) == {"relu"}
        self._dropout = params["dropout"]
        (kernel1, kernel2), sides = kernels_and_sides(params, input_shape)
        filters1, filters2 = params["conv1_filters"], params["conv2_filters"]
        units1, units2 = params["dense1_units"], params["dense2_units"]
        kernels = [
            (*kernel1, input_shape[-1], filters1),
            (*kernel2, filters1, filters2),
            (math.prod(sides) * filters2, units1),
            (units1, units2),
            (units2, n_classes),
        ]
        self.shapes = [shape for kernel in kernels for shape in (kernel, kernel[-1:])]
        small = math.prod(input_shape[:2]) <= _SMALL_IMAGE
        self.n_at_once = _STEPS_PER_CALL if small else 1

    def first_weights(self, rng: np.random.Generator) -> Weights:
        """Draw Glorot-uniform kernels and zero biases, as Keras does."""
        flat = np.zeros(self.n_weights, dtype=np.float32)
        for kernel in self.unflatten(flat)[::2]:
            fans = math.prod(kernel.shape[:-2]) * sum(kernel.shape[-2:])
            kernel[:] = rng.uniform(-1, 1, kernel.shape) * math.sqrt(6 / fans)
        return flat, []

    def noise(self, rng: np.random.Generator, *shape: int) -> list[np.ndarray]:
        """Draw dropout's factors for whole feature maps, and for a dense layer."""
        keep = np.float32(1 - self._dropout)
        return [
            (rng.random((*shape, *self.shapes[bias]), np.float32) < keep) / keep
            for bias in (3, 5)
        ]

    def compile(self, function: Callable[..., Any], example: Example) -> Any:
        """Return the function's program, which networks of all sizes share."""
        with _COMPILING:
            program = _program(function, example, self._only_relu, self.n_at_once)
        return functools.partial(program.run, *self._description())

    def to_keras(self, weights: Weights) -> Any:
        """Return the same network in Keras's own layers."""
        common: Params = {"dtype": "float32", **_IMAGE_FORMAT}
        stack = [keras.Input(self.input_shape, dtype="float32")]
        kernels = self.shapes[::2]
        for shape, activation in zip(kernels, [*self.activations, None], strict=True):
            options = {"activation": activation, "kernel_initializer": "zeros"}
            if len(shape) == 2:
                stack.append(keras.layers.Dense(shape[-1], dtype="float32", **options))
                continue
            stack.append(keras.layers.Conv2D(shape[-1], shape[:2], **options, **common))
            stack.append(keras.layers.MaxPooling2D(**common))
        stack.insert(5, keras.layers.Flatten(**common))
        model = keras.Sequential(stack)
        model.set_weights(self.unflatten(weights[0]))
        return model

    def _description(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Return the inputs that tell a shared program which network to be."""
        blends = np.array([_BLENDS[name] for name in self.activations], np.float32)
        return shape_carriers(self.shapes), [] if self._only_relu else [blends]


@functools.cache
def _program(
    function: Callable[..., Any], example: Example, only_relu: bool, n_at_once: int
) -> Program:
    def bound(carriers: Any, blends: Any, *arguments: Any) -> Any:
        return function(functools.partial(_forward, blends), carriers, *arguments)

    program = Program(bound)
    if BACKEND == "tensorflow":
        # After two networks that differ in every size, it traces for all sizes. Doing
        # so now keeps rounding from depending on which networks came before.
        for size in (2, 3):
            params = {k: size if isinstance(v, int) else v for k, v in START.items()}
            params["conv1_activation"] = "relu" if only_relu else "tanh"
            network = LeNet(params, (5 * size, 5 * size, size), size)
            network.n_at_once = n_at_once
            for _ in range(10):  # It warns if many of the latest calls were traces.
                program.run(*network._description(), *example(network, size))
    return program


def _forward(
    blends: Any, weights: Any, buffers: Any, x: Any, noise: Any
) -> tuple[Any, Any, float]:
    kernels, biases = weights[::2], weights[1::2]

    def activate(layer: int, x: Any) -> Any:
        x = x + biases[layer]
        if not blends:
            return ops.relu(x)
        a, b, c = ops.unstack(blends[0][layer], 3)
        return a * ops.relu(x) + b * ops.tanh(b * x) + c

    for layer in (0, 1):
        # Every activation rises, so pooling may come first and quarter the work.
        x = ops.conv(x, kernels[layer], **_IMAGE_FORMAT)
        x = activate(layer, ops.max_pool(x, 2, 2, **_IMAGE_FORMAT))
    if noise:
        x = x * ops.expand_dims(ops.expand_dims(noise[0], 1), 1)
    x = activate(2, ops.matmul(ops.reshape(x, (ops.shape(x)[0], -1)), kernels[2]))
    if noise:
        x = x * noise[1]
    x = activate(3, ops.matmul(x, kernels[3]))
    return ops.matmul(x, kernels[4]) + biases[4], buffers, 0.0
