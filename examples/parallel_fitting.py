"""
Fit in parallel with joblib
===========================

``n_jobs`` shares one fit among threads, and joblib shares many fits among processes.
Neither changes a result.
"""

import numpy as np
from joblib import Parallel, delayed
from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split

from skmeta import MetaheuristicMLPClassifier

X, X_test, y, y_test = train_test_split(*load_wine(return_X_y=True), random_state=0)
models = [
    MetaheuristicMLPClassifier(optimizer="de_pso", random_state=k) for k in range(6)
]
models = Parallel(n_jobs=2)(delayed(model.fit)(X, y) for model in models)
print("Accuracy by seed:", np.round([m.score(X_test, y_test) for m in models], 3))

threaded = MetaheuristicMLPClassifier(optimizer="de_pso", n_jobs=2, random_state=0)
same = np.array_equal(threaded.fit(X, y).weights_, models[0].weights_)
print("Two threads find the same weights:", same)
