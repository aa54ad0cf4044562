"""Energies around every pixel."""

import math

import numpy as np
from scipy import ndimage

from skmeta._utils.arrays import Floats, Floats32
from skmeta._utils.simd import LANES
from skmeta.texture._bank import Bank
from skmeta.texture._kernels import correlate, look_up
from skmeta.texture._patches import Patches


def local_mean(maps: np.ndarray, taps: Floats) -> tuple[np.ndarray, np.ndarray]:
    """Average maps of shape (n, n_maps, height, width) under a separable window.

    Places outside the maps, or where the first is NaN, have no say. The second result
    is the share of the window that had one; where that is zero, the mean is NaN.
    """
    known = ~np.isnan(maps[:, :1])
    taps = taps / taps.sum()
    shares = _window_sums(known.astype(maps.dtype), taps)
    sums = _window_sums(maps if known.all() else np.where(known, maps, 0), taps)
    return sums / np.where(shares > 0, shares, np.nan), shares


def _window_sums(maps: np.ndarray, taps: Floats) -> np.ndarray:
    """Sum directly: running sums would round differently in each tile."""
    if maps.dtype != np.float32:  # The paper's energies keep their double precision.
        across = ndimage.correlate1d(maps, taps, -1, mode="constant")
        return ndimage.correlate1d(across, taps, -2, mode="constant")
    # One flat array, with a window's reach of zeros before every line and every map.
    *leading, height, width = maps.shape
    reach, weights = len(taps) // 2, taps.astype(np.float32)
    shape = (*leading, height + reach, width + reach)
    size = math.prod(shape)
    flat = np.zeros(size + len(taps) * (shape[-1] + 1) + 2 * LANES, np.float32)
    flat[:size].reshape(shape)[..., reach:, reach:] = maps
    # Each sum lands on the first value that it read, so both passes can be in place.
    correlate(flat, weights, 1, flat[: len(flat) - len(taps)])
    correlate(flat, weights, shape[-1], flat[: size + LANES])
    return flat[:size].reshape(shape)[..., :height, :width]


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


def write_energy_maps(
    bank: Bank, block: np.ndarray, window: int, out: Floats32
) -> None:
    """Write each mask's windowed energy to an array (n, n_masks, height, width)."""
    masked = [k for k, feature in enumerate(bank.features) if feature.mask is not None]
    planes = bank.channels.planes(block, bank.sources, bank.n_levels)
    for source, plane in zip(bank.sources, planes, strict=True):
        if masks := bank.masks_of(source):
            energies = Patches(plane).energies(np.array(list(masks.values())))
            means = np.ascontiguousarray(window_energies(energies, window))
            # Only the cells' numbers are padded and enlarged, which all maps share.
            numbers = np.arange(means[0, 0].size, dtype=np.uint32)
            cells = fill_margins(numbers.reshape(means.shape[2:]), plane.shape[1:])
            cells = enlarge(cells, 2 ** source[1], out.shape[2:])
            look_up(means, cells.ravel(), np.searchsorted(masked, list(masks)), out)
