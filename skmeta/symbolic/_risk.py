"""What a formula's error on the training rows does not show.

Least squares rewards a term that is a spike at one outlier, or that has a pole just
beyond the data. On new rows, one such prediction outweighs all the others.
"""

import math
from typing import Any

import numpy as np

from skmeta._utils.arrays import Floats
from skmeta._utils.jit import subroutine
from skmeta._utils.simd import LANES, address, broadcast, fma, load, total
from skmeta._utils.simd_math import absolute

N_PROBES = 512
_CHANGED_SHARE = 0.3
_EDGE_ROWS = 30.0  # About how many rows like the probes a new sample would hold.
_SPIKE_COST = 0.3  # In log-likelihood per row, for a term that is all in one row.


def make_probes(rows: Floats) -> Floats:
    """Return rows in which some values are another row's, or just past an extreme."""
    rng, ordered = np.random.default_rng(0), np.sort(rows, axis=0)
    n_tail = min(5, len(rows) - 1)
    ends, inner = ordered[[0, -1]], ordered[[n_tail, -1 - n_tail]]
    beyond = ends + (ends - inner)
    # An end that nears zero never gets there.
    nearing = (np.sign(ends) == np.sign(inner)) & (np.abs(ends) < np.abs(inner))
    beyond[nearing] = ends[nearing] * (ends[nearing] / inner[nearing])
    beyond[ends == 0] = 0

    shape = N_PROBES, rows.shape[1]
    own, others = rows[rng.integers(len(rows), size=(2, N_PROBES))]
    extremes = np.where(rng.random(shape) < 0.5, *beyond)
    draws = rng.random(shape) / _CHANGED_SHARE
    return np.where(draws < 0.5, extremes, np.where(draws < 1, others, own))


@subroutine
def risk_of(rows: Any, n_terms: int, solver: Any, probed: Any, coefs: Any) -> float:
    """Return the charge for a program that was just solved, given its probed terms."""
    spikes, shares = 0.0, address(rows.shares)
    for k in range(1, n_terms + 1):
        column, fourths = address(solver.columns[k]), broadcast(0.0)
        for t in range(len(rows.shares)):
            standard = load(column, t) * solver.by_column[2, k]
            fourths = fma(
                standard * standard * load(shares, t), standard * standard, fourths
            )
        spikes += min(1.0, total(fourths) / rows.effective_size) ** 2

    squares = broadcast(0.0)
    for t in range(N_PROBES // LANES):
        output = broadcast(coefs[0, 0])
        for k in range(n_terms):
            output = fma(load(address(probed[k]), t), coefs[0, k + 1], output)
        excess = max(0.0, absolute(output) - rows.reach)
        squares = fma(excess, excess, squares)
    damage = total(squares) / N_PROBES * _EDGE_ROWS / rows.effective_size
    return _SPIKE_COST * spikes + math.log1p(damage if damage < 1e6 else 1e6) / 2
