"""Summaries of images, and an order for them that only their content decides."""

from collections.abc import Iterable

import numpy as np

from skmeta._utils.arrays import Floats, Integers

_PIXELS_PER_SAMPLE = 2**16


def sample_pixels(block: np.ndarray) -> np.ndarray:
    """Return evenly spaced pixels of a block of images; all, unless they are large."""
    step = 1 + int((block.shape[1] * block.shape[2] / _PIXELS_PER_SAMPLE) ** 0.5)
    return block[:, ::step, ::step]


def band_moments(blocks: Iterable[np.ndarray]) -> tuple[Floats, Floats]:
    """Return each image's mean and mean absolute deviation in each band.

    NaN pixels are left out, and an image that has no others gets NaN.
    """
    means, deviations = [], []
    for block in blocks:
        pixels = np.moveaxis(block, -1, 1).astype(float, order="C")
        pixels = pixels.reshape(*pixels.shape[:2], -1)
        gaps = ~np.isfinite(pixels)
        counts = np.count_nonzero(~gaps, axis=-1).astype(float)
        counts[counts == 0] = np.nan
        pixels[gaps] = 0
        means.append(pixels.sum(axis=-1) / counts)
        pixels -= means[-1][..., np.newaxis]
        pixels[gaps] = 0
        deviations.append(np.abs(pixels, out=pixels).sum(axis=-1) / counts)
    return np.concatenate(means), np.concatenate(deviations)


def canonical_order(means: Floats, deviations: Floats) -> Integers:
    """Order images by their content, so that their given order cannot matter."""
    return np.lexsort([*deviations.T, *means.T])
