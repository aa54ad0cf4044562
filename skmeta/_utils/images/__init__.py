"""Images as users bring them: their form, their scale and a fixed order."""

from skmeta._utils.images._order import band_moments, canonical_order, sample_pixels
from skmeta._utils.images._reading import (
    Images,
    count_pixels,
    in_blocks,
    read_images,
    shapes_of,
)
from skmeta._utils.images._scale import ValueScale

__all__ = [
    "Images",
    "ValueScale",
    "band_moments",
    "canonical_order",
    "count_pixels",
    "in_blocks",
    "read_images",
    "sample_pixels",
    "shapes_of",
]
