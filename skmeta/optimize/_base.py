"""The interface between optimisers and the run loop."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Generator
from typing import Any, ClassVar, TypeAlias

from sklearn.base import BaseEstimator

from skmeta._utils.arrays import Floats
from skmeta.optimize._problem import Problem

# A generator that yields batches of points and is sent their values.
Steps: TypeAlias = Generator[Floats, Floats, Any]


class Search(ABC):
    """The state of one run of an optimiser.

    Attributes
    ----------
    mid_generation : bool
        True after `tell` if the generation has another batch to come.
    finished : bool
        Set it to end the run before the budget is spent.
    """

    mid_generation = False
    finished = False

    @abstractmethod
    def ask(self) -> Floats:
        """Propose points inside the box, as an array of shape (n_points, n_dims)."""

    @abstractmethod
    def tell(self, values: Floats) -> None:
        """Receive the values of the points last proposed; a failure is ``inf``."""

    def report(self) -> dict[str, float]:
        """Return extra columns for this generation's row of the history."""
        return {}


class Optimizer(BaseEstimator, ABC):
    """The settings of an algorithm; running it never changes them.

    To add an algorithm, store its settings in ``__init__`` as a scikit-learn
    estimator would, and write `start`.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {}

    @abstractmethod
    def start(self, problem: Problem) -> Search:
        """Begin a run on the given problem."""

    def peak_points(self, n_dims: int, max_evals: int) -> int:
        """Estimate the largest population of a run, so that memory can be checked."""
        return getattr(self, "population_size", None) or 1

    def usual_budget(self, n_dims: int) -> int:
        """Return the evaluations that a network gets when ``max_evals="auto"``."""
        return 120_000


class SteppedSearch(Search):
    """A search written as straight-line code that yields each batch to be evaluated."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.rng = problem.rng
        self._steps: Steps | None = None

    @abstractmethod
    def generation(self) -> Steps:
        """Run one generation: ``values = yield points`` for each batch."""

    def ask(self) -> Floats:
        """Propose the generation's next batch."""
        while self._steps is None:
            steps = self.generation()
            with contextlib.suppress(StopIteration):  # It had nothing to evaluate.
                self._batch, self._steps = next(steps), steps
        return self._batch

    def tell(self, values: Floats) -> None:
        """Resume the generation with the batch's values."""
        if self._steps is None:
            raise RuntimeError("Call ask before tell.")
        try:
            self._batch = self._steps.send(values)
        except StopIteration:
            self._steps = None
        self.mid_generation = self._steps is not None
