import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, signal
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from textures import patches, texture

from skmeta import TunedMaskTextureTransformer
from skmeta.optimize import BatAlgorithm, GeneticAlgorithm, ParticleSwarm
from skmeta.optimize._registry import OPTIMIZERS
from skmeta.texture._single import SingleMask, SingleSearch

X, y = patches(80)
X_test, y_test = patches(80, seed=1)


def small(n_features=8, **params):
    params = {"max_evals": 600, "random_state": 0} | params
    return TunedMaskTextureTransformer(n_features, **params)


def published(**params):
    return TunedMaskTextureTransformer.as_published(random_state=0, **params)


def with_svm(transformer):
    return make_pipeline(transformer, StandardScaler(), SVC(C=30))


def energy(image, mask):
    return np.mean(signal.correlate2d(image, mask, "valid") ** 2) / np.sum(mask**2)


def fitness(energies, labels):
    members = [energies[labels == label] for label in np.unique(labels)]
    between = min(
        len(a) * len(b) * (a.mean() - b.mean()) ** 2
        for a, b in itertools.combinations(members, 2)
    )
    return between / (1 + max(own.var() for own in members))


def test_worked_example_of_the_single_mask():
    rows, columns = np.indices((8, 8))
    image = ((rows**2 + 3 * columns**2 + rows * columns) % 11)[None, ..., None]
    blank = SingleMask(np.zeros((5, 5)), np.ones(1), 1)
    search = SingleSearch(blank, blank.forms(image).repeat(2, 0), np.arange(2), 0)
    search.turn(1).adopt(np.arange(1.0, 11))
    energies = search.best.energies(image)
    assert np.sum(search.best.mask**2) == 3830
    assert energies[0, 0, 0] == pytest.approx(89**2 / 3830)
    assert energies.mean() == pytest.approx(5.6198107)
    assert search.fitness(np.zeros((1, 10))) == 0


@pytest.mark.parametrize("optimizer", ["ba", "ga", "pso"])
@pytest.mark.parametrize("colour", [False, True])
def test_published_mask_energy_and_fitness(optimizer, colour):
    images = np.stack([X, X_test, 255 - X], axis=-1)[:75] if colour else X[:75]
    grey = images @ [0.299, 0.587, 0.114] if colour else images
    model = published(optimizer=optimizer).fit(images, y[:75])
    (mask,) = model.masks_
    assert_array_equal(mask, mask[:, ::-1])
    assert_allclose(mask.sum(axis=1), 0, atol=1e-9)
    assert np.abs(mask[:, :2]).max() <= 50
    energies = np.array([energy(image, mask) for image in grey])
    assert_allclose(model.transform(images)[:, 0], energies, rtol=1e-9)
    assert model.best_score_ == pytest.approx(fitness(energies, y[:75]), rel=1e-7)
    assert model.n_evals_ == 2500
    assert model.best_score_ > model.history_["best_score"][0]


@pytest.mark.parametrize(
    ("name", "instance"),
    [
        ("ba", BatAlgorithm(50, step_size=0.01, final_step_size=0.01)),
        ("pso", ParticleSwarm(50, inertia=1, cognitive=2, social=2)),
        ("ga", GeneticAlgorithm(selection="roulette", mutation_rate=0.05, n_elites=5)),
    ],
)
def test_names_mean_the_papers_tables(name, instance):
    by_name, given = (published(optimizer=o).fit(X, y) for o in (name, instance))
    assert_array_equal(by_name.masks_, given.masks_)


def test_published_fitness_is_on_the_scale_of_bytes():
    expected = published().fit(X, y).transform(X)
    assert_allclose(published().fit(X / 255, y).transform(X / 255), expected, 1e-6)
    overshot = published().fit(X / 200, y).transform(X / 200)
    assert_allclose(overshot, expected * (255 / 200) ** 2, 1e-3)


def test_quarter_turns_let_the_single_mask_see_horizontal_stripes():
    stripes = np.broadcast_to(X[:, :, :1], X.shape)
    assert published().fit(X, y).transform(stripes).max() < 1e-12
    model = published(rotation_invariant=True).fit(X, y)
    assert model.transform(stripes).min() > 1
    assert model.best_score_ == pytest.approx(fitness(model.transform(X)[:, 0], y))


def test_published_energy_map_is_equation_2():
    model = published().fit(X, y)
    (mask,), (maps,) = model.masks_, model.energy_maps(X[:1])
    squares = signal.correlate2d(X[0], mask, "valid") ** 2 / np.sum(mask**2)
    inner = signal.correlate2d(squares, np.full((9, 9), 1 / 81), "valid")
    assert_allclose(maps[..., 0], np.pad(inner, 6, mode="edge"))


def test_bank_energy_maps_follow_the_attributes():
    model = small(24).fit(X, y)
    image = X[0].astype(float)
    deviation = np.median(np.abs(X - X.mean((1, 2), keepdims=True)).mean((1, 2)))
    (maps,) = model.energy_maps([image], window=3)
    assert set(model.mask_scales_) == {1, 2}
    for index, scale in enumerate(model.mask_scales_):
        side = 24 // scale
        plane = image.reshape(side, scale, side, scale).mean(axis=(1, 3)) / deviation
        squares = signal.correlate2d(plane, model.masks_[index], "valid") ** 2
        means = np.pad(ndimage.uniform_filter(squares, 3)[1:-1, 1:-1], 3, mode="edge")
        expected = np.kron(means, np.ones((scale, scale)))
        assert_allclose(maps[..., index], expected, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("optimizer", sorted(OPTIMIZERS))
def test_every_optimiser_improves_on_laws(optimizer):
    model = small(4, optimizer=optimizer, max_evals=3000)
    assert with_svm(model).fit(X, y).score(X_test, y_test) > 0.95
    assert model.best_score_ > model.history_["best_score"][0]
    assert_allclose(model.masks_.sum(axis=(1, 2)), 0, atol=1e-9)


def test_evolution_tells_diagonals_that_laws_masks_cannot():
    # A mirror changes only the sign of a Laws mask's response.
    rng, labels = np.random.default_rng(0), np.arange(600) % 2
    noise = rng.normal(size=(600, 17, 17))
    images = noise[:, 1:, 1:] + noise[:, :-1, :-1]
    images[labels == 1] = images[labels == 1, :, ::-1]

    def score(masks):
        model = with_svm(small(12, masks=masks, max_evals="auto"))
        return model.fit(images[:300], labels[:300]).score(images[300:], labels[300:])

    assert score("laws") < 0.65
    assert score("evolved") > 0.95


@pytest.mark.parametrize("masks", ["laws", "random"])
def test_baselines_tune_nothing(masks):
    model = small(masks=masks)
    assert with_svm(model).fit(X, y).score(X_test, y_test) > 0.95
    assert (model.n_evals_, model.stop_reason_) == (0, None)
    separable = np.linalg.matrix_rank(model.masks_, tol=1e-9) == 1
    assert separable.all() if masks == "laws" else not separable.any()


def test_rotation_invariance_holds_at_any_angle():
    rng, labels = np.random.default_rng(0), np.arange(90) % 3
    wide = [
        texture(kind, (48, 48), rng).astype(float)
        for kind in np.take([0, 1, 3], labels)
    ]
    upright = np.array(wide)[:, 8:40, 8:40]
    turned = [
        ndimage.rotate(w, rng.uniform(20, 160), reshape=False)[8:40, 8:40] for w in wide
    ]
    plain, invariant = (
        with_svm(small(rotation_invariant=flag)).fit(upright, labels)
        for flag in (False, True)
    )
    assert plain.score(turned, labels) < 0.85
    assert invariant.score(turned, labels) > 0.95
    quarter = np.rot90(upright, 1, (1, 2))
    assert_allclose(*map(invariant[0].transform, (quarter, upright)), atol=1e-3)


def test_texture_in_one_band_of_many_is_found():
    def stack(images, seed):
        bands = [patches(80, n_classes=1, seed=seed + k)[0] for k in range(6)]
        return np.stack([*bands, images], axis=-1)

    model = with_svm(small()).fit(stack(X, 10), y)
    assert model.score(stack(X_test, 20), y_test) > 0.9
    assert model[0].statistics_[0].startswith("band6")


FORMS = {
    "unit floats": lambda X: X / 255,
    "decibels": lambda X: X * 0.1 - 40,
    "tiny": lambda X: X * 1e-200,
    "huge": lambda X: X * 1e200,
    "int16": lambda X: (X.astype(np.int16) - 128) * 200,
    "float16": lambda X: X.astype(np.float16),
    "one band": lambda X: X[..., None],
    "list": list,
    "Fortran": np.asfortranarray,
}


@pytest.mark.parametrize("form", FORMS)
def test_ordinary_images_give_the_clean_result(form):
    expected = small().fit_transform(X, y)
    assert_allclose(small().fit_transform(FORMS[form](X), y), expected, atol=1e-4)


def test_flat_rows():
    rows = small(image_shape=(24, 24)).fit_transform(X.reshape(80, -1), y)
    assert_array_equal(rows, small().fit_transform(X, y))


def test_mixed_sizes_and_rows_that_ignore_each_other():
    rng = np.random.default_rng(0)
    images = [texture(kind, rng.integers(16, 50, 2), rng) for kind in y]
    images[0] = images[0][:5, :6]
    model = with_svm(small()).fit(images, y)
    assert model.score(X_test, y_test) > 0.95
    alone = np.vstack([model[0].transform([image]) for image in images])
    assert_allclose(model[0].transform(images), alone, atol=1e-9)
    shapes = [maps.shape[:2] for maps in model[0].energy_maps(images)]
    assert shapes == [image.shape for image in images]


@pytest.mark.parametrize("model", [small(), small(whiten=False), published()], ids=repr)
def test_flat_images_give_finite_features(model):
    flat = np.broadcast_to(np.arange(80)[:, None, None] * 3, X.shape)
    for training in (X, flat, 0 * flat):
        model = clone(model).fit(training, y)
        assert np.isfinite(model.transform(flat)).all()
        assert np.isfinite(model.energy_maps(flat)).all()


def test_one_image_of_each_class_is_enough():
    model = with_svm(small(48)).fit(*patches(4, side=64))
    assert model.score(*patches(40, side=64, seed=1)) > 0.8


def test_rare_classes_are_not_outliers(public_data):
    images, labels = public_data("eurosat")
    train, test = np.r_[:200, 300:305, 900:905], np.r_[200:300, 400:500, 1000:1100]
    transformer = TunedMaskTextureTransformer(random_state=0)
    model = make_pipeline(transformer, SVC(class_weight="balanced"))
    model.fit(images[train], labels[train])
    assert model.score(images[test], labels[test]) > 0.75


def test_one_extreme_value_spoils_no_other_image():
    images = X.astype(np.float32)
    images[0, :3, :3] = np.finfo(np.float32).min
    assert with_svm(small()).fit(images, y).score(X_test, y_test) > 0.95


def test_names():
    model = small(whiten=False).set_output(transform="pandas")
    frame = model.fit_transform(X, y)
    assert list(frame) == list(model.statistics_)
    assert frame.columns.is_unique
    masked = [name.split("_")[:3] for name in frame if "_mask" in name]
    assert masked == [
        ["grey", f"scale{scale}", f"mask{number}"]
        for number, scale in enumerate(model.mask_scales_)
    ]
    assert small().fit(X, y).get_feature_names_out()[-1] == "texture7"
    assert published().fit(X, y).get_feature_names_out().tolist() == ["energy"]


def test_changed_parameters_do_not_change_a_fitted_model():
    expected = (model := small().fit(X, y)).transform(X)
    model.set_params(masks="single", whiten=False, rotation_invariant=True, n_scales=1)
    assert_array_equal(model.transform(X), expected)


@pytest.mark.parametrize(
    ("images", "labels", "message"),
    [
        (X[:, :, :2], y, "24 x 2 pixels is smaller than a mask"),
        (np.where(X.max() == X, np.nan, X), y, "NaN"),
        (X, 0 * y, "one class"),
        (X, None, "requires y"),
        (X, y[1:], "inconsistent"),
        (X, y + 0.5, "continuous"),
    ],
)
def test_bad_input(images, labels, message):
    with pytest.raises(ValueError, match=message):
        small().fit(images, labels)


def test_bad_input_after_fit():
    model = small().fit(X, y)
    with pytest.raises(ValueError, match="another scale"):
        model.transform(X / 255)
    with pytest.raises(ValueError, match="odd"):
        model.energy_maps(X, window=4)


def test_beats_lbp_on_kth_tips(public_data):
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    model = with_svm(TunedMaskTextureTransformer(random_state=0))
    assert cross_val_score(model, *public_data("kth_tips"), cv=folds).mean() > 0.98


@pytest.mark.parametrize("model", [small(), published()], ids=repr)
def test_energy_maps_of_many_blocks_equal_those_of_single_images(model):
    model, many = clone(model).fit(X, y), np.tile(X, (4, 1, 1))
    alone = np.array([model.energy_maps([image])[0] for image in X])
    for form in (many, list(many)):
        maps = model.set_params(n_jobs=2).energy_maps(form)
        assert_allclose(maps, np.tile(alone, (4, 1, 1, 1)), rtol=1e-6)


def test_a_huge_window_averages_the_whole_image():
    model = published().fit(X, y)
    maps, energies = model.energy_maps(X[:3], 10**9 + 1), model.transform(X[:3])
    assert_allclose(maps, np.broadcast_to(energies[:, None, None], maps.shape))
