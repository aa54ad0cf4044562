"""Training rows in the form that the kernels read."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from skmeta._utils.arrays import Floats, Floats32, Integers
from skmeta._utils.simd import LANES, aligned_zeros
from skmeta._utils.tables import Dataset, block_slices

# Sparse data whose tiles would be larger than this is tiled afresh on each pass.
_MOST_BYTES_FROM_SPARSE = 2**27
# Blocks as large as this make the cost of starting threads negligible.
_BLOCKS_PER_PASS = 2

Tiles = tuple[Floats32, Floats32]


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
