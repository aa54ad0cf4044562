"""Particle swarm optimisation (Kennedy and Eberhart, 1995)."""

from typing import Any, ClassVar

import numpy as np

from skmeta._utils.arrays import Floats
from skmeta._utils.constraints import NON_NEGATIVE, POSITIVE, at_least
from skmeta._utils.jit import kernel
from skmeta.optimize._base import Optimizer, Steps
from skmeta.optimize._population import Population
from skmeta.optimize._problem import Problem
from skmeta.optimize._registry import register


@register("pso")
class ParticleSwarm(Optimizer):
    """Global-best particle swarm optimisation; ``optimizer="pso"``.

    Each particle keeps part of its velocity, and is pulled towards its own best point
    and the swarm's. The defaults are Clerc's constriction (0.7298, with pulls of
    2.05) written in inertia form.

    On bit strings the velocity is each bit's logit, with an inertia of 1 and pulls
    of 2 whatever the settings: a velocity that decays would end as a coin toss.

    Parameters
    ----------
    population_size : int, default=40
        The number of particles.
    inertia : float, default=0.7298
        The share of its velocity that a particle keeps.
    cognitive : float, default=1.4961
        The pull towards the particle's best point.
    social : float, default=1.4961
        The pull towards the swarm's best point.
    max_speed : float, default=0.2
        The longest step in each coordinate, as a share of the region searched.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "population_size": at_least(1),
        "inertia": NON_NEGATIVE,
        "cognitive": NON_NEGATIVE,
        "social": NON_NEGATIVE,
        "max_speed": POSITIVE,
    }

    def __init__(
        self,
        population_size: int = 40,
        *,
        inertia: float = 0.7298,
        cognitive: float = 1.4961,
        social: float = 1.4961,
        max_speed: float = 0.2,
    ) -> None:
        self.population_size = population_size
        self.inertia = inertia
        self.cognitive = cognitive
        self.social = social
        self.max_speed = max_speed

    def start(self, problem: Problem) -> Population:
        """Begin a run on the given problem."""
        return (_BitSwarm if problem.binary else _Swarm)(self, problem)


class _Swarm(Population):
    """A swarm whose ``points`` are the particles' personal bests."""

    positions: Floats
    velocities: Floats

    def newborn(self, points: Floats) -> dict[str, np.ndarray]:
        # The first particles start in motion; later ones join at rest.
        speed = 0.0 if len(self) else 0.1 * self.reach
        velocities = speed * self.rng.uniform(-1, 1, points.shape)
        return {"positions": points, "velocities": velocities}

    def move(self) -> Steps:
        self.fly()
        values = yield from self.evaluate(self.positions)
        self.accept(values < self.values, self.positions, values)

    def fly(self) -> None:
        settings, problem = self.settings, self.problem
        _fly(
            self.positions,
            self.velocities,
            self.points,
            self.best_point,
            problem.quick_uniform(2, *self.points.shape),
            np.array([settings.inertia, settings.cognitive, settings.social], float),
            np.array([problem.lower, problem.upper, settings.max_speed * self.reach]),
        )


class _BitSwarm(_Swarm):
    def fly(self) -> None:
        x, p, g = (
            1.0 * (z > 0) for z in (self.positions, self.points, self.best_point)
        )
        u = self.problem.quick_uniform(2, *x.shape)
        pulls = 2 * u[0] * (p - x) + 2 * u[1] * (g - x)
        self.velocities = self.problem.clip(self.velocities + pulls)
        self.positions = self.problem.draw_bits(self.velocities)


@kernel
def _fly(x: Any, v: Any, p: Any, g: Any, u: Any, constants: Any, limits: Any) -> None:
    # Compiled, since NumPy would pass over the swarm fifteen times.
    w, c1, c2 = constants[0], constants[1], constants[2]
    lower, upper, max_speed = limits[0], limits[1], limits[2]
    for i in range(len(x)):
        for j in range(len(g)):
            step = (
                w * v[i, j]
                + c1 * u[0, i, j] * (p[i, j] - x[i, j])
                + c2 * u[1, i, j] * (g[j] - x[i, j])
            )
            step = min(max(step, -max_speed[j]), max_speed[j])
            target = x[i, j] + step
            inside = min(max(target, lower[j]), upper[j])
            x[i, j], v[i, j] = inside, step if inside == target else 0.0
