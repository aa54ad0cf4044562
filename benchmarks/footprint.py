"""Start-up time and peak memory, each in a new process."""

import os
import subprocess
import sys
import tempfile
from itertools import product

from benchmarks._report import best_seconds, seconds, table

TINY_FIT = """
from sklearn.datasets import load_iris
from {module} import {name}
X, y = load_iris(return_X_y=True)
{name}(random_state=0).fit(X, y).predict(X)
"""
OURS = TINY_FIT.format(module="skmeta", name="MetaheuristicMLPClassifier")
THEIRS = TINY_FIT.format(module="sklearn.neural_network", name="MLPClassifier")

# Linux only. The small fit loads the kernels, whose size does not depend on the data.
LARGE_FIT = """
import numpy as np
import psutil
from skmeta import MetaheuristicMLPClassifier
X = np.random.default_rng(0).standard_normal((1_000_000, 20), dtype="{dtype}")
y = (X[:, 0] > 0).astype(int)
MetaheuristicMLPClassifier(optimizer="{optimizer}", max_evals=300).fit(X[:100], y[:100])
before = psutil.Process().memory_info().rss
MetaheuristicMLPClassifier(optimizer="{optimizer}", max_evals=600, n_jobs=2).fit(X, y)
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print((int(peak.split()[1]) * 1024 - before) / X.nbytes)
"""


def run(_folder):
    """Return the table."""
    with tempfile.TemporaryDirectory() as empty_cache:

        def python(code):
            return subprocess.check_output(
                [sys.executable, "-W", "ignore", "-c", code],
                env=os.environ | {"NUMBA_CACHE_DIR": empty_cache},
            )

        times = {
            "First import, fit and prediction on iris": seconds(python, OURS),
            "The same in a later process": best_seconds(python, OURS, spend=6),
            "The same with `MLPClassifier`": best_seconds(python, THEIRS, spend=6),
        }
        results = {label: f"{duration:.2f} s" for label, duration in times.items()}
        for optimizer, dtype in product(["memetic", "de_pso"], ["float64", "float32"]):
            ratio = float(python(LARGE_FIT.format(optimizer=optimizer, dtype=dtype)))
            label = f"Peak memory added by `{optimizer}` on 1,000,000 x 20 {dtype}"
            results[label] = f"{ratio:.2f} x the data"
    return table([{"": label, "Result": value} for label, value in results.items()])
