"""The runs of one fit: their shared clock, callbacks, progress bars and record."""

from collections.abc import Callable, Sequence
from time import perf_counter, time
from typing import Any, NamedTuple

import numpy as np

from skmeta._search._workers import Deadline
from skmeta._utils.arrays import Floats
from skmeta._utils.progress import progress_bar
from skmeta._utils.sklearn_api import FitCallbacks
from skmeta.optimize import Optimizer, Problem
from skmeta.optimize._run import Run, as_scores


class Turn(NamedTuple):
    """The search for one part of a model; ``adopt`` puts a point in its place."""

    problem: Problem
    objective: Callable[[Floats], Floats]
    adopt: Callable[[Floats], None]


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
        self._label = _describe if estimator.verbose else None
        self.n_evals, self.stopped = 0, False

    @property
    def elapsed_share(self) -> float:
        """The share of ``max_time`` that has passed."""
        return (perf_counter() - self._started) / (self._estimator.max_time or np.inf)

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
        since: float = 0.0,
        until: float = 1.0,
        show_bar: bool = True,
        watch: Callable[[Run], object] = lambda run: None,
        **options: Any,
    ) -> Run:
        """Run an optimiser, between the shares ``since`` and ``until`` of the time.

        ``model_of`` gives callbacks the model so far, and ``watch`` sees every
        generation. Other options go to `Run`.
        """
        estimator, limit = self._estimator, self._estimator.max_time
        run = Run(
            optimizer,
            problem,
            objective,
            max_time=limit and max((until - since) * limit, 1e-9),
            started=self._started + since * (limit or 0),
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
            progress_label=self._label if show_bar else None,
        )
        self.n_evals += run.n_evals
        self.stopped = run.stop_reason == "callback"
        return run

    def run_in_turn(
        self,
        optimizer: Optimizer,
        turns: Sequence[Callable[[int], Turn]],
        max_evals: int,
        model_of: Callable[[], dict[str, Any]],
    ) -> dict[str, Any]:
        """Improve a model's parts one by one, and return a record as of one run.

        Each of ``turns`` is given an even share of the evaluations and time left. All
        their objectives must score the whole model.
        """
        histories, reason, max_time = [], None, self._estimator.max_time or 0.0
        turns, best = turns[:max_evals], np.inf
        with progress_bar(self._label) as show:
            for index, prepare in enumerate(turns):
                n_left = len(turns) - index
                problem, objective, adopt = prepare(
                    (max_evals - self.n_evals) // n_left
                )
                since = self.elapsed_share

                def model_after(run: Run, adopt: Any = adopt) -> dict[str, Any]:
                    adopt(run.point)
                    return model_of()

                run = self.run(
                    optimizer,
                    problem,
                    objective,
                    model_after,
                    since=since,
                    until=since + (1 - since) / n_left,
                    show_bar=False,
                )
                adopt(run.point)
                histories.append(self.record(run)["history_"])
                histories[-1]["elapsed"] += since * max_time
                reason, best = run.stop_reason, min(best, run.value)
                show((index + 1) / len(turns), best)
                if self.stopped or self.elapsed_share >= 1:
                    reason = reason if self.stopped else "max_time"
                    break
        names = histories[0] if histories else ("n_evals", "best_score", "elapsed")
        history = {
            name: np.array([entry for part in histories for entry in part[name]])
            for name in names
        }
        # A turn begins where the last one ended, but rounds differently.
        np.maximum.accumulate(history["best_score"], out=history["best_score"])
        return {
            "best_score_": -best if histories else np.nan,
            "history_": history,
            "n_evals_": self.n_evals,
            "n_iter_": len(history["n_evals"]),
            "stop_reason_": reason,
        }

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
