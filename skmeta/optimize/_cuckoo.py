"""Cuckoo search (Yang and Deb, 2009)."""

import math
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from skmeta._utils.constraints import POSITIVE, PROBABILITY, at_least
from skmeta._utils.sklearn_api import Interval
from skmeta.optimize._base import Optimizer, Steps
from skmeta.optimize._population import Population
from skmeta.optimize._problem import Problem
from skmeta.optimize._registry import register


@register("csa")
class CuckooSearch(Optimizer):
    """Cuckoo search; ``optimizer="csa"``.

    Each nest tries a Lévy flight, and then a step along the gap between two nests. It
    keeps either only if it is better, so a generation costs two evaluations per nest.

    Parameters
    ----------
    population_size : int, default=30
        The number of nests, at least 2.
    step_size : float, default=0.01
        The scale of a flight, relative to the nest's distance from the best point.
    levy_exponent : float, default=1.5
        Lower values make long flights more common.
    discovery_rate : float, default=0.25
        The chance that a coordinate stays put in the second step.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "population_size": at_least(2),
        "step_size": POSITIVE,
        "levy_exponent": [Interval(Real, 0.3, 2, closed="left")],
        "discovery_rate": PROBABILITY,
    }

    def __init__(
        self,
        population_size: int = 30,
        *,
        step_size: float = 0.01,
        levy_exponent: float = 1.5,
        discovery_rate: float = 0.25,
    ) -> None:
        self.population_size = population_size
        self.step_size = step_size
        self.levy_exponent = levy_exponent
        self.discovery_rate = discovery_rate

    def start(self, problem: Problem) -> Population:
        """Begin a run on the given problem."""
        return _Nests(self, problem)


def mantegna_scale(exponent: float) -> float:
    """Return the scale with which a ratio of normal numbers imitates a Lévy step."""
    above = math.gamma(1 + exponent) * math.sin(math.pi * exponent / 2)
    below = math.gamma((1 + exponent) / 2) * exponent * 2 ** ((exponent - 1) / 2)
    return (above / below) ** (1 / exponent)


class _Nests(Population):
    def move(self) -> Steps:
        x, n, exponent = self.points, len(self), self.settings.levy_exponent
        first, second, third = self.problem.quick_normal(3, *x.shape)
        levy = mantegna_scale(exponent) * first / np.abs(second) ** (1 / exponent)
        flights = self.settings.step_size * levy * third * (x - self.best_point)
        yield from self.attempt(x + flights)

        gaps = x[self.rng.permutation(n)] - x[self.rng.permutation(n)]
        moving = self.problem.quick_uniform(*x.shape) > self.settings.discovery_rate
        yield from self.attempt(x + self.rng.random((n, 1)) * gaps * moving)
