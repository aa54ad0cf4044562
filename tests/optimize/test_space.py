import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skmeta.optimize import Categorical, DifferentialEvolution, Integer, Real, minimize


def first_points(bounds, n=3000, **options):
    seen = []
    options = {
        "optimizer": DifferentialEvolution(max(4, n)),
        "random_state": 0,
    } | options
    minimize(
        lambda x: seen.append(x) or np.zeros(len(x)),
        bounds,
        max_evals=n,
        vectorized=True,
        **options,
    )
    return np.concatenate(seen)


def test_each_kind_is_sampled_evenly():
    space = [Real(1e-3, 1e3, log=True), Integer(-1, 2), Categorical([0.5, 8.0, 3.0])]
    reals, integers, choices = first_points(space).T
    assert np.quantile(np.log10(reals), [0, 0.25, 1]) == pytest.approx(
        [-3, -1.5, 3], abs=0.1
    )
    for column, values in [(integers, [-1, 0, 1, 2]), (choices, [0.5, 8, 3])]:
        shares = [np.mean(column == value) for value in values]
        assert shares == pytest.approx([1 / len(values)] * len(values), abs=0.03)


def test_log_integers_favour_small_values():
    integers = first_points([Integer(1, 10_000, log=True), (0, 1)])[:, 0]
    assert integers.min() == 1
    assert 50 < np.median(integers) < 100


@pytest.mark.parametrize(
    ("space", "types"),
    [
        ([(0, 1), Real(1, 2)], [np.float64] * 2),
        ([Integer(0, 5), Categorical([8, 16])], [np.int64] * 2),
        ([Categorical([False, True])] * 2, [np.bool_] * 2),
        ([Integer(0, 5), (0, 1)], [int, float]),
        ([Categorical([(5,), (5, 5)]), Categorical(["a", "b"])], [tuple, str]),
    ],
)
def test_values_arrive_with_their_own_type(space, types):
    def check(x):
        assert list(map(type, x)) == types
        return 0

    assert list(map(type, minimize(check, space, max_evals=3).x)) == types


dimensions_with_a_value = st.one_of(
    st.integers(1, 2**50).map(lambda k: (Integer(-k, k), k)),
    st.integers(1, 999).map(lambda k: (Integer(1, 999, log=True), k)),
    st.integers(0, 1).map(lambda k: (Integer(0, 1), k)),
    st.floats(-3, 3).map(lambda x: (Real(-3, 3), x)),
    st.floats(1e-9, 1).map(lambda x: (Real(1e-9, 1, log=True), pytest.approx(x))),
    st.sampled_from(["ab", None, (1, 2), ()]).map(
        lambda c: (Categorical(["ab", None, (1, 2), ()]), c)
    ),
    st.just((Categorical(["only"]), "only")),
)


@given(st.lists(dimensions_with_a_value, min_size=1, max_size=4))
def test_x0_comes_back_as_given(pairs):
    space, expected = zip(*pairs, strict=True)
    x0 = [getattr(value, "expected", value) for value in expected]
    assert minimize(lambda x: 0, space, x0=x0, max_evals=1).x.tolist() == list(expected)


def test_init_bounds_in_a_mixed_space():
    kinds = Categorical([1, 2])
    space, start = (
        [Real(1e-9, 1, log=True), Integer(0, 99), kinds],
        [(0.1, 1), (7, 7), kinds],
    )
    points = first_points(space, 50, init_bounds=start)
    assert points[:, 0].min() >= 0.1
    assert (set(points[:, 1]), set(points[:, 2])) == ({7}, {1, 2})


@pytest.mark.parametrize(
    ("space", "size"),
    [([Integer(-1, 1), Categorical([3, 4])], 6), ([Integer(0, 1)] * 3, 8)],
)
def test_small_space_ends_when_every_point_is_seen(space, size):
    result = minimize(lambda x: x.sum(), space, max_evals=10**9, random_state=0)
    assert (result.nfev, result.stop_reason) == (size, "exhausted")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Real(2, 1), "low <= high"),
        (lambda: Real(0, np.inf), "finite"),
        (lambda: Real(0, 1, log=True), "low > 0"),
        (lambda: Integer(0, 2.5), "integers"),
        (lambda: Integer(0, 2**62), r"2\*\*50"),
        (lambda: Categorical([]), "non-empty"),
        (lambda: Categorical("relu"), "list"),
        (lambda: first_points([Categorical(["a"])], x0=["b"]), "'b' at coordinate 0"),
        (lambda: first_points([Integer(0, 5)], x0=[1.5]), "1.5"),
        (lambda: first_points({"a": (0, 1)}), "list"),
    ],
)
def test_bad_spaces(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize("optimizer", ["lshade", "pso", "cmaes"])
def test_collapsed_search_starts_afresh(optimizer):
    options = {"optimizer": optimizer, "max_evals": 99, "random_state": 0}
    assert minimize(np.sum, [Integer(0, 3)] * 2, **options).stop_reason == "exhausted"
