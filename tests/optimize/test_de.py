from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from scipy.stats import chisquare

from skmeta.optimize import DifferentialEvolution, Problem
from skmeta.optimize._de import cross, distinct_others


def test_partners_are_distinct_and_uniform():
    rng = np.random.default_rng(0)
    counts = Counter()
    for _ in range(2000):
        counts.update(zip(range(4), *distinct_others(rng, 4, [4, 4, 5]), strict=True))
    assert set(counts) == {p for p in permutations(range(5), 4) if 4 not in p[:3]}
    assert chisquare(list(counts.values())).pvalue > 0.01


@pytest.mark.parametrize("rate", [0, 0.3, 1])
def test_crossover_takes_one_coordinate_and_a_share_of_the_rest(rate):
    problem = Problem([0] * 10, [1] * 10, 1, seed=0)
    taken = cross(problem, np.zeros((4000, 10)), np.ones((4000, 10)), rate).sum(axis=1)
    assert taken.min() >= 1
    assert taken.mean() == pytest.approx(1 + 9 * rate, rel=0.02)


def test_stray_coordinate_goes_halfway_to_the_bound():
    trial = cross(
        Problem([0] * 3, [1] * 3, 1), np.full((1, 3), 0.4), np.c_[-3, 0.9, 7], 1
    )
    np.testing.assert_allclose(trial, [[0.2, 0.9, 0.7]])


def test_trials_follow_the_formula_and_win_ties():
    problem = Problem([-99] * 2, [99] * 2, 100, seed=0, init_bounds=([0, 0], [1, 1]))
    search = DifferentialEvolution(4, crossover_rate=1).start(problem)
    parents = search.ask().copy()
    search.tell(np.ones(4))
    trials = search.ask().copy()
    for i, trial in enumerate(trials):
        others = permutations(np.delete(parents, i, axis=0))
        assert any(np.allclose(trial, a + 0.5 * (b - c)) for a, b, c in others)
    search.tell(np.array([0, 1, 2, np.inf]))
    np.testing.assert_array_equal(search.points, [*trials[:2], *parents[2:]])
