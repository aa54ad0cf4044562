"""Features' names, as they appear in formulas."""

import keyword
import re
from collections.abc import Iterable
from typing import Any


def feature_names(estimator: Any) -> list[str]:
    """Return the names seen in ``fit``, or else "x0", "x1" and so on."""
    numbered = (f"x{k}" for k in range(estimator.n_features_in_))
    return list(getattr(estimator, "feature_names_in_", numbered))


def quoted(names: Iterable[str], reserved: Iterable[str]) -> list[str]:
    """Write as ``x['its name']`` each name that could be read as something else.

    ``reserved`` holds regular expressions for the other words of the formula.
    """
    taken = re.compile("|".join(["x", *reserved]))
    return [
        name
        if name.isidentifier()
        and not (keyword.iskeyword(name) or taken.fullmatch(name))
        else f"x[{name!r}]"
        for name in names
    ]
