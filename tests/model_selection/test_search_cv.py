import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from probes import Bowl
from scipy import stats
from sklearn import config_context
from sklearn.datasets import make_classification
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from skmeta import MetaheuristicSearchCV
from skmeta.optimize import Categorical, Integer, Real
from skmeta.optimize._registry import OPTIMIZERS

X, y = make_classification(120, 5, flip_y=0.2, random_state=0)
WEIGHTS = np.random.default_rng(0).random(120)
BOWL = {"a": Real(-2, 2), "b": Integer(-5, 5)}


def search(estimator=None, space=BOWL, **params):
    return MetaheuristicSearchCV(estimator or Bowl(), space, random_state=0, **params)


def table(fitted):
    frame = pd.DataFrame(fitted.cv_results_)
    frame.index = [str(sorted(params.items())) for params in frame.pop("params")]
    return frame.sort_index()


@pytest.mark.parametrize(
    ("options", "params"),
    [
        ({}, {}),
        ({"scoring": "neg_log_loss", "return_train_score": True}, {}),
        ({"scoring": ["accuracy", "roc_auc"], "refit": "roc_auc"}, {}),
        ({"scoring": "neg_brier_score"}, {"sample_weight": WEIGHTS}),
    ],
)
def test_small_space_gives_what_a_grid_search_gives(options, params):
    grid = [
        {"class_weight": [None, {0: 2}, {0: 0.2}], "fit_intercept": [True, False]},
        {"tol": [0.1]},
    ]
    ours = search(LogisticRegression(), grid, **options).fit(X, y, **params)
    theirs = GridSearchCV(LogisticRegression(), grid, **options).fit(X, y, **params)
    assert (ours.stop_reason_, ours.n_evals_) == ("exhausted", 7)
    assert ours.best_score_ == pytest.approx(theirs.best_score_)
    assert set(theirs.cv_results_) <= set(ours.cv_results_)
    scores = [key for key in theirs.cv_results_ if "_test_" in key or "_train_" in key]
    assert_allclose(table(ours)[scores], table(theirs)[scores])
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))
    assert ours.score(X, y) == theirs.score(X, y)


@pytest.mark.parametrize("optimizer", sorted(OPTIMIZERS))
def test_any_optimiser_and_a_true_best_score(optimizer):
    fitted = search(optimizer=optimizer, max_evals=120).fit(X)
    assert fitted.best_score_ == pytest.approx(
        cross_val_score(Bowl(**fitted.best_params_), X).mean()
    )
    assert fitted.best_score_ == fitted.history_["best_score"][-1]
    assert fitted.best_score_ > cross_val_score(Bowl(0.3, 2), X).mean() - 0.5


def test_screening_beats_blind_evolution():
    def gaps(n_screened):
        model = search(max_evals=72).set_params(optimizer__n_screened=n_screened)
        found = (model.set_params(random_state=s).fit(X).best_params_ for s in range(6))
        return np.mean([abs(p["a"] - 0.3) + abs(p["b"] - 2) for p in found])

    assert gaps(8) < min(0.03, gaps(1))


def test_racing_saves_fits_and_repeats_none(tmp_path):
    space = {"a": list(np.linspace(-2, 2, 41)), "b": Integer(-5, 5)}
    cv = KFold(5, shuffle=True)
    fitted = search(Bowl(log=tmp_path / "log"), space, cv=cv, refit=False).fit(X)
    fits = np.loadtxt(tmp_path / "log")
    results = pd.DataFrame(fitted.cv_results_)
    assert len(np.unique(fits, axis=0)) == len(fits) == results.n_splits_done.sum()
    assert len(np.unique(fits[:, 3])) == 5  # The folds.
    assert len(fits) < 2 * len(results)
    assert fitted.best_params_ == {"a": pytest.approx(0.3), "b": 2}
    dropped = results.n_splits_done < 5
    assert results.mean_test_score.isna().equals(dropped)
    assert (
        results.rank_test_score[dropped].min() > results.rank_test_score[~dropped].max()
    )
    assert results.rank_test_score[fitted.best_index_] == 1


class OnlyDraws:
    def rvs(self, random_state):
        return random_state.choice([1.5, 2.5])


@pytest.mark.parametrize(
    ("entry", "is_allowed"),
    [
        (stats.loguniform(1e-3, 10), lambda a: 1e-3 <= a <= 10),
        (stats.uniform(1, 2), lambda a: 1 <= a <= 3),
        (stats.norm(), np.isfinite),
        (stats.randint(2, 6), lambda a: type(a) is int and 2 <= a < 6),
        (stats.poisson(3), lambda a: isinstance(a, np.integer) and a >= 0),
        (OnlyDraws(), lambda a: a in (1.5, 2.5)),
        (Categorical([1, 2.5]), lambda a: type(a) is (int if a == 1 else float)),
        ((1, 2, 2), lambda a: a in (1, 2)),
        (range(3), lambda a: a in (0, 1, 2)),
        (np.arange(3), lambda a: a in (0, 1, 2)),
    ],
)
def test_kinds_of_dimension(entry, is_allowed):
    fitted = search(space={"a": entry}, max_evals=20).fit(X)
    values = [params["a"] for params in fitted.cv_results_["params"]]
    assert len(set(values)) == len(values) > 1
    assert all(map(is_allowed, values))


def test_steps_as_choices_stay_unfitted_and_get_seeds():
    tree = DecisionTreeClassifier(max_features=1)
    space = [{"last": [tree], "last__max_depth": [1, 4]}, {"last__C": [1e-9]}]
    first, again = (search(Pipeline([("last", SVC())]), space).fit(X, y) for _ in "12")
    assert_array_equal(table(first).mean_test_score, table(again).mean_test_score)
    assert first.best_params_["last"] is tree
    assert (tree.random_state, tree.max_depth) == (None, None)


def test_precomputed_kernel():
    fitted = search(SVC(kernel="precomputed"), {"C": [1.0]}).fit(X @ X.T, y)
    assert fitted.best_score_ == pytest.approx(
        cross_val_score(SVC(kernel="linear"), X, y).mean()
    )


def test_failed_generations_do_not_end_the_search():
    model = search(Bowl(fails_above=-1.98), error_score=99, max_evals=600)
    with pytest.warns(FitFailedWarning, match="too large"):
        model.fit(X)
    results = pd.DataFrame(model.cv_results_)
    assert results.error[:24].notna().all()
    assert model.best_params_["a"] <= -1.98
    assert (results.mean_test_score[results.error.notna()] == 99).all()
    assert results.rank_test_score.idxmin() == model.best_index_


def test_errors():
    with pytest.raises(ValueError, match=r"All 9 evaluations failed.*too large"):
        search(Bowl(fails_above=-9), max_evals=9).fit(X)
    with pytest.raises(ArithmeticError):
        search(Bowl(fails_above=0), error_score="raise").fit(X)
    with pytest.raises(ValueError, match="Invalid parameter 'c'"):
        search(space={"c": [1]}).fit(X)
    with pytest.raises(ValueError, match=r"search_space\['a'\]"):
        search(space={"a": 3}).fit(X)
    with pytest.raises(ValueError, match="refit must name"):
        search(SVC(), {"C": [1]}, scoring=["f1"], refit="recall").fit(X, y)


def test_refit_options():
    assert not hasattr(search(SVC(), {"C": [1]}, refit=False).fit(X, y), "predict")
    picky = search(space={"b": [1, 2]}, refit=lambda r: r["mean_test_score"].argmin())
    assert picky.fit(X).best_estimator_.b == 1


@pytest.mark.parametrize("routing", [False, True])
def test_groups_are_never_divided(routing):
    groups = np.arange(120) % 30
    twins, labels = X[groups], np.random.default_rng(0).integers(2, size=30)[groups]
    model = search(DecisionTreeClassifier(), {"max_depth": [None]})
    assert model.fit(twins, labels).best_score_ == 1
    with config_context(enable_metadata_routing=routing):
        assert model.fit(twins, labels, groups=groups).best_score_ < 0.8
        with pytest.raises(ValueError, match="both the training and the test"):
            model.set_params(cv=list(KFold().split(X))).fit(
                twins, labels, groups=groups
            )


def test_metadata_routing_reaches_workers():
    with config_context(enable_metadata_routing=True):
        last = LogisticRegression().set_fit_request(sample_weight="fitting")
        scorer = get_scorer("neg_log_loss").set_score_request(sample_weight="scoring")
        setup = Pipeline([("last", last)]), {"last__fit_intercept": [False]}
        params = {"fitting": WEIGHTS, "scoring": 1 - WEIGHTS}
        ours = search(*setup, scoring=scorer, n_jobs=2).fit(X, y, **params)
        theirs = GridSearchCV(*setup, scoring=scorer).fit(X, y, **params)
        assert ours.best_score_ == pytest.approx(theirs.best_score_)
        scores = (s.score(X, y, scoring=WEIGHTS) for s in (ours, theirs))
        assert_allclose(*scores)


def test_no_time_still_gives_a_model():
    fitted = search(max_time=1e-6).fit(X)
    assert (fitted.n_evals_, fitted.stop_reason_) == (1, "max_time")
    assert fitted.best_estimator_.a == fitted.cv_results_["params"][0]["a"]


@pytest.mark.parametrize("limits", [{"max_evals": 40}, {"max_time": 0.4}])
def test_a_fold_that_always_fails_gives_no_winner(limits):
    codes = np.random.default_rng(0).integers(3, size=(200, 3))
    codes[150, 1] = 9
    model = make_pipeline(OneHotEncoder(), SVC())
    search = MetaheuristicSearchCV(model, {"svc__C": Real(0.1, 9)}, **limits)
    with pytest.raises(ValueError, match="unknown categories"):
        search.fit(codes, codes[:, 0] > 0)


def test_a_callable_refit_never_gets_a_dropped_candidate():
    search = MetaheuristicSearchCV(
        SVC(),
        {"gamma": Real(1e-6, 100, log=True)},
        refit=lambda results: np.argmax(results["mean_test_score"]),
        max_evals=40,
        random_state=0,
    )
    assert search.fit(X, y).cv_results_["rank_test_score"][search.best_index_] == 1
    with pytest.raises(ValueError, match="nanargmax"):
        search.set_params(racing=True).fit(X, y)


def test_the_limits_of_a_distribution_are_never_tried():
    search = MetaheuristicSearchCV(
        SVC(), {"C": stats.expon()}, scoring=lambda model, X, y: {"small": -model.C}
    ).set_params(max_evals=80, cv=2, error_score="raise", random_state=0)
    assert 0 < search.fit(X, y).best_params_["C"] < 1e-6
    assert search.multimetric_


def test_mistaken_arguments_fail_before_the_search():
    search = MetaheuristicSearchCV(SVC(), {"C": Real(1, 2)}, max_evals=10**6)
    with pytest.raises(TypeError, match="sample_wieght"):
        search.fit(X, y, sample_wieght=y)
    with pytest.raises(ValueError, match="requires y"):
        search.fit(X)
