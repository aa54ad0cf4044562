"""The prepared images of a fit, and the batches that training draws from them."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from skmeta._search import Params
from skmeta._utils.arrays import Floats, Floats32, Integers
from skmeta._utils.holdout import hold_out

_ENOUGH_TO_STEER = 2048


class Examples(NamedTuple):
    """Some of the images of a fit.

    Attributes
    ----------
    images : ndarray of shape (n_samples, height, width, bands)
        All prepared images, which every part shares.
    rows, labels, weights : ndarray of shape (n_rows,)
        The positions, class numbers and weights of those in this part.
    """

    images: Floats32
    rows: Integers
    labels: Integers
    weights: Floats

    def sample(self, most: int, rng: np.random.Generator) -> Self:
        """Return about so many of these, with every class in about its proportion."""
        share, order = min(1, most / len(self.rows)), rng.permutation(len(self.rows))
        classes = [order[self.labels[order] == k] for k in np.unique(self.labels)]
        parts = [members[: math.ceil(share * len(members))] for members in classes]
        chosen = np.concatenate(parts)
        return type(self)(self.images, *(column[chosen] for column in self[1:]))

    def batches(
        self, recipe: Params, n_classes: int, n_at_once: int, rng: np.random.Generator
    ) -> Iterator[tuple[Floats32, Floats32]]:
        """Yield varied images and weighted targets without end, in lots of batches."""
        size = self.batch_size(recipe)
        count, order = n_at_once * size, np.empty(0, dtype=np.intp)
        shares = self.weights / self.weights.mean() / size
        while True:
            while len(order) < count:
                order = np.append(order, rng.permutation(len(self.rows)))
            chosen, order = order[:count], order[count:]
            images = _shift(self.images[self.rows[chosen]], recipe["shift"], rng)
            _flip(images, recipe["flips"], rng)
            targets = np.zeros((count, n_classes), dtype=np.float32)
            targets[np.arange(count), self.labels[chosen]] = shares[chosen]
            yield (
                images.reshape(n_at_once, size, *images.shape[1:]),
                targets.reshape(n_at_once, size, n_classes),
            )

    def batch_size(self, recipe: Params) -> int:
        """Return the number of images in a step."""
        return min(recipe["batch_size"], len(self.rows))


class Data(NamedTuple):
    """All images of a fit.

    Attributes
    ----------
    sample_weights, weights : ndarray
        Each image's sample weight, and that times its class weight, for the loss.
    identities : ndarray of int
        Numbers that are equal for equal images, and follow from their content alone.
    """

    images: Floats32
    labels: Integers
    sample_weights: Floats
    weights: Floats
    identities: Integers

    @classmethod
    def of(
        cls, images: Floats32, labels: Integers, sample_weights: Floats, weights: Floats
    ) -> Self:
        """Recognise the copies among prepared images."""
        rows = images.reshape(len(images), -1)
        direction = np.random.default_rng(0).normal(size=rows.shape[1])
        _, identities = np.unique(
            np.einsum("ij,j", rows, direction), return_inverse=True
        )
        return cls(images, labels, sample_weights, weights, identities)

    def split(
        self, groups: Any, cv: Any, fraction: float, seed: int
    ) -> tuple[Integers, Integers]:
        """Return the rows to train candidates on, and those to judge them by."""
        training, validation = hold_out(
            self.images,
            self.labels,
            groups,
            rows=np.flatnonzero(self.sample_weights),
            cv=cv,
            fraction=fraction,
            most=_ENOUGH_TO_STEER,
            seed=seed,
            identities=self.identities,
        )
        # Where each class is a single image, a search has only those to steer by.
        return training, validation if len(validation) else training

    def part(
        self, rows: Integers | None = None, *, for_scorer: bool = False
    ) -> Examples:
        """Return some rows or all, with copies merged, in an order set by content."""
        weights = self.sample_weights if for_scorer else self.weights
        rows = np.flatnonzero(weights) if rows is None else rows[weights[rows] > 0]
        if len(rows) == 0:
            raise ValueError("The weight of every training or held-out image is zero.")
        keys = self.identities[rows] * (self.labels.max() + 1) + self.labels[rows]
        _, first, copies = np.unique(keys, return_index=True, return_inverse=True)
        totals = np.bincount(copies, weights[rows]).astype(float)
        return Examples(self.images, rows[first], self.labels[rows[first]], totals)


def _shift(images: Floats32, most: int, rng: np.random.Generator) -> Floats32:
    if most == 0:
        return images
    padded = np.pad(images, [(0, 0), (most, most), (most, most), (0, 0)], mode="edge")
    windows = sliding_window_view(padded, images.shape[1:], axis=(1, 2, 3))
    down, right = rng.integers(2 * most + 1, size=(2, len(images)))
    return windows[np.arange(len(images)), down, right, 0]


def _flip(images: Floats32, flips: str, rng: np.random.Generator) -> None:
    """Mirror images at random, in place. "all" adds upside down, and quarter turns."""
    views = [images[:, :, ::-1], images[:, ::-1]]
    if images.shape[1] == images.shape[2]:
        views.append(images.swapaxes(1, 2))
    for view in views[: {"none": 0, "mirror": 1, "all": 3}[flips]]:
        chosen = rng.random(len(images)) < 0.5
        images[chosen] = view[chosen]
