"""A multi-layer perceptron classifier whose weights are found by search."""

from collections.abc import Sequence
from numbers import Real
from time import perf_counter
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from skmeta._utils.arrays import Floats, Integers
from skmeta._utils.fitting import VersionedEstimator, all_or_nothing, draw_seed
from skmeta._utils.holdout import hold_out
from skmeta._utils.labels import class_weights, encode_labels, row_weights
from skmeta._utils.sklearn_api import (
    CallbackSupportMixin,
    FitCallbacks,
    Interval,
    StrOptions,
    check_parameters,
    with_callbacks,
)
from skmeta._utils.threads import Threads
from skmeta.neural_network._engine import (
    ACTIVATIONS,
    LogLoss,
    Network,
    Scaling,
    TiledRows,
    probabilities,
)
from skmeta.neural_network._weight_space import (
    check_range,
    make_network,
    neuron_groups,
    starting_region,
)
from skmeta.optimize import Optimizer, Problem
from skmeta.optimize._constraints import NON_NEGATIVE, RUN_CONSTRAINTS
from skmeta.optimize._registry import NamedOptimizerMixin, make_optimizer
from skmeta.optimize._run import Run, as_scores, check_memory

# A warm start scatters its population this share of the usual distance.
_WARM_START_SPREAD = 0.25


class MetaheuristicMLPClassifier(
    NamedOptimizerMixin, CallbackSupportMixin, ClassifierMixin, VersionedEstimator
):
    """Multi-layer perceptron trained on log-loss by a gradient-free optimiser.

    Features are standardised internally, so no scaler is needed.

    Parameters
    ----------
    hidden_layer_sizes : int or sequence of int, default=(15,)
        The number of neurons in each hidden layer. Empty gives a linear model.
    activation : {"logistic", "tanh", "relu", "identity"}, default="logistic"
        The activation of the hidden layers.
    optimizer : str or Optimizer, default="auto"
        The algorithm that searches the weights; see `skmeta.optimize`. Its settings
        can be set as ``optimizer__population_size`` and so on.
    alpha : float, default=0.1
        The strength of the L2 penalty on the weights, for standardised features. It is
        divided by the total sample weight or, if larger, the number of distinct rows.
    max_evals : int or "auto", default="auto"
        The most networks to score, each on every training row. "auto" is 120,000; the
        optimisers "auto" and "cmaes" need fewer, and get 250 per weight, from 10,000
        up to that.
    max_time : float, default=None
        The most seconds for ``fit``, which then keeps the best network so far.
    n_iter_no_change : int or None, default=100
        Stop after this many generations that together gain no more than ``tol``.
        None spends the whole budget.
    tol : float, default=1e-4
        See ``n_iter_no_change``.
    early_stopping : bool, default=False
        Hold rows out, keep the network with the least log-loss on them, and apply
        ``n_iter_no_change`` to that loss.
    validation_fraction : float, default=0.1
        The share of each class's rows, or groups, that ``early_stopping`` holds out.
    cv : int, splitter or iterable of splits, default=None
        With ``early_stopping``, replaces ``validation_fraction``: the first split is
        the one held out. An integer k holds out a stratified k-th.
    class_weight : dict or "balanced", default=None
        A weight for each class, which multiplies ``sample_weight``.
    weight_bounds : pair of float, default=(-10, 10)
        The range of every weight and bias, for standardised features.
    init_bounds : pair of float or "auto", default="auto"
        The range in which weights start. "auto" is (-1, 1), narrowed for neurons with
        many inputs so that they do not start saturated.
    binary_output : {"logistic", "softmax"}, default="logistic"
        Whether two classes get one logistic output, or two softmax outputs.
    warm_start : bool, default=False
        Search onwards from the fitted weights, with a fresh budget. The scaling,
        classes and architecture of the first fit are kept.
    n_jobs : int, default=None
        The number of threads, as in joblib. It never changes the result.
    random_state : int, RandomState or Generator, default=None
        Seeds the search and the validation split.
    verbose : int, default=0
        1 shows a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    coefs_ : list of ndarray of shape (n_in, n_out)
        Each layer's weights. The first layer's apply to unscaled features. These are a
        copy: editing them does not change predictions.
    intercepts_ : list of ndarray of shape (n_out,)
        Each layer's biases.
    weights_ : ndarray of shape (n_parameters,)
        The winning point of the search: all weights, then all biases, for
        standardised features.
    loss_ : float
        The fitted network's log-loss on the training rows, with the penalty.
    best_score_ : float
        ``-loss_``.
    loss_curve_ : ndarray of shape (n_iter_,)
        The least loss found by the end of each generation.
    best_validation_score_ : float or None
        With ``early_stopping``, the negated log-loss on the held-out rows.
    validation_scores_ : ndarray of shape (n_iter_,) or None
        With ``early_stopping``, that score for each network of ``loss_curve_``.
    history_ : dict of str to ndarray
        A row per generation of ``n_evals``, ``best_score`` and ``elapsed`` seconds,
        any ``validation_score``, and columns of the optimiser such as ``size_de``.
    n_evals_ : int
        The number of networks scored in the latest ``fit``.
    n_iter_ : int
        The number of generations in the latest ``fit``.
    stop_reason_ : str
        "max_evals", "max_time", "n_iter_no_change", "callback" or "converged".
    n_layers_ : int
        The number of layers, input and output included.
    n_outputs_ : int
        The number of output neurons.
    out_activation_ : str
        "logistic" or "softmax".
    n_features_in_ : int
        The number of features seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if they were all strings.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.model_selection import train_test_split
    >>> from skmeta import MetaheuristicMLPClassifier
    >>> X, y = load_wine(return_X_y=True)
    >>> X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
    >>> model = MetaheuristicMLPClassifier(random_state=0).fit(X_train, y_train)
    >>> model.score(X_test, y_test) > 0.9
    True
    """

    classes_: np.ndarray
    # Plain tuples of a Network's and a Scaling's arrays, to keep pickles plain.
    _network: tuple[Any, ...]
    _scaling: tuple[Any, ...]
    validation_scores_: Floats | None
    _n_fits: int

    # As for GroupKFold: groups that a router is given always arrive.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **RUN_CONSTRAINTS,
        "activation": [StrOptions(set(ACTIVATIONS))],
        "max_evals": [*RUN_CONSTRAINTS["max_evals"], StrOptions({"auto"})],
        "alpha": NON_NEGATIVE,
        "early_stopping": ["boolean"],
        "validation_fraction": [Interval(Real, 0, 1, closed="neither")],
        "cv": ["cv_object"],
        "class_weight": [dict, StrOptions({"balanced"}), None],
        "init_bounds": ["array-like", StrOptions({"auto"})],
        "binary_output": [StrOptions({"logistic", "softmax"})],
        "warm_start": ["boolean"],
    }

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] = (15,),
        activation: str = "logistic",
        *,
        optimizer: str | Optimizer = "auto",
        alpha: float = 0.1,
        max_evals: int | str = "auto",
        max_time: float | None = None,
        n_iter_no_change: int | None = 100,
        tol: float = 1e-4,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        cv: Any = None,
        class_weight: dict[Any, float] | str | None = None,
        weight_bounds: tuple[float, float] = (-10, 10),
        init_bounds: tuple[float, float] | str = "auto",
        binary_output: str = "logistic",
        warm_start: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.optimizer = optimizer
        self.alpha = alpha
        self.max_evals = max_evals
        self.max_time = max_time
        self.n_iter_no_change = n_iter_no_change
        self.tol = tol
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.cv = cv
        self.class_weight = class_weight
        self.weight_bounds = weight_bounds
        self.init_bounds = init_bounds
        self.binary_output = binary_output
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    @classmethod
    def as_published(cls, **overrides: Any) -> Self:
        """Return the network of Akhmedova, Stanovov and Semenkin (2018).

        It has 15 logistic units, softmax outputs and no penalty, and is trained by
        DE+PSO for 10,000 evaluations, the only budget that the paper gives a network.

        Parameters
        ----------
        **overrides : dict
            Parameters to set differently.

        Returns
        -------
        MetaheuristicMLPClassifier
            An unfitted classifier.
        """
        published = cls(
            hidden_layer_sizes=(15,),
            activation="logistic",
            optimizer="de_pso",
            alpha=0.0,
            max_evals=10_000,
            n_iter_no_change=None,
            binary_output="softmax",
        )
        return published.set_params(**overrides)

    @all_or_nothing
    @with_callbacks
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Search for the weights. If this fails, the estimator stays as it was.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The training data.
        y : array-like of shape (n_samples,)
            The class labels.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight for each row. A weight of two is the same as repeating the row.
        groups : array-like of shape (n_samples,), default=None
            Rows that ``early_stopping`` must keep on one side of its split.

        Returns
        -------
        self
            The fitted classifier.
        """
        started = perf_counter()
        check_parameters(self)
        optimizer = make_optimizer(self.optimizer)
        resume = self.warm_start and hasattr(self, "weights_")
        seed = draw_seed(self.random_state)
        # A warm start must not validate on rows that it has trained on.
        if not resume:
            self._split_seed = seed
        elif self.early_stopping and self.validation_scores_ is None:
            raise ValueError(
                "early_stopping cannot be turned on in a warm start, since the earlier "
                "fit held no rows out. Set warm_start=False to begin again."
            )

        training, validation = self._prepare_rows(X, y, sample_weight, groups, resume)
        network = self._prepare_network(resume)
        problem = self._make_problem(network, optimizer, seed, resume)

        with Threads(self.n_jobs) as threads:
            run = Run(
                optimizer,
                problem,
                LogLoss(network, training, self.alpha, threads),
                validate=LogLoss(network, validation, 0.0, threads)
                if validation
                else None,
                max_time=self.max_time,
                started=started,
                n_iter_no_change=self.n_iter_no_change,
                tol=self.tol,
                n_workers=threads.size,
            )
            callbacks = FitCallbacks(self, X, y, sample_weight)
            run.execute(
                before_generation=callbacks.begin_generation,
                after_generation=lambda: callbacks.end_generation(
                    lambda: self._results(run)
                ),
                progress_label=_describe if self.verbose else None,
            )
        if not np.isfinite(run.value):
            raise ValueError(
                f"The loss of all {run.n_evals} networks overflowed. Narrow "
                "weight_bounds or init_bounds, lower alpha, or use fewer layers."
            )
        self.__dict__.update(self._results(run))
        callbacks.end_fit()
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Estimate the probability of each class.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows to classify.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Probabilities, in the order of ``classes_``.
        """
        check_is_fitted(self)
        # The engine looks for NaN as it reads, so a float matrix needs no other check.
        plain = type(X) is np.ndarray and X.ndim == 2 and X.dtype.kind == "f" and X.size
        table = validate_data(
            self,
            X,
            reset=False,
            skip_check_array=bool(plain),
            accept_sparse="csr",
            ensure_all_finite=False,
        )
        network, scaling = Network(*self._network), Scaling(*self._scaling)
        return probabilities(network, self.weights_, scaling, table, self.n_jobs)

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """Return the logarithm of `predict_proba`.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows to classify.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Log-probabilities, none much below -40.
        """
        return np.log(self.predict_proba(X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the most probable class.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows to classify.

        Returns
        -------
        ndarray of shape (n_samples,)
            Labels from ``classes_``.
        """
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _prepare_rows(
        self, X: Any, y: Any, sample_weight: Any, groups: Any, resume: bool
    ) -> tuple[TiledRows, TiledRows | None]:
        """Check the data, learn its classes and scaling, and split and tile it."""
        X, y = validate_data(self, X, y, accept_sparse="csr", reset=not resume)
        self.classes_, labels = encode_labels(y, self.classes_ if resume else None)
        weights = row_weights(sample_weight, y)
        check_consistent_length(y, groups)

        training, validation = np.arange(len(y)), None
        if self.early_stopping:
            training, validation = hold_out(
                X,
                labels,
                groups,
                cv=self.cv,
                fraction=self.validation_fraction,
                seed=self._split_seed,
            )
        by_class = class_weights(
            self.class_weight, self.classes_, labels[training], weights[training]
        )
        loss_weights = weights * by_class[labels]

        training = _with_weight(training, loss_weights, "training")
        if not resume:
            self._scaling = tuple(Scaling.fit(X, training, weights[training]))
        data = labels, loss_weights, Scaling(*self._scaling)
        if validation is None:
            return TiledRows(X, training, *data), None
        validation = _with_weight(validation, loss_weights, "validation")
        return TiledRows(X, training, *data), TiledRows(X, validation, *data)

    def _prepare_network(self, resume: bool) -> Network:
        one_output = len(self.classes_) == 2 and self.binary_output == "logistic"
        self.out_activation_ = "logistic" if one_output else "softmax"
        self.n_outputs_ = 1 if one_output else len(self.classes_)
        network = make_network(
            len(Scaling(*self._scaling).columns),
            self.hidden_layer_sizes,
            self.activation,
            self.n_outputs_,
        )
        if resume and not all(map(np.array_equal, network, self._network)):
            raise ValueError(
                "warm_start keeps the architecture of the first fit, but "
                "hidden_layer_sizes, activation or binary_output has changed. Change "
                "it back, or set warm_start=False."
            )
        self._network = tuple(network)
        self.n_layers_ = len(network.widths)
        return network

    def _make_problem(
        self, network: Network, optimizer: Optimizer, seed: int, resume: bool
    ) -> Problem:
        max_evals = self.max_evals
        if isinstance(max_evals, str):
            max_evals = optimizer.usual_budget(network.n_parameters)
        check_memory(optimizer, network.n_parameters, max_evals)
        low, high = check_range("weight_bounds", self.weight_bounds)
        first, last = starting_region(network, self.init_bounds, (low, high))
        x0 = None
        if resume:
            x0 = np.clip(self.weights_, low, high)
            radius = _WARM_START_SPREAD * (last - first) / 2
            first, last = x0 - radius, x0 + radius
        self._n_fits = self._n_fits + 1 if resume else 1
        return Problem(
            np.full(network.n_parameters, low),
            np.full(network.n_parameters, high),
            max_evals,
            seed=(seed, self._n_fits),
            init_bounds=(first, last),
            x0=x0,
            groups=neuron_groups(network),
        )

    def _results(self, run: Run) -> dict[str, Any]:
        """Return the fitted attributes that describe a run as it stands."""
        history = as_scores(run.history)
        validated = "validation_score" in history
        coefs, intercepts = Network(*self._network).layers(run.point.copy())
        coefs[0], intercepts[0] = Scaling(*self._scaling).absorb(
            coefs[0], intercepts[0], self.n_features_in_
        )
        return {
            "weights_": run.point,
            "coefs_": coefs,
            "intercepts_": intercepts,
            "loss_": run.value,
            "best_score_": -run.value,
            "loss_curve_": -history["best_score"],
            "best_validation_score_": -run.validation_value if validated else None,
            "validation_scores_": history.get("validation_score"),
            "history_": history,
            "n_evals_": run.n_evals,
            "n_iter_": run.n_generations,
            "stop_reason_": run.stop_reason,
        }


def _with_weight(rows: Integers, weights: Floats, part: str) -> Integers:
    rows = rows[weights[rows] > 0]
    if len(rows) == 0:
        raise ValueError(f"The weight of every {part} row is zero.")
    return rows


def _describe(loss: float) -> str:
    return f"best score {-loss:.5f}"
