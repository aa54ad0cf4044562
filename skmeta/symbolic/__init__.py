"""Readable formulas, found by genetic programming."""

from skmeta.symbolic._classifier import GeneticProgrammingClassifier
from skmeta.symbolic._regressor import GeneticProgrammingRegressor

__all__ = ["GeneticProgrammingClassifier", "GeneticProgrammingRegressor"]
