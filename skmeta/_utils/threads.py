"""Threads for kernels that release the interpreter lock."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self, TypeVar

from joblib import effective_n_jobs

Item = TypeVar("Item")
Result = TypeVar("Result")


class Threads:
    """A team of threads that includes the calling one; use it as a context manager.

    Numba's own thread pool can abort the process when estimators are fitted from
    several threads, and joblib's polls too slowly for tasks of a millisecond.

    Parameters
    ----------
    n_jobs : int or None
        The size of the team, as in joblib.
    """

    def __init__(self, n_jobs: int | None) -> None:
        self.size = effective_n_jobs(n_jobs)
        self._pool = ThreadPoolExecutor(self.size, thread_name_prefix="skmeta")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self._pool.shutdown()

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """Apply a function to each item. Ctrl-C waits for running items only."""
        results: list[Any] = [None] * len(items)
        waiting = iter(range(len(items)))

        def work() -> None:
            try:
                for index in waiting:
                    results[index] = function(items[index])
            finally:
                deque(waiting, maxlen=0)  # After an error, leave nothing to the others.

        helpers = [self._pool.submit(work) for _ in items[1 : self.size]]
        work()
        for helper in helpers:
            helper.result()
        return results
