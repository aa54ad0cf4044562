"""Storing finished training on disk, so that a killed search can resume."""

import os
import sys
from collections.abc import Callable
from numbers import Integral
from typing import Any

from sklearn.utils.validation import check_memory

from skmeta._search._fingerprint import fingerprint
from skmeta._search._stage import Outcome, Train

_LIBRARIES = "numpy", "scipy", "sklearn", "skmeta"


class TrialCache:
    """The ``memory`` parameter of a search.

    Parameters
    ----------
    memory : str, path, joblib.Memory or None
        Where outcomes are stored.
    random_state : object
        The estimator's, which must repeat the search for the cache to be of use.
    """

    def __init__(self, memory: Any, random_state: Any) -> None:
        location = getattr(memory, "location", memory)
        if location is not None and not isinstance(random_state, Integral):
            raise ValueError(
                "memory needs an integer random_state, or no search would repeat "
                f"another. Got random_state={random_state!r}."
            )
        is_path = isinstance(memory, os.PathLike)
        self._memory = check_memory(os.fspath(memory) if is_path else memory)

    def wrap(self, train: Train, ingredients: Callable[[], Any]) -> Train:
        """Return ``train`` with a memory. ``ingredients`` gives all it depends on.

        An exception, such as a lack of memory, is never stored. Nor is an outcome that
        the deadline cut short.
        """
        if self._memory.location is None:
            return train
        libraries = [sys.modules[name] for name in _LIBRARIES]  # Hashed by version.
        context = fingerprint((libraries, ingredients()))
        stored = self._memory.cache(_complete, ignore=["train", "task"], verbose=0)

        def remembering(candidate: Any, stage: int, model: Any) -> Outcome:
            key = context, fingerprint(candidate), stage
            try:
                return stored(key, train, (candidate, stage, model))
            except _CutShortError as error:
                return error.args[0]

        return remembering


class _CutShortError(Exception):
    """Carries an outcome past the cache."""


def _complete(key: Any, train: Train, task: tuple[Any, int, Any]) -> Outcome:
    outcome = train(*task)
    if not outcome.complete:
        raise _CutShortError(outcome)
    return outcome
