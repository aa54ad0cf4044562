"""What population algorithms share: members that can join, leave and migrate."""

from abc import abstractmethod
from typing import Any

import numpy as np

from skmeta._utils.arrays import Floats, Integers
from skmeta.optimize._base import SteppedSearch, Steps
from skmeta.optimize._problem import Problem


class Population(SteppedSearch):
    """A search whose state is one row per member, so that it can be resized.

    An algorithm writes `move`, and `newborn` if its members have more state than a
    point and a value.

    Parameters
    ----------
    settings : Optimizer
        The algorithm's settings, with a ``population_size``.
    problem : Problem
        The task.

    Attributes
    ----------
    points, values : ndarray
        What each member is ranked by: its point and that point's value.
    best_point, best_value
        The best that this population has evaluated or been given.
    n_moves : int
        The number of moves begun.
    """

    min_size = 1

    def __init__(self, settings: Any, problem: Problem) -> None:
        super().__init__(problem)
        self.settings = settings
        self.points = np.empty((0, problem.n_dims))
        self.values = np.empty(0)
        self.best_point = problem.init_lower
        self.best_value = np.inf
        self.n_moves = 0
        self._member_arrays: list[str] = []

    def __len__(self) -> int:
        return len(self.values)

    @property
    def reach(self) -> Floats:
        """The widths by which steps are scaled: R in the formulas.

        They span the starting region and the best point. By default that is the box.
        After a narrow start, steps begin small and grow as the best point travels.
        """
        highest = np.maximum(self.problem.init_upper, self.best_point)
        return highest - np.minimum(self.problem.init_lower, self.best_point)

    @abstractmethod
    def move(self) -> Steps:
        """Run one iteration of the algorithm, using `evaluate`."""

    def newborn(self, points: Floats) -> dict[str, np.ndarray]:
        """Return the further state of new members, by attribute name."""
        return {}

    def generation(self) -> Steps:
        """Create the first members or, once they exist, move them."""
        if len(self):
            self.n_moves += 1
            yield from self.move()
        else:
            yield from self.grow(self.settings.population_size)

    def evaluate(self, points: Floats) -> Steps:
        """Have points evaluated: ``values = yield from self.evaluate(points)``."""
        values = yield points
        self._remember_best(points, values)
        return values

    def grow(self, count: int) -> Steps:
        """Add random members."""
        sample = self.problem.sample if len(self) else self.problem.first_points
        points = sample(count)
        values = yield from self.evaluate(points)
        self.add(points, values)

    def add(self, points: Floats, values: Floats) -> None:
        """Add members whose values are known."""
        arrays = {"points": points, "values": values, **self.newborn(points)}
        for name, rows in arrays.items():
            earlier = [getattr(self, name)] if self._member_arrays else []
            setattr(self, name, np.concatenate([*earlier, rows]))
        self._member_arrays = list(arrays)
        self._remember_best(points, values)

    def remove_worst(self, count: int) -> tuple[Floats, Floats]:
        """Remove members, and return their points and values."""
        staying, leaving = np.split(self.ranking(), [len(self) - count])
        removed = self.points[leaving], self.values[leaving]
        staying.sort()
        for name in self._member_arrays:
            setattr(self, name, getattr(self, name)[staying])
        return removed

    def ranking(self) -> Integers:
        """Return the members' numbers, best first."""
        return np.argsort(self.values, kind="stable")

    def accept(self, chosen: np.ndarray, points: Floats, values: Floats) -> None:
        """Give the chosen members their new point and value."""
        self.points[chosen] = points[chosen]
        self.values[chosen] = values[chosen]

    def _remember_best(self, points: Floats, values: Floats) -> None:
        best = values.argmin()
        if values[best] < self.best_value:
            self.best_point, self.best_value = points[best].copy(), values[best]
