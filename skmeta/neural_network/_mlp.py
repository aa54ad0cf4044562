"""The multi-layer perceptrons' parameters, and the course of their fit."""

import copy
import functools
import warnings
from abc import abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.metrics import check_scoring
from sklearn.utils import check_consistent_length, indexable

from skmeta._search import Session
from skmeta._utils.arrays import Floats
from skmeta._utils.constraints import AUTO, NON_NEGATIVE, at_least
from skmeta._utils.docs import with_docs
from skmeta._utils.estimator import draw_seed
from skmeta._utils.sklearn_api import StrOptions, scorer_parts
from skmeta._utils.threads import Threads
from skmeta.metrics import mean_cost
from skmeta.neural_network._base import BaseNetwork, Data
from skmeta.neural_network._engine import Network
from skmeta.neural_network._memetic import Memetic, first_genes, make_network_optimizer
from skmeta.neural_network._metric import TeamScorer
from skmeta.neural_network._refinement import refine
from skmeta.neural_network._training import Trainer
from skmeta.neural_network._weight_space import (
    check_range,
    make_network,
    sizes_for,
    starting_region,
)
from skmeta.optimize._run import Run, check_memory

# A warm start scatters its population this share of the usual distance.
_WARM_START_SPREAD = 0.25

_SHARED_PARAMETERS = """\
hidden_layer_sizes : int, sequence of int or "auto", default="auto"
        The number of neurons in each hidden layer. Empty gives a linear model. "auto"
        suits the data for the memetic optimiser, and is (15,) for the others.
    activation : {"auto", "relu", "tanh", "logistic", "identity"}, default="auto"
        The activation of the hidden layers. "auto" is ReLU for the memetic optimiser,
        and logistic for the others.
    optimizer : str, Memetic or Optimizer, default="memetic"
        How weights are found: by gradients and evolution (see `Memetic`), or by any
        gradient-free algorithm of `skmeta.optimize`. Its settings can be set as
        ``optimizer__population_size`` and so on.
    scoring : str or callable, default=None
        A scikit-learn scorer to train on instead of the loss. The memetic optimiser
        trains on the loss first.
    alpha : float or "auto", default="auto"
        The strength of the L2 penalty on the weights, for standardised data. It is
        divided by the total sample weight or, if larger, the number of distinct rows.
        "auto" evolves it under the memetic optimiser, and is 0.1 for the others.
    max_evals : int or "auto", default="auto"
        The most evaluations. For the memetic optimiser, one is a network's lesson of 50
        gradient steps, and "auto" suits the data. For the others, one is a network's
        score on every training row, and "auto" is 120,000; or for the optimisers
        "auto" and "cmaes", 250 per weight, from 10,000 up to that.
    max_time : float, default=None
        The most seconds for ``fit``, which then keeps the best model so far.
    n_iter_no_change : int or None, default=100
        Stop after this many generations that together gain no more than ``tol``.
        None spends the whole budget.
    tol : float, default=1e-4
        See ``n_iter_no_change``.
    early_stopping : bool, default=False
        Never train on the held-out rows, keep the model that does best on them, and
        apply ``n_iter_no_change`` to that.
    validation_fraction : float, default=0.2
        The share of rows, or groups, that is held out for ``early_stopping`` or to
        steer the memetic optimiser. Steering takes at most about 8,000 rows.
    cv : int, splitter or iterable of splits, default=None
        Replaces ``validation_fraction``: the first split is the one held out. An
        integer k holds out a k-th.
    weight_bounds : pair of float, default=(-10, 10)
        The range of every weight and bias, for standardised data. Setting a threshold
        for ``scoring`` may take the output layer beyond it.
    init_bounds : pair of float or "auto", default="auto"
        The range in which weights start. "auto" is (-1, 1), narrowed for neurons with
        many inputs so that they do not start saturated.
    warm_start : bool, default=False
        Train onwards from the fitted weights, with a fresh budget. The scaling,
        classes, architecture and evolved settings of the first fit are kept.
    n_jobs : int, default=None
        The number of threads, as in joblib. It never changes the result.
    random_state : int, RandomState or Generator, default=None
        Seeds the search and the choice of held-out rows.
    verbose : int, default=0
        1 shows a progress bar."""

_SHARED_ATTRIBUTES = """\
hidden_layer_sizes_ : tuple of int
        The hidden layers of each network.
    activation_ : str
        Their activation.
    weights_ : ndarray of shape (n_networks, n_parameters)
        The networks whose outputs are averaged: each one's weights and then its biases,
        for standardised data. Gradient-free optimisers give one network.
    coefs_ : list of ndarray of shape (n_in, n_out)
        Each layer's weights for unscaled data, with the networks set side by side as
        one wide network. These are a copy: editing them does not change predictions.
    intercepts_ : list of ndarray of shape (n_out,)
        Each layer's biases, likewise.
    best_score_ : float
        The best network's score in the search. With ``scoring``, that is the scorer's
        value on the training rows. Otherwise it is ``-loss_``.
    loss_ : float
        ``-best_score_``. For the memetic optimiser, the least loss of any network on
        the held-out rows; for the others, the training loss with the penalty.
    loss_curve_ : ndarray of shape (n_generations,)
        That loss, as it stood after each generation.
    best_validation_score_ : float or None
        With ``early_stopping``, the best score or negated loss on the held-out rows.
    validation_scores_ : ndarray of shape (n_generations,) or None
        With ``early_stopping``, that score for each network of ``loss_curve_``.
    history_ : dict of str to ndarray
        A row per generation of ``n_evals``, ``best_score`` and ``elapsed`` seconds,
        any ``validation_score``, and columns of the optimiser such as ``alpha``. If
        the memetic optimiser goes on to ``scoring``, these describe that stage. A
        search of thresholds records, here and in the curves above, the blend of
        training and held-out scores by which it goes.
    n_evals_ : int
        The number of evaluations in the latest ``fit``.
    n_iter_ : int
        The number of rows of ``history_``.
    stop_reason_ : str
        "max_evals", "max_time", "n_iter_no_change", "callback" or "converged".
    n_layers_ : int
        The number of layers, input and output included.
    n_outputs_ : int
        The number of output neurons.
    n_features_in_ : int
        The number of features seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if they were all strings."""


with_shared_docs = with_docs(
    parameters=_SHARED_PARAMETERS, attributes=_SHARED_ATTRIBUTES
)


class BaseMLP(BaseNetwork):
    """A fully connected network of a given shape."""

    activation_: str
    validation_scores_: Floats | None
    _genes: Floats | None
    _n_fits: int

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **BaseNetwork._parameter_constraints,
        "activation": [StrOptions({"auto", "identity", "logistic", "relu", "tanh"})],
        "alpha": [*NON_NEGATIVE, AUTO],
        "max_evals": [*at_least(1), AUTO],
        "early_stopping": ["boolean"],
        "init_bounds": ["array-like", AUTO],
        "warm_start": ["boolean"],
    }

    @abstractmethod
    def _count_outputs(self) -> int: ...

    def _make_optimizer(self, optimizer: Any) -> Any:
        return make_network_optimizer(optimizer)

    def _fit(
        self, X: Any, y: Any, sample_weight: Any, groups: Any, costs: Any = None
    ) -> Self:
        session = Session(self, X, y, sample_weight)
        optimizer = make_network_optimizer(self.optimizer)
        memetic = isinstance(optimizer, Memetic)
        resume = self.warm_start and hasattr(self, "weights_")
        seed = draw_seed(self.random_state)
        # A warm start must not validate on rows that it has trained on.
        if not resume:
            self._split_seed, self._n_fits, self._genes = seed, 0, None
        elif self.early_stopping and self.validation_scores_ is None:
            raise ValueError(
                "early_stopping cannot be turned on in a warm start, since the earlier "
                "fit held no rows out. Set warm_start=False to begin again."
            )
        self._n_fits += 1

        hold = self.early_stopping or (memetic and not resume)
        data = self._read(
            X,
            y,
            sample_weight,
            groups,
            resume=resume,
            hold=hold,
            for_good=self.early_stopping,
        )
        network = self._shape(data, memetic, resume)
        with Threads(self.n_jobs) as threads:
            trainer = Trainer(
                network,
                data,
                check_range("weight_bounds", self.weight_bounds),
                self.early_stopping,
                (seed, self._n_fits),
                self._scorer_factory(network, data, X, y, costs, threads),
                functools.partial(self._model_attributes, network),
                session,
                threads,
            )
            train = self._teach if memetic else self._search
            team, run = train(trainer, optimizer, resume)
        if not (np.isfinite(run.value) and np.isfinite(team).all()):
            raise ValueError(
                f"The loss of all {run.n_evals} networks overflowed. Narrow "
                "weight_bounds or init_bounds, lower alpha, or use fewer layers."
            )
        session.finish(trainer.model_of(team) | session.record(run) | self._curves(run))
        return self

    def _shape(self, data: Data, memetic: bool, resume: bool) -> Network:
        n_inputs = len(data.dataset.scaling.columns)
        sizes = self.hidden_layer_sizes
        activation = self.activation
        if isinstance(sizes, str) and sizes == "auto":
            sizes = sizes_for(data.size, n_inputs) if memetic else (15,)
            sizes = self.hidden_layer_sizes_ if resume else sizes
        if activation == "auto":
            activation = (
                self.activation_ if resume else "relu" if memetic else "logistic"
            )
        self.activation_ = activation
        network = make_network(n_inputs, sizes, activation, self._count_outputs())
        if resume and not all(map(np.array_equal, network, self._network)):
            raise ValueError(
                "warm_start keeps the architecture of the first fit, but the layers, "
                "activation or outputs have changed. Change them back, or set "
                "warm_start=False."
            )
        return network

    def _scorer_factory(
        self, network: Network, data: Data, X: Any, y: Any, costs: Any, threads: Threads
    ) -> Any:
        parts = scorer_parts(self.scoring)
        if costs is not None and (
            parts.function is not mean_cost or parts.options.get("matrix") is not None
        ):
            warnings.warn(
                "costs has no effect unless scoring=cost_scorer().", stacklevel=6
            )
        if self.scoring is None:
            return None
        check_consistent_length(y, costs)
        given = dict(zip("Xy", indexable(X, y), strict=True))
        given.update(costs=costs, classes=getattr(self, "classes_", None))

        def as_estimator(team: Floats) -> BaseMLP:
            estimator = copy.copy(self)
            estimator.__dict__.update(
                self._model_attributes(network, team), n_jobs=None
            )
            return estimator

        scorer = check_scoring(self, self.scoring)
        factory = functools.partial(
            TeamScorer,
            scorer,
            network,
            data,
            given=given,
            as_estimator=as_estimator,
            threads=threads,
        )
        factory(data.training).try_out()
        return factory

    def _search(
        self, trainer: Trainer, optimizer: Any, resume: bool
    ) -> tuple[Floats, Run]:
        network, x0, max_evals = trainer.network, None, self.max_evals
        if max_evals == "auto":
            max_evals = optimizer.usual_budget(network.n_parameters)
        check_memory(optimizer, network.n_parameters, max_evals)
        first, last = starting_region(network, self.init_bounds, trainer.box)
        if resume:
            x0 = np.clip(self.weights_, *trainer.box)
            radius = _WARM_START_SPREAD * (last - first) / 2
            first, last = x0[0] - radius, x0[0] + radius
        alpha = 0.1 if self.alpha == "auto" else self.alpha
        self._genes = None
        return trainer.search(optimizer, max_evals, alpha, (first, last), x0)

    def _teach(
        self, trainer: Trainer, settings: Any, resume: bool
    ) -> tuple[Floats, Run]:
        network, data = trainer.network, trainer.data
        check_memory(settings, network.n_parameters, max_evals=1)
        if resume:
            # The held-out rows have been trained on, so the evolved settings stand.
            team = self.weights_
            genes = (
                first_genes(len(team))
                if self._genes is None
                else self._genes[: len(team)].copy()
            )
            settings = Memetic(len(team), survival_rate=1, evolve=False)
        else:
            region = starting_region(
                network, self.init_bounds, trainer.box, for_gradients=True
            )
            shape = (settings.population_size, network.n_parameters)
            team = np.random.default_rng(trainer.seed).uniform(*region, shape)
            genes = first_genes(len(team))

        given = None if self.max_evals == "auto" else self.max_evals
        n_lessons = settings.usual_budget(network.n_parameters, data.size)
        if given:
            n_lessons = min(n_lessons, -(-given // 2)) if trainer.scorer_on else given
        alpha = None if self.alpha == "auto" else self.alpha
        graduates = trainer.teach(settings, n_lessons, alpha, team, genes)
        self._genes, left = graduates.genes, given and given - graduates.run.n_evals
        if not trainer.scorer_on or left == 0:
            return graduates.team, graduates.run
        # After a callback's stop the team is still scored, and given its threshold.
        stopped = trainer.session.stopped
        team, run = refine(trainer, graduates, 1 if stopped else left)
        run.stop_reason = "callback" if stopped else run.stop_reason
        return team, run

    def _curves(self, run: Run) -> dict[str, Any]:
        history = run.history
        validation = history.get("validation_value", history["best_value"])
        return {
            "loss_": run.value,
            "loss_curve_": history["best_value"],
            "best_validation_score_": -run.validation_value
            if self.early_stopping
            else None,
            "validation_scores_": -validation if self.early_stopping else None,
        }
