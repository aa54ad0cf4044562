import cmaes
import numpy as np
import pytest
from scipy.stats import ortho_group

from skmeta.optimize import CMAES, LSHADE, Auto, Problem, minimize
from skmeta.optimize._cmaes import samples_of


@pytest.mark.parametrize("kind", [cmaes.CMA, cmaes.SepCMA])
def test_batch_sampling_equals_the_packages(kind):
    strategy = kind(np.ones(4), 0.5, seed=0)
    for _ in range(10):
        points = [strategy.ask() for _ in range(strategy.population_size)]
        strategy.tell([(x, np.cumsum(x) @ np.cumsum(x)) for x in points])
    strategy.reseed_rng(1)
    normals = np.random.RandomState(1).randn(3, 4)
    expected = [strategy.ask() for _ in range(3)]
    np.testing.assert_allclose(samples_of(strategy, normals), expected)


def least(fun, n_dims, optimizer, max_evals):
    options = {"max_evals": max_evals, "vectorized": True, "random_state": 0}
    return minimize(fun, [(-5, 5)] * n_dims, optimizer=optimizer, **options)


def rastrigin(x):
    return ((x - 1) ** 2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)


@pytest.mark.parametrize("optimizer", ["cmaes", "auto"])
def test_learns_a_rotated_ill_conditioned_bowl(optimizer):
    stretch = ortho_group.rvs(8, random_state=0) * np.logspace(0, 3, 8)
    assert (
        least(
            lambda x: (((x - 2) @ stretch) ** 2).sum(axis=1), 8, optimizer, 12_000
        ).fun
        < 1e-10
    )


def test_restarts_grow_and_escape_local_minima():
    result = least(rastrigin, 3, "cmaes", 30_000)
    assert result.fun < 1e-8
    assert {7, 14, 28} < set(np.diff(result.history["n_evals"]))


def test_optimum_in_a_corner():
    assert least(lambda x: x.sum(axis=1), 5, "cmaes", 4000).fun == pytest.approx(-25)


@pytest.mark.parametrize("optimizer", ["cmaes", "auto"])
def test_many_dimensions(optimizer):
    assert (
        least(lambda x: ((x - 2) ** 2).sum(axis=1), 300, optimizer, 30_000).fun < 1e-3
    )


def test_mirrored_samples_are_opposite():
    problem = Problem([-99] * 3, [99] * 3, 99, seed=0, init_bounds=([0] * 3, [1] * 3))
    search = CMAES(6, mirrored=True).start(problem)
    mean = search.ask()[0].copy()
    search.tell(np.arange(6.0))
    points = search.ask()
    np.testing.assert_allclose(points[:3] + points[3:], [2 * mean] * 3)


def test_auto_solves_what_cmaes_alone_does_not():
    assert (
        least(rastrigin, 10, "auto", 100_000).fun
        < 1e-8
        < least(rastrigin, 10, "cmaes", 100_000).fun
    )


@pytest.mark.parametrize("size", [None, 500])
def test_separable_variances_stay_positive(size):
    assert least(rastrigin, 3, CMAES(size, separable=True), 20_000).fun < 1


@pytest.mark.parametrize("winner", [LSHADE, CMAES])
def test_better_method_runs_the_last_leg_from_the_best_point(winner):
    problem = Problem([0, 0], [1, 1], 10_000, seed=0)
    relay, runners, champion = Auto().start(problem), [], None
    for problem.progress in (0.1, 0.25, 0.5, 0.7, 0.8):
        runners.append(type(relay.runner))
        points = relay.ask().copy()
        values = np.ones(len(points))
        if runners == [LSHADE] or (winner is CMAES and len(runners) == 3):
            champion, values[-1] = points[-1], -len(runners)
        relay.tell(values)
    assert runners == [LSHADE, LSHADE, CMAES, CMAES, winner]
    np.testing.assert_array_equal(relay.best_points, [champion])
