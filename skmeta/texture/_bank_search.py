"""Choosing a bank's features among fixed masks, and then tuning each mask."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.utils import gen_batches

from skmeta._search import Turn
from skmeta._utils.arrays import Floats, Floats32, Integers
from skmeta._utils.images import Images, in_blocks
from skmeta._utils.memory import require_memory
from skmeta._utils.threads import Threads
from skmeta.optimize import Problem
from skmeta.texture._bank import Bank, Feature
from skmeta.texture._channels import Channels, Source
from skmeta.texture._kernels import N_NEIGHBOURS, RELATIVE, SIGNED
from skmeta.texture._masks import Layout, pair_products, triangle
from skmeta.texture._matrix import Matrix
from skmeta.texture._patches import WeighedPatches
from skmeta.texture._separation import Classes, Separation
from skmeta.texture._statistics import mask_statistic

# A mask that turns at right angles from its start must gain this, over the number of
# images. Otherwise its 23 free numbers would fit the noise of a small sample.
_DRIFT_COST = 25.0
_REACH, _FIRST_REACH = 1.0, 0.15
_MASKS_PER_BATCH = 64


class Forms:
    """All that some images show of one source, to any mask."""

    def __init__(
        self, products: Floats32, linear: Floats32, contrast: Floats32
    ) -> None:
        self._forms = [*map(Matrix, products.transpose(1, 2, 0)), Matrix(linear.T)]
        self._contrast = contrast
        self.mean = np.zeros((N_NEIGHBOURS, N_NEIGHBOURS))
        typical = products[:, RELATIVE].mean(axis=0, dtype=float)
        rows, columns = triangle(N_NEIGHBOURS)
        self.mean[rows, columns] = self.mean[columns, rows] = typical

    def statistic(self, name: str, masks: Floats) -> Floats32:
        """Return a statistic, of shape (n_masks, n_images), from the forms alone."""
        weights = masks.astype(np.float32)
        products = pair_products(weights)

        def sums(weighting: int) -> Floats32:
            terms = weights if weighting == SIGNED else products
            return self._forms[weighting].after(terms)

        return mask_statistic(name, sums, self._contrast)


class BankSearch:
    """A bank in the making, for images that are sorted by class.

    Attributes
    ----------
    values : ndarray of shape (n_features, n_images)
        The present features of the images.
    """

    values: Floats32

    def __init__(
        self,
        images: Images,
        labels: Integers,
        channels: Channels,
        n_levels: int,
        layout: Layout,
        threads: Threads,
    ) -> None:
        self._blocks, self._classes = list(in_blocks(images)), Classes(labels)
        self._channels, self._n_levels = channels, n_levels
        self._layout, self._threads = layout, threads
        self._features: list[Feature] = []
        self._starts: dict[int, Floats] = {}
        self._drifts: dict[int, float] = {}

    @property
    def bank(self) -> Bank:
        """The bank as it stands."""
        return Bank(self._channels, self._n_levels, list(self._features))

    def choose(
        self,
        n_features: int,
        mixtures: Floats,
        statistics: Sequence[str],
        summaries: Sequence[str],
    ) -> None:
        """Add, one at a time, the feature that best separates the classes."""
        sources = list(np.ndindex(len(self._channels.names), self._n_levels))
        masks = self._layout.weights(mixtures)
        kinds = [(name, k) for name in statistics for k in range(len(masks))]
        kinds += [(name, -1) for name in summaries]
        require_memory(
            12.0 * len(sources) * len(kinds) * self._classes.n_images,
            f"Choosing features among {len(self._channels.centres):,} bands",
            "Reduce the bands first, for example by PCA.",
        )

        def measure(patches: WeighedPatches) -> tuple[Floats32]:
            sums, summary = patches.sums(masks).transpose(1, 2, 3, 0), patches.summary
            rows = [
                mask_statistic(name, sums.__getitem__, summary.contrast)
                for name in statistics
            ]
            return (np.vstack([*rows, *map(summary.statistic, summaries)]).T,)

        pool = [np.ascontiguousarray(v.T) for (v,) in self._pass(sources, measure)]
        candidates = self._threads.map(self._classes.standardise, pool)
        taken = np.zeros((len(sources), len(kinds)), dtype=bool)
        self.values = pool[0][:0]
        for index in range(min(n_features, taken.size)):
            separation = Separation(self._classes, self.values)
            scores = np.where(taken, -np.inf, self._threads.map(separation, candidates))
            source, kind = divmod(int(scores.argmax()), len(kinds))
            taken[source, kind], (name, mask) = True, kinds[kind]
            self.values = np.vstack([self.values, pool[source][kind]])
            self._features.append(
                Feature(sources[source], name, masks[mask] if mask >= 0 else None)
            )
            if mask >= 0:
                self._starts[index] = mixtures[mask]

    def turns(self, seed: int) -> list[Callable[[int], Turn]]:
        """Pass over the pixels for the last time, and plan a search for each mask."""
        sources = sorted({self._features[index].source for index in self._starts})
        parts = self._pass(sources, lambda p: (*p.forms(), p.summary.contrast))
        forms = self._threads.map(lambda part: Forms(*part), parts)
        self._forms = dict(zip(sources, forms, strict=True))
        self._pairs = Separation(self._classes, self.values).pairs
        return [functools.partial(self._turn, index, seed) for index in self._starts]

    def _turn(self, index: int, seed: int, max_evals: int) -> Turn:
        """Set up the search for one mask, while all other features stay as they are."""
        source, name, _ = self._features[index]
        forms, layout = self._forms[source], self._layout
        separation = Separation(
            self._classes, np.delete(self.values, index, axis=0), self._pairs
        )
        to_mixture = _even_axes(layout, forms.mean)
        start = np.linalg.solve(to_mixture, self._starts[index])
        start /= np.linalg.norm(start)
        drift_cost = _DRIFT_COST / self._classes.n_images
        spent = sum(self._drifts.values())

        def masks_and_drifts(steps: Floats) -> tuple[Floats, Floats]:
            points = start + steps
            squared_cosines = (points @ start) ** 2 / np.square(points).sum(axis=1)
            return layout.weights(points @ to_mixture), 1 - squared_cosines

        def loss(steps: Floats) -> Floats:
            masks, drifts = masks_and_drifts(steps)
            scores = [
                separation(
                    self._classes.standardise(forms.statistic(name, masks[batch]))
                )
                for batch in gen_batches(len(masks), _MASKS_PER_BATCH)
            ]
            return drift_cost * (drifts + spent) - np.concatenate(scores)

        def adopt(step: Floats) -> None:
            masks, (self._drifts[index],) = masks_and_drifts(step[np.newaxis])
            self._features[index] = Feature(source, name, masks[0])
            self.values[index] = forms.statistic(name, masks)

        ones = np.ones(len(start))
        problem = Problem(
            -_REACH * ones,
            _REACH * ones,
            max_evals,
            seed=(seed, index),
            init_bounds=(-_FIRST_REACH * ones, _FIRST_REACH * ones),
            x0=0 * ones,
        )
        return Turn(problem, loss, adopt)

    def _pass(
        self, sources: list[Source], measure: Callable[[WeighedPatches], Any]
    ) -> list[list[np.ndarray]]:
        """Return, for each source, the arrays of ``measure`` joined over all images."""

        def of_block(block: np.ndarray) -> list[Any]:
            planes = self._channels.planes(block, sources, self._n_levels)
            return [measure(WeighedPatches(plane)) for plane in planes]

        by_source = zip(*self._threads.map(of_block, self._blocks), strict=True)
        return [
            [np.concatenate(parts) for parts in zip(*blocks, strict=True)]
            for blocks in by_source
        ]


def _even_axes(layout: Layout, form: Floats) -> Floats:
    """Return axes along which a step changes the typical response equally.

    Images hold far more energy in coarse patterns than in fine ones. Along plain axes,
    almost any step would bury a fine mask's response under a coarse one's.
    """
    pooled = (layout.basis @ form @ layout.basis.swapaxes(1, 2)).mean(axis=0)
    energies, axes = np.linalg.eigh(pooled)
    return axes / np.sqrt(np.abs(energies) + 1e-4) @ axes.T
