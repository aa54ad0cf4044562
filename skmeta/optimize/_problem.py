"""All that an optimiser knows about its task."""

import math

import numpy as np
from numpy.typing import ArrayLike

from skmeta._utils.arrays import Floats, Floats32


class Problem:
    """A box to search, a budget and a source of randomness.

    Parameters
    ----------
    lower, upper : array-like of shape (n_dims,)
        The box, with ``lower < upper``.
    max_evals : int
        The budget of evaluations.
    seed : int or sequence of int, default=None
        Seeds ``rng``.
    init_bounds : pair of array-like of shape (n_dims,), default=None
        Lower and upper corner of the starting region. By default, the box.
    x0 : array-like of shape (n_dims,) or (n_points, n_dims), default=None
        Points to include in the first population.

    Attributes
    ----------
    n_dims : int
        The number of coordinates.
    span : ndarray of shape (n_dims,)
        ``upper - lower``.
    init_lower, init_upper : ndarray of shape (n_dims,)
        The starting region.
    rng : numpy.random.Generator
        The only source of randomness that a search may use.
    progress : float
        The share of the budget spent, from 0 to 1, for schedules to follow. The run
        loop keeps it up to date.
    """

    def __init__(
        self,
        lower: ArrayLike,
        upper: ArrayLike,
        max_evals: int,
        *,
        seed: int | tuple[int, ...] | None = None,
        init_bounds: tuple[ArrayLike, ArrayLike] | None = None,
        x0: ArrayLike | None = None,
    ) -> None:
        self.lower = np.array(lower, dtype=float)
        self.upper = np.array(upper, dtype=float)
        self.span = self.upper - self.lower
        self.n_dims = len(self.lower)
        self.init_lower, self.init_upper = self.clip(
            np.array(init_bounds or (lower, upper), dtype=float)
        )
        self.x0 = (
            np.empty((0, self.n_dims))
            if x0 is None
            else self.clip(np.array(x0, dtype=float, ndmin=2))
        )
        self.max_evals = max_evals
        self.progress = 0.0
        # Drawing numbers is most of an optimiser's cost, and SFC64 is NumPy's fastest.
        self.rng = np.random.Generator(np.random.SFC64(seed))

    def sample(self, n_points: int) -> Floats:
        """Draw points uniformly from the starting region."""
        shares = self.rng.random((n_points, self.n_dims))
        return self.init_lower + shares * (self.init_upper - self.init_lower)

    def first_points(self, n_points: int) -> Floats:
        """Return a first population: ``x0``, then points drawn by `sample`."""
        points = self.sample(n_points)
        points[: len(self.x0)] = self.x0[:n_points]
        return points

    def quick_uniform(self, *shape: int) -> Floats32:
        """Draw from 65,536 even steps in (0, 1), several times faster than ``rng``."""
        size = math.prod(shape)
        steps = self.rng.bit_generator.random_raw(size // 4 + 1).view(np.uint16)
        draws = steps[:size].astype(np.float32)
        draws += 0.5
        draws *= 2.0**-16
        return draws.reshape(shape)

    def clip(self, points: Floats) -> Floats:
        """Return the nearest points inside the box."""
        clipped = np.maximum(points, self.lower)
        return np.minimum(clipped, self.upper, out=clipped)
