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
    best_evaluated : float
        The best value evaluated, as opposed to given, since this was last reset.
    n_moves : int
        The number of moves begun.
    """

    def __init__(self, settings: Any, problem: Problem) -> None:
        super().__init__(problem)
        self.settings = settings
        self.points = np.empty((0, problem.n_dims))
        self.values = np.empty(0)
        self.best_point = (problem.init_lower + problem.init_upper) / 2
        self.best_value = self.best_evaluated = np.inf
        self.n_moves = 0
        self._member_arrays: list[str] = []

    def __len__(self) -> int:
        return len(self.values)

    @property
    def reach(self) -> Floats:
        """The widths of the region that holds the start and the best point.

        By default that is the box. Steps that would otherwise undo a narrow start are
        scaled by this: they begin small, and grow as the best point travels.
        """
        low, high = self.problem.region_with(self.best_point)
        return high - low

    @abstractmethod
    def move(self) -> Steps:
        """Run one iteration of the algorithm, using `evaluate`."""

    def newborn(self, points: Floats) -> dict[str, np.ndarray]:
        """Return the further state of new members, by attribute name."""
        return {}

    def random_points(self, count: int) -> Floats:
        """Draw the points of new members."""
        return self.problem.sample(count)

    def generation(self) -> Steps:
        """Create the first members or, once they exist, move them."""
        if len(self):
            yield from self.step()
        else:
            yield from self.grow(self.first_size())

    def first_size(self) -> int:
        """Return the number of members to begin with, when running alone."""
        return self.settings.population_size

    def step(self) -> Steps:
        """Count a move and make it."""
        self.n_moves += 1
        yield from self.move()

    def evaluate(self, points: Floats) -> Steps:
        """Have points evaluated: ``values = yield from self.evaluate(points)``."""
        values = yield points
        self.best_evaluated = min(self.best_evaluated, values.min())
        self.remember(points, values)
        return values

    def jump(self, points: Floats) -> Steps:
        """Move every member to its new point, better or not."""
        self.points = self.problem.clip(points)
        self.values = yield from self.evaluate(self._expressed(self.points))

    def attempt(self, points: Floats) -> Steps:
        """Move each member to its new point if that is better."""
        points = self._expressed(self.problem.clip(points))
        values = yield from self.evaluate(points)
        self.accept(values < self.values, points, values)

    def _expressed(self, points: Floats) -> Floats:
        """On a bit string, draw bits with the coordinates as logits, as in COBRA-b."""
        return self.problem.draw_bits(points) if self.problem.binary else points

    def grow(self, count: int) -> Steps:
        """Add random members."""
        points = self.random_points(count)
        if not len(self):
            points = self.problem.with_x0(points)
        values = yield points
        self.best_evaluated = min(self.best_evaluated, values.min())
        self.add(points, values)

    def add(self, points: Floats, values: Floats) -> None:
        """Add members whose values are known."""
        arrays = {"points": points, "values": values, **self.newborn(points)}
        for name, rows in arrays.items():
            earlier = [getattr(self, name)] if self._member_arrays else []
            setattr(self, name, np.concatenate([*earlier, rows]))
        self._member_arrays = list(arrays)
        self.remember(points, values)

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

    def remember(self, points: Floats, values: Floats) -> None:
        """Keep the best of these points if it is the best so far."""
        best = values.argmin()
        if values[best] < self.best_value:
            self.best_point, self.best_value = points[best].copy(), values[best]
            if self.problem.binary:
                self.best_point = self.problem.from_bits(self.best_point > 0)


def relative_gains(before: Floats, after: Floats) -> Floats:
    """Return each improvement as a share of the largest, and zero for none.

    If a failed point has recovered, every improvement counts the same.
    """
    improved = after < before
    gains = np.zeros(len(before))
    # Halves cannot overflow.
    gains[improved] = before[improved] / 2 - after[improved] / 2
    largest = gains.max()
    return gains / largest if 0 < largest < np.inf else improved.astype(float)


def relative_values(values: Floats) -> Floats:
    """Rescale values to [0, 1], where they can be summed; failures equal the worst."""
    finite = values[values < np.inf] / 2
    if len(finite) == 0 or finite.min() == finite.max():
        return (values == np.inf).astype(float)
    return np.minimum((values / 2 - finite.min()) / (finite.max() - finite.min()), 1)


def lengths(vectors: Floats) -> Floats:
    """Return the length of each row, as a column."""
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, np.newaxis]
