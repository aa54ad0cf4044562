"""The one way in which estimators hold rows out for validation."""

import copy
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv
from sklearn.utils import column_or_1d

from skmeta._utils.arrays import Integers

NOTHING_TO_HOLD_OUT = (
    "No rows can be held out for validation: that takes a class with at least two "
    "different rows or groups, of a weight above zero."
)


def hold_out(
    X: Any,
    labels: Integers,
    groups: Any,
    *,
    rows: Integers,
    cv: Any,
    fraction: float,
    most: float,
    seed: int,
    identities: Integers | None = None,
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
    rows : ndarray of int
        The rows to split; others are in neither part.
    cv : int, splitter, iterable of splits or None
        A splitter or iterable gives its first split. An integer k holds out 1/k.
    fraction : float
        The share to hold out when ``cv`` is None.
    most : float
        About the most rows to hold out when ``cv`` is None.
    seed : int
        Seeds the choice, unless ``cv`` has a seed of its own.
    identities : ndarray of shape (n_samples,), default=None
        Numbers that are equal for equal rows. Unless ``groups`` or a splitter decides,
        the split goes by them, which keeps copies together and ignores row order.

    Returns
    -------
    training, validation : ndarray of int
        Row numbers. Nothing is held out if no class has two rows, which is an error
        if ``groups`` or ``cv`` is given.
    """
    units = np.arange(len(labels)) if groups is None else number_groups(groups)
    if cv is None or isinstance(cv, Integral):
        if groups is None and identities is not None:
            units = identities
        if cv is not None and int(cv) < 2:
            raise ValueError(f"An integer cv must be at least 2. Got {cv}.")
        share = min(fraction, most / len(rows)) if cv is None else 1 / int(cv)
        rng = np.random.default_rng(seed)
        held = _choose_units(labels[rows], units[rows], share, rng)[units[rows]]
        training, validation = rows[~held], rows[held]
    else:
        splitter = seeded_splitter(cv, seed)
        splits = splitter.split(X, labels, None if groups is None else units)
        split: Any = next(iter(splits), (rows, []))
        everyone = np.arange(len(labels))
        training, validation = (np.intersect1d(everyone[part], rows) for part in split)
        if np.isin(units[validation], units[training]).any():
            raise ValueError(
                "cv puts the same rows or groups in both the training and the "
                "validation part. With groups, use a splitter that honours them, such "
                "as StratifiedGroupKFold, or leave cv as None."
            )

    if len(np.unique(labels[training])) < len(np.unique(labels[rows])):
        raise ValueError(
            "The validation split leaves a class with no training rows. Use a "
            "stratified cv, or smaller groups."
        )
    if len(validation) == 0 and (groups is not None or cv is not None):
        raise ValueError(NOTHING_TO_HOLD_OUT)
    return training, validation


def seeded_splitter(cv: Any, seed: int) -> Any:
    """Return a splitter of our own, with the seed if it takes one and has none."""
    splitter = copy.deepcopy(check_cv(cv))
    if getattr(splitter, "random_state", 0) is None:
        splitter.random_state = seed
    return splitter


def number_groups(groups: Any) -> Integers:
    """Return checked groups as numbers."""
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
    for stratum in rarity:
        members = np.flatnonzero(strata == stratum)
        if len(members) < 2:
            continue
        count = min(max(1, round(share * len(members))), len(members) - 1)
        held[rng.choice(members, count, replace=False)] = True
    # A unit with rows of several classes may have taken the last of one.
    for label in np.setdiff1d(labels, labels[~held[units]]):
        held[units[labels == label][0]] = False
    return held
