"""All that an optimiser knows about its task."""

import functools
import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from skmeta._utils.arrays import Floats, Floats32, Integers

_N_STEPS = 2**16


@functools.cache
def _normal_quantiles() -> Floats32:
    return ndtri((np.arange(_N_STEPS) + 0.5) / _N_STEPS).astype(np.float32)


def bit_limit(n_bits: int) -> float:
    """Return the logit at which a settled bit still flips about once in ``n_bits``."""
    return max(2.0, math.log(max(1, n_bits - 1)))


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
    binary : bool, default=False
        Whether the task is a string of bits. A bit is 1 where its coordinate is
        positive, and the box is ``+-bit_limit(n_dims)``.
    groups : ndarray of int, shape (n_dims,), default=None
        Numbers that mark coordinates which work together, such as one neuron's.
    snap : callable, default=numpy.asarray
        Maps points that stand for the same thing, such as one whole number, to one.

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
    expected_evals : int
        The evaluations that the run is on course for: fewer than ``max_evals`` if time
        is running out faster.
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
        binary: bool = False,
        groups: Integers | None = None,
        snap: Callable[[Floats], Floats] = np.asarray,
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
        self.binary, self.groups, self.snap = binary, groups, snap
        self.max_evals = self.expected_evals = max_evals
        self.progress = 0.0
        # Drawing numbers is most of an optimiser's cost, and SFC64 is NumPy's fastest.
        self.rng = np.random.Generator(np.random.SFC64(seed))

    def sample(self, n_points: int) -> Floats:
        """Draw points uniformly from the starting region."""
        return self.in_starting_region(self.rng.random((n_points, self.n_dims)))

    def in_starting_region(self, shares: Floats) -> Floats:
        """Map points of the unit cube to the starting region."""
        return self.clip(self.init_lower + shares * (self.init_upper - self.init_lower))

    def first_points(self, n_points: int) -> Floats:
        """Return a first population: ``x0``, then points drawn by `sample`."""
        return self.with_x0(self.sample(n_points))

    def with_x0(self, points: Floats) -> Floats:
        """Overwrite the first of the points with ``x0``."""
        points[: len(self.x0)] = self.x0[: len(points)]
        return points

    def region_with(self, point: Floats) -> tuple[Floats, Floats]:
        """Return the corners of the starting region, stretched to hold a point."""
        return np.minimum(self.init_lower, point), np.maximum(self.init_upper, point)

    def schedule(self, first: float, last: float) -> float:
        """Go geometrically from one value to another as the budget is spent."""
        return first * (last / first) ** self.progress

    def from_bits(self, bits: np.ndarray) -> Floats:
        """Return the corners of the box that stand for bit strings."""
        return np.where(bits, self.upper, self.lower)

    def draw_bits(self, logits: Floats) -> Floats:
        """Set each bit with the logistic function of its logit as the chance."""
        return self.from_bits(self.rng.logistic(size=logits.shape) < logits)

    def quick_uniform(self, *shape: int) -> Floats32:
        """Draw from 65,536 even steps in (0, 1), several times faster than ``rng``."""
        draws = self._draw_steps(shape).astype(np.float32)
        draws += 0.5
        draws *= 1 / _N_STEPS
        return draws

    def quick_normal(self, *shape: int) -> Floats32:
        """Draw from 65,536 quantiles of the normal distribution, none of them zero."""
        return _normal_quantiles().take(self._draw_steps(shape))

    def _draw_steps(self, shape: tuple[int, ...]) -> np.ndarray:
        size = math.prod(shape)
        words = self.rng.bit_generator.random_raw(size // 4 + 1)
        return words.view(np.uint16)[:size].reshape(shape)

    def clip(self, points: Floats) -> Floats:
        """Return the nearest points inside the box."""
        clipped = np.maximum(points, self.lower)
        return np.minimum(clipped, self.upper, out=clipped)
