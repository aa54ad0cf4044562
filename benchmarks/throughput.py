"""Evaluations per second through a whole fit."""

import statistics

from metaperceptron import MhaMlpClassifier
from sklearn.preprocessing import StandardScaler

from benchmarks._data import PAPER_SETS, load, split
from benchmarks._losses import Case
from benchmarks._report import seconds, table, versions
from skmeta import MetaheuristicMLPClassifier


def _skmeta(X, y, n_jobs):
    """Return the median evaluations per second of five fits, and the last model."""
    rates = []
    for seed in range(5):
        model = MetaheuristicMLPClassifier(
            optimizer="de_pso", n_jobs=n_jobs, random_state=seed
        )
        duration = seconds(model.fit, X, y)
        rates.append(model.n_evals_ / duration)
    return statistics.median(rates), model


def _metaperceptron(X, y):
    """Return its evaluations per second, and the model."""
    model = MhaMlpClassifier(
        hidden_layers=(15,),
        act_names="Sigmoid",
        dropout_rates=None,
        optim="OriginalDE",
        optim_params={"epoch": 199, "pop_size": 50},
        obj_name="AS",
        lb=-5.0,
        ub=5.0,
        verbose=False,
    )
    duration = seconds(model.fit, X, y)
    return model.optimizer.nfe_counter / duration, model


def run(folder):
    """Return the table."""
    columns = {}
    for name in PAPER_SETS:
        X, X_test, y, y_test = split(*load(name, folder), seed=0)
        scaler = StandardScaler().fit(X)
        X, X_test = scaler.transform(X), scaler.transform(X_test)
        case = Case(X, y, (15,), 150)
        ours, model = _skmeta(X, y, n_jobs=2)
        jax_seconds, jax_form = case.time_jax()
        ours_alone, _ = _skmeta(X, y, n_jobs=1)
        theirs, peer = _metaperceptron(X, y)
        columns[name] = {
            "skmeta, through `fit`": f"{ours:,.0f}",
            "JAX, the loss alone": f"{1 / jax_seconds:,.0f} ({jax_form})",
            "MetaPerceptron, through `fit`": f"{theirs:,.0f}",
            "Speed-up over JAX": f"{ours * jax_seconds:.1f}x",
            "Speed-up over MetaPerceptron": f"{ours / theirs:.0f}x",
            "Two threads over one, through `fit`": f"{ours / ours_alone:.2f}x",
            "Two threads over one, the loss alone": (
                f"{case.time_skmeta(1) / case.time_skmeta(2):.2f}x"
            ),
            "Test accuracy: skmeta, MetaPerceptron, commonest class": (
                f"{model.score(X_test, y_test):.1%}, "
                f"{(peer.predict(X_test) == y_test).mean():.1%}, "
                f"{max(y_test.mean(), 1 - y_test.mean()):.1%}"
            ),
        }
    rows = [
        {"": label} | {name: column[label] for name, column in columns.items()}
        for label in columns["MAGIC"]
    ]
    return f"{table(rows)}\n\n{versions('numba', 'jax', 'metaperceptron')}"
