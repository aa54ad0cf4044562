"""Pictures of scores: by size, by trial and by estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np

from skmeta.model_selection import Comparison
from skmeta.plotting._base import PLAIN, Display, fitted_with

_SIZES = {"n_nodes": "Nodes", "n_neurons": "Hidden neurons", "n_features": "Features"}


@dataclass(eq=False, repr=False)
class FrontDisplay(Display):
    """The best score at each size, with the chosen model ringed.

    Parameters
    ----------
    sizes, scores : sequence
        The points of the front.
    chosen : int
        The size of the model in use.
    unit : str
        What the size counts.
    """

    sizes: Sequence[int]
    scores: Sequence[float]
    chosen: int
    unit: str

    @classmethod
    def from_estimator(cls, estimator: Any, *, ax: Any = None) -> Self:
        """Draw a fitted estimator's ``front_``.

        Parameters
        ----------
        estimator : estimator
            An evolved structure, a formula or a feature selector, or a pipeline or grid
            search around one.
        ax : matplotlib.axes.Axes, default=None
            Where to draw.

        Returns
        -------
        FrontDisplay
            The display.
        """
        model = fitted_with(estimator, "front_")
        front = model.front_
        size = next(name for name in _SIZES if name in front)
        if size == "n_nodes":
            chosen = model.n_nodes_
        else:
            chosen = sum(
                model.support_ if size == "n_features" else model.hidden_layer_sizes_
            )
        return cls(front[size], front["score"], chosen, _SIZES[size]).plot(ax)

    def _draw(self, ax: Any) -> None:
        (line,) = ax.plot(self.sizes, self.scores, ".-", drawstyle="steps-post")
        score = np.interp(self.chosen, self.sizes, self.scores)
        ax.scatter(self.chosen, score, 160, "none", edgecolors=line.get_color())
        ax.locator_params("x", integer=True)
        ax.set(xlabel=self.unit, ylabel="Score")


@dataclass(eq=False, repr=False)
class TrialsDisplay(Display):
    """Each candidate's score, in the order tried or against one parameter.

    A dropped candidate shows the score that it had reached, and a failed one a tick.

    Parameters
    ----------
    values : sequence
        Each candidate's number, or its value of the parameter.
    scores : ndarray
        Its score, or NaN.
    finished : ndarray of bool
        Whether it ran to the end.
    is_best : ndarray of bool
        Whether it won.
    name : str
        What ``values`` are.
    metric : str
        What ``scores`` are.
    """

    values: Sequence[Any]
    scores: np.ndarray
    finished: np.ndarray
    is_best: np.ndarray
    name: str
    metric: str

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        *,
        param: str | None = None,
        metric: str | None = None,
        ax: Any = None,
    ) -> Self:
        """Draw a fitted search's ``cv_results_``.

        Parameters
        ----------
        estimator : estimator
            A hyperparameter search, ours or scikit-learn's, or the image classifier.
        param : str, default=None
            The parameter to plot against.
        metric : str, default=None
            One of several scores. By default the one in ``refit``, or the first.
        ax : matplotlib.axes.Axes, default=None
            Where to draw.

        Returns
        -------
        TrialsDisplay
            The display.
        """
        search = fitted_with(estimator, "cv_results_")
        results = search.cv_results_
        metrics = _names_after("mean_test_", results)
        refit = getattr(search, "refit", None)
        searched = refit if refit in metrics else metrics[0]
        metric = metric or searched
        for name, allowed in (
            (metric, metrics),
            (param, _names_after("param_", results)),
        ):
            if name is not None and name not in allowed:
                raise ValueError(f"The search has {allowed}, but no {name!r}.")

        scores = np.array(results[f"mean_test_{metric}"], dtype=float)
        finished = np.isfinite(scores)
        for effort in results.keys() & {"epochs", "n_resources"}:
            finished &= results[effort] == np.max(results[effort])
        if "n_splits_done" in results:
            folds = [
                results[f"split{k}_test_{metric}"] for k in range(search.n_splits_)
            ]
            scores = np.ma.masked_invalid(folds).mean(axis=0).filled(np.nan)
            scores[[bool(error) for error in results["error"]]] = np.nan
        is_best = np.arange(len(scores)) == np.argmin(results[f"rank_test_{metric}"])
        if metric == searched and hasattr(search, "best_index_"):
            is_best = np.arange(len(scores)) == search.best_index_
        tried = list(enumerate(results["params"]))
        rows = [k for k, params in tried if param is None or param in params]
        values = [k + 1 if param is None else tried[k][1][param] for k in rows]
        kinds = scores[rows], finished[rows], is_best[rows]
        return cls(values, *kinds, param or "Candidate", metric).plot(ax)

    def _draw(self, ax: Any) -> None:
        if all(isinstance(v, Real) and not isinstance(v, bool) for v in self.values):
            x = np.array(self.values, dtype=float)
            if x.min() > 0 and np.median(x) < x.max() / 10:
                ax.set_xscale("log")
        else:
            ordered = sorted(
                self.values,
                key=lambda v: (0, v) if isinstance(v, Real) else (1, str(v)),
            )
            names = list(dict.fromkeys(map(str, ordered)))
            x = np.array([names.index(str(value)) for value in self.values])
            ax.set_xticks(range(len(names)), names, **PLAIN)
            ax.set_xlim(-0.5, len(names) - 0.5)
        failed = np.isnan(self.scores)
        kinds: dict[str, Any] = {
            "dropped": (~self.finished & ~failed, {"c": "0.7", "marker": "x", "s": 14}),
            "finished": (self.finished & ~failed, {"s": 18}),
            "best": (self.is_best, {"c": "C1", "marker": "*", "s": 180}),
        }
        for label, (shown, style) in kinds.items():
            if shown.any():
                ax.scatter(x[shown], self.scores[shown], label=label, **style)
        if failed.any():
            floor = ax.get_xaxis_transform()
            ax.plot(
                x[failed], 0 * x[failed] + 0.02, "C3|", transform=floor, label="failed"
            )
        ax.set_xlabel(self.name, **PLAIN)
        ax.set_ylabel(self.metric, **PLAIN)
        ax.legend()


@dataclass(eq=False, repr=False)
class ComparisonDisplay(Display):
    """Each estimator's scores by fold, and their mean with its 95% interval.

    Parameters
    ----------
    comparison : Comparison
        The result of ``compare``.
    """

    comparison: Comparison

    @classmethod
    def from_comparison(cls, comparison: Comparison, *, ax: Any = None) -> Self:
        """Draw the result of ``compare``.

        Parameters
        ----------
        comparison : Comparison
            The result.
        ax : matplotlib.axes.Axes, default=None
            Where to draw.

        Returns
        -------
        ComparisonDisplay
            The display.
        """
        return cls(comparison).plot(ax)

    def _draw(self, ax: Any) -> None:
        result, summary = self.comparison, self.comparison.summary
        rows = np.arange(len(summary["name"]))
        for row, name in enumerate(summary["name"]):
            scores = result.scores[name]
            ax.scatter(scores, row + np.linspace(0.1, 0.25, len(scores)), 10, "0.6")
        ax.errorbar(summary["mean"], rows, xerr=summary["margin"], fmt="o", capsize=4)
        names = [
            *map(str, summary["name"]),
            *(f"{name} (failed)" for name in result.errors),
        ]
        ax.set_yticks(range(len(names)), names, **PLAIN)
        ax.set_ylim(len(names) - 0.5, -0.5)
        ax.set_xlabel(f"{result.metric}: folds, and mean with 95% interval", **PLAIN)


def _names_after(prefix: str, results: Mapping[str, Any]) -> list[str]:
    return [name.removeprefix(prefix) for name in results if name.startswith(prefix)]
