import numpy as np
import pandas as pd
import pytest
import pywt
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter

from skmeta import LiftingWaveletTransformer
from skmeta.wavelet._lifting import (
    analyse,
    classic_taps,
    importances,
    synthesise,
    thinned,
)

RNG = np.random.default_rng(0)
NOISE = RNG.normal(size=(12, 48, 48))
WOVEN = 100 + 99 * gaussian_filter(NOISE, (0, 1, 3)) * np.cos(1.2 * np.arange(48))


def classic(name="cdf97", **params):
    return LiftingWaveletTransformer(name, evolve=False, **params)


def random_taps(seed, n_levels):
    taps = classic_taps("cdf97", n_levels, 6)
    return taps + np.random.default_rng(seed).normal(0, 0.1, taps.shape)


@pytest.fixture(scope="module")
def evolved():
    return LiftingWaveletTransformer(max_evals=1500, random_state=0).fit(WOVEN[:8])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.integers(1, 40), st.integers(1, 40), st.integers(1, 5))
def test_any_taps_and_size_round_trip(seed, height, width, n_levels):
    planes, taps = NOISE.T[:height, :width, :2], random_taps(seed, n_levels)
    np.testing.assert_allclose(
        synthesise(analyse(planes, taps), taps), planes, atol=1e-9
    )


@pytest.mark.parametrize(
    ("name", "theirs"), [("cdf97", "bior4.4"), ("cdf53", "bior2.2")]
)
def test_agrees_with_pywavelets_away_from_borders(name, theirs):
    image = RNG.normal(size=(128, 192))
    ours = classic(name).fit_transform([image])[0]
    bands = pywt.wavedec2(image, theirs, "periodization", level=3)
    expected, places = pywt.coeffs_to_array(bands)
    for place in [places[0], *(p for level in places[1:] for p in level.values())]:
        inner = np.s_[5:-5, 5:-5]
        np.testing.assert_allclose(
            ours[place][inner], expected[place][inner], atol=1e-9
        )


def test_importance_is_the_norm_of_what_a_coefficient_adds():
    taps, places = (
        random_taps(0, 2),
        [(32, 32), (32, 96), (96, 96), (64, 192), (192, 192)],
    )
    impulses = np.zeros((256, 256, len(places)))
    impulses[(*np.transpose(places), range(len(places)))] = 1
    norms = np.sqrt(np.square(synthesise(impulses, taps)).sum(axis=(0, 1)))
    table = importances(taps, impulses.shape)[..., 0]
    np.testing.assert_allclose([table[place] for place in places], norms)


@pytest.mark.parametrize(
    "image", [NOISE[0], np.indices((48, 48)).sum(axis=0) % 2 * 9.0]
)
def test_exactly_the_share_is_kept(image):
    taps = classic_taps("cdf97", 3, 4)
    left = analyse(thinned(image[..., None], taps, 1 / 16), taps)
    assert np.count_nonzero(abs(left) > 1e-9) == 48 * 48 / 16


def test_evolution_helps_on_unseen_images(evolved):
    assert evolved.score(WOVEN[8:]) > classic().fit(WOVEN[:8]).score(WOVEN[8:]) + 0.1


def test_a_flat_image_has_no_detail(evolved):
    coefficients = evolved.transform(np.ones((1, 16, 16)))[0]
    np.testing.assert_allclose(
        coefficients, np.pad(np.full((2, 2), 8), (0, 14)), atol=1e-9
    )


def test_every_form_comes_back(evolved):
    odd = [WOVEN[0, :31, :17], WOVEN[1, :1, :9], WOVEN[2, :, :, None]]
    for X in (odd, WOVEN[:, :33], WOVEN[..., None], WOVEN.astype(np.uint8)):
        restored = evolved.inverse_transform(evolved.transform(X))
        for new, old in zip(restored, X, strict=True):
            np.testing.assert_allclose(
                new, old, atol=1e-9, rtol=0, strict=old.dtype == float
            )


def test_bands_and_flat_rows():
    colour = np.moveaxis(WOVEN.reshape(4, 3, 48, 48), 1, -1)
    expected = classic().fit_transform(WOVEN).reshape(4, 3, 48, 48)
    coefficients = classic().fit_transform(colour)
    np.testing.assert_array_equal(np.moveaxis(coefficients, -1, 1), expected)

    rows = pd.DataFrame(colour.reshape(4, -1)).add_prefix("pixel")
    flat = classic(image_shape=(48, 48, 3)).set_output(transform="pandas")
    frame = flat.fit_transform(rows)
    np.testing.assert_array_equal(frame, coefficients.reshape(4, -1))
    np.testing.assert_allclose(flat.inverse_transform(frame), rows, atol=1e-9)


@pytest.mark.parametrize(("divisor", "peak"), [(1, 255), (255, 1)])
def test_score_is_the_psnr(divisor, peak):
    images = WOVEN.astype(np.uint8) / divisor
    model = classic().fit(images)
    error = np.mean((model.compress(images) - images) ** 2)
    assert model.score(images) == pytest.approx(10 * np.log10(peak**2 / error))


@pytest.mark.parametrize("method", ["transform", "compress", "score"])
def test_another_scale_is_refused_but_a_dark_tile_is_not(method):
    counts = WOVEN.astype(np.uint8)
    for seen, new in [(counts, counts / 255), (counts / 255, counts)]:
        call = getattr(classic().fit(seen), method)
        with pytest.raises(ValueError, match="another scale"):
            call(new)
        assert np.isfinite(call(seen // 100 if seen is counts else seen / 100)).all()


def test_a_restored_dark_tile_is_on_the_same_scale():
    counts = WOVEN.astype(np.uint8)
    model = classic().fit(counts)
    coefficients = model.transform(counts // 30)
    restored = model.inverse_transform(coefficients)
    np.testing.assert_allclose(model.transform(restored), coefficients, atol=1e-9)


def test_blank_images():
    model = LiftingWaveletTransformer(max_evals=50).fit(np.zeros((2, 9, 9)))
    assert model.score(np.zeros((1, 9, 9))) == 300
