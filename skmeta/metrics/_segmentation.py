"""Intersection over union, for models that label every pixel."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline


def iou_scorer(labels: ArrayLike | None = None) -> Any:
    """Make a scorer of a segmenter's mean intersection over union.

    A class's figure is the pixels that both the truth and the prediction give it, over
    those that either does, in all images together. Pixels marked by the segmenter's
    ``ignore_label`` or ``nodata`` are left out.

    Parameters
    ----------
    labels : array-like, default=None
        The classes to average over; by default, all. A class that is neither true nor
        predicted anywhere is left out.

    Returns
    -------
    callable
        A scorer for a `TunedMaskSegmenter`, or for a pipeline or search around one.
    """
    return _IoUScorer(None if labels is None else np.ravel(labels).tolist())


@dataclass
class _IoUScorer:
    labels: list[Any] | None

    def __call__(self, estimator: Any, X: Any, y: Any) -> float:
        if isinstance(estimator, Pipeline):
            X = estimator[:-1].transform(X) if len(estimator) > 1 else X
            return self(estimator[-1], X, y)
        if hasattr(estimator, "best_estimator_"):
            return self(estimator.best_estimator_, X, y)
        counts = estimator.confusion_counts(X, y)
        unions: Counter[Any] = Counter()
        for pair, count in counts.items():
            unions.update(dict.fromkeys(pair, count))
        known = {*estimator.classes_.tolist(), *unions}
        if unknown := [label for label in self.labels or () if label not in known]:
            raise ValueError(
                f"labels has {unknown}, but the classes are {list(known)}."
            )
        found = [label for label in self.labels or unions if label in unions]
        if not found:
            raise ValueError(
                f"None of the labels {self.labels} is true or predicted anywhere; only "
                f"{list(unions)} are."
            )
        return float(np.mean([counts.get((c, c), 0) / unions[c] for c in found]))
