"""Weighing a program's terms, by least squares or by logistic regression."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from skmeta._utils.arrays import Floats, Floats32
from skmeta._utils.jit import kernel, subroutine
from skmeta._utils.simd import (
    address,
    aligned_zeros,
    broadcast,
    fma,
    load,
    store,
    total,
    where_equal,
)
from skmeta._utils.simd_math import logistic, softplus

_MOST_STEPS, _TOLERANCE_FOR_VALUES, _TOLERANCE_FOR_LOGITS = 14, 2e-4, 0.01
# The precision of the prior on a standardised coefficient.
_PRIOR_FOR_VALUES, _PRIOR_FOR_LOGITS = 1.0, 0.1
_ROUNDING = 2e-6  # What single precision may lose from a sum of products.


class Rows(NamedTuple):
    """Weighted rows as tiles. Those that fill the last tile have no weight.

    Attributes
    ----------
    inputs : ndarray of shape (n_inputs, n_tiles, LANES)
        The values of the leaves.
    targets, shares : ndarray of shape (n_tiles, LANES)
        Standardised values or class numbers, and weights that sum to one.
    n_classes : int
        Zero for values. Two classes need one output; more need one each.
    effective_size : float
        The number of rows that the prior is weighed against.
    probes : ndarray of shape (n_inputs, n_probe_tiles, LANES)
        Made-up rows at the edge of the data.
    reach : float
        The largest standardised prediction for those that is still plausible.
    """

    inputs: Floats32
    targets: Floats32
    shares: Floats32
    n_classes: int
    effective_size: float
    probes: Floats32
    reach: float


class Solver(NamedTuple):
    """One thread's arrays for `solve`. The caller fills ``columns`` after the first."""

    columns: Floats32
    by_row: Floats32
    by_column: Floats
    hessian: Floats

    @classmethod
    def for_shape(cls, n_columns: int, n_tiles: int) -> Self:
        """Make one for at most so many columns, the intercept's included."""
        columns = aligned_zeros(n_columns, n_tiles)
        columns[0] = 1
        matrices = np.zeros((5, n_columns)), np.zeros((n_columns, n_columns))
        return cls(columns, aligned_zeros(3, n_tiles), *matrices)


@subroutine
def _dot(first: Any, second: Any) -> float:
    a, b, sums = address(first), address(second), broadcast(0.0)
    for t in range(len(first)):
        sums = fma(load(a, t), load(b, t), sums)
    return float(total(sums))


@subroutine
def _centre(column: Any, shares: Any) -> tuple[float, float]:
    """Subtract the mean; return it and the factor that standardises what is left."""
    mean, squares = _dot(column, shares), broadcast(0.0)
    values, weights = address(column), address(shares)
    for t in range(len(column)):
        centred = load(values, t) - mean
        store(values, t, centred)
        squares = fma(centred * load(weights, t), centred, squares)
    deviation = math.sqrt(total(squares))
    if not deviation < 1e17:
        return mean, math.nan
    # What varies only by rounding gets no coefficient.
    return mean, 1 / deviation if deviation > 1e-12 + 1e-4 * abs(mean) else 0.0


@subroutine
def _measure(rows: Any, label: int, n_columns: int, solver: Any) -> float:
    """Return the loss, and store each row's slope and curvature."""
    weights, factors = solver.by_column[0], solver.by_column[2]
    columns, n_tiles = address(solver.columns), len(rows.shares)
    targets, shares = address(rows.targets), address(rows.shares)
    slopes, curvatures = address(solver.by_row[0]), address(solver.by_row[1])
    losses = broadcast(0.0)
    for t in range(n_tiles):
        output, target, share = broadcast(weights[0]), load(targets, t), load(shares, t)
        for k in range(1, n_columns):
            output = fma(
                load(columns, k * n_tiles + t), weights[k] * factors[k], output
            )
        if rows.n_classes:
            sign = where_equal(target, label, -1.0, 1.0)
            doubt = logistic(sign * output)
            losses = fma(share, softplus(sign * output), losses)
            store(slopes, t, share * doubt * sign)
            store(curvatures, t, share * doubt * (1.0 - doubt))
        else:
            slope = share * (output - target)
            losses = fma(slope, output - target, losses)
            store(slopes, t, slope)
            store(curvatures, t, share)
    return float(total(losses))


@subroutine
def _fill_hessian(n_columns: int, solver: Any) -> None:
    """Write the upper triangle, and the diagonal as a row of its own."""
    factors, weighted = solver.by_column[2], solver.by_row[2]
    curvatures, products = address(solver.by_row[1]), address(weighted)
    for i in range(n_columns):
        column = address(solver.columns[i])
        for t in range(len(weighted)):
            store(products, t, load(column, t) * load(curvatures, t))
        for j in range(i + 1):
            product = _dot(weighted, solver.columns[j])
            solver.hessian[j, i] = product * factors[i] * factors[j]
        solver.by_column[3, i] = solver.hessian[i, i]


@subroutine
def _newton_step(
    n_columns: int, n_free: int, prior: float, damping: float, solver: Any
) -> float:
    """Write the step by Cholesky's method, and return what it should gain."""
    by_column, matrix, gain = solver.by_column, solver.hessian, 0.0
    step = by_column[4]
    for i in range(n_columns):
        ridge = (prior if i else 1e-3 * prior) + (damping if i >= n_free else 0.0)
        slope = _dot(solver.by_row[0], solver.columns[i]) * by_column[2, i]
        slope += ridge * by_column[0, i]
        pivot = by_column[3, i] * (1 + _ROUNDING) + ridge
        for j in range(i):
            entry = matrix[j, i]
            for k in range(j):
                entry -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = entry / matrix[j, j]
            pivot -= matrix[i, j] ** 2
            slope -= matrix[i, j] * step[j]
        matrix[i, i] = math.sqrt(max(pivot, _ROUNDING * by_column[3, i] + 1e-30))
        step[i] = slope / matrix[i, i]
        gain += step[i] ** 2
    for i in range(n_columns - 1, -1, -1):
        for j in range(i + 1, n_columns):
            step[i] -= matrix[j, i] * step[j]
        step[i] /= matrix[i, i]
    return gain


@subroutine
def _descend(
    rows: Any, label: int, n_columns: int, n_free: int, damping: float, solver: Any
) -> float:
    """Fit one output by Newton's method, and return its loss."""
    weights, step, loss, settled = solver.by_column[0], solver.by_column[4], 0.0, False
    for k in range(n_columns):
        weights[k] = 0.0
    for n_steps in range(_MOST_STEPS + 1):
        loss = _measure(rows, label, n_columns, solver)
        if settled or n_steps == _MOST_STEPS:
            break
        if rows.n_classes or n_steps == 0:
            _fill_hessian(n_columns, solver)
        prior = _PRIOR_FOR_LOGITS if rows.n_classes else _PRIOR_FOR_VALUES * loss
        prior /= rows.effective_size
        gain = _newton_step(n_columns, n_free, prior, damping, solver)
        if not rows.n_classes and not gain > _TOLERANCE_FOR_VALUES * (loss + 1e-10):
            break
        # What is left after a small step is of the order of its square.
        settled = rows.n_classes and not gain > _TOLERANCE_FOR_LOGITS * (loss + 0.2)
        # At zero the log-loss curves the most, so the first step would fall short.
        length = 1 + min(gain, 0.7) if rows.n_classes and n_steps == 0 else 1.0
        for k in range(n_columns):
            weights[k] -= length * step[k]
    return loss


@kernel
def solve(
    rows: Any, n_columns: int, n_free: int, damping: float, solver: Any, coefs: Any
) -> float:
    """Write each output's coefficients; return the mean squared error or log-loss.

    Columns from ``n_free`` on are held back by ``damping``. With several outputs, each
    is one class against the rest, and the loss is their sum.
    """
    by_column = solver.by_column
    weights, means, factors = by_column[0], by_column[1], by_column[2]
    factors[0] = 1.0
    for k in range(1, n_columns):
        means[k], factors[k] = _centre(solver.columns[k], rows.shares)
        if math.isnan(factors[k]):
            return math.inf

    summed = 0.0
    for output in range(len(coefs)):
        label = output + (rows.n_classes == 2)
        summed += _descend(rows, label, n_columns, n_free, damping, solver)
        coefs[output, 0] = weights[0]
        for k in range(1, n_columns):
            coefs[output, k] = weights[k] * factors[k]
            coefs[output, 0] -= coefs[output, k] * means[k]
    return summed if summed < math.inf else math.inf
