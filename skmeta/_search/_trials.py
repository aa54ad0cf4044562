"""Training candidates in parallel, and keeping the best of each size."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from skmeta._utils.arrays import Floats
from skmeta._utils.threads import Threads
from skmeta.optimize._function import UserFunction, attempt


class Trial(NamedTuple):
    """A trained candidate, with its loss on held-out rows."""

    candidate: Any
    size: int
    loss: float
    model: Any


class Trials:
    """An objective that trains candidates, and charges them for their size.

    Only the best model of each size is kept, so memory does not grow with the trials.

    Parameters
    ----------
    train : callable
        Maps a candidate to its `Trial`. If it raises, the candidate ranks last.
    size_penalty : float
        What each unit of size adds to the loss.
    threads : Threads
        The threads among which candidates are shared.
    """

    def __init__(
        self, train: Callable[[Any], Trial], size_penalty: float, threads: Threads
    ) -> None:
        self._train, self._size_penalty, self._threads = train, size_penalty, threads
        self._best_by_size: dict[int, Trial] = {}
        self.failures = UserFunction(self._value, vectorized=False, parallel=None)

    def __call__(self, candidates: Sequence[Any]) -> Floats:
        """Train candidates, and return their penalised losses."""
        return self.failures(self._threads.map(self._attempt, candidates))

    @property
    def front(self) -> list[Trial]:
        """The trials that beat every smaller one, smallest first."""
        front: list[Trial] = []
        for _, trial in sorted(self._best_by_size.items()):
            if not front or trial.loss < front[-1].loss:
                front.append(trial)
        return front

    def penalised(self, trial: Trial) -> float:
        """Return the value by which a trial is ranked."""
        return trial.loss + self._size_penalty * trial.size

    def _attempt(self, candidate: Any) -> Trial | Exception:
        return attempt(self._train, candidate)

    def _value(self, outcome: Trial | Exception) -> float:
        """Record an outcome. This runs in order, so ties do not depend on threads."""
        if isinstance(outcome, Exception):
            raise outcome
        best = self._best_by_size.get(outcome.size)
        if outcome.loss < (best.loss if best else np.inf):
            self._best_by_size[outcome.size] = outcome
        return self.penalised(outcome)
