"""The front of loss against size."""

from collections.abc import Iterable
from typing import Protocol, TypeVar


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
