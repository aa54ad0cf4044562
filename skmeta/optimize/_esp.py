"""Enforced Sub-Populations, as Coello Coello (2007) describes it."""

from typing import Any, ClassVar

import numpy as np

from skmeta._utils.arrays import Floats, Integers
from skmeta._utils.constraints import PROBABILITY, at_least
from skmeta.optimize._base import Optimizer, Search, SteppedSearch, Steps
from skmeta.optimize._population import relative_values
from skmeta.optimize._problem import Problem
from skmeta.optimize._registry import register

_NOISE_SCALE = 0.03  # As a share of the box.


@register("esp")
class EnforcedSubPopulations(Optimizer):
    """Cooperative coevolution of groups of coordinates; ``optimizer="esp"``.

    Each group has a sub-population of its own. A point is a team of one member from
    each, and a member is judged by the mean value of its teams. In a network a group
    is a neuron; in `minimize`, ``coordinate_groups`` sets them.

    Parameters
    ----------
    population_size : int, default=40
        The number of members in each sub-population, at least 4.
    n_trials : int, default=10
        The number of teams in which each member plays per generation.
    mutation_rate : float, default=0.4
        The chance that a child gets Cauchy noise on one of its coordinates.
    patience : int, default=20
        The number of generations without a better team after which every
        sub-population is rebuilt around the best team.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "population_size": at_least(4),
        "n_trials": at_least(1),
        "mutation_rate": PROBABILITY,
        "patience": at_least(1),
    }

    def __init__(
        self,
        population_size: int = 40,
        *,
        n_trials: int = 10,
        mutation_rate: float = 0.4,
        patience: int = 20,
    ) -> None:
        self.population_size = population_size
        self.n_trials = n_trials
        self.mutation_rate = mutation_rate
        self.patience = patience

    def start(self, problem: Problem) -> Search:
        """Begin a run on the given problem."""
        return _SubPopulations(self, problem)

    def peak_points(self, n_dims: int, max_evals: int) -> int:
        """Return the number of teams in a generation."""
        return self.population_size * self.n_trials


class _SubPopulations(SteppedSearch):
    """Sub-population k is the columns of ``members`` whose ``owner`` is k."""

    def __init__(self, settings: EnforcedSubPopulations, problem: Problem) -> None:
        super().__init__(problem)
        self.settings = settings
        self.columns = np.arange(problem.n_dims)
        groups = self.columns if problem.groups is None else problem.groups
        _, self.owner, self.n_genes = np.unique(
            groups, return_inverse=True, return_counts=True
        )
        # Each coordinate's place within its group, by which genes are cut and picked.
        places = np.argsort(np.argsort(self.owner, kind="stable"))
        self.place = places - (np.cumsum(self.n_genes) - self.n_genes)[self.owner]
        self.members = problem.first_points(settings.population_size)
        self.best_team, self.best_value, self.n_stalled = self.members[0], np.inf, 0

    def generation(self) -> Steps:
        size, n_trials = len(self.members), self.settings.n_trials
        # lineups[trial, team, group] is a member. The first trial keeps x0 together.
        lineups = np.tile(
            np.arange(size)[:, np.newaxis], (n_trials, 1, len(self.n_genes))
        )
        shuffled = lineups[int(self.best_value == np.inf) :]
        self.rng.permuted(shuffled, axis=1, out=shuffled)
        teams = self._genes(lineups.reshape(n_trials * size, -1))
        values = yield teams

        self.n_stalled += 1
        if values.min() < self.best_value:
            self.best_team, self.best_value = teams[values.argmin()], values.min()
            self.n_stalled = 0
        if self.n_stalled >= self.settings.patience:
            self.members, self.n_stalled = self.best_team + self._noise(size), 0
        else:
            by_team = relative_values(values).reshape(n_trials, size, 1)
            by_member = np.empty(lineups.shape)
            np.put_along_axis(by_member, lineups, by_team, axis=1)
            self._breed(np.argsort(by_member.mean(axis=0), axis=0, kind="stable"))
        self.members = self.problem.clip(self.members)

    def _genes(self, lineups: Integers) -> Floats:
        """Assemble points from one member number per group."""
        return self.members[lineups[:, self.owner], self.columns]

    def _breed(self, ranking: Integers) -> None:
        """Replace the worst half of each group by children of its best quarter."""
        self.members = self._genes(ranking)
        size = len(self.members)
        shape = (size // 2, len(self.n_genes))
        mothers, fathers = self.rng.integers(size // 4, size=(2, *shape))
        cuts = self.rng.integers(self.n_genes + 1, size=shape)[:, self.owner]
        children = np.where(
            self.place < cuts, self._genes(mothers), self._genes(fathers)
        )

        mutated = self.rng.integers(self.n_genes, size=shape)
        mutated[self.rng.random(shape) >= self.settings.mutation_rate] = -1
        children += (self.place == mutated[:, self.owner]) * self._noise(len(children))
        self.members[size - len(children) :] = children

    def _noise(self, n_rows: int) -> Floats:
        draws = self.rng.standard_cauchy((n_rows, self.problem.n_dims))
        return _NOISE_SCALE * self.problem.span * draws
