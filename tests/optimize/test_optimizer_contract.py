"""What every optimiser promises. A new one joins by being registered."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.datasets import load_iris

from skmeta import MetaheuristicMLPClassifier
from skmeta.optimize import (
    CMAES,
    COBRA,
    BatAlgorithm,
    Categorical,
    ChaoticGreyWolf,
    EnforcedSubPopulations,
    Firefly,
    FishSchool,
    GeneticAlgorithm,
    Integer,
    Problem,
    Real,
    Whale,
    minimize,
)
from skmeta.optimize._registry import OPTIMIZERS

VARIANTS = [
    BatAlgorithm(step_size=0.01, final_step_size=0.01),
    ChaoticGreyWolf(form="printed"),
    CMAES(separable=True, mirrored=True),
    COBRA(sizing="original"),
    COBRA(components=["lshade", "cmaes", "gwo", "ga", "ga"]),
    COBRA(components=["esp", "auto"]),
    GeneticAlgorithm(selection="roulette", coding="binary", crossover="two_point"),
    GeneticAlgorithm(selection="stochastic_remainder", crossover="uniform"),
    GeneticAlgorithm(selection="steady_state"),
    Whale(shift_invariant=True),
]

# Faithful to their papers, and slow or biased for it. They must still learn.
IMPRECISE = [EnforcedSubPopulations(), FishSchool(), Whale(), *VARIANTS[:2]]

OPTIMUM = np.array([31.0, -62.0, 7.0, 55.0])
BOX = [(-100, 100)] * 4


@pytest.fixture(
    params=[make() for make in OPTIMIZERS.values()] + VARIANTS, ids=repr, scope="module"
)
def optimizer(request):
    return request.param


def expected(optimizer, usually, if_imprecise):
    return if_imprecise if repr(optimizer) in map(repr, IMPRECISE) else usually


def sphere(points):
    return ((points - OPTIMUM) ** 2).sum(axis=1)


def run(optimizer, fun=sphere, bounds=BOX, **options):
    """Return the result and every point evaluated."""
    seen = []

    def record(points):
        seen.append(points.copy())
        return fun(points)

    options = {"max_evals": 1500, "random_state": 0} | options
    result = minimize(record, bounds, optimizer=optimizer, vectorized=True, **options)
    return result, np.concatenate(seen)


def test_far_better_than_random_search(optimizer):
    # Random search reaches about 200 on this budget.
    runs = [run(optimizer, max_evals=8000, random_state=seed) for seed in range(3)]
    assert np.median([result.fun for result, _ in runs]) < expected(optimizer, 2, 20)


@settings(max_examples=15)
@given(
    max_evals=st.integers(1, 900),
    corners=st.lists(
        st.tuples(st.floats(-1e6, 1e6), st.sampled_from([0, 1e-6, 1, 1e6])),
        min_size=1,
        max_size=5,
    ).filter(lambda corners: any(width for _, width in corners)),
)
def test_exact_budget_inside_the_box_and_best_point_kept(optimizer, max_evals, corners):
    bounds = np.array([(low, low + width) for low, width in corners])
    result, seen = run(optimizer, lambda x: x.sum(axis=1), bounds, max_evals=max_evals)
    assert result.nfev == len(seen) == max_evals == result.history["n_evals"][-1]
    assert np.all((bounds[:, 0] <= seen) & (seen <= bounds[:, 1]))
    np.testing.assert_array_equal(result.x, seen[seen.sum(axis=1).argmin()])
    assert result.fun == result.x.sum()


def test_history_is_a_table(optimizer):
    result, seen = run(optimizer)
    history = pd.DataFrame(result.history)
    best_so_far = np.minimum.accumulate(sphere(seen))
    assert len(history) == result.nit
    np.testing.assert_array_equal(history.best_value, best_so_far[history.n_evals - 1])


def test_seed_alone_decides_and_settings_stay_untouched(optimizer):
    state = pickle.dumps((optimizer, np.random.get_state()))  # noqa: NPY002
    _, seen = run(optimizer)
    assert pickle.dumps((optimizer, np.random.get_state())) == state  # noqa: NPY002
    for copy in (clone(optimizer), pickle.loads(pickle.dumps(optimizer))):
        np.testing.assert_array_equal(run(copy)[1], seen)
    assert not np.array_equal(run(optimizer, random_state=1)[1], seen)


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_failures_rank_last(optimizer, bad):
    result, seen = run(optimizer, lambda x: np.where(x[:, 0] < 0, bad, sphere(x)))
    assert (
        result.fun
        == sphere(seen[seen[:, 0] >= 0]).min()
        < expected(optimizer, 1000, 3000)
    )
    assert result.n_failed == np.sum(seen[:, 0] < 0)
    assert np.isfinite(seen).all()


def test_finds_a_small_region_in_which_the_function_works(optimizer):
    for seed in range(3):
        result, _ = run(
            optimizer,
            lambda x: np.where((x[:, 0] > 80) & (x[:, 1] > 80), 1, np.nan),
            random_state=seed,
        )
        assert result.fun == 1


def test_recovers_when_the_first_generations_all_fail(optimizer):
    counts = []

    def fail_at_first(points):
        counts.append(len(points))
        return sphere(points) * (np.nan if sum(counts) < 700 else 1)

    result, seen = run(optimizer, fail_at_first, max_evals=6000)
    assert np.isfinite(seen).all()
    assert result.fun < 1000


@pytest.mark.parametrize("height", [0.0, 1e308])
def test_flat_and_enormous_values(optimizer, height):
    result, seen = run(optimizer, lambda x: height * np.sign(x[:, 0] - 1))
    assert result.fun == -height
    assert np.isfinite(seen).all()


@pytest.mark.parametrize("shift", [2.0**20, -(2.0**20)])
def test_adding_a_constant_changes_nothing(optimizer, shift):
    # Whole values, so that the shift rounds nothing away.
    def whole(points):
        return np.floor(sphere(points))

    _, seen = run(optimizer, whole, n_iter_no_change=10)
    _, shifted = run(optimizer, lambda x: whole(x) + shift, n_iter_no_change=10)
    np.testing.assert_array_equal(shifted, seen)


def test_every_x0_is_evaluated_once(optimizer):
    x0 = OPTIMUM + np.arange(20, -1, -1)[:, None]
    result, seen = run(optimizer, x0=x0, callback=lambda _: True)
    assert (result.nit, result.fun) == (1, 0)
    assert (seen[:, None] == x0).all(axis=2).sum(axis=0).tolist() == [1] * 21


def test_x0_is_in_the_first_batch(optimizer):
    problem = Problem(*np.transpose(BOX), max_evals=3000, seed=0, x0=OPTIMUM)
    assert sphere(optimizer.start(problem).ask()).min() == 0


def test_bit_strings(optimizer):
    target = np.arange(32) % 3 == 0
    bits = [Integer(0, 1)] * 32
    result, seen = run(
        optimizer, lambda x: (x != target).sum(axis=1), bits, max_evals=3000
    )
    assert set(seen.ravel()) == {0, 1}
    assert len(np.unique(seen, axis=0)) == len(seen) == result.nfev <= 3000
    # The best of 3000 random strings is wrong in about seven places.
    assert result.fun <= (4 if isinstance(optimizer, Firefly | FishSchool) else 3)


def test_mixed_space(optimizer):
    space = [
        Real(1e-6, 1e2, log=True),
        Integer(-9, 9),
        Categorical(["a", None, 3]),
        (2, 2),
    ]

    def cost(points):
        return [
            abs(np.log10(r) + 4) + abs(k - 7) + (c is not None) for r, k, c, _ in points
        ]

    result, _ = run(optimizer, cost, space, max_evals=3000)
    assert result.x.tolist() == [
        pytest.approx(1e-4, rel=expected(optimizer, 0.5, 1)),
        7,
        None,
        2,
    ]


def test_nothing_to_search(optimizer):
    result, seen = run(optimizer, bounds=np.c_[OPTIMUM, OPTIMUM])
    assert (result.fun, len(seen), result.stop_reason) == (0, 1, "exhausted")


def test_starts_in_init_bounds_and_can_leave_them(optimizer):
    result, seen = run(optimizer, init_bounds=[(-10, 10)] * 4, max_evals=8000)
    assert np.abs(seen[: result.history["n_evals"][0]]).max() <= 10
    assert result.fun < 100  # The best inside them is 5170.


def test_ask_and_tell_by_hand(optimizer):
    problem = Problem(*np.transpose(BOX), max_evals=3000, seed=0)
    search, values = optimizer.start(problem), []
    while len(values) < problem.max_evals:
        told = sphere(search.ask())
        values.extend(told)
        problem.progress = min(1, len(values) / problem.max_evals)
        search.tell(told)
    assert min(values) < min(values[:10]) / 20


def test_population_size_sets_the_first_generation(optimizer):
    small, large = (
        run(clone(optimizer).set_params(population_size=size))[0].history["n_evals"][0]
        for size in (10, 20)
    )
    assert large == 2 * small


def test_bad_setting_is_named(optimizer):
    with pytest.raises(ValueError, match=r"population_size.*-3"):
        run(clone(optimizer).set_params(population_size=-3))


def test_trains_a_network(optimizer):
    X, y = load_iris(return_X_y=True)
    model = MetaheuristicMLPClassifier(
        (4,), optimizer=optimizer, max_evals=10_000, random_state=0
    )
    assert model.fit(X, y).score(X, y) > expected(optimizer, 0.85, 0.8)
