"""The optimiser that picks, and combines, others."""

import copy
from typing import Any, ClassVar

import numpy as np

from skmeta._utils.constraints import at_least
from skmeta.optimize._base import Optimizer, Search, SteppedSearch, Steps
from skmeta.optimize._cmaes import CMAES, usual_size
from skmeta.optimize._grey_wolf import GreyWolf
from skmeta.optimize._lshade import LSHADE
from skmeta.optimize._problem import Problem
from skmeta.optimize._registry import register

# Below this, L-SHADE's share would be too short for it to converge.
_EVALS_PER_DIM_FOR_RELAY = 1000
_LSHADE_SHARE = 0.25


@register("auto")
class Auto(Optimizer):
    """The best general method here for the dimension and budget; ``"auto"``.

    - With 1,000 evaluations or more per dimension, a relay. L-SHADE, which is strong
      where coordinates are independent, has a quarter of the budget. CMA-ES, which is
      strong where they interact, starts from its best point and has the rest.
    - With fewer, CMA-ES with mirrored samples.
    - On bit strings, grey wolves.

    CMA-ES is separable when there are too many dimensions to learn a covariance.

    Parameters
    ----------
    population_size : int, default=None
        The first population size of whatever runs. None suits it to the dimension.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "population_size": [*at_least(4), None],
    }

    def __init__(self, population_size: int | None = None) -> None:
        self.population_size = population_size

    def start(self, problem: Problem) -> Search:
        """Begin a run on the given problem."""
        if problem.binary:
            return GreyWolf(self.population_size or 30).start(problem)
        lshade, cmaes = self._choose(problem.n_dims, problem.max_evals)
        return _Relay(lshade, cmaes, problem) if lshade else cmaes.start(problem)

    def peak_points(self, n_dims: int, max_evals: int) -> int:
        """Return the largest population of the methods that will run."""
        methods = self._choose(n_dims, max_evals)
        return max(m.peak_points(n_dims, max_evals) for m in methods if m)

    def usual_budget(self, n_dims: int) -> int:
        """Return the budget of CMA-ES, which runs on it."""
        return CMAES().usual_budget(n_dims)

    def _choose(self, n_dims: int, max_evals: int) -> tuple[LSHADE | None, CMAES]:
        given, usual = self.population_size, usual_size(n_dims)
        # A covariance has n_dims ** 2 entries, and each takes evaluations to learn.
        separable = True if n_dims > 30 and max_evals < 20 * n_dims**2 else None
        if max_evals >= _EVALS_PER_DIM_FOR_RELAY * max(1, n_dims):
            lshade = LSHADE(given or max(20, 9 * n_dims))
            return lshade, CMAES(given or 2 * usual, separable=separable)
        size = given or (2 * usual if max_evals >= 200 * n_dims else usual)
        return None, CMAES(size, separable=separable, mirrored=True)


class _Relay(SteppedSearch):
    def __init__(self, lshade: LSHADE, cmaes: CMAES, problem: Problem) -> None:
        super().__init__(problem)
        # L-SHADE gets a copy of the task, whose progress follows its own share.
        self.leg = copy.copy(problem)
        self.begun, self.leg.progress = problem.progress, 0.0
        self.first, self.cmaes = lshade.start(self.leg), cmaes
        self.search: Search = self.first

    def generation(self) -> Steps:
        values = yield self.search.ask()
        share = (self.problem.progress - self.begun) / (1 - self.begun)
        self.leg.progress = min(1.0, share / _LSHADE_SHARE)
        self.search.tell(values)
        if self.search is self.first and self.leg.progress == 1:
            self.leg.x0 = self.first.best_point[np.newaxis]
            self.search = self.cmaes.start(self.leg)
