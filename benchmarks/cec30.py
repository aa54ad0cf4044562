"""The paper's ten CEC 2013 functions in 30 dimensions."""

from benchmarks._published import compare


def run(_folder):
    """Return the table."""
    return compare(n_dims=30, n_runs=11)
