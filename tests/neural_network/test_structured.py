import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.datasets import load_iris, make_circles
from sklearn.metrics import log_loss
from sklearn.model_selection import PredefinedSplit

from skmeta import CobraStructuredANN
from skmeta.neural_network._structure import StructureSpace, network_of
from skmeta.neural_network._weight_fitting import WeightFitter

X, y = make_circles(400, noise=0.1, factor=0.5, random_state=0)
QUICK = {
    "max_evals": 120,
    "weight_max_evals": 300,
    "final_max_evals": 1000,
    "random_state": 0,
}
FUNCTIONS = {
    "logistic": expit,
    "one": lambda z: 1,
    "tanh": np.tanh,
    "gaussian": lambda z: np.exp(-z * z / 2),
    "gaussian_dip": lambda z: 1 - np.exp(-z * z / 2),
    "square": lambda z: min(z**2, 1e4),
    "cube": lambda z: np.clip(z**3, -1e4, 1e4),
    "sin": np.sin,
    "exp": lambda z: np.exp(min(z, np.log(1e4))),
    "clip": lambda z: np.clip(z, -1, 1),
    "identity": lambda z: z,
    "bipolar_logistic": lambda z: 2 * expit(z) - 1,
    "wiggle": lambda z: z / (1 + z * z),
    "sign": np.sign,
    "softmax": softmax,
}


@pytest.fixture(scope="module")
def model():
    return CobraStructuredANN(**QUICK).fit(X, y)


def test_bits_are_read_least_significant_first_and_empty_layers_skipped():
    space = StructureSpace(3, 2, 1, seed=0)
    bits = np.array([list("0001 1000 0000 0000 0000 0110".replace(" ", ""))]) == "1"
    assert space.structures(space.from_bits(bits)) == [((1, 8), (6,))]


@pytest.mark.parametrize(("n_features", "n_weights"), [(5, 130), (10, 155)])
def test_full_structure_has_the_papers_size(n_features, n_weights):
    space = StructureSpace(5, 5, 1, seed=0)
    (full,) = space.structures(np.ones((1, 100)))
    assert network_of(full, n_features, 1).n_weights == n_weights


def test_learns_circles_and_its_front_trades_score_for_size(model):
    front = pd.DataFrame(model.front_)
    assert model.score(*make_circles(400, noise=0.1, factor=0.5, random_state=1)) > 0.96
    assert (front[["n_neurons", "score"]].diff().dropna() > 0).all(axis=None)
    penalised = front.score - model.size_penalty * front.n_neurons
    assert model.best_score_ == pytest.approx(penalised.max())
    assert model.structure_ == front.structure[penalised.idxmax()]


def test_any_point_of_the_front_can_be_the_model(model):
    before = model.predict_proba(X)
    for size, structure in zip(
        model.front_["n_neurons"], model.front_["structure"], strict=True
    ):
        assert model.with_size(size).structure_ == structure
    assert model.with_size(0).score(X, y) < 0.7  # A line cannot cut circles.
    np.testing.assert_array_equal(model.predict_proba(X), before)
    with pytest.raises(ValueError, match="n_neurons must be at least 0"):
        model.with_size(-1)


@pytest.mark.parametrize("two_classes", [False, True])
def test_formula_computes_the_probabilities(two_classes):
    names = ["length", "sin", "it's (cm)", "h1_1"]
    features, labels = load_iris(return_X_y=True)
    frame, labels = (
        pd.DataFrame(features, columns=names),
        labels == 1 if two_classes else labels,
    )
    fitted = CobraStructuredANN(**QUICK).fit(frame, labels)
    for size in fitted.front_["n_neurons"]:
        point, row = fitted.with_size(size), frame.iloc[77]
        scope = FUNCTIONS | {"P": {}, "x": row, "length": row["length"]}
        exec(point.formula(digits=12), scope)
        expected = dict(
            zip(point.classes_, point.predict_proba(frame[77:78])[0], strict=True)
        )
        assert scope["P"] == pytest.approx(
            {k: expected[k] for k in scope["P"]}, abs=1e-4
        )


def test_no_structure_is_trained_twice_and_a_small_space_ends(monkeypatch):
    seen, trial = [], WeightFitter.trial
    monkeypatch.setattr(
        WeightFitter, "trial", lambda *args: seen.append(args[3:5]) or trial(*args)
    )
    fitted = CobraStructuredANN(1, 1, **QUICK).fit(X, y)
    assert len(seen) == len(set(seen))
    assert len({structure for structure, _ in seen}) == fitted.n_evals_ == 16
    assert fitted.stop_reason_ == "exhausted"


def test_failing_candidates_rank_last(monkeypatch):
    trial = WeightFitter.trial
    monkeypatch.setattr(
        WeightFitter, "trial", lambda *a: trial(*a) if len(a[3]) < 2 else 1 / 0
    )
    with pytest.warns(RuntimeWarning, match="ZeroDivisionError"):
        assert len(CobraStructuredANN(**QUICK).fit(X, y).structure_) == 1


def test_validation_score_is_the_held_out_log_loss():
    held = np.arange(400) >= 300
    fitted = CobraStructuredANN(cv=PredefinedSplit(held - 1), size_penalty=0, **QUICK)
    fitted.set_params(weight_optimizer="de", final_max_evals=1).fit(X, y)
    assert fitted.best_score_ == pytest.approx(
        -log_loss(y[held], fitted.predict_proba(X[held])), rel=1e-4
    )


def test_published_network_has_no_biases_and_bounded_weights():
    fitted = CobraStructuredANN.as_published(**QUICK | {"max_evals": 20}).fit(X, y)
    n_biases = sum(fitted.hidden_layer_sizes_) + 1
    assert not fitted.weights_[0, -n_biases:].any()
    assert 0 < np.abs(fitted.weights_).max() <= 5


def test_formula_keeps_its_digits_for_features_far_from_zero():
    fitted = CobraStructuredANN(**QUICK).fit(48.85 + X / 200, y)
    for row in 48.85 + X[:20] / 200:
        scope = FUNCTIONS | {"P": {}, "x0": row[0], "x1": row[1]}
        exec(fitted.formula(), scope)
        assert scope["P"][1] == pytest.approx(
            fitted.predict_proba([row])[0, 1], abs=0.01
        )


def test_deadline_never_leaves_untrained_weights():
    fitted = CobraStructuredANN(1, 5, max_time=1e-9, random_state=0).fit(X, X[:, 0] > 0)
    assert fitted.score(X, X[:, 0] > 0) > 0.9
