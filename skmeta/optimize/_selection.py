"""Ways to choose as many parents as there are members; lower values are better."""

import numpy as np

from skmeta._utils.arrays import Floats, Integers
from skmeta.optimize._population import relative_values


def _roulette(copies: Floats, rng: np.random.Generator) -> Integers:
    return rng.choice(len(copies), len(copies), p=copies / copies.sum())


def _stochastic_remainder(copies: Floats, rng: np.random.Generator) -> Integers:
    fractions, wholes = np.modf(copies)
    certain = np.repeat(np.arange(len(copies)), wholes.astype(int))
    if len(certain) == len(copies):
        return certain
    n_left, chances = len(copies) - len(certain), fractions / fractions.sum()
    return np.r_[certain, rng.choice(len(copies), n_left, replace=False, p=chances)]


def _stochastic_universal(copies: Floats, rng: np.random.Generator) -> Integers:
    pointers = rng.random() + np.arange(len(copies))
    return np.searchsorted(np.cumsum(copies)[:-1], pointers, side="right")


_PROPORTIONATE = {
    "roulette": _roulette,
    "stochastic_remainder": _stochastic_remainder,
    "stochastic_universal": _stochastic_universal,
}
SELECTIONS = (*_PROPORTIONATE, "ranking", "tournament", "steady_state")


def select(
    method: str,
    values: Floats,
    rng: np.random.Generator,
    *,
    tournament_size: int = 2,
    pressure: float = 1.5,
) -> Integers:
    """Return ``len(values)`` parents' numbers in random order."""
    if method == "tournament":
        parents = _tournament(values, rng, min(tournament_size, len(values)))
    elif method in _PROPORTIONATE:
        parents = _PROPORTIONATE[method](copies_by_value(values), rng)
    else:
        parents = _stochastic_universal(copies_by_rank(values, pressure), rng)
    return rng.permutation(parents)


def copies_by_value(values: Floats) -> Floats:
    """Return expected copies in proportion to each member's lead over the worst."""
    fitness = 1 - relative_values(values)
    return fitness / fitness.mean() if fitness.any() else np.ones(len(values))


def copies_by_rank(values: Floats, pressure: float) -> Floats:
    """Return expected copies that fall evenly with rank; ties share their mean."""
    ordered = np.sort(values)
    first, stop = ordered.searchsorted(values), ordered.searchsorted(values, "right")
    ranks = (first + stop - 1) / 2
    return pressure - 2 * (pressure - 1) * ranks / (len(values) - 1)


def _tournament(values: Floats, rng: np.random.Generator, size: int) -> Integers:
    """Shuffle members into groups and take each one's best, until there are enough."""
    n = len(values)
    n_groups = n // size
    shuffles = [rng.permutation(n)[: n_groups * size] for _ in range(-(-n // n_groups))]
    groups = np.concatenate(shuffles).reshape(-1, size)[:n]
    return groups[np.arange(n), values[groups].argmin(axis=1)]
