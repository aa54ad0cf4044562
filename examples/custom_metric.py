"""
Train on your own metric
========================

An offer costs 1 and earns 6 if it is taken. Profit has no gradient, but evolution can
train on it.
"""

import numpy as np
from sklearn.datasets import make_classification
from sklearn.metrics import make_scorer

from skmeta import MetaheuristicMLPClassifier, compare


def profit(taken, offered):
    """Return the mean profit for each customer."""
    return np.mean(offered * (6 * taken - 1))


X, y = make_classification(
    3000, 8, n_informative=6, weights=[0.85], class_sep=0.4, random_state=0
)
scorer = make_scorer(profit)
models = {
    "Trained on log-loss": MetaheuristicMLPClassifier((4,)),
    "Trained on profit": MetaheuristicMLPClassifier((4,), scoring=scorer),
}
print(compare(models, X, y, scoring=scorer, cv=3))
