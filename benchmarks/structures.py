"""CobraStructuredANN, as published, by default, and with random structures."""

from benchmarks._random_search import RandomSearch
from benchmarks._report import table
from benchmarks.accuracy import compare
from skmeta import CobraStructuredANN


def _models(seed):
    shared = {"n_jobs": 2, "random_state": seed}
    return {
        "Default": CobraStructuredANN(**shared),
        "Random structures": CobraStructuredANN(optimizer=RandomSearch(60), **shared),
        "`as_published()`": CobraStructuredANN.as_published(**shared),
    }


def run(folder):
    """Return the table."""
    return table(compare(_models, folder))
