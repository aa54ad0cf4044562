"""Pictures of how a search went."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from skmeta.plotting._base import Display, add_legend, fitted_with, parts_of

_AXES = {"n_evals": "Evaluations", "elapsed": "Seconds"}


@dataclass(eq=False, repr=False)
class ConvergenceDisplay(Display):
    """The best score so far, and any held-out one, over the course of a search.

    Parameters
    ----------
    history : dict of str to ndarray
        An estimator's ``history_``, or the ``history`` from ``minimize``.
    x : {"n_evals", "elapsed"}, default="n_evals"
        What to plot against.
    name : str, default=None
        Its name in the legend, to tell several searches on one plot apart.
    """

    history: Mapping[str, Any]
    x: str = "n_evals"
    name: str | None = None

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        *,
        x: str = "n_evals",
        name: str | None = None,
        ax: Any = None,
    ) -> Self:
        """Draw the search of a fitted estimator.

        Parameters
        ----------
        estimator : estimator
            Any of skmeta's, or a pipeline or grid search around one.
        x : {"n_evals", "elapsed"}, default="n_evals"
            What to plot against.
        name : str, default=None
            Its name in the legend.
        ax : matplotlib.axes.Axes, default=None
            Where to draw.

        Returns
        -------
        ConvergenceDisplay
            The display.
        """
        return cls(fitted_with(estimator, "history_").history_, x, name).plot(ax)

    def _draw(self, ax: Any) -> None:
        if self.x not in _AXES:
            raise ValueError(f"x must be one of {list(_AXES)}. Got {self.x!r}.")
        kind = "score" if "best_score" in self.history else "value"
        steps, style = self.history[self.x], {"drawstyle": "steps-post"}
        if len(steps) == 0:
            raise ValueError("The history is empty: this fit searched for nothing.")
        name = "search" if self.name is None else self.name
        marker = "o" if len(steps) == 1 else None
        best = self.history[f"best_{kind}"]
        (line,) = ax.plot(steps, best, label=name, marker=marker, **style)
        if (held_out := self.history.get(f"validation_{kind}")) is not None:
            ax.plot(
                steps,
                held_out,
                "--",
                color=line.get_color(),
                label=f"{name}, held out",
                **style,
            )
        ax.set(xlabel=_AXES[self.x], ylabel=f"Best {kind}")
        lines = [line for line in ax.lines if not line.get_label().startswith("_child")]
        if self.name is not None or len(lines) > 1:
            add_legend(ax, lines, [line.get_label() for line in lines])


@dataclass(eq=False, repr=False)
class PopulationSizeDisplay(Display):
    """The members of each component of COBRA or DE+PSO, over the course of a search.

    Parameters
    ----------
    history : dict of str to ndarray
        An estimator's ``history_``, or the ``history`` from ``minimize``.
    """

    history: Mapping[str, Any]

    @classmethod
    def from_estimator(cls, estimator: Any, *, ax: Any = None) -> Self:
        """Draw the search of a fitted estimator.

        Parameters
        ----------
        estimator : estimator
            One that a cooperation trained, or a pipeline or grid search around it.
        ax : matplotlib.axes.Axes, default=None
            Where to draw.

        Returns
        -------
        PopulationSizeDisplay
            The display.
        """
        histories = (getattr(part, "history_", {}) for part in parts_of(estimator))
        return cls(max(histories, key=lambda h: len(_size_columns(h)))).plot(ax)

    def _draw(self, ax: Any) -> None:
        columns = _size_columns(self.history)
        if not columns:
            raise ValueError(
                'Only a cooperation, such as optimizer="cobra" or "de_pso", records '
                f"the sizes of components. This history has {list(self.history)}."
            )
        # Sizes are often equal, so each line is thinner than the one below it.
        steps, widths = self.history["n_evals"], np.linspace(4, 1, len(columns))
        marker = "o" if len(steps) == 1 else None
        lines = [
            ax.plot(steps, self.history[name], linewidth=width, marker=marker)[0]
            for name, width in zip(columns, widths, strict=True)
        ]
        add_legend(ax, lines, [name.removeprefix("size_") for name in columns], ncols=3)
        ax.set(xlabel="Evaluations", ylabel="Members", ylim=0)


def _size_columns(history: Mapping[str, Any]) -> list[str]:
    return [name for name in history if name.startswith("size_")]
