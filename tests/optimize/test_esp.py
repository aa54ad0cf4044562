import numpy as np
import pytest

from skmeta.optimize import EnforcedSubPopulations, Problem, minimize

GROUPS = np.array([5, 2, 5, 2, 2])


def begin(**settings):
    problem = Problem([0] * 5, [1] * 5, 10**6, seed=0, groups=GROUPS)
    return EnforcedSubPopulations(8, **settings).start(problem)


def test_each_member_plays_whole_in_exactly_its_trials():
    teams = begin().ask()
    for group in (2, 5):
        _, n_trials = np.unique(teams[:, group == GROUPS], axis=0, return_counts=True)
        assert n_trials.tolist() == [10] * 8
    assert len(np.unique(teams, axis=0)) > 30


def test_best_half_by_mean_survives_and_best_quarter_breeds():
    search = begin(mutation_rate=0)
    teams = search.ask()
    values = np.random.default_rng(0).random(len(teams))
    search.tell(values)
    for group in (2, 5):
        members, owners = np.unique(
            teams[:, group == GROUPS], axis=0, return_inverse=True
        )
        ranked = members[np.argsort(np.bincount(owners.ravel(), values))]
        after = search.members[:, group == GROUPS]
        np.testing.assert_array_equal(after[:4], ranked[:4])
        assert np.all((after[4:] == ranked[0]) | (after[4:] == ranked[1]))


def test_mutation_changes_one_gene_of_a_child():
    search = begin(mutation_rate=1)
    before = search.ask().copy()
    search.tell(np.arange(80.0))
    changed = ~np.isin(search.members[4:], before)
    for group in (2, 5):
        assert changed[:, group == GROUPS].sum(axis=1).tolist() == [1] * 4


def test_stagnation_rebuilds_around_the_best_team():
    search = begin(patience=3)
    best = search.ask()[17].copy()
    search.tell(1.0 * (np.arange(80) != 17))
    for _ in range(3):
        search.tell(np.ones(len(search.ask())))
    assert 0.01 < np.median(np.abs(search.members - best)) < 0.06


def test_groups_reach_it_through_minimize_past_fixed_coordinates():
    seen = []
    options = {"optimizer": "esp", "max_evals": 400, "random_state": 0}
    bounds = [(1, 1), (0, 1), (0, 1), (0, 1)]
    minimize(
        lambda x: seen.append(x) or 0, bounds, coordinate_groups=list("xaba"), **options
    )
    assert len(np.unique(np.array(seen)[:, [1, 3]], axis=0)) == 40
    with pytest.raises(ValueError, match="coordinate_groups must have 4"):
        minimize(np.sum, bounds, coordinate_groups=[0, 1], **options)
