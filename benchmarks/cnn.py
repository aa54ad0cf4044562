"""GWOTunedCNNClassifier beside Optuna, KerasTuner and random search.

The whole takes over two hours, so each run's result is added to ``cnn_runs.csv`` as it
ends, and only missing runs are made. Delete the file, or some rows, to measure again.
"""

import itertools
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks._data import split_images
from benchmarks._random_search import RandomSearch
from benchmarks._report import in_new_process, table, versions
from skmeta import GWOTunedCNNClassifier
from skmeta._search import ParameterSpace, Trial, Trials

RUNS = Path(__file__).with_name("cnn_runs.csv")
SETS, SEEDS = ["skin28", "fashion10k", "mnist5k"], range(3)
N_STAGES = {1: 1, 3: 2, 9: 3}  # By the ninths of a whole trial.
TUNERS = {"tpe": "Optuna TPE", "hyperband": "KerasTuner Hyperband", "random": "Random"}
METHODS = {
    "skmeta": "skmeta, 90 s",
    **{f"paper {k}": f"{name}, the paper's space, 180 s" for k, name in TUNERS.items()},
    **{
        f"ours {k}": f"{name}, our space and training, 90 s"
        for k, name in TUNERS.items()
    },
}


def _on_the_papers_space(tune, X, X_test, y, y_test, seed):
    """Search for 180 s in plain Keras; the winner's training comes on top."""
    import keras
    from sklearn.model_selection import train_test_split

    from benchmarks import _plain_keras as plain

    keras.utils.set_random_seed(seed)
    prepare, n_classes = plain.prepare(X), y.max() + 1
    X_fit, X_held, y_fit, y_held = train_test_split(
        prepare(X), y, test_size=0.2, stratify=y, random_state=seed
    )
    results, best_weights, ends = [], [], time.time() + 180

    def fit(params, model, X, y, epochs):
        model = model or plain.build(params, X.shape[1:], n_classes, 32)
        model.fit(X, y, params["batch_size"], epochs, verbose=0)
        return model

    def train(params, model, start, stop):
        model = fit(params, model, X_fit, y_fit, stop - start)
        error = 1 - plain.accuracy(model, X_held, y_held)
        result = (-stop, error, len(results), params)
        if result < min(results, default=(0,)):
            best_weights[:] = model.get_weights()
        results.append(result)
        return error, model

    space = ParameterSpace(GWOTunedCNNClassifier.as_published().search_space)
    tune(space.dimensions, train, [1, 2, 3, 4, 5], lambda: time.time() < ends, seed)
    order = np.random.default_rng(seed).permutation(len(y))
    winner = fit(min(results)[-1], None, prepare(X[order]), y[order], 5)
    n_trials = len({str(result[-1]) for result in results})
    retrained = plain.accuracy(winner, prepare(X_test), y_test)
    # Training at this rate can collapse, so the peer gets the better of its two models.
    winner.set_weights(best_weights)
    return max(retrained, plain.accuracy(winner, prepare(X_test), y_test)), n_trials


def _on_our_space(tune, X, X_test, y, y_test, seed):
    """Put a peer in the place of the wolves and their race, and keep all else."""
    from skmeta.cnn._fitting import Fit
    from skmeta.cnn._flips import settle_flips

    trials = {}

    def search(fit, groups, cache):
        trainer, final = fit.trainers(groups)
        stages = trainer.stages
        with fit.workers([]) as workers:
            pilots = Trials(trainer, 3, workers.map, lambda: True)
            space = settle_flips(fit.space, pilots, trainer, workers)
        first = trials["first"] = pilots.best[0]

        def train(params, weights, start, stop):
            if params == first.candidate:
                return first.losses[N_STAGES[stop] - 1], None
            started = time.perf_counter()
            lengths = dict.fromkeys(range(9), sum(stages) * (stop - start) / 9)
            loss, weights, complete = replace(trainer, stages=lengths)(
                params, start, weights
            )
            trial = trials.setdefault(str(params), Trial(params, 0))
            trial.seconds += time.perf_counter() - started
            if complete and np.isfinite(loss):
                trial.losses, trial.model = [loss] * N_STAGES[stop], weights
            return loss, weights

        def has_time():
            return not trainer.deadline.passed

        tune(space.dimensions, train, list(N_STAGES), has_time, seed, first.candidate)
        ranked = [trial for trial in trials.values() if trial.losses]
        ranked.sort(key=lambda trial: (-len(trial.losses), trial.loss))
        with fit.workers([]) as workers:
            return {"_members": final.members(ranked[:3], 3, stages, workers, 0)}

    Fit.search_hyperparameters = search
    model = GWOTunedCNNClassifier(max_time=90, random_state=seed).fit(X, y)
    return model.score(X_test, y_test), len(trials) + 2  # With the other flips.


def _measure(method, name, folder, seed):
    X, X_test, y, y_test = data = split_images(name, folder, seed)
    if method in ("skmeta", "ours random"):
        model = GWOTunedCNNClassifier(max_time=90, random_state=seed)
        if method != "skmeta":
            import keras  # noqa: F401 - loading it counts against skmeta alone.

            model.set_params(optimizer=RandomSearch(8), max_evals=1000)
        started = time.perf_counter()
        model.fit(X, y)
        seconds = time.perf_counter() - started
        return model.score(X_test, y_test), model.n_evals_, seconds

    from benchmarks import _tuners

    space, tuner = method.split()
    run_on = _on_the_papers_space if space == "paper" else _on_our_space
    started = time.perf_counter()
    return *run_on(getattr(_tuners, tuner), *data, seed), time.perf_counter() - started


def report():
    """Return the table of the runs that have been made."""
    runs, rows = pd.read_csv(RUNS), []
    for method, label in METHODS.items():
        own = runs[runs.method == method]
        if own.empty:
            continue
        means = own.groupby("set").accuracy.mean()
        counts = own.groupby("set").size().reindex(SETS, fill_value=0)
        rows.append(
            {"Test accuracy, %": label}
            | {name: f"{means.get(name, np.nan):.2f}" for name in SETS}
            | {
                "Seeds": ", ".join(map(str, counts.unique())),
                "Trials": f"{own.trials.mean():.0f}",
                "Longest fit, s": f"{own.seconds.max():.1f}",
            }
        )
    return (
        f"{table(rows)}\n\n{versions('keras', 'tensorflow', 'optuna', 'keras-tuner')}"
    )


def run(folder):
    """Make the missing runs, and return the table."""
    if not RUNS.exists():
        RUNS.write_text("method,set,seed,accuracy,trials,seconds\n")
    done = set(pd.read_csv(RUNS).iloc[:, :3].itertuples(index=False, name=None))
    for seed, name, method in itertools.product(SEEDS, SETS, METHODS):
        if (method, name, seed) not in done:
            record(method, name, folder, seed)
    return report()


def record(method, name, folder, seed):
    """Make one run, and store its result."""
    accuracy, n_trials, seconds = in_new_process(_measure, method, name, folder, seed)
    with RUNS.open("a") as file:
        print(
            method,
            name,
            seed,
            f"{100 * accuracy:.2f}",
            n_trials,
            f"{seconds:.1f}",
            sep=",",
            file=file,
        )
