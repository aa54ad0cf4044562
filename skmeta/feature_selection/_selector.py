"""A selector that searches among subsets of features."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import clone, is_classifier, is_clusterer, is_outlier_detector
from sklearn.feature_selection import SelectorMixin
from sklearn.metrics import get_scorer
from sklearn.utils import Tags, get_tags, indexable
from sklearn.utils.validation import check_is_fitted, validate_data

from skmeta._search import (
    BaseWrapper,
    FoldRace,
    Folds,
    FoldTask,
    FoldTrial,
    Session,
    Workers,
    make_splits,
    seeded,
    size_front,
    with_wrapper_docs,
)
from skmeta._utils.constraints import AUTO, NON_NEGATIVE, at_least
from skmeta._utils.estimator import draw_seed, guarded_fit
from skmeta._utils.labels import require_target
from skmeta._utils.sklearn_api import Interval, take_rows
from skmeta.feature_selection._judges import (
    Clustered,
    CrossValidated,
    without_impostors,
)
from skmeta.feature_selection._subsets import Subsets
from skmeta.optimize import Optimizer

_LEAST_EVALS, _EVALS_PER_FEATURE, _MOST_EVALS = 100, 4, 3000
_N_LEADERS = 4
_PENALTY_IN_ERRORS, _LEAST_PENALTY = 0.2, 1e-3


@with_wrapper_docs
class MetaheuristicFeatureSelector(SelectorMixin, BaseWrapper):
    """Selects the features with which an estimator scores best.

    An optimiser searches whole subsets, so it finds features that only work together.

    Parameters
    ----------
    estimator : estimator
        A classifier or regressor, which is cross-validated. A novelty detector such as
        ``OneClassSVM`` trains on the rows with ``y == 1``, and is scored on those and
        the rows with ``y == -1``. A clusterer needs no ``y``, and nothing is held out.
    max_features : int or float, default=None
        The most features to keep, or their share.
    size_penalty : float or "auto", default="auto"
        What a feature must add to the score. "auto" is a fifth of the standard error
        of a cross-validated score, as the first subsets show it, and at least 0.1% of
        the score. It falls if better subsets prove far less noisy.
    n_subsets : int, default=5
        The number of ``best_subsets_``.
    optimizer : str or Optimizer, default="auto"
        The algorithm. "auto" is `ScreenedEvolution`; others given by name, such as "ga"
        and "cobra", search bits with 12 members.
    max_evals : int or "auto", default="auto"
        The most subsets. "auto" is 100 and 4 for each feature, up to 3,000, or with
        ``max_time`` all that fit in it. If there are no more than that, all are tried.
    max_time : float, default=None
        The most seconds for ``fit``. No fit of the estimator is cut short.
    racing : bool or "auto", default="auto"
        Drop hopeless subsets early. "auto" does, unless all are tried.
    scoring : str or callable, default=None
        A scorer. By default the estimator's ``score``; for a novelty detector, ROC AUC;
        for a clusterer, the silhouette less that of evenly spread rows.
    cv : int, splitter or iterable of splits, default=None
        The folds; 5 by default. A number gives shuffled ones, which honour ``groups``
        and are stratified by class.
    $running

    Attributes
    ----------
    support_ : ndarray of bool, shape (n_features,)
        The features kept.
    best_score_ : float
        Their score, without the penalty. The search flatters it; judge on other rows.
    best_subsets_ : ndarray of bool, shape (n_subsets, n_features)
        The best distinct subsets, for an ensemble. The first is ``support_``.
    front_ : dict of str to list
        The subsets that beat every smaller one: ``n_features``, ``score`` and
        ``support``. Sizes far from the winner's are little explored; for the best of
        those, set ``max_features``.
    size_penalty_ : float
        The penalty in use.
    history_ : dict of str to ndarray
        A row per generation of ``n_evals``, ``elapsed`` seconds and ``best_score``,
        which includes the penalty.
    n_evals_, n_iter_ : int
        The number of subsets tried, and of generations.
    stop_reason_ : str
        Why the search ended, as for `skmeta.optimize.minimize`.
    n_features_in_ : int
        The number of features seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if ``X`` had any.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from skmeta import MetaheuristicFeatureSelector
    >>> X = np.random.default_rng(0).normal(size=(300, 12))
    >>> y = (X[:, 3] > 0) ^ (X[:, 8] > 0)
    >>> selector = MetaheuristicFeatureSelector(KNeighborsClassifier(), random_state=0)
    >>> selector.fit(X, y).get_support(indices=True).tolist()
    [3, 8]
    """

    support_: np.ndarray
    n_features_in_: int

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **BaseWrapper._parameter_constraints,
        "max_features": [*at_least(1), Interval(Real, 0, 1, closed="right"), None],
        "size_penalty": [*NON_NEGATIVE, AUTO],
        "n_subsets": at_least(1),
    }

    def __init__(
        self,
        estimator: Any,
        *,
        max_features: float | None = None,
        size_penalty: float | str = "auto",
        n_subsets: int = 5,
        optimizer: str | Optimizer = "auto",
        max_evals: int | str = "auto",
        max_time: float | None = None,
        racing: bool | str = "auto",
        scoring: Any = None,
        cv: Any = None,
        n_iter_no_change: int | None = None,
        tol: float = 1e-4,
        memory: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.max_features = max_features
        self.size_penalty = size_penalty
        self.n_subsets = n_subsets
        self.optimizer = optimizer
        self.max_evals = max_evals
        self.max_time = max_time
        self.racing = racing
        self.scoring = scoring
        self.cv = cv
        self.n_iter_no_change = n_iter_no_change
        self.tol = tol
        self.memory = memory
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        # A pipeline's tags do not tell whether it imputes.
        tags.input_tags.allow_nan = inner.input_tags.allow_nan or self._has_steps
        tags.input_tags.sparse = inner.input_tags.sparse
        tags.target_tags.required = not is_clusterer(self.estimator)
        return tags

    @guarded_fit
    def fit(self, X: Any, y: Any = None, *, groups: Any = None, **params: Any) -> Self:
        """Search for the best subset. If this fails, the selector stays as it was.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The data. The estimator gets some columns of a data frame as a data frame.
        y : array-like of shape (n_samples,), default=None
            The labels or targets.
        groups : array-like of shape (n_samples,), default=None
            Rows that must stay on one side of each split.
        **params : dict
            For the estimator's ``fit``; ``sample_weight`` also reaches the scorer. With
            metadata routing, each goes where it is requested.

        Returns
        -------
        self
            The fitted selector.
        """
        session, seed = Session(self, X, y, None), draw_seed(self.random_state)
        judge, n_folds = self._judge(X, y, groups, params, seed)
        train = self._remembering(FoldTask(judge))
        space = Subsets(self.n_features_in_, self._most_features())
        usual = min(
            _LEAST_EVALS + _EVALS_PER_FEATURE * self.n_features_in_, _MOST_EVALS
        )
        whole = self._tries_whole(space.n_points, usual)
        penalty = _usual_penalty if self.size_penalty == "auto" else self.size_penalty

        def race_of(workers: Workers) -> FoldRace:
            return FoldRace(
                train,
                n_folds,
                workers,
                session.deadline(1.0),
                racing=self._races(whole),
                size_of=len,
                size_penalty=penalty,
            )

        def describe(race: FoldRace) -> dict[str, Any]:
            best, front = race.best[: self.n_subsets], size_front(race.best)
            masks = space.masks([trial.candidate for trial in best])
            return {
                "support_": masks[0].copy(),
                "best_score_": -best[0].loss,
                "best_subsets_": masks,
                "size_penalty_": race.size_penalty,
                "front_": {
                    "n_features": [trial.size for trial in front],
                    "score": [-trial.loss for trial in front],
                    "support": list(space.masks([trial.candidate for trial in front])),
                },
            }

        problem = space.problem(self._budget(usual), seed, exhaustive=whole)
        session.finish(
            self._race(
                session,
                race_of,
                problem,
                space.decode,
                space.memo(),
                describe,
                exhaustive=whole,
            )
        )
        return self

    def transform(self, X: Any) -> Any:
        """Keep the selected features.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The data.

        Returns
        -------
        ndarray, sparse matrix or data frame
            The selected columns. A data frame that is not all numbers stays one.
        """
        types = getattr(X, "dtypes", [])
        if all(getattr(dtype, "kind", "f") in "biuf" for dtype in types):
            return super().transform(X)
        check_is_fitted(self)
        validate_data(self, X, reset=False, skip_check_array=True)
        return take_rows(X, self.support_, axis=1)

    def _judge(
        self, X: Any, y: Any, groups: Any, params: dict[str, Any], seed: int
    ) -> tuple[Any, int]:
        """Check the data; return what scores a subset, and on how many folds."""
        is_frame = hasattr(X, "columns")  # Its columns may be of any type.
        checked = validate_data(
            self,
            X,
            skip_check_array=is_frame,
            accept_sparse="csr",
            dtype=None if self._has_steps else "numeric",
            ensure_all_finite=not self.__sklearn_tags__().input_tags.allow_nan,
        )
        estimator = seeded(clone(self.estimator), seed)
        if is_clusterer(estimator) and self.scoring is None:
            if params:
                raise TypeError(
                    f"A clusterer's fit gets no arguments. Got {list(params)}."
                )
            return Clustered(estimator, checked, seed), 1
        require_target(self, y)
        X, y, groups = indexable(checked, y, groups)
        detects = is_outlier_detector(self.estimator)
        stratify = detects or is_classifier(self.estimator)
        splits = make_splits(
            self.cv, X, y, groups, stratify=stratify, shuffle=True, seed=seed
        )
        splits = without_impostors(splits, y) if detects else splits
        folds = Folds(X, y, splits, self._scorer(), *self._route(groups, params))
        return CrossValidated(estimator, folds), len(splits)

    def _scorer(self) -> Any:
        if self.scoring is None and is_outlier_detector(self.estimator):
            return get_scorer("roc_auc")
        if self.scoring is None and is_clusterer(self.estimator):
            return None
        return super()._scorer()

    @property
    def _has_steps(self) -> bool:
        return hasattr(self.estimator, "steps")

    def _most_features(self) -> int:
        most = 1.0 if self.max_features is None else self.max_features
        if not isinstance(most, Integral):
            most = most * self.n_features_in_ + 1e-9
        return int(np.clip(most, 1, self.n_features_in_))

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_


def _usual_penalty(trials: list[FoldTrial]) -> float:
    """Return a share of the standard error of the better trials' mean scores."""
    leaders = sorted(trials, key=lambda trial: trial.loss)[:_N_LEADERS]
    scores = np.array([list(trial.losses.values()) for trial in leaders])
    n_folds = scores.shape[1]
    error = np.sqrt(scores.var(axis=1).mean() / max(1, n_folds - 1))
    return max(_PENALTY_IN_ERRORS * error, _LEAST_PENALTY * np.abs(scores).mean())
