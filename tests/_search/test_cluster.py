"""Searches on a real Dask cluster of two worker processes, on loopback."""

import os
from collections import Counter

import pytest
from distributed import Client, LocalCluster
from joblib import parallel_config
from numpy.testing import assert_array_equal
from probes import CountedLabels, Fatal
from sklearn.base import clone
from sklearn.datasets import load_digits, make_classification
from sklearn.naive_bayes import GaussianNB

import skmeta
from skmeta.optimize import Real

X, y = make_classification(200, 10, random_state=0)
SPACE = {"var_smoothing": Real(1e-3, 1e3, log=True)}
FEW = {"max_evals": 56, "random_state": 0}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def n_tasks_run(client):
    return sum(
        client.run(lambda dask_worker: dask_worker.state.executed_count).values()
    )


@pytest.mark.parametrize(
    "model",
    [
        skmeta.MetaheuristicSearchCV(GaussianNB(), SPACE, **FEW),
        skmeta.MetaheuristicFeatureSelector(GaussianNB(), **FEW),
        skmeta.CobraStructuredANN(weight_max_evals=100, final_max_evals=300, **FEW),
    ],
    ids=lambda model: type(model).__name__,
)
def test_results_equal_local_ones(client, model):
    before = n_tasks_run(client)
    with parallel_config(backend="dask"):
        remote = clone(model).fit(X, y)
    assert n_tasks_run(client) > before
    local = clone(model).fit(X, y)
    assert_array_equal(remote.history_["best_score"], local.history_["best_score"])
    method = "transform" if hasattr(local, "transform") else "predict_proba"
    assert_array_equal(getattr(remote, method)(X), getattr(local, method)(X))


def test_compare_with_a_search_inside(client):
    models = {"tuned": skmeta.MetaheuristicSearchCV(GaussianNB(), SPACE, max_evals=4)}
    with parallel_config(backend="dask"):
        remote = skmeta.compare(models, X, y, cv=3)
    local = skmeta.compare(models, X, y, cv=3)
    assert_array_equal(list(remote.scores.values()), list(local.scores.values()))


def test_data_arrives_once_and_is_freed(client, tmp_path):
    labels = CountedLabels(y, tmp_path / "arrivals")
    with parallel_config(backend="dask"):
        skmeta.MetaheuristicSearchCV(GaussianNB(), SPACE, **FEW).fit(X, labels)
    arrivals = Counter(map(int, labels.path.read_text().split()))
    assert arrivals == dict.fromkeys(client.run(os.getpid).values(), 1)
    plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
    assert "skmeta" not in str(plugins)


def test_killed_worker_loses_nothing(client, tmp_path):
    model = skmeta.MetaheuristicSearchCV(Fatal(tmp_path), SPACE, **FEW)
    workers = set(client.run(os.getpid).values())
    (tmp_path / "die at 30").touch()
    with parallel_config(backend="dask"):
        remote = clone(model).fit(X, y).cv_results_
    client.wait_for_workers(2)
    assert len(workers - set(client.run(os.getpid).values())) == 1
    assert_array_equal(
        remote["mean_test_score"], model.fit(X, y).cv_results_["mean_test_score"]
    )


def test_cnn(client):
    digits, before = load_digits(), n_tasks_run(client)
    model = skmeta.GWOTunedCNNClassifier(
        {"flips": "none"}, max_evals=2, epochs=1, final_epochs=4, random_state=0
    )
    with parallel_config(backend="dask"):
        model.fit(digits.images, digits.target)
    assert n_tasks_run(client) > before
    assert model.score(digits.images, digits.target) > 0.8
