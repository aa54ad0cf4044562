"""The settings that a search chooses among."""

import numbers
from typing import Any

from skmeta._search import ParameterSpace, Params, extremes
from skmeta._utils.constraints import NON_NEGATIVE, POSITIVE, at_least
from skmeta._utils.sklearn_api import (
    Interval,
    StrOptions,
    validate_parameter_constraints,
)
from skmeta.optimize import Integer, Real

LAYERS = "conv1", "conv2", "dense1", "dense2"
_ACTIVATIONS = [f"{layer}_activation" for layer in LAYERS]
FLIPS = ["none", "mirror", "all"]

DEFAULT_RECIPE = {
    "solver": "adam",
    "learning_rate": Real(1e-3, 1e-2, log=True),
    "schedule": "cosine",
    "weight_decay": 0.05,
    "batch_size": Integer(32, 96, log=True),
    # Short trials would always choose no shift, which loses in the long run.
    "shift": Integer(1, 2),
    "flips": FLIPS,
}
DEFAULT_NETWORK = {
    # Multiples of 16 fill a processor's vectors.
    "conv1_filters": [16, 32],
    "conv1_kernel": [3, 5],
    "conv2_filters": [32, 64],
    "conv2_kernel": [3, 5],
    "dense1_units": Integer(64, 192, log=True),
    "dense2_units": Integer(48, 128, log=True),
    **dict.fromkeys(_ACTIVATIONS, "relu"),
    "dropout": Real(0.1, 0.3),
}
# The search begins here.
START = {
    "learning_rate": 4e-3,
    "batch_size": 64,
    "shift": 1,
    "flips": "none",
    "conv1_filters": 16,
    "conv1_kernel": 3,
    "conv2_filters": 32,
    "conv2_kernel": 3,
    "dense1_units": 128,
    "dense2_units": 84,
    **dict.fromkeys(_ACTIVATIONS, "relu"),
    "dropout": 0.15,
}

# Table 1 of Guernine and Kimour (2021): its baseline, and its ranges.
LENET_5 = {
    "conv1_filters": 6,
    "conv1_kernel": 5,
    "conv2_filters": 16,
    "conv2_kernel": 5,
    "dense1_units": 120,
    "dense2_units": 84,
}
PUBLISHED_SPACE = {
    **dict.fromkeys(["conv1_filters", "conv2_filters"], Integer(4, 100)),
    **{f"{layer}_kernel": [3, 5, 7] for layer in LAYERS[:2]},
    **dict.fromkeys(["dense1_units", "dense2_units"], Integer(4, 200)),
    **{name: ["sigmoid", "relu", "tanh"] for name in _ACTIVATIONS},
    "batch_size": Integer(10, 100),
    "solver": ["sgd", "adam"],
    "learning_rate": 0.01,
    "schedule": "constant",
    "weight_decay": 0.0,
    "dropout": 0.0,
    "shift": 0,
    "flips": "none",
}

_RECIPE_CONSTRAINTS = {
    "solver": [StrOptions({"adam", "sgd"})],
    "learning_rate": POSITIVE,
    "schedule": [StrOptions({"cosine", "constant"})],
    "weight_decay": NON_NEGATIVE,
    "batch_size": at_least(1),
    "shift": [Interval(numbers.Integral, 0, 1000, closed="both")],
    "flips": [StrOptions(set(FLIPS))],
}
_NETWORK_CONSTRAINTS = {
    **dict.fromkeys(LENET_5, at_least(1)),
    **{name: [StrOptions({"relu", "sigmoid", "tanh"})] for name in _ACTIVATIONS},
    "dropout": [Interval(numbers.Real, 0, 1, closed="left")],
}


def make_space(
    overrides: dict[str, Any], is_lenet: bool, input_shape: tuple[int, ...]
) -> ParameterSpace:
    """Return the default space with a user's changes, which are checked."""

    def simplify(params: Params) -> Params:
        kernels, _ = kernels_and_sides(params, input_shape)
        return params | {f"conv{k + 1}_kernel": max(kernels[k]) for k in (0, 1)}

    constraints = _RECIPE_CONSTRAINTS | (_NETWORK_CONSTRAINTS if is_lenet else {})
    if not is_lenet:
        space = ParameterSpace(DEFAULT_RECIPE | overrides)
    elif unknown := [name for name in overrides if name not in constraints]:
        raise ValueError(
            f"search_space has the unknown names {unknown}. Without build_model, "
            f"choose from {list(constraints)}."
        )
    else:
        space = ParameterSpace(DEFAULT_NETWORK | DEFAULT_RECIPE | overrides, simplify)
    for name, dimension in space.dimensions.items():
        for value in extremes(dimension):
            if name in constraints and (
                isinstance(value, tuple) or hasattr(value, "rvs")
            ):
                raise ValueError(
                    f"search_space takes a Real or Integer of skmeta.optimize for a "
                    f"range, and a list for a choice. Got {value!r} for {name!r}."
                )
            validate_parameter_constraints(constraints, {name: value}, "search_space")
    return space


def kernels_and_sides(
    params: Params, input_shape: tuple[int, ...]
) -> tuple[list[tuple[int, ...]], tuple[int, ...]]:
    """Return both kernels' shapes, cut to fit the image, and the sides left over."""
    kernels, sides = [], input_shape[:2]
    # Each convolution must leave enough for the pooling that is still to come.
    for size, needed in (params["conv1_kernel"], 4), (params["conv2_kernel"], 2):
        kernels.append(tuple(min(size, side - needed + 1) for side in sides))
        pairs = zip(sides, kernels[-1], strict=True)
        sides = tuple((side - kernel + 1) // 2 for side, kernel in pairs)
    return kernels, sides
