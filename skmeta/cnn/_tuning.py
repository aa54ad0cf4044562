"""The search over a network's design and training recipe, and its winners' training."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from skmeta._search import Deadline, Outcome, Params, Trial, Workers
from skmeta._utils.failures import attempt
from skmeta._utils.progress import progress_bar
from skmeta.cnn._descent import train
from skmeta.cnn._ensemble import Designer, Member
from skmeta.cnn._examples import Examples
from skmeta.cnn._judge import Judge
from skmeta.cnn._keras import BACKEND, keras
from skmeta.cnn._network import Weights

# Where time is short, one network trained well beats several trained briefly.
# Each winner must get this many times as long as a trial.
_LEAST_GAIN = 3


@dataclass
class TrialTrainer:
    """Trains any candidate through a stage, the same way whenever it is asked.

    Attributes
    ----------
    stages : list of float
        The epochs of each stage.
    """

    designer: Designer
    examples: Examples
    judge: Judge
    stages: list[float]
    seed: int
    deadline: Deadline

    def ingredients(self, example: Params) -> tuple[Any, ...]:
        """Return all that an outcome depends on, beside the candidate."""
        designer, built = self.designer, None
        if designer.build_model:  # It may read files, which its code does not show.
            built = attempt(lambda p: designer.signatures([self.untrained(p)]), example)
        training = replace(designer, token=""), built, self.examples, self.stages
        return keras.__version__, BACKEND, self.seed, training, self.judge.ingredients

    def untrained(self, params: Params) -> Member:
        """Return a candidate's network before any training."""
        return params, self.designer(params).first_weights(np.random.default_rng(0))

    def __call__(self, params: Params, stage: int, weights: Weights | None) -> Outcome:
        """Train a candidate on from the given weights, and judge it."""
        network = self.designer(params)
        # All candidates get the same luck, so that less of it enters their ranking.
        rng = np.random.default_rng([self.seed, stage, 0])
        weights, share = train(
            network,
            weights or network.first_weights(rng),
            self.examples,
            params,
            self.stages[stage],
            rng,
            self.deadline,
        )
        logits = network.logits(weights, self.judge.images)[np.newaxis]
        return Outcome(self.judge(logits, [(params, weights)])[0], weights, share == 1)

    def log_loss(self, member: Member) -> float:
        """Return a network's log-loss on the held-out images, whatever the scorer."""
        logits = self.designer(member[0]).logits(member[1], self.judge.images)
        return self.judge.log_losses(logits[np.newaxis])[0]


@dataclass
class FinalTrainer:
    """Trains the winners afresh, for longer and on all images."""

    designer: Designer
    examples: Examples
    epochs: float
    seed: int
    deadline: Deadline

    def __call__(self, task: tuple[int, Params, float]) -> tuple[Weights, float]:
        """Train a numbered winner within some seconds; return weights and epochs."""
        number, params, seconds = task
        network = self.designer(params)
        rng = np.random.default_rng([self.seed, number, 1])
        weights, share = train(
            network,
            network.first_weights(rng),
            self.examples,
            params,
            self.epochs,
            rng,
            self.deadline,
            hurry_within=seconds,
        )
        return weights, share * self.epochs

    def members(
        self,
        best: list[Trial],
        n_models: int,
        stages: list[float],
        workers: Workers,
        verbose: int,
    ) -> list[Member]:
        """Train as many winners as time allows. If there are too few, some repeat."""
        affordable = self.deadline.seconds_left / _LEAST_GAIN / best[0].seconds
        winners = (best * n_models)[: int(np.clip(affordable, 1, n_models))]
        members: list[Member] = []
        with progress_bar(
            (lambda _: "training the winners") if verbose else None
        ) as show:
            while len(members) < len(winners) and not self.deadline.passed:
                waiting = list(enumerate(winners))[len(members) :]
                wave = waiting[: workers.size]
                seconds = self.deadline.seconds_left * len(wave) / len(waiting)
                tasks = [(number, trial.candidate, seconds) for number, trial in wave]
                for (_, trial), (weights, epochs) in zip(
                    wave, workers.map(self, tasks), strict=True
                ):
                    # The search's network stands if this one diverged or had no time.
                    enough = epochs >= min(
                        self.epochs, sum(stages[: len(trial.losses)])
                    )
                    sound = enough and np.isfinite(weights[0]).all()
                    members.append((trial.candidate, weights if sound else trial.model))
                show(len(members) / len(winners), 0.0)
        return members or [(best[0].candidate, best[0].model)]
