"""The kernels, against slow twins in float64."""

import math

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss

from skmeta._utils.threads import Threads
from skmeta.symbolic import _variation as variation
from skmeta.symbolic._algebra import expressions
from skmeta.symbolic._evolution import ProgramEvolution
from skmeta.symbolic._examples import Examples
from skmeta.symbolic._functions import entry_points
from skmeta.symbolic._genes import ADD, CAPSULE, END, FUNCTIONS, INPUT, MUL
from skmeta.symbolic._model import outputs_for
from skmeta.symbolic._objective import Fitter
from skmeta.symbolic._trees import read_terms
from skmeta.symbolic._writing import as_sympy, as_text

TWINS = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": lambda a, b: np.where(abs(b) < 1e-12, 1, a / b),
    "square": np.square,
    "sqrt": lambda a: np.sqrt(abs(a)),
    "log": lambda a: np.where(abs(a) < 1e-12, 0, np.log(abs(a))),
    "exp": lambda a: np.exp(np.clip(a, -40, 40)),
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "abs": np.abs,
    "min": np.minimum,
    "max": np.maximum,
    "greater": lambda a, b: 1.0 * (a > b),
    "and": lambda a, b: 1.0 * ((a > 0) & (b > 0)),
    "or": lambda a, b: 1.0 * ((a > 0) | (b > 0)),
    "not": lambda a: 1.0 * (a <= 0),
    "if": lambda a, b, c: np.where(a > 0, b, c),
}
NO_OWN = entry_points({})[0]
X = np.random.default_rng(0).uniform([1, -2, -900], [5, 2, -100], (1500, 3))
DATA = Examples.of(X, X[:, 0] - 3, np.ones(len(X)), 0)
SCALING = DATA.dataset.scaling
LEAVES = (X[:, SCALING.columns] - SCALING.means) * SCALING.factors
seeded = settings(max_examples=25, derandomize=True, deadline=None)


def program(*genes):
    """Read names, whole numbers as inputs, and floats as constants."""
    codes = FUNCTIONS | {"capsule": CAPSULE} | {k: INPUT + k for k in range(9)}
    row = [g if isinstance(g, float) else END + codes[g] for g in genes]
    return np.array(row + [END] * (40 - len(row)), dtype=float)


def slow_value(node):
    code = int(node.gene) - END
    if not node.children:
        return np.full(len(X), node.gene) if code < 0 else LEAVES[:, code - INPUT]
    name = next(name for name in FUNCTIONS if FUNCTIONS[name] == code)
    with np.errstate(all="ignore"):
        return TWINS[name](*map(slow_value, node.children))


def depth(node):
    return max((1 + depth(child) for child in node.children), default=0)


def evolution(seed, max_nodes=40, max_depth=5, max_terms=3, **schedule):
    codes = np.array(list(FUNCTIONS.values()))
    limits = max_nodes, max_depth, max_terms
    grammar = variation.Grammar(
        codes, np.array([ADD, MUL]), 6, 0.2, np.empty((0, max_nodes)), *limits
    )
    schedule = {"encapsulate_every": 2, "cull_after": 3} | schedule
    settings = ProgramEvolution(
        grammar, lambda p: p, 40, "tournament", 3, 0.5, **schedule
    )
    return settings.start(settings.problem(10**6, seed))


def bred(search, n_generations):
    """Yield generations that are selected for their length."""
    for _ in range(n_generations):
        programs = search.ask()
        yield programs
        search.tell(-(programs != END).sum(axis=1) + search.rng.random(len(programs)))


def fitter_on(data, max_terms=3):
    return Fitter(data.sample(10**6), max_terms, NO_OWN, Threads(1))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function(name):
    arguments = [1, 0, 2][: FUNCTIONS[name] // 32]
    genes = program(*arguments, name)
    result = outputs_for(X, genes, np.array([[0, 1.0]]), SCALING, NO_OWN, 1)
    expected = slow_value(read_terms(genes)[0])
    np.testing.assert_allclose(result[:, 0], expected, rtol=3e-6, atol=1e-6)


def test_protection():
    def value(*genes):
        return outputs_for(X, program(*genes), np.eye(2)[1:], SCALING, NO_OWN, 1)

    assert (value(0, 1, 1, "sub", "div") == 1).all()
    assert (value(1, 1, "sub", "log") == 0).all()
    # In training, a denominator must stay positive. Inputs 3 and 5 do.
    programs = [program(0, k, "div") for k in (3, 5, 1)] + [program(1, "sqrt")]
    losses = fitter_on(DATA)(np.array(programs))[0]
    assert np.isfinite(losses).tolist() == [True, True, False, False]


@seeded
@given(st.integers(0, 10**6))
def test_interpreter_text_and_sympy_agree_with_the_twin(seed):
    *_, programs = bred(evolution(seed), 4)
    sound = programs[np.isfinite(fitter_on(DATA)(programs)[0])]
    coefs, names = np.array([[0.5, 2, -1, 0.25]]), ["a", "b", "c"]
    for genes in sound[:3]:
        terms = [slow_value(term) for term in read_terms(genes)]
        own = coefs[:, : 1 + len(terms)]
        expected = own[0] @ [np.ones(len(X)), *terms]
        fast = outputs_for(X, genes, own, SCALING, NO_OWN, 2)[:, 0]
        # Rounding may tip a comparison in a few rows.
        assert np.isclose(fast, expected, rtol=1e-3, atol=1e-3).mean() > 0.98

        (expression,) = expressions(genes, own, SCALING, {})
        text, symbolic = as_text(expression, names, 17), as_sympy(expression, names)
        for row, value in zip(X[:3].tolist(), expected, strict=False):
            known = dict(zip(names, row, strict=True))
            assert eval(text, vars(math) | known) == pytest.approx(value, 1e-6, 1e-9)
            known = {sympy.Symbol(name, real=True): v for name, v in known.items()}
            assert float(symbolic.subs(known)) == pytest.approx(value, 1e-6, 1e-9)


@seeded
@given(st.integers(0, 10**6), st.integers(5, 80), st.integers(0, 6), st.integers(1, 5))
def test_children_keep_the_limits(seed, max_nodes, max_depth, max_terms):
    for programs in bred(evolution(seed, max_nodes, max_depth, max_terms), 12):
        for genes in programs:
            terms = read_terms(genes)
            assert len(terms) <= max_terms
            assert 1 + sum(3 + len(term.genes()) for term in terms) <= max_nodes
            assert all(depth(term) <= max_depth for term in terms)


def test_capsules_are_used_and_never_split():
    search, made, n_used = evolution(0, cull_after=None), set(), 0
    for programs in bred(search, 40):
        made |= {read_terms(capsule)[0] for capsule in search.grammar.capsules}
        for row, end in np.argwhere(programs == END + CAPSULE):
            assert read_terms(programs[row, :end])[-1] in made
            n_used += 1
    assert n_used > 20


def test_a_capsule_changes_no_output_and_keeps_its_constants():
    plain, sealed = (program(0, 1.5, "mul", *end, "sin") for end in ([], ["capsule"]))
    programs, fitter = np.array([plain, sealed]), fitter_on(DATA)
    assert len(set(fitter(programs)[0])) == 1
    assert (fitter.tuned(programs)[:, 1] == 1.5).tolist() == [False, True]


def test_culling_renews_the_worse_half():
    search, sizes = evolution(0), []
    for _ in range(5):
        before, programs = search.programs, search.ask()
        sizes.append(len(programs))
        search.tell(np.arange(len(programs), dtype=float))
    assert sizes == [40, 39, 39, 39, 20]
    np.testing.assert_array_equal(search.programs[:20], before[:20])


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_coefficients_are_those_of_scikit_learn(n_classes):
    rng, genes = np.random.default_rng(1), program(0, 1, "square", 5, "log")
    terms = np.column_stack([slow_value(term) for term in read_terms(genes)])
    y = terms @ [0.5, -0.4, 0.3] + rng.normal(size=len(X))
    y = np.digitize(y, [-0.5, 0.5][: n_classes - 1]) if n_classes else y
    weights = rng.uniform(0.5, 2, len(X))
    data = Examples.of(X, y, weights, n_classes).with_scaling(SCALING)
    (loss,), _, (coefs,) = fitter_on(data)(genes[np.newaxis])

    expected = 0
    for label, own in enumerate(coefs, start=n_classes == 2):
        target = y == label if n_classes else y
        twin = LogisticRegression() if n_classes else LinearRegression()
        twin.fit(terms, target, 1e4 * weights)  # Its penalty then hardly counts.
        np.testing.assert_allclose(
            own, np.r_[twin.intercept_, twin.coef_.ravel()], atol=0.03
        )
        if n_classes:
            expected += log_loss(
                target, twin.predict_proba(terms), sample_weight=weights
            )
        else:
            expected += np.average((twin.predict(terms) - y) ** 2, weights=weights)
    assert loss == pytest.approx(expected, abs=2e-4)


def test_constants_are_tuned():
    y = np.sin(1.7 * LEAVES[:, 0]) + np.abs(LEAVES[:, 1] - 0.4)
    programs = program(0, 1.2, "mul", "sin", 1, 0.1, "sub", "abs")[np.newaxis]
    fitter_on(Examples.of(X, y, np.ones(len(X)), 0))(programs, 8)
    np.testing.assert_allclose(programs[0, [1, 5]], [1.7, 0.4], atol=1e-3)
