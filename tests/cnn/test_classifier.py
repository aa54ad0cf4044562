import pickle
import signal
import subprocess
import sys
import time

import keras
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.metrics import get_scorer, log_loss
from sklearn.model_selection import GridSearchCV, PredefinedSplit

from skmeta import GWOTunedCNNClassifier
from skmeta.cnn._ensemble import _custom_network
from skmeta.cnn._keras import BACKEND
from skmeta.cnn._tuning import TrialTrainer
from skmeta.optimize import Integer

DIGITS = load_digits()
X, y = DIGITS.images[:400].astype(np.uint8), DIGITS.target[:400]
X_TEST, Y_TEST = DIGITS.images[400:700], DIGITS.target[400:700]
SMALL = {"conv1_filters": 8, "conv2_filters": 16, "batch_size": 32}
HELD = PredefinedSplit(np.where(np.arange(400) < 300, -1, 0))


def quick(space=None, **params):
    settings = {"max_evals": 4, "epochs": 9, "final_epochs": 40, "random_state": 0}
    return GWOTunedCNNClassifier(SMALL | (space or {}), **settings | params)


@pytest.fixture(scope="module")
def model():
    return quick().fit(X, y)


@pytest.fixture
def trained(monkeypatch):
    """The trainer, settings and stage of every training in a search."""
    calls, original = [], TrialTrainer.__call__

    def spy(trainer, params, stage, weights):
        calls.append((trainer, params, stage))
        return original(trainer, params, stage, weights)

    monkeypatch.setattr(TrialTrainer, "__call__", spy)
    return calls


def test_learns_digits_and_does_not_flip_them(model):
    assert model.score(X_TEST, Y_TEST) > 0.85
    assert model.best_params_["flips"] == "none"
    results = pd.DataFrame(model.cv_results_).sort_values("rank_test_score")
    assert results.index[0] == model.best_index_
    assert results.params.iloc[0] == model.best_params_
    assert results.mean_test_score.iloc[0] == model.best_score_


def test_flips_are_used_where_they_do_no_harm():
    rng = np.random.default_rng(0)
    labels, images = np.arange(400) % 2, rng.normal(size=(400, 8, 8))
    images[:, :3] += 2 * ((labels == 1) ^ (rng.random(400) < 0.1))[:, None, None]
    images[:, 5:] += 2 * (images[:, :3].mean(axis=(1, 2)) < 1)[:, None, None]
    assert quick(final_epochs=0).fit(images, labels).best_params_["flips"] == "mirror"
    labels = images[:, 3:5, 3:5].mean(axis=(1, 2)) + rng.normal(0, 0.3, 400) > 0
    images[:, :3], images[:, 5:] = 0, 0
    images += images[:, 3:5, 3:5].mean(axis=(1, 2), keepdims=True) * 5
    assert quick(final_epochs=0).fit(images, labels).best_params_["flips"] == "all"


@pytest.mark.parametrize("seed", range(4))
def test_trials_too_short_to_judge_flips_use_none(seed):
    fitted = quick(epochs=0.01, final_epochs=0, random_state=seed).fit(X, y)
    assert fitted.best_params_["flips"] == "none"


def test_poor_candidates_are_dropped_and_none_is_repeated(trained):
    fitted = quick(max_evals=20, final_epochs=0).fit(X, y)
    results = pd.DataFrame(fitted.cv_results_).sort_values("rank_test_score")
    raced = results[results.param_flips == "none"]
    assert raced.epochs.is_monotonic_decreasing
    assert raced.epochs.iloc[[0, -1]].tolist() == [9, 1]
    assert len(results) == fitted.n_evals_ == 20
    assert len({str(call[1:]) for call in trained}) == len(trained) < 2 * 20


@pytest.mark.parametrize(
    "scoring", [None, "balanced_accuracy", "neg_brier_score", "roc_auc_ovr"]
)
def test_best_score_is_the_winners_held_out_score(scoring):
    fitted = quick(scoring=scoring, cv=HELD, final_epochs=0, n_models=1).fit(X, y)
    expected = get_scorer(scoring or "neg_log_loss")(fitted, X[300:], y[300:])
    assert fitted.best_score_ == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    "form",
    [
        lambda X: X[..., np.newaxis],
        list,
        lambda X: X.astype(np.int16) - 8,
        lambda X: X / 16,
        lambda X: X * 2.0**-900,
        lambda X: X * 2.0**900,
    ],
)
def test_ordinary_images_give_the_clean_result(model, form):
    proba = clone(model).fit(form(X), y).predict_proba(form(X))
    np.testing.assert_allclose(proba, model.predict_proba(X), atol=1e-4)


def test_every_band_is_data():
    images = np.random.default_rng(0).normal(size=(120, 8, 8, 5))
    labels = np.arange(120) % 2
    images[labels == 1, ..., 4] += 1
    assert quick().fit(images[:80], labels[:80]).score(images[80:], labels[80:]) > 0.9


def test_images_of_mixed_sizes(model):
    def mixed(images):
        return [np.kron(im, np.ones((1 + k % 3, 2))) for k, im in enumerate(images)]

    assert model.score(mixed(X_TEST), Y_TEST) > 0.8
    assert quick().fit(mixed(X), y).score(mixed(X_TEST), Y_TEST) > 0.85


def test_other_bands_or_scale_are_refused(model):
    with pytest.raises(ValueError, match="2 band"):
        model.predict(np.stack([X, X], axis=-1))
    with pytest.raises(ValueError, match="another scale"):
        model.predict(X / 16)


def test_exported_model_takes_raw_images(model, tmp_path):
    model.to_keras().save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    np.testing.assert_allclose(
        loaded.predict_on_batch(X), model.predict_proba(X), atol=1e-5
    )
    large = X.repeat(5, axis=1).repeat(3, axis=2)
    np.testing.assert_allclose(
        model.to_keras((40, 24)).predict_on_batch(large),
        model.predict_proba(large),
        atol=1e-5,
    )


def test_pickle_predicts_the_same_on_jax(model, tmp_path, run_python):
    (tmp_path / "stored").write_bytes(pickle.dumps((model, X, y)))
    run_python(
        "import pickle, numpy, sklearn\n"
        "model, X, y = pickle.load(open('stored', 'rb'))\n"
        "numpy.save('proba', model.predict_proba(X))\n"
        "assert model.set_params(max_evals=1, n_models=1).fit(X, y).score(X, y) > 0.9",
        KERAS_BACKEND="jax",
    )
    np.testing.assert_allclose(
        np.load(tmp_path / "proba.npy"), model.predict_proba(X), atol=1e-5
    )


def test_without_keras_the_extra_is_named(run_python):
    output = run_python(
        "import sys; sys.modules['keras'] = None\n"
        "import numpy, skmeta\n"
        "try: skmeta.GWOTunedCNNClassifier().fit(numpy.ones((2, 8, 8)), [0, 1])\n"
        "except ImportError as error: print(error)"
    )
    assert "skmeta[cnn]" in output


def test_no_duplicate_is_trained_and_a_small_space_ends(model, trained):
    # On images this small, kernels of 3, 5 and 7 are all cut down to the same.
    space = model.best_params_ | {"conv1_kernel": [1, 3, 5, 7], "conv2_kernel": 3}
    fitted = quick(space, image_size=6, max_evals=50, racing=False).fit(X, y)
    assert sorted(params["conv1_kernel"] for _, params, _ in trained) == [1, 3]
    assert fitted.n_evals_ == 2


def test_groups_and_rare_classes_are_split_soundly(trained):
    groups, labels = np.arange(400) // 8, np.minimum(y, 2)
    labels[[0, 100]], labels[200] = 7, 8
    quick(max_evals=1, final_epochs=0).fit(X, labels, groups=groups)
    training = trained[0][0].examples
    held = np.setdiff1d(np.arange(400), training.rows)
    assert len(held) == len(trained[0][0].judge.images) > 40
    assert not np.isin(groups[held], groups[training.rows]).any()
    assert set(labels[held]) == {0, 1, 2, 7}
    assert set(labels[training.rows]) == {0, 1, 2, 7, 8}


def test_class_weight_moves_the_decisions():
    noise = np.random.default_rng(0).normal(size=(600, 8, 8))
    fitted = quick(class_weight={0: 1, 1: 9}, final_epochs=2, epochs=2)
    fitted.fit(noise[:400], np.arange(400) % 2)
    assert fitted.predict_proba(noise[400:])[:, 1].mean() == pytest.approx(0.9, abs=0.1)


def test_diverging_trial_is_recorded_and_the_search_goes_on():
    space = {"solver": "sgd", "learning_rate": [0.1, 1e20]}
    with pytest.warns(RuntimeWarning, match="NaN or infinity"):
        fitted = quick(space, max_evals=10, final_epochs=0).fit(X, y)
    results = pd.DataFrame(fitted.cv_results_)
    assert (results.error.notna() == (results.param_learning_rate > 1)).all()
    assert fitted.best_params_["learning_rate"] == 0.1
    with pytest.raises(ValueError, match=r"All 4 .* NaN or infinity"):
        quick(space | {"learning_rate": 1e20}).fit(X, y)


def build(params, input_shape, n_classes):
    if params["width"] > 99:
        raise MemoryError("too wide")
    return keras.Sequential(
        [
            keras.Input(input_shape),
            keras.layers.Conv2D(params["width"], 3, strides=2, activation="relu"),
            keras.layers.BatchNormalization(momentum=0.8),
            keras.layers.Flatten(),
            # On PyTorch, unseeded dropout draws from the global generator.
            keras.layers.Dropout(0.1, seed=0 if BACKEND == "torch" else None),
            keras.layers.Dense(n_classes, params["output"], kernel_regularizer="l2"),
        ]
    )


@pytest.mark.parametrize("output", ["softmax", "linear"])
def test_users_own_model(model, output):
    recipe = {k: model.best_params_[k] for k in ("learning_rate", "flips", "shift")}
    space = recipe | {"width": [8, 100], "output": output}
    own = quick(space, build_model=build, n_models=1)
    with pytest.warns(RuntimeWarning, match="too wide"):
        first, second = (clone(own).fit(X, y) for _ in range(2))
    proba = first.predict_proba(X_TEST)
    assert log_loss(Y_TEST, proba) < 0.6
    np.testing.assert_array_equal(second.predict_proba(X_TEST), proba)
    np.testing.assert_allclose(
        first.to_keras().predict_on_batch(X_TEST), proba, atol=1e-5
    )


def on_top_of(make_base, **params):
    def build(_, input_shape, n_classes):
        head = keras.layers.Dense(n_classes)
        return keras.Sequential([keras.Input(input_shape), make_base(), head])

    brief = {"max_evals": 1, "epochs": 1, "final_epochs": 3, "n_models": 2}
    return quick(build_model=build, **brief | params)


def dense_base(activation="relu", **options):
    layers = keras.layers.Flatten(), keras.layers.Dense(16, activation, **options)
    return keras.Sequential([keras.Input((16, 16, 1)), *layers])


def test_pretrained_layers_are_a_start_and_stay_the_users_own(tmp_path, trained):
    base = dense_base()
    before = base.get_weights()
    fitted = on_top_of(lambda: base, memory=tmp_path).fit(X, y)
    proba = fitted.predict_proba(X)
    exported = fitted.to_keras()
    np.testing.assert_allclose(exported.predict_on_batch(X), proba, atol=1e-5)
    np.testing.assert_equal(base.get_weights(), before)
    (kernel, _) = (w for w in exported.get_weights() if w.shape == before[0].shape)
    assert 0.7 < np.corrcoef(kernel.ravel(), before[0].ravel())[0, 1] < 1
    n_trained = len(trained)
    fitted.fit(X, y)
    assert len(trained) == n_trained


def test_frozen_layers_follow_the_seed():
    own = on_top_of(lambda: dense_base(trainable=False), n_models=1)
    first, again = (own.fit(X, y).predict_proba(X) for _ in range(2))
    np.testing.assert_array_equal(first, again)


def test_a_changed_model_is_never_taken_for_the_old(tmp_path):
    setting = tmp_path / "activation"
    setting.write_text("relu")
    own = on_top_of(
        lambda: dense_base(setting.read_text()), memory=tmp_path, n_models=1
    )
    old = clone(own).fit(X, y)
    proba = old.predict_proba(X)
    setting.write_text("sigmoid")
    assert own.fit(X, y).best_score_ != old.best_score_
    np.testing.assert_array_equal(old.predict_proba(X), proba)
    _custom_network.cache_clear()  # As in a new process.
    with pytest.raises(ValueError, match="has changed since fit"):
        old.predict(X)


def test_plain_scorer_gets_copies_and_no_weights():
    def n_images(estimator, X, y):
        return len(estimator.predict(X))

    held = PredefinedSplit(np.tile(HELD.test_fold, 2))
    fitted = quick(scoring=n_images, cv=held, max_evals=1, final_epochs=0)
    assert fitted.fit(np.r_[X, X], np.r_[y, y]).best_score_ == 200


def test_scorer_that_needs_a_lone_class_fails_before_the_search(trained):
    with pytest.raises(ValueError, match=r"classes \[10\] could be held out"):
        quick(scoring="neg_log_loss").fit(X, np.r_[10, y[1:]])
    assert not trained


@pytest.mark.parametrize(("layers", "max_evals"), [("last", 3000), ("all", 600)])
def test_search_of_weights(layers, max_evals):
    space = {
        "conv1_filters": 4,
        "conv2_filters": 8,
        "dense1_units": 24,
        "dense2_units": 24,
    }
    images, labels = X[y < 2], y[y < 2]
    fitted = quick(space, search="weights", search_layers=layers, max_evals=max_evals)
    proba = fitted.fit(images, labels).predict_proba(images)
    assert fitted.best_score_ == pytest.approx(-log_loss(labels, proba), abs=1e-4)
    assert fitted.best_score_ > fitted.history_["best_score"][0]
    assert fitted.score(images, labels) > 0.8
    assert fitted.n_evals_ == max_evals


def test_only_the_default_budget_ends_with_a_flawless_network():
    labels = np.arange(80) % 2
    images = np.random.default_rng(0).random((80, 8, 8)) + 9 * labels[:, None, None]
    model = GWOTunedCNNClassifier(final_epochs=0, random_state=0).fit(images, labels)
    assert (model.stop_reason_, model.n_evals_) == ("converged", 10)
    assert model.best_score_ > -model.tol
    assert model.set_params(max_evals=12).fit(images, labels).n_evals_ == 12


def test_as_published_stays_in_the_papers_space():
    published = GWOTunedCNNClassifier.as_published(max_evals=3, random_state=0)
    results = pd.DataFrame(published.fit(X[:60], y[:60]).cv_results_)
    assert published.optimizer.population_size == 40
    assert (published.image_size_, published.n_models_) == ((28, 28), 1)
    assert (results[["epochs", "param_learning_rate"]] == [5, 0.01]).all(axis=None)
    assert results.param_conv1_filters.nunique() == 3


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"search_space": {"filters": 3}}, "unknown names.*'filters'"),
        ({"search_space": {"dropout": [0.1, 1.5]}}, "dropout.*1.5"),
        ({"search_space": {"conv1_filters": Integer(0, 8)}}, "conv1_filters.*0"),
        ({"search_space": {"dropout": (0, 0.5)}}, "Real or Integer"),
        ({"image_size": 3}, "image_size.*3"),
        ({"search": "weights", "build_model": build}, "build_model"),
        ({"memory": "folder", "random_state": None}, "integer random_state"),
        (
            {"build_model": lambda *_: keras.Sequential([keras.layers.Flatten()])},
            "10 classes",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_setting_is_named(params, cause):
    with pytest.raises(ValueError, match=cause):
        quick().set_params(**params).fit(X, y)


@pytest.mark.parametrize(
    "params", [{"image_size": 10**6}, {"search_space": {"dense1_units": 10**12}}]
)
def test_absurd_size_is_refused(params):
    with pytest.raises(MemoryError, match="GiB"):
        quick().set_params(**params).fit(X, y)


def test_in_a_parallel_grid_and_with_trials_in_processes(model):
    grid = GridSearchCV(quick(), {"n_models": [1, 2]}, cv=2, n_jobs=2, refit=False)
    assert grid.fit(X, y).best_score_ > 0.7
    fitted = quick(n_jobs=2).fit(X, y)
    assert fitted.best_params_["flips"] == model.best_params_["flips"]
    assert fitted.score(X_TEST, Y_TEST) > 0.85


def test_killed_search_resumes_without_repeating_a_trial(tmp_path, trained):
    searcher = quick(memory=tmp_path / "cache", max_evals=24, final_epochs=0)
    (tmp_path / "job").write_bytes(pickle.dumps((searcher, X, y)))
    code = (
        "import pickle; model, X, y = pickle.load(open('job', 'rb')); model.fit(X, y)"
    )

    def n_stored():
        return len(list(tmp_path.rglob("output.pkl")))

    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as child:
        while n_stored() < 5 and child.poll() is None:
            time.sleep(0.01)
        child.kill()
    assert child.returncode == -signal.SIGKILL

    n_before, resumed = n_stored(), clone(searcher).fit(X, y)
    n_resumed, whole = len(trained), searcher.set_params(memory=None).fit(X, y)
    assert n_before + n_resumed == len(trained) - n_resumed
    np.testing.assert_array_equal(resumed.predict_proba(X), whole.predict_proba(X))
