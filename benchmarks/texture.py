"""The accuracy of TunedMaskTextureTransformer, its parts, and the classic features."""

import numpy as np
from joblib import Parallel, delayed
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from benchmarks import _textures
from benchmarks._data import scaled
from benchmarks._report import table, versions
from skmeta import TunedMaskTextureTransformer

FOLDS = RepeatedStratifiedKFold(n_splits=3, n_repeats=5, random_state=2027)
PEERS = {
    "Uniform LBP (54)": _textures.lbp,
    "LBP, band means and deviations": _textures.lbp_and_moments,
    "GLCM (48)": _textures.glcm,
    "Gabor (48)": _textures.gabor,
    "Laws energies (24)": _textures.laws,
}
OURS = {
    "**skmeta (48)**": {},
    '`masks="laws"`': {"masks": "laws"},
    '`masks="random"`': {"masks": "random"},
    "`whiten=False`": {"whiten": False},
    "`n_features=16`": {"n_features": 16},
    '`n_features=16, masks="laws"`': {"n_features": 16, "masks": "laws"},
    "`as_published()` (1)": {"masks": "single"},
}


def _fold(params, X, y, train, test, seed):
    model = scaled(SVC(C=30))
    if params is not None:
        transformer = TunedMaskTextureTransformer(random_state=seed, **params)
        model = make_pipeline(transformer, model)
    return model.fit(X[train], y[train]).score(X[test], y[test])


def _accuracy(X, y, params=None):
    scores = Parallel(-1)(
        delayed(_fold)(params, X, y, *split, seed)
        for seed, split in enumerate(FOLDS.split(X, y))
    )
    return f"{100 * np.mean(scores):.2f}"


def run(folder):
    """Return the table."""
    sets, rows = _textures.grey_sets(folder) | _textures.colour_sets(folder), []
    for label, params in OURS.items():
        scores = {name: _accuracy(X, y, params) for name, (X, y) in sets.items()}
        rows.append({"Accuracy, % (features)": label} | scores)
    for label, extract in PEERS.items():
        features = Parallel(-1)(delayed(extract)(X) for X, _ in sets.values())
        labels = [y for _, y in sets.values()]
        scores = dict(zip(sets, map(_accuracy, features, labels), strict=True))
        rows.append({"Accuracy, % (features)": label} | scores)
    return f"{table(rows)}\n\n{versions('scikit-image')}"
