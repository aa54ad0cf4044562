"""What estimators share that search by cross-validating another one."""

import inspect
from collections.abc import Callable
from typing import Any, ClassVar

from sklearn import get_config
from sklearn.base import MetaEstimatorMixin
from sklearn.exceptions import FitFailedWarning
from sklearn.metrics import check_scoring
from sklearn.utils.metadata_routing import (
    MetadataRouter,
    MethodMapping,
    process_routing,
)

from skmeta._search._cache import TrialCache
from skmeta._search._fold_race import FoldRace, FoldTask
from skmeta._search._screened import ScreenedEvolution
from skmeta._search._session import Session
from skmeta._search._stage import report_failed_trials
from skmeta._search._workers import Workers
from skmeta._utils.arrays import Floats
from skmeta._utils.constraints import AUTO, at_least
from skmeta._utils.docs import with_docs
from skmeta._utils.estimator import BaseMetaheuristic
from skmeta._utils.sklearn_api import HasMethods, accepts_sample_weight
from skmeta.optimize import Optimizer, Problem, Search
from skmeta.optimize._memo import Memo
from skmeta.optimize._registry import NamedOptimizerMixin, make_optimizer
from skmeta.optimize._run import Run, check_memory

_SMALL_POPULATION = 12  # Usual populations would not get past their first moves.
_NO_LIMIT = 10**9
_LISTED_AT_ONCE = 24  # Fixed, so that the number of workers cannot change a race.


with_wrapper_docs = with_docs(
    running="""\
n_iter_no_change : int or None, default=None
        Stop after this many generations that together gain no more than ``tol``.
    tol : float, default=1e-4
        See ``n_iter_no_change``.
    memory : str, path or joblib.Memory, default=None
        A folder that stores each fold's scores, so that a killed search resumes. It
        needs an integer ``random_state``.
    n_jobs : int, default=None
        The number of fits at once, through joblib. It does not change the result.
    random_state : int, RandomState or Generator, default=None
        Seeds the search, and any estimator or splitter that has no seed of its own.
    verbose : int, default=0
        1 shows a progress bar.""",
)


class BaseWrapper(MetaEstimatorMixin, NamedOptimizerMixin, BaseMetaheuristic):
    """An estimator that races variants of ``estimator`` over fixed folds."""

    estimator: Any
    optimizer: Any
    racing: bool | str
    scoring: Any
    max_evals: Any
    max_time: float | None
    memory: Any
    n_jobs: int | None
    random_state: Any

    # As for GroupKFold: groups that a router is given always arrive.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **BaseMetaheuristic._parameter_constraints,
        "estimator": [HasMethods(["fit"])],
        "max_evals": [*at_least(1), AUTO],
        "racing": ["boolean", AUTO],
    }

    def get_metadata_routing(self) -> MetadataRouter:
        """Return how metadata reaches the estimator and the scorer.

        Returns
        -------
        MetadataRouter
            The routing.
        """
        scoring = MethodMapping().add(caller="fit", callee="score")
        if hasattr(self, "score"):
            scoring.add(caller="score", callee="score")
        fitting = MethodMapping().add(caller="fit", callee="fit")
        return (
            MetadataRouter(owner=self)
            .add_self_request(self)
            .add(estimator=self.estimator, method_mapping=fitting)
            .add(scorer=self._scorer(), method_mapping=scoring)
        )

    def _scorer(self) -> Any:
        return check_scoring(self.estimator, self.scoring)

    def _route(self, groups: Any, params: dict[str, Any]) -> tuple[Any, Any]:
        """Return the arguments of the estimator's ``fit``, and those of the scorer."""
        grouped = {} if groups is None else {"groups": groups}
        if get_config()["enable_metadata_routing"]:
            routed = process_routing(self, "fit", **params, **grouped)
            return dict(routed.estimator.fit), dict(routed.scorer.score)
        try:  # A misspelt argument is no failed fit.
            inspect.signature(self.estimator.fit).bind_partial(**params)
        except TypeError as error:
            raise TypeError(f"The fit of {self.estimator!r} {error}.") from None
        weights, scorer = params.get("sample_weight"), self._scorer()
        weighs = weights is not None and accepts_sample_weight(scorer)
        passed_on = params | group_params(self.estimator, groups)
        return passed_on, {"sample_weight": weights} if weighs else {}

    def _make_optimizer(self, optimizer: Any) -> Optimizer:
        if isinstance(optimizer, str) and optimizer == "auto":
            return ScreenedEvolution()
        return make_optimizer(optimizer, size_if_named=_SMALL_POPULATION)

    def _budget(self, usual: int) -> int:
        if self.max_evals != "auto":
            return self.max_evals
        return usual if self.max_time is None else _NO_LIMIT

    def _tries_whole(self, n_points: float, usual: int) -> bool:
        return n_points <= (usual if self.max_evals == "auto" else self.max_evals)

    def _races(self, whole: bool) -> bool:
        return not whole if self.racing == "auto" else bool(self.racing)

    def _remembering(self, task: FoldTask) -> Any:
        return TrialCache(self.memory, self.random_state).wrap(task, lambda: task)

    def _race(
        self,
        session: Session,
        race_of: Callable[[Workers], FoldRace],
        problem: Problem,
        decode: Callable[[Floats], list[Any]],
        memo: Memo,
        model_of: Callable[[FoldRace], dict[str, Any]],
        *,
        exhaustive: bool,
    ) -> dict[str, Any]:
        """Search, or if exhaustive try just ``problem.x0``; return the attributes."""
        optimizer = self._make_optimizer(self.optimizer)
        check_memory(optimizer, problem.n_dims, problem.max_evals)
        if exhaustive:
            optimizer, problem.x0 = _InOrder(problem.x0), problem.x0[:0]
        with Workers(self.n_jobs, "processes", []) as workers:
            race = race_of(workers)

            def keep_time(run: Run) -> None:
                if race.out_of_time and run.stop_reason is None:
                    run.stop_reason = "max_time"

            run = session.run(
                optimizer,
                problem,
                lambda points: race(decode(points)),
                lambda _: model_of(race),
                watch=keep_time,
                n_workers=_NO_LIMIT,  # The race keeps the time, fold by fold.
                memo=memo,
            )
        counted = race.all if race.best else [t for t in race.all if t.error]
        report_failed_trials(counted, FitFailedWarning)
        record = session.record(run)
        record["n_evals_"] = len(race.all)
        counts = record["history_"]["n_evals"]
        counts.clip(max=len(race.all), out=counts)  # Time may have left some untried.
        return record | model_of(race)


class _InOrder(Optimizer):
    """Proposes given points, in generations that let progress be seen and stopped."""

    def __init__(self, points: Floats) -> None:
        self.points = points

    def start(self, problem: Problem) -> Search:
        return _Listing(self.points)


class _Listing(Search):
    def __init__(self, points: Floats) -> None:
        self._points = points

    def ask(self) -> Floats:
        return self._points[:_LISTED_AT_ONCE]

    def tell(self, values: Floats) -> None:
        self._points = self._points[_LISTED_AT_ONCE:]
        self.finished = len(self._points) == 0


def group_params(estimator: Any, groups: Any) -> dict[str, Any]:
    """Return ``groups`` as arguments for each step that holds out rows by itself."""
    if groups is None:
        return {}
    if not hasattr(estimator, "steps"):
        takes = "groups" in inspect.signature(estimator.fit).parameters
        return {"groups": groups} if takes else {}
    routing = get_config()["enable_metadata_routing"]
    return {
        name if routing else f"{prefix}__{name}": groups
        for prefix, step in estimator.steps
        if hasattr(step, "fit")
        for name in group_params(step, groups)
    }
