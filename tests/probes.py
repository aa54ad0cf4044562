"""Estimators whose scores are known, and that record or sabotage their fits."""

import os
import signal
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.naive_bayes import GaussianNB


class Bowl(BaseEstimator):
    """Scores best at a = 0.3 and b = 2, less a little that depends on the rows."""

    def __init__(self, a=0.0, b=0, fails_above=np.inf, log=None):
        self.a, self.b, self.fails_above, self.log = a, b, fails_above, log

    def fit(self, X, y=None):
        if self.log:
            with open(self.log, "a") as file:
                print(self.a, self.b, len(X), X[:, 0].sum(), file=file)
        if self.a > self.fails_above:
            raise ArithmeticError("too large")
        return self

    def score(self, X, y=None):
        noise = np.sin(1000 * self.a * X[0, 0]) / 1000
        return noise - (self.a - 0.3) ** 2 - (self.b - 2) ** 2 / 10 - X[0, 0]


class Fatal(GaussianNB):
    """Counts its fits in a folder, and kills its process at one of them."""

    def __init__(self, folder=None, var_smoothing=1e-9, priors=None):
        super().__init__(priors=priors, var_smoothing=var_smoothing)
        self.folder = folder

    def fit(self, X, y):
        with Path(self.folder, "fits").open("a") as file:
            file.write(".")
            file.flush()
            count = file.tell()
        if Path(self.folder, f"die at {count}").exists():
            os.kill(os.getpid(), signal.SIGKILL)
        return super().fit(X, y)


class CountedLabels(list):
    """Labels that note each process into which they are unpickled."""

    def __init__(self, labels, path):
        super().__init__(labels)
        self.path = path

    def __reduce__(self):
        return _arrive, (list(self), self.path)


def _arrive(labels, path):
    with open(path, "a") as file:
        print(os.getpid(), file=file)
    return CountedLabels(labels, path)
