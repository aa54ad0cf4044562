"""The two experiments of Ye, Hou, Zhang and Yang (2018), on EuroSAT."""

import time

import numpy as np
from scipy import ndimage
from sklearn.metrics import balanced_accuracy_score

from benchmarks._data import load_arrays
from benchmarks._report import best_seconds, table
from benchmarks._textures import LUMA
from skmeta import TunedMaskTextureTransformer
from skmeta.texture._pixel_fitting import spread_weighted_thresholds

N_RUNS, N_TRAINING = 10, 15
# Each with the paper's mean recognition rates.
METHODS = {
    "BA": ({"optimizer": "ba"}, (92.5, 97.5)),
    "GA": ({"optimizer": "ga"}, (77.5, 87.5)),
    "PSO": ({"optimizer": "pso"}, (90.0, 95.0)),
    "A random mask": ({"max_evals": 1}, ("", "")),
}


def _tasks(folder):
    data = load_arrays("eurosat", folder)
    X, fine = data["X"], data["class_names"][data["y"]]
    coarse = data["coarse_names"][data["y_coarse"]]
    land = coarse != "water"
    return {
        "Vegetation, buildings": (X[land], (coarse[land] == "buildings").astype(int)),
        "SeaLake, the rest": (X, (fine == "SeaLake").astype(int)),
    }


def _training_rows(y, seed):
    rng = np.random.default_rng(seed)
    members = (np.flatnonzero(y == label) for label in (0, 1))
    return np.concatenate([rng.choice(m, N_TRAINING, replace=False) for m in members])


def _one_run(params, X, y, seed):
    rows = _training_rows(y, seed)
    model = TunedMaskTextureTransformer.as_published(random_state=seed, **params)
    energies = model.fit(X[rows], y[rows]).transform(X)[:, 0]
    by_class = energies[rows].reshape(2, -1)
    order = by_class.mean(axis=1).argsort()
    means, deviations = by_class[order].mean(axis=1), by_class[order].std(axis=1)
    threshold = spread_weighted_thresholds(means, deviations)
    predicted = order[np.searchsorted(threshold, energies)]
    return balanced_accuracy_score(np.delete(y, rows), np.delete(predicted, rows))


def _convolved(images, mask):
    responses = ndimage.correlate(images, mask[np.newaxis])[:, 2:-2, 2:-2]
    return np.einsum("nij,nij->n", responses, responses) / (
        responses[0].size * np.sum(mask**2)
    )


def _speed(X, y, n_convolved):
    """Time a fit, and some of the 2,500 convolutions that it replaces."""
    model = TunedMaskTextureTransformer.as_published(random_state=0)
    ours, images = best_seconds(model.fit, X, y), X @ LUMA
    started = time.perf_counter()
    for _ in range(n_convolved):
        energies = _convolved(images, model.masks_[0])
    plain = (time.perf_counter() - started) * model.n_evals_ / n_convolved
    difference = np.abs(model.transform(X)[:, 0] / energies - 1).max()
    return {
        "Patches": len(y),
        "`fit`, s": f"{ours:.4f}",
        "SciPy convolutions, s": f"{plain:.1f} ({n_convolved:,} timed)",
        "Speed-up": f"{plain / ours:,.0f}x",
        "Largest relative difference": f"{difference:.0e}",
    }


def run(folder):
    """Return the tables."""
    tasks, rows = _tasks(folder), []
    for label, (params, reported) in METHODS.items():
        row = {"Balanced accuracy, %": label}
        for number, (name, task) in enumerate(tasks.items()):
            scores = [100 * _one_run(params, *task, seed) for seed in range(N_RUNS)]
            row[name] = f"{np.mean(scores):.1f} ± {np.std(scores, ddof=1):.1f}"
            row[f"The paper's experiment {number + 1}"] = reported[number]
        rows.append(row)
    X, y = tasks["SeaLake, the rest"]
    few = _training_rows(y, 0)
    return f"{table(rows)}\n\n{table([_speed(X[few], y[few], 2500), _speed(X, y, 20)])}"
