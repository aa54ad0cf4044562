"""A killed search resumes from its memory, which never serves stale scores."""

import multiprocessing
import os
import signal

import pytest
from probes import Fatal
from sklearn.datasets import make_classification
from sklearn.metrics import accuracy_score

from skmeta import MetaheuristicFeatureSelector, MetaheuristicSearchCV
from skmeta.optimize import Real

X, y = make_classification(100, 12, random_state=0)


@pytest.fixture(params=["search", "selector"])
def model(request, tmp_path):
    common = {"max_evals": 60, "memory": tmp_path / "memory", "random_state": 0}
    if request.param == "selector":
        return MetaheuristicFeatureSelector(Fatal(tmp_path), **common)
    space = {"var_smoothing": Real(1e-3, 1e3, log=True)}
    return MetaheuristicSearchCV(Fatal(tmp_path), space, refit=False, **common)


def fit_and_count(model, X=X, y=y):
    (counter := model.estimator.folder / "fits").write_text("")
    model.fit(X, y)
    winner = getattr(model, "best_params_", None) or model.support_.tolist()
    return (winner, model.history_["best_score"].tolist()), len(counter.read_text())


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_killed_run_resumes_exactly(model, tmp_path):
    (tmp_path / "die at 50").touch()
    process = multiprocessing.get_context("spawn").Process(
        target=model.fit, args=(X, y)
    )
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL
    (tmp_path / "die at 50").unlink()
    resumed, n_resumed = fit_and_count(model)
    whole, n_whole = fit_and_count(model.set_params(memory=None))
    assert (resumed, n_resumed) == (whole, n_whole - 49)


def test_changes_are_noticed(model):
    model.set_params(max_evals=2, racing=False)
    assert [fit_and_count(model)[1] for _ in "12"] == [10, 0]
    assert fit_and_count(model, X + 1e-9)[1] == fit_and_count(model, X, 1 - y)[1] == 10
    assert fit_and_count(model.set_params(cv=4))[1] == 8
    assert fit_and_count(model.set_params(estimator__priors=[0.4, 0.6]))[1] == 8
    model.set_params(scoring=lambda m, X, y: accuracy_score(y, m.predict(X)))
    assert fit_and_count(model)[1] == 8
    model.set_params(scoring=lambda m, X, y: -accuracy_score(y, m.predict(X)))
    assert [fit_and_count(model)[1] for _ in "12"] == [8, 0]
