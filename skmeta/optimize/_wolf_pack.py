"""Wolf pack search (Yang, Tu and Chen, 2007)."""

import math
from typing import Any, ClassVar

import numpy as np

from skmeta._utils.constraints import POSITIVE, at_least
from skmeta.optimize._base import Optimizer, Steps
from skmeta.optimize._population import Population, lengths
from skmeta.optimize._problem import Problem
from skmeta.optimize._registry import register


@register("wps")
class WolfPack(Optimizer):
    """Wolf pack search; ``optimizer="wps"``.

    Each wolf takes a step straight at the best point. One that is within a step of it
    scouts around it instead, without which the pack would stall.

    Parameters
    ----------
    population_size : int, default=30
        The number of wolves.
    step_size : float, default=0.1
        The first mean step in each coordinate, as a share of the box.
    final_step_size : float, default=1e-5
        The same when the budget is spent.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "population_size": at_least(1),
        "step_size": POSITIVE,
        "final_step_size": POSITIVE,
    }

    def __init__(
        self,
        population_size: int = 30,
        *,
        step_size: float = 0.1,
        final_step_size: float = 1e-5,
    ) -> None:
        self.population_size = population_size
        self.step_size = step_size
        self.final_step_size = final_step_size

    def start(self, problem: Problem) -> Population:
        """Begin a run on the given problem."""
        return _Pack(self, problem)


class _Pack(Population):
    def move(self) -> Steps:
        x, g, span = self.points, self.best_point, self.problem.span
        root_n_dims = math.sqrt(self.problem.n_dims)
        mean_step = self.problem.schedule(
            self.settings.step_size, self.settings.final_step_size
        )
        steps = 2 * self.rng.random((len(self), 1)) * mean_step * root_n_dims
        distances = lengths((g - x) / span)

        targets = x + (g - x) * (steps / np.maximum(distances, steps))
        scouts = (distances <= steps).ravel()
        noise = self.rng.standard_normal((scouts.sum(), len(g)))
        targets[scouts] = g + span * noise * (steps[scouts] / root_n_dims)
        yield from self.jump(targets)
