"""The activation functions, each known to the kernels by a code."""

from typing import Any

from skmeta._utils.jit import subroutine
from skmeta.neural_network._engine._math import exp_fraction

# Fitted models store these codes, so they never change. Those below 16 are also
# the four-bit codes of an evolved structure.
LOGISTIC, TANH, IDENTITY, RELU = 1, 3, 12, 16
ACTIVATIONS = {"identity": IDENTITY, "logistic": LOGISTIC, "relu": RELU, "tanh": TANH}


@subroutine
def logistic(x: Any) -> Any:
    """Return ``1 / (1 + exp(-x))``."""
    numerator, denominator = exp_fraction(x, -1.0)
    return denominator / (denominator + numerator)


@subroutine
def activate(code: int, x: Any) -> Any:
    """Apply the activation with the given code."""
    if code == LOGISTIC:
        return logistic(x)
    if code == TANH:
        numerator, denominator = exp_fraction(x, 2.0)
        return (numerator - denominator) / (numerator + denominator)
    if code == RELU:
        return max(0.0, x)
    return x
