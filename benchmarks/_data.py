"""The public data sets, and the splits that every benchmark uses."""

import numpy as np
from sklearn.datasets import fetch_openml
from sklearn.model_selection import train_test_split

OPENML_IDS = {"Phoneme": 1489, "MAGIC": 1120}


def load(name, folder):
    """Return features and class numbers, from a folder or else from OpenML."""
    if folder is not None:
        with np.load(folder / f"{name.lower()}.npz") as archive:
            return archive["X"], archive["y"]
    X, y = fetch_openml(data_id=OPENML_IDS[name], return_X_y=True, as_frame=False)
    return X.astype(float), np.unique(y, return_inverse=True)[1]


def split(X, y, seed):
    """Return X_train, X_test, y_train, y_test of a stratified 70/30 split."""
    return train_test_split(X, y, test_size=0.3, stratify=y, random_state=seed)
