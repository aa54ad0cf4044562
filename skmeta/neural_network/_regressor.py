"""A multi-layer perceptron regressor."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin, RegressorMixin

from skmeta._utils.arrays import Floats, Integers
from skmeta._utils.estimator import guarded_fit
from skmeta._utils.sklearn_api import Interval, StrOptions
from skmeta._utils.tables import standardised, target_moments
from skmeta.neural_network._engine import PINBALL, SQUARED_ERROR, Network
from skmeta.neural_network._memetic import Memetic
from skmeta.neural_network._mlp import BaseMLP, with_shared_docs
from skmeta.optimize import Optimizer


@with_shared_docs
class MetaheuristicMLPRegressor(MultiOutputMixin, RegressorMixin, BaseMLP):
    """Multi-layer perceptron regressor, for one or several targets.

    Features and targets are standardised internally, so no scaler is needed, and every
    target counts the same. Losses are reported for the standardised targets.

    Parameters
    ----------
    $parameters
    loss : {"squared_error", "absolute_error", "quantile"}, default="squared_error"
        What to minimise: half the squared error, half the absolute error, or the
        pinball loss. They predict the mean, the median and a quantile.
    quantile : float, default=0.5
        The quantile to predict, for ``loss="quantile"``.

    Attributes
    ----------
    $attributes

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> from skmeta import MetaheuristicMLPRegressor
    >>> X, y = make_friedman1(600, noise=1, random_state=0)
    >>> model = MetaheuristicMLPRegressor(random_state=0).fit(X[:400], y[:400])
    >>> model.score(X[400:], y[400:]) > 0.85
    True
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **BaseMLP._parameter_constraints,
        "loss": [StrOptions({"squared_error", "absolute_error", "quantile"})],
        "quantile": [Interval(Real, 0, 1, closed="neither")],
    }

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] | str = "auto",
        activation: str = "auto",
        *,
        optimizer: str | Memetic | Optimizer = "memetic",
        scoring: Any = None,
        alpha: float | str = "auto",
        max_evals: int | str = "auto",
        max_time: float | None = None,
        n_iter_no_change: int | None = 100,
        tol: float = 1e-4,
        early_stopping: bool = False,
        validation_fraction: float = 0.2,
        cv: Any = None,
        weight_bounds: tuple[float, float] = (-10, 10),
        init_bounds: tuple[float, float] | str = "auto",
        warm_start: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        loss: str = "squared_error",
        quantile: float = 0.5,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.optimizer = optimizer
        self.scoring = scoring
        self.alpha = alpha
        self.max_evals = max_evals
        self.max_time = max_time
        self.n_iter_no_change = n_iter_no_change
        self.tol = tol
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.cv = cv
        self.weight_bounds = weight_bounds
        self.init_bounds = init_bounds
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.loss = loss
        self.quantile = quantile

    @guarded_fit
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Train the network. If this fails, the estimator stays as it was.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The training data.
        y : array-like of shape (n_samples,) or (n_samples, n_targets)
            The values to predict.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight for each row. A weight of two is the same as repeating the row.
        groups : array-like of shape (n_samples,), default=None
            Rows that must stay on one side when rows are held out.

        Returns
        -------
        self
            The fitted regressor.
        """
        return self._fit(X, y, sample_weight, groups)

    def predict(self, X: ArrayLike) -> Floats:
        """Predict the targets.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows to predict for.

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_targets)
            The predictions; one-dimensional for a single target.
        """
        values = self._predict(X, as_probabilities=False)
        values *= self._deviations
        values += self._means
        return values[:, 0] if values.shape[1] == 1 else values

    def _encode(
        self, y: np.ndarray, weights: Floats, rows: Integers, resume: bool
    ) -> np.ndarray:
        values = np.asarray(y, dtype=float).reshape(len(y), -1)
        if not resume:
            self._means, self._deviations = target_moments(values, rows, weights)
        elif values.shape[1] != len(self._means):
            raise ValueError(
                f"warm_start keeps the {len(self._means)} targets of the first fit, "
                f"but y has {values.shape[1]}."
            )
        return standardised(values, self._means, self._deviations)

    def _loss(self) -> tuple[int, float]:
        code = SQUARED_ERROR if self.loss == "squared_error" else PINBALL
        return code, float(self.quantile) if self.loss == "quantile" else 0.5

    def _count_outputs(self) -> int:
        return len(self._means)

    def _model_attributes(self, network: Network, members: Floats) -> dict[str, Any]:
        attributes = super()._model_attributes(network, members)
        coefs, intercepts = attributes["coefs_"], attributes["intercepts_"]
        coefs[-1] = coefs[-1] * self._deviations
        intercepts[-1] = intercepts[-1] * self._deviations + self._means
        return attributes
