"""
Choose a perceptron's optimiser
===============================

A grid search picks the optimiser and its population size. The whole search is then
cross-validated beside an SVM and logistic regression.
"""

from matplotlib import pyplot as plt
from sklearn.datasets import load_breast_cancer
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from skmeta import MetaheuristicMLPClassifier, compare
from skmeta.plotting import ComparisonDisplay, ConvergenceDisplay, PopulationSizeDisplay

X, y = load_breast_cancer(return_X_y=True)
network = MetaheuristicMLPClassifier((5,), max_evals=10_000, random_state=0)
pipeline = Pipeline([("scale", StandardScaler()), ("pca", PCA(8)), ("mlp", network)])
grid = {
    "mlp__optimizer": ["auto", "de_pso", "acgwo"],
    "mlp__optimizer__population_size": [20, 60],
}
search = GridSearchCV(pipeline, grid, scoring="neg_log_loss", cv=3)
result = compare({"Perceptron": search}, X, y)
print(result)
ComparisonDisplay.from_comparison(result)
plt.show()

# %%
# COBRA's six components compete for members as the search goes on.

_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
for name in ("auto", "de_pso", "cobra"):
    pipeline.set_params(mlp__optimizer=name).fit(X, y)
    ConvergenceDisplay.from_estimator(pipeline, name=name, ax=left)
PopulationSizeDisplay.from_estimator(pipeline, ax=right)
plt.show()
