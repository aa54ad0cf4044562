"""The one run loop: budget, deadline, stalls, failures and history."""

import math
from collections import defaultdict
from collections.abc import Callable
from time import perf_counter

import numpy as np

from skmeta._utils.arrays import Floats
from skmeta._utils.memory import require_memory
from skmeta._utils.progress import progress_bar
from skmeta.optimize._base import Optimizer
from skmeta.optimize._memo import Memo
from skmeta.optimize._population import Population
from skmeta.optimize._problem import Problem

# Points, velocities, trials and temporaries: the arrays that a population may hold.
_ARRAYS_PER_POPULATION = 8


def check_memory(optimizer: Optimizer, n_dims: int, max_evals: int) -> None:
    """Refuse a search whose population cannot fit in memory."""
    n_points = optimizer.peak_points(n_dims, max_evals)
    require_memory(
        8.0 * _ARRAYS_PER_POPULATION * n_points * n_dims,
        f"Searching {n_dims:,} dimensions with {optimizer!r}",
        "Use fewer dimensions (for a network, fewer weights) or a smaller population.",
    )


def as_scores(history: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Restate a history for an estimator, whose scores are better when greater."""
    names = {"best_value": "best_score", "validation_value": "validation_score"}
    return {
        names.get(name, name): -column if name in names else column
        for name, column in history.items()
    }


class Run:
    """One run of an optimiser on an objective, which it minimises.

    Parameters
    ----------
    optimizer : Optimizer
        The algorithm.
    problem : Problem
        The box and the budget.
    objective : callable
        Maps an array of shape (n_points, n_dims) to one value per point. A value that
        is not finite ranks last.
    max_time : float or None
        Seconds after ``started`` at which to stop.
    started : float or None
        The ``perf_counter`` time from which to count. By default, now.
    n_iter_no_change : int or None
        Stop after this many generations that together gain no more than ``tol``.
    tol : float
        See ``n_iter_no_change``.
    validate : callable or None
        A second objective, for held-out data. It sees each new best point, picks the
        winner among them, and decides when the run has stalled.
    n_workers : int
        How many points the objective evaluates at once; no batch is cut finer.
    memo : Memo or None
        For a finite space: makes repeated points free.

    Attributes
    ----------
    point, value
        The winner so far and its value.
    validation_value : float
        The winner's value under ``validate``, or just ``value`` without it.
    n_evals, n_failed, n_generations : int
        Counts so far.
    stop_reason : str or None
        Why the run has ended.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        problem: Problem,
        objective: Callable[[Floats], Floats],
        *,
        max_time: float | None = None,
        started: float | None = None,
        n_iter_no_change: int | None = None,
        tol: float = 0.0,
        validate: Callable[[Floats], Floats] | None = None,
        n_workers: int = 1,
        memo: Memo | None = None,
    ) -> None:
        self.problem = problem
        self._optimizer = optimizer
        self._search = optimizer.start(problem)
        self._objective, self._validate = objective, validate
        self._started = perf_counter() if started is None else started
        self._max_time = max_time or math.inf
        self._deadline = self._started + self._max_time
        self._patience, self._tol = n_iter_no_change or math.inf, tol
        self._n_workers, self._memo = n_workers, memo
        self._seconds_per_point = math.inf

        # The leader is best on the objective; it wins unless validation disagrees.
        self.point = problem.init_lower
        self.value = self.validation_value = math.inf
        self._leader_value = self._leader_validation_value = math.inf
        self._value_to_beat, self._n_stalled = math.inf, 0
        self.n_evals = self.n_failed = self.n_generations = 0
        self.stop_reason: str | None = None
        self._history: dict[str, list[float]] = defaultdict(list)

    @property
    def history(self) -> dict[str, np.ndarray]:
        """One column per quantity, with a row per generation."""
        return {name: np.array(column) for name, column in self._history.items()}

    def execute(
        self,
        *,
        before_generation: Callable[[], object] = lambda: None,
        after_generation: Callable[[], object] = lambda: None,
        progress_label: Callable[[float], str] | None = None,
    ) -> None:
        """Run until a limit is reached, or ``after_generation`` returns true.

        With ``progress_label``, which words the best value, a progress bar is shown.
        """
        with progress_bar(progress_label) as show_progress:
            while self.stop_reason is None:
                before_generation()
                self._run_generation()
                self._record_generation()
                show_progress(self.problem.progress, self.value)
                if after_generation() and self.stop_reason is None:
                    self.stop_reason = "callback"

    def _run_generation(self) -> None:
        memo, x0 = self._memo, self.problem.x0
        if self.n_generations == 0 and len(x0):
            # Each is judged once, however many of them the first populations repeat.
            memo = memo or Memo(lambda points: points, math.inf)
            values = memo.look_up(x0, self._spend)
            self._check_limits()
            self._restart(x0[np.argsort(values, kind="stable")])
        elif self.n_generations and (
            self.value == math.inf or (memo and memo.check_stuck())
        ):
            # With only failures or repeats to go on, a search would circle in place.
            self._restart(x0[:0])

        while self.stop_reason is None:
            points = self._ask()
            values = memo.look_up(points, self._spend) if memo else self._spend(points)
            self._check_limits()
            if len(values) == len(points):
                self._search.tell(values)
            if self._search.finished and self.stop_reason is None:
                self.stop_reason = "converged"
            if not self._search.mid_generation:
                break

    def _restart(self, x0: Floats) -> None:
        if self.stop_reason is None:
            self.problem.x0 = x0
            self._search = self._optimizer.start(self.problem)

    def _check_limits(self) -> None:
        """Set the progress, and any reason to stop, by the limit that is nearest."""
        max_evals, elapsed = self.problem.max_evals, perf_counter() - self._started
        shares_used = {
            "max_evals": self.n_evals / max_evals,
            "max_time": elapsed / self._max_time,
            **(self._memo.shares_used(max_evals) if self._memo else {}),
        }
        self.problem.progress = min(1.0, max(shares_used.values()))
        self.problem.expected_evals = round(self.n_evals / self.problem.progress)
        reached = (reason for reason, share in shares_used.items() if share >= 1)
        self.stop_reason = next(reached, None)

    def _spend(self, points: Floats) -> Floats:
        """Evaluate as many of the points as the budget and the deadline allow."""
        values = self._evaluate(points[: self.problem.max_evals - self.n_evals])
        self.n_evals += len(values)
        self._update_leader(points, values)
        return values

    def _ask(self) -> Floats:
        if isinstance(self._search, Population):
            return self._search.ask()  # Ours need no checks, which would cost a tenth.
        points = np.asarray(self._search.ask(), dtype=float)
        if points.shape[1:] != (self.problem.n_dims,) or len(points) == 0:
            raise ValueError(
                f"{type(self._search).__name__}.ask must return an array of shape "
                f"(n_points >= 1, {self.problem.n_dims}). Got shape {points.shape}."
            )
        if not ((points >= self.problem.lower) & (points <= self.problem.upper)).all():
            raise ValueError(
                f"{type(self._search).__name__}.ask must return points inside the box. "
                "Pass them through problem.clip."
            )
        return points

    def _evaluate(self, points: Floats) -> Floats:
        """Return the values of as many of the points as the deadline allows."""
        if self._deadline == math.inf:
            values = self._objective(points)
        else:
            values = np.empty(0)
            while len(values) < len(points):
                begun = perf_counter()
                if len(values) and begun >= self._deadline:
                    break
                # Plan for half the time left, in case these points are slower.
                affordable = (self._deadline - begun) / 2 / self._seconds_per_point
                batch = points[len(values) :][: max(self._n_workers, int(affordable))]
                values = np.append(values, self._objective(batch))
                self._seconds_per_point = (perf_counter() - begun + 1e-9) / len(batch)

        failed = ~np.isfinite(values)
        self.n_failed += int(np.count_nonzero(failed))
        return np.where(failed, np.inf, values)

    def _update_leader(self, points: Floats, values: Floats) -> None:
        best = values.argmin()
        if values[best] >= self._leader_value:
            return
        self._leader_value = judged = float(values[best])
        if self._validate is not None:
            judged = float(self._validate(points[best : best + 1])[0])
        self._leader_validation_value = judged
        if judged < self.validation_value or self.value == math.inf:
            self.point, self.value = points[best].copy(), self._leader_value
            self.validation_value = judged if math.isfinite(judged) else math.inf

    def _record_generation(self) -> None:
        self.n_generations += 1
        row = {
            "n_evals": self.n_evals,
            "best_value": self._leader_value,
            "elapsed": perf_counter() - self._started,
            **self._search.report(),
        }
        if self._validate is not None:
            row["validation_value"] = self._leader_validation_value
        for name, entry in row.items():
            self._history[name].append(entry)

        self._n_stalled += 1
        if self.validation_value < self._value_to_beat:
            self._value_to_beat, self._n_stalled = self.validation_value - self._tol, 0
        if self._n_stalled >= self._patience and self.stop_reason is None:
            self.stop_reason = "n_iter_no_change"
