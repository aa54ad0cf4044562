"""The ways in which a fixed network gets its weights."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from skmeta._search import Session
from skmeta._utils.arrays import Floats, Integers
from skmeta._utils.threads import Threads
from skmeta.neural_network._base import Data
from skmeta.neural_network._engine import Learner, Network, PopulationLoss
from skmeta.neural_network._memetic import STEPS_PER_LESSON, Memetic, School
from skmeta.neural_network._metric import TeamScorer
from skmeta.neural_network._weight_space import weight_problem
from skmeta.optimize import Optimizer, Problem
from skmeta.optimize._run import Run

# Below this share, the held-out rows are not worth a second copy of the data.
_WORTH_REFITTING = 0.03


class Graduates(NamedTuple):
    """The networks that survive gradient training.

    Attributes
    ----------
    team : ndarray of shape (n_members, n_parameters)
        Their final parameters.
    unrefitted : ndarray of shape (n_members, n_parameters)
        Their parameters before they met the held-out rows.
    genes : ndarray of shape (n_members, 2)
        Their evolved settings.
    run : Run
        The search.
    """

    team: Floats
    unrefitted: Floats
    genes: Floats
    run: Run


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
        data = self.data
        problem = weight_problem(
            self.network, self.box, start, x0, max_evals, self.seed
        )
        if self.scorer_on:
            return self.evolve(optimizer, problem, data.training, n_members=1)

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

    def evolve(
        self, optimizer: Optimizer, problem: Problem, rows: Integers, n_members: int
    ) -> tuple[Floats, Run]:
        """Search every weight of a team for the best metric on the given rows."""
        assert self.scorer_on is not None

        def objective(scorer: TeamScorer) -> Callable[[Floats], Floats]:
            return lambda points: -scorer(points.reshape(len(points), n_members, -1))

        scorer, validate = self.scorer_on(rows), None
        if self.early_stopping:
            validate = objective(self.scorer_on(self.data.validation))
        run = self.session.run(
            optimizer,
            problem,
            objective(scorer),
            lambda run: self.model_of(run.point.reshape(n_members, -1)),
            validate=validate,
            n_workers=self.threads.size,
        )
        scorer.failures.report_failures(run.n_failed, run.n_evals, "scoring")
        return scorer.decide(run.point.reshape(n_members, -1)), run

    def teach(
        self,
        settings: Memetic,
        max_evals: int,
        alpha: float | None,
        team: Floats,
        genes: Floats,
    ) -> Graduates:
        """Train a team by gradients."""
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
            return Graduates(best["team"], best["team"], school.genes[survivors], run)
        unrefitted = school.parameters(survivors)
        if not self.session.stopped:
            if len(data.validation) > _WORTH_REFITTING * len(data.training):
                del school.training, training  # Free these tiles for the next.
                training = data.tiled(data.training, data.validation)
            self._settle(
                school, survivors, training, math.ceil(run.n_generations / 2), until
            )
        team = school.parameters(survivors)
        return Graduates(team, unrefitted, school.genes[survivors], run)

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
