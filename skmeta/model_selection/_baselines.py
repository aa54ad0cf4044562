"""The simple models that any other should beat."""

import warnings
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR

from skmeta._utils.arrays import Floats
from skmeta._utils.sklearn_api import count_rows, take_rows

# An SVM's time grows with the square of the rows. Approximations score points lower,
# and would flatter every other model.
_MOST_ROWS_FOR_SVM = 30_000
# Within these, one matrix product beats libsvm's own kernel, and fits in memory.
_MOST_ROWS_FOR_PRODUCT, _LEAST_WIDTH_FOR_PRODUCT = 10_000, 50
_LARGEST_SIDE = 64


def make_baselines(
    X: Any, y: Any, *, classify: bool, with_proba: bool
) -> dict[str, Any]:
    """Return an SVM unless ``X`` is too long, a linear model and a dummy."""
    models, several = {}, np.shape(y)[1:] > (1,)
    if count_rows(X) <= _MOST_ROWS_FOR_SVM:
        *steps, svm = _svm(X, classify, with_proba)
        if several:
            svm = OneVsRestClassifier(svm) if classify else MultiOutputRegressor(svm)
        models["SVM"] = make_pipeline(_preparation(X), *steps, svm)
    else:
        warnings.warn(
            f"The SVM baseline is left out: X has {count_rows(X):,} rows, and it is "
            f"slow above {_MOST_ROWS_FOR_SVM:,}. To run one, add it to estimators.",
            stacklevel=3,
        )
    if classify:
        linear = LogisticRegression(max_iter=1000)
        linear = OneVsRestClassifier(linear) if several else linear
        linear = make_pipeline(_preparation(X), linear)
        return models | {"Logistic regression": linear, "Dummy": DummyClassifier()}
    linear = make_pipeline(_preparation(X), RidgeCV(np.logspace(-2, 4, 7)))
    return models | {"Ridge regression": linear, "Dummy": DummyRegressor()}


def _svm(X: Any, classify: bool, with_proba: bool) -> list[Any]:
    """Return the steps of an SVM with scikit-learn's default settings."""
    by_product = (
        not sparse.issparse(X)
        and count_rows(X) <= _MOST_ROWS_FOR_PRODUCT
        and np.size(take_rows(X, [0])) >= _LEAST_WIDTH_FOR_PRODUCT
    )
    steps, kernel = ([_KernelMatrix()], "precomputed") if by_product else ([], "rbf")
    if not classify:
        svm = TransformedTargetRegressor(
            SVR(kernel=kernel), transformer=StandardScaler()
        )
    elif with_proba:
        svm = CalibratedClassifierCV(SVC(kernel=kernel), ensemble=False, cv=3)
    else:
        svm = SVC(kernel=kernel)
    return [*steps, svm]


class _KernelMatrix(TransformerMixin, BaseEstimator):
    """The values that an SVM with ``gamma="scale"`` would compute pair by pair."""

    def fit(self, X: Floats, y: Any = None) -> Self:
        self.rows_ = np.asarray(X, dtype=float)
        self.gamma_ = 1 / (X.shape[1] * self.rows_.var() or 1)
        return self

    def transform(self, X: Floats) -> Floats:
        return rbf_kernel(np.asarray(X, dtype=float), self.rows_, self.gamma_)


def _preparation(X: Any) -> Any:
    """Return the steps from ``X`` to scaled numbers, which are never a data frame."""
    return _steps_for(X).set_output(transform="default")


def _steps_for(X: Any) -> Any:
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
