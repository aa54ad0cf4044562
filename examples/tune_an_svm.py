"""
Tune any estimator
==================

The search drops hopeless candidates early, and gathers where the scores are best.
"""

from matplotlib import pyplot as plt
from sklearn.datasets import load_breast_cancer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from skmeta import MetaheuristicSearchCV
from skmeta.optimize import Real
from skmeta.plotting import TrialsDisplay

space = {"svc__C": Real(0.01, 1000, log=True), "svc__gamma": Real(1e-5, 1, log=True)}
search = MetaheuristicSearchCV(
    make_pipeline(StandardScaler(), SVC()), space, random_state=0
)
search.fit(*load_breast_cancer(return_X_y=True))
print(search.best_params_, f"{search.best_score_:.3f}")

_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
TrialsDisplay.from_estimator(search, ax=left)
TrialsDisplay.from_estimator(search, param="svc__gamma", ax=right)
plt.show()
