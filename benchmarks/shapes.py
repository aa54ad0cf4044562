"""Scoring a population, over many shapes of data and network."""

import itertools

import numpy as np
from scipy.stats import gmean

from benchmarks._losses import Case
from benchmarks._report import table, versions

# Rows, features, classes, and a population that keeps the peers' runs bearable.
SHAPES = [
    (200, 4, 3, 150),
    (5000, 60, 2, 150),
    (10_000, 16, 10, 150),
    (5000, 784, 10, 50),
    (1_000_000, 20, 2, 8),
]
LAYERS = [(15,), (100,), (24, 24)]


def run(_folder):
    """Return the table."""
    rng = np.random.default_rng(0)
    rows, ratios = [], []
    for shape, layers in itertools.product(SHAPES, LAYERS):
        n_rows, n_features, n_classes, n_candidates = shape
        X, y = rng.normal(size=(n_rows, n_features)), np.arange(n_rows) % n_classes
        case = Case(X, y, layers, n_candidates)
        ours, jax, numpy = case.time_skmeta(2), case.time_jax()[0], case.time_numpy()[0]
        ratios.append(min(jax, numpy) / ours)
        rows.append(
            {
                "Rows x features x classes": f"{n_rows:,} x {n_features} x {n_classes}",
                "Layers": layers,
                "skmeta, µs": f"{ours * 1e6:,.1f}",
                "JAX, µs": f"{jax * 1e6:,.1f}",
                "NumPy, µs": f"{numpy * 1e6:,.1f}",
                "Speed-up": f"{ratios[-1]:.2f}x",
            }
        )
    return (
        f"{table(rows)}\n\nGeometric mean {gmean(ratios):.2f}x, least "
        f"{min(ratios):.2f}x. {versions('numba', 'jax')}"
    )
