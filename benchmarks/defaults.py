"""The default classifier and regressor beside scikit-learn's, and without evolution."""

import warnings

import numpy as np
from scipy.stats import gmean
from sklearn import datasets
from sklearn.base import is_classifier
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks._data import N_SPLITS, load, scaled, split
from benchmarks._report import seconds, table
from skmeta import MetaheuristicMLPClassifier, MetaheuristicMLPRegressor
from skmeta.neural_network import Memetic


def _ours(kind, seed):
    shared = {"n_jobs": 2, "random_state": seed}
    return {
        "skmeta": kind(**shared),
        "No evolution": kind(optimizer=Memetic(evolve=False), **shared),
        "No evolution, `alpha=1`": kind(
            optimizer=Memetic(evolve=False), alpha=1, **shared
        ),
    }


def _classifiers(seed):
    return _ours(MetaheuristicMLPClassifier, seed) | {
        "`MLPClassifier`": scaled(MLPClassifier(random_state=seed)),
        "`SVC`": scaled(SVC()),
        "`RandomForest`": RandomForestClassifier(n_jobs=2, random_state=seed),
        "`HistGradientBoosting`": HistGradientBoostingClassifier(random_state=seed),
    }


def _regressors(seed):
    peer = TransformedTargetRegressor(
        scaled(MLPRegressor(random_state=seed)), transformer=StandardScaler()
    )
    return _ours(MetaheuristicMLPRegressor, seed) | {"`MLPRegressor`": peer}


def _compare(make_models, sets):
    """Return a row per model: its score and seconds on each set, and their means."""
    results = {}
    for data_name, (X, y) in sets.items():
        for seed in range(N_SPLITS):
            X_train, X_test, y_train, y_test = split(X, y, seed)
            for name, model in make_models(seed).items():
                with warnings.catch_warnings(
                    action="ignore", category=ConvergenceWarning
                ):
                    duration = seconds(model.fit, X_train, y_train)
                has_proba = hasattr(model, "predict_proba")
                loss = (
                    log_loss(y_test, model.predict_proba(X_test))
                    if has_proba
                    else np.nan
                )
                outcome = 100 * model.score(X_test, y_test), duration, loss
                results.setdefault(name, {}).setdefault(data_name, []).append(outcome)

    rows = []
    for name, by_set in results.items():
        scores, durations, losses = np.mean(list(by_set.values()), axis=1).T
        cells = zip(sets, scores, durations, strict=True)
        row = {"Model": name} | {n: f"{s:.2f} ({d:.2g} s)" for n, s, d in cells}
        row["Mean (geometric for time)"] = (
            f"{scores.mean():.2f} ({gmean(durations):.3f} s)"
        )
        if is_classifier(model):
            row["Log-loss"] = "" if np.isnan(losses).any() else f"{losses.mean():.3f}"
        rows.append(row)
    return table(rows)


def run(folder):
    """Return the tables."""
    labelled = {
        name: load(name, folder) for name in ("Phoneme", "MAGIC", "MNIST5k")
    } | {
        "Digits": datasets.load_digits(return_X_y=True),
        "Wine": datasets.load_wine(return_X_y=True),
        "Breast cancer": datasets.load_breast_cancer(return_X_y=True),
    }
    numeric = {
        "Diabetes": datasets.load_diabetes(return_X_y=True),
        "Friedman 1": datasets.make_friedman1(1000, noise=1, random_state=1),
        "Friedman 2": datasets.make_friedman2(1000, noise=125, random_state=1),
        "Friedman 3": datasets.make_friedman3(1000, noise=0.1, random_state=1),
    }
    return f"{_compare(_classifiers, labelled)}\n\n{_compare(_regressors, numeric)}"
