"""Search spaces whose coordinates have names."""

from collections.abc import Callable, Mapping
from typing import Any, Self, TypeAlias

import numpy as np

from skmeta._search._fingerprint import fingerprint
from skmeta._utils.arrays import Floats
from skmeta.optimize import Categorical, Integer, Problem, Real
from skmeta.optimize._memo import Memo
from skmeta.optimize._space import Dimension, Space

Params: TypeAlias = dict[str, Any]


class ParameterSpace:
    """Named parameters, as a box for an optimiser.

    Parameters
    ----------
    space : dict
        For each name a `Real`, `Integer` or `Categorical`; a list, range or array of
        choices; or any other value, which is fixed.
    simplify : callable
        Gives all settings that mean the same a single form, so that none is repeated.

    Attributes
    ----------
    dimensions : dict
        The `Real`, `Integer` or `Categorical` of each name.
    """

    def __init__(
        self,
        space: Mapping[str, Any],
        simplify: Callable[[Params], Params] = lambda params: params,
    ) -> None:
        self.dimensions = {name: _as_dimension(entry) for name, entry in space.items()}
        self._space = Space(list(self.dimensions.values()), prefer_floats=False)
        self._simplify = simplify

    def problem(self, max_evals: int, seed: int, *firsts: Params | None) -> Problem:
        """Return a search that begins as near as it can to any given settings."""
        x0 = [list(self.nearest(first).values()) for first in firsts if first] or None
        return self._space.problem(
            max_evals, seed, init_bounds=None, x0=x0, groups=None
        )

    def fixing(self, **values: Any) -> Self:
        """Return this space with some parameters fixed."""
        return type(self)(self.dimensions | values, self._simplify)

    def point_near(self, params: Params) -> Params:
        """Return the first settings of a search from these, to the last digit."""
        return self.decode(self.problem(1, 0, params).x0)[0]

    def nearest(self, params: Params) -> Params:
        """Return the nearest settings in the space. Missing ones are middling."""
        return {
            name: _nearest(dimension, params.get(name))
            for name, dimension in self.dimensions.items()
        }

    def decode(self, points: Floats) -> list[Params]:
        """Return the settings that an optimiser's points stand for."""
        return [
            self._simplify(dict(zip(self.dimensions, values, strict=True)))
            for values in self._space.decode(points).tolist()
        ]

    def memo(self) -> Memo:
        """Return a record by which a run never evaluates equal settings twice."""
        return settings_memo(self.decode, self._space.n_points)


def settings_memo(decode: Callable[[Floats], list[Params]], n_points: float) -> Memo:
    """Return a `Memo` that tells points apart by the settings they stand for."""

    def identify(points: Floats) -> np.ndarray:
        return np.array([[fingerprint(params)] for params in decode(points)])

    return Memo(identify, n_points)


def extremes(dimension: Dimension) -> tuple[Any, ...]:
    """Return the values to check: every choice, or the two limits."""
    if isinstance(dimension, Categorical):
        return dimension.choices
    kind = float if isinstance(dimension, Real) else int
    return kind(dimension.low), kind(dimension.high)


def _as_dimension(entry: Any) -> Dimension:
    if isinstance(entry, Dimension):
        return entry
    if isinstance(entry, np.ndarray):
        entry = entry.tolist()
    return Categorical(entry if isinstance(entry, list | range) else [entry])


def _nearest(dimension: Dimension, value: Any) -> Any:
    if isinstance(dimension, Categorical):
        choices = dimension.choices
        known = value is not None and value in choices
        return value if known else choices[(len(choices) - 1) // 2]
    low, high = dimension.low, dimension.high
    if value is None:
        value = (low * high) ** 0.5 if dimension.log else (low + high) / 2
    value = min(max(value, low), high)
    return round(value) if isinstance(dimension, Integer) else value
