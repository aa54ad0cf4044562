"""Refusing at once what cannot fit in memory."""

import psutil


def require_memory(n_bytes: float, purpose: str, remedy: str) -> None:
    """Refuse a request that is larger than the machine's memory."""
    available = psutil.virtual_memory().total
    if n_bytes > available:
        raise MemoryError(
            f"{purpose} needs about {n_bytes / 2**30:,.1f} GiB, but this machine has "
            f"{available / 2**30:,.1f} GiB. {remedy}"
        )
