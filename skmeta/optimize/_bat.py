"""The bat algorithm (Yang, 2010), as in Ye, Hou, Zhang and Yang (2018, eq. 3-8)."""

import math
from typing import Any, ClassVar

import numpy as np

from skmeta._utils.arrays import Floats
from skmeta._utils.constraints import NON_NEGATIVE, POSITIVE, PROBABILITY, at_least
from skmeta.optimize._base import Optimizer, Steps
from skmeta.optimize._population import Population
from skmeta.optimize._problem import Problem
from skmeta.optimize._registry import register

_MAX_SPEED = 0.2  # A rejected bat's velocity would otherwise grow without limit.


@register("ba")
class BatAlgorithm(Optimizer):
    """The bat algorithm; ``optimizer="ba"``.

    Each bat flies on or, if it does not pulse, walks around the best point. A bat that
    accepts a better point grows quieter and pulses more often. The walk of Ye et al.
    is ``step_size=0.01, final_step_size=0.01``.

    On bit strings the velocity is each bit's logit, and a walk flips each bit of the
    best string with a chance of one in its length.

    Parameters
    ----------
    population_size : int, default=50
        The number of bats.
    max_frequency : float, default=0.5
        The highest frequency, which scales a bat's change of velocity.
    loudness_decay : float, default=0.9
        The share of its loudness that a bat keeps when it accepts a point.
    pulse_growth : float, default=0.9
        How quickly the pulse rate nears the bat's own limit.
    step_size : float, default=0.1
        The first reach of a walk at unit loudness, as a share of the box.
    final_step_size : float, default=1e-5
        The same when the budget is spent.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "population_size": at_least(1),
        "max_frequency": NON_NEGATIVE,
        "loudness_decay": PROBABILITY,
        "pulse_growth": NON_NEGATIVE,
        "step_size": POSITIVE,
        "final_step_size": POSITIVE,
    }

    def __init__(
        self,
        population_size: int = 50,
        *,
        max_frequency: float = 0.5,
        loudness_decay: float = 0.9,
        pulse_growth: float = 0.9,
        step_size: float = 0.1,
        final_step_size: float = 1e-5,
    ) -> None:
        self.population_size = population_size
        self.max_frequency = max_frequency
        self.loudness_decay = loudness_decay
        self.pulse_growth = pulse_growth
        self.step_size = step_size
        self.final_step_size = final_step_size

    def start(self, problem: Problem) -> Population:
        """Begin a run on the given problem."""
        return (_BitBats if problem.binary else _Bats)(self, problem)


class _Bats(Population):
    velocities: Floats
    loudness: Floats
    pulse_rates: Floats
    pulse_limits: Floats

    def newborn(self, points: Floats) -> dict[str, np.ndarray]:
        return {
            "velocities": np.zeros_like(points),
            "loudness": self.rng.uniform(1, 2, len(points)),
            "pulse_rates": np.zeros(len(points)),
            "pulse_limits": self.rng.random(len(points)),
        }

    def move(self) -> Steps:
        settings = self.settings
        frequency, pulse, hearing = self.rng.random((3, len(self)))
        trials = self.fly(settings.max_frequency * frequency[:, np.newaxis])
        walking = pulse > self.pulse_rates
        trials[walking] = self.walk(
            self.problem.quick_uniform(walking.sum(), trials.shape[1])
        )
        trials = self.problem.clip(trials)
        values = yield from self.evaluate(trials)

        accepted = (hearing < self.loudness) & (values < self.values)
        self.accept(accepted, trials, values)
        self.loudness[accepted] *= settings.loudness_decay
        growth = 1 - math.exp(-settings.pulse_growth * self.n_moves)
        self.pulse_rates[accepted] = growth * self.pulse_limits[accepted]

    def fly(self, frequencies: Floats) -> Floats:
        v, limit = self.velocities, _MAX_SPEED * self.problem.span
        # This points away from the best, as published; the walk does the converging.
        v += (self.points - self.best_point) * frequencies
        np.minimum(np.maximum(v, -limit, out=v), limit, out=v)
        return self.points + v

    def walk(self, draws: np.ndarray) -> Floats:
        step = self.problem.schedule(
            self.settings.step_size, self.settings.final_step_size
        )
        return self.best_point + (2 * draws - 1) * (
            self.loudness.mean() * step * self.problem.span
        )


class _BitBats(_Bats):
    def fly(self, frequencies: Floats) -> Floats:
        pulls = (1.0 * (self.best_point > 0) - (self.points > 0)) * frequencies
        self.velocities = self.problem.clip(self.velocities + pulls)
        return self.problem.draw_bits(self.velocities)

    def walk(self, draws: np.ndarray) -> Floats:
        flips = draws < 1 / self.problem.n_dims
        return self.problem.from_bits((self.best_point > 0) ^ flips)
