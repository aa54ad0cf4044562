import numpy as np
import pandas as pd
import pytest
from sklearn.callback import FitCallback
from sklearn.datasets import load_iris, make_classification
from sklearn.metrics import f1_score, get_scorer, log_loss, make_scorer, recall_score

from skmeta import MetaheuristicMLPClassifier, MetaheuristicMLPRegressor
from skmeta.metrics import cost_scorer, recall_at_fpr_scorer

X, y = make_classification(
    1200, 5, n_informative=3, weights=[0.85], class_sep=0.6, random_state=0
)
WAYS = {
    "all weights": {"hidden_layer_sizes": ()},
    "thresholds": {"hidden_layer_sizes": (8,)},
    "no gradients": {"hidden_layer_sizes": (), "optimizer": "auto", "max_evals": 3000},
    "softmax": {"hidden_layer_sizes": (8,), "binary_output": "softmax"},
}


def fit(scoring, labels=y, fit_params=None, **params):
    model = MetaheuristicMLPClassifier(scoring=scoring, random_state=0, **params)
    return model.fit(X, labels, **fit_params or {})


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    "scoring", ["f1", "balanced_accuracy", cost_scorer([[0, 1], [9, 0]])]
)
def test_decisions_beat_those_of_log_loss(way, scoring):
    scorer, model = get_scorer(scoring), fit(scoring, **WAYS[way])
    assert model.best_score_ == pytest.approx(scorer(model, X, y))
    assert model.best_score_ > scorer(fit(None, **WAYS[way]), X, y) + 0.02


@pytest.mark.parametrize("way", WAYS)
def test_ranking_metric_leaves_calibrated_probabilities(way):
    model, plain = fit("roc_auc", **WAYS[way]), fit(None, **WAYS[way])
    assert model.best_score_ == pytest.approx(
        get_scorer("roc_auc")(model, X, y), abs=1e-5
    )
    assert (
        log_loss(y, model.predict_proba(X)) < log_loss(y, plain.predict_proba(X)) + 0.02
    )


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("positive", ["fraud", "usual"])
def test_predict_keeps_the_false_positive_rate(way, positive):
    labels = np.array(["usual", "fraud"])[y]
    model = fit(recall_at_fpr_scorer(0.05, pos_label=positive), labels, **WAYS[way])
    flagged = model.predict(X) == positive
    assert 0.01 < flagged[labels != positive].mean() <= 0.05
    assert 0.7 < flagged[labels == positive].mean() / model.best_score_ < 1 + 1e-9


def test_thresholds_hold_on_new_rows_when_the_network_overfits():
    noisy, labels = make_classification(
        5000, 50, n_informative=5, flip_y=0.2, random_state=0
    )
    old, new = (noisy[:500], labels[:500]), (noisy[500:], labels[500:])
    cost = cost_scorer([[0, 1], [10, 0]])
    model = MetaheuristicMLPClassifier(scoring=cost, random_state=0).fit(*old)
    # Flagging every row costs 0.5, and a threshold from the training rows over 1.
    assert -cost(model, *new) < 0.7
    model.set_params(scoring=recall_at_fpr_scorer(0.05)).fit(*old)
    assert model.predict(new[0])[new[1] == 0].mean() < 0.1


def test_any_callable_sees_the_users_own_rows():
    def scorer(model, rows, labels):
        return f1_score(labels, model.predict(rows[list("abcde")]), pos_label="yes")

    frame, labels = pd.DataFrame(X, columns=list("abcde")), np.where(y, "yes", "no")
    models = [
        MetaheuristicMLPClassifier((8,), scoring=scoring, random_state=0).fit(
            frame, labels
        )
        for scoring in (scorer, make_scorer(f1_score, pos_label="yes"))
    ]
    assert models[0].best_score_ == pytest.approx(scorer(models[0], frame, labels))
    searched = [
        model.set_params(**WAYS["no gradients"] | {"max_evals": 200}).fit(frame, labels)
        for model in models
    ]
    assert searched[0].best_score_ == pytest.approx(searched[1].best_score_)


def test_costs_per_row_and_sample_weights():
    costs, weights = np.where(y, np.exp(X[:, 0]), 0.2), 1 + np.arange(len(y)) % 3
    model = fit(cost_scorer(), fit_params={"costs": costs, "sample_weight": weights})
    assert -model.best_score_ == pytest.approx(
        np.average(costs * (model.predict(X) != y), weights=weights)
    )


def test_many_classes():
    features, labels = load_iris(return_X_y=True)
    never_say_two = cost_scorer([[0, 1, 99], [1, 0, 99], [1, 1, 1]])
    model = MetaheuristicMLPClassifier(scoring=never_say_two, random_state=0).fit(
        features, labels
    )
    assert 2 not in model.predict(features[:100])


def test_regressor_trains_on_a_scorer():
    model = MetaheuristicMLPRegressor(
        (), scoring="neg_max_error", max_evals=600, random_state=0
    )
    x = np.linspace(0, 1, 200)[:, None]
    # The line nearest to a parabola in the worst case is off by an eighth.
    assert model.fit(x, x[:, 0] ** 2).best_score_ == pytest.approx(-1 / 8, abs=0.005)


@pytest.mark.parametrize("max_evals", [1, 9, 60])
def test_both_stages_share_the_budget(max_evals):
    assert fit("f1", max_evals=max_evals).n_evals_ == max_evals


@pytest.mark.parametrize(
    "scoring",
    ["f1", "average_precision", make_scorer(recall_score), recall_at_fpr_scorer(0.1)],
)
def test_ambiguous_positive_class(scoring):
    with pytest.raises(ValueError, match="positive class is ambiguous"):
        fit(scoring, np.where(y, "fraud", "usual"))


def test_scorer_that_always_fails_gives_its_cause():
    with pytest.raises(ValueError, match="scoring raised ZeroDivisionError"):
        fit(lambda *_: 1 / 0, max_evals=20)


def test_scorer_that_fails_on_the_rows_for_early_stopping_gives_its_cause():
    with pytest.raises(ValueError, match="held-out rows raised ZeroDivisionError"):
        fit(lambda _, X, y: 1 / (len(y) > 500), early_stopping=True, max_evals=30)


@pytest.mark.parametrize("seed", range(3))
def test_weights_equal_repeats_in_setting_a_rate(seed):
    counts = np.random.default_rng(seed).integers(1, 6, 300)
    model = MetaheuristicMLPClassifier(
        scoring=recall_at_fpr_scorer(0.1), random_state=0
    )
    weighted = model.fit(X[:300], y[:300], counts).predict(X)
    model.fit(X[:300].repeat(counts, axis=0), y[:300].repeat(counts))
    np.testing.assert_array_equal(weighted, model.predict(X))


def test_class_weight_leaves_the_metric_alone():
    scorer = cost_scorer([[0, 1], [9, 0]])
    model = fit(scorer, class_weight="balanced")
    assert model.best_score_ == pytest.approx(scorer(model, X, y))


def test_stop_by_a_callback_still_sets_the_threshold():
    class Stop(FitCallback):
        def setup(self, estimator, context):
            pass

        teardown = on_fit_task_begin = setup

        def on_fit_task_end(self, estimator, context):
            return True

    model = MetaheuristicMLPClassifier(
        scoring=recall_at_fpr_scorer(0.2), random_state=0
    )
    flagged = model.set_callbacks(Stop()).fit(X, y).predict(X)
    assert 0.1 < flagged[y == 0].mean() <= 0.2
    assert model.stop_reason_ == "callback"


def test_unused_costs_warn():
    with pytest.warns(UserWarning, match="costs has no effect"):
        fit(None, fit_params={"costs": y}, max_evals=1)
