"""The search for taps: one filter at a time, on patches of the training images."""

import functools
import itertools
from collections.abc import Callable

import numpy as np

from skmeta._search import Turn
from skmeta._utils.arrays import Floats
from skmeta._utils.images import (
    Images,
    band_moments,
    canonical_order,
    in_blocks,
    sample_pixels,
)
from skmeta._utils.threads import Threads
from skmeta.optimize import Problem
from skmeta.wavelet._lifting import constant_response, synthesis_filters, thinned

_N_PATCHES, _VALUES_PER_PART = 128, 2**18
_MOST_TUNED_LEVELS = 5  # Coarser ones would need huge patches.
_RADII = 0.2, 0.12, 0.08  # The half-width of the box in each sweep over the filters.
_START = 0.4  # The share of that in which a search begins.
_RIDGE = 0.3  # Some changes of the taps leave the filters as they are.
_FLOOR = 1e-14  # The least error, so that a flawless fit has a finite score.


def cut_patches(images: Images, n_levels: int, rng: np.random.Generator) -> Floats:
    """Return patches of single bands, from random places; half are upside down.

    A wavelet is sensitive to shifts, and must not learn where the pixels happened to
    fall. So a patch is smaller than its image.
    """
    sides = np.array([image.shape[:2] for image in images])
    typical = sides[np.lexsort([sides[:, 0], sides.min(axis=1)])[len(sides) // 2]]
    height, width = size = np.minimum(
        typical - typical // 8, 7 << min(n_levels, _MOST_TUNED_LEVELS)
    )
    order = canonical_order(*band_moments(map(sample_pixels, in_blocks(images))))
    order = rng.permutation(order[(sides[order] >= size).all(axis=1)])
    n_patches = max(8, min(_N_PATCHES, _N_PATCHES * 56**2 // (height * width)))
    patches = np.empty((height, width, n_patches))
    for number, index in enumerate(np.resize(order, n_patches)):
        image, step = images[index], rng.choice([-1, 1])
        top, left, band = rng.integers(np.subtract(image.shape, (*size - 1, 0)))
        patch = image[top : top + height, left : left + width, band]
        patches[..., number] = patch[::step, ::step]
    return patches


def without_leak(steps: Floats) -> Floats:
    """Correct the last prediction, so that a constant leaves the high band empty."""
    steps = steps.copy()
    low, high = constant_response(steps[:-2])
    steps[-2, 1:3] -= (high / low + steps[-2].sum()) / 2
    return steps


def _directions(steps: Floats) -> Floats:
    """Return a change for each tap, in which the others make up for its side effects.

    Lifting steps nearly cancel each other, so a tap on its own can hardly move.
    """

    def shapes(steps: Floats) -> Floats:
        filters = synthesis_filters(without_leak(steps))
        return (filters / np.linalg.norm(filters, axis=1, keepdims=True)).ravel()

    units = np.eye(steps.size).reshape(-1, *steps.shape)
    slopes = np.array([shapes(steps + 1e-6 * u) - shapes(steps) for u in units]) / 1e-6
    values, vectors = np.linalg.eigh(slopes @ slopes.T)
    return (vectors / np.sqrt(values + _RIDGE) @ vectors.T).reshape(units.shape)


class TapSearch:
    """Taps, and the searches that improve them in turn.

    Parameters
    ----------
    taps : ndarray of shape (n_levels, 2, n_steps, 4)
        The starting point, which is changed in place.
    patches : ndarray of shape (height, width, n_patches)
        The data, in units of the peak.
    share : float
        The share of coefficients that is kept.
    threads : Threads
        Who shares the candidates.
    """

    def __init__(
        self, taps: Floats, patches: Floats, share: float, threads: Threads
    ) -> None:
        self.taps, self._share, self._threads = taps, share, threads
        # Small parts stay in the cache, and the allocator keeps their memory.
        n_parts = -(-patches.size // _VALUES_PER_PART)
        parts = np.array_split(patches, min(n_parts, patches.shape[2]), axis=2)
        self._parts = [part.astype(np.float32, order="C") for part in parts]
        self._n_values = patches.size

    def turns(self, seed: int) -> list[Callable[[int], Turn]]:
        """Return a search for each filter, several times over."""
        places = itertools.product(
            _RADII, np.ndindex(self.taps[:_MOST_TUNED_LEVELS].shape[:2])
        )
        return [
            functools.partial(self._turn, place, radius, (seed, number))
            for number, (radius, place) in enumerate(places)
        ]

    def _turn(
        self, place: tuple[int, ...], radius: float, seed: tuple[int, int], budget: int
    ) -> Turn:
        first = self.taps.copy()
        directions = _directions(first[place])

        def taps_at(point: Floats) -> Floats:
            taps = first.copy()
            taps[place] = without_leak(
                first[place] + np.tensordot(point, directions, 1)
            )
            return taps

        def negated_psnr(point: Floats) -> float:
            taps, total = taps_at(point), 0.0
            with np.errstate(all="ignore"):  # Wild taps overflow, and rank last.
                for part in self._parts:
                    errors = thinned(part, taps, self._share)
                    errors -= part
                    total += np.square(errors, out=errors).sum()
            return 10 * np.log10(total / self._n_values + _FLOOR)

        limits = np.full(len(directions), radius)
        problem = Problem(
            -limits,
            limits,
            budget,
            seed=seed,
            init_bounds=(-_START * limits, _START * limits),
            x0=0 * limits,
            groups=np.arange(len(limits)) // 4,
        )
        return Turn(
            problem,
            lambda points: np.array(
                self._threads.map(negated_psnr, list(points)), float
            ),
            lambda point: np.copyto(self.taps, taps_at(point)),
        )
