"""CobraStructuredANN, as published, by default, and with random structures."""

from benchmarks._report import table
from benchmarks.accuracy import compare
from skmeta import CobraStructuredANN
from skmeta.optimize import Optimizer, Search


class RandomSearch(Optimizer, Search):
    """Draws structures as the search draws its first ones."""

    def start(self, problem):
        """Begin a run."""
        self._problem = problem
        return self

    def ask(self):
        """Draw a batch."""
        return self._problem.sample(60)

    def tell(self, values):
        """Learn nothing."""


def _models(seed):
    shared = {"n_jobs": 2, "random_state": seed}
    return {
        "Default": CobraStructuredANN(**shared),
        "Random structures": CobraStructuredANN(optimizer=RandomSearch(), **shared),
        "`as_published()`": CobraStructuredANN.as_published(**shared),
    }


def run(folder):
    """Return the table."""
    return table(compare(_models, folder))
