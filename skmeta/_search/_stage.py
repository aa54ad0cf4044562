"""One stage of one candidate's training, which both kinds of race are made of."""

import math
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any, NamedTuple, TypeAlias

from skmeta._utils.failures import report_failures


class Outcome(NamedTuple):
    """The result of one stage of a candidate's training.

    Attributes
    ----------
    loss : float
        Its loss on held-out rows.
    model : object
        What the next stage continues from.
    complete : bool
        False if the deadline cut the stage short.
    """

    loss: float
    model: Any = None
    complete: bool = True


Train: TypeAlias = Callable[[Any, int, Any], Outcome]


def run_stage(
    train: Train, task: tuple[Any, int, Any], raise_errors: bool = False
) -> tuple[Outcome | str, float]:
    """Return an outcome or the cause of its failure, and the time taken."""
    started = perf_counter()
    result: Outcome | str
    try:
        result = train(*task)
        if not math.isfinite(result.loss):
            result = "gave a score of NaN or infinity"
    except Exception as error:
        if raise_errors:
            raise
        result = f"raised {error!r}"  # Not every exception survives pickling.
    return result, perf_counter() - started


def report_failed_trials(trials: Sequence[Any], category: type[Warning]) -> None:
    """Raise if every trial has an ``error``, and warn if any has."""
    if errors := [trial.error for trial in trials if trial.error]:
        cause = f"training {errors[0]}"
        report_failures(len(errors), len(trials), cause, category=category)
