"""Evolved wavelets beside CDF 9/7, on unseen images of the same class."""

import numpy as np
from scipy.optimize import brentq

from benchmarks._data import load_arrays
from benchmarks._report import seconds, table
from skmeta import LiftingWaveletTransformer


def _one_class(images, seed):
    """Return the gain in decibels, the share of coefficients saved, and the seconds."""
    shuffled = np.random.default_rng(seed).permutation(images)
    training, test = shuffled[::2], shuffled[1::2]
    ours = LiftingWaveletTransformer(n_jobs=2, random_state=seed)
    elapsed, keep = seconds(ours.fit, training), ours.keep
    classic = LiftingWaveletTransformer(evolve=False).fit(training).score(test)
    gain = ours.score(test) - classic
    enough = brentq(
        lambda share: ours.set_params(keep=share).score(test) - classic,
        keep / 8,
        4 * keep,
        xtol=1e-5,
    )
    return gain, 1 - enough / keep, elapsed


def run(folder):
    """Return the table."""
    brodatz, kth = load_arrays("brodatz", folder)["X"], load_arrays("kth_tips", folder)
    tiles = brodatz[:100:11].reshape(-1, 4, 64, 4, 64).swapaxes(2, 3)
    sets = {
        "Brodatz D1, D12, ..., D100": tiles.reshape(-1, 16, 64, 64),
        "KTH-TIPS": [kth["X"][kth["y"] == label] for label in range(10)],
    }
    rows = []
    for name, classes in sets.items():
        gains, saved, times = np.transpose(
            [_one_class(c, k) for k, c in enumerate(classes)]
        )
        rows.append(
            {
                "Gain over CDF 9/7": name,
                "Mean, dB": f"{gains.mean():.2f}",
                "Least": f"{gains.min():.2f}",
                "Median": f"{np.median(gains):.2f}",
                "Most": f"{gains.max():.2f}",
                "Coefficients saved": f"{saved.mean():.1%}",
                "Longest fit, s": f"{times.max():.0f}",
            }
        )
    return table(rows)
