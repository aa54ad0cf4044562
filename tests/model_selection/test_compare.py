import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from probes import Fatal
from scipy import sparse, stats
from sklearn import config_context
from sklearn.compose import TransformedTargetRegressor
from sklearn.datasets import load_diabetes, load_digits, load_wine
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import VotingClassifier
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from skmeta import compare

X, y = load_wine(return_X_y=True)
MODELS = {"Bayes": GaussianNB(), "Tree": DecisionTreeClassifier(max_features=1)}


def test_scores_are_those_of_the_same_folds():
    result = compare(MODELS, X, y, n_repeats=2, return_estimator=True)
    assert len({test.tobytes() for _, test in result.splits}) == 10
    svm = make_pipeline(StandardScaler(), SVC())
    for name, model in {"Bayes": GaussianNB(), "SVM": svm}.items():
        assert_array_equal(
            result.scores[name], cross_val_score(model, X, y, cv=result.splits)
        )
    frame, trees = result.to_frame(), result.estimators["Tree"]
    assert frame["mean"].is_monotonic_decreasing
    by_fold = frame.filter(like="split")
    assert_allclose(
        frame[["mean", "std", "best"]], by_fold.T.agg(["mean", "std", "max"]).T
    )
    assert len({tree.random_state for tree in trees}) == 2
    assert (
        trees[3].score(X[result.splits[3][1]], y[result.splits[3][1]])
        == by_fold.split3["Tree"]
    )
    again = compare(MODELS, X, y, n_repeats=2, n_jobs=2)
    assert_array_equal(again.scores["Tree"], result.scores["Tree"])


def test_corrected_t_test_and_holm():
    result = compare(MODELS, X[:175], y[:175], n_repeats=2)
    tests = pd.DataFrame(result.tests).sort_values("raw_p_value")
    highest = 0
    for place, row in enumerate(tests.itertuples()):
        plain = stats.ttest_rel(result.scores[row.first], result.scores[row.second])
        t = plain.statistic * np.sqrt((1 / 10) / (1 / 10 + 1 / 4))
        highest = max(highest, 2 * stats.t.sf(t, 9) * (10 - place))
        assert (row.t, row.p_value) == pytest.approx((t, min(1, highest)))


def test_repeating_fixed_folds_adds_no_certainty():
    cv, models = KFold(5, shuffle=True, random_state=0), {"Bayes": GaussianNB()}
    once, often = (compare(models, X, y, cv=cv, n_repeats=n) for n in (1, 4))
    assert_allclose(once.tests["p_value"], often.tests["p_value"])


def test_equal_estimators_do_not_differ():
    result = compare({"a": GaussianNB(), "b": GaussianNB()}, X, y, baselines=False)
    assert result.tests["p_value"] == [1]


def test_failures_lose_nothing_else(tmp_path):
    (tmp_path / "die at 1").touch()
    models = {"<b>$bad$": SVC(C=-1), "killer": Fatal(tmp_path), "<i>": GaussianNB()}
    with pytest.warns(FitFailedWarning):
        result = compare(models, X, y, n_jobs=2)
    assert list(result.errors) == ["<b>$bad$", "killer"]
    assert result.scores["<i>"].mean() > 0.9
    assert "<b>$bad$ failed: InvalidParameterError" in str(result)
    assert "'C' parameter" in result.to_frame().error["<b>$bad$"]
    page = result._repr_html_()
    assert "<td>&lt;i&gt;</td>" in page
    assert "<b>" not in page


def messy_frame():
    frame = pd.DataFrame(X).add_prefix("x").mask(np.eye(*X.shape, dtype=bool))
    return frame.assign(
        colour=np.where(y == 1, "red", None), kind=pd.Categorical(y % 2)
    )


DIGITS = load_digits()
IMAGES, NUMBERS = DIGITS.images[:300], DIGITS.target[:300]
INPUTS = {
    "frame": (messy_frame(), pd.Series(y).astype(str)),
    "sparse": (sparse.coo_array(X), y),
    "lists": (X.tolist(), y.tolist()),
    "images": (IMAGES, NUMBERS),
    "mixed sizes": ([i.repeat(1 + k % 3, 0) for k, i in enumerate(IMAGES)], NUMBERS),
}


@pytest.mark.parametrize("form", INPUTS)
@pytest.mark.parametrize("scoring", [None, "roc_auc_ovr"])
def test_baselines_read_any_input(form, scoring):
    result = compare({"SVM": DummyClassifier()}, *INPUTS[form], scoring=scoring)
    assert result.scores["SVM (baseline)"].mean() > 0.9
    assert result.scores["Logistic regression"].mean() > 0.9


def test_regression():
    result = compare({"Linear": LinearRegression()}, *load_diabetes(return_X_y=True))
    assert (result.metric, result.summary["name"][-1]) == ("r2", "Dummy")
    assert min(result.summary["mean"][:3]) > 0.4


def test_groups_stay_whole_and_reach_estimators():
    class NeedsGroups(GaussianNB):
        def fit(self, X, y, groups):
            assert_array_equal(groups, X[:, 0])
            return super().fit(X, y)

    groups = np.arange(len(y)) % 20
    models = {"needs": make_pipeline(NeedsGroups())}
    result = compare(models, np.c_[groups, X], y, groups=groups)
    assert all(set(groups[a]).isdisjoint(groups[b]) for a, b in result.splits)
    assert not result.errors


@pytest.mark.parametrize(
    ("models", "options", "message"),
    [
        ([SVC()], {}, "dict"),
        ({"a": SVC(), "b": LinearRegression()}, {}, "all be classifiers"),
        ({"a": SVC(C=-1)}, {"baselines": False}, "Every estimator failed"),
        (MODELS, {"scoring": ["f1"]}, "one scorer"),
        (MODELS, {"n_repeats": 0}, "n_repeats"),
    ],
)
def test_bad_arguments(models, options, message):
    with pytest.raises(ValueError, match=message):
        compare(models, X, y, **options)


def test_parts_get_seeds_of_their_own():
    trees = VotingClassifier([(name, ExtraTreeClassifier()) for name in "abc"])
    grid = GridSearchCV(trees, {"a__max_depth": [1, 2]}, cv=KFold(2, shuffle=True))
    first, second = (
        compare(
            {"g": grid}, X, y, cv=2, baselines=False, return_estimator=True
        ).estimators["g"][0]
        for _ in range(2)
    )
    assert len({tree.random_state for tree in first.best_estimator_.estimators_}) == 3
    assert first.cv.random_state == second.cv.random_state is not None


def test_baselines_read_numbered_columns_and_missing_text():
    words = pd.array(np.array(["a", None, "c"])[y], dtype="string")
    frame = pd.DataFrame(
        {7: np.arange(len(y)) % 2, 3: words}, index=range(1, len(y) + 1)
    )
    result = compare({"Guess": DummyClassifier()}, frame, y)
    assert result.scores["SVM"].min() == 1


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, np.ndarray.tolist])
def test_the_svm_on_wide_data_equals_a_plain_one(form):
    rows = form(IMAGES.reshape(300, -1))
    svc = make_pipeline(StandardScaler(), SVC())
    result = compare({"Plain": svc}, rows, NUMBERS, return_estimator=True)
    assert result.estimators["SVM"][0][-1].kernel == "precomputed"
    assert_array_equal(result.scores["SVM"], result.scores["Plain"])
    svr = TransformedTargetRegressor(SVR(), transformer=StandardScaler())
    result = compare({"Plain": make_pipeline(StandardScaler(), svr)}, rows, NUMBERS)
    assert_allclose(result.scores["SVM"], result.scores["Plain"], atol=1e-4)


def test_the_svm_is_left_out_of_long_data():
    rows = np.random.default_rng(0).normal(size=(30_001, 2))
    with pytest.warns(UserWarning, match="SVM baseline is left out.*30,001") as caught:
        result = compare({"Bayes": GaussianNB()}, rows, rows[:, 0] > 0)
    assert caught[0].filename == __file__
    assert set(result.scores) == {"Bayes", "Logistic regression", "Dummy"}


@pytest.mark.parametrize("form", INPUTS)
def test_baselines_ignore_the_global_output_type(form):
    usual = compare({"Guess": DummyClassifier()}, *INPUTS[form], cv=2)
    with config_context(transform_output="pandas"):
        result = compare({"Guess": DummyClassifier()}, *INPUTS[form], cv=2)
    assert result.summary["mean"] == usual.summary["mean"]


@pytest.mark.parametrize("width", [3, 60])
def test_baselines_take_several_targets(width):
    rows = np.random.default_rng(0).normal(size=(200, 3)).repeat(width // 3, axis=1)
    targets = rows[:, [0, -1]] * [1, 1000]
    for model, wanted in [
        (LinearRegression(), targets),
        (ExtraTreeClassifier(), targets > 0),
    ]:
        *learners, dummy = compare({"Mine": model}, rows, wanted).scores.values()
        assert len(learners) == 3
        assert np.mean(learners[1:], axis=1).min() > 0.85 > 0.4 > np.mean(dummy)


def test_no_rows_are_refused():
    with pytest.raises(ValueError, match="0 sample"):
        compare({"Bayes": GaussianNB()}, X[:0], y[:0])
