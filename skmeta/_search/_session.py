"""The runs of one fit: their shared clock, callbacks, progress bars and record."""

from collections.abc import Callable
from time import perf_counter, time
from typing import Any

import numpy as np

from skmeta._search._workers import Deadline
from skmeta._utils.sklearn_api import FitCallbacks
from skmeta.optimize import Optimizer, Problem
from skmeta.optimize._run import Run, as_scores


class Session:
    """One call of ``fit``, which begins when this is made.

    Parameters
    ----------
    estimator : estimator
        The estimator, with the usual ``max_time``, ``n_iter_no_change``, ``tol`` and
        ``verbose``.
    X, y, sample_weight : array-like
        The arguments of ``fit``, for callbacks.

    Attributes
    ----------
    n_evals : int
        The evaluations of the runs that have ended.
    stopped : bool
        Whether a callback has asked to stop.
    """

    def __init__(self, estimator: Any, X: Any, y: Any, sample_weight: Any) -> None:
        self._started = perf_counter()
        self._estimator = estimator
        self._callbacks = FitCallbacks(estimator, X, y, sample_weight)
        self.n_evals, self.stopped = 0, False

    @property
    def elapsed_share(self) -> float:
        """The share of ``max_time`` that has passed."""
        return (perf_counter() - self._started) / (self._estimator.max_time or np.inf)

    @property
    def seconds_left(self) -> float:
        """The time until ``max_time``."""
        return (self._estimator.max_time or np.inf) * (1 - self.elapsed_share)

    def deadline(self, until: float) -> Deadline:
        """Return the moment at which the given share of ``max_time`` has passed."""
        seconds = (self._estimator.max_time or np.inf) * (until - self.elapsed_share)
        return Deadline(time() + seconds)

    def run(
        self,
        optimizer: Optimizer,
        problem: Problem,
        objective: Any,
        model_of: Callable[[Run], dict[str, Any]],
        *,
        until: float = 1.0,
        watch: Callable[[Run], object] = lambda run: None,
        **options: Any,
    ) -> Run:
        """Run an optimiser, for at most the share ``until`` of ``max_time``.

        ``model_of`` gives callbacks the model so far, and ``watch`` sees every
        generation. Other options go to `Run`.
        """
        estimator = self._estimator
        run = Run(
            optimizer,
            problem,
            objective,
            max_time=estimator.max_time and until * estimator.max_time,
            started=self._started,
            n_iter_no_change=estimator.n_iter_no_change,
            tol=estimator.tol,
            **options,
        )

        def after_generation() -> bool:
            watch(run)
            return self._callbacks.end_generation(
                lambda: model_of(run) | self.record(run, ended=False)
            )

        run.execute(
            before_generation=self._callbacks.begin_generation,
            after_generation=after_generation,
            progress_label=_describe if estimator.verbose else None,
        )
        self.n_evals += run.n_evals
        self.stopped = run.stop_reason == "callback"
        return run

    def record(self, run: Run, *, ended: bool = True) -> dict[str, Any]:
        """Return the fitted attributes that describe the latest run."""
        n_evals = self.n_evals + (0 if ended else run.n_evals)
        history = as_scores(run.history)
        history["n_evals"] += n_evals - run.n_evals
        return {
            "best_score_": -run.value,
            "history_": history,
            "n_evals_": n_evals,
            "n_iter_": run.n_generations,
            "stop_reason_": run.stop_reason,
        }

    def finish(self, attributes: dict[str, Any]) -> None:
        """Give the estimator its fitted attributes, and tell its callbacks."""
        self._estimator.__dict__.update(attributes)
        self._callbacks.end_fit()


def _describe(value: float) -> str:
    return f"best score {-value:.5f}"
