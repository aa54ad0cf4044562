"""``predict_proba`` beside ``MLPClassifier`` holding the same network."""

import itertools

import numpy as np
import pandas as pd
from sklearn.neural_network import MLPClassifier

from benchmarks._report import best_seconds, table
from skmeta import MetaheuristicMLPClassifier

# Features, hidden layers, activation and classes.
NETWORKS = [
    (10, (15,), "logistic", 2),
    (10, (15,), "relu", 2),
    (20, (100,), "relu", 2),
    (16, (24, 24), "tanh", 10),
    (784, (15,), "logistic", 10),
]
INPUTS = {"100,000 rows": 100_000, "One row": 1}


def run(_folder):
    """Return the table."""
    rng = np.random.default_rng(0)
    rows = []
    for network, form in itertools.product(NETWORKS, [np.asarray, pd.DataFrame]):
        n_features, layers, activation, n_classes = network
        if form is pd.DataFrame and network != NETWORKS[0]:
            continue
        X, y = form(rng.normal(size=(100_000, n_features))), np.arange(200) % n_classes
        ours = MetaheuristicMLPClassifier(
            layers, activation, optimizer="de", max_evals=200, n_jobs=2
        )
        ours.fit(X[:200], y)
        theirs = MLPClassifier(layers, activation).partial_fit(
            X[:200], y, classes=ours.classes_
        )
        theirs.coefs_, theirs.intercepts_ = ours.coefs_, ours.intercepts_
        np.testing.assert_allclose(
            ours.predict_proba(X), theirs.predict_proba(X), atol=1e-4
        )

        frame = ", data frame" if form is pd.DataFrame else ""
        row = {"Network": f"{n_features} → {layers} {activation} → {n_classes}{frame}"}
        for label, n_rows in INPUTS.items():
            own, peer = (
                best_seconds(m.predict_proba, X[:n_rows]) for m in (ours, theirs)
            )
            row[f"{label}: skmeta / `MLPClassifier`, ms"] = (
                f"{own * 1e3:.3g} / {peer * 1e3:.3g} ({peer / own:.1f}x)"
            )
        rows.append(row)
    return table(rows)
