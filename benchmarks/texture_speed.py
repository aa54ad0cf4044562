"""The time that TunedMaskTextureTransformer takes, beside LBP."""

import numpy as np
from joblib import Parallel, delayed

from benchmarks._data import load_arrays
from benchmarks._report import best_seconds, table, versions
from benchmarks._textures import colour_sets, cut, grey_sets, lbp
from skmeta import TunedMaskTextureTransformer


def _lbp_seconds(X):
    """Return the time on two cores, by threads or by processes that are running."""
    tasks = [delayed(lbp)(part) for part in np.array_split(X, 8)]
    teams = (Parallel(2, backend) for backend in ("threading", "loky"))
    return min(best_seconds(team, tasks) for team in teams)


def _row(name, X, y):
    peer, row = _lbp_seconds(X), {"Seconds (speed-up)": name}
    row |= {"Images": " x ".join(map(str, X.shape)), "LBP, 2 jobs": f"{peer:.3f}"}
    for n_jobs in (2, 1):
        model = TunedMaskTextureTransformer(n_jobs=n_jobs, random_state=0)
        for call, args in (("fit_transform", (X, y)), ("transform", (X,))):
            seconds = best_seconds(getattr(model, call), *args)
            row[f"`{call}`, {n_jobs}"] = f"{seconds:.3f} ({peer / seconds:.1f}x)"
    return row


def run(folder):
    """Return the table."""
    sets, fashion = grey_sets(folder), load_arrays("fashion10k", folder)
    album = load_arrays("brodatz", folder)
    sets |= {
        "EuroSAT, colour": colour_sets(folder)["EuroSAT, colour"],
        "Fashion-MNIST": (fashion["X"], fashion["y"]),
        "Large tiles": (cut(album["X"], 128), album["y"].repeat(4)),
        "A few tiles": tuple(array[:96] for array in sets["Brodatz"]),
    }
    rows = [_row(name, X, y) for name, (X, y) in sets.items()]
    return f"{table(rows)}\n\n{versions('scikit-image', 'numba')}"
