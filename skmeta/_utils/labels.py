"""Class labels, and the weights of rows and classes."""

from typing import Any

import numpy as np
from sklearn.utils import assert_all_finite, column_or_1d, get_tags
from sklearn.utils.multiclass import check_classification_targets

from skmeta._utils.arrays import Floats, Integers
from skmeta._utils.sklearn_api import check_sample_weight


class MostProbableMixin:
    """The predictions that follow from ``predict_proba``."""

    classes_: np.ndarray
    predict_proba: Any

    def predict_log_proba(self, X: Any) -> Floats:
        """Return the logarithm of `predict_proba`.

        Parameters
        ----------
        X : array-like
            The samples, as for ``predict_proba``.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Log-probabilities, all finite.
        """
        return np.log(self.predict_proba(X).clip(np.finfo(float).tiny))

    def predict(self, X: Any) -> np.ndarray:
        """Predict the most probable class.

        Parameters
        ----------
        X : array-like
            The samples, as for ``predict_proba``.

        Returns
        -------
        ndarray of shape (n_samples,)
            Labels from ``classes_``.
        """
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]


def require_target(estimator: Any, y: Any) -> None:
    """Refuse a missing y, in the words that scikit-learn uses."""
    if y is None and get_tags(estimator).target_tags.required:
        raise ValueError(
            f"{type(estimator).__name__} requires y to be passed, but the target y is "
            "None."
        )


def read_labels(estimator: Any, y: Any) -> np.ndarray:
    """Return y as one checked column, for an estimator that reads X by itself."""
    require_target(estimator, y)
    y = column_or_1d(y, warn=True)
    assert_all_finite(y, input_name="y")
    return y


def encode_labels(
    y: np.ndarray, known_classes: np.ndarray | None = None
) -> tuple[np.ndarray, Integers]:
    """Return the classes, which a warm start already knows, and each row's number."""
    check_classification_targets(y)
    classes = np.unique(y)
    if known_classes is not None:
        known = set(known_classes.tolist())
        if new := [label for label in classes.tolist() if label not in known]:
            raise ValueError(
                f"warm_start keeps the classes of the first fit, "
                f"{known_classes.tolist()}, but y also has {new}."
            )
        classes = known_classes
    if len(classes) < 2:
        raise ValueError(
            f"A classifier needs at least 2 classes, but y has one class: "
            f"{classes.tolist()[0]!r}."
        )
    return classes, np.searchsorted(classes, y)


def row_weights(sample_weight: Any, y: np.ndarray) -> Floats:
    """Return checked sample weights, or ones."""
    return check_sample_weight(
        sample_weight, y, dtype=np.float64, ensure_non_negative=True
    )


def class_weights(
    class_weight: Any, classes: np.ndarray, labels: Integers, weights: Floats
) -> Floats:
    """Return the weight of each class, given the rows and their sample weights."""
    if class_weight == "balanced":
        totals = np.bincount(labels, weights, minlength=len(classes))
        mean_total = totals.sum() / max(1, np.count_nonzero(totals))
        return mean_total / np.where(totals > 0, totals, np.inf)
    given, names = class_weight or {}, classes.tolist()
    # A spare key alone is harmless: a fold of cross-validation may lack a class.
    if set(given) - set(names) and set(names) - set(given):
        raise ValueError(
            f"class_weight names {list(given)}, but the classes are {names}."
        )
    result = np.array([given.get(name, 1) for name in names], dtype=float)
    if not np.all(np.isfinite(result) & (result >= 0)):
        raise ValueError(
            f"class_weight must be finite and not negative. Got {class_weight!r}."
        )
    return result
