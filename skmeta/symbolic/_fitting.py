"""Fitting the numbers in programs: their coefficients, and their constants."""

import math
from typing import Any

from skmeta._utils.jit import kernel, subroutine
from skmeta._utils.simd import address, load, store
from skmeta.symbolic import _genes as genes
from skmeta.symbolic._interpreter import run_terms, run_tree
from skmeta.symbolic._linear import solve
from skmeta.symbolic._risk import risk_of

MOST_TUNED = 10  # The constants of one program that move together.


@subroutine
def _fit(program: Any, rows: Any, strict: bool, work: Any, coefs: Any) -> float:
    machine, solver = work.machine, work.solver
    if not run_terms(program, rows.inputs, solver.columns[1:], machine) and strict:
        return math.inf
    n_columns = 1 + genes.count_terms(program, genes.length_of(program))
    return solve(rows, n_columns, n_columns, 0.0, solver, coefs)


@subroutine
def _nudge(constant: float) -> float:
    return 1e-3 * (abs(constant) + 0.3)


@subroutine
def _propose(program: Any, rows: Any, damping: float, work: Any, coefs: Any) -> bool:
    """Write the program after a Gauss-Newton step; return whether there is one.

    A term's change under a nudge of a constant is a column like any other, and its
    coefficient says how many nudges to take. So no function needs a derivative.
    """
    machine, solver, trial, found = work.machine, work.solver, work.trial, work.found
    for position in range(len(program)):
        trial[position] = program[position]
    stop = genes.length_of(program)
    n_free = n_columns = 1 + genes.count_terms(program, stop)
    for term in range(n_free - 1, 0, -1):
        start, position = genes.tree_start(program, stop), stop - 1
        run_tree(trial[start:stop], rows.inputs, solver.columns[term], machine)
        while position >= start and n_columns < n_free + MOST_TUNED:
            if genes.code_of(program[position]) < 0:
                column = solver.columns[n_columns]
                trial[position] += _nudge(program[position])
                run_tree(trial[start:stop], rows.inputs, column, machine)
                trial[position] = program[position]
                after, before = address(column), address(solver.columns[term])
                for t in range(len(column)):
                    store(after, t, load(after, t) - load(before, t))
                found[n_columns, 0], found[n_columns, 1] = position, term
                n_columns += 1
            position = genes.previous_open(program, position)
        stop = start
    if n_columns == n_free:
        return False
    if solve(rows, n_columns, n_free, damping, solver, work.coefs) == math.inf:
        return False

    for k in range(n_free, n_columns):
        position, term, pull, weight = found[k, 0], found[k, 1], 0.0, 1e-300
        for output in range(len(coefs)):
            pull += work.coefs[output, k] * coefs[output, term]
            weight += coefs[output, term] ** 2
        moved = program[position] + _nudge(program[position]) * pull / weight
        if abs(moved) < genes.LARGEST_CONSTANT:
            trial[position] = moved
    return True


@kernel
def fit_programs(
    programs: Any,
    rows: Any,
    n_steps: int,
    strict: bool,
    work: Any,
    losses: Any,
    risks: Any,
    coefs: Any,
) -> None:
    """Write losses and coefficients, after ``n_steps`` on the constants, in place.

    If ``strict``, a program that needs protection on these rows has an infinite loss.
    Risks are written only for regression, and without steps.
    """
    for index in range(len(programs)):
        program, own, damping = programs[index], coefs[index], 1e-4
        losses[index] = _fit(program, rows, strict, work, own)
        if rows.n_classes == 0 and n_steps == 0 and losses[index] < math.inf:
            run_terms(program, rows.probes, work.probed, work.machine)
            n_terms = genes.count_terms(program, genes.length_of(program))
            risks[index] = risk_of(rows, n_terms, work.solver, work.probed, own)
        for _ in range(n_steps if losses[index] < math.inf else 0):
            if damping > 10 or not _propose(program, rows, damping, work, own):
                break
            loss = _fit(work.trial, rows, strict, work, work.coefs)
            if loss >= losses[index]:
                damping *= 100
                continue
            losses[index], damping = loss, damping / 10
            for position in range(len(program)):
                program[position] = work.trial[position]
            for output in range(own.shape[0]):
                for k in range(own.shape[1]):
                    own[output, k] = work.coefs[output, k]


@kernel
def write_sizes(programs: Any, sizes: Any) -> None:
    """Write the number of nodes of each program."""
    for index in range(len(programs)):
        sizes[index] = genes.size_of(programs[index], genes.length_of(programs[index]))
