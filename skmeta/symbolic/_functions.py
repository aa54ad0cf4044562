"""The functions that programs may use: ours by name, and users' own."""

import functools
import inspect
import math
import re
from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaError

from skmeta._search import fingerprint
from skmeta._utils.arrays import Floats, Integers
from skmeta.symbolic._genes import CODES_PER_ARITY, FUNCTIONS, INPUT, USER

NUMERIC = ("add", "sub", "mul", "div", "square", "sqrt", "log", "exp", "sin", "abs")
BOOLEAN = ("and", "or", "not", "if")

OwnFunctions = dict[int, Callable[..., Any]]


def read_functions(functions: Sequence[Any]) -> tuple[Integers, OwnFunctions]:
    """Return the code of each function, and the user's own by their codes."""
    codes: list[int] = []
    own: OwnFunctions = {}
    for function in functions:
        if isinstance(function, str) and function in FUNCTIONS:
            codes.append(FUNCTIONS[function])
            continue
        if not callable(function):
            raise ValueError(
                f"functions must hold callables, or names from {list(FUNCTIONS)}. "
                f"Got {function!r}."
            )
        if len(own) == CODES_PER_ARITY - USER:
            raise ValueError(f"functions may hold at most {len(own)} callables.")
        codes.append(CODES_PER_ARITY * _arity(function) + USER + len(own))
        own[codes[-1]] = function
    if not codes:
        raise ValueError(f"functions must not be empty. Got {functions!r}.")
    return np.array(codes), own


def own_names(own: OwnFunctions) -> dict[int, str]:
    """Return each function's name or, if that is unusable or taken, a numbered one."""
    names: dict[int, str] = {}
    for number, (code, function) in enumerate(own.items()):
        name = getattr(function, "__name__", "")
        taken = name in (*FUNCTIONS, *names.values()) or re.fullmatch(
            r"f\d+|x\d*", name
        )
        names[code] = name if name.isidentifier() and not taken else f"f{number}"
    return names


def entry_points(own: OwnFunctions) -> tuple[Integers, list[Any]]:
    """Return the address to call for each code, and what must outlive the calls."""
    addresses = np.zeros(INPUT, dtype=np.intp)
    compiled = [_compile(function, fingerprint(function)) for function in own.values()]
    addresses[list(own)] = [loop.address for loop in compiled]
    return addresses, compiled


def array_functions(own: OwnFunctions) -> dict[str, Callable[..., Floats]]:
    """Return the compiled functions by name, in a form that takes arrays."""

    def apply(loop: Any, *arguments: Floats) -> Floats:
        arrays = np.zeros((4, np.broadcast(*arguments).size), dtype=np.float32)
        for array, argument in zip(arrays, arguments, strict=False):
            array[:] = argument
        loop.ctypes(*map(np.ctypeslib.as_ctypes, arrays), arrays.shape[1])
        return arrays[-1]

    loops = zip(own_names(own).values(), entry_points(own)[1], strict=True)
    return {name: functools.partial(apply, loop) for name, loop in loops}


def _arity(function: Any) -> int:
    try:
        count = getattr(function, "nin", None) or sum(
            parameter.default is parameter.empty
            for parameter in inspect.signature(function).parameters.values()
        )
    except ValueError:  # Some built-ins have no signature.
        count = 0
    if not 1 <= count <= 3:
        raise ValueError(
            "A function must name one, two or three arguments; wrap it in a def that "
            f"does. Got {function!r}."
        )
    return count


@functools.lru_cache(maxsize=64)
def _compile(function: Any, _fingerprint: str) -> Any:
    """Return a C function that applies a function of numbers to arrays of them.

    Numba freezes globals, so the fingerprint renews the cache when one changes.
    """
    arity, scalar = _arity(function), function
    if inspect.isfunction(function):
        scalar = numba.njit(function, error_model="numpy")

    def loop(a: Any, b: Any, c: Any, results: Any, count: int) -> None:
        for k in range(count):
            try:
                if arity == 1:
                    results[k] = scalar(a[k])
                elif arity == 2:
                    results[k] = scalar(a[k], b[k])
                else:
                    results[k] = scalar(a[k], b[k], c[k])
            except Exception:  # noqa: BLE001 - the program ranks last.
                results[k] = math.nan

    signature = numba.void(*[numba.types.CPointer(numba.float32)] * 4, numba.intp)
    try:
        return numba.cfunc(signature, error_model="numpy")(loop)
    except NumbaError as error:
        raise ValueError(
            "A function must map single numbers to a number, with code that Numba can "
            f"compile. Got {function!r}."
        ) from error
