"""COBRA's Mamdani controller. The paper gives its form, but no rule or number."""

from typing import Any

import numpy as np

from skmeta._utils.arrays import Floats

_SHRINK, _HOLD, _GROW = range(3)
# The conclusions for low, middling and high overall success.
_FOR_THE_WINNER = [_GROW, _GROW, _HOLD]
_FOR_THE_OTHERS = [_HOLD, _SHRINK, _SHRINK]
_FOR_EVERYONE = [_GROW, _HOLD, _SHRINK]


def _terms(x: Any) -> Floats:
    """Return how low, middling and high an input of [0, 1] is: A1, A2 and A3."""
    return np.maximum(0, [1 - 2 * x, 1 - abs(2 * x - 1), 2 * x - 1])


def size_changes(
    standings: Floats, success: float, step: float, max_step: float
) -> Floats:
    """Infer how many members each component should gain.

    There are three rules for each component being the best, and three on overall
    success alone: 21 for six components.

    Parameters
    ----------
    standings : ndarray of shape (n_components,)
        The share of the other components that beat each one.
    success : float
        The share of recent generations that improved the overall best.
    step, max_step : float
        The peak and the far end of the triangles for growing and shrinking.

    Returns
    -------
    ndarray of shape (n_components,)
        The centroid of each output, unrounded.
    """
    own = np.eye(len(standings), dtype=bool)
    is_best = _terms(standings)[0]
    wins = np.where(own, is_best, 1 - is_best).min(axis=1)
    another_wins = np.where(own, 0, wins).max(axis=1)

    # AND is the minimum, and rules with one conclusion combine by the maximum.
    strengths = np.zeros((3, len(standings)))
    for premise, conclusions in [
        (wins, _FOR_THE_WINNER),
        (another_wins, _FOR_THE_OTHERS),
        (np.ones(1), _FOR_EVERYONE),
    ]:
        for level, term in zip(_terms(success), conclusions, strict=True):
            strengths[term] = np.maximum(strengths[term], np.minimum(premise, level))

    y = np.linspace(-max_step, max_step, 801)
    corners = [-max_step, -step, 0, step, max_step]
    triangles = np.array(
        [np.interp(y, corners[k : k + 3], [0, 1, 0]) for k in range(3)]
    )
    clipped = np.minimum(strengths[..., np.newaxis], triangles[:, np.newaxis])
    shapes = clipped.max(axis=0)
    return (shapes * y).sum(axis=1) / shapes.sum(axis=1)
