"""scikit-learn estimators trained by metaheuristics."""

from skmeta import metrics, optimize, plotting
from skmeta.cnn import GWOTunedCNNClassifier
from skmeta.feature_selection import MetaheuristicFeatureSelector
from skmeta.model_selection import MetaheuristicSearchCV, compare
from skmeta.neural_network import (
    CobraStructuredANN,
    MetaheuristicMLPClassifier,
    MetaheuristicMLPRegressor,
)
from skmeta.symbolic import GeneticProgrammingClassifier, GeneticProgrammingRegressor
from skmeta.texture import TunedMaskSegmenter, TunedMaskTextureTransformer
from skmeta.wavelet import LiftingWaveletTransformer

__version__ = "0.1.0"
__all__ = [
    "CobraStructuredANN",
    "GWOTunedCNNClassifier",
    "GeneticProgrammingClassifier",
    "GeneticProgrammingRegressor",
    "LiftingWaveletTransformer",
    "MetaheuristicFeatureSelector",
    "MetaheuristicMLPClassifier",
    "MetaheuristicMLPRegressor",
    "MetaheuristicSearchCV",
    "TunedMaskSegmenter",
    "TunedMaskTextureTransformer",
    "compare",
    "metrics",
    "optimize",
    "plotting",
]
