"""Test accuracy and fit time on the paper's two data sets."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from benchmarks._data import N_SPLITS, PAPER_SETS, load, scaled, split
from benchmarks._report import seconds, table
from skmeta import MetaheuristicMLPClassifier


def compare(make_models, folder):
    """Return a row of mean accuracy and fit time for each model.

    ``make_models`` maps a seed to models by name. They take turns on each split, so
    that a slow spell of the machine falls on all of them.
    """
    rows = {}
    for data_name in PAPER_SETS:
        X, y = load(data_name, folder)
        results = {}
        for seed in range(N_SPLITS):
            X_train, X_test, y_train, y_test = split(X, y, seed)
            for name, model in make_models(seed).items():
                with warnings.catch_warnings(
                    action="ignore", category=ConvergenceWarning
                ):
                    duration = seconds(model.fit, X_train, y_train)
                accuracy = 100 * model.score(X_test, y_test)
                results.setdefault(name, []).append((accuracy, duration))
        for name, pairs in results.items():
            accuracies, durations = np.transpose(pairs)
            mean, deviation = accuracies.mean(), accuracies.std(ddof=1)
            rows.setdefault(name, {"Model": name}).update(
                {
                    f"{data_name}, %": f"{mean:.2f} ± {deviation:.2f}",
                    f"{data_name}, s": f"{durations.mean():.2f}",
                }
            )
    return list(rows.values())


def _models(seed):
    shared = {"n_jobs": 2, "random_state": seed}
    return {
        'skmeta, `optimizer="auto"`': MetaheuristicMLPClassifier(
            optimizer="auto", **shared
        ),
        'skmeta, `optimizer="de_pso"`': MetaheuristicMLPClassifier(
            optimizer="de_pso", **shared
        ),
        "skmeta, `as_published()`": MetaheuristicMLPClassifier.as_published(**shared),
        "`MLPClassifier`": scaled(MLPClassifier(random_state=seed)),
        "`SVC`": scaled(SVC()),
        "`LogisticRegression`": scaled(LogisticRegression()),
    }


def run(folder):
    """Return the table."""
    return table(compare(_models, folder))
