"""MetaheuristicSearchCV beside Optuna, random search and sklearn-genetic-opt."""

import itertools
import random
import time

import numpy as np
import optuna
from scipy import stats
from sklearn import clone
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import (
    RandomizedSearchCV,
    StratifiedKFold,
    cross_val_score,
    train_test_split,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn_genetic import GASearchCV, callbacks
from sklearn_genetic import space as genes

from benchmarks._data import PAPER_SETS, load
from benchmarks._report import table, versions
from benchmarks._tuners import suggest
from skmeta import MetaheuristicSearchCV
from skmeta.optimize import Categorical, Integer, Real

N_SEEDS, CV = 5, StratifiedKFold(5)
MODELS = {
    "SVC": (
        SVC(),
        {"C": Real(0.01, 300, log=True), "gamma": Real(1e-4, 10, log=True)},
    ),
    "Pipeline": (
        make_pipeline(PCA(), KNeighborsClassifier()),
        {
            "pca__n_components": Integer(1, 5),
            "pca__whiten": Categorical([False, True]),
            "kneighborsclassifier__n_neighbors": Integer(1, 60),
            "kneighborsclassifier__weights": Categorical(["uniform", "distance"]),
            "kneighborsclassifier__p": Integer(1, 2),
        },
    ),
    "Boosting": (
        HistGradientBoostingClassifier(max_iter=30, max_bins=63, random_state=0),
        {
            "learning_rate": Real(0.01, 1, log=True),
            "max_leaf_nodes": Integer(2, 32),
            "min_samples_leaf": Integer(2, 60),
            "l2_regularization": Real(1e-3, 30, log=True),
            "max_features": Real(0.2, 1),
        },
    ),
}


def _tpe(model, space, X, y, seed):
    def objective(trial):
        params = {name: suggest(trial, name, d) for name, d in space.items()}
        candidate = clone(model).set_params(**params)
        return cross_val_score(candidate, X, y, cv=CV, n_jobs=2).mean()

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=seed)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.optimize(objective, 100)
    return study.best_params


def _ours(model, space, X, y, seed, seconds):
    search = MetaheuristicSearchCV(
        model, space, cv=CV, max_time=seconds, refit=False, n_jobs=2, random_state=seed
    )
    return search.fit(X, y).best_params_


def _random(model, space, X, y, seed, seconds):
    def distribution(d):
        if isinstance(d, Categorical):
            return list(d.choices)
        if isinstance(d, Integer):
            return stats.randint(d.low, d.high + 1)
        return (
            stats.loguniform(d.low, d.high)
            if d.log
            else stats.uniform(d.low, d.high - d.low)
        )

    space = {name: distribution(d) for name, d in space.items()}
    state, ends, rounds = np.random.RandomState(seed), time.time() + seconds, []
    while time.time() < ends:  # It has no time limit of its own.
        search = RandomizedSearchCV(
            model, space, n_iter=20, cv=CV, refit=False, n_jobs=2, random_state=state
        )
        rounds.append(search.fit(X, y))
    return max(rounds, key=lambda search: search.best_score_).best_params_


def _genetic(model, space, X, y, seed, seconds):
    def gene(d):
        if isinstance(d, Categorical):
            return genes.Categorical(list(d.choices))
        if isinstance(d, Integer):
            return genes.Integer(d.low, d.high)
        return genes.Continuous(d.low, d.high, "log-uniform" if d.log else "uniform")

    search = GASearchCV(
        model,
        cv=CV,
        param_grid={name: gene(d) for name, d in space.items()},
        population_size=10,
        generations=1000,
        n_jobs=2,
        verbose=False,
    )
    random.seed(seed)  # It draws from the global generator.
    return search.fit(X, y, callbacks=callbacks.TimerStopping(seconds)).best_params_


def _one_seed(model, space, X, y, seed):
    """Return each method's cross-validated score, test score and seconds."""
    X, X_test, y, y_test = train_test_split(
        X, y, train_size=500, test_size=3000, stratify=y, random_state=100 + seed
    )
    scaler = StandardScaler().fit(X)
    X, X_test = scaler.transform(X), scaler.transform(X_test)

    def measure(tune, *args):
        started = time.perf_counter()
        best = clone(model).set_params(**tune(model, space, X, y, seed, *args))
        seconds = time.perf_counter() - started
        score = cross_val_score(best, X, y, cv=CV).mean()
        return 100 * score, 100 * best.fit(X, y).score(X_test, y_test), seconds

    cross_val_score(model, X, y, n_jobs=2)  # Starts the workers for everyone.
    tpe = measure(_tpe)
    return {
        "skmeta": measure(_ours, tpe[2]),
        "skmeta, half the time": measure(_ours, tpe[2] / 2),
        "Optuna TPE": tpe,
        "RandomizedSearchCV": measure(_random, tpe[2]),
        "sklearn-genetic-opt": measure(_genetic, tpe[2]),
    }


def run(folder):
    """Return the table."""
    tasks = {}
    for kind, name in itertools.product(MODELS, PAPER_SETS):
        data = load(name, folder)
        seeds = [_one_seed(*MODELS[kind], *data, seed) for seed in range(N_SEEDS)]
        tasks[f"{kind}, {name}"] = {
            m: np.mean([s[m] for s in seeds], 0) for m in seeds[0]
        }
    rows = []
    for method in seeds[0]:
        score, test, seconds = np.mean([task[method] for task in tasks.values()], 0)
        rows.append(
            {"Cross-validated accuracy, %": method}
            | {name: f"{task[method][0]:.2f}" for name, task in tasks.items()}
            | {
                "Mean": f"{score:.2f}",
                "Test": f"{test:.2f}",
                "Seconds": f"{seconds:.1f}",
            }
        )
    return f"{table(rows)}\n\n{versions('optuna', 'sklearn-genetic-opt')}"
