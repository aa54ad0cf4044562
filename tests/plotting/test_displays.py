import io

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.exceptions import FitFailedWarning, NotFittedError
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from textures import patches

import skmeta
from skmeta import plotting
from skmeta.optimize import Real, minimize

matplotlib.use("agg")
ODD = np.array([r"$\broken{$", "_hidden", "<b>"])
X, y = load_iris(return_X_y=True, as_frame=True)
X.columns, y = [*ODD.tolist(), "width"], ODD[y]
MLP = skmeta.MetaheuristicMLPClassifier(
    (3,), optimizer="cobra", max_evals=2000, early_stopping=True, random_state=0
)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def texts(display):
    """Render a display, which a misread formula would break, and return its words."""
    display.figure_.savefig(io.BytesIO(), format="png", dpi=30)
    return {text.get_text() for text in display.figure_.findobj(matplotlib.text.Text)}


def test_convergence_of_several_searches():
    model = make_pipeline(StandardScaler(), clone(MLP)).fit(X, y)
    first = plotting.ConvergenceDisplay.from_estimator(model, name=ODD[0])
    result = minimize(lambda x: x @ x, [(-1, 1)], max_evals=99)
    second = plotting.ConvergenceDisplay(result.history, name=ODD[1]).plot(first.ax_)
    history = model[-1].history_
    expected = (
        history["best_score"],
        history["validation_score"],
        result.history["best_value"],
    )
    for line, values in zip(second.ax_.lines, expected, strict=True):
        np.testing.assert_array_equal(line.get_ydata(), values)
    assert set(ODD[:2]) <= texts(second)


def test_population_sizes():
    model = clone(MLP).fit(X, y)
    display = plotting.PopulationSizeDisplay.from_estimator(model)
    assert {"pso", "wps", "ffa", "csa", "ba", "fss"} <= texts(display)
    np.testing.assert_array_equal(
        display.ax_.lines[0].get_ydata(), model.history_["size_pso"]
    )
    with pytest.raises(ValueError, match="cooperation"):
        display.from_estimator(model.set_params(optimizer="de").fit(X, y))


def test_network():
    model = skmeta.CobraStructuredANN(
        max_evals=30, weight_max_evals=300, random_state=0
    )
    display = plotting.NetworkDisplay.from_estimator(model.fit(X, y))
    assert {*X.columns, *ODD, *np.concatenate(model.structure_)} <= texts(display)
    for links, weights in zip(display.ax_.collections, model.coefs_, strict=False):
        red, _, blue, _ = links.get_colors().T
        np.testing.assert_array_equal(blue > red, weights.ravel() > 0)


@pytest.mark.parametrize(
    ("model", "size_of"),
    [
        (skmeta.GeneticProgrammingClassifier(max_evals=999), lambda m: m.n_nodes_),
        (skmeta.MetaheuristicFeatureSelector(GaussianNB()), lambda m: m.support_.sum()),
        (
            skmeta.CobraStructuredANN(max_evals=9, weight_max_evals=99),
            lambda m: sum(map(len, m.structure_)),
        ),
    ],
)
def test_front_rings_the_chosen_model(model, size_of):
    model = clone(model).set_params(random_state=0).fit(X, y)
    ax = plotting.FrontDisplay.from_estimator(model).ax_
    (ringed,) = ax.collections[0].get_offsets().tolist()
    assert ringed[0] == size_of(model)
    assert ringed in ax.lines[0].get_xydata().tolist()


def test_trials_show_every_candidate_once():
    space = {"C": Real(1e-3, 1e3, log=True), "kernel": ["rbf", "linear", ODD[0]]}
    search = skmeta.MetaheuristicSearchCV(SVC(), space, max_evals=50, random_state=0)
    with pytest.warns(FitFailedWarning):
        search.fit(X, y)
    for param in (None, "C", "kernel"):
        display = plotting.TrialsDisplay.from_estimator(search, param=param)
        dropped, finished, best = (c.get_offsets() for c in display.ax_.collections)
        assert (
            len(dropped) + len(finished) + len(display.ax_.lines[0].get_xdata()) == 50
        )
        assert best[0, 1] == pytest.approx(search.best_score_)
    assert ODD[0] in texts(display)
    with pytest.raises(ValueError, match="no 'gamma'"):
        display.from_estimator(search, param="gamma")


def test_trials_of_a_grid_search():
    grid = GridSearchCV(
        SVC(), {"C": [1, 9]}, scoring=["accuracy", "f1_macro"], refit="f1_macro"
    )
    display = plotting.TrialsDisplay.from_estimator(grid.fit(X, y))
    np.testing.assert_array_equal(
        display.scores, grid.cv_results_["mean_test_f1_macro"]
    )


def test_comparison_has_the_corrected_interval():
    result = skmeta.compare({ODD[0]: GaussianNB()}, X, y, baselines=False)
    display, scores = (
        plotting.ComparisonDisplay.from_comparison(result),
        result.scores[ODD[0]],
    )
    margin = 2.776445 * scores.std(ddof=1) * np.sqrt(1 / 5 + 1 / 4)
    (bar,) = display.ax_.collections[-1].get_segments()
    np.testing.assert_allclose(
        bar[:, 0], scores.mean() + np.array([-margin, margin]), 1e-6
    )
    assert ODD[0] in texts(display)


def test_masks_and_segmentation():
    scene = np.random.default_rng(0).normal(size=(64, 64, 2))
    scene[:, 32:] *= 5
    halves = [scene[:, :32], scene[:, 32:]]
    transformer = skmeta.TunedMaskTextureTransformer.as_published(max_evals=99)
    display = plotting.MaskDisplay.from_estimator(
        transformer.fit(halves, ODD[:2]), scene
    )
    _, mask, energy = (panel.images[0].get_array() for panel in display.ax_.child_axes)
    np.testing.assert_array_equal(mask, transformer.masks_[0])
    assert energy[:, 40:].min() > energy[:, :24].max()

    truth = np.tile(ODD[:2].repeat(32), (64, 1))
    segmenter = skmeta.TunedMaskSegmenter(max_evals=99, random_state=0).fit(
        [scene], [truth]
    )
    display = plotting.SegmentationDisplay.from_estimator(segmenter, scene)
    overlay = display.ax_.images[1].get_array()
    colours = [
        patch.get_facecolor()[:3] for patch in display.ax_.get_legend().get_patches()
    ]
    np.testing.assert_allclose(overlay[32, [5, 60], :3], colours)
    assert set(ODD[:2]) <= texts(display)


def test_parts_inside_a_pipeline_and_a_search():
    pipeline = Pipeline([("pick", SelectKBest(k=2)), ("mlp", clone(MLP))])
    search = skmeta.MetaheuristicSearchCV(pipeline, {}, cv=2).fit(X, y)
    assert plotting.NetworkDisplay.from_estimator(search).names[0] == ["<b>", "width"]
    assert "fss" in texts(plotting.PopulationSizeDisplay.from_estimator(search))


def test_trials_by_a_parameter_of_mixed_type_and_a_second_metric():
    grid = GridSearchCV(
        DecisionTreeClassifier(random_state=0),
        [{"max_depth": [10, None, 2]}, {"max_leaf_nodes": [2]}],
        scoring=["accuracy", "neg_log_loss"],
        refit="accuracy",
    ).fit(X, y)
    draw = plotting.TrialsDisplay.from_estimator
    ticks = draw(grid, param="max_depth").ax_.get_xticklabels()
    assert [tick.get_text() for tick in ticks] == ["2", "10", "None"]
    display = draw(grid, metric="neg_log_loss")
    assert display.scores[display.is_best] == display.scores.max()


def test_pixels_without_data_stay_blank():
    images, labels = patches(8)
    segmenter = skmeta.TunedMaskSegmenter(nodata=-9999, max_evals=9).fit(images, labels)
    image = np.where(np.arange(24) < 9, -9999, images[0].astype(int))
    grey, overlay = plotting.SegmentationDisplay.from_estimator(
        segmenter, image
    ).ax_.images
    np.testing.assert_array_equal(overlay.get_array()[..., 3] > 0, image > 0)
    assert grey.get_array().std() > 0.1


def test_unsuitable_estimators():
    with pytest.raises(NotFittedError):
        plotting.ConvergenceDisplay.from_estimator(MLP)
    with pytest.raises(ValueError, match="needs front_"):
        plotting.FrontDisplay.from_estimator(GaussianNB().fit(X, y))
