"""Families of zero-sum masks. A mask is held as its 24 weights around the centre."""

import functools

import numpy as np

from skmeta._utils.arrays import Floats, Integers
from skmeta.texture._kernels import N_NEIGHBOURS, SIDE

_CENTRE = N_NEIGHBOURS // 2
# Level, edge, spot, wave and ripple (Laws, 1980).
_LAWS_VECTORS = np.array(
    [
        [1, 4, 6, 4, 1],
        [-1, -2, 0, 2, 1],
        [-1, 0, 2, 0, -1],
        [-1, 2, 0, -2, 1],
        [1, -4, 6, -4, 1],
    ]
)
_N_TURNS, _DEGREE, _BELL_WIDTH = 12, 3, 0.85


def as_squares(weights: Floats) -> Floats:
    """Return 5 x 5 masks, whose centres make them sum to zero."""
    cells = np.insert(weights, _CENTRE, -weights.sum(axis=-1), axis=-1)
    return cells.reshape(*weights.shape[:-1], SIDE, SIDE)


@functools.cache
def triangle(size: int) -> tuple[Integers, Integers]:
    """Return the rows and columns at which a quadratic form is stored."""
    return np.tril_indices(size)


def pair_products(weights: np.ndarray) -> np.ndarray:
    """Return the terms whose dot product with a stored form is the form's value."""
    rows, columns = triangle(weights.shape[-1])
    copies = (2 - (rows == columns)).astype(weights.dtype)
    return weights.take(rows, -1) * weights.take(columns, -1) * copies


class Layout:
    """The masks that a bank may hold, as mixtures of orthonormal ones.

    Parameters
    ----------
    turning : bool
        Whether masks come in copies turned to every angle. Only smooth masks can be
        turned on so small a grid. Otherwise any zero-sum mask is allowed.

    Attributes
    ----------
    basis : ndarray of shape (n_turns, n_dims, 24)
        The masks that are mixed.
    """

    def __init__(self, turning: bool) -> None:
        cells = _smooth_masks() if turning else np.eye(SIDE**2)[None, 1:] - 1 / SIDE**2
        orthonormal = np.linalg.solve(np.linalg.cholesky(cells[0] @ cells[0].T), cells)
        self._upright = orthonormal[0]
        self.basis = np.delete(orthonormal, _CENTRE, axis=-1)

    def weights(self, mixtures: Floats) -> Floats:
        """Return masks of unit norm, of shape (n_masks, n_turns, 24)."""
        lengths = np.sqrt(np.square(mixtures).sum(axis=1, keepdims=True)) + 1e-12
        return np.matmul(mixtures / lengths, self.basis).swapaxes(0, 1)

    def laws(self) -> Floats:
        """Return the mixtures nearest to the 24 zero-sum masks of Laws."""
        mixtures = np.kron(_LAWS_VECTORS, _LAWS_VECTORS)[1:] @ self._upright.T
        return mixtures[np.abs(mixtures).max(axis=1) > 1e-6]

    def random(self, rng: np.random.Generator) -> Floats:
        """Return as many random mixtures."""
        return rng.normal(size=self.laws().shape)


def _smooth_masks() -> Floats:
    """Return polynomials under a bell, each sampled on the grid at every angle."""
    rows, columns = np.indices((SIDE, SIDE)).reshape(2, -1) - SIDE // 2
    angles = np.arange(_N_TURNS)[:, np.newaxis] * 2 * np.pi / _N_TURNS
    points = (columns + 1j * rows) * np.exp(1j * angles)
    bell = np.exp(-(rows**2 + columns**2) / (2 * _BELL_WIDTH**2))
    powers = [(i, j) for i in range(_DEGREE + 1) for j in range(_DEGREE + 1 - i)][1:]
    cells = np.stack([points.real**i * points.imag**j * bell for i, j in powers], 1)
    return cells - cells.sum(axis=-1, keepdims=True) * bell / bell.sum()
