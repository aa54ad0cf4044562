"""Energies around every pixel."""

import math

import numpy as np
from scipy import ndimage

from skmeta._utils.arrays import Floats, Floats32
from skmeta.texture._bank import Bank
from skmeta.texture._patches import Patches


def local_mean(maps: np.ndarray, taps: Floats) -> tuple[np.ndarray, np.ndarray]:
    """Average maps of shape (n, n_maps, height, width) under a separable window.

    Places outside the maps, or where the first is NaN, have no say. The second result
    is the share of the window that had one; where that is zero, the mean is NaN.
    """
    known = ~np.isnan(maps[:, :1])
    sums = np.concatenate([np.where(known, maps, 0), known], axis=1, dtype=maps.dtype)
    for axis in (-1, -2):
        # Direct sums, unlike running ones, round alike wherever a tile begins.
        sums = ndimage.correlate1d(sums, taps / taps.sum(), axis, mode="constant")
    shares = sums[:, -1:]
    return sums[:, :-1] / np.where(shares > 0, shares, np.nan), shares


def blur_radius(width: float) -> int:
    """Return the farthest cell that `blur` looks at."""
    return math.ceil(2.5 * width)


def blur(maps: Floats32, width: float) -> Floats32:
    """Return the `local_mean` under a Gaussian of the given deviation."""
    offsets = np.arange(-blur_radius(width), blur_radius(width) + 1)
    return local_mean(maps, np.exp(-((offsets / width) ** 2) / 2))[0] if width else maps


def double(maps: Floats32) -> Floats32:
    """Interpolate linearly to twice the height and width."""
    for _ in range(2):
        edged = 0.25 * np.concatenate([maps[..., :1], maps, maps[..., -1:]], axis=-1)
        near, maps = 0.75 * maps, np.empty((*maps.shape, 2), maps.dtype)
        maps[..., 0], maps[..., 1] = near + edged[..., :-2], near + edged[..., 2:]
        maps = maps.reshape(*maps.shape[:-2], -1).swapaxes(-1, -2)
    return maps


def window_energies(energies: np.ndarray, window: int) -> np.ndarray:
    """Average energies over each square window that fits among them (eq. 2)."""
    means, _ = local_mean(energies, np.ones(window))
    height, width = energies.shape[-2:]
    rows, columns = (min(window, side) for side in (height, width))
    return means[
        ...,
        (rows - 1) // 2 : height - rows // 2,
        (columns - 1) // 2 : width - columns // 2,
    ]


def fill_margins(maps: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Centre maps on a larger shape, whose margins copy the nearest value."""
    lacking = np.subtract(shape, maps.shape[-2:])
    edges = [(0, 0)] * (maps.ndim - 2) + [(n // 2, n - n // 2) for n in lacking]
    return np.pad(maps, edges, mode="edge")


def enlarge(maps: np.ndarray, factor: int, shape: tuple[int, ...]) -> np.ndarray:
    """Repeat each value ``factor`` times both ways, and the last ones up to a shape."""
    for axis, side in zip((-2, -1), shape, strict=True):
        if factor > 1 or maps.shape[axis] != side:
            maps = maps.take(np.arange(side) // factor, axis, mode="clip")
    return maps


def bank_energy_maps(bank: Bank, block: np.ndarray, window: int) -> Floats32:
    """Return each mask's windowed energy, of shape (n, n_masks, height, width)."""
    shape = block.shape[1:3]
    maps: dict[int, np.ndarray] = {}
    planes = bank.channels.planes(block, bank.sources, bank.n_levels)
    for source, plane in zip(bank.sources, planes, strict=True):
        if masks := bank.masks_of(source):
            energies = Patches(plane).energies(np.array(list(masks.values())))
            means = fill_margins(window_energies(energies, window), plane.shape[1:])
            large = enlarge(means, 2 ** source[1], shape)
            maps |= dict(zip(masks, large.swapaxes(0, 1), strict=True))
    stacked = np.array([maps[index] for index in sorted(maps)], np.float32)
    return stacked.reshape(-1, *block.shape[:3]).swapaxes(0, 1)
