"""A matrix that multiplies one population after another."""

import numpy as np

from skmeta._utils.arrays import Floats32
from skmeta._utils.simd import LANES, aligned_zeros
from skmeta.texture._kernels import multiply


class Matrix:
    """The right-hand side of many products, laid out once for the kernel.

    BLAS would lay it out anew each time, and its rounding may follow its number of
    threads, which a search would magnify into other masks.
    """

    def __init__(self, values: np.ndarray) -> None:
        n_terms, self._n_columns = values.shape
        self._tiles = aligned_zeros(-(-self._n_columns // LANES), n_terms)
        for index, tile in enumerate(self._tiles):
            part = values[:, index * LANES : (index + 1) * LANES]
            tile[:, : part.shape[1]] = part

    def after(self, left: np.ndarray) -> Floats32:
        """Return ``left @ values``."""
        rows = np.ascontiguousarray(left, np.float32).reshape(-1, left.shape[-1])
        out = np.empty((*left.shape[:-1], len(self._tiles) * LANES), np.float32)
        multiply(rows, self._tiles, out.reshape(len(rows), -1))
        return out[..., : self._n_columns]
