import time
from itertools import combinations

import numpy as np
import pytest
from sklearn.callback import FitCallback, ProgressBar
from sklearn.datasets import load_iris, make_classification, make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import (
    PredefinedSplit,
    StratifiedShuffleSplit,
    train_test_split,
)
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale

from skmeta import MetaheuristicMLPClassifier
from skmeta._search import _session
from skmeta.neural_network._weight_space import make_network, neuron_groups
from skmeta.optimize import DifferentialEvolution

X, y = load_iris(return_X_y=True)


def make(**params):
    return MetaheuristicMLPClassifier(
        **{"optimizer": "auto", "max_evals": 3000, "random_state": 0} | params
    )


@pytest.mark.parametrize("activation", ["logistic", "tanh", "relu", "identity"])
@pytest.mark.parametrize("labels", [y, y == 1], ids=["three", "two"])
@pytest.mark.parametrize("optimizer", ["auto", "memetic"])
def test_coefficients_work_in_mlp_classifier(activation, labels, optimizer):
    features = np.insert(X * [1, 100, 0.01, 1] + 5, 2, 9.0, axis=1)
    ours = make(
        hidden_layer_sizes=(7, 4),
        activation=activation,
        optimizer=optimizer,
        max_evals=100,
    ).fit(features, labels)
    theirs = MLPClassifier((7, 4), activation)
    theirs.partial_fit(features, labels, classes=ours.classes_)
    for name in ("n_layers_", "n_outputs_", "out_activation_"):
        assert getattr(ours, name) == getattr(theirs, name)
    theirs.coefs_, theirs.intercepts_ = ours.coefs_, ours.intercepts_
    np.testing.assert_allclose(
        ours.predict_proba(features), theirs.predict_proba(features), atol=1e-5
    )


@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3, 1: 0.5}])
def test_linear_network_finds_logistic_regression(class_weight):
    features, labels = make_classification(300, 4, weights=[0.7], random_state=0)
    features = scale(features)
    ours = make(hidden_layer_sizes=(), alpha=2, class_weight=class_weight)
    ours.set_params(max_evals=30_000, tol=0).fit(features, labels)
    theirs = LogisticRegression(tol=1e-10, class_weight=class_weight)
    theirs.fit(features, labels, np.full(len(labels), 1 / 2))  # Twice the penalty.
    np.testing.assert_allclose(ours.coefs_[0].T, theirs.coef_, atol=0.01)
    np.testing.assert_allclose(ours.intercepts_[0], theirs.intercept_, atol=0.01)


def test_best_score_is_the_winners_true_score():
    weights = np.random.default_rng(0).uniform(0.5, 3, len(y))
    model = make(alpha=0.5).fit(X, y, weights)
    penalty = 0.5 / 2 * np.sum(model.weights_[0, :-18] ** 2) / weights.sum()
    loss = log_loss(y, model.predict_proba(X), sample_weight=weights) + penalty
    assert model.loss_ == -model.best_score_ == pytest.approx(loss, rel=1e-5)


def test_weights_that_sum_to_one_do_not_strengthen_the_penalty():
    weighted = make().fit(X[:100], y[:100], np.full(100, 1 / 100))
    assert weighted.loss_ == pytest.approx(make().fit(X[:100], y[:100]).loss_)


def test_learns_a_curved_boundary():
    features, labels = make_moons(600, noise=0.1, random_state=0)
    model = MetaheuristicMLPClassifier(random_state=0).fit(features[:300], labels[:300])
    assert model.score(features[300:], labels[300:]) > 0.97


@pytest.mark.parametrize(("name", "floor"), [("phoneme", 0.83), ("magic", 0.85)])
@pytest.mark.parametrize("optimizer", ["auto", "de_pso"])
def test_defaults_beat_the_paper(public_data, name, floor, optimizer):
    features, labels = public_data(name)
    train, test = train_test_split(range(len(labels)), stratify=labels, random_state=0)
    model = MetaheuristicMLPClassifier(optimizer=optimizer, n_jobs=2, random_state=0)
    model.fit(features[train], labels[train])
    assert model.score(features[test], labels[test]) > floor


@pytest.mark.parametrize(("n_features", "n_weights"), [(5, 122), (10, 197)])
def test_published_network_has_the_papers_size(n_features, n_weights):
    model = MetaheuristicMLPClassifier.as_published(max_evals=200)
    model.fit(*make_classification(50, n_features, random_state=0))
    assert model.weights_.shape == (1, n_weights)
    assert {"size_de", "size_pso"} < set(model.history_)


@pytest.mark.parametrize("bounds", [(-0.3, 0.3), (0, 5), (2, 3), (-np.float32(4), -1)])
def test_weights_stay_in_bounds(bounds):
    weights = make(weight_bounds=bounds).fit(X, y).weights_
    assert bounds[0] <= weights.min() < weights.max() <= bounds[1]


def test_init_bounds_hold_the_first_generation():
    weights = make(init_bounds=(2, 3), max_evals=5).fit(X, y).weights_
    assert 2 <= weights.min() < weights.max() <= 3


def test_column_constant_in_training_cannot_sway_predictions():
    model = make().fit(np.c_[X, np.zeros(150)], y)
    np.testing.assert_array_equal(
        model.predict_proba(np.c_[X, np.full(150, 1e6)]),
        make().fit(X, y).predict_proba(X),
    )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_column_that_varies_only_by_rounding_is_constant(dtype):
    shares = np.random.default_rng(0).dirichlet(np.ones(50), 150).astype(dtype)
    features = np.c_[X.astype(dtype), shares.cumsum(axis=1)[:, -1]]
    assert len(np.unique(features[:, -1])) > 3
    assert not make().fit(features, y).coefs_[0][-1].any()


def test_feature_seen_only_in_rows_of_tiny_weight_stays_tame():
    flagged = np.arange(150) % 30 == 0
    model = make(max_evals="auto").fit(
        np.c_[X, flagged], y, np.where(flagged, 1e-12, 1)
    )
    assert model.score(np.c_[X, np.ones(150)], y) > 0.9


def test_class_weight_for_labels_that_look_like_numbers():
    named = make(class_weight={"0": 1, "1": 5, "2": 1}).fit(X, y.astype(str))
    assert named.loss_ == make(class_weight={1: 5}).fit(X, y).loss_


def test_only_constant_columns_give_the_class_shares():
    model = make(alpha=0).fit(np.ones((10, 2)), [0] * 7 + [1] * 3)
    np.testing.assert_allclose(model.predict_proba([[1, 1]]), [[0.7, 0.3]], atol=1e-3)


@pytest.mark.parametrize("activation", ["logistic", "relu"])
def test_far_outliers_get_finite_probabilities(activation):
    model = make(activation=activation).fit(X, y)
    proba = model.predict_proba(np.array([[1e308, -1e308, 1e40, 0]]))
    assert proba.sum() == pytest.approx(1)


def test_early_stopping_keeps_the_best_network_on_held_out_rows():
    features, labels = make_classification(200, 20, flip_y=0.3, random_state=0)
    held = np.arange(200) >= 100
    model = make(early_stopping=True, cv=PredefinedSplit(held - 1), max_evals=10**6)
    model.set_params(n_iter_no_change=20, alpha=0).fit(features, labels)
    proba = model.predict_proba(features)
    assert model.stop_reason_ == "n_iter_no_change"
    assert model.best_validation_score_ >= model.validation_scores_.max()
    assert model.best_validation_score_ > model.validation_scores_[-1]
    for score, rows in [
        (model.best_validation_score_, held),
        (model.best_score_, ~held),
    ]:
        assert score == pytest.approx(-log_loss(labels[rows], proba[rows]), rel=1e-5)


def test_held_out_rows_never_reach_training():
    held = np.arange(150) % 5 == 0
    shared = {"class_weight": "balanced", "n_iter_no_change": None}
    stopped = make(early_stopping=True, cv=PredefinedSplit(held - 1), **shared)
    stopped.fit(np.where(held[:, None], 100 * X, X), np.where(held, 0, y))
    plain = make(**shared).fit(X[~held], y[~held])
    np.testing.assert_array_equal(stopped.loss_curve_, plain.loss_curve_)


def test_early_stopping_needs_rows_to_hold_out():
    with pytest.raises(ValueError, match="No rows can be held out"):
        make(early_stopping=True).fit(X, y, groups=np.zeros(150))


def test_groups_and_validation_fraction_decide_the_held_out_rows():
    # One row per group is distinct, so its loss tells which groups were held out.
    groups = np.repeat(np.arange(10), 7)
    features, labels = X[::15][groups], groups % 2
    model = make(early_stopping=True, validation_fraction=0.4, max_evals=1)
    model.fit(features, labels, groups=groups)
    losses = -model.predict_log_proba(X[::15])[range(10), labels[::7]]
    means = [
        losses[[*a, *b]].mean()
        for a in combinations(range(0, 10, 2), 2)
        for b in combinations(range(1, 10, 2), 2)
    ]
    assert np.min(np.abs(np.add(means, model.best_validation_score_))) < 1e-6


def test_max_time_counts_the_preparation(monkeypatch):
    monkeypatch.setattr(_session, "perf_counter", lambda: time.perf_counter() - 100)
    model = make(max_time=99).fit(X, y)
    assert (model.n_evals_, model.stop_reason_) == (1, "max_time")


@pytest.mark.parametrize(
    ("optimizer", "width", "budget"),
    [("auto", 1, 10_000), ("auto", 6, 12_750), ("de", 1, 120_000)],
)
def test_default_budget(optimizer, width, budget):
    model = make(hidden_layer_sizes=width, optimizer=optimizer, max_evals="auto")
    assert model.set_params(n_iter_no_change=None).fit(X, y).n_evals_ == budget


def test_a_neuron_owns_its_weights():
    network = make_network(2, (2, 2), "tanh", 1)
    first, second, outgoing, biases = (
        [0, 0, 1, 1],
        [2, 2, 3, 3],
        [2, 3],
        [0, 1, 2, 3, 4],
    )
    assert neuron_groups(network).tolist() == first + second + outgoing + biases


@pytest.mark.parametrize("optimizer", ["auto", "de_pso"])
def test_warm_start_never_worsens_validation(optimizer):
    features, labels = make_classification(200, 10, flip_y=0.3, random_state=0)
    model = make(
        warm_start=True, early_stopping=True, optimizer=optimizer, max_evals=500
    )
    scores = [model.fit(features, labels).best_validation_score_ for _ in range(8)]
    assert scores == sorted(scores)


def test_warm_start_continues_from_the_fitted_weights():
    model = make(warm_start=True, max_evals=1000).fit(X, y)
    first = model.loss_
    assert model.fit(X, y).loss_curve_[0] <= first
    assert model.loss_ < first


@pytest.mark.parametrize("cv", [None, StratifiedShuffleSplit(1)])
def test_warm_start_keeps_scaling_classes_and_split(cv):
    model = make(warm_start=True, early_stopping=True, cv=cv, random_state=None).fit(
        X, y
    )
    proba, score = model.predict_proba(X), model.best_validation_score_
    assert model.set_params(max_evals=1).fit(X, y).best_validation_score_ == score
    model.fit(10 * X[y > 0], y[y > 0])
    np.testing.assert_array_equal(model.predict_proba(X), proba)


def test_warm_start_refuses_what_it_cannot_keep():
    model = make(warm_start=True).fit(X, y)
    with pytest.raises(ValueError, match=r"also has \[3\]"):
        model.fit(X, y + 1)
    with pytest.raises(ValueError, match="expecting 4 features"):
        model.fit(X[:, :3], y)
    with pytest.raises(ValueError, match="keeps the architecture"):
        model.set_params(activation="relu").fit(X, y)
    with pytest.raises(ValueError, match="held no rows out"):
        model.set_params(activation="logistic", early_stopping=True).fit(X, y)


def test_scikit_learn_callbacks_follow_each_generation():
    scores = []

    class Monitor(FitCallback):
        def setup(self, estimator, context):
            pass

        teardown = on_fit_task_begin = setup

        def on_fit_task_end(self, estimator, context, *, fitted_estimator=None):
            if context.task_name == "generation":
                scores.append(-log_loss(y, fitted_estimator.predict_proba(X)))

    model = (
        make(alpha=0, max_evals=500).set_callbacks(Monitor(), ProgressBar()).fit(X, y)
    )
    np.testing.assert_allclose(scores, model.history_["best_score"], rtol=1e-5)


def test_optimizer_settings_apply_to_a_name_or_an_instance():
    named = make().set_params(optimizer__population_size=12, optimizer="de").fit(X, y)
    given = make(optimizer=DifferentialEvolution(12)).fit(X, y)
    assert named.history_["n_evals"][0] == 12
    np.testing.assert_array_equal(named.weights_, given.weights_)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"hidden_layer_sizes": (5, 0)}, r"hidden_layer_sizes.*\(5, 0\)"),
        ({"hidden_layer_sizes": 2.5}, "hidden_layer_sizes.*2.5"),
        ({"hidden_layer_sizes": None}, "hidden_layer_sizes.*None"),
        ({"activation": "gelu"}, "activation.*gelu"),
        ({"alpha": -1}, "alpha.*-1"),
        ({"weight_bounds": (1, -1)}, r"weight_bounds.*\(1, -1\)"),
        ({"weight_bounds": (0, np.inf)}, "weight_bounds.*inf"),
        ({"weight_bounds": 5}, "weight_bounds.*5"),
        ({"init_bounds": (-20, 1)}, "within weight_bounds"),
        ({"class_weight": {0: -1}}, "class_weight.*-1"),
        ({"class_weight": {"a": 2}}, r"names \['a'\], but the classes"),
        ({"class_weight": {0: 0, 1: 0, 2: 0}}, "weight.*zero"),
        ({"optimizer": DifferentialEvolution}, "instance"),
        ({"optimizer": DifferentialEvolution(3)}, "population_size.*3"),
    ],
)
def test_bad_parameters(params, message):
    with pytest.raises(ValueError, match=message):
        make(**params).fit(X, y)


@pytest.mark.parametrize("sizes", [(10**6, 10**6), 10**15])
def test_absurd_network_is_refused(sizes):
    with pytest.raises(MemoryError, match="GiB"):
        make(hidden_layer_sizes=sizes).fit(X, y)


def test_overflow_of_every_network_is_an_error():
    model = make(hidden_layer_sizes=(5, 5), activation="identity", max_evals=50)
    model.set_params(weight_bounds=(-1e30, 1e30), init_bounds=(1e29, 1e30))
    with pytest.raises(ValueError, match="all 50 networks overflowed"):
        model.fit(X, y)


def test_memory_is_judged_by_the_real_default_budget():
    # On an endless budget, L-SHADE's population here would take over 100 GiB.
    wide = np.random.default_rng(0).normal(size=(6, 1000))
    model = make(optimizer="auto", max_evals="auto", max_time=0.01)
    assert model.fit(wide, [0, 1] * 3).n_evals_ > 0
