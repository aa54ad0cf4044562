"""The parameters of the two estimators of formulas, and their description."""

from numbers import Integral
from typing import Any, ClassVar

from skmeta._utils.constraints import AUTO, NON_NEGATIVE, PROBABILITY, at_least
from skmeta._utils.docs import with_docs
from skmeta._utils.estimator import BaseMetaheuristic
from skmeta._utils.sklearn_api import Interval, StrOptions
from skmeta.optimize._selection import SELECTIONS

_SHARED_PARAMETERS = """\
functions : sequence or "auto", default="auto"
        What trees are made of. "auto" is "and", "or", "not" and "if" where all features
        are 0 or 1, and otherwise "add", "sub", "mul", "div", "square", "sqrt", "log",
        "exp", "sin" and "abs". There are also "cos", "tanh", "min", "max" and
        "greater". Add your own as functions of one to three numbers.
    max_nodes : int, default=60
        The most nodes in the formula, from 5 to 1,000. A term's coefficient, product
        and sum count as three, and a scaled feature as one.
    max_terms : int, default=12
        The most trees in the weighted sum. 1 is classic genetic programming.
    max_depth : int, default=8
        The most functions between a tree's root and a leaf, up to 100.
    size_penalty : float or "auto", default="auto"
        What a node must add to the log-likelihood per row. "auto" is one over the
        number of rows, but at least 0.0002, and for a classifier at most 0.01.
    population_size : int, default=500
        The number of programs.
    selection : str, default="tournament"
        How parents are chosen, as in `skmeta.optimize.GeneticAlgorithm`.
    tournament_size : int, default=5
        The number of programs in a tournament.
    crossover_rate : float, default=0.5
        The chance that a child comes from subtree crossover, and not from mutation.
    encapsulate_every : int or None, default=10
        Every so many generations, a subtree of the best program becomes a leaf that
        cannot be split. The latest ten are kept.
    cull_after : int or None, default=15
        After so many generations without a gain, new programs replace the worse half.
    max_evals : int, default=100_000
        The most programs to score.
    max_time : float, default=None
        The most seconds for ``fit``, apart from reading the data and compiling.
    n_iter_no_change : int or None, default=50
        Stop after this many generations that together gain no more than ``tol``.
    tol : float, default=1e-4
        See ``n_iter_no_change``.
    n_jobs : int, default=None
        The number of threads. It does not change the result.
    random_state : int, RandomState or Generator, default=None
        Seeds the search.
    verbose : int, default=0
        1 shows a progress bar."""

_SHARED_ATTRIBUTES = """\
n_nodes_ : int
        The size of the formula, counted as for ``max_nodes``.
    front_ : dict of str to list
        The formulas that the search rates above every smaller one: ``n_nodes``,
        training ``score`` and ``formula``. `with_size` picks one.
    size_penalty_ : float
        The penalty in use.
    best_score_ : float
        The search's best log-likelihood per row, up to a constant, less the penalty.
    history_ : dict of str to ndarray
        A row per generation of ``n_evals``, ``best_score``, ``elapsed`` seconds,
        ``n_capsules`` and ``n_culls``.
    n_evals_, n_iter_ : int
        The number of programs scored, and of generations.
    stop_reason_ : str
        Why the search ended, as for `skmeta.optimize.minimize`.
    n_features_in_ : int
        The number of features seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if ``X`` had any."""

with_shared_docs = with_docs(
    parameters=_SHARED_PARAMETERS, attributes=_SHARED_ATTRIBUTES
)


class ProgramSettings(BaseMetaheuristic):
    """An estimator with the parameters of genetic programming."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **BaseMetaheuristic._parameter_constraints,
        "functions": [list, tuple, AUTO],
        "max_nodes": [Interval(Integral, 5, 1000, closed="both")],
        "max_terms": at_least(1),
        "max_depth": [Interval(Integral, 0, 100, closed="both")],
        "size_penalty": [*NON_NEGATIVE, AUTO],
        "population_size": at_least(2),
        "selection": [StrOptions(set(SELECTIONS))],
        "tournament_size": at_least(1),
        "crossover_rate": PROBABILITY,
        "encapsulate_every": [*at_least(1), None],
        "cull_after": [*at_least(1), None],
    }

    def __init__(
        self,
        functions: Any = "auto",
        *,
        max_nodes: int = 60,
        max_terms: int = 12,
        max_depth: int = 8,
        size_penalty: float | str = "auto",
        population_size: int = 500,
        selection: str = "tournament",
        tournament_size: int = 5,
        crossover_rate: float = 0.5,
        encapsulate_every: int | None = 10,
        cull_after: int | None = 15,
        max_evals: int = 100_000,
        max_time: float | None = None,
        n_iter_no_change: int | None = 50,
        tol: float = 1e-4,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.functions = functions
        self.max_nodes = max_nodes
        self.max_terms = max_terms
        self.max_depth = max_depth
        self.size_penalty = size_penalty
        self.population_size = population_size
        self.selection = selection
        self.tournament_size = tournament_size
        self.crossover_rate = crossover_rate
        self.encapsulate_every = encapsulate_every
        self.cull_after = cull_after
        self.max_evals = max_evals
        self.max_time = max_time
        self.n_iter_no_change = n_iter_no_change
        self.tol = tol
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
