"""Training rows in the form that the kernels read."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from skmeta._utils.arrays import Floats, Floats32, Integers, Table
from skmeta._utils.simd import LANES, aligned_zeros
from skmeta.neural_network._engine._blocks import block_slices
from skmeta.neural_network._engine._scaling import Scaling

# Sparse data whose tiles would be larger than this is tiled afresh on each pass.
_MOST_BYTES_FROM_SPARSE = 2**27
# Blocks as large as this make the cost of starting threads negligible.
_BLOCKS_PER_PASS = 2


class TiledRows:
    """Labelled, weighted rows, standardised and tiled.

    Equal rows are merged and the rest put in an order that depends on their content
    alone. A search magnifies any difference in rounding into another model, so this
    is what makes row order irrelevant and a weight of two equal to a repeated row.

    Parameters
    ----------
    X : ndarray or CSR matrix
        The data.
    rows : ndarray of int
        The rows of ``X`` to use.
    labels, weights : ndarray of shape (len(X),)
        The class number and weight of every row of ``X``.
    scaling : Scaling
        The map to inputs.

    Attributes
    ----------
    effective_size : float
        The sum of the weights, but at least the number of distinct rows. Otherwise
        weights that sum to one, as boosting gives, would let a penalty swamp the data.
    """

    def __init__(
        self,
        X: Table,
        rows: Integers,
        labels: Integers,
        weights: Floats,
        scaling: Scaling,
    ) -> None:
        self._X, self._scaling = X, scaling
        self._rows, merged = _merge(rows, self._fingerprints(rows, labels), weights)
        self.effective_size = max(float(merged.sum()), len(merged))
        merged /= merged.sum()
        self._blocks = block_slices(len(self._rows), X.shape[1] // _BLOCKS_PER_PASS)
        self._targets = [
            _tile_columns(merged[block], labels[self._rows[block]])
            for block in self._blocks
        ]
        del merged
        n_bytes = 4 * len(self._rows) * len(scaling.columns)
        too_large = sparse.issparse(X) and n_bytes > _MOST_BYTES_FROM_SPARSE
        self._stored = None if too_large else list(self._make_tiles())

    def __iter__(self) -> Iterator[tuple[Floats32, Floats32]]:
        """Yield blocks of tiles and of their targets: a weight and a label per row."""
        return zip(self._stored or self._make_tiles(), self._targets, strict=True)

    def _make_tiles(self) -> Iterator[Floats32]:
        for block in self._blocks:
            yield self._scaling.tiles(self._X, self._rows[block])

    def _fingerprints(self, rows: Integers, labels: Integers) -> Floats:
        """Project each row on a fixed direction, on which only equal rows coincide."""
        direction = np.random.default_rng(0).normal(size=len(self._scaling.columns))
        fingerprints = labels[rows] * np.float64(np.pi)
        for block in block_slices(len(rows), self._X.shape[1]):
            tiles = self._scaling.tiles(self._X, rows[block])
            projections = (tiles * direction[:, np.newaxis]).sum(axis=1).ravel()
            fingerprints[block] += projections[: len(rows[block])]
        return fingerprints


def _merge(
    rows: Integers, fingerprints: Floats, weights: Floats
) -> tuple[Integers, Floats]:
    """Return one row per distinct fingerprint, in their order, and its total weight."""
    rows = rows[np.argsort(fingerprints)]
    fingerprints.sort()
    starts = np.flatnonzero(np.r_[True, fingerprints[1:] != fingerprints[:-1]])
    return rows[starts], np.add.reduceat(weights[rows], starts)


def _tile_columns(*columns: np.ndarray) -> Floats32:
    """Tile columns as they are. Padding rows are zero, and so weigh nothing."""
    n_rows = len(columns[0])
    tiles = aligned_zeros(-(-n_rows // LANES), len(columns))
    for k, column in enumerate(columns):
        tiles[:, k].flat[:n_rows] = column
    return tiles
