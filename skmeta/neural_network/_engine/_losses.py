"""Losses, their derivatives and probabilities, from one tile's raw outputs.

A loss is a pair: one of the codes below, and a quantile. A tile's targets are a vector
of row weights, and then one of class numbers or one per regression output.
"""

from typing import Any

from skmeta._utils.jit import subroutine
from skmeta._utils.simd import broadcast, load, store, where_equal
from skmeta._utils.simd_math import exp, log1p, logistic, softplus

LOG_LOSS, SQUARED_ERROR, PINBALL = range(3)


@subroutine
def _largest(outputs: Any, n_outputs: int) -> Any:
    largest = load(outputs, 0)
    for k in range(1, n_outputs):
        largest = max(largest, load(outputs, k))
    return largest


@subroutine
def _log_loss(outputs: Any, n_outputs: int, labels: Any) -> Any:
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
    """Write numbers proportional to the probability of each class, even in place."""
    if n_outputs == 1:
        logit = load(outputs, 0)
        store(odds, 0, logistic(0.0 - logit))
        store(odds, 1, logistic(logit))
    else:
        largest = _largest(outputs, n_outputs)
        for k in range(n_outputs):
            store(odds, k, exp(load(outputs, k) - largest))


@subroutine
def weighted_losses(loss: Any, outputs: Any, n_outputs: int, targets: Any) -> Any:
    """Return each row's loss times its weight. Regression averages over outputs."""
    code, quantile = loss
    if code == LOG_LOSS:
        return load(targets, 0) * _log_loss(outputs, n_outputs, load(targets, 1))
    losses = broadcast(0.0)
    for k in range(n_outputs):
        error = load(outputs, k) - load(targets, k + 1)
        if code == SQUARED_ERROR:
            losses += 0.5 * error * error
        else:
            losses += max(-quantile * error, (1 - quantile) * error)
    return load(targets, 0) * (losses * (1 / n_outputs))


@subroutine
def ranking_losses(loss: Any, outputs: Any, n_outputs: int, targets: Any) -> Any:
    """Return `weighted_losses`, but for classes the squared shortfall in probability.

    That tracks accuracy better than log-loss, which a few confident mistakes rule.
    """
    if loss[0] != LOG_LOSS:
        return weighted_losses(loss, outputs, n_outputs, targets)
    shortfall = 1.0 - exp(0.0 - _log_loss(outputs, n_outputs, load(targets, 1)))
    return load(targets, 0) * shortfall * shortfall


@subroutine
def output_errors(
    loss: Any, outputs: Any, n_outputs: int, targets: Any, errors: Any
) -> None:
    """Write the derivative of `weighted_losses` with respect to each output."""
    code, quantile = loss
    weights, labels = load(targets, 0), load(targets, 1)
    if code != LOG_LOSS:
        for k in range(n_outputs):
            error = load(outputs, k) - load(targets, k + 1)
            if code == PINBALL:
                error = where_equal(max(0.0, error), 0.0, -quantile, 1 - quantile)
            store(errors, k, weights * (error * (1 / n_outputs)))
    elif n_outputs == 1:
        store(errors, 0, weights * (logistic(load(outputs, 0)) - labels))
    else:
        relative_odds(outputs, n_outputs, errors)
        odds_sum = broadcast(0.0)
        for k in range(n_outputs):
            odds_sum += load(errors, k)
        for k in range(n_outputs):
            chance = load(errors, k) / odds_sum
            store(errors, k, weights * (chance - where_equal(labels, k, 1.0, 0.0)))
