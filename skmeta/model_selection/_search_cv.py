"""A search for any estimator's hyperparameters, by any optimiser."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from time import perf_counter
from typing import Any, ClassVar, Self

import numpy as np
from sklearn import clone, get_config
from sklearn.base import is_classifier
from sklearn.utils import Tags, get_tags, indexable
from sklearn.utils.metadata_routing import process_routing
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from skmeta._search import (
    BaseWrapper,
    FoldRace,
    FoldResult,
    Folds,
    FoldTask,
    Params,
    Session,
    make_splits,
    seeded,
    with_wrapper_docs,
)
from skmeta._utils.estimator import draw_seed, guarded_fit
from skmeta._utils.labels import require_target
from skmeta._utils.sklearn_api import StrOptions
from skmeta.model_selection._results import cv_results
from skmeta.model_selection._space import SearchSpace
from skmeta.optimize import Optimizer

_USUAL_EVALS = 200


def _best_has(name: str) -> Callable[[Any], bool]:
    def check(search: Any) -> bool:
        if not search.refit:
            raise AttributeError(f"{name} needs a refitted estimator, but refit=False.")
        getattr(getattr(search, "best_estimator_", search.estimator), name)
        return True

    return check


def _delegate(name: str) -> Any:
    def method(search: Any, X: Any) -> Any:
        check_is_fitted(search)
        return getattr(search.best_estimator_, name)(X)

    method.__name__, method.__doc__ = name, f"Call ``best_estimator_.{name}``."
    return available_if(_best_has(name))(method)


@with_wrapper_docs
class MetaheuristicSearchCV(BaseWrapper):
    """Hyperparameter search that stands in for ``RandomizedSearchCV``.

    An optimiser proposes settings, all of which see the same folds. None is tried
    twice, and those that cannot catch up are dropped after their first folds.

    Parameters
    ----------
    estimator : estimator
        The estimator to tune.
    search_space : dict or list of dict
        For each parameter a `Real`, `Integer` or `Categorical`, a list of choices, or a
        SciPy distribution. Each dict of a list is a space of its own.
    optimizer : str or Optimizer, default="auto"
        The algorithm. "auto" is `ScreenedEvolution`; others given by name have 12
        members.
    max_evals : int or "auto", default="auto"
        The most candidates. "auto" is 200 or, with ``max_time``, all that fit in it. A
        space within the limit, or for "auto" within 200, is tried whole.
    max_time : float, default=None
        The most seconds for ``fit``, the refit included. No fit is cut short.
    racing : bool or "auto", default="auto"
        Drop hopeless candidates early. "auto" does, unless the space is tried whole or
        ``refit`` is a callable.
    scoring : str, callable, list or dict, default=None
        One or several scorers. By default, the estimator's ``score``.
    refit : bool, str or callable, default=True
        Whether to fit the best settings on all data. With several scorers, the name of
        the one to search by; otherwise the first is. A callable picks the index from
        ``cv_results_``.
    cv : int, splitter or iterable of splits, default=None
        The folds; 5 by default. A number honours ``groups``, and is stratified for a
        classifier.
    error_score : float or "raise", default=numpy.nan
        What ``cv_results_`` shows for a failed fit. Its candidate always ranks last.
    return_train_score : bool, default=False
        Whether to score the training rows too.
    $running

    Attributes
    ----------
    best_estimator_ : estimator
        The best settings, fitted on all data. It needs ``refit``.
    best_params_ : dict
        The best settings.
    best_score_ : float
        Their mean score over the folds.
    best_index_ : int
        Their row in ``cv_results_``.
    cv_results_ : dict of str to sequence
        As for ``RandomizedSearchCV``, with ``n_splits_done`` and any ``error``. A
        dropped candidate has NaN as its mean, and ranks below all that finished.
    scorer_ : callable
        The scorer, which returns a dict if there are several.
    multimetric_ : bool
        Whether there are several scores.
    n_splits_ : int
        The number of folds.
    refit_time_ : float
        The seconds that the refit took.
    history_ : dict of str to ndarray
        A row per generation of ``n_evals``, ``best_score`` and ``elapsed`` seconds.
    n_evals_, n_iter_ : int
        The number of candidates, and of generations.
    stop_reason_ : str
        Why the search ended, as for `skmeta.optimize.minimize`.
    classes_, n_features_in_, feature_names_in_
        Those of ``best_estimator_``.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.svm import SVC
    >>> from skmeta import MetaheuristicSearchCV
    >>> from skmeta.optimize import Real
    >>> space = {"C": Real(0.01, 100, log=True), "kernel": ["linear", "rbf"]}
    >>> search = MetaheuristicSearchCV(SVC(), space, max_evals=30, random_state=0)
    >>> search.fit(*load_iris(return_X_y=True)).best_score_ > 0.97
    True
    """

    best_estimator_: Any
    best_params_: Params
    scorer_: Any

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **BaseWrapper._parameter_constraints,
        "search_space": [dict, list, tuple],
        "scoring": [str, callable, list, tuple, dict, None],
        "refit": ["boolean", str, callable],
        "error_score": [Real, StrOptions({"raise"})],
        "return_train_score": ["boolean"],
    }

    def __init__(
        self,
        estimator: Any,
        search_space: Any,
        *,
        optimizer: str | Optimizer = "auto",
        max_evals: int | str = "auto",
        max_time: float | None = None,
        racing: bool | str = "auto",
        scoring: Any = None,
        refit: Any = True,
        cv: Any = None,
        error_score: float | str = np.nan,
        return_train_score: bool = False,
        n_iter_no_change: int | None = None,
        tol: float = 1e-4,
        memory: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.search_space = search_space
        self.optimizer = optimizer
        self.max_evals = max_evals
        self.max_time = max_time
        self.racing = racing
        self.scoring = scoring
        self.refit = refit
        self.cv = cv
        self.error_score = error_score
        self.return_train_score = return_train_score
        self.n_iter_no_change = n_iter_no_change
        self.tol = tol
        self.memory = memory
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inner = copy.deepcopy(get_tags(self.estimator))
        inner.requires_fit, inner.array_api_support = tags.requires_fit, False
        inner._skip_test = tags._skip_test
        return inner

    @guarded_fit
    def fit(self, X: Any, y: Any = None, *, groups: Any = None, **params: Any) -> Self:
        """Search for the best settings. If this fails, the search stays as it was.

        Parameters
        ----------
        X, y : array-like
            The data, in any form that the estimator takes.
        groups : array-like of shape (n_samples,), default=None
            Rows that must stay on one side of each split.
        **params : dict
            For the estimator's ``fit``; ``sample_weight`` also reaches the scorer. With
            metadata routing, each goes where it is requested.

        Returns
        -------
        self
            The fitted search.
        """
        session, seed = Session(self, X, y, None), draw_seed(self.random_state)
        space, metric = SearchSpace(self.search_space, seed), self._metric()
        estimator = seeded(clone(self.estimator), seed)
        for example in space.examples():  # A misspelt name is no failed fit.
            _configured(estimator, example, seed)
        require_target(self, y)
        X, y, groups = indexable(X, y, groups)
        stratify, scorer = is_classifier(self.estimator), self._scorer()
        splits = make_splits(
            self.cv, X, y, groups, stratify=stratify, shuffle=False, seed=seed
        )
        fit_params, score_params = self._route(groups, params)
        folds = Folds(
            X, y, splits, scorer, fit_params, score_params, self.return_train_score
        )
        train = self._remembering(FoldTask(_Variants(estimator, folds, seed), metric))
        whole = self._tries_whole(space.n_points, _USUAL_EVALS)

        def describe(race: FoldRace) -> dict[str, Any]:
            results = cv_results(race, len(splits), self.error_score)
            index = race.all.index(race.best[0])
            if callable(self.refit):
                index = self.refit(results)
                if not any(race.all[index] is trial for trial in race.best):
                    raise ValueError(
                        f"refit picked candidate {index}, which did not finish. Such "
                        "candidates have NaN as their mean, so use numpy.nanargmax."
                    )
            return {
                "cv_results_": results,
                "multimetric_": "mean_test_score" not in results,
                "best_index_": index,
                "best_params_": race.all[index].candidate,
                "best_score_": -race.all[index].loss,
            }

        fitted = self._race(
            session,
            lambda workers: FoldRace(
                train,
                len(splits),
                workers,
                session.deadline(1.0),
                racing=self._races(whole or callable(self.refit)),
                refits=bool(self.refit),
                raise_errors=self.error_score == "raise",
            ),
            space.problem(
                self._budget(_USUAL_EVALS),
                seed,
                exhaustive=whole,
                timed=bool(self.max_time),
            ),
            space.decode,
            space.memo(),
            describe,
            exhaustive=whole,
        )
        for name in ("best_estimator_", "refit_time_"):
            self.__dict__.pop(name, None)
        if self.refit:
            started = perf_counter()
            best = _configured(estimator, fitted["best_params_"], seed)
            best.fit(X, y, **fit_params)
            fitted |= {"best_estimator_": best, "refit_time_": perf_counter() - started}
        session.finish(fitted | {"scorer_": scorer, "n_splits_": len(splits)})
        return self

    @available_if(_best_has("fit"))
    def score(self, X: Any, y: Any = None, **params: Any) -> float:
        """Score the best estimator, by the metric of the search.

        Parameters
        ----------
        X, y : array-like
            The data.
        **params : dict
            For the scorer.

        Returns
        -------
        float
            The score.
        """
        check_is_fitted(self)
        if get_config()["enable_metadata_routing"]:
            params = process_routing(self, "score", **params).scorer.score
        score = self.scorer_(self.best_estimator_, X, y, **params)
        return (
            score[self._metric() or next(iter(score))]
            if isinstance(score, dict)
            else score
        )

    predict = _delegate("predict")
    predict_proba = _delegate("predict_proba")
    predict_log_proba = _delegate("predict_log_proba")
    decision_function = _delegate("decision_function")
    score_samples = _delegate("score_samples")
    transform = _delegate("transform")
    inverse_transform = _delegate("inverse_transform")

    @property
    def classes_(self) -> np.ndarray:
        """The class labels."""
        return self.best_estimator_.classes_

    @property
    def n_features_in_(self) -> int:
        """The number of features seen in ``fit``."""
        return self.best_estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> np.ndarray:
        """The features' names."""
        return self.best_estimator_.feature_names_in_

    def _metric(self) -> str | None:
        """Return the name of the score to search by, or None for the first."""
        several = isinstance(self.scoring, list | tuple | dict)
        if not isinstance(self.refit, str):
            return None
        if several and self.refit not in self.scoring:
            raise ValueError(
                f"refit must name one of {list(self.scoring)}. Got {self.refit!r}."
            )
        return self.refit if several or callable(self.scoring) else None


@dataclass
class _Variants:
    estimator: Any
    folds: Folds
    seed: int

    def __call__(self, params: Params, fold: int) -> FoldResult:
        return self.folds.run(_configured(self.estimator, params, self.seed), fold)


def _configured(estimator: Any, params: Params, seed: int) -> Any:
    configured = clone(estimator).set_params(**clone(params, safe=False))
    # Only a step or None can bring an unset seed, and looking takes a millisecond.
    plain = all(isinstance(value, Real | str) for value in params.values())
    return configured if plain else seeded(configured, seed)
