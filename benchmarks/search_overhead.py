"""What the two searches add to their fits, and what a second job gains."""

import time

import numpy as np
from sklearn.base import BaseEstimator

from benchmarks._report import seconds, table
from skmeta import MetaheuristicFeatureSelector, MetaheuristicSearchCV
from skmeta.optimize import Real

FIT_SECONDS = 0.05


class Busy(BaseEstimator):
    """Keeps a core busy for a fixed time, and counts how often."""

    n_fits = 0

    def __init__(self, a=0.0, b=0.0):
        self.a, self.b = a, b

    def fit(self, X, y):
        """Spend the time."""
        Busy.n_fits += 1
        ends = time.thread_time() + FIT_SECONDS
        while time.thread_time() < ends:
            pass
        return self

    def score(self, X, y):
        """Return a noisy bowl."""
        return np.sin(1e3 * (self.a + X.sum())) / 20 - (self.a - 0.3) ** 2 - self.b**2


def run(_folder):
    """Return the table."""
    X, y = np.random.default_rng(0).normal(size=(500, 30)), np.zeros(500)
    common = {"max_evals": 80, "random_state": 0}
    space, rows = {"a": Real(-1, 1), "b": Real(-1, 1)}, []
    MetaheuristicSearchCV(Busy(), {}, n_jobs=2).fit(X, y)  # Starts the workers.
    for model in (
        MetaheuristicSearchCV(Busy(), space, **common),
        MetaheuristicFeatureSelector(Busy(), **common),
    ):
        Busy.n_fits = 0
        one, n_fits = seconds(model.fit, X, y), Busy.n_fits
        two = seconds(model.set_params(n_jobs=2).fit, X, y)
        rows.append(
            {
                "With fits of 50 ms": f"`{type(model).__name__}`",
                "Fits": n_fits,
                "Overhead": f"{one / (n_fits * FIT_SECONDS) - 1:.1%}",
                "Speed-up with `n_jobs=2`": f"{one / two:.2f}x",
            }
        )
    return table(rows)
