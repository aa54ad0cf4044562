"""Calling a user's function, which may fail or return anything."""

from collections.abc import Callable, Sequence
from numbers import Number
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from skmeta._utils.arrays import Floats
from skmeta._utils.failures import attempt, report_failures


def _attempt_in_worker(function: Callable[[Any], Any], argument: Any) -> Any:
    result = attempt(function, argument)
    # Not every exception survives pickling, so only its description travels.
    return RuntimeError(repr(result)) if isinstance(result, Exception) else result


class UserFunction:
    """A user's function as an objective: a batch of points in, their values out.

    Parameters
    ----------
    function : callable
        Takes one point or, if ``vectorized``, all of them.
    vectorized : bool
        See ``function``.
    parallel : joblib.Parallel or None
        The workers among which to share single points.
    """

    def __init__(
        self,
        function: Callable[[Any], Any],
        vectorized: bool,
        parallel: Parallel | None,
    ) -> None:
        self._function = function
        self._vectorized = vectorized
        self._parallel = parallel
        self._first_error: Exception | None = None

    def __call__(self, points: Sequence[Any] | np.ndarray) -> Floats:
        """Return the value of each point; NaN where the function raised."""
        if self._vectorized:
            return self._as_values(attempt(self._function, points), len(points))
        if self._parallel is None:
            results = (attempt(self._function, point) for point in points)
        else:
            task = delayed(_attempt_in_worker)
            results = self._parallel(task(self._function, point) for point in points)
        return np.array(
            [r if isinstance(r, float) else self._as_values(r, 1)[0] for r in results]
        )

    def report_failures(self, n_failed: int, n_evals: int, name: str = "fun") -> None:
        """Raise if every evaluation failed, and warn if any raised."""
        error = self._first_error
        if error or n_failed == n_evals:
            cause = f"raised {error!r}" if error else "returned only NaN or infinity"
            report_failures(n_failed, n_evals, f"{name} {cause}", error)

    def _as_values(self, result: Any, n_points: int) -> Floats:
        if isinstance(result, Exception):
            self._first_error = self._first_error or result
            return np.full(n_points, np.nan)
        values = np.asarray(result)
        if values.dtype == object and all(isinstance(v, Number) for v in values.flat):
            values = values.astype(float)
        if values.dtype.kind not in "biuf":
            raise TypeError(f"fun must return real numbers. Got {result!r}.")
        if np.ma.is_masked(result):
            values = np.where(result.mask, np.nan, values)
        if values.size != n_points or values.squeeze().ndim > 1:
            wanted = (
                f"one value for each of the {n_points} rows it was given"
                if self._vectorized
                else "one number (set vectorized=True to score many points at once)"
            )
            raise ValueError(f"fun must return {wanted}. Got shape {values.shape}.")
        return values.astype(float).reshape(n_points)
