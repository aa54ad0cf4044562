"""LeNet-5 of any size, compiled once for all sizes where the backend allows."""

import functools
import math
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from skmeta._search import Params
from skmeta.cnn._keras import BACKEND, Program, keras, ops
from skmeta.cnn._network import Graph, Network, Weights
from skmeta.cnn._space import LAYERS, kernels_and_sides

# An activation is a * relu(x) + b * tanh(b * x) + c, so that all share one program.
_BLENDS = {"relu": (1, 0, 0), "tanh": (0, 1, 0), "sigmoid": (0, 0.5, 0.5)}
# A call costs as much as a small step, so steps share calls. They are written out,
# because neither TensorFlow nor JAX has fast convolutions inside a loop. JAX compiles
# every network anew, and cannot afford that.
_STEPS_PER_CALL, _SMALL_IMAGE = (1 if BACKEND == "jax" else 8), 48 * 48
_IMAGE_FORMAT = {"data_format": "channels_last"}
_PROGRAMS: dict[Any, Program] = {}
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
        self._dropout = params["dropout"]
        (kernel1, kernel2), sides = kernels_and_sides(params, input_shape)
        # Pooling drops an odd row or column, so what leads only to those is cut first.
        self._used = tuple(
            4 * side + 2 * (second - 1) + first - 1
            for side, first, second in zip(sides, kernel1, kernel2, strict=True)
        )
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

    def compile(self, function: Callable[..., Any]) -> Any:
        """Return the function's program, which networks of all sizes share."""
        # As the shapes of empty inputs, sizes are constants to JAX and can be variables
        # to TensorFlow.
        sizes = [
            np.empty((0, *shape), np.float32) for shape in [self._used, *self.shapes]
        ]
        blends = np.array([_BLENDS[name] for name in self.activations], np.float32)
        only_relu = set(self.activations) == {"relu"}
        return functools.partial(
            _run, function, self.n_at_once, sizes, [] if only_relu else [blends]
        )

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


def _run(function: Callable[..., Any], n_at_once: int, *arguments: Any) -> Any:
    key = function, n_at_once, len(keras.tree.flatten(arguments))
    with _COMPILING:
        if key not in _PROGRAMS:
            program = Program(functools.partial(_bind, function, n_at_once))
            if BACKEND == "tensorflow":
                # It traces for any size once it has seen two. Making the first nothing
                # costs no trace, and keeps rounding from depending on earlier networks.
                nothing = keras.tree.map_structure(
                    lambda array: np.empty((0,) * array.ndim, array.dtype), arguments
                )
                for _ in range(10):  # It warns if many of the latest calls were traces.
                    program.run(*nothing)
            _PROGRAMS[key] = program
    return _PROGRAMS[key].run(*arguments)


def _bind(
    function: Callable[..., Any],
    n_at_once: int,
    sizes: Any,
    blends: Any,
    *arguments: Any,
) -> Any:
    if sizes[0].shape[1] == 0:
        return sizes[0]
    used, *shapes = (ops.shape(empty)[1:] for empty in sizes)
    forward = functools.partial(_forward, used, blends)
    return function(Graph(forward, shapes, n_at_once), *arguments)


def _forward(
    used: Any, blends: Any, weights: Any, buffers: Any, x: Any, noise: Any
) -> tuple[Any, Any, float]:
    kernels, biases = weights[::2], weights[1::2]

    def activate(layer: int, x: Any) -> Any:
        x = x + biases[layer]
        if not blends:
            return ops.relu(x)
        a, b, c = ops.unstack(blends[0][layer], 3)
        return a * ops.relu(x) + b * ops.tanh(b * x) + c

    x = x[:, : used[0], : used[1]]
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
