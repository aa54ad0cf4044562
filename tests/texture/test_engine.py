"""The fast parts against slow, plain twins."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose
from scipy import ndimage, signal

from skmeta.texture._bank_search import Forms
from skmeta.texture._maps import double, local_mean
from skmeta.texture._masks import Layout, as_squares
from skmeta.texture._matrix import Matrix
from skmeta.texture._patches import Patches, WeighedPatches
from skmeta.texture._separation import Classes, Separation
from skmeta.texture._statistics import MASK_STATISTICS, mask_statistic
from skmeta.texture._whitening import Whitening

SIDES, SEEDS = st.integers(5, 70), st.integers(0, 2**32 - 1)


def planes_and_masks(height, width, seed, turning=False):
    rng, layout = np.random.default_rng(seed), Layout(turning)
    planes = rng.gamma(2, size=(2, height, width)).astype(np.float32)
    if height * width > 200:
        planes[1, rng.integers(height), rng.integers(width)] = np.nan
    return planes, layout.weights(layout.random(rng)[:3])


def plain_sums(plane, squares):
    patches = sliding_window_view(plane.astype(float), (5, 5)).reshape(-1, 25)
    patches = patches[np.isfinite(patches).all(axis=1)]
    responses = squares.reshape(*squares.shape[:2], 25) @ patches.T
    variance, mean = patches.var(axis=1), patches.mean(axis=1)
    padded = variance + 0.05 * variance.mean() + 1e-6
    light, peak = mean - np.nanmean(plane), patches[:, 12] - mean
    light /= np.sqrt(light**2 + np.nanvar(plane) / 4 + 1e-6)
    peak /= np.sqrt(peak**2 + padded)
    terms = [responses**2 * w for w in (1, 1 / padded, light / padded, peak / padded)]
    evenness = variance / padded
    summary = [variance, evenness, light, peak, evenness * light]
    return (
        np.mean([*terms, responses / np.sqrt(padded)], axis=-1),
        [np.nanmean(plane), np.nanvar(plane), *np.mean(summary, axis=1)],
    )


@given(SIDES, SIDES, SEEDS, st.booleans())
def test_sums_equal_the_plain_ones(height, width, seed, turning):
    planes, masks = planes_and_masks(height, width, seed, turning)
    patches = WeighedPatches(planes)
    for index, plane in enumerate(planes):
        sums, summary = plain_sums(plane, as_squares(masks))
        assert_allclose(patches.sums(masks)[index], sums, rtol=1e-4, atol=1e-4)
        assert_allclose(np.array(patches.summary)[:, index], summary, 1e-4, 1e-4)


@given(st.integers(9, 70), st.integers(9, 70), SEEDS, st.booleans())
def test_forms_give_what_the_pixels_give(height, width, seed, turning):
    planes, masks = planes_and_masks(height, width, seed, turning)
    patches = WeighedPatches(planes)
    contrast, sums = patches.summary.contrast, patches.sums(masks).transpose(1, 2, 3, 0)
    forms = Forms(*patches.forms(), contrast)
    for name in ("energy", "anisotropy", *MASK_STATISTICS):
        expected = mask_statistic(name, sums.__getitem__, contrast)
        assert_allclose(forms.statistic(name, masks), expected, atol=2e-4)


@given(SIDES, SIDES, SEEDS, st.booleans())
def test_energies_equal_scipy(height, width, seed, turning):
    planes, masks = planes_and_masks(height, width, seed, turning)
    for plane, energies in zip(planes, Patches(planes).energies(masks), strict=True):
        responses = [
            [signal.correlate2d(plane, turn, "valid") for turn in mask]
            for mask in as_squares(masks)
        ]
        assert_allclose(energies, np.square(responses).mean(axis=1), 1e-4, 1e-4)


@given(st.integers(1, 9), st.integers(1, 40), st.integers(1, 150), SEEDS)
def test_matrix_product(n_rows, n_terms, n_columns, seed):
    rng = np.random.default_rng(seed)
    left = rng.normal(size=(n_rows, n_terms))
    right = rng.normal(size=(n_terms, n_columns))
    assert_allclose(Matrix(right).after(left), left @ right, atol=1e-4)


def test_free_layout_holds_the_laws_masks_and_every_zero_sum_one():
    layout = Layout(turning=False)
    masks = as_squares(layout.weights(layout.laws()))[:, 0]
    level_by_edge = np.outer([1, 4, 6, 4, 1], [-1, -2, 0, 2, 1])
    assert_allclose(masks[0], level_by_edge / np.sqrt(700), atol=1e-9)
    assert np.linalg.matrix_rank(masks.reshape(24, 25)) == 24


def test_three_turns_of_a_smooth_mask_are_a_quarter_turn():
    _, masks = planes_and_masks(5, 5, 0, turning=True)
    squares = as_squares(masks)
    assert_allclose(squares[:, 3], np.rot90(squares[:, 0], 1, (1, 2)), atol=1e-9)


@given(st.integers(2, 6), st.integers(0, 5), SEEDS)
def test_separation_is_the_harmonic_mean_of_mahalanobis(n_classes, n_chosen, seed):
    rng = np.random.default_rng(seed)
    labels = np.repeat(np.arange(n_classes), rng.integers(4, 30, n_classes))
    features = rng.normal(size=(n_chosen + 1, len(labels))).cumsum(axis=0)
    features += rng.normal(size=(n_chosen + 1, n_classes))[:, labels]
    features, classes = features.astype(np.float32), Classes(labels)
    score = Separation(classes, features[:-1])(classes.standardise(features[-1:]))

    features = features / features.std(axis=1, keepdims=True)
    means = np.array([features[:, labels == c].mean(axis=1) for c in range(n_classes)])
    residuals, ridge = features - means[labels].T, 0.01 + 2 / (len(labels) - n_classes)
    within = residuals @ residuals.T / len(labels) + ridge * np.eye(len(features))
    gaps = [a - b for index, a in enumerate(means) for b in means[:index]]
    distances = np.array([gap @ np.linalg.solve(within, gap) for gap in gaps])
    assert_allclose(score, -np.log(np.mean(1 / (distances + 1))), atol=1e-3)


def test_only_the_closest_of_many_pairs_count():
    labels = np.arange(100).repeat(2)
    first, second = Separation(Classes(labels), labels[None].astype(np.float32)).pairs
    assert len(first) == 512
    assert (second - first).max() == 6  # There are 485 pairs up to 5 apart.


@pytest.mark.parametrize("n_features", [1, 2, 9])
def test_whitening_evens_out_classes_and_columns(n_features):
    rng, labels = np.random.default_rng(0), np.arange(3000) % 3
    noise = rng.normal(size=(3000, n_features)) + rng.normal(size=(3000, 1))
    features = (noise + rng.normal(size=(3, n_features))[labels]) * 10.0 ** np.arange(
        n_features
    )
    outputs = Whitening.fit(features, labels, 1000)(features)
    assert_allclose(outputs.var(axis=0), 1, rtol=1e-6)
    means = np.array([outputs[labels == c].mean(axis=0) for c in range(3)])
    spreads = np.linalg.svd(outputs - means[labels], compute_uv=False)
    assert spreads.max() < 1.15 * spreads.min()


def test_doubling_equals_scipy():
    maps = np.random.default_rng(0).random((5, 7))
    expected = ndimage.zoom(maps, 2, order=1, mode="nearest", grid_mode=True)
    assert_allclose(double(maps), expected)


@given(st.integers(1, 70), st.integers(1, 70), st.integers(0, 14), SEEDS)
def test_compiled_local_mean_equals_scipy(height, width, reach, seed):
    rng = np.random.default_rng(seed)
    maps, taps = rng.random((2, 3, height, width)), rng.random(2 * reach + 1) + 0.1
    maps[0, :, rng.random((height, width)) < 0.2] = np.nan
    quick, plain = local_mean(maps.astype(np.float32), taps), local_mean(maps, taps)
    assert_allclose(quick[0], plain[0], atol=1e-5)
    assert_allclose(quick[1], plain[1], atol=1e-5)
