"""What all displays share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

from sklearn.utils.validation import check_is_fitted

from skmeta._utils.extras import needing_extra

# Names and labels are the user's text, in which a dollar sign starts no formula.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}


class Display(ABC):
    """The data of a picture, which `plot` draws.

    Attributes
    ----------
    ax_ : matplotlib.axes.Axes
        Where it was last drawn.
    figure_ : matplotlib.figure.Figure
        The figure of those axes.
    """

    def plot(self, ax: Any = None) -> Self:
        """Draw the picture.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, default=None
            Where to draw. By default, in a new figure.

        Returns
        -------
        self
            This display.
        """
        if ax is None:
            with needing_extra("plot", "Displays need Matplotlib"):
                from matplotlib import pyplot
            _, ax = pyplot.subplots(layout="constrained")
        self.ax_, self.figure_ = ax, ax.figure
        self._draw(ax)
        return self

    @abstractmethod
    def _draw(self, ax: Any) -> None:
        """Draw on the axes."""


def parts_of(estimator: Any) -> list[Any]:
    """Return a fitted estimator, and then the winners and steps in it, last first."""
    check_is_fitted(estimator)
    parts = [estimator]
    for part in parts:  # It grows on the way.
        parts += [step for _, step in getattr(part, "steps", [])[::-1]]
        parts += [part.best_estimator_] if hasattr(part, "best_estimator_") else []
    return parts


def fitted_with(estimator: Any, attribute: str) -> Any:
    """Return the outermost part of an estimator that has the attribute."""
    for part in parts_of(estimator):
        if hasattr(part, attribute):
            return part
    raise ValueError(f"This display needs {attribute}, which {estimator!r} lacks.")


def steps_before(estimator: Any, part: Any) -> Any:
    """Return the pipeline that prepares a part's input, or None."""
    for outer in parts_of(estimator):
        for position, (_, step) in enumerate(getattr(outer, "steps", [])):
            if position and step is part:
                return outer[:position]
    return None


def add_legend(
    ax: Any, handles: Sequence[Any], names: Sequence[Any], **style: Any
) -> None:
    """Add a legend that shows each name as it is."""
    for text in ax.legend(handles, list(map(str, names)), **style).get_texts():
        text.set(**PLAIN)
