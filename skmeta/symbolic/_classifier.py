"""A classifier whose logits are evolved formulas."""

import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_expit, softmax
from sklearn.base import ClassifierMixin
from sklearn.metrics import check_scoring

from skmeta._utils.arrays import Floats
from skmeta._utils.failures import attempt
from skmeta._utils.labels import MostProbableMixin, class_weights, encode_labels
from skmeta.metrics._population import population_metric
from skmeta.symbolic._base import BaseProgram, Restate
from skmeta.symbolic._genes import END
from skmeta.symbolic._model import weighted_terms
from skmeta.symbolic._objective import Fit, Fitter
from skmeta.symbolic._settings import with_shared_docs


@with_shared_docs
class GeneticProgrammingClassifier(ClassifierMixin, MostProbableMixin, BaseProgram):
    """Classifier whose logit is a short formula, found by genetic programming.

    The formula is a weighted sum of trees. With more than two classes, each weighs the
    same trees in its own way, against the rest.

    Parameters
    ----------
    $parameters
    scoring : str or callable, default=None
        A scorer that judges the programs instead of the log-loss, which still fits
        their numbers. ``size_penalty`` is then in its units.
    class_weight : dict or "balanced", default=None
        A weight for each class, which multiplies ``sample_weight`` in the loss. It does
        not change ``scoring``, except that a weight of zero leaves a class out.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    $attributes

    Examples
    --------
    >>> from skmeta import GeneticProgrammingClassifier
    >>> X, same = [[0, 0], [0, 1], [1, 0], [1, 1]], [True, False, False, True]
    >>> GeneticProgrammingClassifier(random_state=0).fit(X, same).predict(X).tolist()
    [True, False, False, True]
    """

    # A short truth table has little likelihood to gain, yet must be learned.
    _most_penalty = 0.01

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
        scoring: Any = None,
        class_weight: dict[Any, float] | str | None = None,
    ) -> None:
        super().__init__(
            functions=functions,
            max_nodes=max_nodes,
            max_terms=max_terms,
            max_depth=max_depth,
            size_penalty=size_penalty,
            population_size=population_size,
            selection=selection,
            tournament_size=tournament_size,
            crossover_rate=crossover_rate,
            encapsulate_every=encapsulate_every,
            cull_after=cull_after,
            max_evals=max_evals,
            max_time=max_time,
            n_iter_no_change=n_iter_no_change,
            tol=tol,
            n_jobs=n_jobs,
            random_state=random_state,
            verbose=verbose,
        )
        self.scoring = scoring
        self.class_weight = class_weight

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
        logits = self._outputs(X)
        if len(self.classes_) == 2:
            return expit(logits * [-1, 1])
        return softmax(log_expit(logits), axis=1)

    def _encode(self, y: np.ndarray, weights: Floats) -> tuple[np.ndarray, Floats]:
        self.classes_, labels = encode_labels(y)
        self._by_class = class_weights(
            self.class_weight, self.classes_, labels, weights
        )
        return labels, weights * self._by_class[labels]

    def _restatement(self, fitter: Fitter, given: tuple[Any, ...]) -> Restate:
        if self.scoring is None:
            return lambda programs, losses, coefs: losses
        rows, scorer = fitter.rows, check_scoring(self, self.scoring)
        n_rows = np.count_nonzero(rows.shares)
        labels = rows.targets.ravel()[:n_rows].astype(np.intp)
        weights = rows.shares.ravel()[:n_rows] / self._by_class[labels]
        metric = population_metric(scorer, self.classes_, labels, weights)
        X, y, sample_weights = given
        weighting = {"sample_weight": sample_weights} if np.ptp(sample_weights) else {}
        trial = copy.copy(self)

        def score(program: Floats, coefs: Floats) -> float:
            if metric is None:
                trial._front, trial._chosen = [(program, coefs)], 0
                return scorer(trial, X, y, **weighting)
            logits = weighted_terms(program, coefs, rows.inputs, fitter.entry_points)
            return metric(logits[np.newaxis, :, :n_rows].astype(np.float32))[0]

        def restate(programs: Floats, losses: Floats, coefs: Floats) -> Floats:
            restated = np.full(len(losses), np.inf)
            for k in np.flatnonzero(losses < np.inf):
                outcome = attempt(lambda k: score(programs[k], coefs[k]), k)
                if not isinstance(outcome, Exception) and np.isfinite(outcome):
                    restated[k] = -outcome
                elif programs[k, 0] == END:
                    raise ValueError(f"scoring gave {outcome!r} for a constant model.")
            return restated

        return restate

    def _in_units(self, fit: Fit) -> tuple[Floats, float]:
        return fit.coefs, -fit.error

    def _lines(self, outputs: list[str]) -> str:
        labels = self.classes_.tolist()[-len(outputs) :]
        relation = "=" if len(outputs) == 1 else "~"
        return "\n".join(
            f"P[{label!r}] {relation} logistic({text})"
            for label, text in zip(labels, outputs, strict=True)
        )
