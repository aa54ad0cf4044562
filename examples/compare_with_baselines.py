"""
Compare with the baselines
==========================

The classifier meets a scaled SVM, logistic regression and a dummy on the same folds.
"""

from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from skmeta import MetaheuristicMLPClassifier, compare

models = {"MetaheuristicMLPClassifier": MetaheuristicMLPClassifier()}
datasets = {"Iris": load_iris, "Wine": load_wine, "Breast cancer": load_breast_cancer}

for name, load in datasets.items():
    print(name, compare(models, *load(return_X_y=True)), sep="\n", end="\n\n")
