import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skmeta._search import Outcome, Trials, stage_lengths


def serially(function, tasks):
    return [function(task) for task in tasks]


def race(train, n_stages=3, has_time=lambda: True, **options):
    return Trials(train, n_stages, serially, has_time, **options)


@given(st.integers(1, 10**6), st.integers(1, 5))
def test_stages_add_up_to_the_whole(total, n_stages):
    lengths = stage_lengths(total, n_stages)
    assert sum(lengths) == total
    assert min(lengths) >= 1
    assert len(lengths) <= n_stages


def test_a_third_goes_on_from_where_it_stopped():
    trials = race(lambda c, stage, model: Outcome(c, [*(model or []), stage]))
    trials(range(9))
    assert [len(trial.losses) for trial in trials.all] == [3, 2, 2, 1, 1, 1, 1, 1, 1]
    assert [trial.model for trial in trials.all] == [[0, 1, 2]] + [None] * 8


@given(st.lists(st.lists(st.floats(-9, 9), min_size=1, max_size=9), min_size=1))
def test_dropped_candidates_rank_below_finished_ones(batches):
    # Longer training makes every loss worse, which must not favour the dropped.
    trials = race(lambda loss, stage, _: Outcome(loss + 100 * stage))
    values = np.concatenate([trials(batch) for batch in batches])
    n_stages = np.array([len(trial.losses) for trial in trials.all])
    assert np.all(np.diff(n_stages[values.argsort()]) <= 0)
    assert values.min() == trials.best[0].loss == min(map(min, batches)) + 200


def test_an_admitted_trial_is_not_trained_again_and_its_rivals_rank_last():
    calls = []
    trials = race(lambda c, *_: calls.append(c) or Outcome(c))
    _, second = trials.finish([1, 2])
    trials.admit(second)
    assert trials([2, 3])[0] == 2
    assert calls == [1, 2] * 3 + [3]
    assert [t.candidate for t in sorted(trials.all, key=trials.rank_key)] == [2, 3, 1]


def test_ties_are_dropped_too():
    trials = race(lambda *_: Outcome(1))
    trials(range(9))
    assert sum(len(trial.losses) for trial in trials.all) == 9 + 3 + 1


def test_the_best_of_each_size_finishes():
    trials = race(lambda c, *_: Outcome(-c), size_of=lambda c: c // 10)
    trials(range(30))
    assert [trial.candidate for trial in trials.front] == [9, 19, 29]


def test_failures_rank_last_with_their_cause():
    trials = race(lambda c, *_: Outcome(1 / c))
    assert np.isnan(trials([0, np.nan, 2])).tolist() == [True, True, False]
    assert "ZeroDivisionError" in trials.all[0].error
    assert "NaN or infinity" in trials.all[1].error
    with pytest.warns(RuntimeWarning, match="2 of 3.*ZeroDivisionError"):
        trials.report_failures()


def test_nothing_starts_after_the_deadline():
    trials = race(lambda c, stage, _: Outcome(c + stage), has_time=lambda: False)
    assert trials([2, 1]).tolist() == [2, 1]
    assert trials.best[0].losses == [1]


def test_a_stage_that_was_cut_short_does_not_count():
    trials = race(lambda c, stage, _: Outcome(c - stage, stage, complete=stage == 0))
    trials([5])
    assert (trials.best[0].losses, trials.best[0].model) == ([5], 0)
