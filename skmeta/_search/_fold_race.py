"""Cross-validating candidates, and dropping those that cannot catch up."""

import functools
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from skmeta._search._folds import FoldResult
from skmeta._search._trials import Outcome, Train, Trial, Trials, attempt, stage_lengths
from skmeta._search._workers import Deadline, Workers
from skmeta._utils.arrays import Floats

_N_STAGES = 3
BATCH = 24  # Fixed, so that the number of workers cannot change a result.
_LEAST_FINISHED, _MOST_COMPARED = 4, 20
_DOUBT = 1.2  # In deviations of what the remaining folds may change.
_REFIT_MARGIN = 1.5


@dataclass
class FoldTask:
    """Runs one fold of one candidate, as a stage of training is run.

    Attributes
    ----------
    run : callable
        Maps a candidate and a fold's number to a `FoldResult`.
    metric : str
        The score to search by.
    """

    run: Callable[[Any, int], FoldResult]
    metric: str

    def __call__(self, candidate: Any, fold: int, _model: Any) -> Outcome:
        """Return the negated score, with the whole result as the model."""
        result = self.run(candidate, fold)._replace(estimator=None)
        if self.metric not in result.test_scores:
            raise ValueError(
                f"Of the scores {list(result.test_scores)}, name the one to search by "
                f"as refit. Got {self.metric!r}."
            )
        return Outcome(-result.test_scores[self.metric], result)


class FoldRace(Trials):
    """A race whose stages are groups of folds, each fold a task of its own.

    All candidates see the same folds, so the finished ones show how the first folds
    differ from the whole. A candidate goes on while it may yet beat all that are no
    larger. A trial's ``model`` is its list of `FoldResult`, and its losses their means.

    Parameters
    ----------
    train : callable
        A `FoldTask`, perhaps with a memory.
    deadline : Deadline
        When the fit must end. Time is kept for the last task and for a refit.
    raise_errors : bool
        Whether an exception ends the race.
    size_penalty : float or callable
        As for `Trials`. A callable derives it from the first trials to finish.
    """

    def __init__(
        self,
        train: Train,
        n_folds: int,
        workers: Workers,
        deadline: Deadline,
        *,
        racing: bool,
        raise_errors: bool = False,
        size_of: Callable[[Any], int] = lambda candidate: 0,
        size_penalty: Any = 0.0,
    ) -> None:
        lengths = stage_lengths(n_folds, _N_STAGES if racing else 1)
        self._ends = np.cumsum([0, *lengths]).tolist()
        super().__init__(
            train,
            len(lengths),
            workers.map,
            lambda: not self.out_of_time,
            size_of=size_of,
            size_penalty=0.0 if callable(size_penalty) else size_penalty,
        )
        self._find_penalty = size_penalty if callable(size_penalty) else None
        self._attempt = functools.partial(_attempt_in_time, train, raise_errors)
        self._deadline, self._reserve = deadline, 0.0

    @property
    def out_of_time(self) -> bool:
        """Whether no more folds should begin."""
        return self._deadline.seconds_left <= self._reserve

    @property
    def best(self) -> list[Trial]:
        """The trials that came furthest, best first."""
        sound = sorted((t for t in self.all if t.n_stages), key=self.rank_key)
        return [trial for trial in sound if trial.n_stages == sound[0].n_stages]

    def __call__(self, candidates: Sequence[Any]) -> Floats:
        """Race candidates. A dropped one gets its likely loss, but never the least."""
        trials = [Trial(c, self._size_of(c), model=[]) for c in candidates]
        size = BATCH if len(self._ends) > 2 else len(trials)
        for first in range(0, len(trials), size):
            self._run(trials[first : first + size], self._promoted)
            if self._find_penalty and self.best:
                self.size_penalty, self._find_penalty = (
                    self._find_penalty(self.best),
                    None,
                )
        self.all = [trial for trial in self.all if trial.losses or trial.error]
        best, values = self.best, np.full(len(trials), np.nan)
        for index, trial in enumerate(trials):
            if trial.n_stages:
                values[index] = self.penalised(trial)
            if 0 < trial.n_stages < best[0].n_stages:
                shift = np.mean(self._changes(best, trial.n_stages - 1))
                least = np.nextafter(self.penalised(best[0]), math.inf)
                values[index] = max(values[index] + shift, least)
        return values

    def _train(self, trials: list[Trial], stage: int) -> list[Trial]:
        folds = range(*self._ends[stage : stage + 2])
        latest = self._deadline.moment - self._reserve
        # However short the time, one candidate must have a score.
        first = None if any(t.n_stages for t in self.all) else trials[0]
        tasks = [
            ((t.candidate, fold, None), math.inf if t is first else latest)
            for t in trials
            for fold in folds
        ]
        results = iter(self._map(self._attempt, tasks))
        for trial in trials:
            outcomes = [next(results)[0] for _ in folds]
            trial.error = next((o for o in outcomes if isinstance(o, str)), None)
            if not trial.error and all(outcome.complete for outcome in outcomes):
                trial.model += [outcome.model for outcome in outcomes]
                before = trial.loss * folds.start if trial.losses else 0.0
                total = math.fsum([before, *(outcome.loss for outcome in outcomes)])
                trial.losses.append(total / folds.stop)
                trial.seconds = max(r.fit_time + r.score_time for r in trial.model)
        if self._deadline.moment < math.inf and (best := self.best):
            usual = np.median([trial.seconds for trial in self.all if trial.losses])
            self._reserve = _REFIT_MARGIN * (best[0].seconds + usual)
        return [trial for trial in trials if trial.n_stages > stage]

    def _promoted(self, trials: list[Trial], stage: int) -> list[Trial]:
        finished = [t for t in self.best if t.n_stages == len(self._ends) - 1]
        if len(finished) < _LEAST_FINISHED:
            n_kept = max(_LEAST_FINISHED, len(trials) // 2)
            return sorted(trials, key=self.penalised)[:n_kept]
        changes = self._changes(finished, stage)
        hope = np.mean(changes) - _DOUBT * np.std(changes, ddof=1)

        def may_lead(trial: Trial) -> bool:
            rival = next((t for t in finished if t.size <= trial.size), None)
            return rival is None or self.penalised(trial) + hope <= self.penalised(
                rival
            )

        return list(filter(may_lead, trials))

    def _changes(self, finished: list[Trial], stage: int) -> list[float]:
        """Return how much the folds after a stage changed the leaders' losses."""
        return [t.loss - t.losses[stage] for t in finished[:_MOST_COMPARED]]


def _attempt_in_time(train: Train, raise_errors: bool, item: Any) -> tuple[Any, float]:
    task, latest = item
    if time.time() >= latest:
        return Outcome(math.nan, complete=False), 0.0
    return attempt(train, task, raise_errors)
