"""Fish school search (Bastos Filho and others, 2009)."""

from typing import Any, ClassVar

import numpy as np

from skmeta._utils.arrays import Floats
from skmeta._utils.constraints import POSITIVE, at_least
from skmeta.optimize._base import Optimizer, Steps
from skmeta.optimize._population import Population, lengths, relative_gains
from skmeta.optimize._problem import Problem
from skmeta.optimize._registry import register

_HEAVIEST = 500.0


@register("fss")
class FishSchool(Optimizer):
    """Fish school search; ``optimizer="fss"``.

    Each fish tries a random step and gains weight if it helps. The school then drifts
    the way that helped, and contracts around its centre of mass or, if nothing
    helped, expands. A generation costs two evaluations per fish.

    Parameters
    ----------
    population_size : int, default=30
        The number of fish.
    step_size : float, default=0.1
        The first longest step, as a share of the box.
    final_step_size : float, default=1e-4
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
        final_step_size: float = 1e-4,
    ) -> None:
        self.population_size = population_size
        self.step_size = step_size
        self.final_step_size = final_step_size

    def start(self, problem: Problem) -> Population:
        """Begin a run on the given problem."""
        return _School(self, problem)


class _School(Population):
    weights: Floats

    def newborn(self, points: Floats) -> dict[str, np.ndarray]:
        weight = self.weights.mean() if len(self) else _HEAVIEST / 2
        return {"weights": np.full(len(points), weight)}

    def move(self) -> Steps:
        step = self.problem.schedule(
            self.settings.step_size, self.settings.final_step_size
        )
        span = self.problem.span
        start, start_values = self.points.copy(), self.values.copy()
        directions = 2 * self.problem.quick_uniform(*start.shape) - 1
        yield from self.attempt(start + step * span * directions)

        x, gains = self.points, relative_gains(start_values, self.values)
        fed = gains.any()
        if fed:
            self.weights = np.minimum(self.weights + gains, _HEAVIEST)
            x = x + _weighted_mean(x - start, gains)

        outwards = x - _weighted_mean(x, self.weights)
        distances = lengths(outwards / span)
        distances[distances == 0] = np.inf  # A fish at the centre stays there.
        strides = (-2 if fed else 2) * step * self.rng.random((len(self), 1))
        yield from self.jump(x + outwards * (strides / distances))


def _weighted_mean(rows: Floats, weights: Floats) -> Floats:
    return np.einsum("i,ij->j", weights / weights.sum(), rows)
