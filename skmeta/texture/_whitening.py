"""Mixing features so that plain distances between images reflect their classes."""

from typing import NamedTuple, Self

import numpy as np

from skmeta._utils.arrays import Floats, Floats32, Integers
from skmeta.texture._statistics import CONSTANT

_SHRINKAGE, _AMPLE_CLASS = 0.05, 100
_LEAST_NOISE = 0.005  # A variance, for features that are fixed within each class.


class Whitening(NamedTuple):
    """A map after which images of one class scatter about equally in every direction.

    Every output has a variance of one, so that a scaler downstream undoes nothing.
    """

    medians: Floats
    deviations: Floats
    centre: Floats
    matrix: Floats

    @classmethod
    def fit(cls, features: Floats32, labels: Integers, class_size: float) -> Self:
        """Learn it from rows of features, of ``class_size`` true images a class."""
        values, counts = features.astype(float), np.bincount(labels)
        # Classes count alike: in a large one's units, a rare one is all outliers.
        weights = 1 / (len(counts) * counts[labels])
        medians = np.quantile(values, 0.5, 0, weights=weights, method="inverted_cdf")
        deviations = np.sqrt(weights @ np.square(values - weights @ values))
        deviations[deviations < CONSTANT] = np.inf
        values = _tame(values, medians, deviations)
        centre, sums = weights @ values, np.zeros((len(counts), len(medians)))
        values -= centre
        np.add.at(sums, labels, values)
        roots = np.sqrt(weights)[:, np.newaxis]
        residuals = roots * (values - (sums / counts[:, np.newaxis])[labels])
        noise = np.sqrt(np.square(residuals).sum(axis=0) + _LEAST_NOISE)
        residuals /= noise
        variances, axes = np.linalg.eigh(residuals.T @ residuals)
        n_effective = 1 / np.square(weights).sum()
        shrinkage = _SHRINKAGE + 5 * len(medians) / max(1, n_effective - len(counts))
        matrix = axes / np.sqrt(variances + shrinkage) @ axes.T / noise[:, np.newaxis]
        means = sums / counts[:, np.newaxis] @ matrix
        matrix = matrix @ _damping(means, class_size)
        return cls(medians, deviations, centre, _equalise(matrix, roots * values))

    def __call__(self, features: Floats) -> Floats:
        """Map rows of features."""
        tamed = _tame(features, self.medians, self.deviations)
        return (tamed - self.centre) @ self.matrix


def _tame(values: Floats, medians: Floats, deviations: Floats) -> Floats:
    """Standardise, and draw in outliers such as those of a blank image."""
    return np.arcsinh((values - medians) / deviations)


def _damping(class_means: Floats, class_size: float) -> Floats:
    """Shrink the directions in which classes do not differ; more so for few images.

    A few images cannot fill dozens of dimensions of noise. A kernel method would find
    every new image far from them, and answer with the commonest class.
    """
    gaps, axes = np.linalg.eigh(class_means.T @ class_means / len(class_means))
    kept = class_size / (class_size + _AMPLE_CLASS)
    return axes * np.sqrt((np.abs(gaps) + kept) / (np.abs(gaps) + 1)) @ axes.T


def _equalise(matrix: Floats, weighted: Floats) -> Floats:
    """Rotate the outputs, two at a time, until all have one variance (Bendel, 1978)."""
    outputs = weighted @ matrix
    covariance = outputs.T @ outputs
    target = covariance.diagonal().mean()
    for _ in range(len(matrix) - 1):
        pair = [covariance.diagonal().argmax(), covariance.diagonal().argmin()]
        (high, shared), (_, low) = covariance[np.ix_(pair, pair)]
        if high - low <= 1e-9 * target:
            break
        half_gap = (high - low) / 2
        reach = (target - low - half_gap) / np.hypot(half_gap, shared)
        angle = (np.arctan2(shared, half_gap) + np.arccos(np.clip(reach, -1, 1))) / 2
        cos, sin = np.cos(angle), np.sin(angle)
        rotation = np.array([[cos, -sin], [sin, cos]])
        matrix[:, pair] = matrix[:, pair] @ rotation
        covariance[:, pair] = covariance[:, pair] @ rotation
        covariance[pair] = rotation.T @ covariance[pair]
    return matrix / np.sqrt(target or 1.0)
