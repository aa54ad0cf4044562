import cmaes
import numpy as np
import pytest
from scipy.stats import ortho_group

from skmeta.optimize import CMAES, Problem, minimize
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


def test_cmaes_takes_over_from_lshades_best_point_after_a_quarter():
    seen = []
    result = least(lambda x: seen.append(x) or rastrigin(x), 10, "auto", 10_000)
    sizes = np.array([len(batch) for batch in seen])
    handover = np.flatnonzero(np.diff(sizes) > 0)[0] + 1
    assert (sizes[0], sizes[handover - 1], sizes[handover]) == (90, 4, 20)
    assert 2500 <= sizes[:handover].sum() < 2504
    assert rastrigin(seen[handover])[0] == result.history["best_value"][handover - 1]
