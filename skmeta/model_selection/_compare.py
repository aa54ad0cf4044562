"""Cross-validating several estimators on the same folds."""

import functools
import math
import warnings
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import FitFailedWarning
from sklearn.metrics import check_scoring
from sklearn.utils import check_scalar, indexable

from skmeta._search import FoldResult, Folds, Workers, group_params, make_splits, seeded
from skmeta._utils.estimator import draw_seed
from skmeta._utils.failures import attempt
from skmeta._utils.sklearn_api import scorer_parts
from skmeta.model_selection._baselines import make_baselines
from skmeta.model_selection._comparison import Comparison


def compare(
    estimators: Mapping[str, Any],
    X: Any,
    y: Any,
    *,
    cv: Any = 5,
    scoring: Any = None,
    groups: Any = None,
    baselines: bool = True,
    n_repeats: int = 1,
    return_estimator: bool = False,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> Comparison:
    """Cross-validate estimators on identical folds, beside simple baselines.

    Parameters
    ----------
    estimators : dict of str to estimator
        Classifiers or regressors, by name. One that fails is reported, and the others
        keep their results.
    X : array-like, sparse matrix or list
        A table, or images.
    y : array-like of shape (n_samples,) or (n_samples, n_targets)
        The labels or targets.
    cv : int, splitter or iterable of splits, default=5
        The folds. A number gives shuffled ones, which honour ``groups`` and are
        stratified for classifiers.
    scoring : str or callable, default=None
        One scorer. By default accuracy, or R² for regressors.
    groups : array-like of shape (n_samples,), default=None
        Rows that must stay on one side of each split. An estimator whose ``fit`` takes
        ``groups`` gets them too.
    baselines : bool, default=True
        Add an SVM and logistic or ridge regression, on scaled features, and a dummy.
        Above 30,000 rows the SVM would take minutes or hours, and is left out with a
        warning.
    n_repeats : int, default=1
        The number of rounds. Each gives a new seed to the folds and the estimators,
        where they have none of their own.
    return_estimator : bool, default=False
        Keep the fitted estimators.
    n_jobs : int, default=None
        The number of fits at once, through joblib. It does not change the scores.
    random_state : int, RandomState, Generator or None, default=0
        The source of those seeds.

    Returns
    -------
    Comparison
        The scores, times and paired tests. It prints as a table.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from skmeta import compare
    >>> result = compare({"Bayes": GaussianNB()}, *load_wine(return_X_y=True))
    >>> result.summary["name"][-1]
    'Dummy'
    """
    check_scalar(n_repeats, "n_repeats", Integral, min_val=1)
    classify = _are_classifiers(estimators)
    scoring = ("accuracy" if classify else "r2") if scoring is None else scoring
    if not (isinstance(scoring, str) or callable(scoring)):
        raise ValueError(f"scoring must be one scorer or its name. Got {scoring!r}.")
    scorer, (X, y, groups) = check_scoring(None, scoring), indexable(X, y, groups)
    first_seed, splits, seeds = draw_seed(random_state), [], []
    if not (cv is None or isinstance(cv, Integral) or hasattr(cv, "split")):
        cv = list(cv)  # An iterator would be empty in the second round.
    for seed in range(first_seed, first_seed + n_repeats):
        new = make_splits(
            cv, X, y, groups, stratify=classify, shuffle=True, seed=seed % 2**32
        )
        splits += new
        seeds += [seed % 2**32] * len(new)

    models = dict(estimators)
    if baselines:
        with_proba = not scorer_parts(scorer).methods & {"predict", "decision_function"}
        simple = make_baselines(X, y, classify=classify, with_proba=with_proba)
        for name, model in simple.items():
            models[f"{name} (baseline)" if name in models else name] = model

    run = functools.partial(_run, Folds(X, y, splits, scorer), groups, return_estimator)
    results, errors = {}, {}
    with Workers(n_jobs, "processes", []) as workers:
        for name, model in models.items():  # One at a time, in case one kills a worker.
            tasks = [(model, fold, seed) for fold, seed in enumerate(seeds)]
            outcomes = attempt(functools.partial(workers.map, run), tasks)
            causes = [repr(outcomes)] if isinstance(outcomes, Exception) else outcomes
            if cause := next((c for c in causes if isinstance(c, str)), None):
                errors[name] = cause
            else:
                results[name] = outcomes
    if not results:
        raise ValueError(f"Every estimator failed: {errors}")
    for name, cause in errors.items():
        warnings.warn(f"{name} failed: {cause}", FitFailedWarning, stacklevel=2)
    metric = scoring if isinstance(scoring, str) else "score"
    return Comparison(metric, results, errors, splits)


def _are_classifiers(estimators: Any) -> bool:
    if not isinstance(estimators, Mapping) or not estimators:
        raise ValueError(
            f"estimators must be a non-empty dict of names to estimators. Got "
            f"{estimators!r}."
        )
    for is_kind in (is_classifier, is_regressor):
        if all(attempt(is_kind, model) is True for model in estimators.values()):
            return is_kind is is_classifier
    raise ValueError(
        f"estimators must all be classifiers, or all regressors. Got {estimators!r}."
    )


def _run(folds: Folds, groups: Any, keep: bool, task: Any) -> FoldResult | str:
    model, fold, seed = task
    try:
        own = replace(folds, fit_params=group_params(model, groups))
        result = own.run(seeded(clone(model), seed), fold)
    except Exception as error:  # noqa: BLE001 - reported beside the others' results.
        return repr(error)  # Not every exception survives pickling.
    if not math.isfinite(result.test_scores["score"]):
        return f"its score on fold {fold} is {result.test_scores['score']}"
    return result if keep else result._replace(estimator=None)
