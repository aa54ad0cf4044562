"""A table with its targets, and the order of its rows that only content decides."""

from typing import NamedTuple

import numpy as np

from skmeta._utils.arrays import Floats, Integers, Table
from skmeta._utils.tables._blocks import block_slices
from skmeta._utils.tables._scaling import Scaling


class Dataset(NamedTuple):
    """A table with what a model should make of it.

    Attributes
    ----------
    X : ndarray or CSR matrix
        The features.
    scaling : Scaling
        The map from those to inputs.
    targets : ndarray of shape (n_rows, n_targets)
        One column of class numbers, or the standardised values to predict.
    loss : tuple of (int, float)
        For a network, the code of the loss, and its quantile if it has one.
    """

    X: Table
    scaling: Scaling
    targets: np.ndarray
    loss: tuple[int, float] = (0, 0.0)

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
