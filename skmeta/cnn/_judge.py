"""Scoring candidates on some of the images."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import entr, log_softmax

from skmeta._utils.arrays import Floats, Floats32, Integers
from skmeta._utils.failures import attempt
from skmeta._utils.sklearn_api import take_rows
from skmeta.cnn._examples import Examples
from skmeta.metrics._population import population_metric


class Judge:
    """The log-loss or negated score of networks, from their logits where that can be.

    Parameters
    ----------
    scorer : callable or None
        A scikit-learn scorer. None gives the log-loss.
    examples : Examples
        The images to score, with their weights.
    classes : ndarray
        The class labels.
    X : array-like
        All images as the user gave them, for a scorer that must be called.
    sample_weights : ndarray
        The weights of all images. If they are equal, such a scorer is not given any.
    as_estimator : callable
        Makes a fitted estimator of a list of members, for such a scorer.

    Attributes
    ----------
    images : ndarray
        The prepared images whose logits it needs.
    """

    def __init__(
        self,
        scorer: Any,
        examples: Examples,
        classes: np.ndarray,
        X: Any,
        sample_weights: Floats,
        as_estimator: Callable[[list[Any]], Any],
    ) -> None:
        self.images = examples.images[examples.rows]
        self._labels: Integers = examples.labels
        self._weights = examples.weights
        self._scorer, self._classes, self._as_estimator = scorer, classes, as_estimator
        self._X = None
        if scorer is not None and self._metric() is None:
            repeats = np.ones(len(examples.rows), dtype=np.intp)
            self._weighting = {"sample_weight": self._weights}
            if np.ptp(sample_weights) == 0:  # Then weights only count merged copies.
                repeats = np.rint(self._weights / sample_weights[0]).astype(np.intp)
                self._weighting = {}
            indexable = X if isinstance(X, list) or hasattr(X, "iloc") else _as_array(X)
            self._X = take_rows(indexable, examples.rows.repeat(repeats))
            self._y = classes[self._labels.repeat(repeats)]

    @property
    def ingredients(self) -> tuple[Any, ...]:
        """All that a score depends on, beside the network."""
        scored = self.images, self._labels, self._weights, self._X
        return self._scorer, self._classes, *scored

    def __call__(self, logits: Floats32, members: list[Any]) -> Floats:
        """Return losses from logits of shape (n_networks, n_images, n_classes)."""
        losses = np.full(len(logits), np.nan)
        healthy = np.flatnonzero(np.isfinite(logits).all(axis=(1, 2)))
        if self._scorer is None:
            losses[healthy] = self.log_losses(logits[healthy])
        elif self._X is None:
            losses[healthy] = -self._metric()(logits[healthy].swapaxes(1, 2))
        else:
            losses[healthy] = [-self._call_scorer(members[k]) for k in healthy]
        return losses

    def check_classes(self, any_member: Callable[[], Any]) -> None:
        """Raise now if a class is missing here, and the scorer cannot do without it."""
        missing = np.delete(self._classes, self._labels).tolist()
        if missing and self._X is not None:
            outcome = attempt(self._call_scorer, any_member())
            if isinstance(outcome, Exception) or np.isnan(outcome):
                raise ValueError(
                    f"No image of the classes {missing} could be held out, and without "
                    f"them scoring gave {outcome!r}. Add images, or change scoring."
                )

    def log_losses(self, logits: Floats32) -> Floats:
        """Return each network's weighted log-loss."""
        logs = log_softmax(logits.astype(float), axis=2)
        right = logs[:, np.arange(len(self._labels)), self._labels]
        return -right @ self._weights / self._weights.sum()

    @property
    def chance(self) -> float:
        """The log-loss of knowing only how common each class is."""
        shares = np.bincount(self._labels, self._weights) / self._weights.sum()
        return entr(shares).sum()

    def _metric(self) -> Any:
        return population_metric(
            self._scorer, self._classes, self._labels, self._weights
        )

    def _call_scorer(self, member: Any) -> float:
        estimator = self._as_estimator([member])
        return self._scorer(estimator, self._X, self._y, **self._weighting)


def _as_array(X: Any) -> Any:
    return list(X) if isinstance(X, tuple) else np.asarray(X)
