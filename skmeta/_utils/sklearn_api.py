"""Every use of scikit-learn's private or experimental interfaces."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.callback import CallbackSupportMixin, with_callbacks
from sklearn.metrics._scorer import _Scorer
from sklearn.utils import _safe_indexing as take_rows
from sklearn.utils._param_validation import (
    HasMethods,
    Interval,
    Options,
    StrOptions,
    validate_parameter_constraints,
)
from sklearn.utils.metaestimators import _safe_split as split_rows
from sklearn.utils.validation import _check_feature_names_in as check_feature_names_in
from sklearn.utils.validation import _check_method_params as take_params
from sklearn.utils.validation import _check_sample_weight as check_sample_weight
from sklearn.utils.validation import _num_samples as count_rows

__all__ = [
    "CallbackSupportMixin",
    "FitCallbacks",
    "HasMethods",
    "Interval",
    "Options",
    "StrOptions",
    "accepts_sample_weight",
    "check_feature_names_in",
    "check_parameters",
    "check_sample_weight",
    "count_rows",
    "scorer_parts",
    "split_rows",
    "take_params",
    "take_rows",
    "validate_parameter_constraints",
    "with_callbacks",
]


def check_parameters(estimator: BaseEstimator) -> None:
    """Raise if a parameter breaks the class's ``_parameter_constraints``."""
    validate_parameter_constraints(
        estimator._parameter_constraints,
        estimator.get_params(deep=False),
        caller_name=type(estimator).__name__,
    )


def accepts_sample_weight(scorer: Any) -> bool:
    """Return whether a scorer, or any of several, can weigh rows."""
    if hasattr(scorer, "_accept_sample_weight"):
        return scorer._accept_sample_weight()
    return "sample_weight" in inspect.signature(scorer).parameters


class ScorerParts(NamedTuple):
    """What ``make_scorer`` was given, and the positive label that follows from it."""

    function: Callable[..., Any] | None
    options: dict[str, Any]
    sign: int
    methods: set[str]
    positive_label: Any


def scorer_parts(scorer: Any) -> ScorerParts:
    """Look inside a scorer. A plain callable has no function to show."""
    if not isinstance(scorer, _Scorer):
        return ScorerParts(None, {}, 1, set(), None)
    methods = set(np.atleast_1d(scorer._response_method).tolist())
    options, label = dict(scorer._kwargs), scorer._get_pos_label()
    return ScorerParts(scorer._score_func, options, scorer._sign, methods, label)


class FitCallbacks:
    """Report a fit, and each generation in it, to an estimator's callbacks.

    Parameters
    ----------
    estimator : estimator
        The estimator whose ``fit``, decorated by ``with_callbacks``, is running.
    X, y, sample_weight : array-like
        The arguments of ``fit``, as the user gave them.
    """

    def __init__(
        self, estimator: CallbackSupportMixin, X: Any, y: Any, sample_weight: Any
    ) -> None:
        metadata = None if sample_weight is None else {"sample_weight": sample_weight}
        self._arguments = {"estimator": estimator, "X": X, "y": y, "metadata": metadata}
        self._fit = estimator._init_callback_context(max_subtasks=None)
        self._fit.call_on_fit_task_begin(**self._arguments)

    def begin_generation(self) -> None:
        """Announce a generation."""
        self._generation = self._fit.subcontext(task_name="generation")
        self._generation.call_on_fit_task_begin(**self._arguments)

    def end_generation(self, fitted_attributes: Callable[[], Any]) -> bool:
        """Close the generation, and return whether a callback asks to stop."""
        return self._generation.call_on_fit_task_end(
            **self._arguments, reconstruction_attributes=fitted_attributes
        )

    def end_fit(self) -> None:
        """Close the fit, once the estimator holds its fitted attributes."""
        self._fit.call_on_fit_task_end(**self._arguments, reconstruction_attributes={})
