"""Evolving gradient-trained networks on a metric, without overfitting it."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

from skmeta._utils.arrays import Floats, Integers
from skmeta.metrics._population import DecisionMetric, RankingMetric
from skmeta.neural_network._metric import TeamScorer, rescale, rescale_logit
from skmeta.neural_network._training import Graduates, Trainer
from skmeta.optimize import CMAES, Problem
from skmeta.optimize._run import Run

# A metric is far easier to overfit than a smooth loss. All weights evolve on it
# only if there are few, and the rarest class has this many rows for each.
_MOST_WEIGHTS_TO_EVOLVE, _ROWS_PER_WEIGHT = 500, 15
_EVALS_PER_WEIGHT, _EVALS_PER_THRESHOLD = 100, 100
_WEIGHT_SPREAD, _THRESHOLD_SPREAD, _LARGEST_SHIFT = 0.05, 3.0, 20.0
# A network is too sure of the rows that it trained on, so the others count for more.
_HELD_OUT_SHARE = 0.75
# A threshold is scored at these offsets, so that no lucky gap between rows can win.
_OFFSETS = 0.5 * ndtri(np.linspace(0, 1, 11)[1:-1])


def refine(
    trainer: Trainer, graduates: Graduates, max_evals: int | None
) -> tuple[Floats, Run]:
    """Evolve a trained team on the metric: every weight, or just its thresholds."""
    data, team = trainer.data, graduates.team
    rows = data.training
    if not trainer.early_stopping:
        rows = np.r_[rows, data.validation]
    if len(trainer.network.widths) == 2:
        team = team.mean(axis=0, keepdims=True)  # Linear models average to one.
    n_rows = _rarest_count(data.dataset.targets[rows, 0])
    if team.size > min(_MOST_WEIGHTS_TO_EVOLVE, n_rows / _ROWS_PER_WEIGHT):
        return _evolve_thresholds(trainer, team, graduates.unrefitted, rows, max_evals)

    # Output biases range widely, since nearby weights may all decide alike.
    spreads = np.full(team.shape, _WEIGHT_SPREAD)
    spreads[:, -trainer.network.widths[-1] :] = _THRESHOLD_SPREAD
    budget = max(3000, _EVALS_PER_WEIGHT * team.size)
    search = _search_near(
        team.ravel(), spreads.ravel(), trainer.box, budget, max_evals, trainer.seed
    )
    return trainer.evolve(*search, rows, len(team))


def _evolve_thresholds(
    trainer: Trainer,
    team: Floats,
    unrefitted: Floats,
    rows: Integers,
    max_evals: int | None,
) -> tuple[Floats, Run]:
    assert trainer.scorer_on is not None
    network, data = trainer.network, trainer.data
    scorer = trainer.scorer_on(rows)
    targets = data.dataset.targets[:, 0]
    # Held-out rows that lack a class say nothing about its threshold.
    can_judge = len(data.validation) and (
        targets.dtype.kind == "f"
        or np.isin(targets[rows], targets[data.validation]).all()
    )
    held_out = (
        trainer.scorer_on(data.validation)
        if can_judge or trainer.early_stopping
        else None
    )
    n_outputs, metric = network.widths[-1], scorer.metric
    search = _search_near(
        np.zeros(n_outputs),
        np.full(n_outputs, _THRESHOLD_SPREAD),
        (-_LARGEST_SHIFT, _LARGEST_SHIFT),
        # No threshold changes a ranking.
        1 if isinstance(metric, RankingMetric) else _EVALS_PER_THRESHOLD * n_outputs,
        max_evals,
        trainer.seed,
    )
    score = _smoothed(scorer, team)
    judge = score if held_out is None else _smoothed(held_out, unrefitted)

    def guarded_loss(shifts: Floats) -> Floats:
        own = score(shifts)
        honest = judge(shifts) if held_out else own
        # A scorer may be undefined on so few rows.
        return -(own + _HELD_OUT_SHARE * np.nan_to_num(honest - own))

    run = trainer.session.run(
        *search,
        guarded_loss,
        lambda run: trainer.model_of(rescale(network, team, 1, run.point)),
        validate=(lambda shifts: -judge(shifts)) if trainer.early_stopping else None,
        n_workers=trainer.threads.size,
    )
    scorer.failures.report_failures(run.n_failed, run.n_evals, "scoring")
    team = rescale(network, team, 1, run.point)
    if isinstance(metric, RankingMetric) and metric.rates is not None:
        cuts = [scorer.threshold(team)]
        # The held-out rows overrule the others if they differ by more than chance.
        cuts += [held_out.threshold(unrefitted, slack=1)] if held_out else []
        strictest = max(cuts) if metric.positive else min(cuts)
        team = rescale_logit(network, team, 1, -strictest)

    # What is reported is the model's true score, not the guarded one.
    run.value = -scorer(team[np.newaxis])[0]
    if trainer.early_stopping and held_out:
        run.validation_value = -held_out(team[np.newaxis])[0]
        n_failed = int(np.isnan(run.validation_value))
        held_out.failures.report_failures(n_failed, 1, "scoring on the held-out rows")
    return team, run


def _smoothed(scorer: TeamScorer, team: Floats) -> Callable[[Floats], Floats]:
    """Return the score under shifts of the biases, averaged nearby if that is cheap."""
    score = scorer.shifted(team)
    if not isinstance(scorer.metric, DecisionMetric):
        return score

    def averaged(shifts: Floats) -> Floats:
        each_output = np.tile(_OFFSETS, (shifts.shape[1], 1))
        offsets = np.random.default_rng(0).permuted(each_output, axis=1).T
        return np.mean([score(shifts + offset) for offset in offsets], axis=0)

    return averaged


def _search_near(
    x0: Floats,
    spread: Floats,
    box: tuple[float, float],
    budget: int,
    max_evals: int | None,
    seed: tuple[int, int],
) -> tuple[CMAES, Problem]:
    return CMAES(20, separable=len(x0) > 60, mirrored=True), Problem(
        np.full_like(x0, box[0]),
        np.full_like(x0, box[1]),
        min(budget, max_evals or budget),
        seed=seed,
        init_bounds=(x0 - spread, x0 + spread),
        x0=x0,
    )


def _rarest_count(targets: np.ndarray) -> int:
    """Return the rows of the rarest class, or all rows if the targets are numbers."""
    if targets.dtype.kind == "f":
        return len(targets)
    return np.unique(targets, return_counts=True)[1].min()
