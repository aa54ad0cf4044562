"""Training rows in the form that the kernels read."""

from collections.abc import Iterator
from typing import NamedTuple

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

Tiles = tuple[Floats32, Floats32]


class Dataset(NamedTuple):
    """A table with what a network should make of it.

    Attributes
    ----------
    X : ndarray or CSR matrix
        The features.
    scaling : Scaling
        The map from those to inputs.
    targets : ndarray of shape (n_rows, n_targets)
        One column of class numbers, or the standardised values to predict.
    loss : tuple of (int, float)
        The code of the loss, and its quantile if it has one.
    """

    X: Table
    scaling: Scaling
    targets: np.ndarray
    loss: tuple[int, float]

    def identities(self, rows: Integers) -> Integers:
        """Give equal rows one number, in a shuffled order set by content alone."""
        fingerprints = self._fingerprints(rows)
        order = np.argsort(fingerprints)
        fingerprints.sort()
        ranks = np.cumsum(np.r_[False, fingerprints[1:] != fingerprints[:-1]])
        numbers = np.empty(len(rows), dtype=np.intp)
        numbers[order] = np.random.default_rng(0).permutation(ranks[-1] + 1)[ranks]
        return numbers

    def distinct(self, rows: Integers, weights: Floats) -> tuple[Integers, Floats]:
        """Merge equal rows, and order them by their identities.

        A search magnifies any difference in rounding into another model, so this is
        what makes row order irrelevant and a weight of two equal to a repeated row.
        ``weights`` has an entry for every row of ``X``; those returned are for the
        rows returned.
        """
        numbers = self.identities(rows)
        merged = np.bincount(numbers, weights[rows]).astype(float, copy=False)
        chosen = np.empty(len(merged), dtype=np.intp)
        chosen[numbers] = rows
        return chosen, merged

    def _fingerprints(self, rows: Integers) -> Floats:
        """Project each row on a fixed direction, on which only equal rows coincide."""
        rng = np.random.default_rng(0)
        for_inputs = rng.normal(size=(len(self.scaling.columns), 1))
        for_targets = rng.normal(size=self.targets.shape[1])
        fingerprints = np.empty(len(rows))
        for block in block_slices(len(rows), self.X.shape[1]):
            targets = self.targets[rows[block]].astype(np.float32)
            inputs = (self.scaling.tiles(self.X, rows[block]) * for_inputs).sum(axis=1)
            fingerprints[block] = (targets * for_targets).sum(axis=1)
            fingerprints[block] += inputs.ravel()[: len(targets)]
        return fingerprints


class TiledRows:
    """Weighted rows of a dataset, standardised and tiled.

    Parameters
    ----------
    dataset : Dataset
        The data.
    rows : ndarray of int
        The rows to use.
    weights : ndarray of shape (len(rows),)
        Their positive weights.

    Attributes
    ----------
    effective_size : float
        The sum of the weights, but at least the number of rows. Otherwise weights that
        sum to one, as boosting gives, would let a penalty swamp the data.
    """

    def __init__(self, dataset: Dataset, rows: Integers, weights: Floats) -> None:
        self._dataset, self._rows, self.loss = dataset, rows, dataset.loss
        self.effective_size = max(float(weights.sum()), len(rows))
        self.n_rows, self.n_tiles = len(rows), -(-len(rows) // LANES)
        n_inputs = len(dataset.scaling.columns)
        blocks = block_slices(len(rows), dataset.X.shape[1] // _BLOCKS_PER_PASS)
        self._blocks = [slice(b.start // LANES, b.stop // LANES) for b in blocks]

        # Rows that pad the last tile keep a weight of zero.
        self._targets = aligned_zeros(self.n_tiles, 1 + dataset.targets.shape[1])
        self._targets[:, 0].flat[: len(rows)] = weights / weights.sum()
        for k, column in enumerate(dataset.targets.T, start=1):
            self._targets[:, k].flat[: len(rows)] = column[rows]

        self._stored = None
        n_bytes = 4 * len(rows) * n_inputs
        if not sparse.issparse(dataset.X) or n_bytes <= _MOST_BYTES_FROM_SPARSE:
            self._stored = aligned_zeros(self.n_tiles, n_inputs)
            for block, tiles in zip(blocks, self._blocks, strict=True):
                self._stored[tiles] = dataset.scaling.tiles(dataset.X, rows[block])

    def __iter__(self) -> Iterator[Tiles]:
        """Yield all tiles and their targets, a block at a time."""
        return map(self._take, self._blocks)

    def batches(
        self, batches: Integers, longest: int
    ) -> Iterator[tuple[slice, Tiles, Integers]]:
        """Cut rows of tile numbers into runs, each renumbered for tiles in memory."""
        if self._stored is None:
            for k, batch in enumerate(batches):
                yield slice(k, k + 1), self._take(batch), np.arange(len(batch))[None]
        else:
            for start in range(0, len(batches), longest):
                run = slice(start, start + longest)
                yield run, (self._stored, self._targets), batches[run]

    def _take(self, tiles: slice | Integers) -> Tiles:
        if self._stored is not None:
            return self._stored[tiles], self._targets[tiles]
        places = np.arange(self.n_tiles)[tiles, np.newaxis] * LANES + np.arange(LANES)
        rows = self._rows.take(places.ravel(), mode="clip")
        return self._dataset.scaling.tiles(self._dataset.X, rows), self._targets[tiles]
