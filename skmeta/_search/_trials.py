"""Training candidates in stages, and dropping the poor ones on the way."""

import bisect
import functools
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np

from skmeta._search._front import size_front
from skmeta._search._stage import Train, report_failed_trials, run_stage
from skmeta._utils.arrays import Floats

# One candidate in this many goes on to the next stage, which is this much longer.
_FACTOR = 3
# Each stage that a candidate misses costs it more than any difference in loss.
_HANDICAP = 1e6


_Place: TypeAlias = tuple[float, int]  # A value, and the order of arrival.


@dataclass(eq=False)
class Trial:
    """A candidate, with its loss after each stage that it went through."""

    candidate: Any
    size: int
    losses: list[float] = field(default_factory=list)
    model: Any = None
    seconds: float = 0.0
    error: str | None = None
    in_race: bool = True

    @property
    def n_stages(self) -> int:
        """The stages that count for its rank, which are none if it failed."""
        return 0 if self.error else len(self.losses)

    @property
    def loss(self) -> float:
        """The latest loss, or NaN if the trial failed."""
        return math.nan if self.error else self.losses[-1]


def stage_lengths(total: int, n_stages: int) -> list[int]:
    """Share a finished candidate's training among at most so many growing stages."""
    ends = {math.ceil(total / _FACTOR**k) for k in range(n_stages)}
    return np.diff([0, *sorted(ends)]).tolist()


class Trials:
    """An objective that races candidates, and charges them for their size.

    After each stage, a candidate goes on if it is in the best third of all that have
    come so far, or the best of its size. Those that are dropped rank below those that
    finish. Nothing depends on the order in which workers finish.

    Parameters
    ----------
    train : callable
        ``train(candidate, stage, model)`` returns an `Outcome`; ``model`` is that of
        the stage before. If it raises, the candidate ranks last.
    n_stages : int
        The number of stages.
    map_tasks : callable
        Applies a function to each item of a list, perhaps in parallel.
    has_time : callable
        Whether another stage may begin.
    size_of : callable
        Maps a candidate to its size.
    size_penalty : float
        What each unit of size adds to the loss.
    n_kept : int
        The number of models kept of each size, so that memory does not grow.

    Attributes
    ----------
    all : list of Trial
        Every trial, in the order in which they were asked for.
    """

    def __init__(
        self,
        train: Train,
        n_stages: int,
        map_tasks: Callable[[Callable[[Any], Any], list[Any]], list[Any]],
        has_time: Callable[[], bool],
        *,
        size_of: Callable[[Any], int] = lambda candidate: 0,
        size_penalty: float = 0.0,
        n_kept: int = 1,
    ) -> None:
        self._run_stage = functools.partial(run_stage, train)
        self._map, self._has_time = map_tasks, has_time
        self._size_of, self.size_penalty, self._n_kept = size_of, size_penalty, n_kept
        self.all: list[Trial] = []
        self._admitted: Trial | None = None
        self._kept: dict[int, list[Trial]] = defaultdict(list)
        # For each stage, the places of all trials in order, and the best of each size.
        self._seen: list[list[_Place]] = [[] for _ in range(n_stages)]
        self._records: list[dict[int, _Place]] = [{} for _ in range(n_stages)]

    def __call__(self, candidates: Sequence[Any]) -> Floats:
        """Race candidates, and return values that order them as `rank_key` does."""
        trials = [self._known(c) or Trial(c, self._size_of(c)) for c in candidates]
        new = [trial for trial in trials if trial is not self._admitted]
        self._run(new, self._promoted)
        for trial in new:
            self._keep(trial)

        # Without the time for any to finish, the furthest count as finished.
        furthest = max((len(trial.losses) for trial in self.best), default=0)
        goal = len(self._seen) if self._has_time() else furthest
        scale = next((abs(trial.losses[0]) for trial in self.all if trial.losses), 0)
        missed = np.array([goal - len(trial.losses) for trial in trials])
        values = np.array([self.penalised(trial) for trial in trials])
        return values + _HANDICAP * max(1, scale) * missed

    def finish(self, candidates: Sequence[Any]) -> list[Trial]:
        """Train candidates to the end, outside the race. They rank below all others."""
        trials = [Trial(c, self._size_of(c), in_race=False) for c in candidates]
        self._run(trials, lambda trials, stage: trials)
        return trials

    def admit(self, trial: Trial) -> None:
        """Enter a finished trial in the race. Asking for it will not train it again."""
        trial.in_race, self._admitted = True, trial
        for stage, loss in enumerate(trial.losses):
            self._promoted([replace(trial, losses=[loss], error=None)], stage)
        self._keep(trial)

    @property
    def best(self) -> list[Trial]:
        """The kept trials that came furthest, best first."""
        kept = sorted((t for ts in self._kept.values() for t in ts), key=self.rank_key)
        return [trial for trial in kept if len(trial.losses) == len(kept[0].losses)]

    @property
    def front(self) -> list[Trial]:
        """The trials that beat every smaller one, smallest first."""
        return size_front(self.best)

    def penalised(self, trial: Trial) -> float:
        """Return a trial's loss with the charge for its size."""
        return trial.loss + self.size_penalty * trial.size

    def rank_key(self, trial: Trial) -> tuple[int, float]:
        """Return a key that sorts the best trial first, and failures last."""
        if trial.error:
            return 1, 0.0
        return -trial.n_stages * trial.in_race, self.penalised(trial)

    def report_failures(self) -> None:
        """Raise if every trial failed, and warn if any did."""
        report_failed_trials(self.all, RuntimeWarning)

    def _known(self, candidate: Any) -> Trial | None:
        trial = self._admitted
        return trial if trial and trial.candidate == candidate else None

    def _run(
        self, trials: list[Trial], promote: Callable[[list[Trial], int], list[Trial]]
    ) -> None:
        self.all += trials
        for stage in range(len(self._seen)):
            if trials and (stage == 0 or self._has_time()):
                trials = promote(self._train(trials, stage), stage)

    def _train(self, trials: list[Trial], stage: int) -> list[Trial]:
        """Take trials through a stage, and return those that came out of it."""
        tasks = [(trial.candidate, stage, trial.model) for trial in trials]
        for trial, (result, seconds) in zip(
            trials, self._map(self._run_stage, tasks), strict=True
        ):
            trial.seconds += seconds
            if isinstance(result, str):
                trial.error, trial.model = result, None
            elif result.complete or stage == 0:
                trial.losses.append(float(result.loss))
                trial.model = result.model
        return [trial for trial in trials if len(trial.losses) > stage]

    def _promoted(self, trials: list[Trial], stage: int) -> list[Trial]:
        seen, records = self._seen[stage], self._records[stage]
        # The earlier of two equals wins, or a coarse metric would drop nobody.
        places = [(self.penalised(t), len(seen) + k) for k, t in enumerate(trials)]
        for trial, place in zip(trials, places, strict=True):
            bisect.insort(seen, place)
            records[trial.size] = min(place, records.get(trial.size, place))
        return [
            trial
            for trial, place in zip(trials, places, strict=True)
            if place <= seen[(len(seen) - 1) // _FACTOR] or place == records[trial.size]
        ]

    def _keep(self, trial: Trial) -> None:
        if not trial.error:
            kept = self._kept[trial.size]
            bisect.insort(kept, trial, key=self.rank_key)
            if len(kept) > self._n_kept:
                kept.pop().model = None
