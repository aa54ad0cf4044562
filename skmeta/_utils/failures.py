"""Letting a candidate fail without ending the search."""

import warnings
from collections.abc import Callable
from typing import Any


def attempt(function: Callable[[Any], Any], argument: Any) -> Any:
    """Return a function's result, or the exception that it raised."""
    try:
        return function(argument)
    except Exception as error:  # noqa: BLE001 - a failing point only ranks last.
        return error


def report_failures(
    n_failed: int,
    n_evals: int,
    cause: str,
    error: Exception | None = None,
    category: type[Warning] = RuntimeWarning,
) -> None:
    """Raise if every evaluation failed, and otherwise warn."""
    if n_failed == n_evals:
        raise ValueError(f"All {n_evals} evaluations failed: {cause}.") from error
    warnings.warn(
        f"{n_failed} of {n_evals} evaluations failed and were ranked last. At the "
        f"first error, {cause}.",
        category,
        stacklevel=4,
    )
