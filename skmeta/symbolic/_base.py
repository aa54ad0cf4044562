"""What the two estimators of formulas share."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_regressor
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from skmeta._search import Session, largest_within
from skmeta._utils.arrays import Floats
from skmeta._utils.estimator import draw_seed, guarded_fit
from skmeta._utils.labels import row_weights
from skmeta._utils.names import feature_names, quoted
from skmeta._utils.tables import Scaling, read_new_table
from skmeta._utils.threads import Threads
from skmeta.optimize._run import check_memory
from skmeta.symbolic._algebra import Expression, expressions
from skmeta.symbolic._evolution import ProgramEvolution
from skmeta.symbolic._examples import Examples
from skmeta.symbolic._functions import (
    BOOLEAN,
    NUMERIC,
    OwnFunctions,
    array_functions,
    entry_points,
    own_names,
    read_functions,
)
from skmeta.symbolic._genes import ADD, FUNCTIONS, MUL
from skmeta.symbolic._linear import Rows
from skmeta.symbolic._model import outputs_for, without_unused
from skmeta.symbolic._objective import Fit, Fitter, Objective
from skmeta.symbolic._rounding import digits_needed
from skmeta.symbolic._settings import ProgramSettings
from skmeta.symbolic._variation import Grammar
from skmeta.symbolic._writing import as_sympy, as_text

_ROWS_FOR_SEARCH, _ROWS_FOR_TUNING = 8192, 1024
_SEARCH_SHARE, _FINAL_ROUNDS = 0.9, 4
_CONSTANT_CHANCE = 0.2
_ROUNDING_SHARE = 0.01  # Of the outputs' deviation: the most that printing may cost.
# What a node must add to the log-likelihood: over all rows, and at least per row.
_NATS_PER_NODE, _LEAST_PENALTY = 1.0, 2e-4

Restate = Callable[[Floats, Floats, Floats], Floats]


class BaseProgram(ProgramSettings, ABC):
    """An estimator whose model is a weighted sum of evolved trees."""

    # Plain tuples, to keep pickles plain. The front begins with the constant model.
    _scaling: tuple[Any, ...]
    _front: list[tuple[Any, ...]]
    _chosen: int
    _own_functions: OwnFunctions
    _deviation = 1.0  # That of the outputs.
    _most_penalty = np.inf
    classes_: np.ndarray
    n_nodes_: int
    front_: dict[str, list[Any]]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @abstractmethod
    def _encode(self, y: np.ndarray, weights: Floats) -> tuple[np.ndarray, Floats]:
        """Learn the form of y; return each row's target and its weight in the loss."""

    @abstractmethod
    def _restatement(self, fitter: Fitter, given: tuple[Any, ...]) -> Restate:
        """Return what turns a fitter's losses into those to search by."""

    @abstractmethod
    def _in_units(self, fit: Fit) -> tuple[Floats, float]:
        """Return a fit's coefficients for the user's targets, and its score."""

    @abstractmethod
    def _lines(self, outputs: list[str]) -> str:
        """Return the whole formula, given the text of each output."""

    @guarded_fit
    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Evolve a formula. If this fails, the estimator stays as it was.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The training data.
        y : array-like of shape (n_samples,)
            The labels or targets.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight for each row. A weight of two is the same as repeating the row.

        Returns
        -------
        self
            The fitted estimator.
        """
        session, seed = Session(self, X, y, sample_weight), draw_seed(self.random_state)
        data, functions, given = self._read(X, y, sample_weight)
        self._scaling = tuple(data.dataset.scaling)
        codes, self._own_functions = read_functions(functions)
        addresses, _alive = entry_points(self._own_functions)
        column = data.column_reader(_ROWS_FOR_SEARCH)
        grammar = Grammar(
            codes,
            np.intersect1d(codes, [ADD, MUL]),
            len(data.dataset.scaling.columns),
            0.0 if set(functions) <= set(BOOLEAN) else _CONSTANT_CHANCE,
            np.empty((0, self.max_nodes)),
            int(self.max_nodes),
            int(self.max_depth),
            int(min(self.max_terms, self.max_nodes // 4)),
        )
        with Threads(self.n_jobs) as threads:

            def fitter_on(rows: Rows) -> Fitter:
                return Fitter(rows, grammar.max_terms, addresses, threads)

            fitter = fitter_on(data.sample(_ROWS_FOR_SEARCH))
            evolution = ProgramEvolution(
                grammar,
                fitter_on(data.sample(_ROWS_FOR_TUNING)).tuned,
                self.population_size,
                self.selection,
                self.tournament_size,
                self.crossover_rate,
                self.encapsulate_every,
                self.cull_after,
            )
            check_memory(evolution, self.max_nodes, self.max_evals)
            penalty = self._penalty(fitter.rows.effective_size)
            objective = Objective(fitter, self._restatement(fitter, given), penalty)
            run = session.run(
                evolution,
                evolution.problem(self.max_evals, seed),
                objective,
                lambda _: self._attributes(objective, data.dataset.scaling, column),
                until=_SEARCH_SHARE,
                n_workers=threads.size,
            )
            final, scaling = self._finish(session, objective, data, fitter_on, given)
        session.finish(self._attributes(final, scaling, column) | session.record(run))
        return self

    def with_size(self, n_nodes: int) -> Self:
        """Return a fitted copy that uses another formula of the front.

        Parameters
        ----------
        n_nodes : int
            The most nodes allowed. The best formula within that is taken.

        Returns
        -------
        estimator
            The copy. Its record of the search, such as ``best_score_``, is unchanged.
        """
        check_is_fitted(self)
        chosen, sizes = copy.copy(self), self.front_["n_nodes"]
        chosen._chosen = largest_within(sizes, n_nodes, "n_nodes")
        chosen.n_nodes_ = sizes[chosen._chosen]
        return chosen

    def formula(self, digits: int | None = None) -> str:
        """Write the model in Python's notation, in terms of the unscaled features.

        Parameters
        ----------
        digits : int, default=None
            The significant digits of each number; 17 loses nothing. The default is the
            fewest, from 4 up, that move no result on the rows of the search by more
            than 1% of the target's deviation, or no logit by more than 0.01.

        Returns
        -------
        str
            The formula. A feature whose name is no plain word is written as
            ``x['its name']``, and a comparison counts as 1 or 0. With more than two
            classes each line has ``~`` for ``=``, as it is yet to be divided by the
            sum of all.
        """
        check_is_fitted(self)
        if digits is None:
            return self.front_["formula"][self._chosen]
        check_scalar(digits, "digits", Integral, min_val=1)
        outputs = self._expressions(self._front[self._chosen], Scaling(*self._scaling))
        return self._text(outputs, digits)

    def to_sympy(self) -> Any:
        """Return the formula for SymPy, with every digit; this needs ``skmeta[sympy]``.

        Returns
        -------
        sympy.Expr or list of sympy.Expr
            The prediction, or the logit of the second of two classes, or a logit for
            each of many classes. Features are real symbols, named as in ``fit``.
        """
        check_is_fitted(self)
        parts = self._expressions(self._front[self._chosen], Scaling(*self._scaling))
        outputs = [as_sympy(part, feature_names(self)) for part in parts]
        return outputs if len(outputs) > 1 else outputs[0]

    def _finish(
        self,
        session: Session,
        search: Objective,
        data: Examples,
        fitter_on: Callable[[Rows], Fitter],
        given: Any,
    ) -> tuple[Objective, Scaling]:
        """Tune the front's constants, and fit it on as many rows as time allows."""
        share_per_row = session.elapsed_share / session.n_evals / _ROWS_FOR_SEARCH
        tuned = found = np.array([fit.program for fit in search.front])
        for _ in range(_FINAL_ROUNDS):
            if session.elapsed_share < 1:
                tuned = search.fitter.tuned(tuned)
        # Both stay, since better constants may yet do worse on a metric.
        changed = tuned[(tuned != found).any(axis=1)]
        programs, scaling = without_unused(np.r_[found, changed], data.dataset.scaling)
        self._scaling = tuple(scaling)

        # Rows that do not fit in the cache take about twice as long.
        cost = 2 * share_per_row * len(programs) * len(data.rows)
        affordable = len(data.rows) * (1 - session.elapsed_share) / max(cost, 1e-9)
        fitter = fitter_on(
            data.with_scaling(scaling).sample(int(max(affordable, _ROWS_FOR_SEARCH)))
        )
        final = Objective(fitter, self._restatement(fitter, given), search.size_penalty)
        final(programs, strict=False)  # Rows new to them may need protection.
        return final, scaling

    def _read(self, X: Any, y: Any, sample_weight: Any) -> tuple[Examples, Any, Any]:
        """Return the distinct rows, the functions to use, and the arguments."""
        table, y = validate_data(
            self, X, y, accept_sparse="csr", y_numeric=is_regressor(self)
        )
        sample_weights = row_weights(sample_weight, y)
        targets, weights = self._encode(y, sample_weights)
        if not weights.any():
            raise ValueError("The weight of every training row is zero.")
        n_classes = 0 if is_regressor(self) else len(self.classes_)
        data = Examples.of(table, targets, weights, n_classes)
        functions = self.functions
        if isinstance(functions, str):
            functions = BOOLEAN if data.are_bits else NUMERIC
        return data, functions, (X, y, sample_weights)

    def _penalty(self, n_rows: float) -> float:
        if self.size_penalty != "auto":
            return float(self.size_penalty)
        return float(
            np.clip(_NATS_PER_NODE / n_rows, _LEAST_PENALTY, self._most_penalty)
        )

    def _attributes(
        self, objective: Objective, scaling: Scaling, column: Callable[[int], Floats]
    ) -> dict[str, Any]:
        front = objective.front
        coefs, scores = zip(*map(self._in_units, front), strict=True)
        models = [(fit.program, own) for fit, own in zip(front, coefs, strict=True)]
        chosen = int(np.argmin(list(map(objective.penalised, front))))
        formulas = [self._expressions(model, scaling) for model in models]
        own = array_functions(self._own_functions)
        digits = digits_needed(formulas, column, own, _ROUNDING_SHARE * self._deviation)
        return {
            "_scaling": tuple(scaling),
            "_front": models,
            "_chosen": chosen,
            "n_nodes_": front[chosen].size,
            "size_penalty_": objective.size_penalty,
            "front_": {
                "n_nodes": [fit.size for fit in front],
                "score": list(map(float, scores)),
                "formula": list(map(self._text, formulas, digits)),
            },
        }

    def _expressions(self, model: Any, scaling: Scaling) -> list[Expression]:
        program, coefs = model
        rounding = 2e-6 * self._deviation
        return expressions(program, coefs, scaling, self._own_functions, rounding)

    def _text(self, outputs: list[Expression], digits: int) -> str:
        own = own_names(self._own_functions).values()
        names = quoted(feature_names(self), [*FUNCTIONS, *own, "logistic", "y", "P"])
        return self._lines([as_text(output, names, digits) for output in outputs])

    def _outputs(self, X: Any) -> Floats:
        check_is_fitted(self)
        table = read_new_table(self, X)
        addresses, _alive = entry_points(self._own_functions)
        (program, coefs), scaling = self._front[self._chosen], Scaling(*self._scaling)
        outputs = outputs_for(table, program, coefs, scaling, addresses, self.n_jobs)
        outputs[~np.isfinite(outputs).all(axis=1)] = self._front[0][1][:, 0]
        return outputs
