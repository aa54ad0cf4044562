from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator

from skmeta._utils.images import ValueScale, in_blocks, read_images

RNG = np.random.default_rng(0)
X = RNG.integers(256, size=(5, 12, 10, 3), dtype=np.uint8)


class Reader(BaseEstimator):
    def __init__(self, image_shape=None):
        self.image_shape = image_shape

    def fit(self, X):
        return np.concatenate(list(in_blocks(read_images(self, X, reset=True))))


@pytest.mark.parametrize(
    "given",
    [X, list(X), X.tolist(), pd.Series(list(X)), X.reshape(5, -1), np.ma.array(X)],
    ids=lambda given: type(given).__name__,
)
@pytest.mark.parametrize("image_shape", [(12, 10, 3), [12, -1, 3]])
def test_every_form_gives_the_same_images(given, image_shape):
    np.testing.assert_array_equal(Reader(image_shape).fit(given), X)


def test_mixed_sizes_keep_their_order():
    images = [X[0, ..., 0], X[1, :7, :, 0], X[2, ..., :1]]
    blocks = in_blocks(read_images(SimpleNamespace(), images, reset=True))
    for block, image in zip(blocks, images, strict=True):
        np.testing.assert_array_equal(block.squeeze(), image.squeeze())


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (X.reshape(5, -1), "image_shape"),
        (np.moveaxis(X, -1, 1), "bands first"),
        (np.ones((2, 13, 32, 32)), "bands first"),
        (["a.png"], "read the files"),
        (X[0], "single colour image"),
        (X[np.newaxis], "must have the shape"),
        ([X[0], X[1, ..., 0]], "same bands"),
        (X[:0], "empty"),
        (X.astype(complex), "Complex"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_form_is_named(given, cause):
    with pytest.raises(ValueError, match=cause):
        Reader().fit(given)


def scale(values):
    return ValueScale.of([np.asarray(values)])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (X / 255, X),
        (X / 255, X * (X > 250)),
        (X / 255, X // 16),
        (X, X / 255),
        (X * 0.999, X / 255),
        (X, (X - 128.0) / 70),
        ((X - 128.0) / 70, X),
        (X, X * np.uint16(257)),
    ],
)
def test_change_of_scale_is_refused(old, new):
    with pytest.raises(ValueError, match="another scale"):
        scale(old).check(scale(new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (X, X // 200),
        (X, np.zeros(9)),
        (X, X * 0.73),
        (X // 4, X),
        (X / 255, X / 25500),
        (RNG.lognormal(size=999), RNG.lognormal(size=99999)),
        (RNG.normal(-20, 5, 999), RNG.normal(-5, 1, 99)),
    ],
)
def test_dark_or_bright_images_pass(old, new):
    assert scale(old).check(scale(new)) is None


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_values_must_be_finite(bad):
    with pytest.raises(ValueError, match="NaN or infinity"):
        scale([1.0, bad])
