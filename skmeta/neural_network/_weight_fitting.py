"""Giving weights to the candidates of a structure search."""

from dataclasses import dataclass

import numpy as np

from skmeta._search import Deadline, Outcome, Trial
from skmeta._utils.arrays import Floats
from skmeta._utils.threads import Threads
from skmeta.neural_network._engine import (
    Learner,
    Network,
    PopulationLoss,
    TiledRows,
    hold_then_fade,
)
from skmeta.neural_network._structure import Structure, network_of
from skmeta.neural_network._weight_space import starting_region, weight_problem
from skmeta.optimize import Optimizer
from skmeta.optimize._run import Run

_BOX = (-5.0, 5.0)
_STEP_SIZE, _FINAL_STEP_SIZE = 0.04, 0.015
_STEPS_BETWEEN_CHECKS = 500


@dataclass
class WeightFitter:
    """Trains any structure on one data set, the same way whenever it is asked.

    Attributes
    ----------
    optimizer : Optimizer or None
        A gradient-free optimiser, or None for Adam.
    budgets : list of int
        Evaluations, or gradient steps, for each stage of a candidate's training.
    final_budget : int
        The same for its final training.
    """

    n_inputs: int
    n_outputs: int
    optimizer: Optimizer | None
    budgets: list[int]
    final_budget: int
    alpha: float
    biases: bool
    seed: int
    deadline: Deadline

    def network(self, structure: Structure) -> Network:
        """Return a structure's network."""
        return network_of(structure, self.n_inputs, self.n_outputs)

    def trial(
        self,
        training: TiledRows,
        validation: TiledRows,
        structure: Structure,
        stage: int,
        weights: Floats | None,
    ) -> Outcome:
        """Take a candidate through one stage, and judge it on the held-out rows."""
        weights = self._train(structure, training, self.budgets[stage], weights)
        judge = PopulationLoss(self.network(structure), validation, 0.0, Threads(1))
        return Outcome(judge(weights[np.newaxis])[0], weights, not self.deadline.passed)

    def finish(self, rows: TiledRows, trial: Trial) -> Floats:
        """Train on for much longer, and return the weights."""
        return self._train(trial.candidate, rows, self.final_budget, trial.model)

    def parameters(self, structure: Structure, weights: Floats) -> Floats:
        """Return the weights and the biases, which are zero if there are none."""
        return np.pad(weights, (0, self.network(structure).n_parameters - len(weights)))

    def _train(
        self, structure: Structure, rows: TiledRows, budget: int, x0: Floats | None
    ) -> Floats:
        network = self.network(structure)
        size = network.n_parameters if self.biases else network.n_weights
        # Seeded by the structure, so that neither order nor threads matter.
        shape = *network.widths.tolist(), *network.activations.tolist()
        seed = self.seed, budget, *shape
        region = starting_region(
            network, "auto", _BOX, for_gradients=not self.optimizer
        )
        first, last = (corner[:size] for corner in region)
        loss = PopulationLoss(network, rows, self.alpha, Threads(1))
        if self.optimizer is not None and size:
            problem = weight_problem(network, _BOX, (first, last), x0, budget, seed)
            seconds = max(self.deadline.seconds_left, 1e-9)
            run = Run(self.optimizer, problem, loss, max_time=seconds)
            run.execute()
            return run.point

        rng = np.random.default_rng(seed)
        learner = Learner(
            network, rng.uniform(first, last) if x0 is None else x0, _BOX, rng
        )
        schedule = hold_then_fade(budget)
        schedule *= _STEP_SIZE if x0 is None else _FINAL_STEP_SIZE
        for start in range(0, budget, _STEPS_BETWEEN_CHECKS):
            if not self.deadline.passed or (start == 0 and x0 is None):
                learner.train(
                    rows, schedule[start : start + _STEPS_BETWEEN_CHECKS], self.alpha
                )
        if x0 is None:
            return learner.parameters
        # Steep activations can send gradient steps astray.
        before, after = loss(np.array([x0, learner.parameters]))
        return learner.parameters if after < before else x0
