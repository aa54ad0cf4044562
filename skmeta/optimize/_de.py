"""Differential evolution (Storn and Price, 1997)."""

from typing import Any, ClassVar

import numpy as np

from skmeta._utils.arrays import Floats, Integers
from skmeta._utils.constraints import POSITIVE, PROBABILITY, at_least
from skmeta._utils.jit import kernel
from skmeta.optimize._base import Optimizer, Steps
from skmeta.optimize._population import Population
from skmeta.optimize._problem import Problem
from skmeta.optimize._registry import register


@register("de")
class DifferentialEvolution(Optimizer):
    """Differential evolution, rand/1/bin; ``optimizer="de"``.

    Each member is crossed with a mutant, which is one other member plus the scaled
    difference of two more. The trial replaces its parent if it is no worse.

    Parameters
    ----------
    population_size : int, default=50
        The number of members, at least 4.
    differential_weight : float, default=0.5
        F, the scale of the difference.
    crossover_rate : float, default=0.5
        Cr, the chance that a coordinate comes from the mutant.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "population_size": at_least(4),
        "differential_weight": POSITIVE,
        "crossover_rate": PROBABILITY,
    }

    def __init__(
        self,
        population_size: int = 50,
        *,
        differential_weight: float = 0.5,
        crossover_rate: float = 0.5,
    ) -> None:
        self.population_size = population_size
        self.differential_weight = differential_weight
        self.crossover_rate = crossover_rate

    def start(self, problem: Problem) -> Population:
        """Begin a run on the given problem."""
        return _Differential(self, problem)


class _Differential(Population):
    def move(self) -> Steps:
        x, n = self.points, len(self)
        mutants, partners = np.empty_like(x), distinct_others(self.rng, n, [n, n, n])
        _mutate(x, partners, float(self.settings.differential_weight), mutants)
        trials = cross(self.problem, x, mutants, self.settings.crossover_rate)
        values = yield from self.evaluate(trials)
        self.accept(values <= self.values, trials, values)


@kernel
def _mutate(x: Any, partners: Any, F: float, mutants: Any) -> None:
    # Compiled, since NumPy would copy the population three times over.
    for i in range(len(x)):
        r1, r2, r3 = partners[0, i], partners[1, i], partners[2, i]
        for j in range(x.shape[1]):
            mutants[i, j] = x[r1, j] + F * (x[r2, j] - x[r3, j])


def distinct_others(
    rng: np.random.Generator, n_members: int, pool_sizes: list[int]
) -> Integers:
    """For each member draw one number per pool, unlike its own and each other.

    Pool k is ``range(pool_sizes[k])``, and pools may not shrink.
    """
    n_free = np.array([[size - 1 - k] for k, size in enumerate(pool_sizes)])
    draws = (rng.random((len(n_free), n_members)) * n_free).astype(np.intp)
    _step_over_taken(draws)
    return draws


@kernel
def _step_over_taken(draws: Any) -> None:
    """Turn each place among the numbers still free into the number itself."""
    for i in range(draws.shape[1]):
        for k in range(len(draws) - 1, -1, -1):
            for earlier in range(k - 1, -1, -1):
                draws[k, i] += draws[k, i] >= draws[earlier, i]
            draws[k, i] += draws[k, i] >= i


def cross(
    problem: Problem, parents: Floats, mutants: Floats, rate: float | Floats
) -> Floats:
    """Turn mutants into trials, in place, by binomial crossover with their parents.

    A coordinate outside the box goes halfway from the parent to the bound.
    """
    n, n_dims = parents.shape
    draws = problem.quick_uniform(n, n_dims)
    always_crossing = problem.rng.integers(n_dims, size=n)
    draws[np.arange(n), always_crossing] = -1
    rates = np.full(n, rate, dtype=float)
    _cross_in_place(parents, mutants, draws, rates, problem.lower, problem.upper)
    return mutants


@kernel
def _cross_in_place(
    parents: Any, mutants: Any, draws: Any, rates: Any, lower: Any, upper: Any
) -> None:
    # Compiled, since NumPy is slow to choose between arrays by a random mask.
    for i in range(len(parents)):
        rate = rates[i]
        for j in range(len(lower)):
            parent, mutant = parents[i, j], mutants[i, j]
            inside = min(max(mutant, lower[j]), upper[j])
            repaired = mutant if mutant == inside else (parent + inside) / 2
            mutants[i, j] = repaired if draws[i, j] < rate else parent
