"""Optuna, KerasTuner and random search, over any space and way of training.

Each calls ``train(params, state, start, stop)``, which trains from one checkpoint to
another and returns a loss and a new state, until ``has_time()`` is false.
"""

import contextlib
import tempfile

import optuna

from skmeta.optimize import Categorical, Integer


def suggest(trial, name, dimension):
    """Have Optuna draw from one of our dimensions."""
    if isinstance(dimension, Categorical):
        return trial.suggest_categorical(name, dimension.choices)
    draw = trial.suggest_int if isinstance(dimension, Integer) else trial.suggest_float
    return draw(name, dimension.low, dimension.high, log=dimension.log)


def _optuna(sampler, pruner, dimensions, train, checkpoints, has_time, first=None):
    def objective(trial):
        params = {name: suggest(trial, name, d) for name, d in dimensions.items()}
        state = None
        for start, stop in zip([0, *checkpoints], checkpoints, strict=False):
            loss, state = train(params, state, start, stop)
            trial.report(loss, stop)
            if trial.should_prune() or not has_time():
                raise optuna.TrialPruned
        return loss

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=sampler, pruner=pruner)
    if first:
        study.enqueue_trial(first)

    def stop_in_time(study, _):
        if not has_time():
            study.stop()

    study.optimize(objective, n_jobs=2, callbacks=[stop_in_time])


def tpe(dimensions, train, checkpoints, has_time, seed, first=None):
    """Search by Optuna's TPE, with its median pruner."""
    sampler = optuna.samplers.TPESampler(seed=seed)
    pruner = optuna.pruners.MedianPruner()
    _optuna(sampler, pruner, dimensions, train, checkpoints, has_time, first)


def random(dimensions, train, checkpoints, has_time, seed):
    """Search at random, training every candidate to the end."""
    sampler, pruner = optuna.samplers.RandomSampler(seed), optuna.pruners.NopPruner()
    _optuna(sampler, pruner, dimensions, train, checkpoints[-1:], has_time)


class _OutOfTime(BaseException):
    """Passes KerasTuner's handling of failed trials."""


def hyperband(dimensions, train, checkpoints, has_time, seed, first=None):
    """Search by KerasTuner's Hyperband, which has no use for a first candidate."""
    import keras_tuner  # It loads TensorFlow, which the other peers do not need.

    space, states = keras_tuner.HyperParameters(), {}
    for name, dimension in dimensions.items():
        if isinstance(dimension, Categorical):
            space.Choice(name, list(dimension.choices))
        else:
            kind = space.Int if isinstance(dimension, Integer) else space.Float
            sampling = "log" if dimension.log else "linear"
            kind(name, dimension.low, dimension.high, sampling=sampling)

    class Tuner(keras_tuner.Hyperband):
        def run_trial(self, trial):
            if not has_time():
                raise _OutOfTime
            values = trial.hyperparameters.values
            loss, states[trial.trial_id] = train(
                {name: values[name] for name in dimensions},
                states.pop(values.get("tuner/trial_id"), None),
                values["tuner/initial_epoch"],
                values["tuner/epochs"],
            )
            return float(loss)

    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(_OutOfTime):
        tuner = Tuner(
            hyperparameters=space,
            max_epochs=checkpoints[-1],
            hyperband_iterations=1000,
            seed=seed,
            directory=folder,
        )
        tuner.oracle.verbose = 0
        tuner.search()
