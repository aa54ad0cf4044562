"""L-SHADE (Tanabe and Fukunaga, 2014)."""

from typing import Any, ClassVar

import numpy as np

from skmeta._utils.arrays import Floats
from skmeta._utils.constraints import NON_NEGATIVE, PROBABILITY, at_least
from skmeta.optimize._base import Optimizer, Steps
from skmeta.optimize._de import cross, distinct_others
from skmeta.optimize._population import Population, relative_gains
from skmeta.optimize._problem import Problem
from skmeta.optimize._registry import register

_FINAL_SIZE = 4


@register("lshade")
class LSHADE(Optimizer):
    """Differential evolution that tunes itself and shrinks; ``optimizer="lshade"``.

    Each member is pulled towards one of the best. F and Cr are drawn near values that
    worked lately, and the population falls to four as the budget is spent.

    Parameters
    ----------
    population_size : int, default=None
        The first number of members. None means 18 per dimension, but at most a
        twentieth of the budget.
    memory_size : int, default=6
        The number of successful pairs of F and Cr to remember.
    best_share : float, default=0.11
        The share of the population that counts as the best.
    archive_ratio : float, default=2.6
        How many replaced parents to keep for differences, per member.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "population_size": [*at_least(4), None],
        "memory_size": at_least(1),
        "best_share": PROBABILITY,
        "archive_ratio": NON_NEGATIVE,
    }

    def __init__(
        self,
        population_size: int | None = None,
        *,
        memory_size: int = 6,
        best_share: float = 0.11,
        archive_ratio: float = 2.6,
    ) -> None:
        self.population_size = population_size
        self.memory_size = memory_size
        self.best_share = best_share
        self.archive_ratio = archive_ratio

    def start(self, problem: Problem) -> Population:
        """Begin a run on the given problem."""
        return _Shade(self, problem)

    def peak_points(self, n_dims: int, max_evals: int) -> int:
        """Return the first, and largest, number of members."""
        return self.population_size or max(
            _FINAL_SIZE, min(18 * n_dims, max_evals // 20)
        )


class _Shade(Population):
    def __init__(self, settings: LSHADE, problem: Problem) -> None:
        super().__init__(settings, problem)
        self.archive = self.points
        self.mean_F, self.mean_Cr = np.full((2, settings.memory_size), 0.5)
        self.n_updates = 0

    def first_size(self) -> int:
        return self.settings.peak_points(self.problem.n_dims, self.problem.max_evals)

    def generation(self) -> Steps:
        yield from super().generation()
        first = self.first_size()
        size = round(first + (_FINAL_SIZE - first) * self.problem.progress)
        if size < len(self):
            self.remove_worst(len(self) - size)

    def move(self) -> Steps:
        x, n = self.points, len(self)
        F, Cr = self._draw_settings()
        n_best = max(2, round(self.settings.best_share * n))
        best = self.ranking()[self.rng.integers(n_best, size=n)]
        pool = np.concatenate([x, self.archive])
        r1, r2 = distinct_others(self.rng, n, [n, len(pool)])
        mutants = x + F[:, np.newaxis] * (x[best] - x + x[r1] - pool[r2])
        trials = cross(self.problem, x, mutants, Cr)
        values = yield from self.evaluate(trials)

        self._learn(F, Cr, relative_gains(self.values, values))
        archived = np.r_[n : len(pool), np.flatnonzero(values < self.values)]
        capacity = round(self.settings.archive_ratio * n)
        self.archive = pool[self.rng.permutation(archived)[:capacity]]
        self.accept(values <= self.values, trials, values)

    def _draw_settings(self) -> tuple[Floats, Floats]:
        n = len(self)
        slots = self.rng.integers(len(self.mean_F), size=n)
        # A Cauchy number conditioned to be positive, drawn by inverting its tail.
        centres = self.mean_F[slots]
        angles = self.rng.uniform(np.arctan(-centres / 0.1), np.pi / 2)
        F = np.minimum(centres + 0.1 * np.tan(angles), 1)
        # Rates outside [0, 1] are clipped, so a terminal slot, -inf, gives zero.
        Cr = self.mean_Cr[slots] + 0.1 * self.rng.standard_normal(n)
        return F, np.minimum(np.maximum(Cr, 0), 1)

    def _learn(self, F: Floats, Cr: Floats, gains: Floats) -> None:
        """Store the weighted Lehmer means of the settings that succeeded."""
        if not gains.any():
            return
        slot = self.n_updates % len(self.mean_F)
        self.n_updates += 1
        self.mean_F[slot] = (gains * F * F).sum() / (gains * F).sum()
        Cr_sum = (gains * Cr).sum()
        terminal = Cr_sum == 0 or self.mean_Cr[slot] == -np.inf
        self.mean_Cr[slot] = -np.inf if terminal else (gains * Cr * Cr).sum() / Cr_sum
