"""Cross-validating candidates, and dropping those that cannot catch up."""

import bisect
import functools
import math
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from skmeta._search._folds import FoldResult
from skmeta._search._stage import Outcome, Train, run_stage
from skmeta._search._workers import Deadline, Workers
from skmeta._utils.arrays import Floats

_N_LOOKS = 5  # Each look is a chance to drop a winner, so many folds get no more.
_LEAST_LEADERS, _MOST_LEADERS = 4, 10
_DOUBT = 1.0  # In deviations of what the remaining folds may change.
_REFIT_MARGIN = 1.5
_MOST_EXCESS = 3  # An estimate from a few folds may be that far off.


@dataclass
class FoldTask:
    """Runs one fold of one candidate, as a stage of training is run.

    Attributes
    ----------
    run : callable
        Maps a candidate and a fold's number to a `FoldResult`.
    metric : str or None
        The score to search by; by default, the first.
    """

    run: Callable[[Any, int], FoldResult]
    metric: str | None = None

    def __call__(self, candidate: Any, fold: int, _model: Any) -> Outcome:
        """Return the negated score, with the whole result as the model."""
        result = self.run(candidate, fold)._replace(estimator=None)
        metric = self.metric or next(iter(result.test_scores))
        if metric not in result.test_scores:
            raise ValueError(
                f"Of the scores {list(result.test_scores)}, name the one to search by "
                f"as refit. Got {self.metric!r}."
            )
        return Outcome(-result.test_scores[metric], result)


@dataclass(eq=False)
class FoldTrial:
    """A candidate, with the loss and the result of each fold that it has run."""

    candidate: Any
    size: int
    losses: dict[int, float] = field(default_factory=dict)
    results: dict[int, FoldResult] = field(default_factory=dict)
    error: str | None = None

    @property
    def loss(self) -> float:
        """The mean over those folds."""
        return statistics.fmean(self.losses.values())

    @property
    def seconds(self) -> float:
        """The time of the slowest of them."""
        return max(r.fit_time + r.score_time for r in self.results.values())


class _Leg(NamedTuple):
    """Folds for one worker to run in turn, until the time or a limit is passed."""

    candidate: Any
    folds: Sequence[int]
    limits: Sequence[float]  # For each fold, the most that those before may add up to.
    latest: float


class FoldRace:
    """An objective that cross-validates candidates while they may yet lead.

    The leaders show how hard each fold is, and how much a few folds can mislead. That
    gives a candidate its limits before it starts, so a worker races it alone. Each
    starts on another fold, or the search would fit itself to the first.

    Parameters
    ----------
    train : callable
        A `FoldTask`, perhaps with a memory.
    n_folds : int
        The number of folds.
    workers : Workers
        Who runs them.
    deadline : Deadline
        When the fit must end.
    racing : bool
        Whether to drop candidates.
    refits : bool
        Whether to keep time for one more fit of the winner.
    raise_errors : bool
        Whether an exception ends the race.
    size_of : callable
        Maps a candidate to its size. Its rivals are those that are no larger.
    size_penalty : float or callable
        What each unit of size adds to the loss. A callable derives it from the trials
        that have finished.

    Attributes
    ----------
    all : list of FoldTrial
        Every trial that has begun, in the order in which they were asked for.
    """

    def __init__(
        self,
        train: Train,
        n_folds: int,
        workers: Workers,
        deadline: Deadline,
        *,
        racing: bool,
        refits: bool = False,
        raise_errors: bool = False,
        size_of: Callable[[Any], int] = lambda candidate: 0,
        size_penalty: Any = 0.0,
    ) -> None:
        self._run_leg = functools.partial(_run_leg, train, raise_errors)
        self._n_folds, self._stride = n_folds, math.ceil(n_folds / _N_LOOKS)
        self._workers, self._deadline, self._reserve = workers, deadline, 0.0
        self._racing, self._refits = racing and n_folds > 1, refits
        self._size_of = size_of
        self._find_penalty = size_penalty if callable(size_penalty) else None
        self.size_penalty = 0.0 if callable(size_penalty) else size_penalty
        self.all: list[FoldTrial] = []
        self._finished: list[FoldTrial] = []

    @property
    def out_of_time(self) -> bool:
        """Whether no more folds should begin."""
        return self._deadline.seconds_left <= self._reserve

    @property
    def best(self) -> list[FoldTrial]:
        """The trials that finished, or failing that came furthest; best first."""
        if self._finished:
            return self._finished
        sound = [trial for trial in self.all if trial.losses and not trial.error]
        furthest = max((len(trial.losses) for trial in sound), default=0)
        if any(trial.error and len(trial.losses) >= furthest for trial in self.all):
            return []  # They have not reached the fold on which others failed.
        leading = (trial for trial in sound if len(trial.losses) == furthest)
        return sorted(leading, key=self._penalised)

    def __call__(self, candidates: Sequence[Any]) -> Floats:
        """Race candidates. A dropped one gets its likely loss, but never the least."""
        trials = [FoldTrial(c, self._size_of(c)) for c in candidates]
        n_earlier = len(self.all)
        self.all += trials
        if not self._racing:
            self._run_whole(trials, range(self._n_folds))
        elif len(self._finished) < _LEAST_LEADERS:
            self._find_leaders(trials)
        self._update_penalty()
        if self._racing and len(self._finished) > 1:
            self._race(trials, n_earlier)
        self.all[n_earlier:] = [t for t in trials if t.losses or t.error]
        return self._values(trials)

    def _update_penalty(self) -> None:
        """Keep the first penalty, unless better trials show that it is far too high."""
        if self._find_penalty and self.best:
            found = self._find_penalty(self.best)
            penalty = min(self.size_penalty or found, _MOST_EXCESS * found)
            if penalty != self.size_penalty:
                self.size_penalty = penalty
                self._finished.sort(key=self._penalised)

    def _find_leaders(self, trials: list[FoldTrial]) -> None:
        """Finish the trials that do best on the first folds."""
        # Half the time is kept, so that some come to the end.
        self._run_whole(trials, range(self._stride), time_share=0.5)
        begun = (t for t in trials if len(t.losses) == self._stride and not t.error)
        count = max(_LEAST_LEADERS, min(len(trials) // 4, _MOST_LEADERS))
        waiting, goal = sorted(begun, key=self._penalised), len(self._finished) + count
        while waiting and (count := goal - len(self._finished)) > 0:  # Some may fail.
            chosen, waiting = waiting[:count], waiting[count:]
            self._run_whole(chosen, range(self._stride, self._n_folds))

    def _run_whole(
        self, trials: list[FoldTrial], folds: range, time_share: float = 1.0
    ) -> None:
        latest = time.time() + time_share * (self._latest - time.time())
        legs = [
            (t, _Leg(t.candidate, [f], [np.inf], latest)) for t in trials for f in folds
        ]
        if not any(trial.losses for trial in self.all):
            # However short the time, one candidate must have a score.
            legs[0] = trials[0], legs[0][1]._replace(latest=np.inf)
        self._run(legs)

    def _race(self, trials: list[FoldTrial], n_earlier: int) -> None:
        n_folds, table = self._n_folds, self._leaders_losses()
        usual = table.mean(axis=0)
        luck = np.sqrt((table - usual).var(axis=1, ddof=1).sum() / (len(table) - 1))
        counts = np.arange(1, n_folds)
        slack = _DOUBT * luck * np.sqrt(counts * (1 - counts / n_folds))
        slack[counts % self._stride > 0] = np.inf

        legs = []
        for number, trial in enumerate(trials, n_earlier):
            n_done = len(trial.losses)
            if trial.error or n_done == n_folds:
                continue
            order = np.roll(np.arange(n_folds), 0 if n_done else -number * self._stride)
            rival = next((t for t in self._finished if t.size <= trial.size), None)
            bar = self._penalised(rival) if rival else np.inf
            lead = bar - self.size_penalty * trial.size - usual.mean()
            limits = np.r_[np.inf, np.cumsum(usual[order] + lead)[:-1] + slack]
            limits += 1e-9 * np.abs(limits) - sum(trial.losses.values())  # Ties go on.
            folds = [fold for fold in order.tolist() if fold not in trial.losses]
            if limits[n_done] >= 0:
                rest = limits[n_done:].tolist()
                legs.append((trial, _Leg(trial.candidate, folds, rest, self._latest)))
        self._run(legs)

    def _run(self, legs: list[tuple[FoldTrial, _Leg]]) -> None:
        replies = self._workers.map(self._run_leg, [leg for _, leg in legs])
        for (trial, leg), outcomes in zip(legs, replies, strict=True):
            for fold, outcome in zip(leg.folds, outcomes, strict=False):
                if isinstance(outcome, str):
                    trial.error = trial.error or outcome
                    continue
                trial.losses[fold], trial.results[fold] = outcome.loss, outcome.model
                if len(trial.losses) == self._n_folds:
                    bisect.insort(self._finished, trial, key=self._penalised)
        if best := self.best:
            # Folds that have begun must end in time, and then any refit.
            recent = [t.seconds for t, _ in legs if t.results] or [best[0].seconds]
            refit = _REFIT_MARGIN * self._refits * best[0].seconds
            self._reserve = _REFIT_MARGIN * statistics.median(recent) + refit

    def _values(self, trials: list[FoldTrial]) -> Floats:
        values, best = np.full(len(trials), np.nan), self.best
        usual = np.zeros(self._n_folds)
        if self._finished:
            usual = self._leaders_losses().mean(axis=0)
        for index, trial in enumerate(trials):
            if best and trial.losses and not trial.error:
                values[index] = self._penalised(trial)
                if len(trial.losses) < len(best[0].losses):
                    shift = usual.mean() - usual[list(trial.losses)].mean()
                    least = np.nextafter(self._penalised(best[0]), np.inf)
                    values[index] = max(values[index] + shift, least)
        return values

    @property
    def _latest(self) -> float:
        return self._deadline.moment - self._reserve

    def _leaders_losses(self) -> Floats:
        leaders, folds = self._finished[:_MOST_LEADERS], range(self._n_folds)
        return np.array([[trial.losses[fold] for fold in folds] for trial in leaders])

    def _penalised(self, trial: FoldTrial) -> float:
        return trial.loss + self.size_penalty * trial.size


def _run_leg(train: Train, raise_errors: bool, leg: _Leg) -> list[Outcome | str]:
    outcomes: list[Outcome | str] = []
    total = 0.0
    for fold, limit in zip(leg.folds, leg.limits, strict=True):
        if total > limit or time.time() >= leg.latest:
            break
        outcome, _ = run_stage(train, (leg.candidate, fold, None), raise_errors)
        outcomes.append(outcome)
        if isinstance(outcome, str):
            break
        total += outcome.loss
    return outcomes
