"""Hashes that change when a user edits a function."""

import contextlib
import dis
import sys
import types
from collections.abc import Iterator
from typing import Any

from joblib.hashing import NumpyHasher

# What Python itself adds to a class, some of it only once it has been pickled.
_NOISE = "__", "_abc_"


def fingerprint(value: Any) -> str:
    """Hash a value as joblib does, but users' functions and classes by their code."""
    return _CodeHasher().hash(value)


class _CodeHasher(NumpyHasher):
    def __init__(self) -> None:
        super().__init__(coerce_mmap=True)
        self._met: list[Any] = []

    def save(self, value: Any) -> None:
        if isinstance(value, staticmethod | classmethod):
            value = value.__func__
        elif isinstance(value, property):
            value = value.fget
        if isinstance(value, types.ModuleType):
            value = value.__name__, getattr(value, "__version__", None)
        elif isinstance(value, types.CodeType):
            value = value.co_code, value.co_consts, value.co_names
        elif isinstance(value, types.FunctionType | type):
            value = value.__qualname__, self._definition(value)
        elif hasattr(type(value), "get_weights"):  # Keras's pickles hold the date.
            value = type(value), value.get_weights()
        elif hasattr(value, "__wrapped__"):  # As by functools.cache.
            value = type(value), value.__wrapped__
        try:
            super().save(value)
        except TypeError:  # A lock or an open file, which has no content to hash.
            super().save(type(value).__qualname__)

    def _definition(self, value: Any) -> Any:
        """Return a library's version, or else all that decides what the value does."""
        package = sys.modules.get(str(value.__module__).partition(".")[0])
        if _is_library(package):
            return value.__module__, package, getattr(value, "__wrapped__", None)
        if value in self._met:  # Definitions may refer to each other.
            return self._met.index(value)
        self._met.append(value)
        if isinstance(value, type):
            members = vars(value).items()
            own = {k: v for k, v in members if callable(v) or not k.startswith(_NOISE)}
            return value.__bases__, own
        names = sorted({n for code in _codes_in(value.__code__) for n in code.co_names})
        used = {k: value.__globals__[k] for k in names if k in value.__globals__}
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        reached = [*used.values(), *enclosed, *_imported_in(value)]
        attributes = _attributes_of(reached, names)
        defaults = value.__defaults__, value.__kwdefaults__
        return value.__code__, defaults, enclosed, used, attributes


def _is_library(module: types.ModuleType | None) -> bool:
    if module is None:
        return False
    package = module.__name__.partition(".")[0]
    installed = "-packages" in str(getattr(module, "__file__", ""))
    return installed or package in sys.stdlib_module_names or package == "skmeta"


def _attributes_of(values: list[Any], names: list[str]) -> list[Any]:
    """Return what the names may reach through users' modules, as in ``pkg.mod.f``."""
    modules: list[types.ModuleType] = []
    values = list(values)
    n_given = len(values)
    for value in values:  # It grows on the way.
        is_new = isinstance(value, types.ModuleType) and value not in modules
        if is_new and not _is_library(value):
            modules.append(value)
            values += [vars(value).get(name) for name in names]
    return values[n_given:]


def _imported_in(function: Any) -> Iterator[types.ModuleType]:
    """Yield the modules that a function imports when it runs."""
    for code in _codes_in(function.__code__):
        steps = [s for s in dis.get_instructions(code) if s.opname != "EXTENDED_ARG"]
        for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                with contextlib.suppress(ImportError):  # The function may cope.
                    scope = function.__globals__
                    yield __import__(
                        step.argval, scope, {}, members.argval, level.argval
                    )


def _codes_in(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _codes_in(constant)
