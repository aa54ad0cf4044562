"""The activation functions and their derivatives, known to the kernels by a code."""

import math
from typing import Any

from skmeta._utils.jit import subroutine
from skmeta._utils.simd import broadcast, where_equal
from skmeta._utils.simd_math import absolute, exp, logistic, sin, tanh, within

# Fitted models store these codes, so they never change. Those below 16 are also
# the four-bit codes of an evolved structure.
(
    LOGISTIC, ONE, TANH, GAUSSIAN, GAUSSIAN_DIP, SQUARE, CUBE, SIN,
    EXP, ABS, CLIP, IDENTITY, BIPOLAR_LOGISTIC, WIGGLE, SIGN, RELU,
) = range(1, 17)  # fmt: skip
_NAMES = (
    "logistic", "one", "tanh", "gaussian", "gaussian_dip", "square", "cube", "sin",
    "exp", "abs", "clip", "identity", "bipolar_logistic", "wiggle", "sign", "relu",
)  # fmt: skip
ACTIVATION_NAMES = dict(enumerate(_NAMES, start=1))
ACTIVATIONS = {name: code for code, name in ACTIVATION_NAMES.items()}

# Five stacked cubes would overflow, so functions that outgrow their input stop here.
CEILING = 1e4


@subroutine
def _sign(x: Any) -> Any:
    return where_equal(x, 0.0, 0.0, where_equal(max(0.0, x), 0.0, -1.0, 1.0))


@subroutine
def activate(code: int, x: Any) -> Any:
    """Apply the activation with the given code."""
    if code == LOGISTIC:
        return logistic(x)
    if code == RELU:
        return max(0.0, x)
    if code == TANH or code == BIPOLAR_LOGISTIC:  # noqa: SIM109 - `in` compiles slowly.
        return tanh(x if code == TANH else 0.5 * x)
    if code == GAUSSIAN or code == GAUSSIAN_DIP:  # noqa: SIM109
        bell = exp(-0.5 * x * x)
        return bell if code == GAUSSIAN else 1.0 - bell
    if code == SQUARE:
        return min(CEILING, x * x)
    if code == CUBE:
        return within(CEILING, x * x * x)
    if code == EXP:
        return min(CEILING, exp(x))
    if code == SIN:
        return sin(x)
    if code == ABS:
        return absolute(x)
    if code == CLIP:
        return within(1.0, x)
    if code == WIGGLE:
        return x / (1.0 + x * x)
    if code == SIGN:
        return _sign(x)
    return broadcast(1.0) if code == ONE else x


@subroutine
def slope(code: int, x: Any, value: Any) -> Any:
    """Return an activation's derivative at x, where it has the given value."""
    if code == RELU:
        return where_equal(value, 0.0, 0.0, 1.0)
    if code == TANH:
        return 1.0 - value * value
    if code == LOGISTIC:
        return value * (1.0 - value)
    if code == BIPOLAR_LOGISTIC:
        return 0.5 * (1.0 - value * value)
    if code == GAUSSIAN:
        return (0.0 - x) * value
    if code == GAUSSIAN_DIP:
        return x * (1.0 - value)
    if code == SQUARE:
        return where_equal(value, CEILING, 0.0, 2.0 * x)
    if code == CUBE:
        return where_equal(absolute(value), CEILING, 0.0, 3.0 * x * x)
    if code == EXP:
        return where_equal(value, CEILING, 0.0, value)
    if code == SIN:
        return sin(x + math.pi / 2)
    if code == ABS:
        return _sign(x)
    if code == CLIP:
        return where_equal(value, x, 1.0, 0.0)
    if code == WIGGLE:
        return 1.0 / (1.0 + x * x) - 2.0 * value * value
    return broadcast(1.0 if code == IDENTITY else 0.0)
