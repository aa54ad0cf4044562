"""Differential evolution (Storn and Price, 1997)."""

from typing import Any, ClassVar

import numpy as np

from skmeta._utils.arrays import Floats, Integers
from skmeta._utils.jit import kernel
from skmeta.optimize._base import Optimizer, Steps
from skmeta.optimize._constraints import POSITIVE, PROBABILITY, at_least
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
        r1, r2, r3 = distinct_others(self.rng, n, [n, n, n])
        mutants = x[r2]
        mutants -= x[r3]
        mutants *= self.settings.differential_weight
        mutants += x[r1]
        trials = cross(self.problem, x, mutants, self.settings.crossover_rate)
        values = yield from self.evaluate(trials)
        self.accept(values <= self.values, trials, values)


def distinct_others(
    rng: np.random.Generator, n_members: int, pool_sizes: list[int]
) -> list[Integers]:
    """For each member draw one number per pool, unlike its own and each other.

    Pool k is ``range(pool_sizes[k])``, and pools may not shrink.
    """
    taken = [np.arange(n_members)]  # Kept in rising order for each member.
    draws = []
    for size in pool_sizes:
        draw = (rng.random(n_members) * (size - len(taken))).astype(np.intp)
        for number in taken:
            draw += draw >= number
        draws.append(draw)
        for k, number in enumerate(taken):
            taken[k], draw = np.minimum(number, draw), np.maximum(number, draw)
        taken.append(draw)
    return draws


def cross(
    problem: Problem, parents: Floats, mutants: Floats, rate: float | Floats
) -> Floats:
    """Turn mutants into trials, in place, by binomial crossover with their parents.

    A coordinate outside the box goes halfway from the parent to the bound.
    """
    n, n_dims = parents.shape
    draws = problem.quick_uniform(n, n_dims)
    draws[
        np.arange(n), problem.rng.integers(n_dims, size=n)
    ] = -1  # One always crosses.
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
