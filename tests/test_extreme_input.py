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
from sklearn.tree import DecisionTreeClassifier

from skmeta import GWOTunedCNNClassifier, LiftingWaveletTransformer
from skmeta.optimize import Real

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


@pytest.mark.parametrize("model", ESTIMATORS, ids=repr)
def test_generated_tables(model):
    refusals = "one class|held out"
    if wraps(model):  # Naive Bayes divides by the variance of a constant column.
        tree = DecisionTreeClassifier()
        model = clone(model).set_params(estimator=tree)
        if hasattr(model, "search_space"):
            model.set_params(search_space={"ccp_alpha": Real(0, 0.1)})
        refusals = "n_splits=2"

    @settings(max_examples=8 if isinstance(model, GWOTunedCNNClassifier) else 40)
    @given(tables())
    def check(table):
        estimator, (X, y) = clone(model), table
        try:
            estimator.fit(X, y)
        except ValueError as error:
            assert re.search(refusals, str(error))  # noqa: PT017
        else:
            assert_sound(estimator, X, y)

    check()


ABSURD = """
import resource
import numpy as np
import psutil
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
    (GWOTunedCNNClassifier(image_size=10**5), images),
    (GWOTunedCNNClassifier().set_params(**many), images),
    (TunedMaskTextureTransformer().set_params(**many), images),
    (TunedMaskSegmenter().set_params(**many), images),
    (LiftingWaveletTransformer().set_params(**many), images),
    (MetaheuristicSearchCV(GaussianNB(), space).set_params(**many), table),
    (MetaheuristicFeatureSelector(GaussianNB()).set_params(**many), table),
]
import keras  # Its libraries alone map gigabytes of addresses.
cap = psutil.Process().memory_info().vms + 3 * 2**30
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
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
    assert len(lines) == 12


INTERRUPTED = """
import os, pathlib, signal, time
import numpy as np
import psutil
from sklearn.dummy import DummyClassifier
from skmeta import *

def endless(*_):
    try:
        pathlib.Path(f"worker {os.getpid()}").touch()
        if len(list(pathlib.Path().glob("worker*"))) == 2:
            os.mkdir("signalled")
            os.kill(parent, signal.SIGINT)
    finally:
        time.sleep(200)

parent, dummy = os.getpid(), DummyClassifier()
X, y = np.random.default_rng(0).random((40, 64)), np.arange(40) % 2
images, shared = X.reshape(-1, 8, 8), {"scoring": endless, "n_jobs": 2}
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    CALL
except KeyboardInterrupt:
    pids = [int(path.name.split()[1]) for path in pathlib.Path().glob("worker*")]
    print(len(pids), any(map(psutil.pid_exists, pids)))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize(
    "call",
    [
        "MetaheuristicSearchCV(dummy, {'constant': [0, 1]}, **shared).fit(X, y)",
        "MetaheuristicFeatureSelector(dummy, **shared).fit(X, y)",
        "compare({'dummy': dummy}, X, y, **shared)",
        "optimize.minimize(endless, [(0, 1)], max_evals=50, n_jobs=2)",
        "GWOTunedCNNClassifier(build_model=endless, n_jobs=2).fit(images, y)",
    ],
    ids=lambda call: call.partition("(")[0],
)
def test_ctrl_c_ends_busy_worker_processes(call, run_python):
    assert run_python(INTERRUPTED.replace("CALL", call)) == "2 False\n"
