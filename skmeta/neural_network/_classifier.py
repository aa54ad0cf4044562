"""A multi-layer perceptron classifier."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike

from skmeta._utils.estimator import guarded_fit
from skmeta._utils.sklearn_api import StrOptions
from skmeta.neural_network._base import BaseNetworkClassifier
from skmeta.neural_network._memetic import Memetic
from skmeta.neural_network._mlp import BaseMLP, with_shared_docs
from skmeta.optimize import Optimizer


@with_shared_docs
class MetaheuristicMLPClassifier(BaseNetworkClassifier, BaseMLP):
    """Multi-layer perceptron classifier, trained on log-loss or on any metric.

    Features are standardised internally, so no scaler is needed.

    Parameters
    ----------
    $parameters
    class_weight : dict or "balanced", default=None
        A weight for each class, which multiplies ``sample_weight`` in the loss. It does
        not change ``scoring``.
    binary_output : {"logistic", "softmax"}, default="logistic"
        Whether two classes get one logistic output, or two softmax outputs.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    out_activation_ : str
        "logistic" or "softmax".
    $attributes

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

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **BaseMLP._parameter_constraints,
        "binary_output": [StrOptions({"logistic", "softmax"})],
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
        class_weight: dict[Any, float] | str | None = None,
        binary_output: str = "logistic",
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
        self.class_weight = class_weight
        self.binary_output = binary_output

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

    @guarded_fit
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        costs: ArrayLike | None = None,
    ) -> Self:
        """Train the network. If this fails, the estimator stays as it was.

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
        costs : array-like of shape (n_samples,) or (n_samples, n_classes), default=None
            Costs per row, for ``scoring=cost_scorer()``.

        Returns
        -------
        self
            The fitted classifier.
        """
        return self._fit(X, y, sample_weight, groups, costs)

    def _count_outputs(self) -> int:
        one_output = len(self.classes_) == 2 and self.binary_output == "logistic"
        self.out_activation_ = "logistic" if one_output else "softmax"
        return 1 if one_output else len(self.classes_)
