"""Scoring populations of programs on fixed rows."""

import threading
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn.utils import gen_batches

from skmeta._search import size_front
from skmeta._utils.arrays import Floats, Floats32, Integers
from skmeta._utils.simd import aligned_zeros
from skmeta._utils.threads import Threads
from skmeta.symbolic._fitting import MOST_TUNED, fit_programs, write_sizes
from skmeta.symbolic._interpreter import Machine
from skmeta.symbolic._linear import Rows, Solver

_ROWS_PER_TASK = 2**18  # Summed over a task's programs; a few milliseconds of work.


class Fit(NamedTuple):
    """A program with its nodes, its loss without and with its risk, and its weights."""

    program: Floats
    size: int
    error: float
    loss: float
    coefs: Floats


class _Work(NamedTuple):
    machine: Machine
    solver: Solver
    probed: Floats32
    trial: Floats
    found: Integers
    coefs: Floats


class Fitter:
    """Fits the numbers in programs to one set of rows, on several threads.

    Parameters
    ----------
    rows : Rows
        The data.
    max_terms : int
        The most terms in a program.
    entry_points : ndarray of int
        The addresses of the user's functions.
    threads : Threads
        Who shares the work.
    """

    def __init__(
        self, rows: Rows, max_terms: int, entry_points: Integers, threads: Threads
    ) -> None:
        self.rows, self.entry_points, self._threads = rows, entry_points, threads
        self._shape = rows.n_classes if rows.n_classes > 2 else 1, 1 + max_terms
        self._local = threading.local()

    def __call__(
        self, programs: Floats, n_steps: int = 0, *, strict: bool = True
    ) -> tuple[Floats, Floats, Floats]:
        """Return losses, risks and coefficients. Steps change constants in place."""
        losses, risks = np.zeros((2, len(programs)))
        coefs = np.zeros((len(programs), *self._shape))

        def fit(part: slice) -> None:
            work = self._work(programs.shape[1])
            results = losses[part], risks[part], coefs[part]
            fit_programs(programs[part], self.rows, n_steps, strict, work, *results)

        cost = self.rows.shares.size * self._shape[0] * (1 + 3 * n_steps)
        if len(programs):
            parts = gen_batches(len(programs), max(1, _ROWS_PER_TASK // cost))
            self._threads.map(fit, list(parts))
        return losses, risks, coefs

    def tuned(self, programs: Floats) -> Floats:
        """Return the programs after two steps on their constants."""
        tuned = programs.copy()
        self(tuned, 2)
        return tuned

    def _work(self, length: int) -> _Work:
        if not hasattr(self._local, "work"):
            n_columns = self._shape[1] + MOST_TUNED
            self._local.work = _Work(
                Machine.for_length(length, self.entry_points),
                Solver.for_shape(n_columns, len(self.rows.shares)),
                aligned_zeros(self._shape[1], self.rows.probes.shape[1]),
                np.empty(length),
                np.empty((n_columns, 2), dtype=np.intp),
                np.zeros((self._shape[0], n_columns)),
            )
        return self._local.work


class Objective:
    """A program's loss with a charge for its size. It keeps the best of each size.

    Parameters
    ----------
    fitter : Fitter
        Gives losses and coefficients.
    restate : callable
        Maps programs, losses and coefficients to the losses to search by.
    size_penalty : float
        The charge for a node.
    """

    def __init__(
        self,
        fitter: Fitter,
        restate: Callable[[Floats, Floats, Floats], Floats],
        size_penalty: float,
    ) -> None:
        self.fitter, self._restate, self.size_penalty = fitter, restate, size_penalty
        self._best_by_size: dict[int, Fit] = {}

    def __call__(self, programs: Floats, *, strict: bool = True) -> Floats:
        """Return the value of each program."""
        errors, risks, coefs = self.fitter(programs, strict=strict)
        errors = self._restate(programs, errors, coefs)
        losses = errors + risks
        sizes = np.empty(len(programs), dtype=np.intp)
        write_sizes(programs, sizes)
        order = np.argsort(losses, kind="stable")
        for k in order[np.unique(sizes[order], return_index=True)[1]].tolist():
            size, known = int(sizes[k]), self._best_by_size.get(int(sizes[k]))
            if losses[k] < (known.loss if known else np.inf):
                fit = Fit(
                    programs[k].copy(), size, errors[k], losses[k], coefs[k].copy()
                )
                self._best_by_size[size] = fit
        return losses + self.size_penalty * sizes

    @property
    def front(self) -> list[Fit]:
        """The programs that beat every smaller one, smallest first."""
        return size_front(self._best_by_size.values())

    def penalised(self, fit: Fit) -> float:
        """Return a fit's loss with the charge for its size."""
        return fit.loss + self.size_penalty * fit.size
