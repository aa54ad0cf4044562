"""Gradient steps on a few networks, with evolution choosing what gradients cannot."""

import math
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator, clone

from skmeta._utils.arrays import Floats
from skmeta._utils.constraints import at_least
from skmeta._utils.sklearn_api import Interval, check_parameters
from skmeta._utils.threads import Threads
from skmeta.neural_network._engine import (
    SMALLEST_TASK,
    Learner,
    Network,
    PopulationLoss,
    TiledRows,
    blended_losses,
    hold_then_fade,
)
from skmeta.optimize import Optimizer, Problem
from skmeta.optimize._base import SteppedSearch, Steps
from skmeta.optimize._registry import make_optimizer

STEPS_PER_LESSON = 50
# Steps shrink through a lesson, so that a member is judged at rest.
LESSON = hold_then_fade(STEPS_PER_LESSON)

# Genes are logarithms of the penalty and of the step size.
_LOWEST_GENES, _HIGHEST_GENES = np.log([1e-4, 1e-2]), np.log([1e3, 6e-2])
_FIRST_ALPHAS, _FIRST_STEP = (0.1, 20.0), 0.025
# A member is judged as it would do in an average, which cancels much of its noise.
# Judged alone, it would be penalised too strongly.
_OWN_SHARE = 0.25
_MUTATION = np.array([0.5, 0.2])


class Memetic(BaseEstimator):
    """The settings of ``optimizer="memetic"``, which only networks accept.

    A few networks learn by Adam, in lessons of 50 steps on 256 rows each. After every
    lesson they are scored on held-out rows, and the worst takes on the penalty and step
    size of one of the best, slightly changed. At the end the best networks train on all
    rows for half as long again, and their outputs are averaged.

    Parameters
    ----------
    population_size : int, default=8
        The number of networks.
    survival_rate : float, default=0.75
        The share of them that is averaged. At least one survives.
    evolve : bool, default=True
        False leaves every network its first penalty and step size, and picks the
        survivors blindly. It shows what evolution adds.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "population_size": at_least(1),
        "survival_rate": [Interval(Real, 0, 1, closed="both")],
        "evolve": ["boolean"],
    }

    def __init__(
        self,
        population_size: int = 8,
        *,
        survival_rate: float = 0.75,
        evolve: bool = True,
    ) -> None:
        self.population_size = population_size
        self.survival_rate = survival_rate
        self.evolve = evolve

    def peak_points(self, n_dims: int, max_evals: int) -> int:
        """Return the number of networks, so that memory can be checked."""
        return self.population_size

    def usual_budget(self, n_dims: int, n_rows: int) -> int:
        """Return the number of lessons for a network and data of this size."""
        # Wide networks learn in few steps; large data deserves a few passes.
        n_steps = max(250, min(0.6 * n_rows, 3000, 2e7 / n_dims), n_rows / 128)
        return self.population_size * math.ceil(n_steps / STEPS_PER_LESSON)


def make_network_optimizer(optimizer: Any) -> Memetic | Optimizer:
    """Return checked settings of our own, for "memetic" or any other optimiser."""
    if isinstance(optimizer, Memetic):
        check_parameters(optimizer)
        return clone(optimizer)
    return (
        Memetic() if optimizer == "memetic" else make_optimizer(optimizer, ["memetic"])
    )


def first_genes(n_members: int) -> Floats:
    """Return genes spread over the plausible penalties, the middling ones first."""
    spread = np.linspace(-1, 1, n_members + 2)[1:-1]
    spread = spread[np.argsort(np.abs(spread), kind="stable")]
    low, high = np.log(_FIRST_ALPHAS)
    log_alphas = (low + high) / 2 + spread * (high - low) / 2
    return np.c_[log_alphas, np.full(n_members, math.log(_FIRST_STEP))]


class School(Optimizer):
    """Networks in training, as both the optimiser and the objective of a run.

    A point is a member's number and its genes. Evaluating it gives that member a
    lesson, and returns its loss on the held-out rows.

    Parameters
    ----------
    settings : Memetic
        How to evolve.
    network : Network
        The members' shape.
    learners : list of Learner
        The members.
    genes : ndarray of shape (n_members, 2)
        Their first genes.
    alpha : float or None
        A penalty for all, which overrules their genes.
    training, validation : TiledRows
        The rows to learn from, and those to be judged on.
    threads : Threads
        The threads among which members are shared.
    """

    def __init__(
        self,
        settings: Memetic,
        network: Network,
        learners: list[Learner],
        genes: Floats,
        alpha: float | None,
        training: TiledRows,
        validation: TiledRows,
        threads: Threads,
    ) -> None:
        self.settings, self.network, self.learners = settings, network, learners
        self.genes, self.alpha, self.training = genes, alpha, training
        self.validation, self.threads = validation, threads
        self.losses = np.full(len(learners), np.inf)
        self._judge = PopulationLoss(network, validation, 0.0, threads)

    def problem(self, max_evals: int, seed: tuple[int, int]) -> Problem:
        """Return the box of member numbers and genes."""
        lower = np.r_[0, _LOWEST_GENES]
        upper = np.r_[len(self.learners), _HIGHEST_GENES]
        return Problem(lower, upper, max_evals, seed=seed)

    def start(self, problem: Problem) -> SteppedSearch:
        """Begin to evolve the genes."""
        return _Selection(self, problem)

    def __call__(self, points: Floats) -> Floats:
        """Teach the members that the points name, and return their held-out losses."""
        members = points[:, 0].astype(np.intp)
        self.genes[members] = points[:, 1:]
        self.teach(members, self.training, LESSON)
        losses = self._judge(self.parameters(members))
        self.losses[members] = np.where(np.isfinite(losses), losses, np.inf)
        return losses

    def teach(self, members: np.ndarray, rows: TiledRows, schedule: Floats) -> None:
        """Take a step for each entry of the schedule, times a member's step size."""

        def teach_one(member: int) -> None:
            alpha, step_size = self.settings_of(member)
            self.learners[member].train(rows, step_size * schedule, alpha)

        work = len(members) * len(schedule) * Learner.work_per_step(self.network, rows)
        (self.threads if work > SMALLEST_TASK else Threads(1)).map(
            teach_one, members.tolist()
        )

    def settings_of(self, member: int) -> tuple[float, float]:
        """Return a member's penalty and step size."""
        alpha, step_size = np.exp(self.genes[member])
        return (alpha if self.alpha is None else self.alpha), step_size

    def ranking(self) -> np.ndarray:
        """Return the members' numbers, best first, without any that has diverged."""
        healthy = np.flatnonzero(self.losses < np.inf)
        if not self.settings.evolve or len(healthy) < 2:
            return healthy
        team = self.parameters(healthy)
        losses = blended_losses(self.network, team, self.validation, _OWN_SHARE)
        return healthy[np.argsort(losses, kind="stable")]

    def survivors(self) -> np.ndarray:
        """Return the numbers of the members to be averaged."""
        ranking = self.ranking()
        count = max(1, round(self.settings.survival_rate * len(self.learners)))
        return ranking[:count] if len(ranking) else np.array([0])

    def parameters(self, members: np.ndarray) -> Floats:
        """Return the given members' parameters, a row each."""
        return np.array([self.learners[member].parameters for member in members])


class _Selection(SteppedSearch):
    def __init__(self, school: School, problem: Problem) -> None:
        super().__init__(problem)
        self.school = school

    def generation(self) -> Steps:
        genes, ranking = self.school.genes.copy(), self.school.ranking()
        n = len(genes)
        if self.school.settings.evolve and len(ranking) > 1:
            # Only genes are inherited. Copying weights would leave nothing to average.
            n_replaced = max(1, len(ranking) // 4)
            noise = _MUTATION * self.rng.standard_normal((n_replaced, 2))
            genes[ranking[-n_replaced:]] = genes[ranking[:n_replaced]] + noise
        yield self.problem.clip(np.c_[np.arange(n), genes])

    def report(self) -> dict[str, float]:
        alpha, step_size = self.school.settings_of(int(self.school.losses.argmin()))
        return {"alpha": alpha, "step_size": step_size}
