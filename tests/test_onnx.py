import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from skl2onnx import to_onnx
from sklearn.datasets import load_diabetes, load_wine
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import skmeta.onnx  # noqa: F401
from skmeta import (
    CobraStructuredANN,
    MetaheuristicMLPClassifier,
    MetaheuristicMLPRegressor,
)
from skmeta.neural_network._engine import ACTIVATIONS

X, y = load_wine(return_X_y=True)
X = np.c_[X, np.ones(len(X)), 1e5 + X[:, 0]].astype(np.float32)
QUICK = {"max_evals": 24, "random_state": 0}
STRUCTURED = {"weight_max_evals": 100, "final_max_evals": 300, **QUICK}


def exported(model, X, **options):
    graph = to_onnx(model, X[:1], **options)
    onnx.checker.check_model(graph, full_check=True)
    session = onnxruntime.InferenceSession(graph.SerializeToString())
    if isinstance(X, pd.DataFrame):
        return session.run(None, {name: X[[name]].to_numpy() for name in X})
    return session.run(None, {"X": X})


def assert_same_classifier(model, X):
    labels, probabilities = exported(model, X, options={"zipmap": False})
    np.testing.assert_allclose(probabilities, model.predict_proba(X), atol=1e-5, rtol=0)
    np.testing.assert_array_equal(labels, model.predict(X))


@pytest.mark.parametrize(
    "labels",
    [y, np.array(["a", "é", "c"])[y], y == 1, 5.0 * y],
    ids=lambda a: a.dtype.kind,
)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "model",
    [
        MetaheuristicMLPClassifier(**QUICK),
        MetaheuristicMLPClassifier((), **QUICK),
        MetaheuristicMLPClassifier.as_published(**QUICK),
        CobraStructuredANN(**STRUCTURED),
    ],
    ids=repr,
)
def test_classifiers(model, dtype, labels):
    assert_same_classifier(model.fit(X, labels), X.astype(dtype))


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_each_activation_beside_others(name):
    model = MetaheuristicMLPClassifier.as_published(hidden_layer_sizes=(3, 2), **QUICK)
    model.fit(X, y)._network[1][:] = [
        ACTIVATIONS[n] for n in (name, "tanh", name, "abs", "sin")
    ]
    model.weights_ /= 3
    assert_same_classifier(model, X)


def test_pipeline_and_the_usual_dictionaries():
    steps = StandardScaler(), PCA(5), MetaheuristicMLPClassifier(**QUICK)
    model = make_pipeline(*steps).fit(X[:, :13], y)
    assert_same_classifier(model, X[:, :13])
    _, dictionaries = exported(model, X[:, :13])
    np.testing.assert_allclose(
        pd.DataFrame(dictionaries), model.predict_proba(X[:, :13]), atol=1e-5
    )


def test_data_frame():
    frame = pd.DataFrame(X).add_prefix("c").astype({"c4": np.int64})
    assert_same_classifier(MetaheuristicMLPClassifier(**QUICK).fit(frame, y), frame)


@pytest.mark.parametrize("n_targets", [1, 2])
def test_regressor(n_targets):
    X, y = load_diabetes(return_X_y=True)
    X, targets = X.astype(np.float32), np.c_[y, -y][:, :n_targets].squeeze()
    model = MetaheuristicMLPRegressor(**QUICK).fit(X, targets)
    np.testing.assert_allclose(exported(model, X)[0].squeeze(), model.predict(X), 1e-5)


def test_other_columns_and_old_opsets_are_refused():
    frame = pd.DataFrame(X).add_prefix("c")
    model = MetaheuristicMLPClassifier(**QUICK).fit(frame, y)
    with pytest.raises(ValueError, match="in that order"):
        to_onnx(model, frame.iloc[:1, ::-1])
    with pytest.raises(ValueError, match="15 features, but the input has 30"):
        to_onnx(model, np.c_[X, X][:1])
    with pytest.raises(ValueError, match="at least 9"):
        to_onnx(model, X[:1], target_opset=8)
