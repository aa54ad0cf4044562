"""The paper's second search: over a fixed network's weights, without gradients."""

import functools
import math
from typing import Any

import numpy as np

from skmeta._search import Params
from skmeta._utils.arrays import Floats, Floats32
from skmeta.cnn._ensemble import Designer, Member
from skmeta.cnn._judge import Judge
from skmeta.cnn._keras import Program, ops
from skmeta.cnn._lenet import LeNet
from skmeta.cnn._network import Graph
from skmeta.optimize import Problem

_REACH = 3.0  # The box, in units of one over the root of a neuron's inputs.
_LOGITS_PER_CALL = 2**20


class WeightSearch:
    """An objective whose points are all the weights of a LeNet.

    Parameters
    ----------
    designer : Designer
        Makes the network.
    params : dict
        Its settings.
    judge : Judge
        Scores it, on one fixed sample.
    """

    def __init__(self, designer: Designer, params: Params, judge: Judge) -> None:
        self._network, self._params, self._judge = designer(params), params, judge
        self._at_once = self._network.n_at_once
        kernels = self._network.shapes[::2]
        self._fan_in = np.concatenate(
            [np.full(math.prod(k) + k[-1], math.prod(k[:-1])) for k in kernels]
        )

    @property
    def n_dims(self) -> int:
        """The number of weights that are searched."""
        return len(self._fan_in)

    def problem(self, max_evals: int, seed: int) -> Problem:
        """Return the box of weights. Neurons start unsaturated, in a part of it."""
        limit = _REACH / np.sqrt(self._fan_in)
        start = -limit / 2, limit / 2
        return Problem(-limit, limit, max_evals, seed=seed, init_bounds=start)

    def member(self, point: Floats) -> Member:
        """Return the network that a point stands for."""
        return self._params, (point.astype(np.float32), [])

    def __call__(self, points: Floats) -> Floats:
        """Return the loss of each point."""
        losses = []
        for first in range(0, len(points), self._at_once):
            some = points[first : first + self._at_once]
            # Batches of one size compile once.
            full = np.pad(
                some.astype(np.float32), [(0, -len(some) % self._at_once), (0, 0)]
            )
            logits = self._logits(full)[: len(some)]
            losses.append(self._judge(logits, list(map(self.member, some))))
        return np.concatenate(losses)

    def _logits(self, points: Floats32) -> Floats32:
        return self._network.compile(_run_all)(points, self._judge.images)


class LastLayerSearch(WeightSearch):
    """An objective whose points are the output layer, above random hidden layers.

    Their features are computed once, and standardised so that one box suits them all.
    """

    def __init__(
        self, designer: Designer, params: Params, judge: Judge, seed: int
    ) -> None:
        super().__init__(designer, params, judge)
        n_features, n_classes = self._network.shapes[-2]
        self._fan_in = self._fan_in[-(n_features + 1) * n_classes :]
        flat = self._network.first_weights(np.random.default_rng(seed))[0]
        self._hidden = flat[: -len(self._fan_in)]

        # An identity as the last layer lays the features bare.
        identity = np.eye(n_features + 1, n_features, dtype=np.float32).ravel()
        bare = LeNet(params, designer.input_shape, n_features)
        features = bare.logits((np.r_[self._hidden, identity], []), judge.images)
        self._means, deviations = features.mean(axis=0), features.std(axis=0)
        varied = deviations > 1e-3 * deviations.max()
        self._deviations = np.where(varied, deviations, np.inf)
        standard = (features - self._means) / self._deviations
        self._features = np.c_[standard, np.ones(len(standard))].astype(np.float32)
        self._at_once = min(64, 1 + _LOGITS_PER_CALL // (len(features) * n_classes))

    def member(self, point: Floats) -> Member:
        """Return the network that a point stands for."""
        layer = point.reshape(self._features.shape[1], -1)
        kernel = layer[:-1] / self._deviations[:, np.newaxis]
        bias = layer[-1] - self._means @ kernel
        return super().member(np.r_[self._hidden, kernel.ravel(), bias])

    def _logits(self, points: Floats32) -> Floats32:
        layers = points.reshape(len(points), self._features.shape[1], -1)
        return _products().run(self._features, layers)


@functools.cache
def _products() -> Program:
    return Program(functools.partial(ops.einsum, "if,pfc->pic"))


def _run_all(graph: Graph, population: Any, images: Any) -> Any:
    candidates = (graph.split(population[k]) for k in range(graph.n_at_once))
    return ops.stack([graph.forward(w, [], images, None)[0] for w in candidates])
