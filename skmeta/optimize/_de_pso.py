"""DE+PSO (Akhmedova, Stanovov and Semenkin, 2018, section 2)."""

from typing import Any, ClassVar

import numpy as np

from skmeta._utils.arrays import Integers
from skmeta.optimize._base import Optimizer
from skmeta.optimize._constraints import at_least
from skmeta.optimize._cooperation import Cooperation
from skmeta.optimize._de import DifferentialEvolution
from skmeta.optimize._problem import Problem
from skmeta.optimize._pso import ParticleSwarm


class DEPSO(Optimizer):
    """A swarm and a differential evolution that compete for members; ``"de_pso"``.

    In each generation a component gains two members if its best has stalled for a
    whole window, and otherwise loses one. The component with the better best also
    takes two members from the other. Now and then each receives the other's best.

    Parameters
    ----------
    population_size : int, default=None
        The first size of each component. None means the paper's 75, scaled down for
        budgets under 7,500 evaluations.
    min_size, max_size : int, default=None
        The limits of each component's size. None means a third of, and four times,
        the first size: the paper's 25 and 300.
    window : int, default=7
        The number of generations without improvement that make a stall.
    migration_period : int, default=10
        The number of generations between migrations.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "population_size": [*at_least(4), None],
        "min_size": [*at_least(4), None],
        "max_size": [*at_least(4), None],
        "window": at_least(1),
        "migration_period": at_least(1),
    }

    def __init__(
        self,
        population_size: int | None = None,
        *,
        min_size: int | None = None,
        max_size: int | None = None,
        window: int = 7,
        migration_period: int = 10,
    ) -> None:
        self.population_size = population_size
        self.min_size = min_size
        self.max_size = max_size
        self.window = window
        self.migration_period = migration_period

    def start(self, problem: Problem) -> Cooperation:
        """Begin a run on the given problem."""
        smallest, first, largest = self._sizes(problem.max_evals)
        components = {
            "pso": ParticleSwarm(max_speed=0.1).start(problem),
            "de": DifferentialEvolution().start(problem),
        }
        search = _Contest(
            components,
            problem,
            start_size=first,
            window=self.window,
            migration_period=self.migration_period,
        )
        search.limits = smallest, largest
        return search

    def peak_points(self, n_dims: int, max_evals: int) -> int:
        """Estimate the largest population of a run, so that memory can be checked."""
        return 2 * self._sizes(max_evals)[2]

    def _sizes(self, max_evals: int) -> tuple[int, int, int]:
        first = self.population_size or max(5, min(75, max_evals // 100))
        smallest = self.min_size or min(first, max(5, first // 3))
        largest = self.max_size or 4 * first
        if not smallest <= first <= largest:
            raise ValueError(
                "Sizes must satisfy min_size <= population_size <= max_size. "
                f"Got {smallest}, {first} and {largest}."
            )
        return smallest, first, largest


class _Contest(Cooperation):
    limits: tuple[int, int]

    def next_sizes(self) -> Integers:
        best = self.best_values
        winners = best == best.min()
        change = np.zeros(len(best), dtype=np.intp)
        if not winners.all():
            change += np.where(winners, 2, -2)
        if self.n_moves >= len(self.improved):
            # The paper prints the condition for growing twice; we shrink otherwise.
            change += np.where(self.improved.any(axis=0), -1, 2)
        return np.clip(self.sizes + change, *self.limits)
