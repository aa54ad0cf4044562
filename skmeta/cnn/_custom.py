"""Networks that a user's function builds."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from skmeta._search import Params
from skmeta.cnn._keras import Program, keras, ops, shape_carriers
from skmeta.cnn._network import Example, Network, Weights

_LEAST_PROBABILITY = 1e-12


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
        self._build = lambda: build_model(dict(params), input_shape, n_classes)
        self._model = self._build()
        if not isinstance(self._model, keras.Model):
            raise TypeError(f"build_model must return a Model. Got {self._model!r}.")
        outputs = self._try_out(self._model)
        if outputs.shape[1:] != (n_classes,):
            raise ValueError(
                f"The model must have one output for each of the {n_classes} classes. "
                f"Got the shape {outputs.shape[1:]}."
            )
        self._has_softmax = outputs.min() >= 0 and np.allclose(outputs.sum(1), 1, 0.01)
        self.shapes = [tuple(v.shape) for v in self._model.trainable_variables]
        self._programs: dict[Any, Program] = {}

    def first_weights(self, rng: np.random.Generator) -> Weights:
        """Return the model's weights, drawing again whatever it left unseeded."""
        model = self._model
        drawn = dict(_redraw(model, rng))

        def value(variable: Any) -> np.ndarray:
            if variable.name == "seed_generator_state":
                return rng.integers(2**30, size=2).astype(variable.dtype)
            return ops.convert_to_numpy(drawn.get(id(variable), variable))

        flat = np.concatenate([value(v).ravel() for v in model.trainable_variables])
        return flat.astype(np.float32), list(map(value, model.non_trainable_variables))

    def compile(self, function: Callable[..., Any], example: Example) -> Any:
        """Return the function's program for this model."""

        def run(*arguments: Any) -> Any:
            key = function, *map(np.shape, keras.tree.flatten(arguments))
            if key not in self._programs:
                bound = functools.partial(
                    function, self._forward, shape_carriers(self.shapes)
                )
                self._programs[key] = Program(bound)
            return self._programs[key].run(*arguments)

        return run

    def to_keras(self, weights: Weights) -> Any:
        """Return a new copy of the model, with these weights."""
        model = self._build()
        self._try_out(model)
        variables = [*model.trainable_variables, *model.non_trainable_variables]
        values = [*self.unflatten(weights[0]), *weights[1]]
        for variable, value in zip(variables, values, strict=True):
            variable.assign(value)
        images = keras.Input(self.input_shape, dtype="float32")
        return keras.Model(images, self._as_logits(model(images)))

    def _try_out(self, model: Any) -> np.ndarray:
        """Run a model once, which also creates its weights if it has none yet."""
        images = np.random.default_rng(0).normal(size=(4, *self.input_shape))
        return ops.convert_to_numpy(model(images.astype(np.float32)))

    def _as_logits(self, outputs: Any) -> Any:
        outputs = ops.cast(outputs, "float32")
        return ops.log(outputs + _LEAST_PROBABILITY) if self._has_softmax else outputs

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


def _redraw(layer: Any, rng: np.random.Generator) -> Iterator[tuple[int, Any]]:
    """Yield seeded values, by variable, for those of unseeded initialisers."""
    for variable in layer.weights:
        # Keras's layers name an initialiser after its weight, or after its first word.
        names = variable.name, variable.name.split("_")[0], "kernel"
        found = (getattr(layer, f"{name}_initializer", None) for name in names)
        initializer = next(filter(None, found), None)
        if isinstance(initializer, keras.Initializer) and variable.trainable:
            config = initializer.get_config()
            if config.get("seed", 0) is None:
                config["seed"] = int(rng.integers(2**30))
                yield id(variable), initializer.from_config(config)(variable.shape)
    for inner in getattr(layer, "layers", ()):
        yield from _redraw(inner, rng)
