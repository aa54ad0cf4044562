import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skmeta.optimize import GeneticAlgorithm, Integer, Problem, minimize
from skmeta.optimize._genes import (
    CROSSOVERS,
    cross_pairs,
    from_gray_code,
    swapped_by,
    to_gray_code,
)
from skmeta.optimize._selection import SELECTIONS, copies_by_rank, select

seeds = st.integers(0, 2**32)
VALUES = np.array([-4.0, 0, -3, 0, -1, np.inf])


def counts(method, values, rng, **options):
    return np.bincount(select(method, values, rng, **options), minlength=len(values))


@pytest.mark.parametrize("method", SELECTIONS[:3])
def test_proportionate_selection_follows_the_lead_over_the_worst(method):
    rng = np.random.default_rng(0)
    mean = np.mean([counts(method, VALUES, rng) for _ in range(2000)], axis=0)
    np.testing.assert_allclose(mean, 6 * np.array([4, 0, 3, 0, 1, 0]) / 8, atol=0.08)


@given(seeds, st.sampled_from(["stochastic_universal", "stochastic_remainder"]))
def test_counts_are_the_expected_copies_rounded(seed, method):
    rng = np.random.default_rng(seed)
    values = rng.integers(-5, 5, 21).astype(float)
    lead = values.max() - values
    assert np.all(np.abs(counts(method, values, rng) - lead / lead.mean()) < 1)


def test_ranking_is_linear_and_ties_share():
    assert copies_by_rank(VALUES, 1.5) == pytest.approx([1.5, 0.8, 1.3, 0.8, 1.1, 0.5])


@given(seeds, st.sampled_from([1, 2, 3, 4, 6]))
def test_best_wins_every_round_of_a_tournament(seed, size):
    rng = np.random.default_rng(seed)
    won = counts("tournament", np.arange(12.0), rng, tournament_size=size)
    assert (won[0], won.sum(), won[13 - size :].sum()) == (size, 12, 0)


def bits(text):
    return np.array([character == "1" for character in text])


def test_the_chapters_one_point_crossover():
    mother, father = bits("10101101"), bits("11101110")
    (swapped,) = swapped_by(np.array([[5]]), 8)
    np.testing.assert_array_equal(np.where(swapped, father, mother), bits("10101110"))
    np.testing.assert_array_equal(np.where(swapped, mother, father), bits("11101101"))


@pytest.mark.parametrize(
    ("method", "n_switches"), [("one_point", 1), ("two_point", 2), ("uniform", 7)]
)
def test_children_are_complementary(method, n_switches):
    genes = np.tile([[False], [True]], (501, 8))[:-1]
    cross_pairs(genes, method, 1.0, Problem([0], [1], 1, seed=0))
    assert np.all(genes[0:-1:2] != genes[1::2])
    assert np.diff(genes).sum(axis=1).max() == n_switches
    assert not genes[-1].any()


def test_blend_reaches_half_the_gap_beyond_each_parent():
    genes = np.tile([[0.0], [1.0]], (2000, 2))
    cross_pairs(genes, "blend", 0.85, Problem([0], [1], 1, seed=0))
    np.testing.assert_allclose(genes[::2] + genes[1::2], 1)
    assert [genes.min(), genes.max()] == pytest.approx([-0.5, 1.5], abs=0.01)
    assert np.mean(genes[::2] == 0) == pytest.approx(0.15, abs=0.03)


def test_gray_code():
    shares = np.arange(2**16)[:, None] / (2**16 - 1)
    code = to_gray_code(shares)
    np.testing.assert_array_equal(from_gray_code(code), shares)
    np.testing.assert_array_equal(code[5], bits("0000000000000111"))
    assert set(np.diff(code, axis=0).sum(axis=1)) == {1}


def solve(bounds, shift=0, **settings):
    return minimize(
        lambda x: shift + ((x - 1) ** 2).sum(axis=1),
        bounds,
        optimizer=GeneticAlgorithm(**settings),
        max_evals=4000,
        vectorized=True,
        random_state=0,
    )


@pytest.mark.parametrize("selection", SELECTIONS)
@pytest.mark.parametrize("crossover", CROSSOVERS)
def test_every_combination_learns(selection, crossover):
    settings = {"selection": selection, "crossover": crossover}
    assert solve([(-5, 5)] * 4, **settings).fun < 0.1
    if crossover != "blend":
        assert solve([Integer(0, 1)] * 24, **settings).fun <= 1


def test_elites_and_steady_state_set_the_number_of_children():
    for settings, n_children in [
        ({"n_elites": 5}, 45),
        ({"selection": "steady_state"}, 2),
    ]:
        n_evals = solve([(0, 2)], **settings).history["n_evals"]
        assert np.diff(n_evals)[:5].tolist() == [n_children] * 5


def test_stop_after_generations():
    result = solve([(0, 2)], max_generations=7)
    assert (result.nit, result.stop_reason) == (7, "converged")


def test_homogeneity_stops_the_same_at_any_level():
    settings = {"homogeneity": 0.95, "mutation_rate": 0, "crossover": "uniform"}
    results = [solve([(-5, 5)] * 3, shift, **settings) for shift in (0, 1e9, -1e9)]
    assert {(r.stop_reason, r.nit) for r in results} == {("converged", results[0].nit)}
    assert results[0].nit > 5


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"crossover": "blend", "coding": "binary"}, "real genes"),
        ({"n_elites": 50}, "n_elites"),
    ],
)
def test_conflicting_settings(settings, message):
    with pytest.raises(ValueError, match=message):
        solve([(0, 1)], **settings)
