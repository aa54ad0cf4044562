"""The one mask of Ye, Hou, Zhang and Yang (2018), in double precision."""

from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from skmeta._search import Turn
from skmeta._utils.arrays import Floats, Integers
from skmeta.optimize import Problem
from skmeta.texture._kernels import SIDE
from skmeta.texture._masks import pair_products, triangle

N_NUMBERS, _LIMIT = 10, 50.0
_LUMA = np.array([0.299, 0.587, 0.114])
# Each row of the mask is a * _OUTER + b * _INNER, which mirrors and sums to zero.
_OUTER, _INNER = [1.0, 0, -2, 0, 1], [0.0, 1, -2, 1, 0]
_BASIS = np.kron(np.eye(SIDE), [_OUTER, _INNER])


def grey_weights(blocks: list[np.ndarray]) -> Floats:
    """Return the mixture of bands that gives grey levels on the scale of bytes.

    The paper's fitness adds one to a variance of energies, and so assumes that scale.
    """
    low = min(float(np.nanmin(block)) for block in blocks)
    high = max(float(np.nanmax(block)) for block in blocks)
    whole = all(np.array_equal(b, np.rint(b), equal_nan=True) for b in blocks)
    if low >= 0 and 1 < high <= 255 and (whole or high > 32):
        full_range = 255.0
    else:  # Resampling and reflectances overshoot the unit range a little.
        full_range = 1.0 if low > -0.5 and 1 / 8 < high <= 2 else high - low or 1.0
    n_bands = blocks[0].shape[-1]
    return 255 / full_range * (_LUMA if n_bands == 3 else np.full(n_bands, 1 / n_bands))


class SingleMask(NamedTuple):
    """A mask, the weights that make bands grey, and how many quarter turns it takes."""

    mask: Floats
    band_weights: Floats
    n_turns: int

    def attributes(self) -> dict[str, Any]:
        """Return an estimator's fitted attributes."""
        return {
            "_single": tuple(self),
            "masks_": self.mask[np.newaxis].copy(),
            "mask_scales_": np.ones(1, dtype=int),
            "mask_channels_": np.array(["grey"], dtype=object),
        }

    def grey(self, block: np.ndarray) -> Floats:
        """Return a block of images in grey."""
        return np.einsum("...b,b", block, self.band_weights)

    def energies(self, block: np.ndarray) -> Floats:
        """Return F² / P² (eq. 1, 2) wherever the mask fits; NaN at a gap."""
        grey, unit = self.grey(block), self.mask / (np.linalg.norm(self.mask) or 1.0)
        responses = (
            ndimage.correlate(grey, np.rot90(unit, turn)[np.newaxis])[:, 2:-2, 2:-2]
            for turn in range(self.n_turns)
        )
        return np.mean([np.square(response) for response in responses], axis=0)

    def forms(self, block: np.ndarray) -> Floats:
        """Return each image's mean energy as a `triangle` of a quadratic form."""
        grey = self.grey(block)
        turned = (np.rot90(grey, -turn, (1, 2)) for turn in range(self.n_turns))
        return np.mean(list(map(_forms, turned)), axis=0)


def _forms(grey: Floats) -> Floats:
    centre = 2 * grey[..., 2:-2]
    outer = grey[..., :-4] + grey[..., 4:] - centre
    inner = grey[..., 1:-3] + grey[..., 3:-1] - centre
    rows = sliding_window_view(np.stack([outer, inner], 1), centre.shape[1] - 4, 2)
    responses = rows.transpose(0, 2, 1, 4, 3).reshape(len(grey), N_NUMBERS, -1)
    counts = np.full(len(grey), responses.shape[-1])
    if np.isnan(grey).any():
        whole = np.isfinite(responses.sum(axis=1, keepdims=True))
        responses, counts = np.where(whole, responses, 0), whole.sum(axis=(1, 2))
    products = (responses @ responses.swapaxes(1, 2))[:, *triangle(N_NUMBERS)]
    return products / np.maximum(counts, 1)[:, np.newaxis]


class SingleSearch:
    """The search for the mask, given the `SingleMask.forms` of images sorted by class.

    Attributes
    ----------
    best : SingleMask
        The mask that was adopted last.
    """

    def __init__(
        self, blank: SingleMask, forms: Floats, labels: Integers, seed: int
    ) -> None:
        self.best, self._seed = blank, seed
        counts = np.bincount(labels)
        self._pairs = np.triu_indices(len(counts), 1)
        self._pair_weights = np.outer(counts, counts)[self._pairs].astype(float)
        members = np.split(forms, np.cumsum(counts)[:-1])
        self._means = np.array([own.mean(axis=0) for own in members])
        # An energy is linear in its form, so a class's variance needs only this factor
        # of the forms' covariance, whatever the number of images.
        factors = [
            np.linalg.qr(own - own.mean(axis=0), mode="r") / np.sqrt(len(own))
            for own in members
        ]
        self._factors = np.concatenate(factors)
        self._starts = np.cumsum([0, *map(len, factors[:-1])])

    def fitness(self, numbers: Floats) -> Floats:
        """Return eq. 9 for each row of ten numbers."""
        squared_norms = np.square(numbers @ _BASIS).sum(axis=1, keepdims=True)
        products = pair_products(numbers / np.sqrt(squared_norms + 1e-300))
        means, errors = products @ self._means.T, products @ self._factors.T
        within = np.add.reduceat(errors**2, self._starts, axis=1)
        gaps = means[:, self._pairs[0]] - means[:, self._pairs[1]]
        return (self._pair_weights * gaps**2).min(axis=1) / (1 + within.max(axis=1))

    def turn(self, max_evals: int) -> Turn:
        """Set up the search."""
        limits = np.full(N_NUMBERS, _LIMIT)
        problem = Problem(-limits, limits, max_evals, seed=self._seed)
        return Turn(problem, lambda numbers: -self.fitness(numbers), self._adopt)

    def _adopt(self, numbers: Floats) -> None:
        self.best = self.best._replace(mask=(numbers @ _BASIS).reshape(SIDE, SIDE))
