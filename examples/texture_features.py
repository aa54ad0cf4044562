"""
Classify textures
=================

Five kinds of blurred noise differ only in their grain, so models of pixels can only
guess.
"""

import numpy as np
from matplotlib import pyplot as plt
from scipy.ndimage import gaussian_filter
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

from skmeta import TunedMaskTextureTransformer, compare
from skmeta.plotting import MaskDisplay

rng = np.random.default_rng(0)
grains = [(0.6, 0.6), (0.5, 1.5), (1.5, 0.5), (1, 1), (1.2, 1.2)]
y = np.arange(200) % len(grains)
X = np.array([gaussian_filter(rng.normal(size=(32, 32)), grains[k]) for k in y])
X /= X.std(axis=(1, 2), keepdims=True)

texture = TunedMaskTextureTransformer(random_state=0)
pipeline = Pipeline([("texture", texture), ("svm", SVC())])
search = GridSearchCV(pipeline, {"texture__n_features": [8, 24]}, cv=3)
print(compare({"Tuned masks": search}, X, y, cv=3))

mosaic = np.block([[X[0], X[1]], [X[2], X[4]]])
_, ax = plt.subplots(figsize=(9, 4), layout="constrained")
MaskDisplay.from_estimator(texture.fit(X, y), mosaic, ax=ax)
plt.show()
