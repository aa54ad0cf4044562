"""Quick forms of every estimator. A new one joins the contract by a line here."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.naive_bayes import GaussianNB
from twins import SegmenterOfRows, TransformerOfRows

from skmeta import (
    CobraStructuredANN,
    GeneticProgrammingClassifier,
    GeneticProgrammingRegressor,
    GWOTunedCNNClassifier,
    LiftingWaveletTransformer,
    MetaheuristicFeatureSelector,
    MetaheuristicMLPClassifier,
    MetaheuristicMLPRegressor,
    MetaheuristicSearchCV,
)
from skmeta.optimize import Real

QUICK = {
    "max_evals": 30,
    "weight_max_evals": 100,
    "final_max_evals": 300,
    "random_state": 0,
}
# A row of a table stands in for an image that is one pixel high.
ROWS_AS_IMAGES = {"image_shape": (1, -1), "image_size": (4, 16), "random_state": 0}
TINY_CNN = {"conv1_filters": 8, "conv2_filters": 8, "shift": 0, "flips": "none"}
TINY_CNN |= {"dense1_units": 24, "dense2_units": 24, "learning_rate": Real(0.01, 0.02)}
FEW_FITS = {"max_evals": 6, "cv": 2, "random_state": 0}
ESTIMATORS = [
    GWOTunedCNNClassifier(
        TINY_CNN, max_evals=3, epochs=1, final_epochs=20, n_models=1, **ROWS_AS_IMAGES
    ),
    CobraStructuredANN(**QUICK),
    MetaheuristicMLPClassifier(max_evals=24, random_state=0),
    MetaheuristicMLPClassifier(optimizer="auto", max_evals=3000, random_state=0),
    MetaheuristicMLPClassifier(optimizer="de_pso", max_evals=3000, random_state=0),
    MetaheuristicMLPClassifier.as_published(max_evals=3000, random_state=0),
    MetaheuristicMLPRegressor(max_evals=24, random_state=0),
    SegmenterOfRows(3, max_evals=300, smoothing=0, random_state=0),
    TransformerOfRows(12, max_evals=600, random_state=0),
    TransformerOfRows.as_published(max_evals=300, random_state=0),
    MetaheuristicSearchCV(
        GaussianNB(),
        {"var_smoothing": Real(1e-3, 1, log=True)},
        error_score="raise",
        **FEW_FITS,
    ),
    MetaheuristicFeatureSelector(GaussianNB(), **FEW_FITS),
    GeneticProgrammingClassifier(population_size=50, max_evals=400, random_state=0),
    GeneticProgrammingRegressor(population_size=50, max_evals=400, random_state=0),
    LiftingWaveletTransformer(
        keep=0.5, n_levels=1, max_evals=30, image_shape=(1, -1), random_state=0
    ),
]

X, y = make_classification(
    300, 6, n_informative=4, n_classes=3, n_clusters_per_class=1, random_state=1
)
X = X.astype(np.float32).astype(float)


def wraps(estimator):
    return hasattr(estimator, "estimator")


def all_but(is_exempt):
    kept = [estimator for estimator in ESTIMATORS if not is_exempt(estimator)]
    return pytest.mark.parametrize("estimator", kept, ids=repr, indirect=True)


def population_key(estimator):
    has_optimizer = "optimizer" in estimator.get_params()
    return "optimizer__population_size" if has_optimizer else "population_size"


def takes_images(estimator):
    return "image_shape" in estimator.get_params()


def brief(estimator):
    """Make each evaluation cheap, for tests that need many."""
    if isinstance(estimator, GWOTunedCNNClassifier):
        estimator.set_params(epochs=1e-3, final_epochs=0, racing=False, cv=50)
        estimator.set_params(image_size=4)
    if wraps(estimator):
        estimator.set_params(cv=[(range(40), range(40, 80))])
    return estimator


def answers(estimator, X):
    names = ("predict_proba", "predict", "transform")
    return next(getattr(estimator, n) for n in names if hasattr(estimator, n))(X)


def fitted_answers(estimator, X=X, y=y):
    return answers(clone(estimator).fit(X, y), X)
