import numpy as np
import pandas as pd
import pytest
from scipy.optimize import Bounds, rosen

from skmeta.optimize import Optimizer, Search, _minimize, _run, minimize

BOX = [(-2, 2)] * 2


def solve(fun=rosen, bounds=BOX, **options):
    defaults = {"max_evals": 500, "random_state": 0, "optimizer": "de"}
    return minimize(fun, bounds, **defaults | options)


def test_default_optimizer_solves_rosenbrock():
    result = minimize(rosen, Bounds([-2, -2], [2, 2]), max_evals=10_000, random_state=0)
    np.testing.assert_allclose(result.x, 1, atol=0.02)
    assert (result.success, result.stop_reason) == (True, "max_evals")


@pytest.mark.parametrize(
    "options",
    [
        {"fun": lambda points: rosen(points.T), "vectorized": True},
        {"fun": lambda points: rosen(points.T)[:, None], "vectorized": True},
        {"fun": lambda x: [rosen(x)]},
        {"n_jobs": 2},
    ],
)
def test_ways_of_calling_agree(options):
    np.testing.assert_array_equal(solve(**options).x, solve().x)


def test_function_may_overwrite_its_argument():
    def destructive(x):
        value = rosen(x)
        x[:] = 0
        return value

    np.testing.assert_array_equal(solve(destructive).x, solve().x)


def test_equal_bounds_fix_coordinates():
    assert solve(bounds=[(1, 1), (-2, 2)]).x == pytest.approx([1, 1], abs=0.01)
    result = solve(bounds=[(1, 1), (2, 2)], optimizer="de_pso")
    assert (result.x.tolist(), result.fun, result.nfev) == ([1, 2], 100, 1)


@pytest.mark.parametrize(("gain", "n_generations"), [(0, 6), (0.1, 6), (0.3, 10)])
def test_stall_counts_gains_over_the_whole_window(gain, n_generations):
    levels = iter(-gain * np.arange(100))
    result = solve(
        lambda points: np.full(len(points), next(levels)),
        vectorized=True,
        n_iter_no_change=5,
        tol=1,
    )
    assert result.nit == n_generations


@pytest.mark.parametrize("max_time", [0.5, 7, 130])
def test_no_evaluation_starts_after_the_deadline(monkeypatch, max_time):
    calls = []
    for module in (_run, _minimize):
        monkeypatch.setattr(module, "perf_counter", lambda: float(len(calls)))
    result = solve(lambda x: calls.append(x) or rosen(x), max_time=max_time)
    assert (result.nfev, result.stop_reason) == (np.ceil(max_time), "max_time")
    assert result.fun == min(map(rosen, calls))


def test_callback_sees_progress_and_can_stop():
    seen = []
    result = solve(callback=lambda r: seen.append(r.fun) or r.nit == 3)
    assert result.stop_reason == "callback"
    assert seen == result.history["best_value"].tolist()


def test_callback_may_raise_stop_iteration():
    assert solve(callback=lambda _: next(iter([]))).stop_reason == "callback"


@pytest.mark.parametrize("vectorized", [False, True])
def test_masked_values_are_failures(vectorized):
    result = solve(lambda x: np.ma.log(x[..., 0]) ** 2 + 1, vectorized=vectorized)
    assert result.fun == pytest.approx(1, abs=0.01)


def test_data_frames_are_read_by_rows():
    x0 = pd.DataFrame({"a": [0.5, 1], "b": [2, 1]})
    bounds = pd.DataFrame({"low": [-2, -2], "high": [2, 2]})
    assert solve(bounds=bounds, x0=x0, max_evals=2).x.tolist() == [1, 1]


def test_best_of_many_x0_guide_the_search():
    x0 = np.linspace([-2, 2], [1, 1], 200)
    seen = []
    solve(lambda x: seen.append(x) or rosen(x), x0=x0, optimizer="pso", max_evals=240)
    assert np.median(np.abs(np.array(seen[200:]) - 1)) < 0.5


def test_points_that_raise_rank_last_with_a_warning():
    with pytest.warns(RuntimeWarning, match="ranked last.*ZeroDivisionError"):
        result = solve(lambda x: rosen(x) / 1 if x[0] < 0 else 1 / 0)
    assert result.x[0] < 0 < result.n_failed


def test_errors_that_cannot_be_unpickled_rank_last_in_workers():
    class Awkward(Exception):
        def __init__(self, first, second):
            super().__init__(first + second)

    def half_broken(x):
        if x[0] < 0:
            raise Awkward("no", "pe")
        return rosen(x)

    with pytest.warns(RuntimeWarning, match="Awkward.*nope"):
        serial, parallel = solve(half_broken), solve(half_broken, n_jobs=2)
    np.testing.assert_array_equal(serial.x, parallel.x)


@pytest.mark.parametrize("vectorized", [False, True])
def test_total_failure_gives_the_cause(vectorized):
    with pytest.raises(ValueError, match=r"All 500.*KeyError") as caught:
        solve(lambda x: {}["missing"], vectorized=vectorized)
    assert isinstance(caught.value.__cause__, KeyError)


def test_ctrl_c_is_not_a_failed_point():
    def interrupted(x):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        solve(interrupted)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bounds": []}, "non-empty"),
        ({"bounds": (0, 1)}, "pair.*0 has 0"),
        ({"bounds": [(0, 1), (2, 1)]}, r"1 has \(2, 1\)"),
        ({"bounds": [(0, np.inf)]}, "finite"),
        ({"bounds": [(0, None)]}, "finite"),
        ({"x0": [0, 3]}, "coordinate 1 is 3"),
        ({"x0": {"a": 0, "b": 0}}, "x0 has 'a'"),
        ({"bounds": [(-8e307, 8e307)]}, "bounds"),
        ({"fun": lambda x: pd.NA}, "real numbers"),
        ({"x0": [0]}, "2 coordinates"),
        ({"init_bounds": [(0, 1), (0, 9)]}, "within bounds"),
        ({"init_bounds": [(0, 1), (1, 1)]}, "use x0"),
        ({"optimizer": "nope"}, "'de_pso'.*'nope'"),
        ({"max_evals": 0}, "max_evals"),
        ({"fun": lambda x: x}, r"one number.*\(2,\)"),
        ({"fun": lambda x: None}, "real numbers.*None"),
        ({"fun": lambda x: np.nan}, "only NaN"),
        ({"fun": np.sum, "vectorized": True}, r"each of the 50 rows.*\(\)"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        solve(**options)


class Scripted(Optimizer, Search):
    def __init__(self, batch):
        self.batch = batch

    def start(self, problem):
        return self

    def ask(self):
        return self.batch

    def tell(self, values):
        self.finished = True


def test_users_own_optimizer():
    result = solve(optimizer=Scripted([[0, 0], [1, 1]]))
    assert (result.x.tolist(), result.nfev, result.stop_reason) == (
        [1, 1],
        2,
        "converged",
    )
    with pytest.raises(ValueError, match="ask must return"):
        solve(optimizer=Scripted(np.empty((0, 2))))
    with pytest.raises(ValueError, match="inside the box"):
        solve(optimizer=Scripted([[0, 3]]))


def test_sizes_are_recorded_when_the_first_generation_is_cut_short():
    result = minimize(np.sum, [(0, 1)], optimizer="cobra", max_evals=16)
    assert result.history["size_pso"].tolist() == [10]
