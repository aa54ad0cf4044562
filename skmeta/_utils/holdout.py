"""The one way in which estimators hold rows out for validation."""

import copy
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv
from sklearn.utils import column_or_1d

from skmeta._utils.arrays import Integers


def hold_out(
    X: Any, labels: Integers, groups: Any, *, cv: Any, fraction: float, seed: int
) -> tuple[Integers, Integers]:
    """Split rows into a training and a validation part, never dividing a group.

    Parameters
    ----------
    X : array-like
        The data, which only a splitter may look at.
    labels : ndarray of shape (n_samples,)
        Class numbers, to stratify by.
    groups : array-like of shape (n_samples,) or None
        Rows that must stay together.
    cv : int, splitter, iterable of splits or None
        A splitter or iterable gives its first split. An integer k holds out 1/k.
    fraction : float
        The share to hold out when ``cv`` is None.
    seed : int
        Seeds the choice, unless ``cv`` has a seed of its own.

    Returns
    -------
    training, validation : ndarray of int
        Row numbers.
    """
    rows = np.arange(len(labels))
    units = rows if groups is None else _number_groups(groups)
    if cv is None or isinstance(cv, Integral):
        share = fraction if cv is None else 1 / int(cv)
        held = _choose_units(labels, units, share, np.random.default_rng(seed))[units]
        training, validation = rows[~held], rows[held]
    else:
        splitter = copy.deepcopy(check_cv(cv))
        if getattr(splitter, "random_state", 0) is None:
            splitter.random_state = seed
        splits = splitter.split(X, labels, None if groups is None else units)
        split: Any = next(iter(splits), ([], []))
        training, validation = (rows[part] for part in split)
        if np.isin(units[validation], units[training]).any():
            raise ValueError(
                "cv puts the same rows or groups in both the training and the "
                "validation part. With groups, use a splitter that honours them, such "
                "as StratifiedGroupKFold, or leave cv as None."
            )

    if len(validation) == 0:
        raise ValueError(
            "No rows can be held out for validation: that takes a class with at least "
            "two rows or groups, or a cv that yields a split."
        )
    if len(np.unique(labels[training])) < len(np.unique(labels)):
        raise ValueError(
            "The validation split leaves a class with no training rows. Use a "
            "stratified cv, or smaller groups."
        )
    return training, validation


def _number_groups(groups: Any) -> Integers:
    groups = column_or_1d(groups, input_name="groups")
    try:
        names, numbers = np.unique(groups, return_inverse=True)
        complete = np.all(names == names)  # Only NaN differs from itself.
    except TypeError:
        complete = np.False_
    if not complete:
        raise ValueError("groups must be labels of one type, with none missing.")
    return numbers


def _choose_units(
    labels: Integers, units: Integers, share: float, rng: np.random.Generator
) -> np.ndarray:
    """Mark a share of each class's units (groups or rows), but never all of them."""
    # A group counts towards its rarest class, which has the most to lose.
    rarity = np.argsort(np.argsort(np.bincount(labels), kind="stable"))
    strata = np.full(units.max() + 1, len(rarity))
    np.minimum.at(strata, units, rarity[labels])

    held = np.zeros(len(strata), dtype=bool)
    for stratum in np.unique(strata):
        members = np.flatnonzero(strata == stratum)
        count = min(max(1, round(share * len(members))), len(members) - 1)
        held[rng.choice(members, count, replace=False)] = True
    return held
