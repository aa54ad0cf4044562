import math

import keras
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skmeta._search import Deadline
from skmeta.cnn._descent import train
from skmeta.cnn._examples import Examples
from skmeta.cnn._lenet import LeNet
from skmeta.cnn._preparation import resampling
from skmeta.cnn._space import LENET_5, START, kernels_and_sides

PLAIN = {"schedule": "constant", "weight_decay": 0, "shift": 0, "flips": "none"}
MIXED = {"conv1_activation": "sigmoid", "dense1_activation": "tanh", "dropout": 0}


def examples(images, labels):
    return Examples(images, np.arange(len(images)), labels, np.ones(len(images)))


@pytest.mark.parametrize("n_classes", [2, 10])
def test_baseline_has_the_papers_size(n_classes):
    assert (
        LeNet(START | LENET_5, (28, 28, 1), n_classes).n_weights
        == 43_576 + 85 * n_classes
    )


@given(*[st.integers(4, 40)] * 2, *[st.integers(1, 50)] * 2)
def test_no_candidate_has_an_impossible_shape(height, width, first, second):
    params = {"conv1_kernel": first, "conv2_kernel": second}
    kernels, sides = kernels_and_sides(params, (height, width, 1))
    assert min(*kernels[0], *kernels[1], *sides) >= 1
    if min(height, width) >= 28 and max(first, second) <= 7:
        assert kernels == [(first, first), (second, second)]


@pytest.mark.parametrize("solver", ["sgd", "adam"])
def test_training_equals_that_of_keras(solver):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(12, 15, 13, 2)).astype(np.float32), np.arange(12) % 3
    recipe = START | PLAIN | MIXED | {"solver": solver, "learning_rate": 1e-3}
    recipe["learning_rate"] *= 100 if solver == "sgd" else 1
    network = LeNet(recipe, X.shape[1:], 3)
    first = network.first_weights(rng)
    # Every batch is the whole set, and 11 steps are no whole number of calls.
    trained, share = train(
        network, first, examples(X, y), recipe, 11, rng, Deadline(math.inf)
    )

    twin = network.to_keras(first)
    twin.compile(
        keras.optimizers.get(solver).from_config(
            {"learning_rate": recipe["learning_rate"]}
        ),
        keras.losses.SparseCategoricalCrossentropy(from_logits=True),
    )
    for _ in range(11):
        twin.train_on_batch(X, y)
    expected = twin.predict_on_batch(X)
    assert share == 1
    assert np.abs(expected - network.logits(first, X)).max() > 0.1
    np.testing.assert_allclose(network.logits(trained, X), expected, atol=2e-3)


@pytest.mark.parametrize(
    ("flips", "shape", "n_views"),
    [
        ("none", (3, 3), 1),
        ("mirror", (3, 3), 2),
        ("all", (3, 3), 8),
        ("all", (2, 3), 4),
    ],
)
def test_flips_give_every_allowed_view(flips, shape, n_views):
    image = np.arange(math.prod(shape), dtype=np.float32).reshape(1, *shape, 1)
    recipe = PLAIN | {"flips": flips, "batch_size": 1}
    batches = examples(image, np.zeros(1, int)).batches(
        recipe, 2, 200, np.random.default_rng(0)
    )
    views = np.unique(next(batches)[0].reshape(200, -1), axis=0)
    assert len(views) == n_views
    assert image.ravel().tolist() == views[0].tolist()


def test_shifts_move_the_image_and_epochs_are_reshuffled():
    images = np.zeros((50, 9, 9, 1), np.float32)
    images[:, 4, 4, 0] = np.arange(1, 51)
    recipe = PLAIN | {"shift": 2, "batch_size": 50}
    batches = examples(images, np.arange(50)).batches(
        recipe, 50, 8, np.random.default_rng(0)
    )
    X, targets = next(batches)
    labels = targets.argmax(axis=-1)
    np.testing.assert_array_equal(X.max(axis=(2, 3, 4)), labels + 1)
    assert (
        np.count_nonzero(X.any(axis=(0, 1)))
        == np.count_nonzero(X[:, :, 2:7, 2:7].any(axis=(0, 1)))
        == 25
    )
    assert (np.sort(labels) == np.arange(50)).all()
    assert len(np.unique(labels, axis=0)) == 8


@pytest.mark.parametrize(("old", "new"), [(64, 28), (8, 16), (31, 30), (5, 5)])
def test_resizing_equals_that_of_keras(old, new):
    image = np.random.default_rng(0).random((old, old, 1), np.float32)
    expected = keras.ops.image.resize(image, (new, new), antialias=True)
    matrix = resampling(old, new)
    np.testing.assert_allclose(
        matrix @ image[..., 0] @ matrix.T,
        keras.ops.convert_to_numpy(expected)[..., 0],
        atol=1e-5,
    )
