"""Going through images of any size in tiles, with their gaps and their labels."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from skmeta._utils.arrays import Booleans
from skmeta._utils.images import Images, ValueScale, in_blocks

# Ordinary in one band of a colour picture, so they mark a gap only if all agree.
_BLACK_AND_WHITE = (0, 255)


class Tile(NamedTuple):
    """The same part of some consecutive images.

    Attributes
    ----------
    numbers : range
        The images' positions.
    block : ndarray of shape (n, height, width, bands)
        The whole images.
    rows, columns : slice
        The part.
    """

    numbers: range
    block: np.ndarray
    rows: slice
    columns: slice

    @property
    def pixels(self) -> np.ndarray:
        """The values of the part."""
        return self.block[:, self.rows, self.columns]


class Scenes:
    """Images, cut into tiles, in which pixels that equal ``nodata`` are gaps."""

    def __init__(self, images: Images, nodata: float | None, tile_size: int) -> None:
        self.images, self.nodata = images, nodata
        self.tiles = list(_tiles(images, tile_size))

    def around(
        self, tile: Tile, reach: int, step: int
    ) -> tuple[np.ndarray, tuple[slice, ...]]:
        """Return a tile with what lies within reach, and the tile's place in that.

        It starts at a multiple of ``step``, so that all tiles share their coarse grids.
        """
        outer, inner = [], []
        for part in (tile.rows, tile.columns):
            start = max(0, part.start - reach) // step * step
            outer.append(slice(start, part.stop + reach))
            inner.append(slice(part.start - start, part.stop - start))
        return with_nan(tile.block[:, *outer], self.nodata), tuple(inner)

    def value_scale(self) -> ValueScale:
        """Measure the values outside the gaps, which must be finite."""

        def values(pixels: np.ndarray) -> np.ndarray:
            known = (
                pixels if self.nodata is None else pixels[~gaps(pixels, self.nodata)]
            )
            if known.dtype.kind == "f" and np.isnan(known).any():
                raise ValueError(
                    "Input X contains NaN. If those pixels are missing, set "
                    "nodata=numpy.nan."
                )
            return known

        return ValueScale.of(values(tile.pixels) for tile in self.tiles)


def gaps(pixels: np.ndarray, nodata: float | None) -> Booleans:
    """Mark the pixels that hold no data."""
    if nodata is None:
        return np.zeros(pixels.shape[:-1], dtype=bool)
    bands = matches(pixels, float(nodata))
    combine: Any = np.all if nodata in _BLACK_AND_WHITE else np.any
    return combine(bands, axis=-1)


def with_nan(pixels: np.ndarray, nodata: float | None) -> np.ndarray:
    """Return pixels with NaN in every band of a gap."""
    missing = gaps(pixels, nodata)[..., np.newaxis]
    return np.where(missing, np.nan, pixels) if missing.any() else pixels


def matches(values: np.ndarray, marker: Any) -> Booleans:
    """Mark the values that equal a marker, which may be NaN."""
    return values != values if marker != marker else values == marker


def _tiles(images: Images, size: int) -> Iterator[Tile]:
    first = 0
    for block in in_blocks(images):
        spans = (
            [slice(start, min(start + size, side)) for start in range(0, side, size)]
            for side in block.shape[1:3]
        )
        for rows, columns in product(*spans):
            yield Tile(range(first, first + len(block)), block, rows, columns)
        first += len(block)
