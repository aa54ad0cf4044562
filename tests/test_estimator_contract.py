"""What every estimator promises."""

import gc
import os
import pickle
import pickletools
import random
import signal
import threading
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from estimators import (
    ESTIMATORS,
    X,
    all_but,
    answers,
    brief,
    fitted_answers,
    population_key,
    takes_images,
    wraps,
    y,
)
from joblib import Parallel, delayed, parallel_config
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.callback import FitCallback
from sklearn.datasets import make_classification
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_set_output_transform_pandas,
    check_transformer_get_feature_names_out,
    check_transformer_get_feature_names_out_pandas,
    parametrize_with_checks,
)
from twins import RowsAsImages, original_class

import skmeta
from skmeta import (
    GeneticProgrammingClassifier,
    GeneticProgrammingRegressor,
    LiftingWaveletTransformer,
    MetaheuristicFeatureSelector,
)
from skmeta.optimize import Real

SCORER_MODULES = {"sklearn.metrics._scorer"}
ENDLESS = {"max_evals": 10**12, "n_iter_no_change": None}


@pytest.fixture(params=ESTIMATORS, ids=repr)
def estimator(request):
    return clone(request.param)


@pytest.fixture(params=[e for e in ESTIMATORS if is_classifier(e)], ids=repr)
def classifier(request):
    return clone(request.param)


def test_every_public_estimator_is_listed():
    public = [getattr(skmeta, name) for name in skmeta.__all__]
    listed = set(map(original_class, ESTIMATORS))
    assert {c for c in public if hasattr(c, "fit")} == listed


@pytest.mark.filterwarnings("ignore:divide by zero:RuntimeWarning:sklearn.naive_bayes")
@parametrize_with_checks(ESTIMATORS)
def test_scikit_learn_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # Without it, one check skips.
    check(estimator)


def test_column_names(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "transformer", [e for e in ESTIMATORS if hasattr(e, "transform")], ids=repr
)
def test_named_output(transformer):
    name = type(transformer).__name__
    check_transformer_get_feature_names_out(name, transformer)
    check_transformer_get_feature_names_out_pandas(name, transformer)
    check_set_output_transform_pandas(name, transformer)


def test_predict_is_the_most_probable_class(classifier):
    proba = answers(classifier.fit(X, y), X)
    np.testing.assert_array_equal(classifier.predict(X), proba.argmax(axis=1))
    np.testing.assert_allclose(proba.sum(axis=1), 1, rtol=1e-12)
    assert classifier.score(X, y) > 0.8


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_nested_parallel_search_equals_the_serial_one(estimator, backend):
    def scores(n_jobs):
        last = [SVC()] if hasattr(estimator, "transform") else []
        estimator.set_params(n_jobs=n_jobs)
        pipeline = make_pipeline(StandardScaler(), estimator, *last)
        grid = {f"{pipeline.steps[1][0]}__{population_key(estimator)}": [10, 20]}
        search = GridSearchCV(pipeline, grid, cv=2, n_jobs=n_jobs, error_score="raise")
        return cross_validate(search, X, y, cv=2, n_jobs=n_jobs)["test_score"]

    with parallel_config(backend, max_nbytes=0):
        parallel = scores(2)
    np.testing.assert_array_equal(parallel, scores(1))


def test_eight_threads_fit_at_once(estimator):
    tasks = [delayed(fitted_answers)(estimator.set_params(n_jobs=2))] * 8
    for proba in Parallel(8, backend="threading")(tasks):
        np.testing.assert_array_equal(proba, fitted_answers(estimator))


def test_one_seed_gives_one_model(estimator):
    many = make_classification(6000, 8, random_state=0)
    expected = fitted_answers(estimator, *many)
    for n_jobs in (2, 3, -1):
        threaded = clone(estimator).set_params(n_jobs=n_jobs)
        np.testing.assert_array_equal(fitted_answers(threaded, *many), expected)
    (elsewhere,) = Parallel(2)([delayed(clone(estimator).fit)(*many)])
    np.testing.assert_array_equal(answers(elsewhere, many[0]), expected)
    reseeded = estimator.set_params(random_state=1)
    assert not np.array_equal(fitted_answers(reseeded, *many), expected)


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


ORDINARY_FEATURES = {
    "frame": lambda X: pd.DataFrame(X).add_prefix("x"),
    "nullable frame": lambda X: pd.DataFrame(X).astype("Float64"),
    "list": lambda X: X.tolist(),
    "float32": lambda X: X.astype(np.float32),
    "big-endian": lambda X: X.astype(">f8"),
    "read-only": read_only,
    "Fortran": np.asfortranarray,
    "sparse": sparse.coo_array,
    "constant columns": lambda X: np.insert(X, [0, 3], [7.3, 0], axis=1),
    "mixed scales": lambda X: X * [1e-200, 1e-30, 1, 1e3, 1e30, 1e300],
    "offset": lambda X: X + 1024,
}


FOR_TABLES_ONLY = {"sparse", "constant columns", "mixed scales"}
UP_TO_THE_WRAPPED = FOR_TABLES_ONLY | {"float32", "offset"}
# Formulas use a feature's own zero, and a wavelet's coefficients include the mean.
KEEP_OFFSETS = (
    GeneticProgrammingClassifier,
    GeneticProgrammingRegressor,
    LiftingWaveletTransformer,
)


@pytest.mark.parametrize(
    ("estimator", "form"),
    [
        (estimator, form)
        for estimator in ESTIMATORS
        for form in ORDINARY_FEATURES
        if not (takes_images(estimator) and form in FOR_TABLES_ONLY)
        and not (wraps(estimator) and form in UP_TO_THE_WRAPPED)
        and not (isinstance(estimator, KEEP_OFFSETS) and form == "offset")
    ],
    ids=str,
)
def test_ordinary_features_give_the_clean_result(estimator, form):
    proba = fitted_answers(estimator, ORDINARY_FEATURES[form](X))
    np.testing.assert_allclose(proba, fitted_answers(estimator), atol=1e-6)


@pytest.mark.parametrize(
    "names", [["a", "b", "c"], [-5, 10, 11], [1.0, 2.0, 4.0], [False, True]], ids=str
)
@pytest.mark.parametrize("form", [list, pd.Series, pd.Categorical])
def test_any_labels_come_back(classifier, names, form):
    numbers, names = y % len(names), np.array(names)
    expected = names[clone(classifier).fit(X, numbers).predict(X)]
    predicted = classifier.fit(X, form(names[numbers])).predict(X)
    np.testing.assert_array_equal(predicted, expected)


@all_but(wraps)  # Folds follow the order of the rows.
def test_row_order_does_not_matter(estimator):
    order = np.argsort(y)
    proba = answers(clone(estimator).fit(X[order], y[order]), X)
    np.testing.assert_allclose(proba, fitted_answers(estimator), atol=1e-6)


# Six features have too few subsets for these two; see the selector's own tests.
without_selector = all_but(lambda e: isinstance(e, MetaheuristicFeatureSelector))


@without_selector
def test_history_and_budget(estimator):
    brief(estimator).set_params(max_evals=1234, n_iter_no_change=None).fit(X, y)
    history = pd.DataFrame(estimator.history_)
    assert (estimator.n_evals_, estimator.stop_reason_) == (1234, "max_evals")
    assert history["n_evals"].iloc[-1] == 1234
    assert history["best_score"].iloc[-1] == estimator.best_score_
    for column in ("n_evals", "best_score", "elapsed"):
        assert history[column].is_monotonic_increasing


@without_selector
@pytest.mark.parametrize("seconds", [0.2, 1e-15])
def test_max_time_returns_a_model(estimator, seconds):
    estimator.set_params(max_time=seconds, **ENDLESS).fit(X, y)
    assert estimator.stop_reason_ == "max_time"
    assert len(answers(estimator, X)) == len(y)


# Without cv nothing is held out, and the selector has a test of its own.
@all_but(lambda e: not hasattr(e, "cv") or hasattr(e, "transform"))
def test_groups_are_routed(estimator):
    class Recorder(type(estimator)):
        def fit(self, X, y, sample_weight=None, *, groups=None):
            assert len(groups) == len(y)
            return super().fit(X, y, groups=groups)

    with config_context(enable_metadata_routing=True):
        results = cross_validate(
            Recorder(**estimator.get_params(deep=False)),
            X,
            y,
            cv=GroupKFold(2),
            params={"groups": np.arange(len(y)) // 10},
            error_score="raise",
        )
    assert results["test_score"].min() > (0.6 if is_classifier(estimator) else 0.3)


class Hook(FitCallback):
    def __init__(self, action):
        self.action = action

    def setup(self, estimator, context):
        pass

    teardown = on_fit_task_begin = setup

    def on_fit_task_end(self, estimator, context):
        return self.action()


@pytest.mark.parametrize(
    "bad",
    [
        {"max_evals": 0},
        {"max_evals": 1.5},
        {"max_time": -1},
        {"max_time": float("nan")},
        {"n_iter_no_change": 0},
        {"n_jobs": 0},
        {"optimizer": "sgd"},
        {"random_state": "seed"},
    ],
    ids=str,
)
def test_bad_parameter_is_named_before_the_search(estimator, bad):
    ((name, value),) = bad.items()
    if not hasattr(estimator, name):  # Genetic programming has no optimizer.
        bad, name = {"selection": value}, "selection"
    estimator.set_params(**bad).set_callbacks(Hook(lambda: pytest.fail("searched")))
    with pytest.raises(ValueError, match=f"{name}.*{value!r}"):
        estimator.fit(X, y)
    with pytest.raises(NotFittedError):
        answers(estimator, X)


def test_failed_refit_keeps_the_old_model(estimator):
    before = answers(estimator.fit(X, y), X)
    estimator.set_callbacks(Hook(lambda: 1 / 0))
    with pytest.raises(ZeroDivisionError):
        estimator.fit(pd.DataFrame(X[:, :2], columns=["a", "b"]), y == 0)
    np.testing.assert_array_equal(answers(estimator, X), before)
    assert estimator.n_features_in_ == 6
    np.testing.assert_array_equal(getattr(estimator, "classes_", [0, 1, 2]), [0, 1, 2])


def test_callback_can_stop_the_fit(estimator):
    estimator.set_params(max_evals=3000).set_callbacks(Hook(lambda: True)).fit(X, y)
    assert estimator.stop_reason_ == "callback"
    assert len(estimator.history_["n_evals"]) == 1


def test_impossible_population_is_refused(estimator):
    estimator.set_params(**{population_key(estimator): 10**12})
    with pytest.raises(MemoryError, match="GiB"):
        estimator.fit(X, y)


def test_memory_does_not_grow_with_population_times_rows(estimator):
    data = make_classification(50_000, 4, random_state=0)

    def peak(size):
        if hasattr(estimator, "optimizer"):
            estimator.set_params(optimizer="de")
        estimator.set_params(**{population_key(estimator): size})
        brief(estimator).set_params(max_evals=1000).fit(X, y)
        tracemalloc.start()
        estimator.fit(*data)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    # A twin paints images that are many times the size of the table.
    for_images = peak(10) if isinstance(estimator, RowsAsImages) else 0
    assert peak(1000) - for_images < 50_000 * 1000 / 2


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_propagates_and_leaves_nothing_running(estimator):
    data = make_classification(20_000, 10, random_state=0)
    before = answers(estimator.fit(X, y), X)
    gc.collect()  # Python drops an interrupt that lands in a finaliser.
    threads = set(threading.enumerate())
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    # A pool of processes would rightly stay, with threads of its own.
    with pytest.raises(KeyboardInterrupt), parallel_config("threading"):
        estimator.set_params(n_jobs=2, max_time=20, **ENDLESS).fit(*data)
    timer.join()
    signal.signal(signal.SIGINT, handler)
    assert set(threading.enumerate()) <= threads
    np.testing.assert_array_equal(answers(estimator, X), before)


def test_pickle_is_plain_versioned_and_free_of_training_data(estimator):
    stored = pickle.dumps(estimator.fit(X, y))
    texts = [text for _, text, _ in pickletools.genops(stored) if isinstance(text, str)]
    modules = {
        t for t in texts if t.startswith(("skmeta", "numba", "sklearn", "keras"))
    }
    assert modules - {Real.__module__, GaussianNB.__module__, *SCORER_MODULES} <= {
        type(estimator).__module__
    }
    assert type(estimator).__module__ in texts
    larger = clone(estimator).fit(*make_classification(20_000, 6, random_state=0))
    assert len(pickle.dumps(larger)) < 2 * len(stored)
    restored = pickle.loads(stored)
    np.testing.assert_array_equal(answers(restored, X), answers(estimator, X))

    future = estimator.__getstate__() | {"_skmeta_format": 10**6}
    with pytest.raises(ValueError, match="Upgrade skmeta"):
        clone(estimator).__setstate__(future)


def test_no_global_side_effects(estimator, capfd, tmp_path, monkeypatch):
    def global_state():
        legacy = np.random.get_state()  # noqa: NPY002
        return pickle.dumps((legacy, random.getstate(), dict(os.environ), np.geterr()))

    monkeypatch.chdir(tmp_path)
    before = global_state()
    answers(estimator.fit(X, y), X)
    assert global_state() == before
    assert capfd.readouterr() == ("", "")
    assert not list(tmp_path.iterdir())


def test_verbose_shows_the_best_score(estimator, capfd):
    best = estimator.set_params(verbose=1).fit(X, y).history_["best_score"][-1]
    assert f"best score {best:.5f}" in capfd.readouterr().err
