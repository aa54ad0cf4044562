"""Single moves against formulas written out plainly, and published check values."""

import copy

import numpy as np
import pytest

from skmeta.optimize import (
    LSHADE,
    BatAlgorithm,
    ChaoticGreyWolf,
    CuckooSearch,
    DifferentialEvolution,
    Firefly,
    FishSchool,
    GreyWolf,
    ParticleSwarm,
    Problem,
    Whale,
    WolfPack,
    minimize,
)
from skmeta.optimize._chaotic_grey_wolf import logistic_map
from skmeta.optimize._cuckoo import mantegna_scale

N, D, R, TAU = 12, 3, 20, 0.25


def height(points):
    return np.abs(points - 1).sum(axis=1)


def clip(points):
    return np.clip(points, -10, 10)


def begin(optimizer, values=height):
    """Return a search after one generation, its points and best, and a twin problem."""
    problem = Problem([-10] * D, [10] * D, 10_000, seed=0)
    search = optimizer.set_params(population_size=N).start(problem)
    x = search.ask().copy()
    search.tell(values(x))
    problem.progress = TAU
    return search, x, x[values(x).argmin()], copy.deepcopy(problem)


def assert_asks(search, expected):
    np.testing.assert_allclose(search.ask(), clip(expected), atol=2e-5)


def test_wolf_pack():
    search, x, g, twin = begin(WolfPack(step_size=0.4, final_step_size=0.4e-4))
    steps = 2 * twin.rng.random(N) * 0.4 * np.sqrt(D) * 10 ** (-4 * TAU)
    for i, s in enumerate(steps):
        distance = np.linalg.norm((g - x[i]) / R)
        if distance > s:
            x[i] += s * (g - x[i]) / distance
        else:
            x[i] = g + R * s * twin.rng.standard_normal(D) / np.sqrt(D)
        g = search.best_point
    assert_asks(search, x)


def test_firefly_ignores_equally_bright_ones():
    def rounded(points):
        return height(points) // 5

    search, x, _, twin = begin(Firefly(), rounded)
    start, f = x.copy(), rounded(x)
    for i in range(N):
        for j in np.argsort(f, kind="stable")[::-1]:
            if f[j] < f[i]:
                r = np.linalg.norm((start[j] - x[i]) / R)
                x[i] += (0.2 + 0.8 * np.exp(-(r**2))) * (start[j] - x[i])
    alpha = 0.5 * (1e-4 / 0.9) ** TAU
    expected = clip(x + alpha * R * (twin.quick_uniform(N, D) - 0.5))
    np.testing.assert_allclose(search.ask(), expected, atol=2e-3)


def test_cuckoo():
    assert mantegna_scale(1.5) == pytest.approx(0.696575, abs=1e-6)
    search, x, g, twin = begin(CuckooSearch())
    a, b, c = twin.quick_normal(3, N, D)
    flown = clip(x + 0.01 * 0.696575 * a / np.abs(b) ** (1 / 1.5) * (x - g) * c)
    assert_asks(search, flown)
    search.tell(height(flown))

    x = np.where((height(flown) < height(x) - 1e-9)[:, None], flown, x)
    gaps = x[twin.rng.permutation(N)] - x[twin.rng.permutation(N)]
    moving = twin.quick_uniform(N, D) > 0.25
    assert_asks(search, x + twin.rng.random((N, 1)) * gaps * moving)


@pytest.mark.parametrize("food", [True, False])
def test_fish_school(food):
    search, x, _, twin = begin(FishSchool())
    s = 0.1 * 10 ** (-3 * TAU)
    tried = clip(x + s * R * (2 * twin.quick_uniform(N, D) - 1))
    assert_asks(search, tried)
    values = height(tried) if food else height(x)
    search.tell(values)

    gains, weights = np.maximum(height(x) - values, 0), np.full(N, 250.0)
    if food:
        moves = (tried - x) * (gains > 0)[:, None]
        weights += gains / gains.max()
        x = x + moves + gains @ moves / gains.sum()
    outwards = x - weights @ x / weights.sum()
    outwards /= np.linalg.norm(outwards / R, axis=1, keepdims=True)
    assert_asks(
        search, x + (-2 if food else 2) * s * twin.rng.random((N, 1)) * outwards
    )


def test_bat():
    search, x, g, twin = begin(BatAlgorithm())
    search.pulse_rates[:] = 0.5
    search.loudness[:] = loudness = np.linspace(0, 2, N)
    frequency, pulse, hearing = twin.rng.random((3, N))
    y = x + np.clip((x - g) * 0.5 * frequency[:, None], -0.2 * R, 0.2 * R)
    epsilon = 2 * twin.quick_uniform(np.sum(pulse > 0.5), D) - 1
    y[pulse > 0.5] = g + epsilon * loudness.mean() * 0.1 * R * 10 ** (-4 * TAU)
    assert_asks(search, y)
    search.tell(height(clip(y)))

    accepted = (hearing < loudness) & (height(clip(y)) < height(x))
    assert 0 < accepted.sum() < N
    np.testing.assert_allclose(search.loudness, np.where(accepted, 0.9, 1) * loudness)
    rates = np.where(accepted, search.pulse_limits * (1 - np.exp(-0.9)), 0.5)
    np.testing.assert_allclose(search.pulse_rates, rates)


def test_grey_wolf_and_its_leaders():
    search, x, _, twin = begin(GreyWolf())
    leaders, targets = x[np.argsort(height(x))[:3]], []
    for leader in leaders:
        u, v = twin.quick_uniform(2, N, D)
        targets.append(
            leader - 2 * (1 - TAU) * (2 * u - 1) * np.abs(2 * v * leader - x)
        )
    assert_asks(search, np.mean(targets, axis=0))
    new_alpha = search.ask()[5].copy()
    search.tell(np.where(np.arange(N) == 5, -1.0, 99))
    np.testing.assert_array_equal(search.leaders, [new_alpha, *leaders[:2]])


def test_whale():
    search, x, g, twin = begin(Whale())
    draws, others = twin.rng.random((4, N)).T, x[twin.rng.integers(N, size=N)]
    for i, (u, v, w, p) in enumerate(draws):
        A, C, turn = 2 * (1 - TAU) * (2 * u - 1), 2 * v, 1 - (2 + TAU) * w
        if p < 0.5:
            x[i] = g + np.abs(g - x[i]) * np.exp(turn) * np.cos(2 * np.pi * turn)
        else:
            leader = g if abs(A) < 1 else others[i]
            x[i] = leader - A * np.abs(C * leader - x[i])
    assert_asks(search, x)


def test_logistic_map():
    c = np.array([0.7])
    orbit = [logistic_map(c)[0] for _ in range(3)]
    assert orbit == pytest.approx([0.819, 0.5781321, 0.9511920])


@pytest.mark.parametrize("form", ["repaired", "printed"])
def test_chaotic_leaders_count_as_one_a_half_and_a_third(form):
    search, x, _, _ = begin(ChaoticGreyWolf(form=form))
    # Every stream steps to one half, which makes A zero: each target is its leader.
    search.chaos[:] = search.weight_chaos[:] = (1 - np.sqrt(1 - 2 / 3.9)) / 2
    weights = np.array([6, 3, 2]) / (11 if form == "repaired" else 12)
    assert_asks(search, np.tile(weights @ x[np.argsort(height(x))[:3]], (N, 1)))


@pytest.mark.parametrize("optimizer", [ChaoticGreyWolf(), Whale(shift_invariant=True)])
def test_translating_the_problem_translates_the_search(optimizer):
    def best(shift):
        options = {"optimizer": optimizer, "vectorized": True, "random_state": 0}
        box = [(shift - 10, shift + 10)] * D
        return minimize(lambda x: height(x - shift), box, max_evals=200, **options).x

    np.testing.assert_allclose(best(500) - 500, best(0), atol=1e-8)


def test_lshade_learns_lehmer_means_and_archives_beaten_parents():
    search, x, _, _ = begin(LSHADE(), lambda x: np.full(N, 10.0))
    F, Cr = np.linspace(0.1, 1, N), np.linspace(1, 0, N)
    search._draw_settings = lambda: (F, Cr)
    search.ask()
    search.tell(np.r_[9, 7, 10, np.full(N - 3, 11)])
    w = np.array([0.25, 0.75])
    for memory, used in [(search.mean_F, F[:2]), (search.mean_Cr, Cr[:2])]:
        assert memory == pytest.approx([w @ used**2 / (w @ used)] + [0.5] * 5)
    assert sorted(search.archive.tolist()) == sorted(x[:2].tolist())
    assert len(search) == round(N + (4 - N) * TAU)


def test_lshade_draws_positive_cauchy_steps_and_zero_from_a_terminal_slot():
    search = LSHADE(20_000).start(Problem([0], [1], 10, seed=0))
    search.tell(np.zeros(len(search.ask())))
    search.mean_Cr[:] = -np.inf
    F, Cr = search._draw_settings()
    redrawn = 0.5 + 0.1 * np.random.default_rng(0).standard_cauchy(200_000)
    levels = [0.02, 0.25, 0.5, 0.75, 0.99]
    expected = np.quantile(np.minimum(redrawn[redrawn > 0], 1), levels)
    np.testing.assert_allclose(np.quantile(F, levels), expected, atol=0.02)
    assert not Cr.any()


PAPER_BAT = BatAlgorithm(step_size=0.01, final_step_size=0.01)


@pytest.mark.parametrize(
    ("optimizer", "shifted", "error"),
    [
        (ParticleSwarm(), True, 2e-12),
        (ParticleSwarm(inertia=1, cognitive=2, social=2), True, 520),
        (DifferentialEvolution(), True, 1e-10),
        (WolfPack(), True, 5e-7),
        (Firefly(), True, 8e-5),
        (FishSchool(), True, 2e-4),
        (BatAlgorithm(), True, 9e-8),
        (PAPER_BAT, True, 0.04),
        (GreyWolf(), False, 1e-38),
        (GreyWolf(), True, 2.6),
        (ChaoticGreyWolf(form="printed"), False, 1e-85),
        (ChaoticGreyWolf(form="printed"), True, 920),
        (ChaoticGreyWolf(), False, 3e-5),
        (ChaoticGreyWolf(), True, 3e-5),
        (Whale(), False, 9e-54),
        (Whale(), True, 1700),
        (Whale(shift_invariant=True), True, 5e-4),
    ],
    ids=repr,
)
def test_order_of_magnitude_on_a_sphere(optimizer, shifted, error):
    """Independent prototypes of the same formulas reached these errors."""

    def final_error(seed):
        optimum = shifted * np.random.default_rng(seed).uniform(-80, 80, 10)
        return minimize(
            lambda x: ((x - optimum) ** 2).sum(axis=1),
            [(-100, 100)] * 10,
            optimizer=optimizer.set_params(population_size=30),
            max_evals=9000,
            vectorized=True,
            random_state=seed,
        ).fun

    exponent = np.log10(np.median([final_error(seed) for seed in range(5)]))
    assert exponent == pytest.approx(np.log10(error), abs=1.5, rel=0.15)
