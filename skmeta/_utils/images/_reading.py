"""Reading images in every form in which users bring them."""

import math
import os
from collections.abc import Iterable, Iterator
from itertools import groupby
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

# An array of shape (n, height, width, bands), or a list of (height, width, bands).
Images: TypeAlias = np.ndarray | list[np.ndarray]

_VALUES_PER_BLOCK = 2**17
_USUAL_BANDS = 4  # An axis this short, beside long ones, holds bands and not pixels.


def read_images(estimator: Any, X: Any, *, reset: bool) -> Images:
    """Check the form of images, and give each an axis of bands. Values are not copied.

    With ``reset``, the estimator learns ``n_bands_`` and, if all images have one size,
    ``n_features_in_``. Otherwise the images must have those bands.
    """
    if _is_list_of_images(X):
        images: Images = [_with_bands(_numbers(image), 2) for image in X]
    elif len(getattr(X, "shape", None) or np.asarray(X).shape) > 2:
        images = _with_bands(_numbers(X), 3)
    else:
        if isinstance(X, list) and X and isinstance(X[0], str | os.PathLike):
            raise ValueError(
                "X must hold images' pixels. Got names; read the files first."
            )
        if estimator.image_shape is None and np.ndim(X) == 2:
            _shape_of_row(None, np.shape(X)[1])  # Its advice is better than the next.
        rows = validate_data(estimator, X, reset=reset, ensure_all_finite=False)
        shape = _shape_of_row(estimator.image_shape, rows.shape[1])
        _check_bands_are_last(shape)
        return _check_bands(estimator, rows.reshape(len(rows), *shape), reset)

    shapes = shapes_of(images)
    for height, width, bands in shapes:
        _check_bands_are_last((height, width, bands))
        fitted_size = None if reset else getattr(estimator, "n_features_in_", 0)
        suspect = height > 2 * _USUAL_BANDS if reset else height * width != fitted_size
        if bands == 1 and 3 <= width <= _USUAL_BANDS and suspect:
            raise ValueError(
                f"X holds images of {height} x {width} pixels, so it seems to be a "
                "single colour image. Put it in a list."
            )
    if reset:
        for name in ("feature_names_in_", "n_features_in_"):
            vars(estimator).pop(name, None)
        if len(shapes) == 1:
            estimator.n_features_in_ = images[0].size
    return _check_bands(estimator, images, reset)


def shapes_of(images: Images) -> list[tuple[int, ...]]:
    """Return the different shapes among images."""
    some = images if isinstance(images, list) else images[:1]
    return sorted({image.shape for image in some})


def count_pixels(images: Images) -> int:
    """Return the number of pixels in all images together."""
    return sum(math.prod(image.shape[:2]) for image in images)


def in_blocks(images: Images) -> Iterator[np.ndarray]:
    """Yield the images in order, as small arrays of shape (n, height, width, bands)."""
    runs: Iterable[Any] = [images]
    if isinstance(images, list):
        runs = (list(run) for _, run in groupby(images, np.shape))
    for run in runs:
        count = max(1, _VALUES_PER_BLOCK // run[0].size)
        for first in range(0, len(run), count):
            # A large image may be a mapped file, which must not be copied.
            part = run[first : first + count]
            yield np.asarray(part) if count > 1 else part[0][np.newaxis]


def _is_list_of_images(X: Any) -> bool:
    is_list = isinstance(X, list | tuple) or (
        getattr(X, "ndim", None) == 1 and X.dtype == object
    )
    return is_list and np.asarray(next(iter(X), 0)).ndim >= 2


def _numbers(array: Any) -> np.ndarray:
    if np.ma.is_masked(array):
        array = array.astype(float).filled(np.nan)
    array = np.asarray(array)
    if array.dtype.kind not in "iuf":
        array = check_array(array, dtype=float, allow_nd=True, ensure_all_finite=False)
    if array.size == 0:
        raise ValueError(f"X must not be empty. Got shape {array.shape}.")
    return array


def _with_bands(array: np.ndarray, n_axes_if_grey: int) -> np.ndarray:
    if array.ndim - n_axes_if_grey not in (0, 1):
        raise ValueError(
            "Each image must have the shape (height, width) or (height, width, bands). "
            f"Got an array of shape {array.shape}."
        )
    return array[..., np.newaxis] if array.ndim == n_axes_if_grey else array


def _shape_of_row(image_shape: Any, n_values: int) -> tuple[int, ...]:
    if image_shape is None:
        raise ValueError(
            f"X is a table of {n_values} columns. If each row is an image, give its "
            "(height, width) or (height, width, bands) as image_shape. If X is a "
            "single image, put it in a list."
        )
    shape = tuple(image_shape)
    if len(shape) in (2, 3) and all(isinstance(side, Integral) for side in shape):
        known = math.prod(side for side in shape if side != -1)
        if known > 0 and shape.count(-1) == 1:
            shape = tuple(n_values // known if side == -1 else side for side in shape)
        if min(shape) > 0 and math.prod(shape) == n_values:
            return (*shape, 1)[:3]
    raise ValueError(
        "image_shape must be the (height, width) or (height, width, bands) of a row "
        f"of {n_values} values. Got {image_shape!r}."
    )


def _check_bands_are_last(shape: tuple[int, ...]) -> None:
    first, width, last = shape
    if min(width, last) > _USUAL_BANDS and (
        first <= _USUAL_BANDS or first < width == last
    ):
        raise ValueError(
            f"Images of shape {shape} seem to have their bands first. Put them last, "
            "as with numpy.moveaxis(X, 1, -1)."
        )


def _check_bands(estimator: Any, images: Images, reset: bool) -> Images:
    bands = sorted({shape[-1] for shape in shapes_of(images)})
    if len(bands) > 1:
        raise ValueError(f"All images must have the same bands. Got {bands} bands.")
    if reset:
        estimator.n_bands_ = bands[0]
    elif bands[0] != estimator.n_bands_:
        raise ValueError(
            f"X has images of {bands[0]} band(s), but {type(estimator).__name__} was "
            f"fitted on {estimator.n_bands_}. If X is a single image, put it in a list."
        )
    return images
