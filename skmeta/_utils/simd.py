"""A Numba type for ``LANES`` float32 numbers that live in vector registers.

Numba vectorises simple loops, but it will not keep several sums in registers across
a loop, which is what a matrix product needs. With this type a kernel is written as
if for one row of data and runs on ``LANES`` rows. LLVM maps it to any processor.

``+ - * /``, ``min`` and ``max`` work lane by lane, with a plain number on
either side too. ``min`` and ``max`` return their second argument if one is NaN.
"""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    register_model,
    type_callable,
)
from numpy.typing import NDArray

_FEATURES = (
    codegen.get_host_cpu_features()
    if config.CPU_FEATURES is None
    else config.CPU_FEATURES
)
# The widest choice that leaves room in the registers for five running sums.
LANES = 64 if "+avx512f" in _FEATURES else 16

_CACHE_LINE = 64
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_MANTISSA_BITS = 23


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"float32x{LANES}")


_lanes = _Lanes()
_pointer = types.CPointer(types.float32)


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: _Lanes) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def aligned_zeros(*shape: int) -> NDArray[np.float32]:
    """Return zeros of shape ``(*shape, LANES)``, which start on a cache line.

    A load that straddles two lines takes twice as long.
    """
    n_bytes = math.prod(shape) * LANES * 4
    memory = np.zeros(n_bytes + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + n_bytes].view(np.float32).reshape(*shape, LANES)


def _shuffle(builder: Any, vector: Any, indices: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(indices)), indices)
    return builder.shuffle_vector(vector, vector, mask)


def _as_vectors(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """Broadcast those of a call's arguments that are plain numbers."""

    def spread(value: Any, numba_type: Any) -> Any:
        scalar = context.cast(builder, value, numba_type, types.float32)
        first = builder.insert_element(_FLOATS(ir.Undefined), scalar, ir.IntType(32)(0))
        return _shuffle(builder, first, [0] * LANES)

    return [
        value if numba_type == _lanes else spread(value, numba_type)
        for value, numba_type in zip(args, signature.args, strict=True)
    ]


def _call_llvm(builder: Any, name: str, vectors: list[Any]) -> Any:
    function = cgutils.get_or_insert_function(
        builder.module,
        ir.FunctionType(_FLOATS, [_FLOATS] * len(vectors)),
        f"llvm.{name}.v{LANES}f32",
    )
    return builder.call(function, vectors)


def _define_binary(function: Callable[..., Any], emit: Callable[..., Any]) -> None:
    @type_callable(function)
    def infer(_context: Any) -> Callable[..., Any]:
        return lambda left, right: _lanes if _lanes in (left, right) else None

    @lower_builtin(function, _Lanes, _Lanes)
    @lower_builtin(function, _Lanes, types.Number)
    @lower_builtin(function, types.Number, _Lanes)
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, *_as_vectors(context, builder, signature, args))


# "contract" lets a product and a sum fuse. Nothing is reordered, and NaN survives.
_FUSE = ("contract",)
_OPERATIONS: dict[Any, Callable[..., Any]] = {
    operator.add: lambda builder, a, b: builder.fadd(a, b, flags=_FUSE),
    operator.iadd: lambda builder, a, b: builder.fadd(a, b, flags=_FUSE),
    operator.sub: lambda builder, a, b: builder.fsub(a, b, flags=_FUSE),
    operator.mul: lambda builder, a, b: builder.fmul(a, b, flags=_FUSE),
    operator.truediv: lambda builder, a, b: builder.fdiv(a, b),
    min: lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b),
    max: lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b),
}
for _function, _emit in _OPERATIONS.items():
    _define_binary(_function, _emit)


@intrinsic
def fma(_typing: Any, a: Any, b: Any, c: Any) -> Any:
    """Return ``a * b + c``, in one instruction where the processor has it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vectors = _as_vectors(context, builder, signature, args)
        return _call_llvm(builder, "fmuladd", vectors)

    return _lanes(a, b, c), emit


@intrinsic
def address(_typing: Any, array: Any) -> Any:
    """Point at the start of a C-ordered float32 array.

    In a short inner loop, the index checks of a slice cost as much as the sums.
    """

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return context.make_array(array)(context, builder, args[0]).data

    if array.dtype != types.float32 or array.layout != "C":
        return None
    return _pointer(array), emit


@intrinsic
def skip(_typing: Any, _start: Any, _count: Any) -> Any:
    """Point a number of floats further on."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.gep(args[0], [args[1]], inbounds=True)

    return _pointer(_pointer, types.intp), emit


def _vector_address(builder: Any, start: Any, index: Any) -> Any:
    return builder.gep(
        builder.bitcast(start, _FLOATS.as_pointer()), [index], inbounds=True
    )


@intrinsic
def load(_typing: Any, _start: Any, _index: Any) -> Any:
    """Read the vector with the given index, counted from a pointer."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.load(_vector_address(builder, *args), align=4)

    return _lanes(_pointer, types.intp), emit


@intrinsic
def store(_typing: Any, _start: Any, _index: Any, _value: Any) -> Any:
    """Write the vector with the given index, counted from a pointer."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        builder.store(args[2], _vector_address(builder, *args[:2]), align=4)

    return types.none(_pointer, types.intp, _lanes), emit


@intrinsic
def broadcast(_typing: Any, number: Any) -> Any:
    """Copy a number into every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _as_vectors(context, builder, signature, args)[0]

    return _lanes(number), emit


def _emit_choice(
    comparison: str, context: Any, builder: Any, signature: Any, args: Any
) -> Any:
    left, right, *choices = _as_vectors(context, builder, signature, args)
    return builder.select(builder.fcmp_ordered(comparison, left, right), *choices)


@intrinsic
def where_equal(_typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Choose ``then if a == b else otherwise`` in each lane."""
    return _lanes(a, b, then, otherwise), functools.partial(_emit_choice, "==")


@intrinsic
def where_above(_typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Choose ``then if a > b else otherwise`` in each lane."""
    return _lanes(a, b, then, otherwise), functools.partial(_emit_choice, ">")


@intrinsic
def pointer(_typing: Any, _location: Any) -> Any:
    """Point at the floats at an address, such as an array's ``ctypes.data``."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(_pointer))

    return _pointer(types.intp), emit


@intrinsic
def sqrt(_typing: Any, _value: Any) -> Any:
    """Return the square root of each lane."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return _call_llvm(builder, "sqrt", args)

    return _lanes(_lanes), emit


@intrinsic
def total(_typing: Any, value: Any) -> Any:
    """Add up the lanes, pairwise."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        vector = args[0]
        while (half := vector.type.count // 2) > 0:
            low = _shuffle(builder, vector, list(range(half)))
            high = _shuffle(builder, vector, list(range(half, 2 * half)))
            vector = builder.fadd(low, high)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return types.float32(_lanes), emit


@intrinsic
def low_bits_as_exponent(_typing: Any, value: Any) -> Any:
    """Return ``2 ** (n - 127)``, where ``n`` is the lowest nine bits of a number."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        bits = builder.bitcast(args[0], _INTEGERS)
        return builder.bitcast(builder.shl(bits, _INTEGERS(_MANTISSA_BITS)), _FLOATS)

    return _lanes(_lanes), emit


@intrinsic
def floor_log2(_typing: Any, value: Any) -> Any:
    """Return the binary exponent of a positive number."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        biased = builder.lshr(
            builder.bitcast(args[0], _INTEGERS), _INTEGERS(_MANTISSA_BITS)
        )
        return builder.sitofp(builder.sub(biased, _INTEGERS(127)), _FLOATS)

    return _lanes(_lanes), emit
