import itertools
import math
import pickle

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy import sparse
from scipy.special import expit
from sklearn.datasets import load_iris, make_classification, make_friedman3
from sklearn.metrics import accuracy_score, get_scorer, recall_score

from skmeta import GeneticProgrammingClassifier, GeneticProgrammingRegressor
from skmeta.optimize._selection import SELECTIONS

QUICK = {"max_evals": 5000, "random_state": 0}
X = np.random.default_rng(0).uniform(1, 5, (200, 3))


def bump(a):
    return 1 / (1 + a**4)


def collatz_steps(a, b):
    number, steps = int(abs(a * b)) + 1, 0
    while number > 1 and steps < 50:
        number, steps = 3 * number + 1 if number % 2 else number // 2, steps + 1
    return steps


@pytest.mark.parametrize("seed", range(3))
def test_recovers_xnor_and_the_quartic(seed):
    bits = np.array(list(itertools.product([False, True], repeat=2)))
    same = bits[:, 0] == bits[:, 1]
    model = GeneticProgrammingClassifier(random_state=seed).fit(bits, same)
    assert model.score(bits, same) == 1

    x, finer = np.linspace(-1, 1, 20), np.linspace(-1, 1, 99)
    model = GeneticProgrammingRegressor(random_state=seed)
    model.fit(x[:, None], np.polyval([1, 1, 1, 1, 0], x))
    assert model.score(finer[:, None], np.polyval([1, 1, 1, 1, 0], finer)) > 0.9999


def test_a_law_is_written_in_its_own_units_and_extrapolates():
    frame = pd.DataFrame(X * [1e24, 1, 1e6], columns=["mass", "noise", "radius"])
    model = GeneticProgrammingRegressor(["mul", "div", "square"], **QUICK)
    model.fit(frame, 6.7e-11 * frame.mass / frame.radius**2)
    mass, radius = sympy.symbols("mass radius", real=True)
    assert float(model.to_sympy() * radius**2 / mass) == pytest.approx(6.7e-11, 1e-5)
    far = frame * [30, 1, 0.1]
    np.testing.assert_allclose(
        model.predict(far), 6.7e-11 * far.mass / far.radius**2, 1e-4
    )


def test_names_stay_names():
    names = ["__import__('os').x", "sin", "lambda"]
    frame = pd.DataFrame(X, columns=names)
    model = GeneticProgrammingRegressor(**QUICK).fit(frame, X @ [1, 2, 3])
    assert {symbol.name for symbol in model.to_sympy().free_symbols} == set(names)
    scope = vars(math) | {"x": frame.iloc[0]}
    exec(model.formula(9), scope)
    assert scope["y"] == pytest.approx(X[0] @ [1, 2, 3], 1e-5)


def test_every_formula_of_the_front_is_the_model_it_describes():
    X, y = load_iris(return_X_y=True)
    model = GeneticProgrammingClassifier(**QUICK).fit(X, y)
    front = pd.DataFrame(model.front_)
    assert front.n_nodes.is_monotonic_increasing
    assert front.score.is_monotonic_increasing
    symbols = sympy.symbols("x0:4", real=True)
    for row in front.itertuples():
        smaller = model.with_size(row.n_nodes)
        assert (smaller.n_nodes_, smaller.formula()) == (row.n_nodes, row.formula)
        function = sympy.lambdify(symbols, smaller.to_sympy())
        logits = np.array([function(*values) for values in X])
        signs = np.where(y[:, None] == range(3), -1, 1)
        assert -np.logaddexp(0, signs * logits).sum(1).mean() == pytest.approx(
            row.score, abs=1e-4
        )
        odds = expit(logits)
        np.testing.assert_allclose(
            smaller.predict_proba(X), odds / odds.sum(1)[:, None], atol=1e-3
        )


def by_python(text, X):
    """Return what the text gives for each row, which is NaN where it is undefined."""
    code, results = compile(text, "formula", "exec"), []
    for row in X.tolist():
        scope = vars(math) | {"bump": bump, "logistic": float, "P": {}}
        try:
            exec(code, scope := scope | {f"x{k}": v for k, v in enumerate(row)})
            results.append(scope.get("y", scope["P"].get(1)))
        except (ValueError, ZeroDivisionError):
            results.append(math.nan)
    return np.array(results)


@pytest.mark.parametrize(
    ("functions", "y"),
    [
        (["log", "sqrt", "add"], np.log(X[:, 0] - X[:, 0].min() + 1e-4)),
        (["div", "mul", "sub"], 1 / (X[:, 1].max() + 1e-3 - X[:, 1])),
        ([bump, "add", "min"], 123456.7 + bump(X[:, 2] - 3)),
        (["greater", "if", "and", "or", "not", "max"], X[:, 0] * (X[:, 1] > X[:, 2])),
    ],
    ids=["edge of a logarithm", "pole", "far from zero", "conditions"],
)
def test_the_default_text_gives_the_predictions(functions, y):
    model = GeneticProgrammingRegressor(functions, **QUICK).fit(X, y)
    for size in model.front_["n_nodes"]:
        smaller = model.with_size(size)
        errors = by_python(smaller.formula(), X) - smaller.predict(X)
        assert abs(errors).max() < 0.012 * y.std()
        # More digits than four are used only where they are needed.
        short, exact = (by_python(smaller.formula(digits), X) for digits in (4, 17))
        if abs(short - exact).max() < 0.009 * y.std():
            assert smaller.formula() == smaller.formula(4)


def test_the_default_text_gives_the_probabilities():
    X, y = make_classification(200, 4, shift=[0, -3, 9, 2000], random_state=0)
    model = GeneticProgrammingClassifier(size_penalty=0, **QUICK).fit(X, y)
    chances = expit(by_python(model.formula(), X))
    np.testing.assert_allclose(chances, model.predict_proba(X)[:, 1], atol=0.003)


def test_sparse_rows_get_the_same_digits():
    model, y = GeneticProgrammingRegressor(**QUICK), 123456.7 + np.log(X[:, 1] - 1)
    text = model.fit(X, y).formula()
    assert model.fit(sparse.csr_array(X), y).formula() == text != model.formula(4)


def test_wild_rows_get_finite_predictions():
    wild = np.array(list(itertools.product([0, -1e300, 1e300, 1e-300], repeat=3)))
    y = (X[:, 0] * X[:, 1]) ** 4 / X[:, 2] + np.log(X[:, 1])
    regressor = GeneticProgrammingRegressor(**QUICK).fit(X, y)
    classifier = GeneticProgrammingClassifier(**QUICK).fit(
        X, y.argsort().argsort() // 70
    )
    for size in range(1, 61, 4):
        assert np.isfinite(regressor.with_size(size).predict(wild)).all()
        np.testing.assert_allclose(
            classifier.with_size(size).predict_proba(wild).sum(1), 1
        )


@pytest.mark.parametrize("seed", range(4))
def test_heavy_tails_do_not_ruin_new_rows(seed):
    X, y = make_friedman3(3000, noise=0.1, random_state=seed)
    X = np.c_[X, np.random.default_rng(seed).lognormal(size=(3000, 2))]
    model = GeneticProgrammingRegressor(max_evals=30_000, random_state=0)
    assert model.fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.6


def test_own_functions():
    z = (X - X.mean(axis=0)) / X.std(axis=0)
    functions = [bump, collatz_steps, np.hypot, "add"]
    model = GeneticProgrammingRegressor(functions, **QUICK)
    restored = pickle.loads(pickle.dumps(model.fit(X, bump(z[:, 1]))))
    np.testing.assert_allclose(restored.predict(X), bump(z[:, 1]), atol=1e-5)
    assert "bump(" in restored.formula()
    assert restored.to_sympy().has(sympy.Function("bump", real=True))


def test_a_function_that_raises_ranks_last():
    def fussy(a):
        if a < 0:
            raise ValueError("negative")
        return a * a

    model = GeneticProgrammingRegressor([fussy], **QUICK).fit(X, X[:, 0] ** 2)
    assert model.score(X, X[:, 0] ** 2) > 0.99999


@pytest.mark.parametrize(
    ("functions", "message"),
    [
        (["plus"], "names from.*'plus'"),
        ([], "not be empty"),
        ([lambda: 1], "one, two or three"),
        ([lambda a: pd.Series(a)], "Numba"),
    ],
)
def test_bad_functions(functions, message):
    with pytest.raises(ValueError, match=message):
        GeneticProgrammingRegressor(functions).fit(X, X[:, 0])


@pytest.mark.parametrize("selection", SELECTIONS)
def test_every_selection(selection):
    model = GeneticProgrammingRegressor(selection=selection, **QUICK)
    assert model.fit(X, X[:, 0] * X[:, 1]).score(X, X[:, 0] * X[:, 1]) > 0.999


@pytest.mark.parametrize(
    "scoring",
    ["f1", "roc_auc", lambda model, X, y: accuracy_score(y, model.predict(X))],
)
def test_best_score_is_the_metric(scoring):
    X, y = make_classification(200, 5, weights=[0.8], random_state=0)
    model = GeneticProgrammingClassifier(
        scoring=scoring, size_penalty=0, class_weight="balanced", max_evals=500
    ).set_params(random_state=0)
    score = get_scorer(scoring)(model.fit(X, y), X, y)
    assert model.front_["score"][-1] == pytest.approx(score)
    assert score >= model.best_score_ - 1e-9


def test_a_rare_class_reaches_the_search_of_many_rows():
    X = np.random.default_rng(0).normal(size=(60_000, 3))
    rare = X[:, 1] > np.sort(X[:, 1])[-9]
    model = GeneticProgrammingClassifier(class_weight="balanced", **QUICK).fit(X, rare)
    assert recall_score(rare, model.predict(X)) == 1
    assert model.score(X, rare) > 0.99


def test_nothing_to_learn():
    model = GeneticProgrammingRegressor(**QUICK)
    assert model.fit(X, np.full(len(X), 2.5)).formula() == "y = 2.5"
    assert model.fit(np.ones((4, 2)), [1, 2, 3, 6]).formula() == "y = 3"


def test_a_function_follows_the_values_that_it_reads():
    slope = 1.0

    def squash(a):
        return math.tanh(slope * a)

    model = GeneticProgrammingRegressor([squash], max_terms=1, max_depth=1, **QUICK)
    z = (X[:, 0] - X[:, 0].mean()) / X[:, 0].std()
    for slope in (1.0, 5.0):
        assert model.fit(X, np.tanh(slope * z)).score(X, np.tanh(slope * z)) > 0.99999


def test_years_inside_exp_survive_sympy():
    years = np.arange(1990.0, 2024)[:, None]
    model = GeneticProgrammingRegressor(["exp", "mul"], **QUICK)
    model.fit(years, np.exp(0.4 * (years[:, 0] - 2000)))
    function = sympy.lambdify(sympy.Symbol("x0", real=True), model.to_sympy())
    np.testing.assert_allclose(function(years[:, 0]), model.predict(years), atol=0.1)


def test_text_with_comparisons_works_on_arrays():
    y = (X[:, :2] > 4).sum(axis=1)
    model = GeneticProgrammingRegressor(["greater"], **QUICK).fit(X, y)
    exec(model.formula(17), scope := {f"x{k}": X[:, k] for k in range(3)})
    np.testing.assert_allclose(scope["y"], model.predict(X), atol=1e-5)


def test_functions_and_features_never_share_a_name():
    frame = pd.DataFrame(X[:, :1], columns=["f0"])
    model = GeneticProgrammingRegressor([lambda a: a**3], **QUICK)
    assert "f0(" in model.fit(frame, X[:, 0] ** 3).formula()
    assert "x['f0']" in model.formula()


@pytest.mark.parametrize("seed", range(3))
def test_sympy_agrees_on_whole_fronts_of_noisy_fits(seed):
    X, y = make_classification(200, 4, shift=[0, -3, 9, 2000], random_state=seed)
    model = GeneticProgrammingRegressor(size_penalty=0, **QUICK).fit(X, y)
    symbols = sympy.symbols("x0:4", real=True)
    for size in model.front_["n_nodes"]:
        smaller = model.with_size(size)
        values = sympy.lambdify(symbols, smaller.to_sympy())(*X.T)
        np.testing.assert_allclose(values, smaller.predict(X), atol=1e-2)
