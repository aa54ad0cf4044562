"""Input at the edges gives a sound model or a refusal, from every estimator."""

import re
import sys

import numpy as np
import pytest
from estimators import ESTIMATORS, X, all_but, answers, fitted_answers, wraps, y
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.base import clone, is_classifier

from skmeta import GWOTunedCNNClassifier, LiftingWaveletTransformer

pytestmark = pytest.mark.filterwarnings(
    "ignore:The least populated class", "ignore:The number of unique classes"
)
RNG = np.random.default_rng(0)
HUNDRED = np.arange(600) % 100
EDGES = {
    "one column": (y[:, None] + X[:, :1] / 30, y),
    "a class of one": (X, np.r_[3, y[1:]]),
    "100 classes": (
        RNG.normal(size=(100, 6))[HUNDRED] + RNG.normal(0, 0.01, (600, 6)),
        HUNDRED,
    ),
    "wide": (RNG.normal(size=(24, 120)) + 3 * y[:24, None], y[:24]),
}


@pytest.fixture(params=ESTIMATORS, ids=repr)
def estimator(request):
    return clone(request.param)


def assert_sound(estimator, X, y):
    result = answers(estimator, X)
    assert len(result) == len(X)
    assert np.isfinite(result).all()
    if is_classifier(estimator):
        np.testing.assert_array_equal(estimator.classes_, np.unique(y))
        np.testing.assert_allclose(result.sum(axis=1), 1)
        np.testing.assert_array_equal(
            estimator.predict(X), estimator.classes_[result.argmax(1)]
        )


@pytest.mark.parametrize("edge", EDGES)
def test_edges_give_a_model_that_has_learned(estimator, edge):
    X, y = EDGES[edge]
    assert_sound(estimator.fit(X, y), X, y)
    if hasattr(estimator, "predict"):
        guess = np.bincount(y).max() / len(y) if is_classifier(estimator) else 0
        assert estimator.score(X, y) > guess


def test_one_row(estimator):
    if is_classifier(estimator) or estimator.__sklearn_tags__().transformer_tags:
        if not isinstance(estimator, LiftingWaveletTransformer):
            with pytest.raises(ValueError, match=r"one class|n_samples=1"):
                estimator.fit(X[:1], y[:1])
            return
        restored = estimator.inverse_transform(estimator.fit_transform(X[:1]))
        np.testing.assert_allclose(restored, X[:1])
    else:
        assert estimator.fit(X[:1], [2.5]).predict(X[:3]).tolist() == [2.5] * 3


@all_but(wraps)
@pytest.mark.parametrize("scale", [2.0**100, 2.0**-100], ids=["1e30", "1e-30"])
def test_any_scale_gives_the_clean_result(estimator, scale):
    # A wavelet's coefficients are in the units of its images.
    unit = scale if isinstance(estimator, LiftingWaveletTransformer) else 1
    result = fitted_answers(estimator, X * scale) / unit
    np.testing.assert_allclose(result, fitted_answers(estimator), atol=1e-6)


@st.composite
def tables(draw):
    shape = draw(st.integers(1, 12)), draw(st.integers(1, 8))
    values = st.sampled_from([0, 1, -1, 1e30, -1e30, 1e-30]) | st.floats(-1e6, 1e6)
    labels = arrays(int, shape[0], elements=st.integers(0, 3), fill=st.nothing())
    return draw(arrays(float, shape, elements=values)), draw(labels)


@pytest.mark.parametrize("model", [e for e in ESTIMATORS if not wraps(e)], ids=repr)
def test_generated_tables(model):
    @settings(max_examples=8 if isinstance(model, GWOTunedCNNClassifier) else 40)
    @given(tables())
    def check(table):
        estimator, (X, y) = clone(model), table
        try:
            estimator.fit(X, y)
        except ValueError as error:
            assert re.search("one class|held out", str(error))  # noqa: PT017
        else:
            assert_sound(estimator, X, y)

    check()


ABSURD = """
import resource
import numpy as np
from scipy import sparse
from sklearn.naive_bayes import GaussianNB
from skmeta import *

rng = np.random.default_rng(0)
table, images, y = rng.random((40, 4)), rng.random((40, 16, 16)), np.arange(40) % 2
wide = sparse.eye_array(40, 10**7, format="csr")
many = {"optimizer__population_size": 10**8}
space = {"var_smoothing": optimize.Real(0, 1)}
cases = [
    (MetaheuristicMLPClassifier((10**5, 10**5)), table),
    (MetaheuristicMLPRegressor((10**10,)), table),
    (CobraStructuredANN(10**5, 10**5), table),
    (GeneticProgrammingRegressor(population_size=10**7), table),
    (GeneticProgrammingClassifier(), wide),
    (TunedMaskTextureTransformer().set_params(**many), images),
    (TunedMaskSegmenter().set_params(**many), images),
    (LiftingWaveletTransformer().set_params(**many), images),
    (MetaheuristicSearchCV(GaussianNB(), space).set_params(**many), table),
    (MetaheuristicFeatureSelector(GaussianNB()).set_params(**many), table),
]
resource.setrlimit(resource.RLIMIT_AS, (4 * 2**30, 4 * 2**30))
for model, X in cases:
    try:
        model.fit(X, y)
    except MemoryError:
        print("refused")
    else:
        print("fitted", type(model).__name__)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
def test_absurd_sizes_are_refused_under_a_memory_cap(run_python):
    lines = run_python(ABSURD, OPENBLAS_NUM_THREADS="1").splitlines()
    assert [line for line in lines if not line.startswith("refused")] == []
    assert len(lines) == 10
