"""Losses and probabilities of one tile of rows, from the network's raw outputs."""

from typing import Any

from skmeta._utils.jit import subroutine
from skmeta._utils.simd import broadcast, load, store, where_equal
from skmeta.neural_network._engine._activations import logistic
from skmeta.neural_network._engine._math import exp, log1p, softplus


@subroutine
def _largest(outputs: Any, n_outputs: int) -> Any:
    largest = load(outputs, 0)
    for k in range(1, n_outputs):
        largest = max(largest, load(outputs, k))
    return largest


@subroutine
def log_loss(outputs: Any, n_outputs: int, labels: Any) -> Any:
    """Return each row's cross-entropy. A lone output is the logit of class 1.

    The true class's term is kept apart from the others, so that a loss near zero
    is not rounded away in a sum near one.
    """
    if n_outputs == 1:
        return softplus(load(outputs, 0) * (1.0 - 2.0 * labels))

    largest = _largest(outputs, n_outputs)
    shortfall = sum_less_one = broadcast(0.0)
    for k in range(n_outputs):
        gap = load(outputs, k) - largest
        shortfall = where_equal(labels, k, gap, shortfall)
        term = exp(gap)
        sum_less_one += where_equal(labels, k, term - 1.0, term)
    return log1p(sum_less_one) - shortfall


@subroutine
def relative_odds(outputs: Any, n_outputs: int, odds: Any) -> None:
    """Write numbers proportional to the probability of each class."""
    if n_outputs == 1:
        store(odds, 0, logistic(0.0 - load(outputs, 0)))
        store(odds, 1, logistic(load(outputs, 0)))
    else:
        largest = _largest(outputs, n_outputs)
        for k in range(n_outputs):
            store(odds, k, exp(load(outputs, k) - largest))
