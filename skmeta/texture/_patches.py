"""What masks see in one channel of some images, at one scale."""

import numpy as np

from skmeta._utils.arrays import Floats32
from skmeta._utils.simd import LANES, aligned_zeros
from skmeta.texture import _kernels
from skmeta.texture._kernels import N_NEIGHBOURS, N_WEIGHTINGS, SIDE
from skmeta.texture._statistics import Summary

N_PAIRS = N_NEIGHBOURS * (N_NEIGHBOURS + 1) // 2


class Patches:
    """The 5 x 5 patches of planes of shape (n, height, width); NaN marks a gap."""

    def __init__(self, planes: Floats32) -> None:
        self._n, height, width = planes.shape
        self._stride, self._n_rows = width + 1, height - (SIDE - 1)
        self._n_tiles = -(-self._n_rows * self._stride // LANES)
        size = (height * self._stride // LANES + 3) * LANES
        self._planes = np.full((self._n, size), np.nan, np.float32)
        lines = self._planes[:, : height * self._stride].reshape(self._n, height, -1)
        lines[..., :width] = planes
        self._patch = aligned_zeros(N_NEIGHBOURS)

    def energies(self, masks: np.ndarray) -> Floats32:
        """Return each mask's squared response to every patch; NaN at a gap.

        The shape is (n, n_masks, height - 4, width - 4).
        """
        out = np.empty((self._n, len(masks), self._n_tiles, LANES), np.float32)
        masks = np.ascontiguousarray(masks, np.float32)
        _kernels.square_responses(self._planes, self._stride, masks, self._patch, out)
        flat = out.reshape(self._n, len(masks), -1)[..., : self._n_rows * self._stride]
        return flat.reshape(self._n, len(masks), self._n_rows, -1)[..., :-SIDE]


class WeighedPatches(Patches):
    """Patches with the weights from which the statistics of whole images follow.

    Attributes
    ----------
    summary : Summary
        The statistics that need no mask.
    """

    def __init__(self, planes: Floats32) -> None:
        super().__init__(planes)
        self._weights = aligned_zeros(self._n, N_WEIGHTINGS, self._n_tiles)
        rows = np.empty((self._n, len(Summary._fields)), np.float32)
        _kernels.survey(self._planes, self._stride, self._patch, self._weights, rows)
        self.summary = Summary(*rows.T)

    def sums(self, masks: np.ndarray) -> Floats32:
        """Return weighted sums, of shape (n, N_WEIGHTINGS, n_masks, n_turns)."""
        flat = np.ascontiguousarray(masks, np.float32).reshape(-1, N_NEIGHBOURS)
        out = np.empty((self._n, N_WEIGHTINGS, len(flat)), np.float32)
        running = aligned_zeros(len(flat), N_WEIGHTINGS)
        _kernels.sum_responses(
            self._planes, self._stride, self._weights, flat, self._patch, running, out
        )
        return out.reshape(self._n, N_WEIGHTINGS, *masks.shape[:2])

    def forms(self) -> tuple[Floats32, Floats32]:
        """Return the quadratic and the linear forms that give any mask's `sums`."""
        products = np.zeros((self._n, N_WEIGHTINGS - 1, N_PAIRS), np.float32)
        linear = np.zeros((self._n, N_NEIGHBOURS), np.float32)
        chunk = aligned_zeros(N_NEIGHBOURS, _kernels.TILES_PER_CHUNK)
        _kernels.sum_products(
            self._planes, self._stride, self._weights, chunk, products, linear
        )
        return products, linear
