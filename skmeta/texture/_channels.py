"""The planes that masks run over: an image's channels, each at several scales."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

import numpy as np

from skmeta._utils.arrays import Floats, Floats32
from skmeta.texture._kernels import SIDE

# A channel, and how many times it has been halved.
Source = tuple[int, int]

_LEAST_SIDE_OF_SCALE = 8
_LIMIT = 1e9  # Squares of standardised values must stay within single precision.


class Channels(NamedTuple):
    """Channel 0 is the mean of the standardised bands, and the others their offsets.

    Bands of one image mostly share their texture, so the offsets hold what is new.
    """

    centres: Floats
    scales: Floats

    @classmethod
    def fit(cls, means: Floats, deviations: Floats) -> Self:
        """Standardise by the typical image, given the results of `band_moments`."""
        centres = np.nanmedian(means, axis=0)
        return cls(centres, np.array(list(map(_scale, centres, means.T, deviations.T))))

    @property
    def names(self) -> list[str]:
        """The name of each channel."""
        n_bands = len(self.centres)
        return ["grey", *(f"band{band}" for band in range(n_bands) if n_bands > 1)]

    def planes(
        self, block: np.ndarray, sources: Iterable[Source], n_levels: int
    ) -> Iterator[Floats32]:
        """Yield, for sources in sorted order, arrays of shape (n, height, width).

        Images too small for the coarsest of ``n_levels`` are extended by mirroring.
        """
        lacking = [max(0, (SIDE << n_levels - 1) - side) for side in block.shape[1:3]]
        if any(lacking):
            edges = [(0, 0), (0, lacking[0]), (0, lacking[1]), (0, 0)]
            block = np.pad(block, edges, mode="symmetric")
        bands = [
            ((block[..., band] - centre) / scale)
            .clip(-_LIMIT, _LIMIT)
            .astype(np.float32)
            for band, (centre, scale) in enumerate(zip(*self, strict=True))
        ]
        grey = sum(bands[1:], bands[0]) / len(bands)
        current = None
        for channel, level in sources:
            if channel != current:
                current = channel
                pyramid = [bands[channel - 1] - grey if channel else grey]
            while len(pyramid) <= level:
                pyramid.append(halve(pyramid[-1]))
            yield pyramid[level]


def _scale(centre: float, means: Floats, deviations: Floats) -> float:
    """Return a band's typical deviation within images or, if all are flat, between."""
    for spreads in (deviations, np.abs(means - centre)):
        if len(beyond_rounding := spreads[spreads > 1e-12 * np.abs(means)]):
            return np.median(beyond_rounding)
    return np.inf


def count_levels(images: Iterable[np.ndarray], most: int) -> int:
    """Return how many scales the typical image has room for."""
    typical = np.median([min(image.shape[:2]) for image in images])
    return int(np.clip(np.log2(typical / _LEAST_SIDE_OF_SCALE) + 1, 1, most))


def halve(maps: np.ndarray) -> np.ndarray:
    """Average blocks of 2 x 2 over the last two axes. An odd line is dropped."""
    rows = maps[..., :-1:2, :] + maps[..., 1::2, :]
    return (rows[..., :-1:2] + rows[..., 1::2]) * 0.25
