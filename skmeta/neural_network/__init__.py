"""Neural networks whose weights are found by search."""

from skmeta.neural_network._classifier import MetaheuristicMLPClassifier

__all__ = ["MetaheuristicMLPClassifier"]
