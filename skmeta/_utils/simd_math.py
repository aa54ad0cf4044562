"""Elementary functions on vector lanes; Numba's own work on one number."""

import math
from typing import Any

from skmeta._utils.jit import subroutine
from skmeta._utils.simd import floor_log2, fma, low_bits_as_exponent

_LOG2_E = math.log2(math.e)
_LN_2 = math.log(2)
_SQRT_2 = math.sqrt(2)
_PI_ROUNDED = 3.140625  # Exact in float32, so that multiples of it lose nothing.

# exp(-40) is far below float32's resolution near one, yet its square is not yet a
# subnormal number, on which many processors crawl.
EXP_LIMIT = 40.0

# Adding this rounds to a whole number n and leaves n + 127 in the lowest bits.
_ROUNDER = 1.5 * 2**23 + 127


@subroutine
def absolute(x: Any) -> Any:
    """Return ``abs(x)``."""
    return max(0.0 - x, x)


@subroutine
def within(limit: float, x: Any) -> Any:
    """Return the nearest number from ``-limit`` to ``limit``."""
    return max(-limit, min(limit, x))


@subroutine
def exp_fraction(x: Any, factor: float) -> tuple[Any, Any]:
    """Return a numerator and a denominator of ``exp(factor * x)``.

    The caller can then fold its own division into this one. With ``2 ** (n + r)``
    split at the nearest whole n, ``2 ** r`` is a minimax rational function whose
    relative error is below 5e-7.
    """
    x = within(EXP_LIMIT / abs(factor), x)
    shifted = fma(x, factor * _LOG2_E, _ROUNDER)
    r = fma(x, factor * _LOG2_E, _ROUNDER - shifted)
    even = r * r + 25.03910668
    odd = 8.677838838
    return low_bits_as_exponent(shifted) * fma(r, odd, even), fma(r, -odd, even)


@subroutine
def exp(x: Any) -> Any:
    """Return ``exp(x)``, with x held within ``EXP_LIMIT``."""
    numerator, denominator = exp_fraction(x, 1.0)
    return numerator / denominator


@subroutine
def _twice_atanh(s: Any) -> Any:
    """Return ``log((1 + s) / (1 - s))`` for ``abs(s) <= 1/3``, by its series."""
    q = s * s
    tail = 2 / 7 + q * (2 / 9 + q * (2 / 11))
    return s * (2.0 + q * (2 / 3 + q * (2 / 5 + q * tail)))


@subroutine
def _log_of_sum(x: Any, offset: float) -> Any:
    n = floor_log2((x + offset) * _SQRT_2)
    nearest_power = low_bits_as_exponent(n + _ROUNDER)
    s = (x + (offset - nearest_power)) / (x + (offset + nearest_power))
    return n * _LN_2 + _twice_atanh(s)


@subroutine
def log(x: Any) -> Any:
    """Return the logarithm of a positive number."""
    return _log_of_sum(x, 0.0)


@subroutine
def log1p(x: Any) -> Any:
    """Return ``log(1 + x)``, accurately for tiny x too."""
    return _log_of_sum(x, 1.0)


@subroutine
def logistic(x: Any) -> Any:
    """Return ``1 / (1 + exp(-x))``."""
    numerator, denominator = exp_fraction(x, -1.0)
    return denominator / (denominator + numerator)


@subroutine
def tanh(x: Any) -> Any:
    """Return the hyperbolic tangent."""
    numerator, denominator = exp_fraction(x, 2.0)
    return (numerator - denominator) / (numerator + denominator)


@subroutine
def softplus(x: Any) -> Any:
    """Return ``log(1 + exp(x))``, as ``max(x, 0) + log(1 + exp(-abs(x)))``."""
    numerator, denominator = exp_fraction(max(x, 0.0 - x), -1.0)
    return max(0.0, x) + _twice_atanh(numerator / fma(denominator, 2.0, numerator))


@subroutine
def sin(x: Any) -> Any:
    """Return ``sin(x)``, from its series about the nearest multiple of pi."""
    x = within(1e6, x)  # Float32 cannot follow the wave any further out.
    n = fma(x, 1 / math.pi, _ROUNDER) - _ROUNDER
    r = fma(n, _PI_ROUNDED - math.pi, fma(n, -_PI_ROUNDED, x))
    parity = n - 2.0 * (fma(n, 0.5, _ROUNDER) - _ROUNDER)
    q = r * r
    tail = -1 / 5040 + q * (1 / 362880 + q * (-1 / 39916800))
    series = r + r * q * (-1 / 6 + q * (1 / 120 + q * tail))
    return series * (1.0 - 2.0 * parity * parity)
