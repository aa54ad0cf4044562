"""Subsets of features, as strings of bits."""

import math
import zlib
from itertools import combinations

import numpy as np

from skmeta._utils.arrays import Floats
from skmeta.optimize import Problem
from skmeta.optimize._memo import Memo
from skmeta.optimize._problem import bit_limit

Subset = tuple[int, ...]

_N_FIRST = 48


class Subsets:
    """The subsets that have from one to ``most`` of ``n_features``."""

    def __init__(self, n_features: int, most: int) -> None:
        self._n_features, self._most = n_features, most
        counts = (math.comb(n_features, size) for size in range(1, min(most, 60) + 1))
        self.n_points = min(sum(counts), 10**18)

    def problem(self, max_evals: int, seed: int, *, exhaustive: bool) -> Problem:
        """Return the optimiser's task, which starts from every subset or from some."""
        n_features, rng = self._n_features, np.random.default_rng(seed)
        if exhaustive:
            sizes = range(1, self._most + 1)
            subsets = [
                s for size in sizes for s in combinations(range(n_features), size)
            ]
        else:
            # Small enough that noise does not hide a good feature, and large enough to
            # catch pairs that only work together.
            widest = min(self._most, math.ceil(n_features / 2))
            shares = np.geomspace(max(1, widest / 4), widest, _N_FIRST).round()
            counts = [self._most, *rng.permutation(shares).astype(int)]
            subsets = [tuple(rng.permutation(n_features)[:count]) for count in counts]
        limits = np.full(n_features, bit_limit(n_features))

        def corners(subsets: list[Subset]) -> Floats:
            return np.where(self.masks(subsets), limits, -limits)

        return Problem(
            -limits,
            limits,
            max_evals,
            seed=seed,
            x0=corners(subsets),
            binary=True,
            snap=lambda points: corners(self.decode(points)),
        )

    def masks(self, subsets: list[Subset]) -> np.ndarray:
        """Return a row of Booleans for each subset."""
        masks = np.zeros((len(subsets), self._n_features), dtype=bool)
        for mask, subset in zip(masks, subsets, strict=True):
            mask[list(subset)] = True
        return masks

    def decode(self, points: Floats) -> list[Subset]:
        """Return the subsets that an optimiser's points stand for."""
        return [self._repaired(bits) for bits in points > 0]

    def memo(self) -> Memo:
        """Return a record by which a run never evaluates a subset twice."""
        return Memo(lambda p: np.packbits(self.masks(self.decode(p)), 1), self.n_points)

    def _repaired(self, bits: np.ndarray) -> Subset:
        """Cut down too many features, or pick one for none, the same way each time."""
        features = np.flatnonzero(bits)
        if not 1 <= len(features) <= self._most:
            rng = np.random.default_rng(zlib.crc32(bits.tobytes()))
            features = (
                rng.permutation(features)[: self._most]
                if bits.any()
                else rng.integers(len(bits), size=1)
            )
        return tuple(sorted(features.tolist()))
