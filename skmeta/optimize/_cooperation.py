"""Several populations that run side by side, change size and trade members."""

import contextlib
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from skmeta._utils.arrays import Floats, Integers
from skmeta._utils.constraints import at_least
from skmeta.optimize._base import Optimizer, SteppedSearch, Steps
from skmeta.optimize._guest import Guest
from skmeta.optimize._population import Population
from skmeta.optimize._problem import Problem
from skmeta.optimize._registry import make_optimizer, name_of


class CooperativeOptimizer(Optimizer):
    """The settings that every cooperation has."""

    components: Sequence[str | Optimizer] | None
    population_size: int | None
    min_size: int | None
    max_size: int | None

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "population_size": [*at_least(4), None],
        "components": [list, tuple, None],
        "min_size": [*at_least(4), None],
        "max_size": [*at_least(4), None],
        "window": at_least(1),
        "migration_period": at_least(1),
    }

    @abstractmethod
    def _default_components(self) -> Sequence[str | Optimizer]: ...

    @abstractmethod
    def _default_sizes(self, max_evals: int) -> tuple[int, int, int]:
        """Return a component's smallest, first and largest size."""

    def peak_points(self, n_dims: int, max_evals: int) -> int:
        """Return the size of all components at their largest."""
        largest = self._sizes(max_evals)[2]
        return sum(
            max(largest, c.peak_points(n_dims, max_evals))
            for c in self._make_components()
        )

    def _make_components(self) -> list[Optimizer]:
        given = (
            self._default_components() if self.components is None else self.components
        )
        if len(given) < 2:
            raise ValueError(
                f"components must list two or more optimisers. Got {given!r}."
            )
        return [make_optimizer(component) for component in given]

    def _sizes(self, max_evals: int) -> tuple[int, int, int]:
        smallest, first, largest = self._default_sizes(max_evals)
        # Whatever is left to its default yields to what is given.
        first = max(first, self.min_size or first)
        first = self.population_size or min(first, self.max_size or first)
        smallest = self.min_size or min(smallest, first)
        largest = self.max_size or max(largest, first)
        if not smallest <= first <= largest:
            raise ValueError(
                "Sizes must satisfy min_size <= population_size <= max_size. "
                f"Got {smallest}, {first} and {largest}."
            )
        return smallest, first, largest


class Cooperation(SteppedSearch):
    """The mechanism of a cooperation; a subclass supplies the rule for sizes.

    Each generation resizes the components, moves them all, and now and then sends
    each one the best points of the others.

    Parameters
    ----------
    settings : CooperativeOptimizer
        The components, their sizes, the window and the period of migration.
    problem : Problem
        The task.

    Attributes
    ----------
    improved : ndarray of shape (window, n_components)
        Whether each component bettered its best in each of the latest moves.
    improved_overall : ndarray of shape (window,)
        Whether the best of all got better in each of them.
    """

    def __init__(self, settings: Any, problem: Problem) -> None:
        super().__init__(problem)
        self.settings = settings
        self.min_size, self.first_size, self.max_size = settings._sizes(
            problem.max_evals
        )
        self.components: list[Population] = []
        self._columns: list[str] = []
        for optimizer in settings._make_components():
            search = optimizer.start(problem)
            resizable = isinstance(search, Population)
            self.components.append(search if resizable else Guest(optimizer, problem))
            column = f"size_{name_of(optimizer)}"
            repeated = column in self._columns
            self._columns.append(
                f"{column}_{len(self.components)}" if repeated else column
            )
        self.improved = np.zeros((settings.window, len(self.components)), dtype=bool)
        self.improved_overall = np.zeros(settings.window, dtype=bool)
        self.n_moves = self._last_migration = 0

    @property
    def sizes(self) -> Integers:
        """The size of each component."""
        return np.array([len(component) for component in self.components])

    @property
    def best_values(self) -> Floats:
        """The best value of each component."""
        return np.array([component.best_value for component in self.components])

    @abstractmethod
    def next_sizes(self) -> Integers:
        """Return the size that each component should have for the next move."""

    def generation(self) -> Steps:
        """Create the components or, once they exist, resize, move and migrate."""
        if not len(self.components[0]):
            yield from self._resize(np.full(len(self.components), self.first_size))
            return
        sizes = self.next_sizes()
        before = self.best_values
        yield from self._resize(sizes)
        yield from in_lockstep([component.step() for component in self.components])

        after, slot = self.best_values, self.n_moves % self.settings.window
        self.improved[slot] = after < before
        self.improved_overall[slot] = after.min() < before.min()
        self.n_moves += 1
        # Frequent migration would herd a long run into one basin early on.
        period = self.settings.migration_period or max(
            10, self.problem.expected_evals // 2000
        )
        if self.n_moves - self._last_migration >= period:
            self._last_migration = self.n_moves
            self._migrate()

    def report(self) -> dict[str, float]:
        """Return the size of each component."""
        # A run may end before the first members have their values.
        sizes = (len(component) or self.first_size for component in self.components)
        return dict(zip(self._columns, sizes, strict=True))

    def _resize(self, sizes: Integers) -> Steps:
        growing = []
        for component, size in zip(self.components, sizes.tolist(), strict=True):
            if size > len(component):
                growing.append(component.grow(size - len(component)))
            elif size < len(component):
                component.remove_worst(len(component) - size)
        yield from in_lockstep(growing)

    def _migrate(self) -> None:
        """Replace up to a fifth of each component, one migrant per other component."""
        # A snapshot, so that the order of the receivers does not matter.
        values = self.best_values
        points = np.array([component.best_point for component in self.components])
        ranking = np.argsort(values, kind="stable")
        for receiver, component in enumerate(self.components):
            donors = ranking[ranking != receiver][: max(1, len(component) // 5)]
            component.remove_worst(len(donors))
            component.add(points[donors], values[donors])


def in_lockstep(all_steps: Sequence[Steps]) -> Steps:
    """Advance several generators together, joining their batches into one."""
    replies: dict[Steps, Any] = dict.fromkeys(all_steps)
    while True:
        batches = {}
        for steps, reply in replies.items():
            with contextlib.suppress(StopIteration):
                batches[steps] = steps.send(reply)
        if not batches:
            return
        values = yield np.concatenate(list(batches.values()))
        replies = {}
        for steps, batch in batches.items():
            replies[steps], values = values[: len(batch)], values[len(batch) :]
