"""The CNN's trials per minute, its memory, and the time of each call."""

import time

import psutil
from joblib.externals.loky import get_reusable_executor
from sklearn.callback import FitCallback
from sklearn.datasets import load_digits

from benchmarks._data import split, split_images
from benchmarks._report import best_seconds, in_new_process, seconds, table
from skmeta import GWOTunedCNNClassifier

N_CANDIDATES = 40


def _our_trials(X, y, n_jobs):
    import keras

    model = GWOTunedCNNClassifier.as_published(
        max_evals=N_CANDIDATES, final_epochs=0, n_jobs=n_jobs, random_state=0
    )
    backend = f"Keras {keras.__version__} on {keras.backend.backend()}."
    duration = seconds(model.fit, X, y)
    get_reusable_executor().shutdown()  # Or this process would wait for idle workers.
    return duration, model.cv_results_["params"], backend


def _plain_trials(X, y, candidates, steps_per_execution):
    from sklearn.model_selection import train_test_split

    from benchmarks import _plain_keras as plain

    X, X_held, y, y_held = train_test_split(plain.prepare(X)(X), y, test_size=0.2)
    started = time.perf_counter()
    for params in candidates:
        model = plain.build(params, X.shape[1:], 2, steps_per_execution)
        model.fit(X, y, params["batch_size"], 5, verbose=0)
        plain.accuracy(model, X_held, y_held)
    return time.perf_counter() - started


class _MemoryLog(FitCallback):
    def setup(self, estimator, context):
        self.megabytes = []

    def on_fit_task_end(self, estimator, context):
        self.megabytes.append(psutil.Process().memory_info().rss / 1e6)

    def teardown(self, estimator, context):
        pass

    on_fit_task_begin = teardown


def _memory(X, y):
    log = _MemoryLog()
    model = GWOTunedCNNClassifier.as_published(
        optimizer__population_size=20, max_evals=200, epochs=0.5, final_epochs=0
    )
    model.set_params(random_state=0).set_callbacks(log).fit(X, y)
    return log.megabytes[0], log.megabytes[-1]


def _calls(name, X, X_test, y, y_test):
    model = GWOTunedCNNClassifier(random_state=0)
    fit = seconds(model.fit, X, y)
    return {
        "With no arguments": name,
        "First fit, s": f"{fit:.0f}",
        "Accuracy, %": f"{100 * model.score(X_test, y_test):.1f}",
        "Predict one image, ms": f"{1e3 * best_seconds(model.predict, X[:1]):.1f}",
        "Images per second": f"{len(X) / best_seconds(model.predict, X):,.0f}",
    }


def run(folder):
    """Return the tables."""
    skin = X, _, y, _ = split_images("skin28", folder, 0)
    alone, candidates, backend = in_new_process(_our_trials, X, y, None)
    times = {
        "skmeta": alone,
        "skmeta, `n_jobs=2`": in_new_process(_our_trials, X, y, 2)[0],
        "Plain Keras": in_new_process(_plain_trials, X, y, candidates, 1),
    }
    if "tensorflow" in backend:  # It slows the other backends down.
        times["Plain Keras, `steps_per_execution=32`"] = in_new_process(
            _plain_trials, X, y, candidates, 32
        )
    fastest_peer = min(list(times.values())[2:])
    rates = [
        {
            "Loop": name,
            "Trials per minute": f"{60 * N_CANDIDATES / duration:.1f}",
            "Against the faster plain loop": f"{fastest_peer / duration:.2f}x",
        }
        for name, duration in times.items()
    ]
    early, late = in_new_process(_memory, X, y)
    digits = load_digits()
    tiny = split(digits.images[:429], digits.target[:429], 0)
    calls = [
        in_new_process(_calls, "skin28", *skin),
        in_new_process(_calls, "300 digits of 8 x 8", *tiny),
    ]
    return (
        f"{table(rates)}\n\n{table(calls)}\n\nThe process holds {early:,.0f} MB after "
        f"20 trials, and {late:,.0f} MB after 200. {backend}"
    )
