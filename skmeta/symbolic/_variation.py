"""Creating, crossing and mutating programs."""

from typing import Any, NamedTuple

import numpy as np

from skmeta._utils.arrays import Floats, Integers
from skmeta._utils.jit import kernel, subroutine
from skmeta.symbolic import _genes as genes
from skmeta.symbolic._genes import END, arity_of, length_of, tree_start

CREATE, CROSS, REGROW, ADD_TERM, DROP_TERM, HOIST, RELABEL, WRAP, ADJUST = range(9)

_N_ATTEMPTS = 12
_CAPSULE_CHANCE, _NEW_TERM_CHANCE, _INNER_CHANCE = 0.1, 0.3, 0.6
_DEEPEST_NEW = 3
# The most genes, capsules aside, in a new tree of functions with three arguments.
LARGEST_NEW = (3 ** (_DEEPEST_NEW + 1) - 1) // 2


class Grammar(NamedTuple):
    """What programs may be made of, and how large they may be."""

    functions: Integers
    adjusters: Integers  # Those of "add" and "mul" that are among the functions.
    n_inputs: int
    constant_chance: float
    capsules: Floats
    max_nodes: int
    max_depth: int
    max_terms: int


class Bench(NamedTuple):
    """The random state, and room for a child that may turn out too large."""

    state: np.ndarray
    child: Floats
    graft: Floats
    depths: Integers


@kernel
def _draw(state: Any) -> float:
    """Return a uniform number from SplitMix64; kernels cannot take a Generator."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = (state[0] ^ (state[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(bits >> np.uint64(11)) / 2**53


@subroutine
def _below(count: int, state: Any) -> int:
    return int(count * _draw(state))


@subroutine
def _append(source: Any, start: int, stop: int, target: Any, length: int) -> int:
    for k in range(stop - start):
        target[length + k] = source[start + k]
    return length + stop - start


@subroutine
def _random_function(grammar: Any, state: Any) -> float:
    return float(END + grammar.functions[_below(len(grammar.functions), state)])


@kernel
def _grow(depth: int, full: bool, grammar: Any, bench: Any, length: int) -> int:
    """Append a random tree to the graft, and return the graft's length."""
    state, graft, waiting = bench.state, bench.graft, bench.depths
    first, n_waiting, waiting[0] = length, 1, depth
    while n_waiting:  # The tree is written from its root, and then turned round.
        n_waiting -= 1
        room = waiting[n_waiting]
        if room > 0 and (full or _draw(state) < 0.6):
            graft[length] = _random_function(grammar, state)
            for _ in range(arity_of(graft[length])):
                waiting[n_waiting] = room - 1
                n_waiting += 1
        elif len(grammar.capsules) and _draw(state) < _CAPSULE_CHANCE:
            capsule = grammar.capsules[_below(len(grammar.capsules), state)]
            for position in range(length_of(capsule) - 1, -1, -1):
                graft[length] = capsule[position]
                length += 1
            continue
        elif _draw(state) < grammar.constant_chance:
            graft[length] = 4 * _draw(state) - 2
        else:
            graft[length] = END + genes.INPUT + _below(grammar.n_inputs, state)
        length += 1
    for k in range((length - first) // 2):
        left, right = first + k, length - 1 - k
        graft[left], graft[right] = graft[right], graft[left]
    return length


@kernel
def _pick(program: Any, start: int, stop: int, inner: bool, state: Any) -> int:
    """Return the end of a random subtree outside capsules, if asked an inner one."""
    best, chosen, position = -1.0, stop, stop - 1
    while position >= start:
        ticket = _draw(state) + (inner and arity_of(program[position]) > 0)
        if ticket > best:
            best, chosen = ticket, position + 1
        position = genes.previous_open(program, position)
    return chosen


@subroutine
def _pick_term(program: Any, length: int, state: Any) -> int:
    for _ in range(_below(genes.count_terms(program, length), state)):
        length = tree_start(program, length)
    return length


@subroutine
def _vary(kind: int, parent: Any, mate: Any, grammar: Any, bench: Any) -> int:
    """Write a child, in which a graft replaces some genes; return its length."""
    state, graft, length = bench.state, bench.graft, length_of(parent)
    if length == 0 and kind != CREATE:
        kind = ADD_TERM
    start = stop = length
    if kind == CREATE:
        start = 0
    elif kind == DROP_TERM:
        stop = _pick_term(parent, length, state)
        start = tree_start(parent, stop)
    elif kind != ADD_TERM and (kind != CROSS or _draw(state) > _NEW_TERM_CHANCE):
        inner = kind == HOIST or (kind == CROSS and _draw(state) < _INNER_CHANCE)
        stop = _pick(parent, 0, length, inner, state)
        start = tree_start(parent, stop)
    leaf = kind != DROP_TERM and stop - start <= 1
    if start < stop and genes.code_of(parent[stop - 1]) == genes.CAPSULE:
        leaf = kind != DROP_TERM

    n_new = 0
    if kind == CREATE:  # Ramped half-and-half.
        full = _draw(state) < 0.5
        for _ in range(1 + _below(3, state)):
            n_new = _grow(_below(_DEEPEST_NEW + 1, state), full, grammar, bench, n_new)
    elif kind == CROSS and length_of(mate):
        end = _pick(mate, 0, length_of(mate), _draw(state) < _INNER_CHANCE, state)
        n_new = _append(mate, tree_start(mate, end), end, graft, 0)
    elif kind == HOIST and not leaf:
        end = _pick(parent, start, stop - 1, False, state)
        n_new = _append(parent, tree_start(parent, end), end, graft, 0)
    elif kind == ADJUST:  # A factor or an offset, for tuning to make use of.
        n_new = _append(parent, start, stop, graft, 0) + 2
        function = grammar.adjusters[_below(len(grammar.adjusters), state)]
        graft[n_new - 2] = (function == genes.MUL) + 1.5 * (_draw(state) - 0.3)
        graft[n_new - 1] = END + function
    elif kind == WRAP or (kind == RELABEL and not leaf):
        function = _random_function(grammar, state)
        end = stop - (kind == RELABEL)
        n_kept = arity_of(parent[end]) if kind == RELABEL else 1
        while n_kept > arity_of(function):
            end, n_kept = tree_start(parent, end), n_kept - 1
        n_missing = arity_of(function) - n_kept
        n_before = _below(n_missing + 1, state)
        for k in range(n_missing + 1):
            if k == n_before:
                n_new = _append(parent, start, end, graft, n_new)
            else:
                n_new = _grow(_below(2, state), False, grammar, bench, n_new)
        graft[n_new] = function
        n_new += 1
    elif kind != DROP_TERM:
        depth = 0 if kind == RELABEL else _below(_DEEPEST_NEW, state)
        n_new = _grow(depth, kind == ADD_TERM, grammar, bench, 0)

    n_genes = _append(
        graft, 0, n_new, bench.child, _append(parent, 0, start, bench.child, 0)
    )
    return _append(parent, stop, length, bench.child, n_genes)


@subroutine
def _trim(length: int, grammar: Any, bench: Any) -> int:
    """Drop random terms from the child until it is small enough, or one is left."""
    child = bench.child
    for n_terms in range(genes.count_terms(child, length), 1, -1):
        fits = genes.size_of(child, length) <= grammar.max_nodes
        if fits and n_terms <= grammar.max_terms:
            break
        stop = _pick_term(child, length, bench.state)
        length = _append(child, stop, length, child, tree_start(child, stop))
    return length


@subroutine
def _is_allowed(length: int, grammar: Any, bench: Any) -> bool:
    """Check the child's limits, and that no function or term has only constants."""
    child, depths, height = bench.child, bench.depths, 0
    if max(length, genes.size_of(child, length)) > grammar.max_nodes:
        return False
    for position in range(length):
        arity, code = arity_of(child[position]), genes.code_of(child[position])
        height -= arity
        depth = -1  # That of a constant.
        for k in range(arity):
            depth = max(depth, depths[height + k])
        if arity and depth < 0:
            return False
        depths[height] = depth + (code > 0 and code != genes.CAPSULE)
        height += 1
    for k in range(height):  # noqa: SIM110 - kernels have no generators.
        if not 0 <= depths[k] <= grammar.max_depth:
            return False
    return True


@kernel
def breed(kinds: Any, programs: Any, mates: Any, grammar: Any, bench: Any) -> None:
    """Replace each program by a child, unless every attempt breaks a limit."""
    for index in range(len(programs)):
        program = programs[index]
        for _ in range(_N_ATTEMPTS):
            length = _vary(kinds[index], program, mates[index], grammar, bench)
            length = _trim(length, grammar, bench)
            if _is_allowed(length, grammar, bench):
                for position in range(len(program)):
                    program[position] = (
                        bench.child[position] if position < length else END
                    )
                break
