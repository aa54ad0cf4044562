"""Every public call of every estimator, at three sizes."""

from functools import partial

import numpy as np
from scipy.ndimage import gaussian_filter
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import RidgeClassifier

import skmeta
from benchmarks._report import seconds, table
from skmeta.optimize import Real

SIZES = {
    "Small": (200, 60, 128),
    "Usual": (2000, 600, 512),
    "Large": (20_000, 6000, 1620),
}
GRAINS = [(0.7, 0.7), (0.6, 1.1), (1.1, 0.6)]
ON_INPUT = [
    "predict",
    "predict_proba",
    "transform",
    "inverse_transform",
    "compress",
    "energy_maps",
]
ON_NOTHING = ["formula", "to_sympy", "to_keras"]


def _texture(kind, side, rng):
    image = gaussian_filter(rng.normal(size=(side, side)), GRAINS[kind])
    return (128 + 30 * image / image.std()).clip(0, 255).astype(np.uint8)


def _tasks(n_rows, n_images, side):
    rng, ridge = np.random.default_rng(7), RidgeClassifier()
    X, y = rows = make_classification(n_rows, 20, n_informative=6, random_state=7)
    values = X, X[:, 0] * X[:, 1] + np.sin(X[:, 2]) + y
    kinds = np.arange(n_images) % 3
    images = np.array([_texture(kind, 32, rng) for kind in kinds]), kinds
    truth = np.indices((side, side)).sum(axis=0) * 3 // (2 * side)
    scene = [np.choose(truth, [_texture(k, side, rng) for k in range(3)])], [truth]
    return [
        (skmeta.MetaheuristicMLPClassifier(), rows),
        (skmeta.MetaheuristicMLPRegressor(), values),
        (skmeta.CobraStructuredANN(), rows),
        (skmeta.GeneticProgrammingClassifier(), rows),
        (skmeta.GeneticProgrammingRegressor(), values),
        (
            skmeta.MetaheuristicSearchCV(ridge, {"alpha": Real(0.01, 1e4, log=True)}),
            rows,
        ),
        (skmeta.MetaheuristicFeatureSelector(ridge), rows),
        (skmeta.TunedMaskTextureTransformer(), images),
        (skmeta.TunedMaskSegmenter(), scene),
        (skmeta.LiftingWaveletTransformer(), images),
        (skmeta.GWOTunedCNNClassifier(), images),
    ]


def _time_calls(model, X, y):
    times = {"fit": seconds(model.fit, X, y)}
    calls = (
        dict.fromkeys(ON_INPUT, (X,))
        | {"score": (X, y)}
        | dict.fromkeys(ON_NOTHING, ())
    )
    for name, arguments in calls.items():
        if hasattr(model, name):
            if name == "inverse_transform":
                arguments = (model.transform(X),)
            times[name] = min(
                seconds(getattr(model, name), *arguments) for _ in range(2)
            )
    return times


def run(_folder):
    """Return the table."""
    for model, data in _tasks(*SIZES["Small"]):
        clone(model).set_params(max_time=1, n_jobs=2).fit(*data)
    rows = {}
    for size, counts in SIZES.items():
        tasks = _tasks(*counts)
        for model, data in tasks:
            model.set_params(n_jobs=2, random_state=0)
            for call, time in _time_calls(model, *data).items():
                rows.setdefault(f"{type(model).__name__}.{call}", {})[size] = time
        for name, (_, data) in {"table": tasks[0], "images": tasks[-1]}.items():
            call = partial(
                skmeta.compare, {"Dummy": DummyClassifier()}, *data, n_jobs=2
            )
            rows.setdefault(f"compare({name})", {})[size] = seconds(call)
    return table(
        [
            {"Call": f"`{call}`"}
            | {size: f"{float(f'{t:.2g}'):g}" for size, t in times.items()}
            for call, times in rows.items()
        ]
    )
