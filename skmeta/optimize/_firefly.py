"""The firefly algorithm (Yang, 2009)."""

import math
from typing import Any, ClassVar

import numpy as np

from skmeta._utils.constraints import NON_NEGATIVE, POSITIVE, PROBABILITY, at_least
from skmeta._utils.jit import kernel
from skmeta.optimize._base import Optimizer, Steps
from skmeta.optimize._population import Population
from skmeta.optimize._problem import Problem
from skmeta.optimize._registry import register


@register("ffa")
class Firefly(Optimizer):
    """The firefly algorithm; ``optimizer="ffa"``.

    Each firefly moves towards every brighter one, the nearer the more, and then takes
    a random step. A generation costs one evaluation per firefly.

    Parameters
    ----------
    population_size : int, default=30
        The number of fireflies.
    attraction : float, default=1.0
        The share of the gap that is closed at distance zero.
    min_attraction : float, default=0.2
        The same at a great distance.
    absorption : float, default=1.0
        How quickly attraction fades with the squared distance, in units of the region.
    step_size : float, default=0.5
        The first width of the random step, as a share of the region searched.
    final_step_size : float, default=5.6e-5
        The same when the budget is spent.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "population_size": at_least(1),
        "attraction": PROBABILITY,
        "min_attraction": PROBABILITY,
        "absorption": NON_NEGATIVE,
        "step_size": POSITIVE,
        "final_step_size": POSITIVE,
    }

    def __init__(
        self,
        population_size: int = 30,
        *,
        attraction: float = 1.0,
        min_attraction: float = 0.2,
        absorption: float = 1.0,
        step_size: float = 0.5,
        final_step_size: float = 5.6e-5,
    ) -> None:
        self.population_size = population_size
        self.attraction = attraction
        self.min_attraction = min_attraction
        self.absorption = absorption
        self.step_size = step_size
        self.final_step_size = final_step_size

    def start(self, problem: Problem) -> Population:
        """Begin a run on the given problem."""
        return _Fireflies(self, problem)


class _Fireflies(Population):
    def move(self) -> Steps:
        settings, reach = self.settings, self.reach
        dimmest_first = self.ranking()[::-1]
        # In units of the region, since exp(-r ** 2) would vanish in a wide box.
        start = (self.points[dimmest_first] - self.best_point) / reach
        x = start.T.copy()
        constants = settings.attraction, settings.min_attraction, settings.absorption
        values = self.values[dimmest_first]
        _attract(x, start, values, np.empty(len(self)), *map(float, constants))

        width = self.problem.schedule(settings.step_size, settings.final_step_size)
        moved = width * (self.problem.quick_uniform(*start.shape) - 0.5).astype(float)
        moved[dimmest_first] += x.T
        yield from self.jump(self.best_point + moved * reach)


@kernel
def _attract(
    x: Any, start: Any, values: Any, beta: Any, most: float, least: float, gamma: float
) -> None:
    """Pull the columns of x towards each brighter row of start, the brightest last."""
    # Compiled, since each pull starts where the one before has ended.
    n_dimmer = 0
    for j in range(1, len(start)):
        if values[j] < values[j - 1]:
            n_dimmer = j
        beta[:n_dimmer] = 0.0
        for k in range(len(x)):
            target = start[j, k]
            for i in range(n_dimmer):
                beta[i] += (target - x[k, i]) ** 2
        for i in range(n_dimmer):
            beta[i] = least + (most - least) * math.exp(-gamma * beta[i])
        for k in range(len(x)):
            target = start[j, k]
            for i in range(n_dimmer):
                x[k, i] += beta[i] * (target - x[k, i])
