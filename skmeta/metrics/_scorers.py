"""Recall at a false-positive rate, and the cost of decisions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.metrics import make_scorer, roc_curve
from sklearn.utils import check_consistent_length, column_or_1d

from skmeta._utils.arrays import Floats, Integers

# A rate of 3 in 300 must count as 0.01, however the two are rounded.
RATE_TOLERANCE = 1e-12


def recall_at_fpr(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    fpr: float | Sequence[float],
    pos_label: Any = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Return the highest recall of any threshold within a false-positive rate.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,)
        Labels of two classes.
    y_score : array-like of shape (n_samples,)
        Scores that are higher for the positive class.
    fpr : float or sequence of float
        The highest false-positive rate allowed. For several, the mean recall is given.
    pos_label : int, bool or str, default=None
        The positive class. It may be left out if the labels are 0 and 1, or -1 and 1.
    sample_weight : array-like of shape (n_samples,), default=None
        A weight for each row.

    Returns
    -------
    float
        The recall, without interpolation between thresholds.

    Examples
    --------
    >>> from skmeta.metrics import recall_at_fpr
    >>> recall_at_fpr([0, 1, 0, 1], [0.1, 0.4, 0.6, 0.9], fpr=0.25)
    0.5
    """
    rates, classes = check_rates(fpr), np.unique(column_or_1d(y_true))
    positive = classes[positive_class(classes, pos_label)]
    false_rates, recalls, _ = roc_curve(
        y_true,
        y_score,
        pos_label=positive,
        sample_weight=sample_weight,
        drop_intermediate=False,
    )
    within = np.searchsorted(false_rates, rates + RATE_TOLERANCE, side="right")
    return float(recalls[within - 1].mean())


def recall_at_fpr_scorer(fpr: float | Sequence[float], *, pos_label: Any = None) -> Any:
    """Make a scorer of `recall_at_fpr`.

    Parameters
    ----------
    fpr : float or sequence of float
        The highest false-positive rate allowed. For several, recall is averaged.
    pos_label : int, bool or str, default=None
        The positive class. It may be left out if the labels are 0 and 1, or -1 and 1.

    Returns
    -------
    callable
        A scorer for any ``scoring`` parameter.
    """
    check_rates(fpr)
    methods = ("decision_function", "predict_proba")
    return make_scorer(
        recall_at_fpr, response_method=methods, fpr=fpr, pos_label=pos_label
    )


def mean_cost(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    matrix: ArrayLike | None = None,
    costs: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Return the mean cost of predictions, from a matrix or from costs per row.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n_samples,)
        The true and the predicted labels.
    matrix : array-like of shape (n_classes, n_classes), default=None
        ``matrix[i][j]`` is the cost of predicting class j for a row of class i.
    costs : array-like of shape (n_samples,) or (n_samples, n_classes), default=None
        Used if there is no matrix: each row's cost if it is wrong, or its cost of
        each prediction.
    labels : array-like of shape (n_classes,), default=None
        The classes in the order of the costs. By default the labels found, sorted.
    sample_weight : array-like of shape (n_samples,), default=None
        A weight for each row.

    Returns
    -------
    float
        The weighted mean cost.

    Examples
    --------
    >>> from skmeta.metrics import mean_cost
    >>> mean_cost([0, 1, 1, 1], [1, 0, 1, 1], matrix=[[0, 1], [9, 0]])
    2.5
    """
    check_consistent_length(y_true, y_pred, sample_weight)
    found, numbers = np.unique(
        np.concatenate([column_or_1d(y_true), column_or_1d(y_pred)]),
        return_inverse=True,
    )
    true, predicted = numbers.reshape(2, -1)
    table = cost_table(found, true, matrix=matrix, costs=costs, labels=labels)
    weights = None if sample_weight is None else np.asarray(sample_weight)
    return float(np.average(table[np.arange(len(true)), predicted], weights=weights))


def cost_scorer(
    matrix: ArrayLike | None = None, *, labels: ArrayLike | None = None
) -> Any:
    """Make a scorer of the negated `mean_cost`.

    Parameters
    ----------
    matrix : array-like of shape (n_classes, n_classes), default=None
        ``matrix[i][j]`` is the cost of predicting class j for a row of class i. With
        None, each row has its own costs, which are passed to ``fit`` as ``costs``.
        ``GridSearchCV`` hands them on only if metadata routing is enabled.
    labels : array-like of shape (n_classes,), default=None
        The classes in the order of the costs. By default the labels found, sorted.

    Returns
    -------
    callable
        A scorer for any ``scoring`` parameter.
    """
    scorer = make_scorer(
        mean_cost, greater_is_better=False, matrix=matrix, labels=labels
    )
    with config_context(enable_metadata_routing=True):
        return scorer.set_score_request(costs=matrix is None)


def check_rates(fpr: Any) -> Floats:
    """Return false-positive rates as an array."""
    rates = np.array(fpr, dtype=float, ndmin=1)
    if rates.ndim > 1 or len(rates) == 0 or not np.all((rates >= 0) & (rates <= 1)):
        raise ValueError(f"fpr must be one or more rates from 0 to 1. Got {fpr!r}.")
    return rates


def positive_class(classes: np.ndarray, pos_label: Any) -> int:
    """Return the position of the positive one of two classes."""
    names = classes.tolist()
    if len(names) != 2:
        raise ValueError(f"This metric needs two classes, but there are {names}.")
    if pos_label is None and names in ([0, 1], [-1, 1]):
        return 1
    if pos_label not in names:
        raise ValueError(
            f"The positive class is ambiguous: the classes are {names}, and "
            f"pos_label is {pos_label!r}. Name it where the scorer is made, as in "
            f"make_scorer(metric, pos_label={names[1]!r})."
        )
    return names.index(pos_label)


def cost_table(
    classes: np.ndarray, true: Integers, *, matrix: Any, costs: Any, labels: Any
) -> Floats:
    """Return each row's cost of predicting each of the classes."""
    if matrix is None and costs is None:
        raise ValueError(
            "A cost_scorer without a matrix needs costs per row: "
            "fit(X, y, costs=...). In a search, also call "
            "sklearn.set_config(enable_metadata_routing=True)."
        )
    names = (classes if labels is None else np.asarray(labels)).tolist()
    if missing := [name for name in classes.tolist() if name not in names]:
        raise ValueError(f"labels lacks the classes {missing}.")
    order = np.array([names.index(name) for name in classes.tolist()])

    given = np.asarray(costs if matrix is None else matrix, dtype=float)
    if not np.isfinite(given).all():
        raise ValueError("Costs must be finite.")
    if matrix is None and given.shape == true.shape:
        return given[:, None] * (true[:, None] != np.arange(len(classes)))
    expected = (len(true) if matrix is None else len(names), len(names))
    if given.shape != expected:
        raise ValueError(
            f"For the classes {names}, costs must have a column per class, and a "
            f"matrix a row per class too. Got {given.shape[-1]} columns. If a class "
            "may be absent from some rows, pass labels."
        )
    return (given if matrix is None else given[order[true]])[:, order]
