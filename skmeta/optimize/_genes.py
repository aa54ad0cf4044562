"""Crossover of rows of genes, and the coding of real numbers as bits."""

import numpy as np

from skmeta._utils.arrays import Booleans, Floats, Integers
from skmeta.optimize._problem import Problem

CROSSOVERS = ("one_point", "two_point", "uniform", "blend")

_BLEND_MARGIN = 0.5  # At this margin children are as spread out as their parents.
_CODE = np.dtype(">u2")  # Sixteen bits, the most significant first.
_LARGEST_CODE = 2**16 - 1


def cross_pairs(genes: np.ndarray, method: str, rate: float, problem: Problem) -> None:
    """Cross rows 0 and 1, 2 and 3 and so on, in place. An odd last row is kept."""
    first = 2 * np.flatnonzero(problem.rng.random(len(genes) // 2) < rate)
    mothers, fathers = genes[first], genes[first + 1]
    n_pairs, n_genes = mothers.shape
    if method == "blend":
        draws = problem.quick_uniform(n_pairs, n_genes)
        shift = ((1 + 2 * _BLEND_MARGIN) * draws - _BLEND_MARGIN) * (fathers - mothers)
        genes[first], genes[first + 1] = mothers + shift, fathers - shift
        return

    if method == "uniform":
        swapped = problem.quick_uniform(n_pairs, n_genes) < 0.5
    else:
        n_cuts = 1 if method == "one_point" else 2
        swapped = swapped_by(
            problem.rng.integers(n_genes + 1, size=(n_pairs, n_cuts)), n_genes
        )
    genes[first] = np.where(swapped, fathers, mothers)
    genes[first + 1] = np.where(swapped, mothers, fathers)


def swapped_by(cuts: Integers, n_genes: int) -> Booleans:
    """Mark the genes behind an odd number of a row's cuts: the tail, or the middle."""
    return np.logical_xor.reduce(np.arange(n_genes) >= cuts[..., np.newaxis], axis=1)


def to_gray_code(shares: Floats) -> Booleans:
    """Write each number of [0, 1] as 16 bits, of which neighbours differ in one."""
    codes = np.rint(shares * _LARGEST_CODE).astype(np.uint16)
    gray = (codes ^ (codes >> 1)).astype(_CODE)
    return np.unpackbits(gray.view(np.uint8), axis=1).view(bool)


def from_gray_code(bits: Booleans) -> Floats:
    """Undo `to_gray_code`."""
    codes = np.packbits(bits, axis=1).view(_CODE).astype(np.uint16)
    for shift in (1, 2, 4, 8):
        codes ^= codes >> shift
    return codes / _LARGEST_CODE
