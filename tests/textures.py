"""Synthetic textures, whose classes are known."""

import numpy as np
from scipy import ndimage

GRAINS = [(0.5, 0.5), (0.4, 1.5), (1.5, 0.4), (1.2, 1.2)]


def texture(kind, shape, rng):
    """Return noise blurred in one of four ways, with one brightness and contrast."""
    image = ndimage.gaussian_filter(rng.normal(size=shape), GRAINS[kind], mode="wrap")
    return np.clip(128 + 30 * image / image.std(), 0, 255).astype(np.uint8)


def patches(n, side=24, n_classes=4, seed=0):
    rng, y = np.random.default_rng(seed), np.arange(n) % n_classes
    return np.array([texture(kind, (side, side), rng) for kind in y]), y


def scene(labels, seed=0):
    rng = np.random.default_rng(seed)
    return np.choose(labels, [texture(kind, labels.shape, rng) for kind in range(4)])


def quadrants(height=130, width=157):
    rows, columns = np.indices((height, width))
    return 2 * (rows > height // 2) + (columns > width // 2)
