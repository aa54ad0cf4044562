"""The kinds of coordinate that a search space can have."""

import math
import numbers
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Real:
    """Any number from ``low`` to ``high``.

    Parameters
    ----------
    low, high : float
        The limits, both included. Equal limits fix the coordinate.
    log : bool, default=False
        Search the logarithm, so that each order of magnitude counts the same.
    """

    low: float
    high: float
    log: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        _check_limits(self, numbers.Real, "finite numbers")


@dataclass(frozen=True)
class Integer:
    """Any whole number from ``low`` to ``high``.

    Parameters
    ----------
    low, high : int
        The limits, both included. ``Integer(0, 1)`` is a bit.
    log : bool, default=False
        Search the logarithm, so that each order of magnitude counts the same.
    """

    low: int
    high: int
    log: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        _check_limits(self, numbers.Integral, "integers")
        # The search runs on floats, which must tell half-way points apart.
        if max(-self.low, self.high) > 2**50:
            raise ValueError(f"Integer limits must lie within +-2**50. Got {self!r}.")


@dataclass(frozen=True, init=False)
class Categorical:
    """One of several choices.

    Parameters
    ----------
    choices : sequence
        Any objects. The search treats neighbours as alike, so keep a natural order.
    """

    choices: tuple[Any, ...]

    def __init__(self, choices: Iterable[Any]) -> None:
        # The order of a set, and so a seeded search of it, changes between processes.
        usable = isinstance(choices, Iterable) and not isinstance(
            choices, str | set | frozenset
        )
        object.__setattr__(self, "choices", tuple(choices) if usable else ())
        if not self.choices:
            raise ValueError(f"choices must be a non-empty list. Got {choices!r}.")


def _check_limits(dimension: Real | Integer, kind: type, wording: str) -> None:
    low, high = dimension.low, dimension.high
    typed = isinstance(low, kind) and isinstance(high, kind)
    if not (typed and 0 <= float(high) - float(low) < math.inf):
        raise ValueError(
            f"Limits must be {wording}, with low <= high. Got {dimension!r}."
        )
    if max(-float(low), float(high)) > 1e300:  # Steps across the box would overflow.
        raise ValueError(f"Limits must lie within +-1e300. Got {dimension!r}.")
    if dimension.log and low <= 0:
        raise ValueError(f"A log scale needs low > 0. Got {dimension!r}.")
