"""The wavelet transform by lifting, and its inverse.

Planes have the shape (height, width, n_planes), so that even small ones fill vectors.
Taps have the shape (n_levels, 2, n_steps, 4), for the vertical and then the horizontal
pass. Steps alternate between predicting odd samples and updating even ones.
"""

import math
from typing import Any

import numpy as np

from skmeta._utils.arrays import Floats
from skmeta._utils.jit import kernel

_REACH = 64  # Longer than the filters of eight steps.
_IMPULSES = np.eye(_REACH)[:, [_REACH // 4, 3 * _REACH // 4]].copy()
CENTRAL_TAPS = {
    "cdf53": (-1 / 2, 1 / 4),
    "cdf97": (
        -1.586134342059924,
        -0.052980118572961,
        0.882911075530934,
        0.443506852043971,
    ),
}


def classic_taps(name: str, n_levels: int, n_steps: int) -> Floats:
    """Return the taps of CDF 5/3 or 9/7, and then steps that do nothing."""
    taps, central = np.zeros((n_levels, 2, n_steps, 4)), CENTRAL_TAPS[name]
    taps[:, :, : len(central), 1:3] = np.array(central)[:, np.newaxis]
    return taps


def constant_response(taps: Floats) -> tuple[Floats, Floats]:
    """Return what each filter makes of a constant 1, in its low and its high band."""
    low, high = np.ones((2, *taps.shape[:-2]))
    sums = np.moveaxis(taps.sum(axis=-1), -1, 0)
    for predict, update in zip(sums[::2], sums[1::2], strict=True):
        high = high + predict * low
        low = low + update * high
    return low, high


@kernel
def _lift(lines: Any, steps: Any, sign: int) -> None:
    """Apply the steps in place, or undo them. Even lines come first, then odd ones."""
    n_even, number = (len(lines) + 1) // 2, lines.dtype.type
    evens, odds = lines[:n_even], lines[n_even:]
    for turn in range(len(steps)):
        step = turn if sign > 0 else len(steps) - 1 - turn
        changed, others = (evens, odds) if step % 2 else (odds, evens)
        p, q = number(sign * steps[step, 0]), number(sign * steps[step, 1])
        r, s = number(sign * steps[step, 2]), number(sign * steps[step, 3])
        last = len(others) - 1
        for i in range(len(changed)):
            line, j = changed[i], i - step % 2
            a, b = others[max(j - 1, 0)], others[min(max(j, 0), last)]
            c, d = others[min(j + 1, last)], others[min(j + 2, last)]
            for k in range(len(line)):
                line[k] += p * a[k] + q * b[k] + r * c[k] + s * d[k]


def _split(source: np.ndarray, steps: Floats) -> np.ndarray:
    """Return the low band and then the high band, along the first axis."""
    lines, n_even = np.empty(source.shape, source.dtype), (len(source) + 1) // 2
    lines[:n_even], lines[n_even:] = source[::2], source[1::2]
    if len(lines) > 1:
        _lift(lines.reshape(len(lines), -1), steps, 1)
    return lines


def _merge(lines: np.ndarray, steps: Floats, target: np.ndarray) -> None:
    """Undo `_split`, which spoils ``lines``."""
    if len(lines) > 1:
        _lift(lines.reshape(len(lines), -1), steps, -1)
    n_even = (len(lines) + 1) // 2
    target[::2], target[1::2] = lines[:n_even], lines[n_even:]


def _corners(planes: np.ndarray, n_levels: int) -> list[np.ndarray]:
    """Return the part that each level transforms."""
    height, width = planes.shape[:2]
    return [planes[: -(-height >> k), : -(-width >> k)] for k in range(n_levels)]


def analyse(planes: np.ndarray, taps: Floats) -> np.ndarray:
    """Return unscaled coefficients, with the coarsest band at the top left."""
    result = planes
    for level, (vertical, horizontal) in enumerate(taps):
        corner = _corners(result, len(taps))[level]
        bands = _split(
            _split(corner.swapaxes(0, 1), horizontal).swapaxes(0, 1), vertical
        )
        if level == 0:
            result = bands
        else:
            corner[:] = bands
    return result


def synthesise(coefficients: np.ndarray, taps: Floats) -> np.ndarray:
    """Undo `analyse`, in place."""
    corners = _corners(coefficients, len(taps))
    for corner, (vertical, horizontal) in zip(corners[::-1], taps[::-1], strict=True):
        turned = np.empty(corner.swapaxes(0, 1).shape, corner.dtype)
        _merge(np.ascontiguousarray(corner), vertical, turned.swapaxes(0, 1))
        _merge(turned, horizontal, corner.swapaxes(0, 1))
    return coefficients


def _by_band(factors: Floats, shape: tuple[int, ...]) -> Floats:
    """Spread factors of shape (n_levels, 2 directions, low and high) over a plane."""
    table = np.ones((*shape[:2], 1))
    for corner, pairs in zip(_corners(table, len(factors)), factors, strict=True):
        for lines, (low, high) in zip(
            (corner, corner.swapaxes(0, 1)), pairs, strict=True
        ):
            if len(lines) > 1:
                lines[: (len(lines) + 1) // 2] *= low
                lines[(len(lines) + 1) // 2 :] *= high
    return table


def customary_scales(taps: Floats, shape: tuple[int, ...]) -> Floats:
    """Return the factors by which a low band multiplies a constant by the root of 2."""
    low = math.sqrt(2) / constant_response(taps)[0]
    return _by_band(np.stack([low, -1 / low], axis=-1), shape)


def synthesis_filters(steps: Floats) -> Floats:
    """Return what a coefficient of the low band, and one of the high, becomes."""
    filters = np.empty((_REACH, 2))
    _merge(_IMPULSES.copy(), steps, filters)
    return filters.T


def importances(taps: Floats, shape: tuple[int, ...]) -> Floats:
    """Return the norm of what each unscaled coefficient adds to the plane."""
    factors = np.empty((len(taps), 2, 2))
    for direction in range(2):
        # The autocorrelation of the coarsest low band's function, at its own spacing.
        overlaps, norm = np.ones(1), 1.0
        for level, steps in enumerate(taps[:, direction]):
            filters = synthesis_filters(steps)
            low, high = (
                np.convolve(np.correlate(f, f, "full"), overlaps) for f in filters
            )
            middle = len(low) // 2
            factors[level, direction] = np.sqrt([low[middle], high[middle]]) / norm
            overlaps, norm = low[middle % 2 :: 2], math.sqrt(low[middle])
    return _by_band(factors, shape)


def thinned(planes: np.ndarray, taps: Floats, share: float) -> np.ndarray:
    """Return planes rebuilt from the given share of each one's coefficients."""
    coefficients = analyse(planes, taps)
    sizes = np.abs(coefficients)
    weights = importances(taps, planes.shape)
    # Equal coefficients, as in a regular pattern, must not all slip in.
    weights *= np.linspace(1, 1 - 1e-5, weights.size).reshape(weights.shape)
    sizes *= weights.astype(planes.dtype)
    ranked = np.ascontiguousarray(sizes.reshape(-1, planes.shape[2]).T)
    n_dropped = ranked.shape[1] - max(1, round(share * ranked.shape[1]))
    cuts = np.partition(ranked, n_dropped, axis=1)[:, n_dropped]
    coefficients *= sizes >= cuts
    return synthesise(coefficients, taps)
