import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skmeta._search import (
    Deadline,
    FoldRace,
    FoldResult,
    FoldTask,
    ParameterSpace,
    ScreenedEvolution,
    Workers,
)
from skmeta.optimize import Integer


def race_on(scores, batch=16):
    """Race the rows of a table of scores by fold, and return the values too."""
    task = FoldTask(lambda k, fold: FoldResult({"s": scores[k, fold]}, {}, 0, 0), "s")
    with Workers(1, "threads", []) as workers:
        race = FoldRace(task, scores.shape[1], workers, Deadline(math.inf), racing=True)
        rows = range(len(scores))
        values = [race(rows[first : first + batch]) for first in rows[::batch]]
    return race, np.concatenate(values)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.integers(1, 12), st.integers(1, 20))
def test_the_least_value_is_a_true_mean(seed, n_folds, batch):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(50, n_folds)) + rng.normal(size=(50, 1))
    race, values = race_on(scores, batch)
    winner = race.best[0].candidate
    assert values.argmin() == winner
    assert -values[winner] == pytest.approx(scores[winner].mean())
    for trial in race.all:
        assert all(-scores[trial.candidate, k] == v for k, v in trial.losses.items())


def test_hard_and_easy_folds_change_nothing():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(200, 5)) + 3 * rng.normal(size=(200, 1))
    plain, _ = race_on(scores)
    shifted, _ = race_on(scores + np.array([50, -20, 0, 7, -300]))
    assert [set(t.losses) for t in plain.all] == [set(t.losses) for t in shifted.all]
    assert plain.best[0].candidate == scores.mean(axis=1).argmax()
    assert sum(len(trial.losses) for trial in plain.all) < scores.size / 3


@pytest.mark.parametrize("weak_fold", range(5))
def test_no_fold_decides_alone(weak_fold):
    scores = np.random.default_rng(0).normal(size=(48, 5)) / 100
    scores[32:] += 1
    scores[32:, weak_fold] -= 2
    assert race_on(scores)[0].best[0].candidate >= 32


def test_equal_scores_all_finish():
    race, _ = race_on(np.tile([0.1, 0.7, 0.3], (40, 1)))
    assert len(race.best) == 40


def test_screening_proposes_no_whole_numbers_twice():
    space = ParameterSpace({"a": Integer(1, 40), "b": Integer(1, 60, log=True)})
    search, proposed = ScreenedEvolution().start(space.problem(999, 0)), []
    for _ in range(10):
        points = [tuple(params.values()) for params in space.decode(search.ask())]
        search.tell(np.square(np.subtract(points, 9)).sum(axis=1))
        proposed += points
    assert (9, 9) in proposed
    assert len(set(proposed[32:])) == len(proposed[32:]) > 100
