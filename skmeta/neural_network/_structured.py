"""A classifier whose layers, neurons and activations are found by search."""

import copy
import functools
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from skmeta._search import (
    Session,
    Trial,
    Trials,
    Workers,
    largest_within,
    stage_lengths,
)
from skmeta._utils.arrays import Floats
from skmeta._utils.constraints import NON_NEGATIVE, at_least
from skmeta._utils.estimator import draw_seed, guarded_fit
from skmeta._utils.names import feature_names
from skmeta._utils.tables import Scaling
from skmeta.neural_network._base import BaseNetworkClassifier
from skmeta.neural_network._formula import write_formula
from skmeta.neural_network._structure import (
    Structure,
    StructureSpace,
    names_in,
    network_of,
)
from skmeta.neural_network._weight_fitting import WeightFitter
from skmeta.optimize import COBRA, Optimizer
from skmeta.optimize._memo import Memo
from skmeta.optimize._registry import make_optimizer
from skmeta.optimize._run import check_memory

_SEARCH_SHARE = 0.8  # Of max_time; the rest is for the final training.
_N_STAGES = 3


class CobraStructuredANN(BaseNetworkClassifier):
    """A small network whose structure is searched, and can be read as a formula.

    Each place for a neuron is empty or holds one of 15 activations. Candidates race on
    held-out rows, and none is tried twice. Those that beat every smaller one then train
    on all rows. Features are standardised internally.

    Parameters
    ----------
    max_layers : int, default=5
        The most hidden layers.
    max_neurons : int, default=5
        The most neurons in a layer.
    optimizer : str or Optimizer, default="cobra"
        The algorithm that searches structures, as bit strings.
    max_evals : int, default=1000
        The most structures to train.
    weight_optimizer : str or Optimizer, default="adam"
        How a candidate gets its weights, which lie within +-5: by gradients, or by any
        algorithm of `skmeta.optimize`.
    weight_max_evals : int, default=9000
        A finished candidate's gradient steps on 256 rows or, without gradients, its
        evaluations.
    final_max_evals : int, default=30000
        The same for the final training.
    racing : bool, default=True
        Drop two candidates in three after a ninth of their training, and again after a
        third of it.
    size_penalty : float, default=0.0001
        What each neuron adds to a candidate's held-out log-loss.
    alpha : float, default=1.0
        The strength of the L2 penalty on the weights, as for the perceptrons.
    biases : bool, default=True
        Whether neurons have biases.
    validation_fraction : float, default=0.2
        The share of each class's rows, or groups, on which candidates are scored, up to
        about 8,000 rows.
    cv : int, splitter or iterable of splits, default=None
        Replaces ``validation_fraction``: the first split is the one held out. An
        integer k holds out a k-th.
    class_weight : dict or "balanced", default=None
        A weight for each class, which multiplies ``sample_weight``.
    max_time : float, default=None
        The most seconds for ``fit``, which then keeps the best model so far.
    n_iter_no_change : int or None, default=None
        Stop after this many generations that together gain no more than ``tol``.
    tol : float, default=1e-4
        See ``n_iter_no_change``.
    n_jobs : int, default=None
        The number of candidates to train at once. It never changes the result.
    random_state : int, RandomState or Generator, default=None
        Seeds the search, the weights and the choice of held-out rows.
    verbose : int, default=0
        1 shows a progress bar.

    Attributes
    ----------
    structure_ : tuple of tuple of str
        The activation of each neuron in each hidden layer.
    front_ : dict of str to list
        The structures that score better than every smaller one, smallest first:
        ``n_neurons``, ``score`` (negated held-out log-loss) and ``structure``.
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    coefs_, intercepts_ : list of ndarray
        A copy of each layer's weights, for unscaled features, and biases.
    weights_ : ndarray of shape (1, n_parameters)
        All weights and then all biases, for standardised features.
    hidden_layer_sizes_ : tuple of int
        The number of neurons in each hidden layer.
    n_layers_, n_outputs_ : int
        The number of layers, input and output included, and of output neurons.
    best_score_ : float
        The winner's ``score``, less its ``size_penalty``.
    history_ : dict of str to ndarray
        A row per generation of ``n_evals``, ``best_score``, ``elapsed`` seconds and
        columns of the optimiser.
    n_evals_, n_iter_ : int
        The number of structures trained, and of generations.
    stop_reason_ : str
        Why the search ended, as for `skmeta.optimize.minimize`.
    n_features_in_ : int
        The number of features seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if they were all strings.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from skmeta import CobraStructuredANN
    >>> X, y = load_iris(return_X_y=True)
    >>> model = CobraStructuredANN(max_evals=100, random_state=0).fit(X, y)
    >>> model.score(X, y) > 0.9
    True
    """

    # The structure and parameters of each point of the front.
    _front: list[tuple[Structure, Floats]]

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **BaseNetworkClassifier._parameter_constraints,
        "max_layers": at_least(1),
        "max_neurons": at_least(1),
        "weight_max_evals": at_least(1),
        "final_max_evals": at_least(1),
        "size_penalty": NON_NEGATIVE,
        "alpha": NON_NEGATIVE,
        "racing": ["boolean"],
        "biases": ["boolean"],
    }

    def __init__(
        self,
        max_layers: int = 5,
        max_neurons: int = 5,
        *,
        optimizer: str | Optimizer = "cobra",
        max_evals: int = 1000,
        weight_optimizer: str | Optimizer = "adam",
        weight_max_evals: int = 9000,
        final_max_evals: int = 30_000,
        racing: bool = True,
        size_penalty: float = 1e-4,
        alpha: float = 1.0,
        biases: bool = True,
        validation_fraction: float = 0.2,
        cv: Any = None,
        class_weight: dict[Any, float] | str | None = None,
        max_time: float | None = None,
        n_iter_no_change: int | None = None,
        tol: float = 1e-4,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.max_layers = max_layers
        self.max_neurons = max_neurons
        self.optimizer = optimizer
        self.max_evals = max_evals
        self.weight_optimizer = weight_optimizer
        self.weight_max_evals = weight_max_evals
        self.final_max_evals = final_max_evals
        self.racing = racing
        self.size_penalty = size_penalty
        self.alpha = alpha
        self.biases = biases
        self.validation_fraction = validation_fraction
        self.cv = cv
        self.class_weight = class_weight
        self.max_time = max_time
        self.n_iter_no_change = n_iter_no_change
        self.tol = tol
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    @classmethod
    def as_published(cls, **overrides: Any) -> Self:
        """Return the evolved network of Akhmedova, Stanovov and Semenkin (2018).

        COBRA-b searches structures without biases, and fuzzy COBRA fits their weights.
        The paper gives only the final budget, of 10,000 evaluations.

        Parameters
        ----------
        **overrides : dict
            Parameters to set differently.

        Returns
        -------
        CobraStructuredANN
            An unfitted classifier.
        """
        published = cls(
            optimizer=COBRA(sizing="original"),
            max_evals=200,
            weight_optimizer="cobra",
            weight_max_evals=10_000,
            final_max_evals=10_000,
            racing=False,
            size_penalty=0.001,
            alpha=0.0,
            biases=False,
        )
        return published.set_params(**overrides)

    @guarded_fit
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Search for a structure. If this fails, the estimator stays as it was.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The training data.
        y : array-like of shape (n_samples,)
            The class labels.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight for each row. A weight of two is the same as repeating the row.
        groups : array-like of shape (n_samples,), default=None
            Rows that must stay on one side when rows are held out.

        Returns
        -------
        self
            The fitted classifier.
        """
        session = Session(self, X, y, sample_weight)
        optimizer = make_optimizer(self.optimizer)
        by_gradients = self.weight_optimizer == "adam"
        weight_optimizer = (
            None if by_gradients else make_optimizer(self.weight_optimizer, ["adam"])
        )
        check_memory(optimizer, 4 * self.max_layers * self.max_neurons, self.max_evals)
        self._split_seed = seed = draw_seed(self.random_state)
        data = self._read(X, y, sample_weight, groups)
        fitter = WeightFitter(
            *self._ends(),
            weight_optimizer,
            stage_lengths(self.weight_max_evals, _N_STAGES if self.racing else 1),
            self.final_max_evals,
            self.alpha,
            self.biases,
            seed,
            session.deadline(1.0),
        )
        if weight_optimizer:
            largest = fitter.network(((1,) * self.max_neurons,) * self.max_layers)
            check_memory(weight_optimizer, largest.n_parameters, self.weight_max_evals)

        training = data.tiled(data.training)
        validation = data.tiled(data.validation) if len(data.validation) else training
        space = StructureSpace(self.max_layers, self.max_neurons, self.max_evals, seed)
        with Workers(self.n_jobs, "threads", [fitter.deadline]) as workers:
            train = functools.partial(fitter.trial, training, validation)
            trials = Trials(
                train,
                len(fitter.budgets),
                workers.map,
                lambda: not fitter.deadline.passed,
                size_of=lambda structure: sum(map(len, structure)),
                size_penalty=self.size_penalty,
            )

            def describe(weights: list[Floats]) -> dict[str, Any]:
                front = trials.front
                structures = [trial.candidate for trial in front]
                parameters = list(map(fitter.parameters, structures, weights))
                winner = front.index(min(front, key=trials.penalised))
                return self._front_attributes(front, parameters, winner)

            run = session.run(
                optimizer,
                space,
                lambda points: trials(space.structures(points)),
                lambda _: describe([trial.model for trial in trials.front]),
                until=_SEARCH_SHARE,
                n_workers=workers.size,
                memo=Memo(space.codes, space.n_structures),
            )
            trials.report_failures()
            finish = functools.partial(
                fitter.finish, data.tiled(data.training, data.validation)
            )
            # Largest first: if time runs out, those had the most to gain.
            attributes = describe(workers.map(finish, trials.front[::-1])[::-1])
        session.finish(attributes | session.record(run))
        return self

    def with_size(self, n_neurons: int) -> Self:
        """Return a fitted copy that uses another point of the front.

        Parameters
        ----------
        n_neurons : int
            The most hidden neurons allowed. The best structure within that is taken.

        Returns
        -------
        CobraStructuredANN
            The copy. Its record of the search, such as ``best_score_``, is unchanged.
        """
        check_is_fitted(self)
        place = largest_within(self.front_["n_neurons"], n_neurons, "n_neurons")
        chosen = copy.copy(self)
        chosen.__dict__.update(self._point_attributes(*self._front[place]))
        return chosen

    def formula(self, digits: int = 4) -> str:
        """Write the network as a formula of the unscaled features.

        Parameters
        ----------
        digits : int, default=4
            The significant digits of each number. The first layer gets more if a
            feature lies far from zero for its spread.

        Returns
        -------
        str
            A line for each neuron, and last the probability ``P`` of a class. A feature
            whose name is no plain word is written as ``x['its name']``.
        """
        check_is_fitted(self)
        check_scalar(digits, "digits", Integral, min_val=1)
        layers = list(zip(self.coefs_, self.intercepts_, strict=True))
        return write_formula(
            layers,
            self.structure_,
            feature_names(self),
            self.classes_.tolist(),
            digits,
            digits + Scaling(*self._scaling).n_digits_lost,
        )

    def _ends(self) -> tuple[int, int]:
        """Return the number of inputs and of outputs."""
        n_classes = len(self.classes_)
        return len(Scaling(*self._scaling).columns), 1 if n_classes == 2 else n_classes

    def _point_attributes(
        self, structure: Structure, parameters: Floats
    ) -> dict[str, Any]:
        network = network_of(structure, *self._ends())
        attributes = self._model_attributes(network, parameters[np.newaxis])
        return attributes | {"structure_": names_in(structure)}

    def _front_attributes(
        self, front: list[Trial], parameters: list[Floats], winner: int
    ) -> dict[str, Any]:
        points = [(t.candidate, p) for t, p in zip(front, parameters, strict=True)]
        return self._point_attributes(*points[winner]) | {
            "_front": points,
            "front_": {
                "n_neurons": [trial.size for trial in front],
                "score": [-float(trial.loss) for trial in front],
                "structure": [names_in(trial.candidate) for trial in front],
            },
        }
