import numpy as np
import pytest
from sklearn.datasets import make_classification, make_friedman1
from sklearn.linear_model import LogisticRegression, QuantileRegressor
from sklearn.metrics import log_loss
from sklearn.model_selection import PredefinedSplit, train_test_split
from sklearn.neural_network import MLPRegressor

from skmeta import MetaheuristicMLPClassifier, MetaheuristicMLPRegressor
from skmeta.neural_network import Memetic

X, y = make_classification(3300, 40, n_informative=5, flip_y=0.3, random_state=0)
(X, X_test), (y, y_test) = np.split(X, [300]), np.split(y, [300])


def classifier(**params):
    return MetaheuristicMLPClassifier(random_state=0, **params)


def regressor(**params):
    return MetaheuristicMLPRegressor(random_state=0, **params)


@pytest.mark.parametrize(("name", "floor"), [("phoneme", 0.875), ("magic", 0.87)])
def test_default_accuracy(public_data, name, floor):
    features, labels = public_data(name)
    train, test = train_test_split(range(len(labels)), stratify=labels, random_state=0)
    model = classifier(n_jobs=2).fit(features[train], labels[train])
    assert model.score(features[test], labels[test]) > floor


def test_evolution_guards_small_noisy_data():
    def test_loss(model):
        return log_loss(y_test, model.fit(X, y).predict_proba(X_test))

    evolved = test_loss(classifier())
    assert evolved < 0.8 * test_loss(classifier(optimizer=Memetic(evolve=False)))
    assert evolved < 1.2 * test_loss(LogisticRegression())


def test_penalty_evolves_with_the_noise():
    alphas = [
        regressor(max_evals=160)
        .fit(*make_friedman1(400, noise=noise, random_state=0))
        .history_["alpha"][-1]
        for noise in (0, 8)
    ]
    assert alphas[1] > 5 * alphas[0]
    assert set(classifier(alpha=0.5).fit(X, y).history_["alpha"]) == {0.5}


@pytest.mark.parametrize(("rate", "n_networks"), [(0, 1), (0.5, 3), (1, 6)])
def test_survivors_are_averaged(rate, n_networks):
    model = classifier(hidden_layer_sizes=(4, 3))
    model.set_params(optimizer__population_size=6, optimizer__survival_rate=rate).fit(
        X, y
    )
    assert (len(model.weights_), model.hidden_layer_sizes_) == (n_networks, (4, 3))
    assert model.coefs_[1].shape == (4 * n_networks, 3 * n_networks)


def test_gradient_free_optimisers_get_the_papers_network():
    model = classifier(optimizer="pso", max_evals=50).fit(X, y)
    assert (model.hidden_layer_sizes_, model.activation_) == ((15,), "logistic")


def test_early_stopping_keeps_the_best_network_and_never_trains_on_held_rows():
    held = np.arange(300) >= 200
    options = {
        "early_stopping": True,
        "cv": PredefinedSplit(held - 1),
        "optimizer": Memetic(1),
    }
    model = classifier(max_evals=10, **options).fit(X, y)
    loss = log_loss(y[held], model.predict_proba(X[held]))
    assert (
        model.best_validation_score_
        == model.best_score_
        == pytest.approx(-loss, rel=1e-5)
    )
    first, second = (
        classifier(max_evals=1, **options).fit(X * np.where(held, k, 1)[:, None], y)
        for k in (1, 9)
    )
    np.testing.assert_array_equal(first.coefs_[0], second.coefs_[0])


def test_held_out_rows_are_learned_in_the_end():
    x = np.linspace(-1, 1, 400)[:, None]
    model = regressor(cv=PredefinedSplit((x[:, 0] > 0) - 1), alpha=0.01).fit(
        x, np.abs(x[:, 0])
    )
    assert model.predict([[0.8]]) == pytest.approx(0.8, abs=0.05)


def test_warm_start_trains_on_with_the_evolved_settings():
    data = make_friedman1(500, random_state=0)
    model = regressor(warm_start=True, max_evals=8).fit(*data)
    genes, before = model._genes.copy(), model.score(*data)
    assert model.set_params(max_evals=60).fit(*data).score(*data) > before
    np.testing.assert_array_equal(model._genes, genes)


def test_one_row_per_class():
    assert classifier().fit([[0.0], [1], [2]], list("abc")).predict(
        [[0], [2]]
    ).tolist() == ["a", "c"]


def test_targets_of_any_scale_and_coefficients_for_raw_data():
    features, target = make_friedman1(400, random_state=0)
    targets = np.c_[target * 1e-30, 1e9 + features[:, 0], np.full(400, 7.3)]
    model = regressor().fit(features, targets)
    predicted = model.predict(features)
    assert np.all(
        (predicted - targets)[:, :2].std(axis=0) < 0.2 * targets[:, :2].std(axis=0)
    )
    assert set(predicted[:, 2]) == {7.3}

    twin = MLPRegressor(hidden_layer_sizes=(1, 1)).partial_fit(features, targets)
    twin.coefs_, twin.intercepts_ = model.coefs_, model.intercepts_
    np.testing.assert_allclose(twin.predict(features), predicted, rtol=1e-4)


@pytest.mark.parametrize("optimizer", ["memetic", "auto"])
@pytest.mark.parametrize(
    ("loss", "quantile"), [("absolute_error", 0.5), ("quantile", 0.9)]
)
def test_linear_quantiles_match_scikit_learns(optimizer, loss, quantile):
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(500, 1))
    target = 100 * (x[:, 0] + rng.exponential(size=500))
    ours = regressor(
        hidden_layer_sizes=(), optimizer=optimizer, alpha=0, loss=loss, quantile=0.9
    )
    theirs = QuantileRegressor(quantile=quantile, alpha=0).fit(x, target)
    np.testing.assert_allclose(
        ours.fit(x, target).predict(x), theirs.predict(x), atol=12
    )


def test_groups_that_leave_nothing_to_steer_by_are_refused():
    with pytest.raises(ValueError, match="No rows can be held out"):
        classifier().fit(X, y, groups=y)


def test_held_out_targets_do_not_set_the_scale():
    held = np.arange(300) >= 200
    model = regressor(
        early_stopping=True,
        cv=PredefinedSplit(held - 1),
        optimizer=Memetic(1),
        max_evals=1,
    )
    first, second = (model.fit(X, X[:, 0] + k * held).predict(X) for k in (0, 99))
    np.testing.assert_array_equal(first, second)
