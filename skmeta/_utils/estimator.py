"""What every estimator is built on."""

import functools
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar, cast

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

from skmeta._utils.constraints import SHARED_CONSTRAINTS
from skmeta._utils.sklearn_api import (
    CallbackSupportMixin,
    check_parameters,
    with_callbacks,
)

Method = TypeVar("Method", bound=Callable[..., Any])

# Raise this, and migrate in `__setstate__`, whenever fitted state changes meaning.
PICKLE_FORMAT = 1


class BaseMetaheuristic(CallbackSupportMixin, BaseEstimator):
    """An estimator with the shared parameters, whose pickles name their format."""

    _parameter_constraints: ClassVar[dict[str, Any]] = SHARED_CONSTRAINTS

    def __getstate__(self) -> dict[str, Any]:
        # scikit-learn's own method hands out the live `__dict__`.
        return {**super().__getstate__(), "_skmeta_format": PICKLE_FORMAT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        stored = state.pop("_skmeta_format")
        if stored > PICKLE_FORMAT:
            raise ValueError(
                f"This {type(self).__name__} was stored in format {stored}, but this "
                f"skmeta reads formats up to {PICKLE_FORMAT}. Upgrade skmeta."
            )
        super().__setstate__(state)


def guarded_fit(fit: Method) -> Method:
    """Check the parameters first, and undo a ``fit`` that fails or is interrupted."""
    fit_with_callbacks = with_callbacks(fit)

    @functools.wraps(fit)
    def guarded(estimator: BaseMetaheuristic, *args: Any, **kwargs: Any) -> Any:
        check_parameters(estimator)
        before = dict(vars(estimator))
        try:
            return fit_with_callbacks(estimator, *args, **kwargs)
        except BaseException:
            estimator.__dict__ = before
            raise

    return cast("Method", guarded)


def draw_seed(random_state: Any) -> int:
    """Draw one integer from None, a seed, a ``RandomState`` or a ``Generator``."""
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**32))
    return int(check_random_state(random_state).randint(2**32, dtype=np.int64))
