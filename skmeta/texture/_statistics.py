"""The numbers that describe an image's texture."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from skmeta._utils.arrays import Floats32
from skmeta.texture._kernels import BRIGHT, FLOOR, PEAKED, PLAIN, RELATIVE, SIGNED

CONSTANT = 1e-4  # A feature that deviates less than this shows only rounding.
_LEAST_RATIO = 1e-4


class Summary(NamedTuple):
    """The statistics that need no mask, each with one value per image.

    Attributes
    ----------
    mean, spread : ndarray
        The pixels' mean and variance.
    contrast : ndarray
        The mean variance within a patch.
    evenness : ndarray
        Near one if all patches have that contrast, and lower if a few have most of it.
    lightness, peakedness : ndarray
        How commonly a patch is brighter than the image, and a centre than its patch.
    lit_contrast : ndarray
        Whether the contrast lies in bright or in dark patches.
    """

    mean: Floats32
    spread: Floats32
    contrast: Floats32
    evenness: Floats32
    lightness: Floats32
    peakedness: Floats32
    lit_contrast: Floats32

    def statistic(self, name: str) -> Floats32:
        """Return one field as a feature, which for a variance is its logarithm."""
        values = getattr(self, name)
        return np.log(values + FLOOR) if name in ("spread", "contrast") else values


MASK_STATISTICS = ("share", "relative", "sparsity", "bright", "peaked", "skew")


def mask_statistic(
    name: str, sums: Callable[[int], Floats32], contrast: Floats32
) -> Floats32:
    """Return a statistic of some masks, of shape (n_masks, n_images).

    ``sums(weighting)`` gives the masks' weighted responses, of shape
    (n_masks, n_turns, n_images).
    """

    def pooled(weighting: int) -> np.ndarray:
        turns = sums(weighting)
        return turns[:, 0] if turns.shape[1] == 1 else turns.mean(axis=1)

    def positive(ratios: np.ndarray) -> np.ndarray:
        return np.abs(ratios) + _LEAST_RATIO  # Rounding can take a form below zero.

    def share() -> Floats32:
        return positive(pooled(PLAIN) / (contrast + FLOOR))

    match name:
        case "energy":
            return np.log(np.abs(pooled(PLAIN)) + FLOOR)
        case "share":
            return np.log(share())
        case "relative":
            return np.log(positive(pooled(RELATIVE)))
        case "sparsity":
            return np.log(share() / positive(pooled(RELATIVE)))
        case "bright":
            return pooled(BRIGHT) / positive(pooled(RELATIVE))
        case "peaked":
            return pooled(PEAKED) / positive(pooled(RELATIVE))
        case "skew":
            return pooled(SIGNED) / np.sqrt(positive(pooled(RELATIVE)))
        case _:  # "anisotropy"
            return np.log(positive(sums(RELATIVE))).std(axis=1)
