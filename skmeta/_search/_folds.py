"""Fitting and scoring any estimator on fixed folds."""

import zlib
from dataclasses import dataclass, field
from numbers import Integral
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from sklearn import config_context, get_config
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    StratifiedGroupKFold,
    StratifiedKFold,
)
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import type_of_target

from skmeta._utils.arrays import Integers
from skmeta._utils.holdout import number_groups, seeded_splitter
from skmeta._utils.sklearn_api import split_rows, take_params

Split = tuple[Integers, Integers]


def make_splits(
    cv: Any,
    X: Any,
    y: Any,
    groups: Any,
    *,
    stratify: bool,
    shuffle: bool,
    seed: int,
) -> list[Split]:
    """Return the folds that every candidate will see. None divides a group."""
    units = None if groups is None else number_groups(groups)
    if cv is None or isinstance(cv, Integral):
        by_class = stratify and y is not None and _are_classes(y)
        kinds = (KFold, StratifiedKFold), (GroupKFold, StratifiedGroupKFold)
        cv = kinds[units is not None][by_class](
            5 if cv is None else cv, shuffle=shuffle
        )
    splits = list(seeded_splitter(cv, seed).split(X, y, groups))
    if not splits:
        raise ValueError(f"cv must give at least one split. Got {cv!r}.")
    if units is not None and any(np.isin(units[b], units[a]).any() for a, b in splits):
        raise ValueError(
            "cv puts a group in both the training and the test part. With groups, use "
            "a splitter that honours them, such as StratifiedGroupKFold, or a number."
        )
    return [(np.asarray(train), np.asarray(test)) for train, test in splits]


def _are_classes(y: Any) -> bool:
    if isinstance(y, list) and np.ndim(y[:1]) > 2:  # A segmenter's maps.
        return False
    assert_all_finite(np.asarray(y), input_name="y")
    return type_of_target(y) in ("binary", "multiclass")


def seeded(estimator: Any, seed: int) -> Any:
    """Seed, in place, each part of an estimator that has no seed of its own.

    Each gets another, or the members of an ensemble would be copies.
    """
    changes: dict[str, Any] = {}
    for name, value in estimator.get_params().items():
        own = seed if name == "random_state" else zlib.crc32(name.encode(), seed)
        if name.rpartition("__")[2] == "random_state" and value is None:
            changes[name] = own
        elif hasattr(value, "get_n_splits") and getattr(value, "shuffle", True):
            changes[name] = seeded_splitter(value, own)
    return estimator.set_params(**changes)


class FoldResult(NamedTuple):
    """What one fit gave; the scores are by metric."""

    test_scores: dict[str, float]
    train_scores: dict[str, float]
    fit_time: float
    score_time: float
    estimator: Any = None


@dataclass
class Folds:
    """Data, its splits, and how a fit on one of them is scored.

    Attributes
    ----------
    scorer : callable
        Returns a number, which is named "score", or a dict of them.
    fit_params, score_params : dict
        Arguments for all rows, of which each fit and score gets its share.
    """

    X: Any
    y: Any
    splits: list[Split]
    scorer: Any
    fit_params: dict[str, Any] = field(default_factory=dict)
    score_params: dict[str, Any] = field(default_factory=dict)
    with_train_scores: bool = False
    # Other threads and processes do not inherit it.
    config: dict[str, Any] = field(default_factory=get_config)

    def run(self, estimator: Any, fold: int, X: Any = None) -> FoldResult:
        """Fit an estimator on a fold of the data, or of another ``X``, and score it."""
        X, (train, test) = self.X if X is None else X, self.splits[fold]
        with config_context(**self.config):
            training = split_rows(estimator, X, self.y, train)
            testing = split_rows(estimator, X, self.y, test, train)
            started = perf_counter()
            estimator.fit(*training, **take_params(X, self.fit_params, train))
            fitted = perf_counter()
            scores = self._score(estimator, testing, test)
            score_time = perf_counter() - fitted
            own = (
                self._score(estimator, training, train)
                if self.with_train_scores
                else {}
            )
        return FoldResult(scores, own, fitted - started, score_time, estimator)

    def _score(self, estimator: Any, data: Any, rows: Integers) -> dict[str, float]:
        X, y = data
        params = take_params(self.X, self.score_params, rows)
        scores = self.scorer(estimator, *([X] if y is None else [X, y]), **params)
        named = scores if isinstance(scores, dict) else {"score": scores}
        return {name: float(score) for name, score in named.items()}
