"""The rows that a search sees, and the forms in which features become leaves."""

import functools
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from skmeta._utils.arrays import Floats, Floats32, Integers, Table
from skmeta._utils.memory import require_memory
from skmeta._utils.simd import LANES, aligned_zeros
from skmeta._utils.tables import Dataset, Scaling, block_slices, read_rows
from skmeta.symbolic._linear import Rows
from skmeta.symbolic._risk import N_PROBES, make_probes

# A zero that lies more deviations than this from a feature's mean is of no use.
_FARTHEST_ZERO = 30
_VALUES_FOR_PROBES = 2**19
_REACH = 1.5  # In units of the farthest that a target lies from their mean.


class Examples(NamedTuple):
    """The distinct rows of a fit that have weight, in a shuffled order.

    Attributes
    ----------
    n_classes : int
        Zero if the targets are values.
    are_bits : bool
        Whether every feature that varies is 0 or 1.
    """

    dataset: Dataset
    rows: Integers
    weights: Floats
    n_classes: int
    are_bits: bool

    @classmethod
    def of(cls, X: Table, targets: np.ndarray, weights: Floats, n_classes: int) -> Self:
        """Learn the leaves, and merge equal rows."""
        rows = np.flatnonzero(weights)
        scaling, are_bits = _leaf_scaling(X, rows, weights[rows])
        dataset = Dataset(X, scaling, targets[:, np.newaxis])
        return cls(dataset, *dataset.distinct(rows, weights), n_classes, are_bits)

    def with_scaling(self, scaling: Scaling) -> Self:
        """Return the same rows with other leaves."""
        return self._replace(dataset=self.dataset._replace(scaling=scaling))

    def sample(self, most: int) -> Rows:
        """Return at most so many rows, in the form that the kernels read."""
        X, scaling, targets, _ = self.dataset
        chosen, weights = self._choose(most)
        require_memory(
            4.0 * len(chosen) * len(scaling.columns),
            f"A search among {X.shape[1]:,} features",
            "Select some of them first.",
        )
        n_tiles = -(-len(chosen) // LANES)
        # Real rows fill the last tile, so that they break no function's domain.
        filled = np.resize(self.rows[chosen], n_tiles * LANES)
        goals, shares = aligned_zeros(2, n_tiles)
        goals.flat = targets[filled, 0]
        shares.flat[: len(chosen)] = weights / weights.sum()
        size = float(max(weights.sum(), len(chosen)))
        return Rows(
            _inputs(X, filled, scaling),
            goals,
            shares,
            self.n_classes,
            size,
            self._probes(),
            _REACH * float(np.abs(goals).max()),
        )

    def column_reader(self, most: int) -> Callable[[int], Floats]:
        """Return what gives a feature's unscaled values in the rows of a `sample`."""
        X, rows = self.dataset.X, self.rows[self._choose(most)[0]]
        if sparse.issparse(X):  # A slice of columns would read every row.
            X, rows = X[rows], np.arange(len(rows))
        return functools.cache(lambda j: read_rows(X[:, j : j + 1], rows)[:, 0])

    def _choose(self, most: int) -> tuple[Integers, Floats]:
        strata = self.dataset.targets[self.rows, 0] * bool(self.n_classes)
        return _sample_rows(strata.astype(np.intp), self.weights, most)

    def _probes(self) -> Floats32:
        X, scaling = self.dataset.X, self.dataset.scaling
        n_models = max(2, _VALUES_FOR_PROBES // max(X.shape[1], 64))
        used, places = np.unique(scaling.columns, return_inverse=True)
        probes = make_probes(read_rows(X, self.rows[:n_models])[:, used])
        return _inputs(probes, np.arange(N_PROBES), scaling._replace(columns=places))


def _inputs(X: Table, rows: Integers, scaling: Scaling) -> Floats32:
    inputs = aligned_zeros(len(scaling.columns), len(rows) // LANES)
    for block in block_slices(len(rows), X.shape[1]):
        tiles = scaling.tiles(X, rows[block]).swapaxes(0, 1)
        inputs[:, block.start // LANES : block.stop // LANES] = tiles
    return inputs


def _leaf_scaling(X: Table, rows: Integers, weights: Floats) -> tuple[Scaling, bool]:
    """Return the map to the leaves, and whether all features are 0 or 1.

    A feature is a leaf twice: standardised, and merely divided by its typical size.
    Ratios, roots and logarithms need its own zero. A 0 or 1 is a leaf as it is.
    """
    columns, means, factors = Scaling.fit(X, rows, weights)
    is_bit = np.ones(len(columns), dtype=bool)
    for block in block_slices(len(rows), X.shape[1]):
        values = read_rows(X, rows[block])[:, columns]
        is_bit &= ((values == 0) | (values == 1)).all(axis=0)
    distances = means * factors
    near = is_bit | (np.abs(distances) < _FARTHEST_ZERO)
    # The sign makes a negative feature positive, and so fit to divide by.
    sizing = factors / np.hypot(1, distances) * np.where(distances < -0.1, -1, 1)
    return Scaling(
        np.r_[columns[~is_bit], columns[near]],
        np.r_[means[~is_bit], np.zeros(np.count_nonzero(near))],
        np.r_[factors[~is_bit], np.where(is_bit, 1, sizing)[near]],
    ), bool(is_bit.all())


def _sample_rows(
    strata: Integers, weights: Floats, most: int
) -> tuple[Integers, Floats]:
    """Return the first rows of each stratum, which weigh as much as all of it did.

    Rare classes keep all their rows. The weights shrink with the number of rows.
    """
    if len(strata) <= most:
        return np.arange(len(strata)), weights
    counts, order = np.bincount(strata), np.argsort(strata, kind="stable")
    ranks = np.empty(len(strata), dtype=np.intp)
    ranks[order] = np.arange(len(strata)) - np.repeat(
        np.cumsum(counts) - counts, counts
    )
    chosen = np.sort(np.argsort(ranks, kind="stable")[:most])
    own = strata[chosen]
    growth = np.bincount(strata, weights)[own] / np.bincount(own, weights[chosen])[own]
    return chosen, weights[chosen] * growth * most / len(strata)
