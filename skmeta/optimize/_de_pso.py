"""DE+PSO (Akhmedova, Stanovov and Semenkin, 2018, section 2)."""

from collections.abc import Sequence

import numpy as np

from skmeta._utils.arrays import Integers
from skmeta.optimize._base import Optimizer
from skmeta.optimize._cooperation import Cooperation, CooperativeOptimizer
from skmeta.optimize._problem import Problem
from skmeta.optimize._registry import register


@register("de_pso")
class DEPSO(CooperativeOptimizer):
    """A swarm and a differential evolution that compete for members; ``"de_pso"``.

    In each generation a component gains two members if its best has stalled for a
    whole window, and otherwise loses one. The component with the better best also
    takes two members from the other. Now and then each receives the other's best.

    Parameters
    ----------
    population_size : int, default=None
        The first size of each component. None means the paper's 75, scaled down for
        budgets under 7,500 evaluations.
    components : list of str or Optimizer, default=None
        Two or more optimisers, whose sizes and stop rules are overruled. None means
        ``["pso", "de"]``.
    min_size, max_size : int, default=None
        The limits of each component's size. None means a third of, and four times,
        the first size: the paper's 25 and 300.
    window : int, default=7
        The number of generations without improvement that make a stall.
    migration_period : int, default=10
        The number of generations between migrations.
    """

    def __init__(
        self,
        population_size: int | None = None,
        *,
        components: Sequence[str | Optimizer] | None = None,
        min_size: int | None = None,
        max_size: int | None = None,
        window: int = 7,
        migration_period: int = 10,
    ) -> None:
        self.population_size = population_size
        self.components = components
        self.min_size = min_size
        self.max_size = max_size
        self.window = window
        self.migration_period = migration_period

    def start(self, problem: Problem) -> Cooperation:
        """Begin a run on the given problem."""
        return _Contest(self, problem)

    def _default_components(self) -> Sequence[str | Optimizer]:
        return ["pso", "de"]

    def _default_sizes(self, max_evals: int) -> tuple[int, int, int]:
        first = self.population_size or max(5, min(75, max_evals // 100))
        return max(5, first // 3), first, 4 * first


class _Contest(Cooperation):
    def next_sizes(self) -> Integers:
        best = self.best_values
        winners = best == best.min()
        change = np.zeros(len(best), dtype=np.intp)
        if not winners.all():
            change += np.where(winners, 2, -2)
        if self.n_moves >= self.settings.window:
            # The paper prints the condition for growing twice; we shrink otherwise.
            change += np.where(self.improved.any(axis=0), -1, 2)
        return np.clip(self.sizes + change, self.min_size, self.max_size)
