"""The labels of pixels, from label maps or from one label for each image."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_consistent_length

from skmeta._utils.arrays import Booleans, Floats, Integers
from skmeta._utils.images import Images
from skmeta._utils.labels import encode_labels, read_labels
from skmeta.texture._scenes import Scenes, Tile, gaps, matches

NOTHING_COUNTS = "Every pixel is nodata, or is marked with ignore_label."


def read_truth(estimator: Any, y: Any, images: Images) -> list[np.ndarray]:
    """Return a map for each image. A label for a whole image is a map of one pixel."""
    rows = y if isinstance(y, list | tuple) else np.asanyarray(y)
    if not np.iterable(rows) or all(np.ndim(row) < 2 for row in rows):
        if getattr(rows, "ndim", 1) == 2 and np.shape(rows)[1] > 1:
            raise ValueError(
                "y must hold a label, or a map of shape (height, width), for each "
                f"image. Got shape {np.shape(rows)}. For one map, put it in a list."
            )
        labels = read_labels(estimator, y)
        check_consistent_length(images, labels)
        return list(labels.reshape(-1, 1, 1))
    check_consistent_length(images, rows)
    maps = [
        np.asanyarray(row) if np.ndim(row) else np.broadcast_to(row, image.shape[:2])
        for row, image in zip(rows, images, strict=True)
    ]
    for number, (image, labels) in enumerate(zip(images, maps, strict=True)):
        if labels.shape not in (image.shape[:2], (*image.shape[:2], 1)):
            raise ValueError(
                f"Image {number} has {image.shape[:2]} pixels, so its map must have "
                f"that shape, with one label for each. Got shape {labels.shape}."
            )
    return [labels.reshape(labels.shape[:2]) for labels in maps]


def check_same_kind(labels: np.ndarray, other: Any, name: str) -> None:
    """Refuse to match text with numbers, which would silently never be equal."""
    is_text = labels.dtype.kind == "U"
    if labels.dtype != object and is_text != isinstance(other, str):
        raise ValueError(
            f"y holds {'text' if is_text else 'numbers'}, but {name} is {other!r}."
        )


class Sample(NamedTuple):
    """Labelled pixels of one tile; ``places`` index its images, rows and columns."""

    tile: Tile
    places: tuple[Integers, ...]
    labels: Integers


class Truth:
    """The labels of the pixels that count: no gaps, and none marked to be ignored."""

    def __init__(
        self, scenes: Scenes, maps: list[np.ndarray], ignore_label: Any
    ) -> None:
        self.scenes, self._maps, self._ignore_label = scenes, maps, ignore_label
        self.is_by_image = all(labels.size == 1 for labels in maps)

    def of(self, tile: Tile) -> tuple[np.ndarray, Integers, Booleans]:
        """Return the labels found in a tile, each pixel's index among them, and a mask.

        The mask marks the pixels that count, and only those have an index.
        """
        part = (...,) if self.is_by_image else (tile.rows, tile.columns)
        maps = [self._maps[number][part] for number in tile.numbers]
        labels, counting = np.array(maps), ~gaps(tile.pixels, self.scenes.nodata)
        if any(map(np.ma.isMaskedArray, maps)):
            counting &= ~np.array([np.ma.getmaskarray(m) for m in maps])
        if self._ignore_label is not None:
            check_same_kind(labels, self._ignore_label, "ignore_label")
            counting &= ~matches(labels, self._ignore_label)
        used = (
            counting.any(axis=(1, 2), keepdims=True) if self.is_by_image else counting
        )
        has_none = labels.dtype == object and None in labels[used]
        if has_none or (labels[used] != labels[used]).any():
            raise ValueError(
                "Input y contains NaN or None. If those pixels have no label, mark "
                "them in one way and say so, as with ignore_label=numpy.nan."
            )
        found = np.unique(labels[used])
        indices = np.zeros(labels.shape, np.intp)
        indices[used] = np.searchsorted(found, labels[used])
        return found, np.broadcast_to(indices, counting.shape)[counting], counting

    def census(self) -> tuple[np.ndarray, Floats]:
        """Return the classes, of which there must be two or more, and their pixels."""
        totals: Counter[Any] = Counter()
        every = []
        for tile in self.scenes.tiles:
            found, indices, _ = self.of(tile)
            totals.update(dict(zip(found.tolist(), np.bincount(indices), strict=True)))
            every.append(found)
        if not totals:
            raise ValueError(NOTHING_COUNTS)
        # Copies keep scikit-learn from taking many classes for a regression.
        classes, _ = encode_labels(np.unique(np.concatenate(every)).repeat(2))
        return classes, np.array([totals[label] for label in classes.tolist()], float)

    def whole_patches(self, classes: np.ndarray) -> tuple[list[np.ndarray], Integers]:
        """Return the images that count, sorted by class, if each has one label."""
        patches, labels = [], []
        for tile in self.scenes.tiles:
            for image, number, counting in zip(
                tile.block, tile.numbers, self.of(tile)[2], strict=True
            ):
                if counting.any():
                    patches.append(image)
                    labels.append(np.searchsorted(classes, self._maps[number].item()))
        order = np.argsort(labels, kind="stable")
        return [patches[index] for index in order], np.array(labels)[order]

    def sample(
        self, classes: np.ndarray, rates: Floats, rng: np.random.Generator
    ) -> list[Sample]:
        """Draw the given share of each class's pixels, evenly over the tiles."""
        samples, progress = [], np.full(len(classes), 0.5)
        for tile in self.scenes.tiles:
            found, indices, counting = self.of(tile)
            positions, drawn, labels = np.flatnonzero(counting), [], []
            for index, label in enumerate(np.searchsorted(classes, found)):
                own = positions[indices == index]
                count, progress[label] = divmod(
                    progress[label] + rates[label] * len(own), 1
                )
                drawn += [rng.choice(own, min(int(count), len(own)), replace=False)]
                labels += [label] * len(drawn[-1])
            if labels:
                places = np.unravel_index(np.concatenate(drawn), counting.shape)
                samples.append(Sample(tile, places, np.array(labels)))
        return samples


def crops_around(
    samples: list[Sample], chosen: Integers, side: int
) -> list[np.ndarray]:
    """Return squares around chosen sampled pixels, moved to lie in their images."""
    owners = [(sample, k) for sample in samples for k in range(len(sample.labels))]
    crops = []
    for (tile, places, _), k in (owners[index] for index in chosen):
        image = tile.block[places[0][k]]
        centre = tile.rows.start + places[1][k], tile.columns.start + places[2][k]
        top, left = (
            max(0, min(middle - side // 2, length - side))
            for middle, length in zip(centre, image.shape[:2], strict=True)
        )
        crops.append(image[top : top + side, left : left + side])
    return crops
