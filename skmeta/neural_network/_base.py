"""What every network estimator shares: reading data, and predicting."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, is_regressor
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from skmeta._utils.arrays import Floats, Integers
from skmeta._utils.estimator import BaseMetaheuristic
from skmeta._utils.holdout import NOTHING_TO_HOLD_OUT, hold_out
from skmeta._utils.labels import (
    MostProbableMixin,
    class_weights,
    encode_labels,
    row_weights,
)
from skmeta._utils.tables import Dataset, Scaling, read_new_table
from skmeta.neural_network._engine import LOG_LOSS, Network, TiledRows, predictions
from skmeta.optimize._registry import NamedOptimizerMixin

# More held-out rows than this would steer a search no better, only more slowly.
_ENOUGH_TO_STEER = 8192


class Data(NamedTuple):
    """The rows of a fit. Those without weight are in neither part.

    Attributes
    ----------
    dataset : Dataset
        The features, their scaling and the targets.
    sample_weights, weights : ndarray
        Every row's sample weight, and that times its class weight, for the loss.
    training, validation : ndarray of int
        Row numbers. ``validation`` may be empty.
    size : int
        The number of distinct rows that have weight.
    """

    dataset: Dataset
    sample_weights: Floats
    weights: Floats
    training: Integers
    validation: Integers
    size: int

    def tiled(self, *parts: Integers) -> TiledRows:
        """Return the given rows in the form that losses are computed on."""
        rows = parts[0] if len(parts) == 1 else np.concatenate(parts)
        return TiledRows(self.dataset, *self.dataset.distinct(rows, self.weights))


class BaseNetwork(NamedOptimizerMixin, BaseMetaheuristic, ABC):
    """An estimator whose model is one or more networks of the same shape."""

    cv: Any
    n_jobs: int | None
    validation_fraction: float
    weights_: Floats
    # Plain tuples of a Network's and a Scaling's arrays, to keep pickles plain.
    _network: tuple[Any, ...]
    _scaling: tuple[Any, ...]
    _split_seed: int

    # As for GroupKFold: groups that a router is given always arrive.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @abstractmethod
    def _encode(
        self, y: np.ndarray, weights: Floats, rows: Integers, resume: bool
    ) -> np.ndarray:
        """Learn the form of y from the given rows, and return every row's targets."""

    @abstractmethod
    def _loss(self) -> tuple[int, float]:
        """Return the engine's code of the loss, and its quantile."""

    def _weigh(self, targets: np.ndarray, weights: Floats, rows: Integers) -> Floats:
        """Return the weights for the loss, learning any factors from the given rows."""
        return weights

    def _read(
        self,
        X: Any,
        y: Any,
        sample_weight: Any,
        groups: Any,
        *,
        resume: bool = False,
        hold: bool = True,
        for_good: bool = False,
    ) -> Data:
        """Check the data, learn its scaling and, if ``hold``, split it.

        Rows held out ``for_good`` never reach the model. Others only steer a search,
        whose result is then trained on all rows.
        """
        numeric = is_regressor(self)
        X, y = validate_data(
            self,
            X,
            y,
            accept_sparse="csr",
            multi_output=numeric,
            y_numeric=numeric,
            reset=not resume,
        )
        check_consistent_length(y, groups)
        weights = row_weights(sample_weight, y)
        training, validation = np.flatnonzero(weights), np.empty(0, dtype=np.intp)
        targets = self._encode(y, weights, training, resume)
        dataset = Dataset(
            X, Scaling.fit(X, training, weights[training]), targets, self._loss()
        )
        known, identities = training, np.zeros(len(y), dtype=np.intp)
        identities[known] = dataset.identities(known)
        if hold:
            training, validation = self._split(
                dataset, known, groups, identities, for_good
            )
        if for_good:
            known = training
            targets = self._encode(y, weights, known, resume)
            scaling = Scaling.fit(X, known, weights[known])
            dataset = Dataset(X, scaling, targets, self._loss())
        if not resume:
            self._scaling = tuple(dataset.scaling)

        sample_weights, weights = weights, self._weigh(targets, weights, known)
        training, validation = (
            rows[weights[rows] > 0] for rows in (training, validation)
        )
        if len(training) == 0:
            raise ValueError("The weight of every training row is zero.")
        if for_good and len(validation) == 0:
            raise ValueError(NOTHING_TO_HOLD_OUT)
        return Data(
            dataset._replace(scaling=Scaling(*self._scaling)),
            sample_weights,
            weights,
            training,
            validation,
            int(identities.max()) + 1,
        )

    def _split(
        self,
        dataset: Dataset,
        rows: Integers,
        groups: Any,
        identities: Integers,
        for_good: bool,
    ) -> tuple[Integers, Integers]:
        strata = (
            np.zeros(len(dataset.targets), np.intp)
            if is_regressor(self)
            else dataset.targets[:, 0]
        )
        return hold_out(
            dataset.X,
            strata,
            groups,
            rows=rows,
            cv=self.cv,
            fraction=self.validation_fraction,
            most=np.inf if for_good else _ENOUGH_TO_STEER,
            seed=self._split_seed,
            identities=identities,
        )

    def _model_attributes(self, network: Network, members: Floats) -> dict[str, Any]:
        """Return the fitted attributes that describe these networks."""
        coefs, intercepts = network.side_by_side(members)
        coefs[0], intercepts[0] = Scaling(*self._scaling).absorb(
            coefs[0], intercepts[0], self.n_features_in_
        )
        return {
            "_network": tuple(network),
            "weights_": members,
            "coefs_": coefs,
            "intercepts_": intercepts,
            "hidden_layer_sizes_": tuple(network.widths[1:-1].tolist()),
            "n_layers_": len(network.widths),
            "n_outputs_": int(network.widths[-1]),
        }

    def _predict(self, X: Any, *, as_probabilities: bool) -> Floats:
        check_is_fitted(self)
        table = read_new_table(self, X)
        return predictions(
            Network(*self._network),
            self.weights_,
            Scaling(*self._scaling),
            table,
            as_probabilities=as_probabilities,
            n_jobs=self.n_jobs,
        )


class BaseNetworkClassifier(ClassifierMixin, MostProbableMixin, BaseNetwork):
    """A network whose outputs are the logits of classes."""

    class_weight: Any
    classes_: np.ndarray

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
        return self._predict(X, as_probabilities=True)

    def _encode(
        self, y: np.ndarray, weights: Floats, rows: Integers, resume: bool
    ) -> np.ndarray:
        self.classes_, labels = encode_labels(y, self.classes_ if resume else None)
        return labels[:, np.newaxis]

    def _loss(self) -> tuple[int, float]:
        return LOG_LOSS, 0.0

    def _weigh(self, targets: np.ndarray, weights: Floats, rows: Integers) -> Floats:
        if self.class_weight is None:
            return weights
        labels = targets[:, 0]
        by_class = class_weights(
            self.class_weight, self.classes_, labels[rows], weights[rows]
        )
        return weights * by_class[labels]
