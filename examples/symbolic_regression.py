"""
Find a formula
==============

The data follow 10 sin(π x0 x1) + 20 (x2 - 0.5)² + 10 x3 + 5 x4, with noise and five
useless features.
"""

from matplotlib import pyplot as plt
from sklearn.datasets import make_friedman1

from skmeta import GeneticProgrammingRegressor
from skmeta.plotting import FrontDisplay

X, y = make_friedman1(2000, noise=0.5, random_state=0)
model = GeneticProgrammingRegressor(random_state=0).fit(X[:1000], y[:1000])
print(model.formula(digits=3))
print(f"Test R²: {model.score(X[1000:], y[1000:]):.3f}")
FrontDisplay.from_estimator(model)
plt.show()
