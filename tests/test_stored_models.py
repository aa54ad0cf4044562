"""Users' pickles keep their predictions. Run this file to store what is missing."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from estimators import ESTIMATORS, X, answers, y
from sklearn.base import clone
from textures import patches, quadrants, scene
from twins import RowsAsImages

import skmeta
from skmeta._utils.estimator import PICKLE_FORMAT

STORED = Path(__file__).with_name("stored")


def models():
    """Yield a name, an estimator, its training data and new input."""
    for estimator in ESTIMATORS:
        if not isinstance(estimator, RowsAsImages):
            if "hidden_layer_sizes" in estimator.get_params():
                estimator = clone(estimator).set_params(hidden_layer_sizes=(6, 4))
            optimizer = getattr(estimator, "optimizer", "trees")
            yield f"{type(estimator).__name__}-{optimizer}", estimator, (X, y), X[:9]
    quick, published = {"max_evals": 200, "random_state": 0}, {"weight_max_evals": 99}
    structured = skmeta.CobraStructuredANN.as_published(**published, **quick)
    yield "CobraStructuredANN-published", structured, (X, y), X[:9]
    for kind in (skmeta.TunedMaskTextureTransformer, skmeta.TunedMaskSegmenter):
        images = [scene(quadrants(20, 20))]
        yield f"{kind.__name__}-bank", kind(6, **quick), patches(24), images
        yield f"{kind.__name__}-single", kind.as_published(**quick), patches(24), images


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize(
    "path", sorted(STORED.glob("*/*.pkl")), ids=lambda p: f"{p.parent.name}-{p.stem}"
)
def test_stored_model_keeps_its_answers(path):
    model, new, expected = pickle.loads(path.read_bytes())
    np.testing.assert_allclose(answers(model, new), expected, rtol=1e-4, atol=1e-4)
    assert clone(model).get_params().keys() == model.get_params().keys()


def test_every_estimator_is_stored_in_the_current_format():
    stored = {p.stem.split("-")[0] for p in STORED.glob(f"format{PICKLE_FORMAT}/*.pkl")}
    assert stored == {n for n in skmeta.__all__ if hasattr(getattr(skmeta, n), "fit")}


if __name__ == "__main__":
    for name, estimator, data, new in models():
        path = STORED / f"format{PICKLE_FORMAT}" / f"{name}.pkl"
        if not path.exists():
            model = clone(estimator).fit(*data)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pickle.dumps((model, new, answers(model, new))))
