"""Networks that a user's function builds."""

import functools
import random
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from skmeta._search import Params
from skmeta.cnn._keras import Program, keras, ops
from skmeta.cnn._network import Graph, Network, Weights

_LEAST_PROBABILITY = 1e-12
_BUILDING = threading.Lock()


class CustomNetwork(Network):
    """A user's Keras model, run without its own weights so that threads can share it.

    Parameters
    ----------
    build_model : callable
        Takes the other three arguments, and returns the model.
    params : dict
        The candidate's settings.
    input_shape : tuple of int
        The height, width and bands of an image.
    n_classes : int
        The number of outputs.
    """

    def __init__(
        self,
        build_model: Callable[..., Any],
        params: Params,
        input_shape: tuple[int, ...],
        n_classes: int,
    ) -> None:
        self.input_shape, self.n_classes = input_shape, n_classes
        self._build_model, self._params = build_model, params
        self._model, outputs = self._build(seed=0)
        if outputs.shape[1:] != (n_classes,):
            raise ValueError(
                f"The model must have one output for each of the {n_classes} classes. "
                f"Got the shape {outputs.shape[1:]}."
            )
        if any(variable.constraint for variable in self._model.trainable_variables):
            raise ValueError("Constraints on a model's weights are not supported.")
        last = getattr(self._model.layers[-1], "activation", None)
        self._gives_probabilities = last is keras.activations.sigmoid or (
            outputs.min() >= 0 and np.allclose(outputs.sum(axis=1), 1, rtol=0.01)
        )
        self.shapes = [tuple(v.shape) for v in self._model.trainable_variables]
        self._programs: dict[Any, Program] = {}

    def first_weights(self, rng: np.random.Generator) -> Weights:
        """Return the weights of a new model, be they random or pretrained."""
        model, _ = self._build(int(rng.integers(2**32)))
        trainable = [ops.convert_to_numpy(v).ravel() for v in model.trainable_variables]
        buffers = list(map(ops.convert_to_numpy, model.non_trainable_variables))
        return np.concatenate(trainable).astype(np.float32), buffers

    def compile(self, function: Callable[..., Any]) -> Any:
        """Return the function's program for this model."""

        def run(*arguments: Any) -> Any:
            key = function, *map(np.shape, keras.tree.flatten(arguments))
            if key not in self._programs:
                graph = Graph(self._forward, self.shapes, self.n_at_once)
                self._programs[key] = Program(functools.partial(function, graph))
            return self._programs[key].run(*arguments)

        return run

    def to_keras(self, weights: Weights) -> Any:
        """Return a new copy of the model, with these weights."""
        model, _ = self._build(seed=0)
        images = keras.Input(self.input_shape, dtype="float32")
        if set(map(id, model.variables)) & set(map(id, self._model.variables)):
            # Every build shares these layers, and they are the user's own.
            model = keras.models.clone_model(model, recursive=True)
        exported = keras.Model(images, self._as_logits(model(images, training=False)))
        variables = [*model.trainable_variables, *model.non_trainable_variables]
        values = [*self.unflatten(weights[0]), *weights[1]]
        for variable, value in zip(variables, values, strict=True):
            variable.assign(value)
        return exported

    def _build(self, seed: int) -> tuple[Any, np.ndarray]:
        """Return a new model, and its outputs for a few images."""
        # Keras seeds whatever has no seed from Python's generator, so that is borrowed.
        with _BUILDING:
            state = random.getstate()
            random.seed(seed)
            try:
                model = self._build_model(
                    dict(self._params), self.input_shape, self.n_classes
                )
                if not isinstance(model, keras.Model):
                    raise TypeError(f"build_model must return a Model. Got {model!r}.")
                # A first call also creates any weights that are still missing.
                outputs = model(self.test_card(), training=False)
            finally:
                random.setstate(state)
        return model, ops.convert_to_numpy(outputs)

    def _as_logits(self, outputs: Any) -> Any:
        outputs = ops.cast(outputs, "float32")
        return (
            ops.log(outputs + _LEAST_PROBABILITY)
            if self._gives_probabilities
            else outputs
        )

    def _forward(
        self, weights: Any, buffers: Any, images: Any, noise: Any
    ) -> tuple[Any, Any, Any]:
        outputs, buffers, penalties = self._model.stateless_call(
            weights,
            list(buffers),
            images,
            training=noise is not None,
            return_losses=True,
        )
        return self._as_logits(outputs), buffers, sum(map(ops.sum, penalties))
