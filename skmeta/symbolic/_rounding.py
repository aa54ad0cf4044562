"""How many digits a formula needs.

Tuning often puts a logarithm's edge or a threshold right beside a row, and large terms
may nearly cancel. So no fixed number of digits is both short and safe.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from skmeta._utils.arrays import Floats
from skmeta.symbolic._algebra import Expression

_FEWEST_DIGITS, _ALL_DIGITS = 4, 17
# The other operations have NumPy's names.
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": lambda *terms: sum(terms),
    "mul": np.multiply,
    "div": np.divide,
    "min": np.minimum,
    "max": np.maximum,
    ">": np.greater,
    "<": np.less,
    "and": np.logical_and,
    "or": np.logical_or,
    "not": np.logical_not,
    "if": np.where,
}


def digits_needed(
    formulas: Sequence[Sequence[Expression]],
    column: Callable[[int], Floats],
    own: Mapping[str, Callable[..., Floats]],
    tolerance: float,
) -> list[int]:
    """Return for each formula the fewest digits that move no output past ``tolerance``.

    ``column`` gives a feature's values. Rows where a formula is undefined do not count.
    """

    @functools.lru_cache(maxsize=256)  # Classes and formulas share most of their trees.
    def value(part: Expression, digits: int) -> Any:
        if isinstance(part, float):
            return float(f"{part:.{digits}g}")
        operation, *arguments = part
        if operation == "feature":
            return column(*arguments)
        if operation == "call":
            function = own[arguments.pop(0)]
        else:
            function = _OPERATIONS.get(operation) or getattr(np, operation)
        return np.asarray(function(*(value(a, digits) for a in arguments)), dtype=float)

    def holds(output: Expression, digits: int) -> bool:
        exact = value(output, _ALL_DIGITS)
        close = abs(value(output, digits) - exact) <= tolerance
        return bool(np.all(close | ~np.isfinite(exact)))

    def fewest(outputs: Sequence[Expression]) -> int:
        for digits in range(_FEWEST_DIGITS, _ALL_DIGITS):
            if all(holds(output, digits) for output in outputs):
                return digits
        return _ALL_DIGITS

    with np.errstate(all="ignore"):
        digits = list(map(fewest, formulas))
    value.cache_clear()  # It refers to itself, and so would await the collector.
    return digits
