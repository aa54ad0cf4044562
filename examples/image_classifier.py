"""
Tune a convolutional network
============================

Grey wolves tune a LeNet on 8 x 8 digits, inside a grid over its optimiser. This needs
the ``cnn`` extra. Each fit gets only eight seconds.
"""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from skmeta import GWOTunedCNNClassifier, compare

digits = load_digits()
network = GWOTunedCNNClassifier(max_time=8, n_models=1, random_state=0)
pipeline = Pipeline([("root", FunctionTransformer(np.sqrt)), ("cnn", network)])
one_split = StratifiedShuffleSplit(1, test_size=0.25, random_state=0)
search = GridSearchCV(pipeline, {"cnn__optimizer": ["gwo", "acgwo"]}, cv=one_split)
print(compare({"CNN": search}, digits.images, digits.target, cv=one_split))
