"""Deciding whether flipped images may be trained on."""

import numpy as np

from skmeta._search import ParameterSpace, Trials, Workers, extremes
from skmeta.cnn._space import FLIPS, START
from skmeta.cnn._tuning import TrialTrainer

# A harmless flip slows a short trial down a little, and pays well in a long training.
# So it may add this share to the least log-loss, but take no more from what was learnt.
_ALLOWANCE = 0.22
# Networks that have removed less of the loss than this cannot tell what harms them.
_LEAST_LEARNT = 0.05


def allowed_flips(space: ParameterSpace) -> list[str]:
    """Return the kinds of flips in a space, the mildest first."""
    return [kind for kind in FLIPS if kind in extremes(space.dimensions["flips"])]


def settle_flips(
    space: ParameterSpace, trials: Trials, trainer: TrialTrainer, workers: Workers
) -> ParameterSpace:
    """Try the starting settings with each kind, and fix the strongest harmless one."""
    spaces = [space.fixing(flips=kind) for kind in allowed_flips(space)]
    pilots = trials.finish([narrowed.point_near(START) for narrowed in spaces])
    furthest = max(pilot.n_stages for pilot in pilots)
    fit = [pilot for pilot in pilots if pilot.n_stages == furthest > 0]
    chosen = pilots[0]
    if fit:
        members = [(pilot.candidate, pilot.model) for pilot in fit]
        losses = np.array(workers.map(trainer.log_loss, members))
        learnt = max(0, trainer.judge.chance - losses.min())
        harmless = losses <= losses.min() + _ALLOWANCE * min(losses.min(), learnt)
        can_tell = learnt > _LEAST_LEARNT * trainer.judge.chance
        chosen = fit[np.flatnonzero(harmless)[-1] if can_tell else 0]
    trials.admit(chosen)
    return spaces[pilots.index(chosen)]
