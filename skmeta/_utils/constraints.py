"""Ranges that many settings share, in scikit-learn's constraint language."""

from numbers import Integral, Real
from typing import Any

import numpy as np

from skmeta._utils.sklearn_api import Interval, StrOptions


def at_least(minimum: int) -> list[Any]:
    """Allow integers from a minimum up."""
    return [Interval(Integral, minimum, None, closed="left")]


AUTO = StrOptions({"auto"})
PROBABILITY = [Interval(Real, 0, 1, closed="both")]
POSITIVE = [Interval(Real, 0, None, closed="neither")]
NON_NEGATIVE = [Interval(Real, 0, None, closed="left")]

# These mean the same for `minimize` and for every estimator that has them.
SHARED_CONSTRAINTS: dict[str, Any] = {
    "max_evals": at_least(1),
    "max_time": [*POSITIVE, None],
    "n_iter_no_change": [*at_least(1), None],
    "tol": NON_NEGATIVE,
    "n_jobs": [*at_least(1), Interval(Integral, None, -1, closed="right"), None],
    "random_state": ["random_state", np.random.Generator],
    "verbose": ["verbose"],
    "scoring": [str, callable, None],
    "cv": ["cv_object"],
    "validation_fraction": [Interval(Real, 0, 1, closed="neither")],
    "class_weight": [dict, StrOptions({"balanced"}), None],
    "image_shape": ["array-like", None],
}
