import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import expit, log_softmax

from skmeta._utils.tables import Dataset, Scaling
from skmeta._utils.tables._scaling import fill_tiles
from skmeta._utils.threads import Threads
from skmeta.neural_network._engine import (
    ACTIVATIONS,
    LOG_LOSS,
    PINBALL,
    SQUARED_ERROR,
    Learner,
    Network,
    PopulationLoss,
    TiledRows,
    _kernels,
    _rows,
    predictions,
    raw_outputs,
)

FUNCTIONS = {
    1: expit,
    2: np.ones_like,
    3: np.tanh,
    4: lambda z: np.exp(-(z**2) / 2),
    5: lambda z: 1 - np.exp(-(z**2) / 2),
    6: lambda z: np.minimum(z**2, 1e4),
    7: lambda z: np.clip(z**3, -1e4, 1e4),
    8: np.sin,
    9: lambda z: np.minimum(np.exp(np.minimum(z, 10)), 1e4),
    10: np.abs,
    11: lambda z: np.clip(z, -1, 1),
    12: lambda z: z,
    13: lambda z: 2 * expit(z) - 1,
    14: lambda z: z / (1 + z**2),
    15: np.sign,
    16: lambda z: np.maximum(z, 0),
}
USUAL = [ACTIVATIONS[name] for name in ("identity", "logistic", "relu", "tanh")]


def reference_outputs(network, parameters, X):
    """The slow twin of the forward pass, in float64, one neuron at a time."""
    weights, biases = iter(parameters), iter(parameters[network.n_weights :])
    functions = (FUNCTIONS[code] for code in network.activations)
    columns = list(X.T)
    for width in network.widths[1:]:
        sums = [
            sum((next(weights) * c for c in columns), np.full(len(X), next(biases)))
            for _ in range(width)
        ]
        columns = [next(functions, lambda z: z)(z) for z in sums]
    return np.column_stack(columns)


def reference_log_proba(network, parameters, X):
    z = reference_outputs(network, parameters, X)
    return log_softmax(z if z.shape[1] > 1 else np.c_[0 * z, z], axis=1)


def unscaled(n_features):
    return Scaling(np.arange(n_features), np.zeros(n_features), np.ones(n_features))


def tiled(X, y, weights, loss=(LOG_LOSS, 0.0)):
    dataset = Dataset(X, unscaled(X.shape[1]), y.reshape(len(y), -1), loss)
    return TiledRows(dataset, np.arange(len(y)), weights)


def losses(network, population, X, y, weights, alpha=0.0, n_jobs=1):
    with Threads(n_jobs) as threads:
        return PopulationLoss(network, tiled(X, y, weights), alpha, threads)(population)


def probabilities(network, parameters, scaling, X, n_jobs):
    options = {"as_probabilities": True, "n_jobs": n_jobs}
    return predictions(network, parameters[None], scaling, X, **options)


def make_case(seed, n_rows, n_features, hidden, n_outputs, scale=1.0):
    rng = np.random.default_rng(seed)
    activations = rng.choice(USUAL, sum(hidden))
    network = Network(np.array([n_features, *hidden, n_outputs]), activations)
    population = rng.uniform(-scale, scale, (3, network.n_parameters))
    X = rng.normal(size=(n_rows, n_features))
    y = rng.integers(max(2, n_outputs), size=n_rows)
    return network, population, X, y, rng.uniform(1, 3, n_rows)


def cases(scales):
    return st.builds(
        make_case,
        seed=st.integers(0, 2**32),
        n_rows=st.integers(20, 300),
        n_features=st.integers(1, 20),
        hidden=st.lists(st.integers(1, 17), max_size=3),
        n_outputs=st.integers(1, 12),
        scale=st.sampled_from(scales),
    )


@given(cases([1e-3, 1, 10, 1e3, 1e6]), st.sampled_from([0, 0.3]))
def test_losses_match_float64(case, alpha):
    network, population, X, y, weights = case
    expected = [
        np.average(
            -reference_log_proba(network, p, X)[range(len(y)), y], weights=weights
        )
        + alpha / 2 * np.sum(p[: network.n_weights] ** 2) / weights.sum()
        for p in population
    ]
    np.testing.assert_allclose(losses(*case, alpha), expected, rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize("n_outputs", [1, 2, 50])
@pytest.mark.parametrize("margin", [-1e4, -30, -1, 0, 0.3, 5, 12, 17, 25])
def test_tiny_and_huge_losses_keep_their_precision(n_outputs, margin):
    network = Network(np.array([1, n_outputs]), np.empty(0, int))
    parameters = np.zeros((1, network.n_parameters))
    parameters[0, -1] = margin
    label = max(1, n_outputs - 1)
    loss = losses(network, parameters, np.zeros((1, 1)), np.array([label]), np.ones(1))
    np.testing.assert_allclose(loss, np.logaddexp(0, np.log(label) - margin), rtol=1e-5)


@given(cases([0.1, 1]))
def test_outputs_and_probabilities_match_float64(case):
    network, population, X, y, weights = case
    scaling = unscaled(X.shape[1])
    expected = [reference_outputs(network, p, X).T for p in population]
    outputs = raw_outputs(network, population[:, None], tiled(X, y, weights))
    np.testing.assert_allclose(outputs, expected, rtol=1e-4, atol=3e-5)
    proba = probabilities(network, population[0], scaling, X, 1)
    expected = np.exp(reference_log_proba(network, population[0], X))
    np.testing.assert_allclose(proba, expected, atol=1e-5)


@pytest.mark.parametrize("code", FUNCTIONS)
def test_each_activation_matches_float64(code):
    network = Network(np.array([1, 1, 1]), np.array([code]))
    x = np.r_[np.arange(-2000, 2000) / 64, -3000, 3000][:, None]
    members = np.array([[1.0, 1, 0, 0]])
    values = predictions(network, members, unscaled(1), x, as_probabilities=False)
    np.testing.assert_allclose(values, FUNCTIONS[code](x), rtol=2e-6, atol=1e-6)


def reference_loss(network, parameters, X, y, weights, loss):
    if loss[0] == LOG_LOSS:
        by_row = -reference_log_proba(network, parameters, X)[range(len(y)), y]
    else:
        errors = y - reference_outputs(network, parameters, X)
        pinball = np.maximum(loss[1] * errors, (loss[1] - 1) * errors)
        by_row = (errors**2 / 2 if loss[0] == SQUARED_ERROR else pinball).mean(axis=1)
    return np.average(by_row, weights=weights)


@pytest.mark.parametrize("code", FUNCTIONS)
@pytest.mark.parametrize(
    ("loss", "n_outputs"),
    [
        ((LOG_LOSS, 0.0), 1),
        ((LOG_LOSS, 0.0), 6),
        ((SQUARED_ERROR, 0.0), 2),
        ((PINBALL, 0.8), 2),
    ],
)
def test_gradients_match_finite_differences(code, loss, n_outputs):
    network, (parameters, *_), X, y, weights = make_case(
        code, 150, 3, [7, 2], n_outputs, 0.5
    )
    network.activations[:] = code
    network.activations[1::3] = ACTIVATIONS["tanh"]
    if loss[0] != LOG_LOSS:
        y = np.random.default_rng(0).normal(size=(150, n_outputs))
    rows = tiled(X, y, weights, loss)
    learner = Learner(network, parameters, (-9, 9), np.random.default_rng(0))
    learner.train(rows, np.zeros(1), 0.0)

    def at(point):
        return reference_loss(network, point, X, y, weights, loss)

    steps = 1e-7 * np.eye(len(parameters))
    expected = [
        (at(parameters + step) - at(parameters - step)) / 2e-7 for step in steps
    ]
    np.testing.assert_allclose(learner.gradient, expected, rtol=1e-4, atol=2e-6)
    value = PopulationLoss(network, rows, 0.0, Threads(1))(parameters[None])
    assert value == pytest.approx(at(parameters), rel=1e-5)


def test_steps_are_adams_on_the_penalised_loss():
    network, (w, *_), *data = make_case(0, 100, 3, [4], 1)
    learner = Learner(network, w, (-0.9, 0.9), np.random.default_rng(0))
    rows, mean, square = tiled(*data), 0, 0
    for t in range(1, 5):
        learner.train(rows, np.array([0.02]), 30.0)
        g = learner.gradient + 30 / data[2].sum() * w * (
            np.arange(len(w)) < network.n_weights
        )
        mean, square = 0.9 * mean + 0.1 * g, 0.99 * square + 0.01 * g**2
        step = mean / (1 - 0.9**t) / np.sqrt(square / (1 - 0.99**t) + 1e-16)
        w = np.clip(w - 0.02 * step, -0.9, 0.9)
        np.testing.assert_allclose(learner.parameters, w, atol=1e-5)


def test_sparse_data_too_large_to_store_trains_the_same(monkeypatch):
    network, (w, *_), X, y, weights = make_case(0, 1000, 5, [4], 3)
    monkeypatch.setattr(_rows, "_MOST_BYTES_FROM_SPARSE", 0)
    learners = [
        Learner(network, w, (-9, 9), np.random.default_rng(0)) for _ in range(2)
    ]
    for learner, table in zip(learners, [X, sparse.csr_array(X)], strict=True):
        learner.train(tiled(table, y, weights), np.full(20, 0.01), 0.1)
    np.testing.assert_array_equal(learners[0].parameters, learners[1].parameters)


def test_many_blocks_and_any_threads_agree(monkeypatch):
    network, population, X, y, weights = case = make_case(0, 5001, 300, [7], 3, 0.1)
    log_proba = reference_log_proba(network, population[1], X)
    alone = losses(network, population[1:2], X, y, weights)
    assert alone == pytest.approx(
        -np.average(log_proba[range(5001), y], weights=weights)
    )
    assert losses(*case, n_jobs=3)[1] == alone
    proba = probabilities(network, population[1], unscaled(300), X, 2)
    np.testing.assert_allclose(proba, np.exp(log_proba), atol=1e-6)
    outputs = raw_outputs(network, population[:, None], tiled(X, y, weights))[1].T
    np.testing.assert_allclose(log_softmax(outputs, axis=1), log_proba, atol=1e-5)

    monkeypatch.setattr(_rows, "_MOST_BYTES_FROM_SPARSE", 0)
    assert losses(network, population, sparse.csr_array(X), y, weights)[1] == alone


@pytest.mark.parametrize("n_outputs", [1, 3])
@pytest.mark.parametrize("position", [0, -1])
def test_nan_parameter_gives_nan_loss(n_outputs, position):
    network, population, *data = make_case(0, 50, 3, [6], n_outputs)
    population[1, position] = np.nan
    assert np.isnan(losses(network, population, *data)).tolist() == [False, True, False]


def test_shapes_and_array_flags_compile_nothing_new():
    for hidden in ([], [3], [40, 2, 9]):
        network, population, X, y, weights = make_case(0, 70, 4, hidden, 2)
        X.flags.writeable = False
        losses(network, np.asfortranarray(population), X, y, weights)
        probabilities(network, population[0], unscaled(4), X[::2].astype("f4"), 1)
    for function in (fill_tiles, _kernels.add_losses, _kernels.write_predictions):
        assert len(function.signatures) == 1


def test_wrong_parameter_count_is_refused():
    network, population, *data = make_case(0, 50, 3, [6], 1)
    with pytest.raises(ValueError, match="has 31 parameters, but 30"):
        losses(network, population[:, 1:], *data)


@given(st.integers(0, 2**32), st.integers(-250, 250), st.sampled_from([0, 1e6]))
def test_scaling_matches_weighted_moments(seed, exponent, offset):
    rng = np.random.default_rng(seed)
    Z, weights = rng.exponential(size=(40, 2)), rng.uniform(1, 20, 40)
    X = np.insert((Z + offset) * 10.0**exponent, 1, 0.1, axis=1)
    X[::2, 1] = 0.3 - 0.2  # Constant but for rounding.
    scaling = Scaling.fit(X, np.arange(40), weights)
    Z -= np.average(Z, axis=0, weights=weights)
    Z /= np.sqrt(np.average(Z**2, axis=0, weights=weights))
    inputs = np.hstack(scaling.tiles(X, slice(None))).T[:40]
    np.testing.assert_allclose(inputs, Z, atol=1e-6)


def test_kernels_on_a_processor_without_wide_vectors(run_python):
    arguments = [
        __file__,
        "-q",
        "-p",
        "no:cacheprovider",
        "-k",
        "float64 or precision or adams",
    ]
    output = run_python(
        "import pytest, skmeta._utils.simd as simd\n"
        f"assert simd.LANES == 16 and pytest.main({arguments}) == 0",
        NUMBA_CPU_NAME="generic",
    )
    assert "passed" in output
