"""Scoring networks by a user's scorer, and turning their outputs into decisions."""

import functools
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.exceptions import UndefinedMetricWarning

from skmeta._utils.arrays import Floats, Floats32, Integers
from skmeta._utils.failures import attempt
from skmeta._utils.sklearn_api import take_rows
from skmeta._utils.threads import Threads
from skmeta.metrics._population import (
    RankingMetric,
    population_metric,
    second_class_logits,
)
from skmeta.neural_network._base import Data
from skmeta.neural_network._engine import Network, TiledRows, raw_outputs
from skmeta.optimize._function import UserFunction

_OUTPUTS_PER_TASK = 2**17


class TeamScorer:
    """A scorer on fixed rows, for teams: arrays of shape (n_members, n_parameters).

    Parameters
    ----------
    scorer : callable
        A scikit-learn scorer.
    network : Network
        The members' shape.
    data : Data
        The rows of the fit.
    rows : ndarray of int
        Those to score.
    given : dict
        ``X``, ``y`` and ``costs`` as the user gave them, and ``classes`` or None.
    as_estimator : callable
        Makes a fitted estimator of a team, for scorers without a quicker equal.
    threads : Threads
        The threads among which teams are shared.
    """

    def __init__(
        self,
        scorer: Any,
        network: Network,
        data: Data,
        rows: Integers,
        given: dict[str, Any],
        as_estimator: Callable[[Floats], Any],
        threads: Threads,
    ) -> None:
        self._network, self._threads = network, threads
        self._weights = data.sample_weights[rows]
        self._tiled = TiledRows(data.dataset, rows, self._weights)
        self._classes, self._labels = given["classes"], data.dataset.targets[rows, 0]
        costs = None if given["costs"] is None else np.asarray(given["costs"])[rows]
        self.metric = None
        if self._classes is not None:
            self.metric = population_metric(
                scorer, self._classes, self._labels, self._weights, costs
            )

        def score_slowly(team: Floats) -> float:
            with warnings.catch_warnings(
                action="ignore", category=UndefinedMetricWarning
            ):
                return scorer(as_estimator(team), X, y, **weighting)

        self._score_slowly = score_slowly
        self.failures = UserFunction(score_slowly, vectorized=False, parallel=None)
        if self.metric is None:
            X, y = take_rows(given["X"], rows), take_rows(given["y"], rows)
            weighting = (
                {"sample_weight": self._weights} if np.ptp(self._weights) else {}
            )

    def __call__(self, teams: Floats) -> Floats:
        """Return each team's score."""
        if self.metric is None:
            return self.failures(teams)
        return self._in_chunks(
            lambda part: raw_outputs(self._network, part, self._tiled), teams
        )

    def try_out(self) -> None:
        """Raise now if the scorer raises for each of a few random networks."""
        if self.metric is None:
            teams = np.random.default_rng(0).uniform(
                -1, 1, (3, 1, self._network.n_parameters)
            )
            outcomes = [attempt(self._score_slowly, team) for team in teams]
            if all(isinstance(outcome, Exception) for outcome in outcomes):
                raise ValueError(f"scoring raised {outcomes[0]!r}.") from outcomes[0]

    def shifted(self, team: Floats) -> Callable[[Floats], Floats]:
        """Return a function that scores the team under shifts of its output biases."""
        if self.metric is None:
            return lambda shifts: self(
                np.array([rescale(self._network, team, 1, s) for s in shifts])
            )
        outputs = self._outputs(team)
        return functools.partial(
            self._in_chunks,
            lambda shifts: outputs + shifts[..., None].astype(np.float32),
        )

    def threshold(self, team: Floats, slack: float = 0.0) -> float:
        """Return the logit at which the team keeps the metric's false-positive rate."""
        assert isinstance(self.metric, RankingMetric)
        return self.metric.threshold(self._outputs(team), slack)

    def decide(self, team: Floats) -> Floats:
        """Set the scale and threshold of two-class outputs, where the metric does not.

        A search on a metric of the ranking leaves both to chance. They are fitted by
        log-loss, and kept if the score is none the worse. A false-positive rate sets
        the threshold.
        """
        if self._classes is None or len(self._classes) != 2:
            return team
        if self.metric is not None and not isinstance(self.metric, RankingMetric):
            return team
        logits = second_class_logits(self._outputs(team))
        scale, shift = _platt(logits.astype(float), self._labels, self._weights)
        if self.metric is not None and self.metric.rates is not None:
            shift = -scale * self.threshold(team)
        fitted = rescale_logit(self._network, team, scale, shift)
        if self.metric is not None:
            return fitted
        before, after = self(np.array([team, fitted]))
        return fitted if after >= before - 1e-6 * abs(before) else team

    def _outputs(self, team: Floats) -> Floats32:
        return raw_outputs(self._network, team[np.newaxis], self._tiled)[0]

    def _in_chunks(
        self, outputs_of: Callable[[Floats], Any], candidates: Floats
    ) -> Floats:
        n_outputs = self._tiled.n_rows * int(self._network.widths[-1])
        size = max(1, _OUTPUTS_PER_TASK // n_outputs)
        parts = [candidates[k : k + size] for k in range(0, len(candidates), size)]

        def score(part: Floats) -> Floats:
            outputs = outputs_of(part)
            finite = np.isfinite(outputs).all(axis=(1, 2))
            return np.where(finite, self.metric(outputs), np.nan)  # type: ignore[misc]

        return np.concatenate(self._threads.map(score, parts))


def rescale(network: Network, team: Floats, scale: float, shifts: Floats) -> Floats:
    """Return the team whose outputs are ``scale * outputs + shifts``."""
    team = team.copy()
    for member in team:
        matrices, biases = network.layers(member)
        matrices[-1] *= scale
        biases[-1][:] = scale * biases[-1] + shifts
    return team


def rescale_logit(network: Network, team: Floats, scale: float, shift: float) -> Floats:
    """Rescale the logit of the second of two classes, for one output or two."""
    return rescale(network, team, scale, np.array([0, shift])[-network.widths[-1] :])


def _platt(logits: Floats, labels: Integers, weights: Floats) -> tuple[float, float]:
    """Return the positive scale and the shift of logits with the least log-loss."""
    centre, spread = logits.mean(), logits.std() or 1.0
    z, shares = (logits - centre) / spread, weights / weights.sum()
    # Platt's softened labels keep the scale finite when the classes are separated.
    soft = (labels * len(labels) + 1) / (len(labels) + 2)

    def loss(line: Floats) -> tuple[float, Floats]:
        fitted = line[0] * z + line[1]
        errors = shares * (expit(fitted) - soft)
        value = np.sum(shares * (np.logaddexp(0, fitted) - soft * fitted))
        return value, np.array([np.sum(errors * z), errors.sum()])

    scale, shift = minimize(
        loss, [1, 0], jac=True, bounds=[(1e-2, None), (None, None)]
    ).x
    return scale / spread, shift - scale * centre / spread
