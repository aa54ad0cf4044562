"""From a user's images to the small, standardised ones that a network sees."""

from typing import Any, NamedTuple, Self

import numpy as np

from skmeta._utils.arrays import Floats, Floats32
from skmeta._utils.images import Images, in_blocks
from skmeta._utils.memory import require_memory

_SMALLEST_SIDE, _USUAL_SIDES = 4, (16, 32)


class Preparation(NamedTuple):
    """One scaling of each band, and one size, for all images.

    Attributes
    ----------
    size : tuple of int
        The height and width of a prepared image.
    means, deviations : ndarray of shape (n_bands,)
        Each band's, over the training images.
    """

    size: tuple[int, int]
    means: Floats
    deviations: Floats

    @classmethod
    def fit(cls, images: Images, weights: Floats, image_size: Any) -> Self:
        """Learn the scaling from weighted images."""
        rows = np.flatnonzero(weights)
        # Taken from one pixel and divided by the range, so that no square overflows.
        origin = images[rows[0]][0, 0].astype(float)
        reach = np.max(
            [np.abs(b - origin).max((0, 1, 2)) for b in in_blocks(images)], 0
        )
        reach[reach == 0] = 1
        moments = []
        for block in in_blocks(images):
            scaled = (block - origin) / reach
            sums = (
                np.einsum("nhwb->nb", scaled),
                np.einsum("nhwb,nhwb->nb", *[scaled] * 2),
            )
            moments.append(np.stack(sums, axis=1) / scaled[0, ..., 0].size)
        mean, square = np.average(np.concatenate(moments), axis=0, weights=weights)
        deviation = np.sqrt(np.maximum(square - mean**2, 0))
        return cls(
            _size_for(image_size, [images[row].shape[:2] for row in rows]),
            origin + reach * mean,
            # A band that never varied teaches nothing, and is ignored from then on.
            np.where(deviation > 0, reach * deviation, np.inf),
        )

    @property
    def shape(self) -> tuple[int, int, int]:
        """The shape of a prepared image."""
        return (*self.size, len(self.means))

    def __call__(self, images: Images) -> Floats32:
        """Return the prepared images, as one array."""
        require_memory(
            4.0 * len(images) * np.prod(self.shape, dtype=float),
            f"Holding {len(images):,} images of shape {self.shape}",
            "Use a smaller image_size.",
        )
        prepared, first = np.empty((len(images), *self.shape), dtype=np.float32), 0
        for block in in_blocks(images):
            n, height, width, bands = block.shape
            x = ((block - self.means) / self.deviations).astype(np.float32)
            if (height, width) != self.size:
                x = resampling(height, self.size[0]) @ x.reshape(n, height, -1)
                x = resampling(width, self.size[1]) @ x.reshape(n, -1, width, bands)
            prepared[first : first + n] = x
            first += n
        return prepared


def resampling(old: int, new: int) -> Floats32:
    """Return the matrix of linear interpolation, widened to average what it shrinks."""
    centres = (np.arange(new) + 0.5) * old / new - 0.5
    distances = np.abs(centres[:, np.newaxis] - np.arange(old)) / max(1, old / new)
    shares = np.maximum(1 - distances, 0)
    return (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)


def _size_for(image_size: Any, sizes: list[tuple[int, ...]]) -> tuple[int, int]:
    if isinstance(image_size, str):
        size = np.clip(np.median(sizes, axis=0), *_USUAL_SIDES).astype(int)
    else:
        size = np.array([image_size] * 2 if np.ndim(image_size) == 0 else image_size)
    if size.shape != (2,) or size.dtype.kind not in "iu" or size.min() < _SMALLEST_SIDE:
        raise ValueError(
            "image_size must be 'auto', a side or (height, width), of at least "
            f"{_SMALLEST_SIDE} pixels. Got {image_size!r}."
        )
    return int(size[0]), int(size[1])
