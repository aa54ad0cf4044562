"""Remembering values, so that no point of a finite space is evaluated twice."""

from collections.abc import Callable
from itertools import takewhile

import numpy as np

from skmeta._utils.arrays import Floats

# Repeats are free, so a search that has settled needs another limit to end.
_PROPOSALS_PER_EVALUATION = 20
_SPARE_PROPOSALS = 5000
_REPEATS_WHEN_STUCK = 100


class Memo:
    """The values of the points seen so far.

    Parameters
    ----------
    identify : callable
        Maps a batch of points to rows that are equal for equivalent points.
    n_points : float
        The number of different points.
    """

    def __init__(
        self, identify: Callable[[Floats], np.ndarray], n_points: float
    ) -> None:
        self._identify, self._n_points = identify, n_points
        self._values: dict[bytes, float] = {}
        self._n_proposals = self._n_repeats = 0

    def look_up(self, points: Floats, evaluate: Callable[[Floats], Floats]) -> Floats:
        """Return values up to the first new point that ``evaluate`` leaves out."""
        self._n_proposals += len(points)
        keys = [row.tobytes() for row in self._identify(points)]
        new = {key: k for k, key in enumerate(keys) if key not in self._values}
        self._n_repeats = 0 if new else self._n_repeats + len(points)
        if new:
            values = evaluate(points[list(new.values())])
            self._values.update(zip(new, values.tolist(), strict=False))
        known = takewhile(self._values.__contains__, keys)
        return np.array([self._values[key] for key in known])

    def check_stuck(self) -> bool:
        """Return whether many points in a row were repeats, and if so count afresh."""
        stuck = self._n_repeats >= _REPEATS_WHEN_STUCK
        if stuck:
            self._n_repeats = 0
        return stuck

    def shares_used(self, max_evals: int) -> dict[str, float]:
        """Return the shares seen of the space, and used of the allowed proposals."""
        allowed = _PROPOSALS_PER_EVALUATION * min(max_evals, self._n_points)
        return {
            "exhausted": len(self._values) / self._n_points,
            "repeating": self._n_proposals / (allowed + _SPARE_PROPOSALS),
        }
