import numpy as np
import pytest

from skmeta.optimize import DEPSO, Problem, minimize


def sizes_when(fun, **options):
    options = {"max_evals": 150_000, "optimizer": "de_pso"} | options
    history = minimize(
        fun, [(0, 1)] * 2, vectorized=True, random_state=0, **options
    ).history
    return np.c_[history["size_pso"], history["size_de"]]


def flat(points):
    return np.zeros(len(points))


def test_stalled_components_gain_two_once_the_window_is_full():
    sizes = sizes_when(flat)
    assert sizes[:10].tolist() == [[75, 75]] * 8 + [[77, 77], [79, 79]]
    assert sizes.max() == 300


def test_improving_components_lose_one():
    levels = iter(range(0, -10_000, -1))
    sizes = sizes_when(lambda x: flat(x) + next(levels), max_evals=10_000)
    assert sizes[:10].tolist() == [[75, 75]] * 8 + [[74, 74], [73, 73]]
    assert sizes.min() == 25


def test_contest_then_migration():
    search = DEPSO().start(Problem([0, 0], [1, 1], 10**5, seed=0))
    swarm, evolution = search.components
    champion = search.ask()[-1].copy()
    search.tell(np.r_[np.ones(149), 0])

    def next_generation():
        search.tell(np.full(len(search.ask()), 2.0))
        while search.mid_generation:
            search.tell(np.full(len(search.ask()), 2.0))
        return len(swarm), len(evolution)

    assert [next_generation() for _ in range(7)] == [
        (75 - k, 75 + k) for k in range(2, 15, 2)
    ]
    # Both have now stalled, which cancels the swarm's loss and doubles DE's gain.
    assert [next_generation() for _ in range(2)] == [(61, 93), (61, 97)]
    assert swarm.best_value == 1

    assert next_generation() == (61, 101)
    (migrant,) = np.flatnonzero(swarm.values == 0)
    assert swarm.points[migrant].tolist() == champion.tolist()
    assert swarm.positions[migrant].tolist() == champion.tolist()
    assert not swarm.velocities[migrant].any()
    # Their bests are equal now, and the migrant did not count as an improvement.
    assert next_generation() == (63, 103)


@pytest.mark.parametrize(("max_evals", "first"), [(7500, 75), (1500, 15), (100, 5)])
def test_small_budgets_scale_the_sizes(max_evals, first):
    sizes = sizes_when(flat, max_evals=max_evals)
    assert sizes[0].tolist() == [first, first]
    assert sizes.max() <= 4 * first
