import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, signal
from sklearn.metrics import accuracy_score, jaccard_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from textures import patches, quadrants, scene

from skmeta import TunedMaskSegmenter
from skmeta.metrics import iou_scorer

LABELS = quadrants()
TRAIN, TEST = scene(LABELS), scene(LABELS[::-1], seed=1)
TRUTH = LABELS[::-1]
X, y = patches(24, side=32)


def small(**params):
    return TunedMaskSegmenter(6, **{"max_evals": 600, "random_state": 0} | params)


def published(**params):
    return TunedMaskSegmenter.as_published(random_state=0, **params)


@pytest.fixture(scope="module")
def fitted():
    return small().fit([TRAIN], [LABELS])


def test_learns_from_maps_and_from_patches(fitted):
    assert fitted.score([TEST], [TRUTH]) > 0.95
    assert small().fit(X, y).score([TEST], [TRUTH]) > 0.9


def test_outputs_have_the_inputs_form(fitted):
    proba, labels = fitted.predict_proba(X), fitted.predict(X)
    assert (proba.shape, labels.shape) == ((24, 32, 32, 4), (24, 32, 32))
    assert_allclose(proba.sum(axis=-1), 1, rtol=1e-5)
    assert_array_equal(labels, proba.argmax(axis=-1))
    images = [TEST, X[0], X[1, :5, :7]]
    assert [m.shape for m in fitted.predict(images)] == [i.shape for i in images]
    assert_array_equal(fitted.predict_proba(images)[1], proba[0])
    assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict(X), labels)


@pytest.mark.parametrize(
    "names", [["a", "b", "c", "d"], [-7, 0, 3, 255], [False, True]]
)
def test_any_labels(names):
    numbers, names = LABELS % len(names), np.array(names)
    image = scene(numbers)
    (expected,) = small().fit([image], [numbers]).predict([image])
    model = small().fit([image], [names[numbers]])
    assert_array_equal(model.predict([image])[0], names[expected])


@pytest.mark.parametrize("n_classes", [2, 3])
def test_published_detection_equals_the_plain_one(n_classes):
    images, labels = patches(30, side=30, n_classes=n_classes)
    model = published().fit(images, labels)
    (mask,) = model.masks_

    def energies(image):
        squares = signal.correlate2d(image, mask, "valid") ** 2 / np.sum(mask**2)
        return ndimage.uniform_filter(squares, 15)[7:-7, 7:-7]

    training = np.array([energies(image) for image in images])
    means, spreads, order = np.transpose(
        sorted(
            (training[labels == c].mean(), training[labels == c].std(), c)
            for c in range(n_classes)
        )
    )
    thresholds = spreads[1:] * means[:-1] + spreads[:-1] * means[1:]
    thresholds /= spreads[1:] + spreads[:-1]
    assert_allclose(model.thresholds_, thresholds)
    expected = order[np.searchsorted(thresholds, energies(TEST))]
    assert_array_equal(model.predict([TEST])[0], np.pad(expected, 9, mode="edge"))


def test_published_detection_learns_from_maps():
    labels = LABELS % 2 * 3
    model = published().fit([scene(labels)], [labels])
    assert model.score([scene(labels, seed=1)], [labels]) > 0.9


@pytest.fixture(
    scope="module",
    params=[
        small(nodata=0),
        small(nodata=0, smoothing=0),
        small(nodata=0, smoothing=3, n_scales=3, masks="random"),
        published(nodata=0),
    ],
    ids=repr,
)
def any_kind(request):
    return request.param.fit(X, y)


@settings(max_examples=5)
@given(
    tile_size=st.integers(40, 200), height=st.integers(19, 330), seed=st.integers(0, 9)
)
def test_tiles_leave_no_seams(any_kind, tile_size, height, seed):
    rng = np.random.default_rng(seed)
    image = scene(rng.integers(4, size=(11, 7)).repeat(30, 0).repeat(43, 1))[:height]
    image[rng.random(image.shape) < 0.01] = image[50:90, 100:190] = 0
    whole = any_kind.set_params(tile_size=1024).predict_proba([image])
    tiled = any_kind.set_params(tile_size=tile_size).predict_proba([image])
    assert np.isfinite(whole).all()
    assert_allclose(tiled, whole, atol=1e-6)


def test_mapped_scene_needs_no_memory_of_its_size(tmp_path):
    model = small(tile_size=128, smoothing=2).fit(X, y.astype(np.uint8))
    np.save(tmp_path / "scene.npy", np.tile(TEST, (12, 12)).astype(float))
    mapped = np.load(tmp_path / "scene.npy", mmap_mode="r")
    tracemalloc.start()
    (labels,) = model.predict([mapped])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak - labels.nbytes < mapped.nbytes / 5


@pytest.mark.parametrize("marker", [255, -1, np.nan, "masked"])
def test_scribbles(marker):
    drawn = np.zeros(LABELS.shape, bool)
    drawn[[20, 40, 90, 110]] = True
    if marker == "masked":
        model, labels = small(), np.ma.array(np.where(drawn, LABELS, 9), mask=~drawn)
    else:
        model, labels = small(ignore_label=marker), np.where(drawn, LABELS, marker)
    model.fit([TRAIN], [labels])
    assert_array_equal(model.classes_, range(4))
    assert model.score([TEST], [TRUTH]) > 0.9
    right = model.predict([TEST])[0] == LABELS
    assert model.score([TEST], [labels]) == right[drawn].mean()


@pytest.mark.parametrize("make", [small, published])
def test_nodata_and_its_labels_have_no_say(make):
    hole = np.zeros(LABELS.shape, bool)
    hole[:40, :50] = hole[100] = hole[::17, ::13] = True

    def answers(marker, label):
        model = make(nodata=marker)
        model.fit(
            [np.where(hole, marker, 1.0 * TRAIN)], [np.where(hole, label, LABELS)]
        )
        image = np.where(hole, marker, 1.0 * TEST)
        (proba,) = model.predict_proba([image])
        score = model.score([image], [TRUTH])
        assert score == (proba.argmax(axis=-1) == TRUTH)[~hole].mean()
        assert make is published or score > 0.93
        return proba

    assert_allclose(answers(-9999, 7), answers(np.nan, 0), atol=1e-6, equal_nan=False)


def test_zero_in_one_band_is_a_colour():
    red = np.stack([TRAIN | 1, 0 * TRAIN, 0 * TRAIN], axis=-1)
    red[:10] = 0
    counts = small(nodata=0).fit([red], [LABELS]).confusion_counts([red], [LABELS])
    assert sum(counts.values()) == LABELS[10:].size


def test_small_regions_get_less_smoothing(fitted):
    def spots(seed):
        rng = np.random.default_rng(seed)
        labels = ndimage.gaussian_filter(rng.normal(size=(200, 200)), 4) > 0.05
        return [labels + rng.normal(0, 0.3, labels.shape)], [labels]

    model = small().fit(*spots(0))
    assert (model.smoothing_, fitted.smoothing_) == (2, 10)
    wide = small(smoothing=10).fit(*spots(0))
    assert model.score(*spots(1)) > max(0.93, wide.score(*spots(1)) + 0.05)


def test_class_weight_moves_the_border():
    def area(weights):
        model = small(class_weight=weights).fit([TRAIN], [LABELS])
        return np.sum(model.predict([TEST])[0] == 0)

    assert area({0: 0}) == 0 < area({0: 0.05}) < area(None) < area({0: 20})


def test_scores_equal_scikit_learn():
    model = small(ignore_label=2).fit(X, y)
    truth = np.where(TRUTH == 3, 7, TRUTH)  # One label is new, and one never true.
    true, predicted = truth[truth != 2], model.predict([TEST])[0][truth != 2]
    assert model.score([TEST], [truth]) == accuracy_score(true, predicted)
    for labels in (None, [1], [0, 7]):
        expected = jaccard_score(true, predicted, labels=labels, average="macro")
        assert iou_scorer(labels)(model, [TEST], [truth]) == pytest.approx(expected)
    with pytest.raises(ValueError, match=r"labels has \['road'\]"):
        iou_scorer(["road"])(model, [TEST], [truth])


@pytest.mark.parametrize("form", ["array", "mixed sizes", "patches"])
@pytest.mark.parametrize("scoring", [None, iou_scorer()], ids=["score", "iou"])
def test_grid_search(form, scoring):
    images, labels = np.array([TRAIN, TEST]), np.array([LABELS, TRUTH])
    if form == "mixed sizes":
        images, labels = [TRAIN, TEST[4:, 9:]], [LABELS, TRUTH[4:, 9:]]
    elif form == "patches":
        images, labels = X[np.argsort(y)], np.sort(y)
    pipeline = make_pipeline(FunctionTransformer(), small())
    grid = {"tunedmasksegmenter__masks": ["single", "evolved"]}
    search = GridSearchCV(pipeline, grid, cv=2, scoring=scoring, error_score="raise")
    search.fit(images, labels)
    assert search.best_index_ == 1
    assert search.best_score_ > 0.85
    assert iou_scorer()(search, images, labels) > 0.85


@pytest.mark.parametrize(
    ("model", "images", "labels", "message"),
    [
        (small(), [TRAIN], None, "requires y"),
        (small(), [TRAIN], [0 * LABELS], "one class"),
        (small(), [TRAIN], LABELS, "put it in a list"),
        (small(), [TRAIN], [LABELS.T], r"Got shape \(157, 130\)"),
        (small(), [TRAIN], [np.dstack([LABELS] * 3)], "one label for each"),
        (small(), [TRAIN], [LABELS / 7], "continuous"),
        (small(), [TRAIN], [np.where(LABELS, LABELS, np.nan)], "ignore_label=numpy"),
        (small(), [np.where(LABELS, TRAIN, np.nan)], [LABELS], "nodata=numpy.nan"),
        (small(), [np.where(LABELS, TRAIN, np.inf)], [LABELS], "infinity"),
        (small(), X[:, :, :2], y, "smaller than a mask"),
        (small(ignore_label=2), [TRAIN], [LABELS.astype(str)], "holds text"),
        (small(), [TRAIN], [np.where(LABELS, LABELS, None)], "NaN or None"),
        (small(ignore_label=0), [TRAIN], [0 * LABELS], "Every pixel"),
        (published(), X[:, :18, :18], y, "19 x 19"),
    ],
)
def test_bad_input(model, images, labels, message):
    with pytest.raises(ValueError, match=message):
        model.fit(images, labels)


def test_labels_and_maps_may_be_mixed():
    model = small().fit([*X[:4], TRAIN], [*y[:4], LABELS])
    assert model.score([TEST, X[5]], [TRUTH, y[5]]) > 0.95


def test_mistakes_after_fit(fitted):
    with pytest.raises(ValueError, match="put it in a list"):
        fitted.predict(TEST)
    with pytest.raises(ValueError, match="holds text"):
        fitted.score([TEST], [TRUTH.astype(str)])
    with pytest.raises(ValueError, match="another scale"):
        fitted.predict([TEST / 255])
