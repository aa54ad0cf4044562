"""The front of loss against size."""

import bisect
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Protocol, TypeVar

from sklearn.utils import check_scalar


class Measured(Protocol):
    """Anything that has a size and a loss."""

    @property
    def size(self) -> int:
        """Smaller is better."""

    @property
    def loss(self) -> float:
        """Lower is better."""


Entry = TypeVar("Entry", bound=Measured)


def size_front(entries: Iterable[Entry]) -> list[Entry]:
    """Return the entries that beat every smaller one, smallest first."""
    front: list[Entry] = []
    for entry in sorted(entries, key=lambda entry: (entry.size, entry.loss)):
        if not front or entry.loss < front[-1].loss:
            front.append(entry)
    return front


def largest_within(sizes: Sequence[int], limit: int, name: str) -> int:
    """Return the place on a front of the largest size that a named limit allows."""
    check_scalar(limit, name, Integral)
    if limit < sizes[0]:
        raise ValueError(
            f"{name} must be at least {sizes[0]}, the smallest size on the front. "
            f"Got {limit}."
        )
    return bisect.bisect_right(sizes, limit) - 1
