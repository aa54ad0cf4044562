"""Running minimisers on the CEC 2013 functions, by the competition's rules."""

import contextlib

import numpy as np
import pygmo
from joblib import Parallel, delayed
from scipy.stats import rankdata

from skmeta.optimize import minimize

# The paper's ten functions, in the order of its tables.
NAMES = {
    4: "Discus",
    5: "Different powers",
    6: "Rosenbrock",
    14: "Schwefel",
    8: "Ackley",
    10: "Griewank",
    16: "Katsuura",
    18: "Lunacek",
    9: "Weierstrass",
    11: "Rastrigin",
}
SOLVED = 1e-8


class _Done(BaseException):
    """Ends a run. A minimiser might take an Exception for a failed point."""


class Task:
    """One function, which keeps the score and ends a run when solved or spent."""

    def __init__(self, number, n_dims):
        self.problem = pygmo.problem(pygmo.cec2013(number, n_dims))
        self.optimum = 100 * (number - 15 if number < 15 else number - 14)
        self.bounds = [(-100, 100)] * n_dims
        self.budget = self._left = 10_000 * n_dims
        self.error = np.inf

    def __call__(self, points):
        """Return the value of each row."""
        fitness = self.problem.fitness
        values = np.concatenate([fitness(point) for point in points[: self._left]])
        self._left -= len(values)
        self.error = min(self.error, values.min() - self.optimum)
        if self._left == 0 or self.error < SOLVED:
            raise _Done
        return values


def ours(optimizer):
    """Return a solver that runs one of skmeta's optimisers."""
    return lambda task, seed: minimize(
        task,
        task.bounds,
        optimizer=optimizer,
        max_evals=task.budget,
        vectorized=True,
        random_state=seed,
    )


def _error(solver, number, n_dims, seed):
    task = Task(number, n_dims)
    with contextlib.suppress(_Done):
        solver(task, seed)
    return 0.0 if task.error < SOLVED else task.error


def errors(solvers, numbers, n_dims, n_runs):
    """Return, by solver, the final errors with shape (n_functions, n_runs)."""
    return {
        name: np.reshape(
            Parallel(-1)(
                delayed(_error)(solver, number, n_dims, seed)
                for number in numbers
                for seed in range(n_runs)
            ),
            (len(numbers), n_runs),
        )
        for name, solver in solvers.items()
    }


def ranked_rows(results, labels):
    """Return a row of mean errors per function, and a last row of mean ranks."""
    means = np.transpose([runs.mean(axis=1) for runs in results.values()])
    rows = [
        {"Function": label} | {n: f"{m:.4g}" for n, m in zip(results, row, strict=True)}
        for label, row in zip(labels, means, strict=True)
    ]
    ranks = zip(results, rankdata(means, axis=1).mean(axis=0), strict=True)
    return [
        *rows,
        {"Function": "**Mean rank**"} | {n: f"**{r:.2f}**" for n, r in ranks},
    ]
