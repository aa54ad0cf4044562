"""Choose an optimiser and its population size with GridSearchCV, in a Pipeline."""

from sklearn.datasets import load_breast_cancer
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from skmeta import MetaheuristicMLPClassifier

network = MetaheuristicMLPClassifier((5,), max_evals=10_000, random_state=0)
pipeline = Pipeline([("scale", StandardScaler()), ("pca", PCA(8)), ("mlp", network)])
grid = {
    "mlp__optimizer": ["auto", "de_pso", "cobra", "acgwo"],
    "mlp__optimizer__population_size": [20, 60],
}
search = GridSearchCV(pipeline, grid, scoring="neg_log_loss", n_jobs=2)
search.fit(*load_breast_cancer(return_X_y=True))

results = search.cv_results_
for params, score in zip(results["params"], results["mean_test_score"], strict=True):
    optimizer, size = params.values()
    print(f"{optimizer:8}{size:4} members   log-loss {-score:.3f}")
