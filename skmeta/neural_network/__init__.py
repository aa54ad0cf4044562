"""Neural networks whose weights, or whose structure too, are found by search."""

from skmeta.neural_network._classifier import MetaheuristicMLPClassifier
from skmeta.neural_network._memetic import Memetic
from skmeta.neural_network._regressor import MetaheuristicMLPRegressor
from skmeta.neural_network._structured import CobraStructuredANN

__all__ = [
    "CobraStructuredANN",
    "Memetic",
    "MetaheuristicMLPClassifier",
    "MetaheuristicMLPRegressor",
]
