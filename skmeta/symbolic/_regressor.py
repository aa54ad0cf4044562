"""A regressor whose prediction is an evolved formula."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from skmeta._utils.arrays import Floats
from skmeta._utils.tables import standardised, target_moments
from skmeta.symbolic._base import BaseProgram, Restate
from skmeta.symbolic._objective import Fit, Fitter
from skmeta.symbolic._settings import with_shared_docs

_EXACT = 1e-10  # Below this share of the variance, single precision decides.


@with_shared_docs
class GeneticProgrammingRegressor(RegressorMixin, BaseProgram):
    """Symbolic regression: a short formula, found by genetic programming.

    The formula is a weighted sum of trees, fitted by least squares.

    Parameters
    ----------
    $parameters

    Attributes
    ----------
    $attributes

    Examples
    --------
    >>> import numpy as np
    >>> from skmeta import GeneticProgrammingRegressor
    >>> X = np.random.default_rng(0).uniform(1, 5, (200, 3))
    >>> model = GeneticProgrammingRegressor(random_state=0)
    >>> print(model.fit(X, 3 * X[:, 0] / X[:, 2] + 7).formula())
    y = 3 * x0 / x2 + 7
    """

    def predict(self, X: ArrayLike) -> Floats:
        """Predict the targets.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows to predict for.

        Returns
        -------
        ndarray of shape (n_samples,)
            The predictions. Where the formula overflows, the mean of the training rows.
        """
        return self._outputs(X)[:, 0]

    def _encode(self, y: np.ndarray, weights: Floats) -> tuple[np.ndarray, Floats]:
        values, rows = np.asarray(y, dtype=float), np.flatnonzero(weights)
        moments = target_moments(values[:, np.newaxis], rows, weights)
        (self._mean,), (self._deviation,) = moments
        return standardised(values, *moments), weights

    def _restatement(self, fitter: Fitter, given: tuple[Any, ...]) -> Restate:
        # The likelihood under normal errors, so that a node always costs the same.
        return lambda programs, losses, coefs: np.log(losses + _EXACT) / 2

    def _in_units(self, fit: Fit) -> tuple[Floats, float]:
        coefs = fit.coefs * self._deviation
        coefs[:, 0] += self._mean
        return coefs, 1 + _EXACT - np.exp(2 * fit.error)

    def _lines(self, outputs: list[str]) -> str:
        return f"y = {outputs[0]}"
