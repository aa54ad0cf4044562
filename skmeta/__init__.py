"""scikit-learn estimators trained by metaheuristics."""

from skmeta import optimize
from skmeta.neural_network import MetaheuristicMLPClassifier

__version__ = "0.1.0"
__all__ = ["MetaheuristicMLPClassifier", "optimize"]
