"""An optimiser for objectives so costly that proposals are worth screening."""

from typing import Any, ClassVar

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from skmeta._utils.arrays import Floats
from skmeta._utils.constraints import at_least
from skmeta.optimize import Optimizer, Problem
from skmeta.optimize._base import SteppedSearch, Steps

_N_BEST, _N_OTHERS = 70, 50  # The points that the model is fitted to.
_PARENT_CHANCE = 0.3  # The best is a parent this often, and each next one less so.
_LOG_STEPS = -1.6, -0.5  # The range of a step's size, as a power of ten of the box.
_N_REDRAWN = 0.8  # The mean number of a child's coordinates that are drawn afresh.
_DARING = 1.0  # The mean weight of uncertainty against the predicted rank.
_N_FITTING_STEPS, _PRIOR_PULL = 4, 0.3


class ScreenedEvolution(Optimizer):
    """Evolution in which a model picks each child from many; a search's ``"auto"``.

    Children are variants of the best points so far. A Gaussian process, fitted to the
    ranks of the values seen, predicts which of them deserve an evaluation.

    Parameters
    ----------
    population_size : int, default=16
        The evaluations in each generation. The first has twice as many.
    n_screened : int, default=16
        The proposals from which each child is picked.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "population_size": at_least(1),
        "n_screened": at_least(1),
    }

    def __init__(self, population_size: int = 16, *, n_screened: int = 16) -> None:
        self.population_size = population_size
        self.n_screened = n_screened

    def start(self, problem: Problem) -> SteppedSearch:
        """Begin a run on the given problem."""
        return _Screening(self, problem)


class _Screening(SteppedSearch):
    """A search in the unit cube, whose corners stand for bit strings."""

    def __init__(self, settings: ScreenedEvolution, problem: Problem) -> None:
        super().__init__(problem)
        self.settings, self.model = settings, _GaussianProcess(problem.n_dims)
        self.points, self.values = np.empty((0, problem.n_dims)), np.empty(0)
        self.seen: set[bytes] = set()

    def generation(self) -> Steps:
        children = self._screened_children() if len(self.values) else self._first()
        self.seen.update(child.tobytes() for child in children)
        values = np.append(self.values, (yield self._in_box(children)))
        order = np.argsort(values, kind="stable")
        others = self.rng.permutation(order[_N_BEST:])[:_N_OTHERS]
        kept = np.append(order[:_N_BEST], others)
        self.points = np.vstack([self.points, children])[kept]
        self.values = values[kept]

    def _first(self) -> Floats:
        """Return the given points, or else a Latin hypercube."""
        problem, count = self.problem, 2 * self.settings.population_size
        if len(problem.x0) and not len(self.values):
            return self._in_cube(problem.x0)
        strata = np.tile(np.arange(count)[:, np.newaxis], problem.n_dims)
        shares = self.rng.permuted(strata, axis=0) + self.rng.random(strata.shape)
        return self._in_cube(problem.in_starting_region(shares / count))

    def _screened_children(self) -> Floats:
        size, n_screened = self.settings.population_size, self.settings.n_screened
        ranks = self.rng.geometric(_PARENT_CHANCE, (2, size)) - 1
        parents, mates = self.points[ranks % len(self.values)].repeat(n_screened, 1)
        vary = self._vary_bits if self.problem.binary else self._vary_reals
        proposals = self._in_cube(self._in_box(vary(parents, mates)))
        self.model.fit(self.points, self.values)
        means, deviations = self.model.predict(proposals)
        # Each child has its own appetite for the unknown, which keeps them apart.
        daring = self.rng.exponential(_DARING, size).repeat(n_screened)
        orders = (means - daring * deviations).reshape(size, n_screened).argsort()
        children = []
        for litter, order in zip(np.split(proposals, size), orders, strict=True):
            new = (p for p in litter[order] if p.tobytes() not in self.seen)
            if (child := next(new, None)) is not None:
                self.seen.add(child.tobytes())
                children.append(child)
        return np.array(children) if children else self._first()

    def _in_box(self, points: Floats) -> Floats:
        return self.problem.clip(self.problem.lower + points * self.problem.span)

    def _in_cube(self, points: Floats) -> Floats:
        shares = (self.problem.snap(points) - self.problem.lower) / self.problem.span
        return shares.round() if self.problem.binary else shares

    def _vary_reals(self, parents: Floats, mates: Floats) -> Floats:
        rng, (count, n_dims) = self.rng, parents.shape
        crossed = np.where(rng.random(parents.shape) < 0.2, mates, parents)
        directions = rng.normal(size=parents.shape)
        steps = directions * 10 ** rng.uniform(*_LOG_STEPS, (count, 1))
        redrawn = rng.random(parents.shape) < _N_REDRAWN / n_dims
        return np.where(redrawn, rng.random(parents.shape), crossed + steps).clip(0, 1)

    def _vary_bits(self, parents: Floats, mates: Floats) -> Floats:
        """Clear a few set bits and set a few others, however sparse the string."""
        rng, (count, n_dims) = self.rng, parents.shape
        mixing = rng.choice([0, 0, 0.5], (count, 1))
        ones = np.where(rng.random(parents.shape) < mixing, mates, parents) > 0.5
        n_ones = ones.sum(axis=1, keepdims=True)
        clearing = rng.random((count, 1)) * np.maximum(0.4, 1 / (n_ones + 1))
        setting = rng.exponential(1.0, (count, 1)) / (n_dims - n_ones + 1)
        flips = rng.random(ones.shape) < np.where(ones, clearing, setting)
        return 1.0 * (ones ^ flips)


class _GaussianProcess:
    """A model of ranks, whose scales improve a little at each fit."""

    def __init__(self, n_dims: int) -> None:
        # The logarithms of each coordinate's relevance, and then of the noise.
        self._logs = self._prior = np.append(
            np.full(n_dims, np.log(6 / max(1, n_dims))), -2.0
        )

    def fit(self, points: Floats, values: Floats) -> None:
        self._points = points
        targets = ndtri(rankdata(values) / (len(values) + 1))
        for _ in range(_N_FITTING_STEPS):
            slopes = self._solve(targets) - _PRIOR_PULL * (self._logs - self._prior)
            self._logs = np.clip(self._logs + 0.3 * np.tanh(slopes), self._prior - 3, 5)
        self._solve(targets)

    def _solve(self, targets: Floats) -> Floats:
        """Fit the weights, and return the marginal likelihood's slope in each log."""
        points, scales = self._points, np.exp(self._logs)
        shared = self._kernel(points)
        self._inverse = np.linalg.inv(shared + scales[-1] * np.eye(len(points)))
        self._weights = self._inverse @ targets
        excess = np.outer(self._weights, self._weights) - self._inverse
        pulls = excess * shared
        products = (points * (pulls @ points)).sum(axis=0)
        spreads = products - pulls.sum(axis=1) @ points**2
        return scales * np.append(spreads, excess.trace()) / 2

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """Return means and deviations."""
        shared = self._kernel(points)
        explained = ((shared @ self._inverse) * shared).sum(axis=1)
        return shared @ self._weights, np.sqrt(np.maximum(1 - explained, 0))

    def _kernel(self, points: Floats) -> Floats:
        scales = np.exp(self._logs[:-1] / 2)
        new, known = points * scales, self._points * scales
        lengths = (new**2).sum(axis=1)[:, np.newaxis] + (known**2).sum(axis=1)
        return np.exp(new @ known.T - lengths / 2)
