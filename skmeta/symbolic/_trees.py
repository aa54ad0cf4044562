"""Programs as nested nodes, for the few that people or encapsulation look at."""

from typing import NamedTuple

from skmeta._utils.arrays import Floats
from skmeta.symbolic._genes import CAPSULE, END, arity_of


class Node(NamedTuple):
    """A gene and its arguments."""

    gene: float
    children: tuple["Node", ...]

    def genes(self) -> list[float]:
        """Return the tree in postfix order."""
        return [*(gene for child in self.children for gene in child.genes()), self.gene]


def read_terms(program: Floats) -> list[Node]:
    """Return a program's trees, with capsules opened."""
    stack: list[Node] = []
    for gene in program[(program != END) & (program != END + CAPSULE)].tolist():
        first = len(stack) - arity_of.py_func(gene)  # type: ignore[attr-defined]
        stack[first:] = [Node(gene, tuple(stack[first:]))]
    return stack
