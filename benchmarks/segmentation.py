"""TunedMaskSegmenter beside a random forest on scikit-image's features."""

import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter
from skimage.feature import multiscale_basic_features
from sklearn.ensemble import RandomForestClassifier

from benchmarks._data import load_arrays
from benchmarks._report import best_seconds, seconds, table, versions
from skmeta import TunedMaskSegmenter

NAMED = np.array([77, 84, 55, 53, 24]) - 1
ROWS, COLUMNS = np.indices((256, 256))
IN_DISC = np.hypot(ROWS - 127.5, COLUMNS - 127.5) < 64
LAYOUT = np.where(IN_DISC, 4, 2 * (ROWS >= 128) + (COLUMNS >= 128))


class Forest:
    """The settings of scikit-image's own example of trainable segmentation."""

    def __init__(self, smoothing=0):
        self.smoothing = smoothing

    def fit(self, images, maps):
        """Learn from images with a label, or a map, each."""
        labels = [
            np.broadcast_to(m, image.shape[:2]).ravel()
            for image, m in zip(images, maps, strict=True)
        ]
        self.forest = RandomForestClassifier(
            50, max_depth=10, max_samples=0.05, n_jobs=2, random_state=0
        ).fit(np.vstack(list(map(self._features, images))), np.concatenate(labels))
        return self

    def predict(self, images):
        """Label every pixel."""
        return list(map(self._label, images))

    def _label(self, image):
        shares = self.forest.predict_proba(self._features(image))
        shares = shares.reshape(*image.shape[:2], -1)
        return gaussian_filter(shares, self.smoothing, axes=(0, 1)).argmax(axis=-1)

    def _features(self, image):
        bands = -1 if image.ndim == 3 else None
        maps = multiscale_basic_features(image, channel_axis=bands, workers=2)
        return maps.reshape(-1, maps.shape[-1])


def _mosaic(halves):
    """Lay five textures of 128 x 256 pixels out as quadrants and a disc."""
    return halves[LAYOUT, np.where(IN_DISC, ROWS - 64, ROWS % 128), COLUMNS]


def _tasks(folder):
    """Return lists of (training images, their labels, test image, its labels)."""
    album = load_arrays("brodatz", folder)["X"]
    dubai = load_arrays("aerial_dubai", folder)
    rng = np.random.default_rng(2027)
    drawn = [rng.choice(len(album), 5, replace=False) for _ in range(10)]

    def from_patches(numbers):
        return album[numbers, :128], range(5), _mosaic(album[numbers, 128:]), LAYOUT

    def from_map(numbers):
        patches, _, *test = from_patches(numbers)
        return [_mosaic(patches)], [LAYOUT], *test

    X, y = dubai["X"], dubai["y"]
    return {
        "Named mosaic, from patches": [from_patches(NAMED)],
        "Named mosaic, from a map": [from_map(NAMED)],
        "Ten mosaics, from patches": list(map(from_patches, drawn)),
        "Ten mosaics, from a map": list(map(from_map, drawn)),
        "Dubai, scene 0 to 1": [(X[:1], y[:1], X[1], y[1])],
        "Dubai, scene 1 to 0": [(X[1:], y[1:], X[0], y[0])],
    }


def _row(name, tasks):
    models = {
        "skmeta": TunedMaskSegmenter(n_jobs=2, random_state=0),
        '`masks="laws"`': TunedMaskSegmenter(masks="laws", n_jobs=2, random_state=0),
        "`as_published()`": TunedMaskSegmenter.as_published(random_state=0),
        "Forest": Forest(),
        "Forest, smoothed": Forest(10),
    }
    row, fitting = {"Pixel accuracy, %": name}, {}
    for label, model in models.items():
        scores, fitting[label] = [], 0
        for images, labels, image, truth in tasks:
            fitting[label] += seconds(model.fit, images, labels) / len(tasks)
            scores.append(np.mean(model.predict([image])[0] == truth))
        row[label] = f"{100 * np.mean(scores):.1f}"
    ours, forest = (
        best_seconds(models[k].predict, [image]) for k in ("skmeta", "Forest")
    )
    return row | {
        "`fit`, s (forest)": f"{fitting['skmeta']:.2f} ({fitting['Forest']:.2f})",
        "`predict`, s (forest)": f"{ours:.3f} ({forest:.3f})",
        "Speed-up": f"{forest / ours:.1f}x",
    }


def _large_scene(images, labels, image, _truth):
    model = TunedMaskSegmenter(n_jobs=2, random_state=0).fit(images, labels)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "scene.npy"
        np.save(path, np.tile(image, (12, 10, 1))[:10_000, :10_000])
        mapped = np.load(path, mmap_mode="r")
        elapsed = seconds(model.predict, [mapped])
        tracemalloc.start()  # The kernels allocate nothing, so it sees every array.
        model.predict([mapped])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    extra = (peak - 10**8 * model.classes_.itemsize) / 1e6
    return (
        f"A memory-mapped colour scene of 10,000 x 10,000 takes {elapsed:.0f} s, "
        f"and {extra:.0f} MB beyond its input and output."
    )


def run(folder):
    """Return the table."""
    tasks = _tasks(folder)
    rows = [_row(name, task) for name, task in tasks.items()]
    large = _large_scene(*tasks["Dubai, scene 0 to 1"][0])
    return f"{table(rows)}\n\n{large} {versions('scikit-image')}"
