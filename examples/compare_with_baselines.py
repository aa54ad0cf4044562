"""Compare the classifier with a scaled SVC and logistic regression.

Each model is cross-validated on the same five folds of data embedded in scikit-learn.
"""

from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from skmeta import MetaheuristicMLPClassifier

datasets = {"iris": load_iris, "wine": load_wine, "breast cancer": load_breast_cancer}
models = {
    "MetaheuristicMLPClassifier": MetaheuristicMLPClassifier(random_state=0),
    "SVC": make_pipeline(StandardScaler(), SVC()),
    "LogisticRegression": make_pipeline(StandardScaler(), LogisticRegression()),
}
folds = StratifiedKFold(5, shuffle=True, random_state=0)

print(f"{'Accuracy, %':28}" + "".join(f"{name:>16}" for name in datasets))
for name, model in models.items():
    cells = []
    for load in datasets.values():
        X, y = load(return_X_y=True)
        scores = 100 * cross_validate(model, X, y, cv=folds)["test_score"]
        cells.append(f"{scores.mean():.1f} +- {scores.std():.1f}")
    print(f"{name:28}" + "".join(f"{cell:>16}" for cell in cells))
