"""The simple models that any other should beat."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR

_LARGEST_SIDE = 64


def make_baselines(X: Any, *, classify: bool, with_proba: bool) -> dict[str, Any]:
    """Return an SVM, a linear model and a dummy, each able to read ``X``."""
    if classify:
        svm = (
            CalibratedClassifierCV(SVC(), ensemble=False, cv=3) if with_proba else SVC()
        )
        return {
            "SVM": make_pipeline(_preparation(X), svm),
            "Logistic regression": make_pipeline(
                _preparation(X), LogisticRegression(max_iter=1000)
            ),
            "Dummy": DummyClassifier(),
        }
    svm = TransformedTargetRegressor(SVR(), transformer=StandardScaler())
    return {
        "SVM": make_pipeline(_preparation(X), svm),
        "Ridge regression": make_pipeline(
            _preparation(X), RidgeCV(np.logspace(-2, 4, 7))
        ),
        "Dummy": DummyRegressor(),
    }


def _preparation(X: Any) -> Any:
    scaler = StandardScaler(with_mean=not sparse.issparse(X))
    numbers = make_pipeline(SimpleImputer(keep_empty_features=True), scaler)
    if hasattr(X, "select_dtypes"):
        encoder = OneHotEncoder(
            handle_unknown="ignore", max_categories=50, sparse_output=False
        )
        # By position, since a label that is a number would be read as one.
        numeric = np.array([dtype.kind in "biuf" for dtype in X.dtypes])
        return make_column_transformer(
            (numbers, numeric),
            (make_pipeline(FunctionTransformer(_as_text), encoder), ~numeric),
        )
    if sparse.issparse(X) or np.ndim(next(iter(X))) < 2:
        return numbers
    typical = np.median([np.shape(image)[:2] for image in X], axis=0)
    size = np.minimum(typical, _LARGEST_SIDE).astype(int).tolist()
    return make_pipeline(FunctionTransformer(_as_rows, kw_args={"size": size}), numbers)


def _as_text(frame: Any) -> np.ndarray:
    return frame.to_numpy(dtype=object, na_value="").astype(str)


def _as_rows(images: Any, size: list[int]) -> np.ndarray:
    """Flatten images, once each is sampled on a grid of the same size."""

    def sampled(image: np.ndarray) -> np.ndarray:
        rows, columns = (
            np.arange(n) * side // n for n, side in zip(size, image.shape, strict=False)
        )
        return image[rows][:, columns].ravel()

    return np.array([sampled(np.asarray(image)) for image in images], dtype=float)
