"""Passes over the rows that NumPy cannot make without large temporaries."""

from typing import Any

import numpy as np

from skmeta._utils.jit import kernel, subroutine


@subroutine
def _decision(outputs: Any, row: int) -> int:
    if len(outputs) == 1:
        return int(outputs[0, row] > 0)
    best = 0
    for k in range(1, len(outputs)):
        if outputs[k, row] > outputs[best, row]:
            best = k
    return best


@kernel
def add_by_decision(outputs: Any, labels: Any, amounts: Any, totals: Any) -> None:
    """Add each row's amount to ``totals[candidate, label, decision]``.

    ``amounts`` has one column, or one per decision.
    """
    per_decision = int(amounts.shape[1] > 1)
    for p in range(len(outputs)):
        own_outputs, own_totals = outputs[p], totals[p]
        for i in range(len(labels)):
            decision = _decision(own_outputs, i)
            own_totals[labels[i], decision] += amounts[i, decision * per_decision]


@kernel
def write_sort_keys(score_bits: Any, keys: Any) -> None:
    """Pack a float32 score above its row's number, so that high scores sort first."""
    for i in range(len(keys)):
        bits = np.int64(score_bits[i])
        # A float's bits are a sign and a magnitude; this also makes -0.0 equal 0.0.
        descending = bits & 0x7FFFFFFF if bits < 0 else -bits
        keys[i] = (descending << 32) | i


@kernel
def write_curve(keys: Any, weights: Any, false_sums: Any, true_sums: Any) -> int:
    """Write the weight of negatives and positives down to each distinct score.

    The first point is (0, 0), and the number of points is returned.
    """
    false = true = 0.0
    n_points = 1
    for i in range(len(keys)):
        row = np.uint32(keys[i])
        false += weights[row, 0]
        true += weights[row, 1]
        false_sums[np.uint32(n_points)], true_sums[np.uint32(n_points)] = false, true
        n_points += i + 1 == len(keys) or keys[i] >> 32 != keys[i + 1] >> 32
    return n_points
