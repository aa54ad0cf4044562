"""
Find textures in a scene
========================

The segmenter learns from ten patches of each texture, and labels every pixel.
"""

import numpy as np
from matplotlib import pyplot as plt
from scipy.ndimage import gaussian_filter

from skmeta import TunedMaskSegmenter
from skmeta.plotting import SegmentationDisplay

rng = np.random.default_rng(0)
grains = {"sand": (0.6, 0.6), "wood": (0.5, 2), "cloud": (1.5, 1.5)}


def texture(name, side):
    """Return noise with the grain of a material."""
    image = gaussian_filter(rng.normal(size=(side, side)), grains[name])
    return image / image.std()


names = list(grains) * 10
segmenter = TunedMaskSegmenter(random_state=0)
segmenter.fit([texture(name, 48) for name in names], names)

rows, columns = np.indices((256, 256))
truth = np.where(rows + columns / 2 < 190, "sand", "cloud")
truth[np.hypot(rows - 128, columns - 128) < 64] = "wood"
scene = sum((truth == name) * texture(name, 256) for name in grains)
print(f"Pixel accuracy: {segmenter.score([scene], [truth]):.3f}")
SegmentationDisplay.from_estimator(segmenter, scene)
plt.show()
