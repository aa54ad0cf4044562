"""Every optimiser as the trainer of a network."""

from benchmarks._report import table
from benchmarks.accuracy import compare
from skmeta import MetaheuristicMLPClassifier
from skmeta.optimize._registry import OPTIMIZERS

BUDGET = 40_000


def _models(seed):
    shared = {
        "max_evals": BUDGET,
        "n_iter_no_change": None,
        "n_jobs": 2,
        "random_state": seed,
    }
    return {
        f"`{name}`": MetaheuristicMLPClassifier(optimizer=name, **shared)
        for name in sorted(OPTIMIZERS)
    }


def run(folder):
    """Return the table."""
    return table(compare(_models, folder))
