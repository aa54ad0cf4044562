"""The ways in which a fixed network gets its weights."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from skmeta._utils.arrays import Floats, Integers
from skmeta._utils.threads import Threads
from skmeta.metrics._population import RankingMetric
from skmeta.neural_network._base import Data
from skmeta.neural_network._engine import Learner, Network, PopulationLoss
from skmeta.neural_network._memetic import STEPS_PER_LESSON, Memetic, School
from skmeta.neural_network._metric import TeamScorer, rescale
from skmeta.neural_network._session import Session
from skmeta.neural_network._weight_space import neuron_groups
from skmeta.optimize import CMAES, Optimizer, Problem
from skmeta.optimize._run import Run

# A metric is far easier to overfit than a smooth loss. All weights evolve on it
# only if there are few, and the rarest class has this many rows for each.
_MOST_WEIGHTS_TO_EVOLVE, _ROWS_PER_WEIGHT = 500, 15
_EVALS_PER_WEIGHT, _EVALS_PER_THRESHOLD = 100, 100
_THRESHOLD_SPREAD = 3.0
# Below this share, the held-out rows are not worth a second copy of the data.
_WORTH_REFITTING = 0.03


@dataclass
class Trainer:
    """Everything that the stages of one fit share.

    A *team* is an array of shape (n_members, n_parameters), whose outputs are averaged.

    Attributes
    ----------
    scorer_on : callable or None
        Makes the `TeamScorer` for given rows. None trains on the loss.
    model_of : callable
        Returns a team's fitted attributes.
    early_stopping : bool
        Whether the held-out rows are held out for good, and pick the winner.
    """

    network: Network
    data: Data
    box: tuple[float, float]
    early_stopping: bool
    seed: tuple[int, int]
    scorer_on: Callable[[Integers], TeamScorer] | None
    model_of: Callable[[Floats], dict[str, Any]]
    session: Session
    threads: Threads

    def search(
        self,
        optimizer: Optimizer,
        max_evals: int,
        alpha: float,
        start: tuple[Floats, Floats],
        x0: Floats | None,
    ) -> tuple[Floats, Run]:
        """Search the weights of one network, without gradients."""
        data, (low, high) = self.data, self.box
        problem = Problem(
            np.full_like(start[0], low),
            np.full_like(start[0], high),
            max_evals,
            seed=self.seed,
            init_bounds=start,
            x0=x0,
            groups=neuron_groups(self.network),
        )
        if self.scorer_on:
            return self._evolve(
                optimizer, problem, data.training, lambda points: points[:, None]
            )

        def loss(rows: Integers, penalty: float) -> PopulationLoss:
            return PopulationLoss(self.network, data.tiled(rows), penalty, self.threads)

        run = self.session.run(
            optimizer,
            problem,
            loss(data.training, alpha),
            lambda run: self.model_of(run.point[np.newaxis]),
            validate=loss(data.validation, 0.0) if self.early_stopping else None,
            n_workers=self.threads.size,
        )
        return run.point[np.newaxis], run

    def teach(
        self,
        settings: Memetic,
        max_evals: int,
        alpha: float | None,
        team: Floats,
        genes: Floats,
    ) -> tuple[Floats, Floats, Run]:
        """Train a team by gradients; return the survivors, their genes and the run."""
        data = self.data
        streams = np.random.default_rng(self.seed).spawn(len(team))
        learners = [
            Learner(self.network, w, self.box, rng)
            for w, rng in zip(team, streams, strict=True)
        ]
        training = data.tiled(data.training)
        validation = data.tiled(data.validation) if len(data.validation) else training
        school = School(
            settings,
            self.network,
            learners,
            genes,
            alpha,
            training,
            validation,
            self.threads,
        )
        best: dict[str, Any] = {"value": np.inf, "team": team}

        def keep_best(run: Run) -> None:
            if self.early_stopping and run.value < best["value"]:
                best.update(value=run.value, team=school.parameters(school.survivors()))

        until = 0.6 if self.scorer_on else 1.0
        run = self.session.run(
            school,
            school.problem(max_evals, self.seed),
            school,
            lambda _: self.model_of(school.parameters(school.survivors())),
            until=until * (1 if self.early_stopping else 2 / 3),
            watch=keep_best,
            n_workers=self.threads.size,
        )
        survivors = school.survivors()
        if self.early_stopping:
            return best["team"], school.genes[survivors], run
        if not self.session.stopped:
            if len(data.validation) > _WORTH_REFITTING * len(data.training):
                del school.training, training  # Free these tiles for the next.
                training = data.tiled(data.training, data.validation)
            self._settle(
                school, survivors, training, math.ceil(run.n_generations / 2), until
            )
        return school.parameters(survivors), school.genes[survivors], run

    def _settle(
        self, school: School, members: Integers, rows: Any, n_lessons: int, until: float
    ) -> None:
        """Train on, with steps that shrink to nothing as lessons or time run out."""
        begun = self.session.elapsed_share
        for lesson in range(n_lessons):
            late = (self.session.elapsed_share - begun) / max(until - begun, 1e-9)
            if begun >= until or late >= 1:
                return
            done = max(lesson / n_lessons, late)
            left = np.linspace(
                1 - done, 1 - done - 1 / n_lessons, STEPS_PER_LESSON, endpoint=False
            )
            school.teach(members, rows, np.maximum(left, 0))

    def refine(self, team: Floats, max_evals: int | None) -> tuple[Floats, Run]:
        """Evolve a trained team on the metric: every weight, or just its thresholds."""
        data, n_outputs = self.data, self.network.widths[-1]
        rows = (
            data.training
            if self.early_stopping
            else np.r_[data.training, data.validation]
        )
        if len(self.network.widths) == 2:
            team = team.mean(axis=0, keepdims=True)  # Linear models average to one.
        targets = data.dataset.targets[rows, 0]
        n_rows = (
            len(rows)
            if targets.dtype.kind == "f"
            else np.unique(targets, return_counts=True)[1].min()
        )
        if team.size <= min(_MOST_WEIGHTS_TO_EVOLVE, n_rows / _ROWS_PER_WEIGHT):
            # Output biases range widely, since nearby weights may all decide alike.
            spreads = np.full((len(team), team.shape[1]), 0.05)
            spreads[:, -n_outputs:] = _THRESHOLD_SPREAD
            x0, spread = team.ravel(), spreads.ravel()
            budget = max(3000, _EVALS_PER_WEIGHT * team.size)
            low, high = self.box
            shifted = None
        else:
            x0, spread = np.zeros(n_outputs), np.full(n_outputs, _THRESHOLD_SPREAD)
            budget, shifted = _EVALS_PER_THRESHOLD * len(x0), team
            low, high = -20.0, 20.0

        def as_teams(points: Floats) -> Floats:
            if shifted is None:
                return points.reshape(len(points), *team.shape)
            return np.array(
                [rescale(self.network, team, 1, shifts) for shifts in points]
            )

        problem = Problem(
            np.full_like(x0, low),
            np.full_like(x0, high),
            min(budget, max_evals or budget),
            seed=self.seed,
            init_bounds=(x0 - spread, x0 + spread),
            x0=x0,
        )
        optimizer = CMAES(20, separable=len(x0) > 60, mirrored=True)
        return self._evolve(optimizer, problem, rows, as_teams, shifted)

    def _evolve(
        self,
        optimizer: Optimizer,
        problem: Problem,
        rows: Integers,
        as_teams: Callable[[Floats], Floats],
        shifted: Floats | None = None,
    ) -> tuple[Floats, Run]:
        """Maximise the metric. If points only shift a team's biases, name that team."""
        assert self.scorer_on is not None

        def objective(scorer: TeamScorer) -> Callable[[Floats], Floats]:
            score = (
                (lambda points: scorer(as_teams(points)))
                if shifted is None
                else scorer.shifted(shifted)
            )
            return lambda points: -score(points)

        scorer = self.scorer_on(rows)
        if shifted is not None and isinstance(scorer.metric, RankingMetric):
            problem.max_evals = 1  # No threshold changes a ranking.
        held_out = self.scorer_on(self.data.validation) if self.early_stopping else None
        run = self.session.run(
            optimizer,
            problem,
            objective(scorer),
            lambda run: self.model_of(as_teams(run.point[np.newaxis])[0]),
            validate=objective(held_out) if held_out else None,
            n_workers=self.threads.size,
        )
        scorer.failures.report_failures(run.n_failed, run.n_evals, "scoring")
        team = as_teams(run.point[np.newaxis])[0]
        return scorer.decide(team, rescaled=shifted is None), run
