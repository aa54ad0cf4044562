"""The public data sets, and the splits that every benchmark uses."""

import numpy as np
from sklearn.datasets import fetch_openml
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

OPENML_IDS = {"Phoneme": 1489, "MAGIC": 1120, "MNIST5k": 554}
PAPER_SETS = ["Phoneme", "MAGIC"]
N_SPLITS = 10


def load(name, folder):
    """Return features and class numbers, from a folder or else from OpenML."""
    if folder is not None:
        with np.load(folder / f"{name.lower()}.npz") as archive:
            return archive["X"].reshape(len(archive["y"]), -1), archive["y"]
    X, y = fetch_openml(data_id=OPENML_IDS[name], return_X_y=True, as_frame=False)
    if name == "MNIST5k":
        X, _, y, _ = train_test_split(X, y, train_size=5000, stratify=y, random_state=0)
    return X.astype(float), np.unique(y, return_inverse=True)[1]


def load_arrays(name, folder):
    """Return every array of an image set, which must be in the folder."""
    if folder is None:
        raise SystemExit(f"This benchmark needs --data, with {name}.npz in the folder.")
    with np.load(folder / f"{name}.npz") as archive:
        return dict(archive)


def split_images(name, folder, seed):
    """Return an image set's published split, or else a stratified 70/30 one."""
    arrays = load_arrays(name, folder)
    X, y, is_test = arrays["X"], arrays["y"], arrays.get("is_test")
    if is_test is None:
        return split(X, y, seed)
    return X[~is_test], X[is_test], y[~is_test], y[is_test]


def split(X, y, seed):
    """Return X_train, X_test, y_train, y_test of a stratified 70/30 split."""
    strata = None if y.dtype.kind == "f" else y
    return train_test_split(X, y, test_size=0.3, stratify=strata, random_state=seed)


def scaled(model):
    """Put a scaler before a model."""
    return make_pipeline(StandardScaler(), model)
