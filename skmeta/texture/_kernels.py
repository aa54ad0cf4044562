"""Compiled passes over the 5 x 5 patches of images.

A zero-sum mask sees only a patch's 24 differences from its centre, so those are what
the kernels weigh. A plane is one flat row of floats with a NaN after each line of
pixels and NaNs at its end. A patch that leaves the image then holds a NaN, just as one
that touches a missing pixel does, and ``LANES`` patches in a row are 25 plain loads.
"""

from typing import Any

import numpy as np

from skmeta._utils.arrays import Floats32
from skmeta._utils.jit import kernel, subroutine
from skmeta._utils.simd import (
    LANES,
    address,
    broadcast,
    fma,
    load,
    skip,
    sqrt,
    store,
    total,
    where_equal,
)

SIDE, N_NEIGHBOURS = 5, 24
# The ways to weigh patches. The last is for responses, the others for their squares.
PLAIN, RELATIVE, BRIGHT, PEAKED, SIGNED = range(5)
N_WEIGHTINGS = 5
# Keeps logarithms finite. A typical image has a variance of one.
FLOOR = 1e-6
TILES_PER_CHUNK = 15  # They stay in the cache; with 16, they would fight over its sets.
# Patches with less than this share of an image's contrast are not amplified further.
_QUIET = 0.05


@subroutine
def _gather(corner: Any, stride: int, patch: Any, pitch: int) -> Any:
    """Store patches' differences, ``pitch`` apart; return their mean and variance."""
    centre = load(skip(corner, 2 * stride + 2), 0)
    sums, squares = broadcast(0), broadcast(0)
    for k in range(N_NEIGHBOURS):
        cell = k + (k >= N_NEIGHBOURS // 2)
        difference = load(skip(corner, cell // SIDE * stride + cell % SIDE), 0) - centre
        store(patch, k * pitch, difference)
        sums += difference
        squares = fma(difference, difference, squares)
    mean = sums * (1 / SIDE**2)
    return mean, max(0, squares * (1 / SIDE**2) - mean * mean)


@subroutine
def _respond(mask: Any, patch: Any) -> Any:
    even, odd = broadcast(0), broadcast(0)  # Two sums hide the latency of one.
    for k in range(0, N_NEIGHBOURS, 2):
        even = fma(mask[k], load(patch, k), even)
        odd = fma(mask[k + 1], load(patch, k + 1), odd)
    return even + odd


@subroutine
def _moments(values: Any, n_tiles: int, about: float) -> Any:
    """Return the count, mean and mean square of the numbers' offsets from a value."""
    counts, sums, squares = broadcast(0), broadcast(0), broadcast(0)
    for tile in range(n_tiles):
        value = load(values, tile)
        offset = where_equal(value, value, value - about, 0)
        counts += where_equal(value, value, 1, 0)
        sums += offset
        squares = fma(offset, offset, squares)
    count = max(total(counts), np.float32(1))
    return count, total(sums) / count, total(squares) / count


@kernel
def survey(
    planes: Floats32, stride: int, patch: Floats32, weights: Floats32, out: Floats32
) -> None:
    """Weigh every patch in each way, summarise each plane, and clear its NaNs.

    ``weights`` has the shape (n_planes, N_WEIGHTINGS, n_tiles, LANES). A row of ``out``
    is as `skmeta.texture._statistics.Summary`.
    """
    n_tiles, n_pixel_tiles = weights.shape[2], planes.shape[1] // LANES
    for index in range(len(planes)):
        pixels, weight = address(planes[index]), address(weights[index])
        for tile in range(n_tiles):
            mean, variance = _gather(
                skip(pixels, tile * LANES), stride, address(patch), 1
            )
            store(weight, tile, variance)
            store(weight, n_tiles + tile, mean)
        count, contrast, _ = _moments(weight, n_tiles, np.float32(0))
        _, brightness, _ = _moments(pixels, n_pixel_tiles, np.float32(0))
        _, _, spread = _moments(pixels, n_pixel_tiles, brightness)

        evenness, lightness = broadcast(0), broadcast(0)
        peakedness, lit_contrast = broadcast(0), broadcast(0)
        for tile in range(n_tiles):
            variance, mean = load(weight, tile), load(weight, n_tiles + tile)
            centre = load(skip(pixels, 2 * stride + 2), tile)
            share = where_equal(variance, variance, 1 / count, 0)
            light = where_equal(variance, variance, centre + mean - brightness, 0)
            peak = where_equal(variance, variance, 0 - mean, 0)
            variance = where_equal(variance, variance, variance, 0)
            padded = variance + (_QUIET * contrast + FLOOR)
            light = light / sqrt(light * light + (spread / 4 + FLOOR))
            peak = peak / sqrt(peak * peak + padded)
            relative = share / padded
            store(weight, PLAIN * n_tiles + tile, share)
            store(weight, RELATIVE * n_tiles + tile, relative)
            store(weight, BRIGHT * n_tiles + tile, relative * light)
            store(weight, PEAKED * n_tiles + tile, relative * peak)
            store(weight, SIGNED * n_tiles + tile, relative * sqrt(padded))
            evenness += relative * variance
            lightness += share * light
            peakedness += share * peak
            lit_contrast += relative * variance * light

        row = out[index]
        row[0], row[1], row[2], row[3] = brightness, spread, contrast, total(evenness)
        row[4], row[5] = total(lightness), total(peakedness)
        row[6] = total(lit_contrast)
        for tile in range(n_pixel_tiles):
            value = load(pixels, tile)
            store(pixels, tile, where_equal(value, value, value, 0))


@kernel
def sum_responses(
    planes: Floats32,
    stride: int,
    weights: Floats32,
    masks: Floats32,
    patch: Floats32,
    sums: Floats32,
    out: Floats32,
) -> None:
    """Fill ``out[plane, weighting, mask]`` with the mask's weighted response."""
    n_tiles, n_masks = weights.shape[2], len(masks)
    differences, running = address(patch), address(sums)
    for index in range(len(planes)):
        pixels, weight = address(planes[index]), address(weights[index])
        for tile in range(n_tiles):
            _gather(skip(pixels, tile * LANES), stride, differences, 1)
            for m in range(n_masks):
                response = _respond(skip(address(masks), m * N_NEIGHBOURS), differences)
                for way in range(N_WEIGHTINGS):
                    term = response if way == SIGNED else response * response
                    factor = load(weight, way * n_tiles + tile)
                    slot = m * N_WEIGHTINGS + way
                    store(running, slot, fma(term, factor, load(running, slot)))
        for slot in range(n_masks * N_WEIGHTINGS):
            m, way = divmod(slot, N_WEIGHTINGS)
            out[index, way, m] = total(load(running, slot))
            store(running, slot, broadcast(0))


@kernel
def sum_products(
    planes: Floats32,
    stride: int,
    weights: Floats32,
    chunk: Floats32,
    products: Floats32,
    linear: Floats32,
) -> None:
    """Add up the weighted differences, and the products of every pair of them.

    ``products[plane, weighting]`` is the lower triangle, row by row, of the quadratic
    form that gives any mask's weighted energy.
    """
    n_tiles, differences = weights.shape[2], address(chunk)
    for index in range(len(planes)):
        pixels, sums = address(planes[index]), products[index]
        for first in range(0, n_tiles, TILES_PER_CHUNK):
            count = min(TILES_PER_CHUNK, n_tiles - first)
            weight = skip(address(weights[index]), first * LANES)
            for tile in range(count):
                corner = skip(pixels, (first + tile) * LANES)
                patch = skip(differences, tile * LANES)
                _gather(corner, stride, patch, TILES_PER_CHUNK)
            for a in range(N_NEIGHBOURS):
                left = skip(differences, a * TILES_PER_CHUNK * LANES)
                signed = broadcast(0)
                for tile in range(count):
                    signed += load(left, tile) * load(weight, SIGNED * n_tiles + tile)
                linear[index, a] += total(signed)
                for b in range(a + 1):
                    right = skip(differences, b * TILES_PER_CHUNK * LANES)
                    plain, relative = broadcast(0), broadcast(0)
                    bright, peaked = broadcast(0), broadcast(0)
                    for tile in range(count):
                        product = load(left, tile) * load(right, tile)
                        plain += product * load(weight, PLAIN * n_tiles + tile)
                        relative += product * load(weight, RELATIVE * n_tiles + tile)
                        bright += product * load(weight, BRIGHT * n_tiles + tile)
                        peaked += product * load(weight, PEAKED * n_tiles + tile)
                    pair = a * (a + 1) // 2 + b
                    sums[PLAIN, pair] += total(plain)
                    sums[RELATIVE, pair] += total(relative)
                    sums[BRIGHT, pair] += total(bright)
                    sums[PEAKED, pair] += total(peaked)


@kernel
def square_responses(
    planes: Floats32, stride: int, masks: Floats32, patch: Floats32, out: Floats32
) -> None:
    """Fill ``out[plane, mask]`` with squared responses, averaged over a mask's turns.

    ``masks`` has the shape (n_masks, n_turns, N_NEIGHBOURS).
    """
    n_masks, n_turns, _ = masks.shape
    n_tiles, differences = out.shape[2], address(patch)
    for index in range(len(planes)):
        pixels, energies = address(planes[index]), address(out[index])
        for tile in range(n_tiles):
            _gather(skip(pixels, tile * LANES), stride, differences, 1)
            for m in range(n_masks):
                energy = broadcast(0)
                for turn in range(m * n_turns, (m + 1) * n_turns):
                    mask = skip(address(masks), turn * N_NEIGHBOURS)
                    response = _respond(mask, differences)
                    energy = fma(response, response, energy)
                store(energies, m * n_tiles + tile, energy * (1 / n_turns))


@kernel
def correlate(values: Floats32, taps: Floats32, pitch: int, out: Floats32) -> None:
    """Set ``out[i]`` to the sum of ``taps[k] * values[i + k * pitch]``."""
    for tile in range(len(out) // LANES):
        start, sums = skip(address(values), tile * LANES), broadcast(0)
        for k in range(len(taps)):
            sums = fma(taps[k], load(skip(start, k * pitch), 0), sums)
        store(address(out), tile, sums)


@kernel
def look_up(maps: Floats32, cells: Any, slots: Any, out: Floats32) -> None:
    """Set ``out[plane, slots[k]].flat`` to ``maps[plane, k].flat[cells]``."""
    for index in range(len(maps)):
        for k in range(len(slots)):
            source, target = address(maps[index, k]), address(out[index, slots[k]])
            for pixel in range(len(cells)):
                target[pixel] = source[cells[pixel]]


@kernel
def multiply(left: Floats32, right: Floats32, out: Floats32) -> None:
    """Multiply matrices; ``right`` has the shape (n_tiles, n_terms, LANES)."""
    n_tiles, n_terms, _ = right.shape
    last, result = len(left) - 1, address(out)
    for tile in range(n_tiles):
        columns = address(right[tile])
        for i in range(0, len(left), 4):
            j, k, m = min(i + 1, last), min(i + 2, last), min(i + 3, last)
            a, b = address(left[i]), address(left[j])
            c, d = address(left[k]), address(left[m])
            sum_a, sum_b = broadcast(0), broadcast(0)
            sum_c, sum_d = broadcast(0), broadcast(0)
            for term in range(n_terms):
                values = load(columns, term)
                sum_a, sum_b = fma(a[term], values, sum_a), fma(b[term], values, sum_b)
                sum_c, sum_d = fma(c[term], values, sum_c), fma(d[term], values, sum_d)
            store(result, i * n_tiles + tile, sum_a)
            store(result, j * n_tiles + tile, sum_b)
            store(result, k * n_tiles + tile, sum_c)
            store(result, m * n_tiles + tile, sum_d)
