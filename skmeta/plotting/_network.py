"""A picture of a small network."""

import contextlib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from skmeta._utils.arrays import Floats
from skmeta._utils.names import feature_names
from skmeta._utils.tables import Scaling
from skmeta.neural_network._engine import ACTIVATION_NAMES, Network
from skmeta.plotting._base import PLAIN, Display, fitted_with, steps_before

_MOST_WEIGHTS, _MOST_NAMED = 20_000, 32


@dataclass(eq=False, repr=False)
class NetworkDisplay(Display):
    """A network as a graph. Positive weights are blue, and stronger ones thicker.

    Parameters
    ----------
    weights : list of ndarray of shape (n_in, n_out)
        Each layer's weights, for standardised features.
    names : list of list of str
        The inputs, each hidden layer's activations, and the outputs.
    """

    weights: Sequence[Floats]
    names: Sequence[Sequence[str]]

    @classmethod
    def from_estimator(cls, estimator: Any, *, ax: Any = None) -> Self:
        """Draw a fitted network; of several that are averaged, the first.

        Parameters
        ----------
        estimator : estimator
            A ``CobraStructuredANN`` or a perceptron, or a pipeline or grid search
            around one. Its constant features are left out.
        ax : matplotlib.axes.Axes, default=None
            Where to draw.

        Returns
        -------
        NetworkDisplay
            The display.
        """
        model = fitted_with(estimator, "_network")
        network, features = Network(*model._network), feature_names(model)
        with contextlib.suppress(AttributeError):  # There are no steps, or no names.
            features = list(steps_before(estimator, model).get_feature_names_out())
        inputs = [features[column] for column in Scaling(*model._scaling).columns]
        activations = map(ACTIVATION_NAMES.__getitem__, network.activations)
        hidden = [list(itertools.islice(activations, n)) for n in network.widths[1:-1]]
        count = model.n_outputs_
        targets = ["y"] if count == 1 else [f"y{k}" for k in range(count)]
        outputs = list(map(str, getattr(model, "classes_", targets)))[-count:]
        weights, _ = network.layers(model.weights_[0])
        return cls(weights, [inputs, *hidden, outputs]).plot(ax)

    def _draw(self, ax: Any) -> None:
        from matplotlib.collections import LineCollection

        if (count := sum(matrix.size for matrix in self.weights)) > _MOST_WEIGHTS:
            raise ValueError(
                f"The network has {count:,} weights, but at most {_MOST_WEIGHTS:,} can "
                "be drawn."
            )
        heights = [(np.arange(len(layer)) + 0.5) / len(layer) for layer in self.names]
        for depth, matrix in enumerate(self.weights):
            ends = itertools.product(heights[depth], heights[depth + 1])
            strengths = np.abs(matrix).ravel() / np.abs(matrix).max(initial=1e-300)
            links = LineCollection(
                [[(depth, start), (depth + 1, stop)] for start, stop in ends],
                colors=np.where(matrix.ravel() > 0, "C0", "C3"),
                linewidths=strengths * min(3, 30 / max(1, matrix.size) ** 0.5),
                alpha=0.6,
            )
            ax.add_collection(links)
        last = len(self.weights)
        for depth, (names, places) in enumerate(zip(self.names, heights, strict=True)):
            size = min(120, 2000 / max(1, len(names)))
            ax.scatter(
                0 * places + depth, places, size, "white", edgecolors="black", zorder=3
            )
            offset, side = {0: ((-9, 0), "right"), last: ((9, 0), "left")}.get(
                depth, ((0, 13), "center")
            )
            # A wide hidden layer has one activation, which is named once.
            n_named = 1 if 0 < depth < last and len(names) > 8 else _MOST_NAMED
            if depth in (0, last) and len(names) > _MOST_NAMED:
                continue
            for name, place in zip(names[:n_named], places, strict=False):
                ax.annotate(
                    name,
                    (depth, place),
                    offset,
                    textcoords="offset points",
                    ha=side,
                    va="center",
                    fontsize="small",
                    bbox={"color": "white", "alpha": 0.8, "pad": 0.5},
                    **PLAIN,
                )
        ax.set(xlim=(-0.1, last + 0.1), ylim=(1, -0.05))
        ax.set_axis_off()
