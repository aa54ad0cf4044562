"""Sharing trials among joblib's workers, and telling them when to stop."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend

from skmeta._utils.threads import Threads


@dataclass
class Deadline:
    """A moment by the wall clock, which processes and machines have in common."""

    moment: float

    @property
    def seconds_left(self) -> float:
        """The time until then, or infinity."""
        return self.moment - time.time()

    @property
    def passed(self) -> bool:
        """Whether work should stop."""
        return self.seconds_left <= 0


class Workers:
    """A team that lasts a whole search; use it as a context manager.

    Parameters
    ----------
    n_jobs : int or None
        Its size, as in joblib.
    prefer : {"threads", "processes"}
        Its kind, unless ``joblib.parallel_config`` names a backend.
    deadlines : list of Deadline
        Those that tasks watch. They are brought forward if the search is interrupted,
        since nothing else can stop a thread.
    """

    def __init__(
        self, n_jobs: int | None, prefer: str, deadlines: Sequence[Deadline]
    ) -> None:
        self.size, self._deadlines = effective_n_jobs(n_jobs), deadlines
        backend, _ = get_active_backend(prefer=prefer)
        threaded = getattr(backend, "uses_threads", False)
        # joblib's own threads would outlive an interrupted fit.
        self._team: Any = (
            Threads(n_jobs) if threaded else Parallel(n_jobs, batch_size=1)
        )
        self._client = getattr(backend, "client", None)  # Only Dask's backend has one.
        self._installed: dict[int, Any] = {}

    def __enter__(self) -> Self:
        self._team.__enter__()
        return self

    def __exit__(self, *exception: Any) -> None:
        for deadline in self._deadlines:
            deadline.moment = 0.0
        self._team.__exit__(*exception)
        for function in self._installed.values():
            function.remove()

    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        """Apply a function to each item."""
        if isinstance(self._team, Threads):
            return self._team.map(function, items)
        if self._client is None:
            return self._team(delayed(function)(item) for item in items)
        if id(function) not in self._installed:
            from skmeta._search._cluster import InstalledFunction

            self._installed[id(function)] = InstalledFunction(self._client, function)
        installed = self._installed[id(function)]
        return self._team(delayed(installed.task(item))() for item in items)
