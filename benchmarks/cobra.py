"""COBRA beside each of its components alone."""

from benchmarks._cec import NAMES, errors, ours, ranked_rows
from benchmarks._report import table


def run(_folder):
    """Return the table."""
    names = ["cobra", "pso", "wps", "ffa", "csa", "ba", "fss"]
    results = errors({f"`{n}`": ours(n) for n in names}, NAMES, n_dims=10, n_runs=11)
    return table(ranked_rows(results, [f"F{k} {name}" for k, name in NAMES.items()]))
