import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs, make_regression
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import OneClassSVM
from sklearn.tree import DecisionTreeClassifier

from skmeta import MetaheuristicFeatureSelector

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 30))
TARGET = 3 * X[:, 1] - 2 * X[:, 4] + X[:, 5] + RNG.normal(size=300)
CV = KFold(3)


def selector(estimator=None, **params):
    estimator = LinearRegression() if estimator is None else estimator
    return MetaheuristicFeatureSelector(estimator, **{"random_state": 0} | params)


def kept(model):
    return model.get_support(indices=True).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_finds_an_xor_pair(seed):
    labels = (X[:, 7] > 0) ^ (X[:, 22] > 0)
    model = selector(KNeighborsClassifier(), random_state=seed)
    assert kept(model.fit(X, labels)) == [7, 22]


@pytest.mark.parametrize("optimizer", ["auto", "ga", "cobra"])
def test_keeps_the_signal(optimizer):
    model = selector(optimizer=optimizer, max_evals=500, cv=CV).fit(X[:, :16], TARGET)
    assert {1, 4, 5} <= set(kept(model))
    assert len(kept(model)) <= 4
    true_score = cross_val_score(
        LinearRegression(), X[:, kept(model)], TARGET, cv=CV
    ).mean()
    assert model.best_score_ == pytest.approx(true_score)
    penalised = true_score - len(kept(model)) * model.size_penalty_
    assert model.history_["best_score"][-1] == pytest.approx(penalised)
    assert model.n_evals_ <= 500


def test_penalty_follows_the_scale_of_the_score():
    model = selector(scoring="neg_mean_squared_error")
    assert kept(model.fit(X, 1e6 * TARGET)) == kept(model.fit(X, TARGET / 1e6))
    assert {1, 4, 5} <= set(kept(model))
    assert len(kept(model)) <= 5


def test_front_and_subsets_equal_brute_force():
    model = selector(max_features=3, size_penalty=0.1, cv=CV).fit(X[:, :6], TARGET)
    scores = {
        subset: cross_val_score(LinearRegression(), X[:, subset], TARGET, cv=CV).mean()
        for size in (1, 2, 3)
        for subset in itertools.combinations(range(6), size)
    }
    assert (model.stop_reason_, model.n_evals_) == ("exhausted", len(scores))
    ranked = sorted(scores, key=lambda subset: 0.1 * len(subset) - scores[subset])
    assert [tuple(np.flatnonzero(m)) for m in model.best_subsets_] == ranked[:5]
    front = pd.DataFrame(model.front_)
    subsets = [tuple(np.flatnonzero(mask)) for mask in front.support]
    assert subsets == [(1,), (1, 4), (1, 4, 5)]
    assert_allclose(front.score, [scores[subset] for subset in subsets])


@pytest.mark.parametrize("most", [2, 0.07])
def test_max_features(most):
    model = selector(max_features=most, size_penalty=0).fit(X, TARGET)
    assert kept(model) == [1, 4]
    assert max(model.front_["n_features"]) == 2


def test_novelty_detector_trains_on_inliers_only():
    class OnInliers(OneClassSVM):
        def fit(self, X, y):
            assert (y == 1).all()
            return super().fit(X)

    labels = np.where(np.arange(300) < 200, 1, -1)
    rows = X[:, :8].copy()
    rows[200:250, 2] += 5
    rows[250:, 6] -= 5
    assert kept(selector(OnInliers(gamma=0.1)).fit(rows, labels)) == [2, 6]
    with pytest.raises(ValueError, match="1 for inliers and -1"):
        selector(OneClassSVM()).fit(rows, labels > 0)


def test_clusterer_needs_no_labels():
    rows = X[:, :9].copy()
    rows[:, [2, 6]] += (
        7 * np.array([[0, 0], [0, 1], [1, 0], [1, 1]])[np.arange(300) % 4]
    )
    rows[:, 0] *= 1000
    assert kept(selector(KMeans(4), max_evals=100).fit(rows)) == [2, 6]
    with pytest.raises(ValueError, match="requires y"):
        selector().fit(rows)


def test_frames_sparse_and_missing_values():
    frame = pd.DataFrame(X[:, :6]).add_prefix("x")
    model = selector().set_output(transform="pandas")
    assert list(model.fit_transform(frame, TARGET)) == ["x1", "x4", "x5"]
    assert kept(selector().fit(sparse.coo_array(X[:, :6]), TARGET)) == [1, 4, 5]
    holed = frame.mask(np.eye(300, 6, dtype=bool))
    model = selector(DecisionTreeClassifier())
    assert_array_equal(model.fit_transform(holed, X[:, 2] > 0), holed[["x2"]])


def test_groups_keep_an_identifier_from_winning():
    groups = np.arange(300) % 60
    labels = X[groups, 0] + X[groups, 1] / 2 > 0
    rows = np.c_[X[groups, 0] + X[:, 2] / 3, X[groups, 3]]
    model = selector(KNeighborsClassifier(1), max_features=1)
    assert kept(model.fit(rows, labels)) == [1]
    assert kept(model.fit(rows, labels, groups=groups)) == [0]


def test_limits():
    assert selector(max_evals=77).fit(X, TARGET).history_["n_evals"][-1] == 77
    model = selector(max_time=0.05).fit(X, TARGET)
    assert model.stop_reason_ == "max_time"
    assert model.transform(X).shape == (300, model.support_.sum())


def test_the_penalty_follows_the_noise_of_the_best_subsets():
    X, y, weights = make_regression(
        200, 30, n_informative=15, noise=1, coef=True, random_state=0
    )
    selector = MetaheuristicFeatureSelector(
        Ridge(), scoring="neg_mean_squared_error", random_state=0
    )
    assert selector.fit(X, y).support_[weights > 5].all()


def test_a_coin_is_no_cluster():
    blobs, _ = make_blobs(200, 3, centers=3, cluster_std=1.5, random_state=1)
    X = np.c_[blobs, np.random.default_rng(0).integers(2, size=200)]
    selector = MetaheuristicFeatureSelector(KMeans(3), random_state=0)
    assert not selector.fit(X).support_[3]


def test_a_frame_of_mixed_types_keeps_them():
    rng = np.random.default_rng(0)
    kinds = pd.Categorical(rng.choice(["p", "q"], 99))
    frame = pd.DataFrame(
        {"x": rng.random(99), "kind": kinds, "n": pd.array([1, None, 2] * 33)}
    )
    selector = MetaheuristicFeatureSelector(
        HistGradientBoostingClassifier(max_iter=9), cv=2
    )
    pd.testing.assert_frame_equal(
        selector.fit_transform(frame, kinds == "p"), frame[["kind"]]
    )
