"""Choosing the features that an estimator does best with."""

from skmeta.feature_selection._selector import MetaheuristicFeatureSelector

__all__ = ["MetaheuristicFeatureSelector"]
