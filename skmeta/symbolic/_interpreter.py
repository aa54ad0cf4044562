"""The one interpreter, which takes each node over a block of rows at a time."""

import math
from typing import Any, NamedTuple, Self

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from skmeta._utils.arrays import Floats32, Integers
from skmeta._utils.jit import kernel, subroutine
from skmeta._utils.simd import (
    LANES,
    aligned_zeros,
    broadcast,
    load,
    pointer,
    sqrt,
    store,
    total,
    where_above,
)
from skmeta._utils.simd_math import EXP_LIMIT, absolute, exp, log, sin, tanh
from skmeta.symbolic import _genes as genes
from skmeta.symbolic._genes import arity_of, code_of

_TILES_PER_BLOCK = 1024 // LANES  # A few such blocks fit in the fastest cache.
_TILE_BYTES = 4 * LANES
_TINY = 1e-12
_LARGEST_ANGLE = 1e3  # Further out, single precision blurs the wave.


class Machine(NamedTuple):
    """One thread's stack, and the addresses of the user's functions by code."""

    blocks: Floats32
    places: Integers
    entry_points: Integers

    @classmethod
    def for_length(cls, length: int, entry_points: Integers) -> Self:
        """Make one for programs of at most so many genes."""
        places = np.zeros(length + 3, dtype=np.intp)
        return cls(aligned_zeros(length, _TILES_PER_BLOCK), places, entry_points)


@intrinsic
def _call(
    _typing: Any, _entry: Any, _a: Any, _b: Any, _c: Any, _d: Any, _n: Any
) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [arg.type for arg in args[1:]])
        builder.call(builder.inttoptr(args[0], kind.as_pointer()), args[1:])

    floats = types.CPointer(types.float32)
    return types.none(types.intp, *[floats] * 4, types.intp), emit


@subroutine
def _unary(code: int, a: Any, margin: Any) -> tuple[Any, Any]:
    if code == genes.SQUARE:
        return a * a, margin
    if code == genes.SQRT:
        return sqrt(absolute(a)), min(a + 1e-30, margin)
    if code == genes.LOG:
        size = absolute(a)
        return where_above(_TINY, size, 0.0, log(size)), min(a - _TINY, margin)
    if code == genes.EXP:
        return exp(a), min(EXP_LIMIT - a, margin)
    if code == genes.SIN or code == genes.COS:
        phase = 0.0 if code == genes.SIN else math.pi / 2
        return sin(a + phase), min(_LARGEST_ANGLE - absolute(a), margin)
    if code == genes.TANH:
        return tanh(a), margin
    return absolute(a) if code == genes.ABS else where_above(a, 0.0, 0.0, 1.0), margin


@subroutine
def _binary(code: int, a: Any, b: Any, margin: Any) -> tuple[Any, Any]:
    if code == genes.MUL:
        return a * b, margin
    if code == genes.ADD:
        return a + b, margin
    if code == genes.SUB:
        return a - b, margin
    if code == genes.DIV:
        return where_above(_TINY, absolute(b), 1.0, a / b), min(b - _TINY, margin)
    if code == genes.MIN:
        return min(a, b), margin
    if code == genes.MAX:
        return max(a, b), margin
    if code == genes.GREATER:
        return where_above(a, b, 1.0, 0.0), margin
    decisive = min(a, b) if code == genes.AND else max(a, b)
    return where_above(decisive, 0.0, 1.0, 0.0), margin


@kernel
def run_tree(tree: Any, inputs: Any, results: Any, machine: Any) -> bool:
    """Write a tree's values, and return whether it needed no protection.

    ``inputs`` has the shape (n_inputs, n_tiles, LANES), and ``results`` that of one
    input. The stack holds addresses, so an input is never copied.
    """
    places, margin = machine.places, broadcast(1.0)
    for first in range(0, len(results), _TILES_PER_BLOCK):
        n_tiles, depth = min(_TILES_PER_BLOCK, len(results) - first), 0
        goal = np.intp(results.ctypes.data) + first * _TILE_BYTES
        for position in range(len(tree)):
            code, arity = code_of(tree[position]), arity_of(tree[position])
            if code == genes.CAPSULE:
                continue
            depth -= arity
            a, b = pointer(places[depth]), pointer(places[depth + 1])
            place = np.intp(machine.blocks.ctypes.data)
            place += depth * _TILES_PER_BLOCK * _TILE_BYTES
            place = goal if position == len(tree) - 1 else place
            out = pointer(place)
            if code >= genes.INPUT:
                n_before = (code - genes.INPUT) * inputs.shape[1] + first
                place = np.intp(inputs.ctypes.data) + n_before * _TILE_BYTES
            elif code < 0:
                constant = broadcast(tree[position])
                for t in range(n_tiles):
                    store(out, t, constant)
            elif code % genes.CODES_PER_ARITY >= genes.USER:
                c = pointer(places[depth + 2])
                _call(machine.entry_points[code], a, b, c, out, n_tiles * LANES)
            elif arity == 1:
                for t in range(n_tiles):
                    value, margin = _unary(code, load(a, t), margin)
                    store(out, t, value)
            elif arity == 2:
                for t in range(n_tiles):
                    value, margin = _binary(code, load(a, t), load(b, t), margin)
                    store(out, t, value)
            else:
                c = pointer(places[depth + 2])
                for t in range(n_tiles):
                    store(out, t, where_above(load(a, t), 0.0, load(b, t), load(c, t)))
            places[depth] = place
            depth += 1
        if places[0] != goal:
            source, out = pointer(places[0]), pointer(goal)
            for t in range(n_tiles):
                store(out, t, load(source, t))
    return total(where_above(margin, 0.0, 0.0, 1.0)) == 0


@kernel
def run_terms(program: Any, inputs: Any, terms: Any, machine: Any) -> bool:
    """Write each term's values, and return whether none needed protection."""
    stop, unprotected = genes.length_of(program), True
    for term in range(genes.count_terms(program, stop) - 1, -1, -1):
        start = genes.tree_start(program, stop)
        unprotected &= run_tree(program[start:stop], inputs, terms[term], machine)
        stop = start
    return unprotected
