import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skmeta.optimize import CMAES, COBRA, DEPSO, Optimizer, Problem, Search, minimize
from skmeta.optimize._fuzzy import size_changes


@pytest.mark.parametrize(
    ("success", "winner", "others", "tied"),
    [(0, 2, 1.257, 2), (0.5, 0.743, -0.743, 0), (1, -1.257, -2, -2)],
)
def test_controller_check_values(success, winner, others, tied):
    changes = size_changes(np.linspace(0, 1, 6), success, 2, 4)
    assert changes == pytest.approx([winner] + [others] * 5, abs=1e-3)
    assert size_changes(np.zeros(6), success, 2, 4) == pytest.approx(
        [tied] * 6, abs=1e-9
    )


@given(st.lists(st.floats(0, 1), min_size=7, max_size=7))
def test_controller_equals_its_21_rules(inputs):
    *x, success = inputs
    low = [max(0, 1 - 2 * value) for value in x]
    levels = [
        max(0, 1 - 2 * success),
        1 - abs(2 * success - 1),
        max(0, 2 * success - 1),
    ]
    rules = [
        (level, [peak] * 6) for level, peak in zip(levels, [2, 0, -2], strict=True)
    ]
    for k in range(6):
        premise = min(low[j] if j == k else 1 - low[j] for j in range(6))
        for level, own, other in zip(levels, [2, 2, 0], [0, -2, -2], strict=True):
            rules.append(
                (min(premise, level), [own if j == k else other for j in range(6)])
            )
    y = np.linspace(-4, 4, 801)
    shapes = [
        np.max([np.clip(1 - abs(y - peaks[k]) / 2, 0, s) for s, peaks in rules], axis=0)
        for k in range(6)
    ]
    expected = [np.average(y, weights=shape) for shape in shapes]
    assert size_changes(np.array(x), success, 2, 4) == pytest.approx(expected, abs=1e-9)


def sizes(fun, optimizer, max_evals=60_000):
    options = {"max_evals": max_evals, "vectorized": True, "random_state": 0}
    history = minimize(fun, [(0, 1)] * 2, optimizer=optimizer, **options).history
    return pd.DataFrame(history).filter(like="size_")


@pytest.mark.parametrize("sizing", ["fuzzy", "original"])
def test_all_grow_while_stalled_up_to_the_total(sizing):
    table = sizes(lambda x: np.zeros(len(x)), COBRA(sizing=sizing))
    assert list(table) == [
        f"size_{n}" for n in ("pso", "wps", "ffa", "csa", "ba", "fss")
    ]
    assert (
        table.iloc[[0, 7, 8, 14, 15]].to_numpy().T.tolist()
        == [[10, 10, 12, 12, 14]] * 6
    )
    assert table.sum(axis=1).max() == 300


@pytest.mark.parametrize("sizing", ["fuzzy", "original"])
def test_all_shrink_while_improving(sizing):
    levels = iter(range(0, -10_000, -1))
    table = sizes(lambda x: np.full(len(x), next(levels)), COBRA(sizing=sizing), 6000)
    assert table.min().min() == 4
    assert table.iloc[-1].sum() == 24


def next_generation(search, values):
    search.tell(values(len(search.ask())))
    while search.mid_generation:
        search.tell(values(len(search.ask())))


def test_best_mean_takes_the_others_worst():
    search = COBRA(components=["de"] * 3, sizing="original").start(
        Problem([0], [1], 999)
    )
    # The last has the best value, and the second the best mean.
    next_generation(search, lambda n: np.r_[[5] * 9, 6, [2] * 10, 0, [5] * 8, 7.0])
    next_generation(search, lambda n: np.full(n, 9.0))
    assert search.report() == {"size_de": 9, "size_de_2": 12, "size_de_3": 9}
    assert search.components[1].values[-2:].tolist() == [6, 7]


def test_migrants_are_the_others_bests_and_replace_a_fifth():
    cobra = COBRA(components=["de"] * 4, migration_period=1)
    search = cobra.start(Problem([0], [1], 999))
    next_generation(search, lambda n: np.arange(40.0))
    next_generation(search, lambda n: np.full(n, 99.0))
    assert search.components[0].values.tolist() == [*range(8), 10, 20]
    assert search.components[3].values.tolist() == [*range(30, 38), 0, 10]


@pytest.mark.parametrize(("expected_evals", "period"), [(5000, 10), (40_000, 20)])
def test_migration_follows_the_length_of_the_run(expected_evals, period):
    problem = Problem([0], [1], 10**9)
    problem.expected_evals = expected_evals
    search = COBRA(components=["de", "de"]).start(problem)
    next_generation(search, lambda n: np.arange(20.0))
    while search.components[1].best_value > 0 and search.n_moves < 99:
        next_generation(search, lambda n: np.full(n, 99.0))
    assert search.n_moves == period


def test_memory_check_counts_a_components_covariance():
    team = COBRA(components=[CMAES(separable=False), "de"])
    with pytest.raises(MemoryError):
        minimize(np.sum, [(0, 1)] * 200_000, optimizer=team, max_evals=9)


class Oracle(Optimizer, Search):
    def start(self, problem):
        return self

    def ask(self):
        return [[0.25, 0.25]]

    def tell(self, values):
        self.finished = True


@pytest.mark.parametrize("cooperation", [COBRA, DEPSO])
def test_users_own_search_can_win_a_cooperation(cooperation):
    optimizer = cooperation(20, components=["ga", Oracle()])
    table = sizes(lambda x: np.abs(x - 0.25).sum(axis=1), optimizer, 500)
    assert table["size_Oracle"].iloc[-1] > table["size_ga"].iloc[-1]


@pytest.mark.parametrize(
    ("optimizer", "message"),
    [
        (COBRA(components=["de"]), "two or more"),
        (COBRA(components=["de", "nope"]), "nope"),
        (COBRA(fuzzy_step=5), "fuzzy_max_step"),
        (DEPSO(10, min_size=20), "min_size <= population_size"),
    ],
)
def test_bad_settings(optimizer, message):
    with pytest.raises(ValueError, match=message):
        sizes(np.sum, optimizer)


def test_default_size_yields_to_given_limits():
    assert sizes(lambda x: x[:, 0], DEPSO(max_size=50)).iloc[0].tolist() == [50, 50]
