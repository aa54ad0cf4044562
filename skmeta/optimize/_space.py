"""Search spaces: between a user's points and the box that an optimiser sees."""

import math
from collections.abc import Mapping
from numbers import Number
from typing import Any

import numpy as np
from scipy.optimize import Bounds

from skmeta._utils.arrays import Floats
from skmeta.optimize._dimensions import Categorical, Integer, Real
from skmeta.optimize._problem import Problem, bit_limit

Dimension = Real | Integer | Categorical


class Space:
    """A user's bounds, as a box.

    Every value has a *number*: itself, or for a choice its position. A whole number
    owns the stretch of the box within a half of it. Fixed coordinates are hidden from
    the optimiser, and if all others have two values, it is told to search bits.

    Parameters
    ----------
    bounds : sequence or scipy.optimize.Bounds
        A `Real`, `Integer`, `Categorical` or (low, high) pair for each coordinate.
    prefer_floats : bool
        Whether to give mixed kinds of numbers as floats rather than as objects.

    Attributes
    ----------
    is_finite : bool
        Whether no free coordinate is real.
    n_points : float
        The number of different points.
    """

    def __init__(self, bounds: Any, *, prefer_floats: bool) -> None:
        self._dimensions = _as_dimensions("bounds", bounds)
        limits = np.array([_limits(d) for d in self._dimensions], float)
        self._low, self._high = limits.T
        self._free = self._low < self._high
        self._whole = np.array([not isinstance(d, Real) for d in self._dimensions])
        self._log = np.array([getattr(d, "log", False) for d in self._dimensions], bool)
        self._choices = {
            k: np.fromiter(d.choices, object)
            for k, d in enumerate(self._dimensions)
            if isinstance(d, Categorical)
        }
        self._dtype = _common_dtype(self._dimensions, prefer_floats)

        counts = np.where(self._whole, self._high - self._low + 1, np.inf)[self._free]
        self.n_points = math.prod(counts.tolist())
        self.is_finite = bool(np.all(counts < np.inf))
        self._binary = len(counts) > 0 and bool(np.all(counts == 2))
        self._plain = self._free.all() and not (self._whole | self._log).any()

    def problem(
        self, max_evals: int, seed: int, *, init_bounds: Any, x0: Any, groups: Any
    ) -> Problem:
        """Return the optimiser's view of a search in this space."""
        if groups is not None:
            self._check_length("coordinate_groups", np.array(groups, object).shape)
            groups = np.unique(groups, return_inverse=True)[1][self._free]
        if x0 is None and self.n_points == 1:
            x0 = self.decode(np.empty((1, 0)))  # There is nothing for a search to do.
        return Problem(
            *self._box(self._low, self._high),
            max_evals,
            seed=seed,
            init_bounds=None if init_bounds is None else self._start(init_bounds),
            x0=None if x0 is None else self._encode(x0),
            binary=self._binary,
            groups=groups,
            snap=lambda points: self._to_box(self.numbers(points)),
        )

    def numbers(self, points: Floats) -> Floats:
        """Return a new array of the numbers that the optimiser's points stand for."""
        if self._plain:
            return points.copy()
        numbers = np.tile(self._low, (len(points), 1))
        if self._binary:
            numbers[:, self._free] += points > 0
            return numbers
        numbers[:, self._free] = points
        np.exp(numbers, out=numbers, where=self._log & self._free)
        np.rint(numbers, out=numbers, where=self._whole)
        return numbers.clip(self._low, self._high) + 0.0  # The sum turns -0.0 into 0.0.

    def decode(self, points: Floats) -> np.ndarray:
        """Return a new array of the user's points for the optimiser's."""
        numbers = self.numbers(points)
        decoded: np.ndarray = numbers.astype(self._dtype, copy=bool(self._choices))
        if self._dtype is object:
            decoded[:, self._whole] = numbers[:, self._whole].astype(np.int64)
        for k, choices in self._choices.items():
            decoded[:, k] = choices[numbers[:, k].astype(np.intp)]
        return decoded

    def _to_box(self, numbers: Floats) -> Floats:
        if self._binary:
            scale = bit_limit(int(self._free.sum()))
            return (scale * (numbers - self._low - 0.5))[..., self._free]
        return np.log(numbers, out=numbers.copy(), where=self._log)[..., self._free]

    def _box(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        return self._to_box(low - self._whole / 2), self._to_box(high + self._whole / 2)

    def _start(self, init_bounds: Any) -> tuple[Floats, Floats]:
        narrowed = _as_dimensions("init_bounds", init_bounds)
        self._check_length("init_bounds", (len(narrowed),))
        corners = np.array([_limits(d) for d in narrowed], float).T
        for k in self._choices:
            if narrowed[k] != self._dimensions[k]:
                raise ValueError(
                    f"init_bounds must repeat the Categorical at coordinate {k}."
                )
        first, last = self._box(*self._check_inside("init_bounds", corners))
        if np.any(first == last):
            raise ValueError(
                "init_bounds must have low < high wherever bounds does. To start "
                f"from a point, use x0. Got {init_bounds!r}."
            )
        return first, last

    def _encode(self, x0: Any) -> Floats:
        x0 = _as_lists(x0)
        points = [x0] if self._is_one_point(x0) else x0
        numbers = []
        for point in points:
            values = list(point) if np.iterable(point) else [point]
            self._check_length("x0", (len(values),))
            numbers.append([self._number_of(k, v) for k, v in enumerate(values)])
        return self._to_box(self._check_inside("x0", np.array(numbers, dtype=float)))

    def _is_one_point(self, x0: Any) -> bool:
        first = next(iter(x0), None) if np.iterable(x0) else None
        is_choice = any(_same(first, choice) for choice in self._choices.get(0, ()))
        return is_choice or isinstance(first, str) or not np.iterable(first)

    def _number_of(self, k: int, value: Any) -> Any:
        if k not in self._choices and isinstance(value, Number | np.bool_):
            return value
        for position, choice in enumerate(self._choices.get(k, ())):
            if _same(value, choice):
                return position
        raise ValueError(
            f"x0 has {value!r} at coordinate {k}, which is {self._dimensions[k]}."
        )

    def _check_length(self, name: str, shape: tuple[int, ...]) -> None:
        if shape != self._low.shape:
            raise ValueError(
                f"{name} must have {len(self._low)} coordinates, like bounds. "
                f"Got shape {shape}."
            )

    def _check_inside(self, name: str, numbers: Floats) -> Floats:
        allowed = (numbers >= self._low) & (numbers <= self._high)
        allowed &= ~self._whole | (numbers == np.rint(numbers))
        if not allowed.all():
            row, k = np.argwhere(~allowed)[0]
            raise ValueError(
                f"{name} must lie within bounds, but coordinate {k} is "
                f"{numbers[row, k]}, which is no value of {self._dimensions[k]}."
            )
        return numbers


def _as_lists(table: Any) -> Any:
    """Read an array or a data frame by rows; iterating a frame gives its labels."""
    return np.asarray(table, object).tolist() if hasattr(table, "__array__") else table


def _as_dimensions(name: str, bounds: Any) -> list[Dimension]:
    if isinstance(bounds, Bounds):
        bounds = np.column_stack([bounds.lb, bounds.ub]).tolist()
    bounds = _as_lists(bounds)
    listed = np.iterable(bounds) and not isinstance(bounds, Mapping)
    dimensions = []
    for k, entry in enumerate(bounds if listed else []):
        if isinstance(entry, Dimension):
            dimensions.append(entry)
            continue
        try:
            dimensions.append(Real(*entry))
        except (TypeError, ValueError):
            raise ValueError(
                f"{name} must hold a Real, Integer, Categorical or finite (low, high) "
                f"pair with low <= high for each coordinate. "
                f"Coordinate {k} has {entry!r}."
            ) from None
    if not dimensions:
        raise ValueError(
            f"{name} must be a non-empty list of coordinates. Got {bounds!r}."
        )
    return dimensions


def _limits(dimension: Dimension) -> tuple[float, float]:
    if isinstance(dimension, Categorical):
        return 0, len(dimension.choices) - 1
    return dimension.low, dimension.high


def _common_dtype(dimensions: list[Dimension], prefer_floats: bool) -> type:
    """Return the one type that holds every value as it is, if there is one."""
    kinds: set[type] = set()
    for dimension in dimensions:
        if isinstance(dimension, Categorical):
            kinds.update(
                type(c.item() if isinstance(c, np.generic) else c)
                for c in dimension.choices
            )
        else:
            kinds.add(float if isinstance(dimension, Real) else int)
    if not kinds <= {bool, int, float}:
        return object
    if len(kinds) == 1:
        return kinds.pop()
    return float if prefer_floats else object


def _same(value: Any, choice: Any) -> bool:
    if isinstance(value, np.ndarray) or isinstance(choice, np.ndarray):
        return np.array_equal(value, choice)
    return value is choice or bool(np.all(value == choice))
