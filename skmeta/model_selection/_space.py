"""Search spaces in every form that RandomizedSearchCV takes, and in ours."""

import math
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid

from skmeta._search import ParameterSpace, Params, fingerprint, settings_memo
from skmeta._utils.arrays import Floats
from skmeta.optimize import Categorical, Integer, Problem, Real
from skmeta.optimize._memo import Memo
from skmeta.optimize._space import Dimension

_TAIL = 1e-4  # The quantile at which an unbounded distribution is cut.
_N_DRAWS = 256


class SearchSpace:
    """One dict of parameters, or a list of alternative ones.

    Attributes
    ----------
    n_points : float
        The number of different settings.
    """

    def __init__(self, space: Any, seed: int) -> None:
        branches = [space] if isinstance(space, Mapping) else list(space)
        if not branches or not all(isinstance(b, Mapping) for b in branches):
            raise ValueError(
                f"search_space must be a dict, or a list of dicts. Got {space!r}."
            )
        self._branches = [
            {name: _read(name, entry, seed) for name, entry in sorted(branch.items())}
            for branch in branches
        ]
        dimensions: dict[str, Any] = {"branch": list(range(len(branches)))}
        for number, branch in enumerate(self._branches):
            dimensions |= {f"{number} {name}": d for name, (d, _) in branch.items()}
        self._space = ParameterSpace(dimensions)
        self.n_points = sum(
            math.prod(_count(dimension) for dimension, _ in branch.values())
            for branch in self._branches
        )

    def examples(self) -> list[Params]:
        """Return settings from each of the dicts."""
        return [
            self._settings(self._space.nearest({"branch": number}))
            for number in range(len(self._branches))
        ]

    def problem(
        self, max_evals: int, seed: int, *, exhaustive: bool, timed: bool
    ) -> Problem:
        """Return the optimiser's task; if exhaustive, it starts from every point."""
        if not exhaustive:
            return self._space.problem(max_evals, seed)
        grids = [
            {"branch": [number]}
            | {f"{number} {name}": _values(d) for name, (d, _) in branch.items()}
            for number, branch in enumerate(self._branches)
        ]
        # In this order, ties end as in a grid search.
        every = list(ParameterGrid(grids))
        if timed:  # If time runs out, the points seen should be spread over the space.
            np.random.default_rng(seed).shuffle(every)
        return self._space.problem(max_evals, seed, *every)

    def decode(self, points: Floats) -> list[Params]:
        """Return the settings that an optimiser's points stand for."""
        return [self._settings(raw) for raw in self._space.decode(points)]

    def memo(self) -> Memo:
        """Return a record by which a run never evaluates equal settings twice."""
        return settings_memo(self.decode, self.n_points)

    def _settings(self, raw: Params) -> Params:
        number = raw["branch"]
        return {
            name: convert(raw[f"{number} {name}"])
            for name, (_, convert) in self._branches[number].items()
        }


def _read(name: str, entry: Any, seed: int) -> tuple[Dimension, Callable[[Any], Any]]:
    """Return the dimension to search, and the parameter for each of its values."""
    if isinstance(entry, Real | Integer):
        return entry, float if isinstance(entry, Real) else int
    if hasattr(entry, "ppf"):
        low, high = entry.support()
        # A draw never hits a limit, which may be no valid value.
        tails = np.where(np.isinf([low, high]), _TAIL, 1e-9).tolist()
        if not hasattr(entry, "pmf"):
            return Real(tails[0], 1 - tails[1]), lambda share: float(entry.ppf(share))
        if getattr(getattr(entry, "dist", None), "name", "") == "randint":
            return Integer(int(low), int(high)), int
        entry = np.unique(entry.ppf(np.linspace(_TAIL, 1 - _TAIL, 4096)))
        entry = entry.astype(int) if np.all(entry == entry.round()) else entry
    elif hasattr(entry, "rvs"):
        state = np.random.RandomState(seed)
        entry = [entry.rvs(random_state=state) for _ in range(_N_DRAWS)]
        entry = sorted(entry) if all(map(np.isscalar, entry)) else entry
    elif isinstance(entry, Categorical):
        entry = entry.choices
    # An iterator would be empty for the next fit, and a set has no fixed order.
    if (
        not isinstance(entry, Collection)
        or isinstance(entry, str | set | dict)
        or not len(entry)
    ):
        raise ValueError(
            f"search_space[{name!r}] must be a Real, Integer or Categorical, a SciPy "
            f"distribution, or a non-empty list. Got {entry!r}."
        )
    choices = list({fingerprint(choice): choice for choice in entry}.values())
    return Integer(0, len(choices) - 1), lambda position: choices[int(position)]


def _count(dimension: Any) -> float:
    if isinstance(dimension, Integer):
        return dimension.high - dimension.low + 1
    return 1 if dimension.low == dimension.high else math.inf


def _values(dimension: Any) -> list[Any]:
    return [dimension.low + step for step in range(int(_count(dimension)))]
