"""Teaching a labeller, once its masks are known."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from skmeta._utils.arrays import Floats, Integers
from skmeta._utils.threads import Threads
from skmeta.texture._bank import Bank
from skmeta.texture._labellers import BankLabeller, PublishedLabeller
from skmeta.texture._scenes import Tile
from skmeta.texture._single import SingleMask
from skmeta.texture._statistics import CONSTANT
from skmeta.texture._truth import Sample, Truth

_SMOOTHINGS = (10.0, 5.0, 2.0)
# Less smoothing flatters itself on the training images, so it must be clearly better.
_LEAST_ERROR_CUT, _LEAST_GAIN = 0.1, 0.005
_TOTAL_WEIGHT = 3000.0  # Against the penalty: neighbouring pixels are no new evidence.


def spread_weighted_thresholds(means: Floats, deviations: Floats) -> Floats:
    """Return Fisher's threshold between each two neighbours among sorted means."""
    # Two flat classes meet midway.
    spreads = deviations + 1e-9 * (np.ptp(means) or 1.0)
    low, high = spreads[:-1], spreads[1:]
    return (high * means[:-1] + low * means[1:]) / (low + high)


def fit_thresholds(
    single: SingleMask, truth: Truth, classes: np.ndarray, threads: Threads
) -> dict[str, Any]:
    """Split the range of energies among the classes, and return fitted attributes."""
    labeller, scenes = PublishedLabeller(single), truth.scenes

    def moments(tile: Tile) -> Floats:
        block, inner = scenes.around(tile, labeller.reach, labeller.step)
        inside = labeller.energies(block)[:, 0]
        margin = (block.shape[1] - inside.shape[1]) // 2
        edges = [(0, 0), (margin, margin), (margin, margin)]
        found, indices, counting = truth.of(tile)
        energies = np.pad(inside, edges, constant_values=np.nan)[:, *inner][counting]
        known = ~np.isnan(energies)
        labels = np.searchsorted(classes, found)[indices[known]]
        powers = (energies[known] ** power for power in range(3))
        return np.array([np.bincount(labels, p, len(classes)) for p in powers])

    counts, sums, squares = np.sum(threads.map(moments, scenes.tiles), axis=0)
    if not counts.all():
        raise ValueError(
            f"The classes {classes[counts == 0].tolist()} have no pixel with a whole "
            "window: none lies 9 pixels inside its image, and near data."
        )
    means = sums / counts
    order = np.argsort(means)
    means, deviations = means[order], np.sqrt(abs(squares / counts - means**2))[order]
    thresholds = spread_weighted_thresholds(means, deviations)
    # At each threshold the next class takes the lead, as steeply as between two normal
    # distributions of the pair's mean deviation.
    widths = (deviations[:-1] + deviations[1:]) / 2 + 1e-3 * np.diff(means) + 1e-12
    rises = np.diff(means) / widths**2
    slopes, intercepts = np.zeros((2, len(classes)))
    slopes[order[1:]] = rises.cumsum()
    intercepts[order[1:]] = -(rises * thresholds).cumsum()
    return {"_rule": (slopes, intercepts), "thresholds_": thresholds, "smoothing_": 0.0}


class PixelFitter:
    """Fits a `BankLabeller` to sampled pixels.

    Parameters
    ----------
    totals : ndarray of shape (n_classes,)
        The weight of each class, which its sampled pixels share.
    """

    def __init__(
        self, truth: Truth, samples: list[Sample], totals: Floats, threads: Threads
    ) -> None:
        self._truth, self._samples, self._threads = truth, samples, threads
        self._labels: Integers = np.concatenate([sample.labels for sample in samples])
        by_class = totals / totals.sum() / np.bincount(self._labels)
        self._weights = by_class[self._labels]

    def fit(self, bank: Bank, smoothing: float | str) -> dict[str, Any]:
        """Return the fitted attributes."""
        widths = _SMOOTHINGS if isinstance(smoothing, str) else (float(smoothing),)
        best = self._rule(bank, widths[0])
        # Only label maps show how small the regions are.
        if len(widths) > 1 and not self._truth.is_by_image:
            error = self._error(bank, best)
            for width in widths[1:]:
                if error <= _LEAST_GAIN:
                    break
                rule = self._rule(bank, width)
                gain = error - self._error(bank, rule)
                if gain < max(_LEAST_GAIN, _LEAST_ERROR_CUT * error):
                    break
                best, error = rule, error - gain
        return {"_rule": best, "smoothing_": best[0]}

    def _rule(self, bank: Bank, smoothing: float) -> tuple[Any, ...]:
        labeller = BankLabeller(bank, smoothing)
        rows = np.ma.masked_invalid(self._at_samples(labeller, labeller.features, 2))
        centres, deviations = rows.mean(axis=0).filled(0), rows.std(axis=0).filled(0)
        deviations[deviations < CONSTANT] = np.inf
        # The default solver alternates between two pools of BLAS threads, which fight.
        model = LogisticRegression(solver="newton-cg", tol=1e-3).fit(
            ((rows - centres) / deviations).filled(0),
            self._labels,
            _TOTAL_WEIGHT * self._weights,
        )
        coefficients, intercepts = model.coef_ / deviations, model.intercept_
        if len(coefficients) == 1:
            coefficients = np.vstack([0 * coefficients, coefficients])
            intercepts = np.append(0, intercepts)
        arrays = centres, coefficients, intercepts
        return smoothing, *(array.astype(np.float32) for array in arrays)

    def _error(self, bank: Bank, rule: tuple[Any, ...]) -> float:
        labeller = BankLabeller(bank, *rule)
        predicted = self._at_samples(labeller, labeller, 1).argmax(axis=1)
        return self._weights[predicted != self._labels].sum()

    def _at_samples(self, labeller: BankLabeller, maps_of: Any, cell: int) -> Floats:
        """Return a row for each sampled pixel, from maps with cells of a given side."""

        def rows_of(sample: Sample) -> np.ndarray:
            block, inner = self._truth.scenes.around(
                sample.tile, labeller.reach, labeller.step
            )
            images, rows, columns = sample.places
            maps = maps_of(block)
            rows, columns = rows + inner[0].start, columns + inner[1].start
            return maps[images, :, rows // cell, columns // cell]

        return np.concatenate(self._threads.map(rows_of, self._samples), dtype=float)
