"""
Evolve a network small enough to read
=====================================

COBRA chooses the layers, the neurons and each one's activation.
"""

from matplotlib import pyplot as plt
from sklearn.datasets import load_breast_cancer
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from skmeta import CobraStructuredANN, compare
from skmeta.plotting import FrontDisplay, NetworkDisplay

X, y = load_breast_cancer(return_X_y=True, as_frame=True)
y = y.map({0: "malignant", 1: "benign"})
network = CobraStructuredANN(
    3, 4, max_evals=100, weight_max_evals=2000, final_max_evals=5000, random_state=0
)
pipeline = Pipeline([("select", SelectKBest()), ("network", network)])
search = GridSearchCV(
    pipeline.set_output(transform="pandas"), {"select__k": [6, 12]}, cv=3
)
print(compare({"Evolved network": search}, X, y, cv=3))

search.fit(X, y)
print(search.best_estimator_[-1].formula(digits=3))
NetworkDisplay.from_estimator(search)
FrontDisplay.from_estimator(search)
plt.show()
