"""How far apart features set the classes.

The paper's fitness is the least gap between two classes' means, over their spread. With
several features that gap is a Mahalanobis distance, and a harmonic mean over the pairs
of classes stands in for the least one, so that every close pair has a say.
"""

from typing import NamedTuple

import numpy as np

from skmeta._utils.arrays import Floats, Floats32, Integers
from skmeta.texture._matrix import Matrix
from skmeta.texture._statistics import CONSTANT

Pairs = tuple[Integers, Integers]

_RIDGE = 0.01
_OVERLAP = 1.0  # Added to squared distances: one hopeless pair must not count for all.
_CLOSE_PAIRS = 512


class Candidates(NamedTuple):
    """Standardised features, one to a row, with their class means and variance."""

    values: Floats32
    class_means: Floats32
    within: Floats32


class Classes:
    """The classes of images that are sorted by class."""

    def __init__(self, labels: Integers) -> None:
        self.counts = np.bincount(labels)
        self._starts = np.cumsum(self.counts) - self.counts
        self._sizes: np.ndarray = self.counts.astype(np.float32)
        self.n_images = len(labels)

    def standardise(self, features: np.ndarray) -> Candidates:
        """Prepare features, of shape (n_features, n_images), for a `Separation`."""
        values = features - features.mean(axis=1, keepdims=True)
        deviations = np.sqrt(np.einsum("ij,ij->i", values, values) / self.n_images)
        varies = deviations > CONSTANT
        values *= (varies / (deviations + CONSTANT**2))[:, np.newaxis]
        means = np.add.reduceat(values, self._starts, axis=1) / self._sizes
        between = np.einsum("ij,ij,j->i", means, means, self._sizes) / self.n_images
        return Candidates(values, means, np.maximum(varies - between, 0))


class Separation:
    """Scores the features chosen so far, together with any one more.

    Parameters
    ----------
    chosen : ndarray of shape (n_features, n_images)
        The features so far.
    pairs : pair of ndarray, default=None
        The pairs of classes that count. By default, the closest ones.
    """

    def __init__(
        self, classes: Classes, chosen: Floats32, pairs: Pairs | None = None
    ) -> None:
        n_images, n_classes = classes.n_images, len(classes.counts)
        # A row of zeros changes nothing, and spares the first feature a special case.
        padded = np.vstack([chosen, np.zeros(n_images, np.float32)])
        values, means, _ = classes.standardise(padded)
        residuals = values - means.repeat(classes.counts, axis=1)
        # Few images understate the spread of whichever features are picked.
        self._ridge = _RIDGE + 2 / max(1, n_images - n_classes)
        covariance = Matrix(residuals.T).after(residuals).astype(float) / n_images
        covariance += self._ridge * np.eye(len(padded))
        whitener = np.linalg.inv(np.linalg.cholesky(covariance))
        self._basis = Matrix(Matrix(residuals).after(whitener / n_images).T)
        points = Matrix(means).after(whitener)
        self._points = Matrix(points)
        self.pairs = pairs or _closest_pairs(points)
        self._distances = np.square(self._gaps(points)).sum(axis=0) + _OVERLAP

    def __call__(self, candidates: Candidates) -> Floats:
        """Return the logarithm of the harmonic mean of squared distances."""
        explained = self._basis.after(candidates.values)
        variance = candidates.within - np.einsum("ij,ij->i", explained, explained)
        gaps = self._gaps(candidates.class_means - self._points.after(explained))
        gaps *= gaps
        gaps /= (np.maximum(variance, 0) + np.float32(self._ridge))[:, np.newaxis]
        gaps += self._distances
        return -np.log(np.reciprocal(gaps, out=gaps).mean(axis=1, dtype=float))

    def _gaps(self, points: Floats32) -> Floats32:
        first, second = self.pairs
        return points.take(first, axis=1) - points.take(second, axis=1)


def _closest_pairs(points: Floats32) -> Pairs:
    n_classes = points.shape[1]
    first, second = np.triu_indices(n_classes, 1)
    n_kept = max(_CLOSE_PAIRS, 4 * n_classes)
    if len(first) <= n_kept:
        return first, second
    products = Matrix(points).after(points.T)
    lengths = products.diagonal()
    distances = lengths[first] + lengths[second] - 2 * products[first, second]
    # Before any feature, all pairs tie; this spreads the choice over every class.
    kept = np.argpartition(distances + 1e-9 * (second - first), n_kept)[:n_kept]
    return first[np.sort(kept)], second[np.sort(kept)]
