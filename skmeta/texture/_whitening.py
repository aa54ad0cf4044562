"""Mixing features so that plain distances between images reflect their classes."""

from typing import NamedTuple, Self

import numpy as np

from skmeta._utils.arrays import Floats, Floats32, Integers
from skmeta.texture._statistics import CONSTANT

_SHRINKAGE = 0.05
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
    def fit(cls, features: Floats32, labels: Integers) -> Self:
        """Learn it from rows of features."""
        values, counts = features.astype(float), np.bincount(labels)
        medians, deviations = np.median(values, axis=0), values.std(axis=0)
        deviations[deviations < CONSTANT] = np.inf
        values = _tame(values, medians, deviations)
        centre, sums = values.mean(axis=0), np.zeros((len(counts), len(medians)))
        values -= centre
        np.add.at(sums, labels, values)
        residuals = values - (sums / counts[:, np.newaxis])[labels]
        noise = np.sqrt(residuals.var(axis=0) + _LEAST_NOISE)
        residuals /= noise
        variances, axes = np.linalg.eigh(residuals.T @ residuals / len(values))
        shrinkage = _SHRINKAGE + len(medians) / max(1, len(values) - len(counts))
        matrix = axes / np.sqrt(variances + shrinkage) @ axes.T / noise[:, np.newaxis]
        return cls(medians, deviations, centre, _equalise(matrix, values))

    def __call__(self, features: Floats) -> Floats:
        """Map rows of features."""
        return (
            _tame(features, self.medians, self.deviations) - self.centre
        ) @ self.matrix


def _tame(values: Floats, medians: Floats, deviations: Floats) -> Floats:
    """Standardise, and draw in outliers such as those of a blank image."""
    return np.arcsinh((values - medians) / deviations)


def _equalise(matrix: Floats, values: Floats) -> Floats:
    """Rotate the outputs, two at a time, until all have one variance (Bendel, 1978)."""
    outputs = values @ matrix
    covariance = outputs.T @ outputs / len(outputs)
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
