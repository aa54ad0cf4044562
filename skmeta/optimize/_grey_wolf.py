"""The grey wolf optimiser (Mirjalili, Mirjalili and Lewis, 2014)."""

from typing import Any, ClassVar

import numpy as np

from skmeta._utils.arrays import Floats
from skmeta._utils.constraints import at_least
from skmeta.optimize._base import Optimizer, Steps
from skmeta.optimize._population import Population
from skmeta.optimize._problem import Problem
from skmeta.optimize._registry import register


@register("gwo")
class GreyWolf(Optimizer):
    """The grey wolf optimiser; ``optimizer="gwo"``.

    Each wolf goes to the mean of three points, one near each of the three best so far.
    Its steps scale with the distance from the origin, so it does far better when the
    optimum lies there. `ChaoticGreyWolf` has no such bias.

    Parameters
    ----------
    population_size : int, default=30
        The number of wolves, at least 3.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "population_size": at_least(3),
    }

    def __init__(self, population_size: int = 30) -> None:
        self.population_size = population_size

    def start(self, problem: Problem) -> Population:
        """Begin a run on the given problem."""
        return _GreyWolves(self, problem)


def encircle(leader: Floats, x: Floats, A: np.ndarray, C: np.ndarray) -> Floats:
    """Return ``leader - A * abs(C * leader - x)``."""
    target = C * leader
    target -= x
    np.abs(target, out=target)
    target *= A
    return np.subtract(leader, target, out=target)


def encircle_from(
    origin: Floats, leader: Floats, x: Floats, A: Floats, C: Floats
) -> Floats:
    """Encircle from a random origin and keep signs, so that no place is favoured."""
    return leader - A * (C * (leader - origin) - (x - origin))


def random_origins(population: Population) -> Floats:
    """Draw one point of the region searched for each member."""
    low, high = population.problem.region_with(population.best_point)
    shares = population.problem.quick_uniform(*population.points.shape)
    return low + (high - low) * shares


class LedPack(Population):
    """A population that remembers its three best points as ``leaders``."""

    def __init__(self, settings: Any, problem: Problem) -> None:
        super().__init__(settings, problem)
        self.leaders, self._leader_values = self.points, self.values

    def remember(self, points: Floats, values: Floats) -> None:
        """Rank the leaders again among these points."""
        super().remember(points, values)
        best = np.argsort(values, kind="stable")[:3]
        pool_values = np.concatenate([self._leader_values, values[best]])
        order = np.argsort(pool_values, kind="stable")[:3]
        self.leaders = np.concatenate([self.leaders, points[best]])[order]
        self._leader_values = pool_values[order]


class _GreyWolves(LedPack):
    def move(self) -> Steps:
        a = 2 * (1 - self.problem.progress)
        total = np.zeros_like(self.points)
        for leader in self.leaders:
            A, C = 2 * self.problem.quick_uniform(2, *total.shape)
            total += encircle(leader, self.points, a * (A - 1), C)
        yield from self.jump(total / 3)
