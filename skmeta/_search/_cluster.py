"""Keeping a search's data on the workers of a Dask cluster."""

import functools
import uuid
from collections.abc import Callable
from typing import Any

from distributed import WorkerPlugin, get_worker


class InstalledFunction:
    """A function, with the data that it holds, sent once to each worker.

    Scattered data would die with its worker. A plugin stays with the scheduler, which
    also gives it to any worker that joins or restarts.
    """

    def __init__(self, client: Any, function: Callable[[Any], Any]) -> None:
        self._client, self._name = client, f"skmeta-{uuid.uuid4().hex}"
        self._holder = _Holder(function)
        client.register_plugin(self._holder, name=self._name)

    def task(self, item: Any) -> Callable[[], Any]:
        """Return a light task that applies the function to an item."""
        return _Task(self._holder.function, self._name, item)

    def remove(self) -> None:
        """Free the data on the scheduler and the workers."""
        self._client.unregister_worker_plugin(self._name)


class _Holder(WorkerPlugin):
    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function = function


def _apply_on_worker(name: str, item: Any) -> Any:
    holder: Any = get_worker().plugins[name]
    return holder.function(item)


class _Task:
    """Travels without its function. joblib runs it here if one worker is left."""

    def __init__(self, function: Callable[[Any], Any], name: str, item: Any) -> None:
        self.function, self.name, self.item = function, name, item

    def __call__(self) -> Any:
        return self.function(self.item)

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial, (_apply_on_worker, self.name, self.item)
