"""Genetic programming beside tuned gplearn and pyoperon, and on known formulas."""

import time

import numpy as np
from gplearn.genetic import SymbolicClassifier, SymbolicRegressor
from pyoperon.sklearn import SymbolicRegressor as Operon
from sklearn.datasets import load_diabetes, make_friedman1
from sklearn.metrics import r2_score
from sklearn.preprocessing import StandardScaler

from benchmarks._data import load, split
from benchmarks._report import seconds, table, versions
from skmeta import GeneticProgrammingClassifier, GeneticProgrammingRegressor

N_SEEDS, PEER_SECONDS = 3, 30
FUNCTIONS = "add sub mul div sqrt log abs neg inv max min".split()  # noqa: SIM905


def _ours(X, y, X_test, seed):
    kind = (
        GeneticProgrammingRegressor
        if y.dtype.kind == "f"
        else GeneticProgrammingClassifier
    )
    model = kind(n_jobs=2, random_state=seed).fit(X, y)
    return model.predict(X_test), model.n_nodes_


def _gplearn(X, y, X_test, seed):
    options = {"metric": "mse"} if y.dtype.kind == "f" else {}
    model = (SymbolicRegressor if options else SymbolicClassifier)(
        function_set=FUNCTIONS,
        parsimony_coefficient=1e-4,
        warm_start=True,
        low_memory=True,
        generations=0,
        n_jobs=2,
        random_state=seed,
        **options,
    )
    ends = time.perf_counter() + PEER_SECONDS
    while time.perf_counter() < ends:  # It has no time limit of its own.
        model.set_params(generations=model.generations + 1).fit(X, y)
    return model.predict(X_test), model._program.length_


def _operon(X, y, X_test, seed):
    """Regress, which is all it does, and round the predictions for classes."""
    model = Operon(
        allowed_symbols="add,sub,mul,div,square,sqrtabs,logabs,exp,sin,abs,constant,variable",
        max_length=30,
        objectives=["r2", "length"],
        optimizer_iterations=2,
        uncertainty=[0.5 * y.std()],
        max_evaluations=10**9,
        generations=10**5,
        max_time=5,
        n_threads=2,
        random_state=seed,
    ).fit(np.asfortranarray(X), y.astype(float))
    values = np.nan_to_num(model.predict(np.asfortranarray(X_test)))
    return values if y.dtype.kind == "f" else values > 0.5, model.stats_[
        "model_complexity"
    ]


def _measure(method, X, y, seed):
    X, X_test, y, y_test = split(X, y, seed)
    scaler, regress = StandardScaler().fit(X), y.dtype.kind == "f"
    if regress:  # gplearn's constants lie between -1 and 1.
        y, y_test = ((part - y.mean()) / y.std() for part in (y, y_test))
    started = time.perf_counter()
    predicted, n_nodes = method(scaler.transform(X), y, scaler.transform(X_test), seed)
    elapsed = time.perf_counter() - started
    score = r2_score(y_test, predicted) if regress else np.mean(predicted == y_test)
    return 100 * score, n_nodes, elapsed


def _recoveries():
    bits, same = [[0, 0], [0, 1], [1, 0], [1, 1]], [1, 0, 0, 1]
    n_xnor = n_quartic = 0
    for seed in range(10):
        model = GeneticProgrammingClassifier(random_state=seed).fit(bits, same)
        n_xnor += model.score(bits, same) == 1
        x = np.random.default_rng(seed).uniform(-1, 1, (1020, 1))
        y = np.polyval([1, 1, 1, 1, 0], x[:, 0])
        model = GeneticProgrammingRegressor(random_state=seed).fit(x[:20], y[:20])
        n_quartic += model.score(x[20:], y[20:]) > 0.9999
    return (
        f"Of ten seeds, {n_xnor} learn XNOR exactly, and {n_quartic} learn "
        "x⁴ + x³ + x² + x from 20 points to a test R² above 0.9999."
    )


def run(folder):
    """Return the table."""
    recoveries = _recoveries()  # This also compiles the kernels.
    seconds(SymbolicRegressor(generations=1, n_jobs=2).fit, np.eye(3), np.ones(3))
    sets = {
        "Phoneme": load("Phoneme", folder),
        "MAGIC": load("MAGIC", folder),
        "Diabetes": load_diabetes(return_X_y=True),
        "Friedman 1": make_friedman1(2000, noise=1.0, random_state=0),
    }
    rows = []
    for name, method in {
        "skmeta": _ours,
        "gplearn": _gplearn,
        "pyoperon": _operon,
    }.items():
        row = {"Test accuracy or R², % (nodes; seconds)": name}
        for title, data in sets.items():
            runs = [_measure(method, *data, seed) for seed in range(N_SEEDS)]
            row[title] = "{:.1f} ({:.0f}; {:.1f})".format(*np.mean(runs, axis=0))
        rows.append(row)
    return f"{table(rows)}\n\n{recoveries} {versions('gplearn', 'pyoperon')}"
