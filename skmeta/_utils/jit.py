"""The decorators through which all of skmeta's Numba code is compiled."""

import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

# Without Numba's runtime a kernel cannot allocate, but slicing an array costs no
# atomic reference count, which threads would otherwise fight over.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}
_UTILS = Path(__file__).parent


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls, and cache it on disk where possible."""
    # Numba watches the function's own file only. The cache is named after the
    # function, so this suffix also renews it when a subroutine changes.
    folder = Path(inspect.getfile(function)).parent
    function.__qualname__ += f"_{_source_digest(folder)}"
    try:
        return numba.njit(function, cache=True, **_OPTIONS)
    except RuntimeError:  # No cache folder is writable.
        return numba.njit(function, **_OPTIONS)


def subroutine(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that only the kernels in its folder call, into its callers."""
    return numba.njit(
        function,
        forceinline=True,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        **_OPTIONS,
    )


@functools.cache
def _source_digest(folder: Path) -> str:
    paths = [*sorted(folder.glob("*.py")), *sorted(_UTILS.glob("simd*.py"))]
    sources = b"".join(path.read_bytes() for path in paths)
    return hashlib.sha256(sources).hexdigest()[:8]
