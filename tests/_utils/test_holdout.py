import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GroupKFold, KFold

from skmeta._utils.holdout import hold_out


def split(labels, groups=None, cv=None, fraction=0.2, most=np.inf, seed=0):
    labels = np.array(labels)
    options = {"cv": cv, "fraction": fraction, "most": most, "seed": seed}
    return hold_out(
        labels[:, None], labels, groups, rows=np.arange(len(labels)), **options
    )


def test_share_is_capped_and_nothing_is_held_from_lone_rows():
    assert len(split([0, 1] * 500, most=50)[1]) == 50
    assert len(split([0, 1])[1]) == 0
    with pytest.raises(ValueError, match="No rows can be held out"):
        split([0, 1, 0, 1], [7] * 4)


@pytest.mark.parametrize(("cv", "held"), [(None, [20, 2, 1, 0]), (2, [50, 5, 1, 0])])
def test_each_class_gives_its_share_and_keeps_a_row(cv, held):
    labels = np.repeat([0, 1, 2, 3], [100, 10, 2, 1])
    _, validation = split(labels, cv=cv)
    assert np.bincount(labels[validation], minlength=4).tolist() == held


@given(st.integers(0, 2**32), st.sampled_from([None, 3, GroupKFold(3)]))
def test_groups_never_straddle(seed, cv):
    rng = np.random.default_rng(seed)
    labels, groups = rng.integers(3, size=120), rng.choice(list("abcdefghijkl"), 120)
    training, validation = split(labels, groups, cv, seed=seed)
    assert not set(groups[training]) & set(groups[validation])
    assert sorted([*training, *validation]) == list(range(120))


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, 1, 0, 1], [0, 1, 1, 0], KFold(2)), "same rows or groups"),
        (([0, 0, 1, 1], None, KFold(2)), "no training rows"),
        (([0, 1, 0, 1], np.array(["a", "b", None, "a"])), "none missing"),
        (([0, 1, 0, 1], [1, 2, np.nan, 3]), "none missing"),
        (([0, 1, 0, 1], None, 1), "at least 2"),
    ],
)
def test_unusable_splits_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        split(*arguments)
