import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score, get_scorer, make_scorer
from sklearn.model_selection import GridSearchCV, KFold

from skmeta.metrics import cost_scorer, mean_cost, recall_at_fpr, recall_at_fpr_scorer
from skmeta.metrics._population import population_metric


class Given(ClassifierMixin, BaseEstimator):
    """A classifier whose rows are its own logits."""

    def __init__(self, classes):
        self.classes = self.classes_ = classes

    def predict_proba(self, X):
        return softmax(np.c_[0 * X, X] if X.shape[1] == 1 else X, axis=1)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


ANY_CLASSES = [
    "accuracy",
    "balanced_accuracy",
    "matthews_corrcoef",
    "f1_macro",
    "f1_micro",
    "f1_weighted",
]
TWO_CLASSES = [
    "roc_auc",
    make_scorer(f1_score, pos_label="a"),
    make_scorer(f1_score, pos_label="b"),
    make_scorer(
        average_precision_score, response_method="predict_proba", pos_label="a"
    ),
    make_scorer(
        average_precision_score, response_method="predict_proba", pos_label="b"
    ),
    recall_at_fpr_scorer([0, 0.1, 0.25, 1], pos_label="a"),
    recall_at_fpr_scorer(0.2, pos_label="b"),
    cost_scorer([[0, 1], [7, -2]], labels=["b", "a"]),
]


@pytest.mark.parametrize(
    ("scorer", "n_outputs"),
    [(s, 1) for s in ANY_CLASSES + TWO_CLASSES]
    + [(s, 3) for s in [*ANY_CLASSES, cost_scorer(np.arange(9).reshape(3, 3))]],
)
@given(
    seed=st.integers(0, 2**32),
    weighted=st.booleans(),
    levels=st.sampled_from([0, 1, 50]),
)
def test_population_metric_equals_the_scorer(scorer, n_outputs, seed, weighted, levels):
    rng, scorer = np.random.default_rng(seed), get_scorer(scorer)
    classes = np.array(list("abc"[: max(2, n_outputs)]))
    labels = np.r_[range(len(classes)), rng.integers(len(classes), size=37)]
    weights = rng.uniform(0.1, 3, len(labels)) if weighted else np.ones(len(labels))
    # Few levels make ties, zeros of both signs, and constant predictions.
    outputs = rng.integers(-levels, levels + 1, (1, n_outputs, len(labels))) / 8
    outputs *= rng.choice([-1, 1], outputs.shape)
    metric = population_metric(scorer, classes, labels, weights)
    expected = scorer(
        Given(classes), outputs[0].T, classes[labels], sample_weight=weights
    )
    assert metric(outputs.astype(np.float32))[0] == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(
    "scorer",
    [
        "precision",
        "neg_log_loss",
        make_scorer(f1_score, zero_division=1),
        make_scorer(f1_score, greater_is_better=False),
        len,
    ],
)
def test_other_scorers_have_no_quick_equal(scorer):
    labels = np.arange(2)
    assert population_metric(get_scorer(scorer), labels, labels, np.ones(2)) is None


def test_recall_at_fpr_by_hand():
    y, scores = [1, 0, 1, 1, 0, 0, 1, 0], [8, 7, 6, 5, 5, 3, 2, 1]
    recalls = [
        recall_at_fpr(y, scores, fpr=rate) for rate in (0, 0.25, 0.49, 0.5, 0.75)
    ]
    assert recalls == [0.25, 0.5, 0.5, 0.75, 1]


def test_mean_cost_by_hand():
    true, predicted = ["a", "b", "b"], ["b", "b", "a"]
    assert mean_cost(true, predicted, matrix=[[0, 1], [8, 3]]) == 4
    assert mean_cost(true, predicted, costs=[10, 99, 2], sample_weight=[1, 1, 2]) == 3.5
    assert (
        mean_cost(true, predicted, costs=[[1, 2], [3, 4], [5, 6]], labels=["b", "a"])
        == 10 / 3
    )


def test_scorers_work_in_a_grid_search():
    X, y = make_classification(100, random_state=0)
    costs = np.arange(100.0)
    scoring = {
        "rows": cost_scorer(),
        "matrix": cost_scorer(1 - np.eye(2)),
        "recall": recall_at_fpr_scorer(1),
    }
    search = GridSearchCV(
        LogisticRegression(), {}, scoring=scoring, refit=False, cv=KFold(2)
    )
    with config_context(enable_metadata_routing=True):
        results = search.fit(X, y, costs=costs).cv_results_
    wrong = LogisticRegression().fit(X[50:], y[50:]).predict(X[:50]) != y[:50]
    assert results["split0_test_rows"] == pytest.approx(-np.mean(wrong * costs[:50]))
    assert results["split0_test_matrix"] == pytest.approx(-wrong.mean())
    assert results["mean_test_recall"] == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: recall_at_fpr_scorer(5), "from 0 to 1"),
        (lambda: recall_at_fpr(["a", "b"], [0, 1], fpr=0.1), "ambiguous"),
        (lambda: recall_at_fpr([0, 1, 2], [0, 1, 2], fpr=0.1), "two classes"),
        (lambda: mean_cost([0, 1], [0, 1]), "costs per row"),
        (lambda: mean_cost([0, 0], [0, 0], matrix=np.eye(2)), "pass labels"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
