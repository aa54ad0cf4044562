"""Several populations that run side by side, change size and trade members."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from skmeta._utils.arrays import Integers
from skmeta.optimize._base import SteppedSearch, Steps
from skmeta.optimize._population import Population
from skmeta.optimize._problem import Problem


class Cooperation(SteppedSearch):
    """The mechanism of a cooperation; a subclass supplies the rule for sizes.

    Each generation resizes the components, moves them all, and now and then sends
    each one the best points of the others.

    Parameters
    ----------
    components : dict of str to Population
        The populations, by the names that the history gives them.
    problem : Problem
        The task.
    start_size : int
        The first size of each component.
    window : int
        The number of moves by which a component's success is judged.
    migration_period : int
        The number of moves between migrations.

    Attributes
    ----------
    improved : ndarray of shape (window, n_components)
        Whether each component bettered its best in each of the latest moves.
    """

    def __init__(
        self,
        components: dict[str, Population],
        problem: Problem,
        *,
        start_size: int,
        window: int,
        migration_period: int,
    ) -> None:
        super().__init__(problem)
        self.names = list(components)
        self.components = list(components.values())
        self.start_size = start_size
        self.migration_period = migration_period
        self.improved = np.zeros((window, len(components)), dtype=bool)
        self.n_moves = 0

    @property
    def sizes(self) -> Integers:
        """The size of each component."""
        return np.array([len(component) for component in self.components])

    @property
    def best_values(self) -> np.ndarray:
        """The best value of each component."""
        return np.array([component.best_value for component in self.components])

    @abstractmethod
    def next_sizes(self) -> Integers:
        """Return the size that each component should have for the next move."""

    def generation(self) -> Steps:
        """Create the components or, once they exist, resize, move and migrate."""
        if not self.sizes.any():
            yield from self._resize(np.full(len(self.components), self.start_size))
            return
        sizes = self.next_sizes()
        before = self.best_values
        yield from self._resize(sizes)
        yield from in_lockstep([part.generation() for part in self.components])
        self.improved[self.n_moves % len(self.improved)] = self.best_values < before
        self.n_moves += 1
        if self.n_moves % self.migration_period == 0:
            self._migrate()

    def report(self) -> dict[str, float]:
        """Return the size of each component."""
        pairs = zip(self.names, self.components, strict=True)
        return {f"size_{name}": len(component) for name, component in pairs}

    def _resize(self, sizes: Integers) -> Steps:
        growing = []
        for component, size in zip(self.components, sizes, strict=True):
            change = max(size, component.min_size) - len(component)
            if change > 0:
                growing.append(component.grow(change))
            elif change < 0:
                component.remove_worst(-change)
        yield from in_lockstep(growing)

    def _migrate(self) -> None:
        # A snapshot, so that the order of the receivers does not matter.
        values = self.best_values
        points = np.array([component.best_point for component in self.components])
        ranking = np.argsort(values, kind="stable")
        for receiver, component in enumerate(self.components):
            count = min(max(1, len(component) // 5), len(component) - 1)
            donors = ranking[ranking != receiver][:count]
            if len(donors):
                component.remove_worst(len(donors))
                component.add(points[donors], values[donors])


def in_lockstep(all_steps: Sequence[Steps]) -> Steps:
    """Advance several generators together, joining their batches into one."""
    batches = {steps: next(steps) for steps in all_steps}
    while batches:
        values = yield np.concatenate(list(batches.values()))
        for steps, batch in list(batches.items()):
            own, values = values[: len(batch)], values[len(batch) :]
            try:
                batches[steps] = steps.send(own)
            except StopIteration:
                del batches[steps]
