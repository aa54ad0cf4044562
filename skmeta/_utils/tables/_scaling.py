"""Standardising inputs, so that a search suits features of any scale."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils import assert_all_finite

from skmeta._utils.arrays import Floats, Floats32, Integers, Table
from skmeta._utils.jit import kernel
from skmeta._utils.simd import LANES, address, aligned_zeros, load, store
from skmeta._utils.simd_math import within
from skmeta._utils.tables._blocks import block_slices, read_rows

# Far enough out to saturate any unit, and near enough that float32 cannot overflow.
_FARTHEST_INPUT = 1e12


@kernel
def fill_tiles(rows: Any, columns: Any, means: Any, factors: Any, tiles: Any) -> bool:
    """Standardise columns of rows into tiles; return whether all rows are finite."""
    n_finite = 0
    for t in range(len(tiles)):
        first, stop = t * LANES, min((t + 1) * LANES, len(rows))
        # Reading in order here also fetches the rows for the scattered reads below.
        for i in range(first, stop):
            row = rows[i]
            for j in range(len(row)):
                n_finite += abs(row[j]) < math.inf
        for j in range(len(columns)):
            source, target = rows[first:stop, columns[j]], tiles[t, j]
            mean, factor = means[j], factors[j]
            for i in range(len(source)):
                target[i] = (source[i] - mean) * factor
            lanes = address(target)
            store(lanes, 0, within(_FARTHEST_INPUT, load(lanes, 0)))
    return n_finite == rows.size


class Scaling(NamedTuple):
    """The map from rows of data to a model's inputs.

    Attributes
    ----------
    columns : ndarray of int
        The columns that varied in training. The others are left out: nothing would
        train their weights, which would then add noise to predictions.
    means, factors : ndarray
        An input is ``(row[column] - mean) * factor``.
    """

    columns: Integers
    means: Floats
    factors: Floats

    @classmethod
    def fit(cls, X: Table, rows: Integers, weights: Floats) -> Self:
        """Measure the weighted mean and deviation of the given rows."""
        blocks = block_slices(len(rows), X.shape[1])
        low, high = np.full(X.shape[1], np.inf), np.full(X.shape[1], -np.inf)
        for block in blocks:
            values = read_rows(X, rows[block])
            low = np.minimum(low, values.min(axis=0))
            high = np.maximum(high, values.max(axis=0))
        middle, radius = low / 2 + high / 2, high / 2 - low / 2
        # A column that differs only by accumulated rounding, such as a sum of shares,
        # is constant.
        rounding = 1e-6 if X.dtype == np.float32 else 1e-13
        columns = np.flatnonzero(radius > rounding * np.abs(middle) + 1e-290)
        middle, radius = middle[columns], radius[columns]
        shares = weights / weights.sum()

        def average(function: Callable[[Floats], Floats]) -> Floats:
            # Values are first mapped to [-1, 1], where squares cannot overflow.
            result = np.zeros(len(columns))
            for block in blocks:
                values = (read_rows(X, rows[block])[:, columns] - middle) / radius
                result += np.einsum("i,ij->j", shares[block], function(values))
            return result

        mean = average(lambda values: values)
        deviation = np.sqrt(average(lambda values: (values - mean) ** 2))
        # A feature that varies only in rows of tiny weight must not put them further
        # out than one row among so many could be.
        size = max(weights.sum(), len(rows))
        deviation = np.maximum(deviation, (1 + np.abs(mean)) / np.sqrt(size))
        return cls(columns, middle + radius * mean, 1 / (radius * deviation))

    @property
    def n_digits_lost(self) -> int:
        """The digits that cancel in a formula, as features lie far from zero."""
        return int(np.log10(np.abs(self.means * self.factors).max(initial=1)) + 0.5)

    def absorb(
        self, weights: Floats, biases: Floats, n_features: int
    ) -> tuple[Floats, Floats]:
        """Rewrite a first layer so that it acts on unscaled rows."""
        unscaled = np.zeros((n_features, len(biases)))
        unscaled[self.columns] = weights * self.factors[:, np.newaxis]
        return unscaled, biases - (self.means * self.factors) @ weights

    def tiles(self, X: Table, rows: slice | Integers) -> Floats32:
        """Return the rows' inputs, with shape (n_tiles, n_inputs, LANES)."""
        values = read_rows(X, rows)
        tiles = aligned_zeros(-(-len(values) // LANES), len(self.columns))
        if not fill_tiles(values, *self, tiles):
            assert_all_finite(values, input_name="X")
        return tiles


def target_moments(
    values: Floats, rows: Integers, weights: Floats
) -> tuple[Floats, Floats]:
    """Return each column's weighted mean and deviation over the given rows.

    A constant target gets a deviation of zero, and so is predicted exactly.
    """
    varying, centres, factors = Scaling.fit(values, rows, weights[rows])
    means, deviations = values[rows[0]].copy(), np.zeros(values.shape[1])
    means[varying], deviations[varying] = centres, 1 / factors
    return means, deviations


def standardised(values: Floats, means: Any, deviations: Any) -> Floats:
    """Return targets in the units of their `target_moments`."""
    return (values - means) / np.where(deviations > 0, deviations, np.inf)
