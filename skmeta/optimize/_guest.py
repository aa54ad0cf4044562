"""A place in a cooperation for a search that has no members to resize."""

import numpy as np

from skmeta.optimize._base import Optimizer, Steps
from skmeta.optimize._population import Population
from skmeta.optimize._problem import Problem


class Guest(Population):
    """Any search, dressed as a population.

    Its size is the number of evaluations that it may spend per move, and its members
    are the best points that it has found. It gives migrants but learns nothing from
    those it receives. If it finishes, it starts again.
    """

    def __init__(self, optimizer: Optimizer, problem: Problem) -> None:
        super().__init__(optimizer, problem)
        self._search = optimizer.start(problem)
        self._credit = 0

    def move(self) -> Steps:
        """Run whole batches of the search while there are evaluations to spend."""
        self._credit += len(self)
        while self._credit > 0:
            points = np.array(self._search.ask(), dtype=float)
            values = yield from self.evaluate(points)
            self._credit -= len(points)
            self.add(points, values)
            self.remove_worst(len(points))
            self._search.tell(values)
            if self._search.finished:
                self._search = self.settings.start(self.problem)
