"""Docstrings that several estimators have in common."""

import inspect
import string
import textwrap
from collections.abc import Callable
from typing import TypeVar

Estimator = TypeVar("Estimator", bound=type)


def with_docs(**texts: str) -> Callable[[Estimator], Estimator]:
    """Return a class decorator that fills in each ``$name`` of the docstring."""
    # Python 3.13 strips docstrings of the indentation that earlier versions keep.
    parts = {name: textwrap.dedent("    " + text) for name, text in texts.items()}

    def fill(estimator: Estimator) -> Estimator:
        template = string.Template(inspect.cleandoc(estimator.__doc__ or ""))
        estimator.__doc__ = template.substitute(parts)
        return estimator

    return fill
