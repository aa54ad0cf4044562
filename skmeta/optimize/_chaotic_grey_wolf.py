"""The adaptive chaotic grey wolf optimiser (Guernine and Kimour, 2021)."""

from typing import Any, ClassVar

import numpy as np

from skmeta._utils.arrays import Floats
from skmeta._utils.constraints import at_least
from skmeta._utils.sklearn_api import StrOptions
from skmeta.optimize._base import Optimizer, Steps
from skmeta.optimize._grey_wolf import LedPack, encircle, encircle_from, random_origins
from skmeta.optimize._population import Population
from skmeta.optimize._problem import Problem
from skmeta.optimize._registry import register

_GROWTH_RATE = 3.9
_LOWEST, _HIGHEST = 0.0950625, 0.975  # The range of the logistic map at that rate.
_RANKS = np.array([1, 2, 3])


@register("acgwo")
class ChaoticGreyWolf(Optimizer):
    """Grey wolves driven by a chaotic map; ``optimizer="acgwo"``.

    The logistic map replaces random numbers, steps shrink quadratically, and the three
    leaders count as 1 : 1/2 : 1/3.

    Parameters
    ----------
    population_size : int, default=40
        The number of wolves, at least 3.
    form : {"repaired", "printed"}, default="repaired"
        "printed" follows the paper's equations to the letter. Their leaders' weights
        do not sum to one, so the pack can settle only at the origin. "repaired"
        normalises them, lets steps shrink to zero, and favours no place in the box.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "population_size": at_least(3),
        "form": [StrOptions({"repaired", "printed"})],
    }

    def __init__(self, population_size: int = 40, *, form: str = "repaired") -> None:
        self.population_size = population_size
        self.form = form

    def start(self, problem: Problem) -> Population:
        """Begin a run on the given problem."""
        return (_Printed if self.form == "printed" else _Repaired)(self, problem)


def logistic_map(c: Floats) -> Floats:
    """Advance chaotic values by one step, in place (eq. 7)."""
    c *= 1 - c
    c *= _GROWTH_RATE
    return c


class _ChaoticPack(LedPack):
    # One stream for each use, wolf, leader and coordinate. With a shared stream, C
    # would be a function of A.
    chaos: Floats
    weight_chaos: Floats

    def new_chaos(self, *shape: int) -> Floats:
        c = self.rng.uniform(0.1, 0.9, shape)
        for _ in range(50):
            logistic_map(c)
        return c

    def newborn(self, points: Floats) -> dict[str, np.ndarray]:
        return {
            "chaos": self.new_chaos(len(points), 3, 2, self.problem.n_dims),
            "weight_chaos": self.new_chaos(len(points), 3),
        }

    def coefficients(self, leader: int, a: float) -> tuple[Floats, Floats]:
        """Return A and C (eq. 10 and 11)."""
        c = self.chaos[:, leader]
        return 2 * a * c[:, 0] - a, 2 * c[:, 1]


class _Repaired(_ChaoticPack):
    def random_points(self, count: int) -> Floats:
        c = self.new_chaos(count, self.problem.n_dims)
        return self.problem.in_starting_region((c - _LOWEST) / (_HIGHEST - _LOWEST))

    def move(self) -> Steps:
        logistic_map(self.chaos)
        weights = logistic_map(self.weight_chaos) / _RANKS
        weights /= weights.sum(axis=1, keepdims=True)
        a, origins = 2 * (1 - self.problem.progress) ** 2, random_origins(self)
        total = np.zeros_like(self.points)
        for k, leader in enumerate(self.leaders):
            target = encircle_from(
                origins, leader, self.points, *self.coefficients(k, a)
            )
            total += weights[:, k, np.newaxis] * target
        yield from self.jump(total)


class _Printed(_ChaoticPack):
    def random_points(self, count: int) -> Floats:
        return self.problem.in_starting_region(
            self.new_chaos(count, self.problem.n_dims)
        )

    def move(self) -> Steps:
        logistic_map(self.chaos)
        c = logistic_map(self.weight_chaos)[0, 0]
        a = 2 - self.problem.progress**2 * c  # Eq. 9.
        total = np.zeros_like(self.points)
        for k, leader in enumerate(self.leaders):
            total += encircle(leader, self.points, *self.coefficients(k, a)) / _RANKS[k]
        yield from self.jump(c * total)  # Eq. 12.
