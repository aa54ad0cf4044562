"""Metrics of many classifiers at once, from their raw outputs.

Outputs have shape (n_candidates, n_outputs, n_rows). A lone output is the logit of the
second class; otherwise the largest output is the decision.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import metrics

from skmeta._utils.arrays import Floats, Floats32, Integers
from skmeta._utils.sklearn_api import scorer_parts
from skmeta.metrics._kernels import add_by_decision, write_curve, write_sort_keys
from skmeta.metrics._scorers import (
    RATE_TOLERANCE,
    check_rates,
    cost_table,
    mean_cost,
    positive_class,
    recall_at_fpr,
)


def second_class_logits(outputs: Floats32) -> Floats32:
    """Return the logits of the second of two classes, from one candidate's outputs."""
    return outputs[0] if len(outputs) == 1 else outputs[1] - outputs[0]


def _ratio(above: Floats, below: Floats) -> Floats:
    return np.divide(above, below, out=np.zeros_like(above), where=below > 0)


def _margins(confusions: Floats) -> tuple[Floats, Floats, Floats]:
    """Return each class's weight of correct, of true and of predicted rows."""
    return np.einsum("pkk->pk", confusions), confusions.sum(2), confusions.sum(1)


def _accuracy(confusions: Floats) -> Floats:
    return np.einsum("pkk->p", confusions)


def _balanced_accuracy(confusions: Floats) -> Floats:
    correct, true, _ = _margins(confusions)
    return _ratio(correct, true).sum(axis=1) / (true > 0).sum(axis=1)


def _f1(confusions: Floats, average: str, positive: int | None) -> Floats:
    correct, true, predicted = _margins(confusions)
    by_class = _ratio(2 * correct, true + predicted)
    if average == "binary":
        return by_class[:, positive]
    if average == "macro":
        return by_class.sum(axis=1) / (true + predicted > 0).sum(axis=1)
    return (
        _accuracy(confusions) if average == "micro" else (by_class * true).sum(axis=1)
    )


def _matthews(confusions: Floats) -> Floats:
    correct, true, predicted = _margins(confusions)
    total = true.sum(axis=1, keepdims=True)
    covariance = (total * correct - true * predicted).sum(axis=1)
    # Written so that it is exactly zero when a single class has all the weight.
    spreads = [
        (s * (s.sum(axis=1, keepdims=True) - s)).sum(axis=1) for s in (true, predicted)
    ]
    return _ratio(covariance, np.sqrt(spreads[0] * spreads[1]))


def _roc_auc(false: Floats, true: Floats) -> float:
    area = np.einsum("i,i", np.diff(false), true[1:] + true[:-1]) / 2
    return area / false[-1] / true[-1]


def _average_precision(false: Floats, true: Floats) -> float:
    return np.einsum("i,i", np.diff(true), true[1:] / (true[1:] + false[1:])) / true[-1]


def _points_within(false: Floats, rates: Floats) -> Integers:
    return false.searchsorted((rates + RATE_TOLERANCE) * false[-1], side="right") - 1


class DecisionMetric:
    """A metric of the amounts that fall on each pair of true and predicted class."""

    def __init__(
        self,
        summarise: Callable[[Floats], Floats],
        labels: Integers,
        amounts: Floats,
        n_classes: int,
    ) -> None:
        self._summarise, self._labels, self._amounts = summarise, labels, amounts
        self._n_classes = n_classes

    def __call__(self, outputs: Floats32) -> Floats:
        """Return each candidate's score."""
        totals = np.zeros((len(outputs), self._n_classes, self._n_classes))
        add_by_decision(
            np.ascontiguousarray(outputs), self._labels, self._amounts, totals
        )
        return self._summarise(totals)


class RankingMetric:
    """A metric of the curve of false and true positives, as a threshold falls."""

    def __init__(
        self,
        summarise: Callable[[Floats, Floats], float] | None,
        labels: Integers,
        weights: Floats,
        positive: int,
        rates: Floats | None = None,
    ) -> None:
        self._summarise = summarise or self._mean_recall
        self.positive, self.rates = positive, rates
        self._weights = np.c_[labels != positive, labels == positive] * weights[:, None]
        if not self._weights.any(axis=0).all():
            raise ValueError(
                "This metric needs both classes among the training rows, and among "
                "any that are held out for early stopping."
            )

    def __call__(self, outputs: Floats32) -> Floats:
        """Return each candidate's score."""
        return np.array(
            [self._summarise(*self._curve(self._scores(o))) for o in outputs]
        )

    def threshold(self, outputs: Floats32, slack: float = 0.0) -> float:
        """Return the logit of the second class at which to cut for the median rate.

        The rate may be exceeded by ``slack`` standard errors.
        """
        scores, rate = self._scores(outputs), np.median(np.asarray(self.rates))
        negatives = self._weights[:, 0]
        n_negatives = max(negatives.sum(), np.count_nonzero(negatives))
        rate += slack * np.sqrt(rate * (1 - rate) / n_negatives)
        n_passing = _points_within(self._curve(scores)[0], np.array([rate]))[0]
        levels = np.unique(scores)[::-1].astype(float)
        levels = np.r_[levels[0] + 1, levels, levels[-1] - 1]
        cut = (levels[n_passing] + levels[n_passing + 1]) / 2
        return cut if self.positive else -cut

    def _mean_recall(self, false: Floats, true: Floats) -> float:
        return true[_points_within(false, np.asarray(self.rates))].mean() / true[-1]

    def _scores(self, outputs: Floats32) -> Floats32:
        logits = second_class_logits(outputs)
        return logits if self.positive else -logits

    def _curve(self, scores: Floats32) -> tuple[Floats, Floats]:
        keys = np.empty(len(scores), dtype=np.int64)
        write_sort_keys(scores.view(np.int32), keys)
        keys.sort()
        false, true = sums = np.empty((2, len(keys) + 1))
        sums[:, 0] = 0
        n_points = write_curve(keys, self._weights, false, true)
        return false[:n_points], true[:n_points]


def population_metric(
    scorer: Any,
    classes: np.ndarray,
    labels: Integers,
    weights: Floats,
    costs: Any = None,
) -> DecisionMetric | RankingMetric | None:
    """Return the equal of a scorer for whole populations, or None if we have none.

    Parameters
    ----------
    scorer : callable
        A scikit-learn scorer.
    classes : ndarray of shape (n_classes,)
        The class labels.
    labels, weights : ndarray of shape (n_rows,)
        Each row's class number and positive weight.
    costs : array-like, default=None
        Costs per row, for a `cost_scorer` without a matrix.
    """
    function, options, sign, methods, pos_label = scorer_parts(scorer)
    shares = (weights / weights.sum())[:, np.newaxis]
    by_decision = functools.partial(
        DecisionMetric, labels=labels, n_classes=len(classes)
    )
    average = options.pop("average", "binary")
    options.pop("pos_label", None)

    if function is mean_cost and methods == {"predict"}:
        given = {"matrix": None, "labels": None, "costs": costs} | options
        table = cost_table(classes, labels, **given)
        return by_decision(
            lambda totals: sign * totals.sum(axis=(1, 2)), amounts=table * shares
        )
    if function is recall_at_fpr and sign == 1 and "predict" not in methods:
        positive = positive_class(classes, pos_label)
        return RankingMetric(
            None, labels, weights, positive, check_rates(options["fpr"])
        )

    # Also for metrics that we lack, which would otherwise fail on every candidate.
    needs_positive = (
        pos_label is not None and average == "binary" and methods == {"predict"}
    )
    positive_or_none = positive_class(classes, pos_label) if needs_positive else None
    if options or sign != 1:
        return None
    if methods == {"predict"}:
        summaries: dict[Any, Any] = {
            metrics.accuracy_score: _accuracy,
            metrics.balanced_accuracy_score: _balanced_accuracy,
            metrics.matthews_corrcoef: _matthews,
        }
        if needs_positive or average in ("macro", "micro", "weighted"):
            summaries[metrics.f1_score] = lambda c: _f1(c, average, positive_or_none)
        if function in summaries:
            return by_decision(summaries[function], amounts=shares)
    elif len(classes) == 2 and "predict" not in methods:
        if function is metrics.roc_auc_score:
            return RankingMetric(_roc_auc, labels, weights, 1)
        if function is metrics.average_precision_score:
            return RankingMetric(
                _average_precision, labels, weights, positive_class(classes, pos_label)
            )
    return None
