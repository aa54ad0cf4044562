"""scikit-learn estimators trained by metaheuristics."""

from skmeta import metrics, optimize
from skmeta.neural_network import (
    CobraStructuredANN,
    MetaheuristicMLPClassifier,
    MetaheuristicMLPRegressor,
)

__version__ = "0.1.0"
__all__ = [
    "CobraStructuredANN",
    "MetaheuristicMLPClassifier",
    "MetaheuristicMLPRegressor",
    "metrics",
    "optimize",
]
