"""MetaheuristicFeatureSelector beside forward selection."""

import numpy as np
from sklearn import clone
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from benchmarks._data import load
from benchmarks._report import seconds, table
from skmeta import MetaheuristicFeatureSelector

N_SEEDS = 5


def _one_seed(model, X, y, n_noise, seed):
    """Return each selector's test score, noise columns kept and seconds."""
    noise = np.random.default_rng(seed).normal(size=(len(X), n_noise))
    X, X_test, y, y_test = train_test_split(
        np.hstack([noise, scale(X)]),
        y,
        train_size=min(400, len(y) * 3 // 4),
        random_state=100 + seed,
    )
    results = []
    for selector in (
        MetaheuristicFeatureSelector(model, n_jobs=2, random_state=seed),
        SequentialFeatureSelector(model, tol=1e-3, n_jobs=2),
    ):
        elapsed, kept = seconds(selector.fit, X, y), selector.get_support()
        fitted = clone(model).fit(X[:, kept], y)
        score = fitted.score(X_test[:3000, kept], y_test[:3000])
        results.append((100 * score, kept[:n_noise].sum(), elapsed))
    return results


def run(folder):
    """Return the table."""
    pair = np.random.default_rng(99).normal(size=(3000, 2))
    tasks = {
        "Phoneme, k-NN": (KNeighborsClassifier(), *load("Phoneme", folder), 40),
        "MAGIC, SVC": (SVC(), *load("MAGIC", folder), 40),
        "Breast cancer, logistic": (
            LogisticRegression(),
            *load_breast_cancer(return_X_y=True),
            40,
        ),
        "Diabetes, k-NN (R²)": (
            KNeighborsRegressor(15),
            *load_diabetes(return_X_y=True),
            40,
        ),
        "XOR among 30, k-NN": (KNeighborsClassifier(), pair, pair.prod(axis=1) > 0, 28),
    }
    _one_seed(SVC(), pair, pair[:, 0] > 0, 2, 0)  # Starts the workers for both.
    rows = []
    for name, task in tasks.items():
        ours, forward = np.mean([_one_seed(*task, seed) for seed in range(N_SEEDS)], 0)
        headings = ("Test score, %", "Noise columns kept", "Seconds")
        cells = (f"{a:.1f} ({b:.1f})" for a, b in zip(ours, forward, strict=True))
        rows.append(
            {"skmeta (forward selection)": name}
            | dict(zip(headings, cells, strict=True))
        )
    return table(rows)
