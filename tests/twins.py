"""Estimators of images that take tables, so that the contract's data can reach them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.utils.validation import validate_data

from skmeta import TunedMaskSegmenter, TunedMaskTextureTransformer

SIDE = 5


class RowsAsImages:
    """Paints a row as the colour of a small image, and along its diagonals."""

    def _read_images(self, X, *, reset):
        rows = validate_data(self, X, reset=reset, dtype=float)
        self.n_bands_ = min(rows.shape[1], self.most_bands)
        others = np.arange(2 * SIDE - 1)[:, None] + np.arange(self.n_bands_)
        line = rows[:, None, : self.n_bands_] + rows[:, others % rows.shape[1]] / 4
        return sliding_window_view(line, SIDE, axis=1).swapaxes(2, 3)


class TransformerOfRows(RowsAsImages, TunedMaskTextureTransformer):
    most_bands = 1


class SegmenterOfRows(RowsAsImages, TunedMaskSegmenter):
    """Answers for the middle pixel."""

    most_bands = 6

    def predict_proba(self, X):
        shares = super().predict_proba(X)[:, 2, 2].astype(float)
        return shares / shares.sum(axis=1, keepdims=True)

    def predict(self, X):
        return super().predict(X)[:, 2, 2]


def original_class(estimator):
    twin = isinstance(estimator, RowsAsImages)
    return type(estimator).__bases__[-1] if twin else type(estimator)
