"""Importing what only an extra installs."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needing_extra(extra: str, reason: str) -> Iterator[None]:
    """Say which extra to install if an import fails."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"{reason}. Install skmeta with its {extra!r} extra, skmeta[{extra}]."
        ) from error
