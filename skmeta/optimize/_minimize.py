"""Minimising a plain function."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

from joblib import Parallel, effective_n_jobs
from scipy.optimize import OptimizeResult

from skmeta._utils.constraints import SHARED_CONSTRAINTS
from skmeta._utils.estimator import draw_seed
from skmeta._utils.sklearn_api import validate_parameter_constraints
from skmeta.optimize._base import Optimizer
from skmeta.optimize._function import UserFunction
from skmeta.optimize._memo import Memo
from skmeta.optimize._registry import make_optimizer
from skmeta.optimize._run import Run, check_memory
from skmeta.optimize._space import Space

_CONSTRAINTS = {
    **SHARED_CONSTRAINTS,
    "fun": [callable],
    "vectorized": ["boolean"],
    "callback": [callable, None],
}
_MESSAGES = {
    "max_evals": "The budget of evaluations is spent.",
    "max_time": "The time limit is reached.",
    "n_iter_no_change": "The best value has stalled.",
    "callback": "The callback asked to stop.",
    "exhausted": "Every point of the space has been evaluated.",
    "repeating": "The search keeps proposing points that it has tried.",
    "converged": "The optimiser's own stop rule is met.",
}


def minimize(
    fun: Callable[[Any], Any],
    bounds: Any,
    *,
    optimizer: str | Optimizer = "auto",
    max_evals: int,
    vectorized: bool = False,
    x0: Any = None,
    init_bounds: Any = None,
    coordinate_groups: Any = None,
    max_time: float | None = None,
    n_iter_no_change: int | None = None,
    tol: float = 0.0,
    callback: Callable[[OptimizeResult], object] | None = None,
    n_jobs: int | None = None,
    random_state: Any = None,
    verbose: int = 0,
) -> OptimizeResult:
    """Minimise a function over a box, without gradients.

    Parameters
    ----------
    fun : callable
        Maps a point to a number or, if ``vectorized``, an array of shape
        (n_points, n_dims) to one number per row. Points for which it raises or gives
        NaN or an infinity rank last.
    bounds : sequence or scipy.optimize.Bounds
        A (low, high) pair, `Real`, `Integer` or `Categorical` for each coordinate.
        Equal bounds fix a coordinate. If none is real, no point is evaluated twice.
    optimizer : str or Optimizer, default="auto"
        The algorithm.
    max_evals : int
        The most points to evaluate.
    vectorized : bool, default=False
        Whether ``fun`` takes a whole population. Such a function should return NaN for
        a bad point, since an exception fails every point of the call.
    x0 : array-like of shape (n_dims,) or (n_points, n_dims), default=None
        Points to evaluate first. The best of them join the first population.
    init_bounds : sequence, default=None
        A smaller region in which to start, written like ``bounds``.
    coordinate_groups : array-like of shape (n_dims,), default=None
        Labels that mark coordinates which work together, for ``optimizer="esp"``. By
        default each coordinate stands alone.
    max_time : float, default=None
        The most seconds to run. A call of ``fun`` that has begun is not cut short.
    n_iter_no_change : int, default=None
        Stop after this many generations that together gain no more than ``tol``.
    tol : float, default=0.0
        See ``n_iter_no_change``.
    callback : callable, default=None
        Gets the result so far, without its history, after each generation. It stops
        the run by returning True or, as in SciPy, by raising ``StopIteration``.
    n_jobs : int, default=None
        The number of joblib workers for a ``fun`` that is not vectorised. It never
        changes the result.
    random_state : int, RandomState or Generator, default=None
        Seeds the search.
    verbose : int, default=0
        1 shows a progress bar.

    Returns
    -------
    scipy.optimize.OptimizeResult
        ``x`` and ``fun``, the best point evaluated and its value; ``nfev``, ``nit``
        and ``n_failed``, the counts of evaluations, generations and failed
        evaluations; ``success``, ``stop_reason`` and ``message``; and ``history``,
        with a row per generation of ``n_evals``, ``best_value``, ``elapsed`` and any
        columns of the optimiser's own.

    Raises
    ------
    ValueError
        If an argument is invalid, or every evaluation fails.

    Examples
    --------
    >>> from skmeta.optimize import minimize
    >>> result = minimize(
    ...     lambda points: ((points - [1, 2]) ** 2).sum(axis=1),
    ...     [(-5, 5), (-5, 5)],
    ...     max_evals=3000,
    ...     vectorized=True,
    ...     random_state=0,
    ... )
    >>> result.x.round(2)
    array([1., 2.])
    """
    validate_parameter_constraints(_CONSTRAINTS, locals(), caller_name="minimize")
    started = perf_counter()
    settings = make_optimizer(optimizer)
    space = Space(bounds, prefer_floats=vectorized)
    problem = space.problem(
        max_evals,
        draw_seed(random_state),
        init_bounds=init_bounds,
        x0=x0,
        groups=coordinate_groups,
    )
    check_memory(settings, problem.n_dims, max_evals)

    def result_so_far() -> OptimizeResult:
        return OptimizeResult(
            x=space.decode(run.point[None])[0],
            fun=run.value,
            nfev=run.n_evals,
            nit=run.n_generations,
            n_failed=run.n_failed,
        )

    def asks_to_stop() -> object:
        try:
            return callback and callback(result_so_far())
        except StopIteration:
            return True

    n_workers = 1 if vectorized else effective_n_jobs(n_jobs)
    with Parallel(n_workers) as parallel:
        function = UserFunction(fun, vectorized, parallel if n_workers > 1 else None)
        run = Run(
            settings,
            problem,
            lambda points: function(space.decode(points)),
            max_time=max_time,
            started=started,
            n_iter_no_change=n_iter_no_change,
            tol=tol,
            n_workers=n_workers,
            memo=Memo(space.numbers, space.n_points) if space.is_finite else None,
        )
        run.execute(
            after_generation=asks_to_stop,
            progress_label="best value {:.6g}".format if verbose else None,
        )
    function.report_failures(run.n_failed, run.n_evals)
    return OptimizeResult(
        result_so_far(),
        success=True,
        stop_reason=run.stop_reason,
        message=_MESSAGES[str(run.stop_reason)],
        history=run.history,
    )
