"""The baseline that every search should beat."""

from skmeta.optimize import Optimizer, Search


class RandomSearch(Optimizer, Search):
    """Draws every batch as a search draws its first."""

    def __init__(self, population_size):
        self.population_size = population_size

    def start(self, problem):
        """Begin a run."""
        self._problem = problem
        return self

    def ask(self):
        """Draw a batch."""
        return self._problem.sample(self.population_size)

    def tell(self, values):
        """Learn nothing."""
