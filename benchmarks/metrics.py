"""Training on a metric, beside training on log-loss and tuning a threshold."""

import warnings

import numpy as np
from sklearn import metrics
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.neural_network import MLPClassifier

from benchmarks._data import N_SPLITS, load, scaled, split
from benchmarks._report import best_seconds, table
from skmeta import MetaheuristicMLPClassifier
from skmeta._utils.sklearn_api import scorer_parts
from skmeta.metrics import cost_scorer, recall_at_fpr_scorer
from skmeta.metrics._population import population_metric
from skmeta.neural_network import Memetic

RECALL = recall_at_fpr_scorer([0.01, 0.02, 0.05])
COST = cost_scorer([[0, 1], [10, 0]])


def _mean_score(make_model, scorer, X, y):
    scores = []
    for seed in range(N_SPLITS):
        X_train, X_test, y_train, y_test = split(X, y, seed)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = make_model().set_params(**_seeds(make_model(), seed))
            scores.append(scorer(model.fit(X_train, y_train), X_test, y_test))
    return f"{100 * np.mean(scores):.2f}"


def _seeds(model, seed):
    return {name: seed for name in model.get_params() if name.endswith("random_state")}


def _quality(X, y):
    rng = np.random.default_rng(0)
    few = rng.choice(np.flatnonzero(y == 1), np.sum(y == 0) // 99, replace=False)
    thin = np.r_[np.flatnonzero(y == 0), few]
    one_network = {"hidden_layer_sizes": 4, "optimizer": Memetic(survival_rate=0)}
    tasks = [
        (
            "Recall, no hidden layer",
            RECALL,
            slice(None),
            {"hidden_layer_sizes": ()},
            "`LogisticRegression`",
            lambda: scaled(LogisticRegression()),
        ),
        (
            "Recall, one network of 4 units",
            RECALL,
            slice(None),
            one_network,
            "`MLPClassifier`, L-BFGS",
            lambda: scaled(MLPClassifier(4, "logistic", solver="lbfgs", max_iter=500)),
        ),
    ]
    for name, scorer in [("F1", metrics.get_scorer("f1")), ("Negated cost", COST)]:

        def tuned(scorer=scorer):
            return TunedThresholdClassifierCV(
                scaled(MLPClassifier()), scoring=scorer, n_jobs=2
            )

        peer = "`MLPClassifier`, tuned threshold"
        tasks += [
            (name, scorer, slice(None), {}, peer, tuned),
            (f"{name}, 1% positives", scorer, thin, {}, peer, tuned),
        ]

    def row(name, scorer, rows, settings, peer_name, peer):
        def ours():
            return MetaheuristicMLPClassifier(scoring=scorer, n_jobs=2, **settings)

        scores = [_mean_score(make, scorer, X[rows], y[rows]) for make in (ours, peer)]
        return {
            "Test score x 100": name,
            "skmeta": scores[0],
            "Peer": f"{scores[1]} ({peer_name})",
        }

    return table([row(*task) for task in tasks])


def _speed(y):
    outputs = np.random.default_rng(0).normal(size=(20, 1, len(y))).astype(np.float32)
    names = [
        "accuracy",
        "balanced_accuracy",
        "f1",
        "matthews_corrcoef",
        "roc_auc",
        "average_precision",
    ]
    rows = []
    for name, scorer in (
        {n: metrics.get_scorer(n) for n in names}
        | {"recall at a rate": RECALL, "cost": COST}
    ).items():
        function, options, _, methods, _ = scorer_parts(scorer)
        answers = (
            (outputs[:, 0] > 0).astype(int) if methods == {"predict"} else outputs[:, 0]
        )
        own = best_seconds(
            population_metric(scorer, np.arange(2), y, np.ones(len(y))),
            outputs,
            spend=0.1,
        )
        peer = best_seconds(
            lambda f=function, a=answers, o=options: [f(y, row, **o) for row in a],
            spend=0.1,
        )
        rows.append(
            {
                "Metric": name,
                "skmeta, µs": f"{own / 20 * 1e6:.0f}",
                "One call per candidate, µs": f"{peer / 20 * 1e6:.0f}",
                "Speed-up": f"{peer / own:.0f}x",
            }
        )
    return table(rows)


def run(folder):
    """Return the tables."""
    X, y = load("MAGIC", folder)
    is_gamma = 1 - y
    return f"{_quality(X, is_gamma)}\n\n{_speed(split(X, is_gamma, 0)[2])}"
