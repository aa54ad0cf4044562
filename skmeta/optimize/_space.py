"""Search spaces: from what a user writes to the box that an optimiser sees."""

from typing import Any

import numpy as np
from scipy.optimize import Bounds

from skmeta._utils.arrays import Floats
from skmeta.optimize._problem import Problem


class Space:
    """A user's bounds. Coordinates with equal bounds are hidden from the optimiser.

    Parameters
    ----------
    bounds : sequence of (low, high) pairs or scipy.optimize.Bounds
        The range of each coordinate.
    """

    def __init__(self, bounds: Any) -> None:
        self._lower, self._upper = _check_pairs("bounds", bounds)
        self._free = self._lower < self._upper

    def problem(self, max_evals: int, seed: int, init_bounds: Any, x0: Any) -> Problem:
        """Return the optimiser's view of a search in this space."""
        free = self._free
        if init_bounds is not None:
            corners = _check_pairs("init_bounds", init_bounds)
            first, last = self._check_inside("init_bounds", corners)[:, free]
            if np.any(first == last):
                raise ValueError(
                    "init_bounds must have low < high wherever bounds does. To start "
                    f"from a point, use x0. Got {init_bounds!r}."
                )
            init_bounds = first, last
        return Problem(
            self._lower[free],
            self._upper[free],
            max_evals if free.any() else 1,
            seed=seed,
            init_bounds=init_bounds,
            x0=None if x0 is None else self._check_inside("x0", x0)[:, free],
        )

    def decode(self, points: Floats) -> Floats:
        """Return a new array of the user's points for the optimiser's."""
        if self._free.all():
            return points.copy()
        decoded = np.tile(self._lower, (len(points), 1))
        decoded[:, self._free] = points
        return decoded

    def _check_inside(self, name: str, points: Any) -> Floats:
        array = np.array(points, dtype=float, ndmin=2)
        if array.shape[1:] != self._lower.shape:
            raise ValueError(
                f"{name} must have {len(self._lower)} coordinates, like bounds. "
                f"Got {array.shape[-1]}."
            )
        inside = (array >= self._lower) & (array <= self._upper)
        if not inside.all():
            row, k = np.argwhere(~inside)[0]
            raise ValueError(
                f"{name} must lie within bounds, but coordinate {k} is "
                f"{array[row, k]}, outside [{self._lower[k]}, {self._upper[k]}]."
            )
        return array


def _check_pairs(name: str, bounds: Any) -> Floats:
    """Return the lower and the upper corner."""
    if isinstance(bounds, Bounds):
        bounds = np.column_stack([bounds.lb, bounds.ub])
    try:
        pairs = np.array(bounds, dtype=float)
    except (TypeError, ValueError):
        pairs = np.empty(0)
    if pairs.shape[1:] != (2,) or len(pairs) == 0:
        raise ValueError(
            f"{name} must be a non-empty sequence of (low, high) pairs, one for each "
            f"coordinate. Got {bounds!r}."
        )
    for k, (low, high) in enumerate(pairs.tolist()):
        if not 0 <= high - low < np.inf:
            raise ValueError(
                f"{name} must be finite, with low <= high. Coordinate {k} has "
                f"({low}, {high})."
            )
    return pairs.T.copy()
