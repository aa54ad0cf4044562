"""Scoring a subset of features, for each kind of estimator."""

from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
from sklearn import clone
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import scale
from sklearn.utils import check_array

from skmeta._search import FoldResult, Folds
from skmeta._utils.sklearn_api import take_rows
from skmeta.feature_selection._subsets import Subset

_ROWS_FOR_SILHOUETTE = 1000


@dataclass
class CrossValidated:
    """The score of an estimator on rows that it has not seen."""

    estimator: Any
    folds: Folds

    def __call__(self, subset: Subset, fold: int) -> FoldResult:
        """Fit and score one fold."""
        columns = take_rows(self.folds.X, list(subset), axis=1)
        return self.folds.run(clone(self.estimator), fold, columns)


def without_impostors(splits: list[Any], y: Any) -> list[Any]:
    """Leave only the inliers in each training part, as a novelty detector needs."""
    labels = np.asarray(y)
    if y is None or set(labels.tolist()) != {1, -1}:
        found = "no y" if y is None else np.unique(labels).tolist()
        raise ValueError(
            "A novelty detector is scored on both kinds of row, so y must be 1 for "
            f"inliers and -1 for outliers. Got {found}."
        )
    return [(train[labels[train] == 1], test) for train, test in splits]


class Clustered:
    """How much better the rows cluster than evenly spread ones would.

    A silhouette alone favours single features, on which even noise splits well.
    """

    def __init__(self, estimator: Any, X: Any, seed: int) -> None:
        self.estimator, self.seed = estimator, seed
        values = check_array(X.toarray() if hasattr(X, "toarray") else X, dtype=float)
        # Evenly spaced levels, such as a coin's, are no clusters: spread them out.
        steps = [np.diff(np.unique(column)) for column in values.T]
        widths = [np.median(own) if len(own) else 0 for own in steps]
        self.X = scale(
            values + widths * np.random.default_rng([seed, 1]).random(values.shape)
        )

    def __call__(self, subset: Subset, _fold: int) -> FoldResult:
        """Cluster all rows, and as many from a cube, in the subset's dimensions."""
        columns, rng = self.X[:, list(subset)], np.random.default_rng(self.seed)
        even = scale(rng.random(columns.shape))
        started = perf_counter()
        gap = self._silhouette(columns) - max(0, self._silhouette(even))
        return FoldResult({"score": gap}, {}, perf_counter() - started, 0.0)

    def _silhouette(self, rows: np.ndarray) -> float:
        labels = clone(self.estimator).fit_predict(rows)
        some = np.random.default_rng(self.seed).permutation(len(rows))
        some = some[:_ROWS_FOR_SILHOUETTE]
        if not 1 < len(np.unique(labels[some])) < len(some):
            return 0.0
        return float(silhouette_score(rows[some], labels[some]))
