"""The whale optimisation algorithm (Mirjalili and Lewis, 2016)."""

from typing import Any, ClassVar

import numpy as np

from skmeta._utils.constraints import at_least
from skmeta.optimize._base import Optimizer, Steps
from skmeta.optimize._grey_wolf import encircle, encircle_from, random_origins
from skmeta.optimize._population import Population
from skmeta.optimize._problem import Problem
from skmeta.optimize._registry import register


@register("woa")
class Whale(Optimizer):
    """The whale optimisation algorithm; ``optimizer="woa"``.

    Half the time a whale spirals in on the best point. Otherwise it encircles that
    point or, while steps are long, another whale.

    Parameters
    ----------
    population_size : int, default=30
        The number of whales.
    shift_invariant : bool, default=False
        The published steps scale with the distance from the origin and share one sign
        across coordinates, and so do poorly unless the optimum is at the origin. True
        measures from a random point, with signs.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "population_size": at_least(1),
        "shift_invariant": ["boolean"],
    }

    def __init__(
        self, population_size: int = 30, *, shift_invariant: bool = False
    ) -> None:
        self.population_size = population_size
        self.shift_invariant = shift_invariant

    def start(self, problem: Problem) -> Population:
        """Begin a run on the given problem."""
        return _Whales(self, problem)


class _Whales(Population):
    def move(self) -> Steps:
        x, g, progress = self.points, self.best_point, self.problem.progress
        u = self.rng.random((4, len(self), 1))
        A, C = 2 * (1 - progress) * (2 * u[0] - 1), 2 * u[1]
        turns = 1 - (2 + progress) * u[2]
        spiral = np.exp(turns) * np.cos(2 * np.pi * turns)

        # A spiral, g + spiral * abs(g - x), is encircling with A = -spiral and C = 1.
        spiralling = u[3] < 0.5
        leaders = x[self.rng.integers(len(self), size=len(self))]
        leaders[(spiralling | (np.abs(A) < 1)).ravel()] = g
        A, C = np.where(spiralling, -spiral, A), np.where(spiralling, 1.0, C)
        if self.settings.shift_invariant:
            yield from self.jump(encircle_from(random_origins(self), leaders, x, A, C))
        else:
            yield from self.jump(encircle(leaders, x, A, C))
