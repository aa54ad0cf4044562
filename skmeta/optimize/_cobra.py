"""COBRA (Akhmedova, Stanovov and Semenkin, 2018, section 1)."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from skmeta._utils.arrays import Integers
from skmeta._utils.constraints import POSITIVE, at_least
from skmeta._utils.sklearn_api import StrOptions
from skmeta.optimize._base import Optimizer
from skmeta.optimize._cooperation import Cooperation, CooperativeOptimizer
from skmeta.optimize._fuzzy import size_changes
from skmeta.optimize._population import relative_values
from skmeta.optimize._problem import Problem
from skmeta.optimize._registry import register


@register("cobra")
class COBRA(CooperativeOptimizer):
    """Six nature-inspired algorithms that share members; ``optimizer="cobra"``.

    The components run side by side. The successful ones grow, and now and then each
    receives the best points of the others. On bit strings this is COBRA-b.

    Parameters
    ----------
    population_size : int, default=None
        The first size of each component. None means 10.
    components : list of str or Optimizer, default=None
        Two or more optimisers, whose sizes and stop rules are overruled. None means
        ``["pso", "wps", "ffa", "csa", "ba", "fss"]``.
    sizing : {"fuzzy", "original"}, default="fuzzy"
        "fuzzy" sets sizes by a Mamdani controller once per window. Under "original"
        the component with the best mean takes a member from each other one in every
        generation, and once per window all grow if the best has stalled or else shrink.
    min_size, max_size : int, default=None
        The limits of each component's size. None means 4, and ten times the first
        size. Components stop growing once they total three times ``max_size``.
    window : int, default=7
        The number of generations over which success is judged.
    migration_period : int, default=None
        The number of generations between migrations. None means one per 2,000
        evaluations that the run will have, and at least 10.
    fuzzy_step : float, default=2.0
        The peak of the controller's terms for growing and shrinking, in members.
    fuzzy_max_step : float, default=4.0
        The far end of those terms.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **CooperativeOptimizer._parameter_constraints,
        "migration_period": [*at_least(1), None],
        "sizing": [StrOptions({"fuzzy", "original"})],
        "fuzzy_step": POSITIVE,
        "fuzzy_max_step": POSITIVE,
    }

    def __init__(
        self,
        population_size: int | None = None,
        *,
        components: Sequence[str | Optimizer] | None = None,
        sizing: str = "fuzzy",
        min_size: int | None = None,
        max_size: int | None = None,
        window: int = 7,
        migration_period: int | None = None,
        fuzzy_step: float = 2.0,
        fuzzy_max_step: float = 4.0,
    ) -> None:
        self.population_size = population_size
        self.components = components
        self.sizing = sizing
        self.min_size = min_size
        self.max_size = max_size
        self.window = window
        self.migration_period = migration_period
        self.fuzzy_step = fuzzy_step
        self.fuzzy_max_step = fuzzy_max_step

    def start(self, problem: Problem) -> Cooperation:
        """Begin a run on the given problem."""
        if self.fuzzy_step >= self.fuzzy_max_step:
            raise ValueError(
                "fuzzy_step must be less than fuzzy_max_step. "
                f"Got {self.fuzzy_step} and {self.fuzzy_max_step}."
            )
        return (_Fuzzy if self.sizing == "fuzzy" else _Original)(self, problem)

    def _default_components(self) -> Sequence[str | Optimizer]:
        return ["pso", "wps", "ffa", "csa", "ba", "fss"]

    def _default_sizes(self, max_evals: int) -> tuple[int, int, int]:
        first = self.population_size or 10
        return 4, first, 10 * first


class _Cobra(Cooperation):
    @abstractmethod
    def changes_after_window(self) -> Integers:
        """Return the members that each component should gain."""

    def next_sizes(self) -> Integers:
        sizes = self.sizes
        if self.n_moves == 0 or self.n_moves % self.settings.window:
            return sizes
        wanted = np.clip(
            sizes + self.changes_after_window(), self.min_size, self.max_size
        )
        sizes = np.minimum(sizes, wanted)
        for k in np.argsort(self.best_values, kind="stable"):
            room = max(0, 3 * self.max_size - sizes.sum())
            sizes[k] = min(wanted[k], sizes[k] + room)
        return sizes


class _Fuzzy(_Cobra):
    def changes_after_window(self) -> Integers:
        # Judged on its own evaluations, so that no component lives off its migrants.
        own_best = np.array([component.best_evaluated for component in self.components])
        for component in self.components:
            component.best_evaluated = np.inf
        n_better = (own_best < own_best[:, np.newaxis]).sum(axis=1)
        changes = size_changes(
            n_better / (len(own_best) - 1),
            self.improved_overall.mean(),
            self.settings.fuzzy_step,
            self.settings.fuzzy_max_step,
        )
        return np.trunc(changes + np.copysign(0.5, changes)).astype(np.intp)


class _Original(_Cobra):
    def changes_after_window(self) -> Integers:
        return np.full(len(self.components), -1 if self.improved_overall.any() else 2)

    def next_sizes(self) -> Integers:
        self._reward_best_mean()
        return super().next_sizes()

    def _reward_best_mean(self) -> None:
        sizes = self.sizes
        values = relative_values(
            np.concatenate([part.values for part in self.components])
        )
        means = np.add.reduceat(values, np.cumsum(sizes) - sizes) / sizes
        if np.sum(means == means.min()) > 1:
            return
        winner = self.components[means.argmin()]
        for loser in self.components:
            can_give = loser is not winner and len(loser) > self.min_size
            if can_give and len(winner) < self.max_size:
                winner.add(*loser.remove_worst(1))
