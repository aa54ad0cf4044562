"""What every estimator needs around its ``fit``."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
import psutil
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

Method = TypeVar("Method", bound=Callable[..., Any])

# Raise this, and migrate in `__setstate__`, whenever fitted state changes meaning.
PICKLE_FORMAT = 1


class VersionedEstimator(BaseEstimator):
    """An estimator whose pickles name their format."""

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


def all_or_nothing(fit: Method) -> Method:
    """Put an estimator back as it was if its ``fit`` fails or is interrupted."""

    @functools.wraps(fit)
    def guarded(estimator: BaseEstimator, *args: Any, **kwargs: Any) -> Any:
        before = dict(vars(estimator))
        try:
            return fit(estimator, *args, **kwargs)
        except BaseException:
            estimator.__dict__ = before
            raise

    return cast("Method", guarded)


def draw_seed(random_state: Any) -> int:
    """Draw one integer from None, a seed, a ``RandomState`` or a ``Generator``."""
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**32))
    return int(check_random_state(random_state).randint(2**32, dtype=np.int64))


def require_memory(n_bytes: float, purpose: str, remedy: str) -> None:
    """Refuse a request that is larger than the machine's memory."""
    available = psutil.virtual_memory().total
    if n_bytes > available:
        raise MemoryError(
            f"{purpose} needs about {n_bytes / 2**30:,.1f} GiB, but this machine has "
            f"{available / 2**30:,.1f} GiB. {remedy}"
        )
