"""``auto`` beside other libraries, on all 28 CEC 2013 functions."""

import warnings

import cma
import numpy as np
import pygmo
from scipy.optimize import differential_evolution

from benchmarks._cec import errors, ours, ranked_rows
from benchmarks._report import table, versions


def _scipy(task, seed, **settings):
    rng = np.random.default_rng(seed)
    while True:  # Start again whenever the population has collapsed.
        differential_evolution(
            lambda columns: task(columns.T),
            task.bounds,
            maxiter=task.budget,
            tol=0,
            atol=1e-10,
            polish=False,
            vectorized=True,
            updating="deferred",
            rng=rng,
            **settings,
        )


def _sade(task, seed, size=50, **settings):
    population = pygmo.population(task.problem, size, seed=seed)
    sade = pygmo.sade(task.budget // size - 1, ftol=0, xtol=0, seed=seed, **settings)
    task.error = pygmo.algorithm(sade).evolve(population).champion_f[0] - task.optimum


def _cma(task, seed):
    rng = np.random.default_rng(seed)
    with warnings.catch_warnings(action="ignore"):
        cma.fmin2(
            None,
            lambda: rng.uniform(-80, 80, len(task.bounds)),
            40,
            {"bounds": [-100, 100], "seed": seed + 1, "verbose": -9},
            restarts=100,
            bipop=True,
            parallel_objective=lambda points: task(np.array(points)).tolist(),
        )


def run(_folder):
    """Return the table."""
    solvers = {
        "`auto`": ours("auto"),
        "SciPy's DE": _scipy,
        "`pygmo.sade`": _sade,
        "`cma`": _cma,
    }
    numbers = range(1, 29)
    rows = ranked_rows(errors(solvers, numbers, 10, 5), [f"F{k}" for k in numbers])
    return f"{table(rows)}\n\n{versions('scipy', 'pygmo', 'cma')}"
