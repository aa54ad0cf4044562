"""Noticing that pixel values are on another scale than in ``fit``."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np


class ValueScale(NamedTuple):
    """Enough about pixel values to notice that their scale has changed.

    Attributes
    ----------
    peak, typical : float
        The largest and the mean absolute value.
    whole : bool
        Whether every value is a whole number, but for rounding.
    """

    peak: float
    typical: float
    whole: bool

    @classmethod
    def of(cls, blocks: Iterable[np.ndarray]) -> Self:
        """Measure arrays of pixel values, which must be finite."""
        peak, typical, count, whole = 0.0, 0.0, 0, True
        for block in blocks:
            if block.size == 0:
                continue
            extreme = max(-float(block.min()), float(block.max()))
            if not math.isfinite(extreme):
                raise ValueError("Input X contains NaN or infinity.")
            sample = block.flat[:: 1 + block.size // 5003] / (extreme or 1.0)
            count += block.size
            mean = extreme * float(np.abs(sample).mean(dtype=float))
            typical += (mean - typical) * (block.size / count)
            peak = max(peak, extreme)
            if whole and block.dtype.kind == "f":
                whole = float(np.abs(block - np.rint(block)).max()) <= 1e-12 * extreme
        return cls(peak, typical, whole)

    def check(self, new: Self) -> None:
        """Refuse values on plainly another scale. Dark or bright images pass."""
        grown = new.typical > 8 * self.peak > 0 or (
            0 < self.peak <= 1 and new.whole and new.peak > 3
        )
        # Dark images of whole numbers are still whole numbers.
        was_counts = self.peak > 1 and (self.whole or 100 < self.peak <= 256)
        shrunk = (
            was_counts
            and not new.whole
            and (new.peak <= 1 or (self.whole and new.peak < self.peak / 40))
        )
        if grown or shrunk:
            raise ValueError(
                f"The pixel values are on another scale than in fit: they reach "
                f"{new.peak:.4g}, but then reached {self.peak:.4g}. Scale them as the "
                "training images were."
            )
