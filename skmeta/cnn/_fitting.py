"""The course of a fit, once its input has been checked."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import effective_n_jobs

from skmeta._search import (
    Deadline,
    ParameterSpace,
    Session,
    TrialCache,
    Trials,
    Workers,
    stage_lengths,
)
from skmeta._utils.memory import require_memory
from skmeta.cnn._ensemble import Designer, Member
from skmeta.cnn._examples import Data, Examples
from skmeta.cnn._flips import allowed_flips, settle_flips
from skmeta.cnn._judge import Judge
from skmeta.cnn._space import LENET_5, START
from skmeta.cnn._tuning import FinalTrainer, TrialTrainer
from skmeta.cnn._weight_search import LastLayerSearch, WeightSearch
from skmeta.optimize import Optimizer
from skmeta.optimize._function import UserFunction
from skmeta.optimize._run import Run, check_memory

_SEARCH_SHARE = 0.4  # Of max_time; the rest is for the final training.
_N_STAGES = 3
# What "auto" shows a finished candidate and a winner, and the limits in epochs.
_TRIAL_IMAGES, _MOST_TRIAL_EPOCHS = 27_000, 27
_FINAL_IMAGES, _FINAL_EPOCHS = 300_000, (10, 120)
_AUTO_EVALS = {"hyperparameters": 48, "all": 840, "last": 20_000}
_WEIGHT_SEARCH_IMAGES = 1024
_COPIES_OF_WEIGHTS = 12  # Adam's state, before and after a call, and temporaries.


@dataclass
class Fit:
    """One fit of a `GWOTunedCNNClassifier`.

    Attributes
    ----------
    settings : estimator
        Holds the parameters.
    judge_of : callable
        Makes the `Judge` for some examples.
    """

    settings: Any
    session: Session
    optimizer: Optimizer
    data: Data
    space: ParameterSpace
    designer: Designer
    judge_of: Callable[[Examples], Judge]
    seed: int

    def search_hyperparameters(self, groups: Any, cache: TrialCache) -> dict[str, Any]:
        """Race candidates, train the winners, and return the fitted attributes."""
        settings = self.settings
        max_evals = self._max_evals("hyperparameters", len(self.space.dimensions))
        self._check_largest_network()
        trainer, final = self.trainers(groups)
        start = self.space.point_near(START)
        trainer.judge.check_classes(lambda: trainer.untrained(start))
        with self.workers([trainer.deadline, final.deadline]) as workers:
            trials = Trials(
                cache.wrap(trainer, lambda: trainer.ingredients(start)),
                len(trainer.stages),
                workers.map,
                lambda: not trainer.deadline.passed,
                n_kept=settings.n_models,
            )
            run = self._race(trials, trainer, workers, max_evals)
            trials.report_failures()
            members = _as_found(trials)
            if final.epochs and not self.session.stopped:
                members = final.members(
                    trials.best,
                    settings.n_models,
                    trainer.stages,
                    workers,
                    settings.verbose,
                )
        return {
            **_model_attributes(members),
            **self.session.record(run),
            "_signatures": self.designer.signatures(members),
            "best_score_": -trials.best[0].loss,
            "best_index_": trials.all.index(trials.best[0]),
            "cv_results_": _results(trials, trainer.stages),
        }

    def trainers(self, groups: Any) -> tuple[TrialTrainer, FinalTrainer]:
        """Hold out images, and return the trainers of candidates and of winners."""
        settings, data, seed = self.settings, self.data, self.seed
        rows, held = data.split(groups, settings.cv, settings.validation_fraction, seed)
        training, everything = data.part(rows), data.part()
        judge = self.judge_of(data.part(held, for_scorer=settings.scoring is not None))
        stages, final_epochs = self._epochs(len(training.rows), len(everything.rows))
        early, late = map(self.session.deadline, (self._search_share, 1.0))
        return (
            TrialTrainer(self.designer, training, judge, stages, seed, early),
            FinalTrainer(self.designer, everything, final_epochs, seed, late),
        )

    def workers(self, deadlines: list[Deadline]) -> Workers:
        """Return the team that trains networks."""
        settings = self.settings
        runs_users_code = settings.build_model or callable(settings.scoring)
        unset = settings.n_jobs is None and effective_n_jobs(None) == 1
        if unset and not runs_users_code:
            # Keras takes every core anyway, and a second network fills its pauses.
            return Workers(2, "threads", deadlines)
        return Workers(settings.n_jobs, "processes", deadlines)

    def search_weights(self) -> dict[str, Any]:
        """Search a fixed network's weights, and return the fitted attributes."""
        layers, rng = self.settings.search_layers, np.random.default_rng(self.seed)
        everything = self.data.part(for_scorer=self.settings.scoring is not None)
        judge = self.judge_of(everything.sample(_WEIGHT_SEARCH_IMAGES, rng))
        given = self.settings.search_space or {}
        params = self.space.nearest(START | LENET_5)
        params |= {name: size for name, size in LENET_5.items() if name not in given}
        self._check_largest_network()
        search = (
            LastLayerSearch(self.designer, params, judge, self.seed)
            if layers == "last"
            else WeightSearch(self.designer, params, judge)
        )
        objective = UserFunction(search, vectorized=True, parallel=None)
        problem = search.problem(self._max_evals(layers, search.n_dims), self.seed)
        run = self.session.run(
            self.optimizer,
            problem,
            objective,
            lambda run: _model_attributes([search.member(run.point)]),
        )
        objective.report_failures(run.n_failed, run.n_evals, "scoring")
        return _model_attributes([search.member(run.point)]) | self.session.record(run)

    def _race(
        self, trials: Trials, trainer: TrialTrainer, workers: Workers, max_evals: int
    ) -> Run:
        settings, space = self.settings, self.space
        first = START if settings.informed_start else None
        n_pilots = len(allowed_flips(space))
        if first and 1 < n_pilots <= max_evals:
            space = settle_flips(space, trials, trainer, workers)
            # The run counts the chosen one, as its first candidate.
            self.session.n_evals += n_pilots - 1

        def stop_if_flawless(run: Run) -> None:
            # A log-loss cannot fall below zero, so no candidate can gain more than tol.
            may_stop = settings.max_evals == "auto" and settings.scoring is None
            if may_stop and run.value < settings.tol and run.stop_reason is None:
                run.stop_reason = "converged"

        return self.session.run(
            self.optimizer,
            space.problem(max_evals - self.session.n_evals, self.seed, first),
            lambda points: trials(space.decode(points)),
            lambda _: _model_attributes(_as_found(trials)),
            until=self._search_share,
            watch=stop_if_flawless,
            n_workers=workers.size,
            memo=space.memo(),
        )

    @property
    def _search_share(self) -> float:
        return _SEARCH_SHARE if self.settings.final_epochs else 1.0

    def _max_evals(self, kind: str, n_dims: int) -> int:
        given = self.settings.max_evals
        max_evals = _AUTO_EVALS[kind] if given == "auto" else given
        check_memory(self.optimizer, n_dims, max_evals)
        return max_evals

    def _epochs(self, n_training: int, n_all: int) -> tuple[list[float], float]:
        """Return the epochs of each stage of a trial, and of the final training."""
        epochs, final = self.settings.epochs, self.settings.final_epochs
        if epochs == "auto":
            epochs = min(_TRIAL_IMAGES / n_training, _MOST_TRIAL_EPOCHS)
        if final == "auto":
            final = float(np.clip(_FINAL_IMAGES / n_all, *_FINAL_EPOCHS))
        ninths = stage_lengths(9, _N_STAGES if self.settings.racing else 1)
        return [epochs * (count / 9) for count in ninths], final

    def _check_largest_network(self) -> None:
        if self.designer.build_model is None:
            largest = dict.fromkeys(LENET_5, math.inf) | {
                f"conv{k}_kernel": 1 for k in (1, 2)
            }
            n_weights = self.designer(self.space.nearest(START | largest)).n_weights
            require_memory(
                4.0 * _COPIES_OF_WEIGHTS * n_weights,
                f"Training a network of {n_weights:,} weights",
                "Use a smaller image_size, or fewer filters and units.",
            )


def _as_found(trials: Trials) -> list[Member]:
    return [(trial.candidate, trial.model) for trial in trials.best]


def _model_attributes(members: list[Member]) -> dict[str, Any]:
    best_params = dict(members[0][0]) if members else {}
    return {"_members": members, "n_models_": len(members), "best_params_": best_params}


def _results(trials: Trials, stages: list[float]) -> dict[str, Any]:
    keys = [trials.rank_key(trial) for trial in trials.all]
    ordered, candidates = sorted(keys), [trial.candidate for trial in trials.all]
    return {
        "params": candidates,
        **{f"param_{name}": [c[name] for c in candidates] for name in candidates[0]},
        "mean_test_score": np.array([-trial.loss for trial in trials.all]),
        "rank_test_score": np.array([ordered.index(key) + 1 for key in keys]),
        "epochs": np.array([sum(stages[: len(t.losses)]) for t in trials.all]),
        "mean_fit_time": np.array([trial.seconds for trial in trials.all]),
        "error": [trial.error for trial in trials.all],
    }
