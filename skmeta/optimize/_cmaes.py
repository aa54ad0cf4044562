"""CMA-ES with restarts, through the ``cmaes`` package."""

import math
from statistics import median_low
from typing import Any, ClassVar

import cmaes
import numpy as np

from skmeta._utils.arrays import Floats
from skmeta._utils.constraints import POSITIVE, at_least
from skmeta.optimize._base import Optimizer, Search, SteppedSearch, Steps
from skmeta.optimize._problem import Problem
from skmeta.optimize._registry import register

_MOST_DIMS_FOR_FULL_COVARIANCE = 100
_LARGEST_POPULATION = 2000
_CHECK_PERIOD = 4  # Generations between the package's own, numerical, stop checks.


@register("cmaes")
class CMAES(Optimizer):
    """The covariance matrix adaptation evolution strategy; ``optimizer="cmaes"``.

    A normal distribution moves and reshapes itself towards the best of its samples,
    which are reflected into the box. When it has settled it restarts elsewhere, as
    in Hansen's BIPOP: half of the evaluations go to ever larger populations, and half
    to small ones with short steps.

    Parameters
    ----------
    population_size : int, default=None
        The first number of samples per generation. None means 4 + 3 ln(n_dims).
    step_size : float, default=0.3
        The first deviation, as a share of the starting region.
    separable : bool, default=None
        Learn only each coordinate's variance, which is far cheaper. None means above
        100 dimensions. The population is then at most 4 (n_dims + 2).
    mirrored : bool, default=False
        Draw samples in opposite pairs, which saves evaluations in many dimensions.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "population_size": [*at_least(4), None],
        "step_size": POSITIVE,
        "separable": ["boolean", None],
        "mirrored": ["boolean"],
    }

    def __init__(
        self,
        population_size: int | None = None,
        *,
        step_size: float = 0.3,
        separable: bool | None = None,
        mirrored: bool = False,
    ) -> None:
        self.population_size = population_size
        self.step_size = step_size
        self.separable = separable
        self.mirrored = mirrored

    def start(self, problem: Problem) -> Search:
        """Begin a run on the given problem."""
        return _Restarts(self, problem)

    def usual_budget(self, n_dims: int) -> int:
        """Return a budget in step with the dimension, since CMA-ES needs no more."""
        return min(max(10_000, 250 * n_dims), super().usual_budget(n_dims))

    def is_separable(self, n_dims: int) -> bool:
        """Return whether only variances are learned in this many dimensions."""
        large = n_dims > _MOST_DIMS_FOR_FULL_COVARIANCE
        return n_dims > 1 and (large if self.separable is None else self.separable)

    def peak_points(self, n_dims: int, max_evals: int) -> int:
        """Return the population, counting a covariance matrix as ``n_dims`` points."""
        size = self.population_size or usual_size(n_dims)
        return size * (1 if self.is_separable(n_dims) else n_dims)


def usual_size(n_dims: int) -> int:
    """Return the population size that CMA-ES is known to work with."""
    return 4 + int(3 * math.log(max(1, n_dims)))


def samples_of(strategy: Any, normals: Floats) -> Floats:
    """Turn rows of standard normal numbers into what ``strategy.ask`` would return.

    ``ask`` multiplies two matrices for every single point. This reads private state
    instead, which is why setup.cfg caps the package's version.
    """
    if isinstance(strategy, cmaes.SepCMA):
        steps = normals * strategy._eigen_decomposition()
    else:
        axes, deviations = strategy._eigen_decomposition()
        steps = (normals * deviations) @ axes.T
    return strategy.mean + strategy._sigma * steps


class _Restarts(SteppedSearch):
    """Successive strategies, which see the starting region as a unit cube."""

    def __init__(self, settings: CMAES, problem: Problem) -> None:
        super().__init__(problem)
        self.settings = settings
        self.first_size = settings.population_size or usual_size(problem.n_dims)
        self.large_size = self.first_size
        # Evaluations of the large regime, less those of the small one.
        self.balance, self.in_large_regime = 0, True
        self.unit = problem.init_upper - problem.init_lower
        self.strategy: Any = None
        self.best_value = np.inf

    def generation(self) -> Steps:
        if self.strategy is None:
            # One uniform generation picks the first mean, and gives x0 its chance.
            points = self.problem.first_points(self.first_size)
            values = yield points
            self._begin(
                points[values.argmin()], self.first_size, self.settings.step_size
            )
            return

        samples = self._sample()
        values = yield self._reflect(self.problem.init_lower + samples * self.unit)
        # Ranks are all that the update uses, and unlike values they are always finite.
        order = np.argsort(values, kind="stable")
        self.strategy.tell(list(zip(samples[order], range(self.size), strict=True)))
        self.balance += self.size if self.in_large_regime else -self.size
        if self._has_settled(values[order]):
            self._restart()

    def _restart(self) -> None:
        mean, step_size = self.problem.sample(1)[0], self.settings.step_size
        self.in_large_regime = self.balance <= 0
        if self.in_large_regime:
            if self.large_size <= _LARGEST_POPULATION / 2:
                self.large_size *= 2
            self._begin(mean, self.large_size, step_size)
        else:
            u, v = self.rng.random(2)
            least = min(self.first_size, usual_size(len(mean)))
            size = least * (self.large_size / least) ** (u * u)
            self._begin(mean, int(size), step_size * 10 ** (-2 * v))

    def _begin(self, mean: Floats, size: int, step_size: float) -> None:
        separable = self.settings.is_separable(len(mean))
        if separable:  # Any more, and the package's update makes variances negative.
            size = min(size, 4 * (len(mean) + 2))
        self.strategy = (cmaes.SepCMA if separable else cmaes.CMA)(
            (mean - self.problem.init_lower) / self.unit,
            step_size,
            seed=0,  # Unused, but quicker than asking the system for entropy.
            population_size=size,
        )
        self.size = size
        self.lowest: list[float] = []
        self.medians: list[float] = []

    def _sample(self) -> Floats:
        n_mirrored = self.size // 2 if self.settings.mirrored else 0
        drawn = self.rng.standard_normal((self.size - n_mirrored, self.problem.n_dims))
        return samples_of(self.strategy, np.concatenate([drawn, -drawn[:n_mirrored]]))

    def _reflect(self, points: Floats) -> Floats:
        """Fold points into the box; the package's own bounds cost fifty times more."""
        inside = self.problem.clip(points)
        if np.array_equal(inside, points):
            return points
        span = self.problem.span
        folded = span - np.abs((points - self.problem.lower) % (2 * span) - span)
        return self.problem.clip(self.problem.lower + folded)

    def _has_settled(self, ordered_values: Floats) -> bool:
        """Judge by differences of values only, so that their level does not matter."""
        self.lowest.append(float(ordered_values[0]) / 2)  # Halves cannot overflow.
        self.medians.append(float(ordered_values[self.size // 2]) / 2)
        self.best_value = min(self.best_value, self.lowest[-1])
        window = 5 + 15 * self.problem.n_dims // self.size
        n_generations = len(self.lowest)
        if n_generations % window:
            return n_generations % _CHECK_PERIOD == 0 and self.strategy.should_stop()

        low, high = min(self.lowest[-window:]), max(self.medians[-window:])
        flat = not high - low > 8 * math.ulp(low)
        # Polishing a basin that cannot beat an earlier one would waste the budget.
        hopeless = low - self.best_value > 30 * (high - low)
        span = 8 * window
        recent, earlier = self.medians[-span:], self.medians[-2 * span : -span]
        stalled = len(earlier) == span and median_low(recent) >= median_low(earlier)
        return flat or hopeless or stalled
