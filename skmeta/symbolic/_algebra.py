"""Rewriting programs as expressions of the unscaled features.

An expression is a number, or a tuple of an operation and its arguments. Factors and
offsets are moved outwards as far as they go, where they merge with one another.
"""

import math
from typing import Any, NamedTuple

from skmeta._utils.arrays import Floats
from skmeta._utils.tables import Scaling
from skmeta.symbolic._functions import OwnFunctions, own_names
from skmeta.symbolic._genes import END, FUNCTIONS, INPUT
from skmeta.symbolic._trees import Node, read_terms

Expression = Any
CONDITIONS = (">", "<", "and", "or", "not")

_NAMES = {code: name for name, code in FUNCTIONS.items()}
_LARGEST_FACTOR = 1e50  # Products of larger ones might overflow.


class _Affine(NamedTuple):
    """``factor * core + offset``. A constant has no core, and a factor of zero."""

    core: Expression
    factor: float = 1.0
    offset: float = 0.0

    @property
    def shifted(self) -> Expression:
        """The whole, divided by the factor."""
        return _sum([self.core, self.offset / self.factor])

    @property
    def whole(self) -> Expression:
        return _product(self.factor, self.shifted) if self.factor else self.offset

    @property
    def is_positive(self) -> Expression:
        if not self.factor:
            return ">", self.offset, 0.0
        if self.core[0] in CONDITIONS and self[1:] == (1, 0):
            return self.core
        return ">" if self.factor > 0 else "<", self.core, -self.offset / self.factor

    def scaled(self, factor: float, offset: float = 0.0) -> "_Affine":
        return _Affine(self.core, factor * self.factor, factor * self.offset + offset)


def expressions(
    program: Floats,
    coefs: Floats,
    scaling: Scaling,
    own: OwnFunctions,
    resolution: float = 0.0,
) -> list[Expression]:
    """Return an expression for each row of coefficients, the intercept first.

    An intercept within ``resolution`` of zero is left out.
    """
    terms = [_fold(term, scaling, own) for term in read_terms(program)]
    outputs = []
    for intercept, *weights in coefs.tolist():
        parts = [t.scaled(w) for t, w in zip(terms, weights, strict=False) if w]
        offset = math.fsum([intercept, *(part.offset for part in parts)])
        offset *= bool(abs(offset) > resolution)
        outputs.append(_sum([*(_product(p.factor, p.core) for p in parts), offset]))
    return outputs


def _sum(parts: list[Expression]) -> Expression:
    parts = [part for part in parts if part != 0] or [0.0]
    return parts[0] if len(parts) == 1 else ("add", *parts)


def _product(factor: float, core: Expression) -> Expression:
    if factor == 0:
        return 0.0
    # NumPy's Booleans cannot be added or negated until a factor makes them numbers.
    return core if factor == 1 and core[0] not in CONDITIONS else ("mul", factor, core)


def _fold(node: Node, scaling: Scaling, own: OwnFunctions) -> _Affine:
    code = int(node.gene) - END
    if code < 0:
        return _Affine(None, 0.0, node.gene)
    arguments = [_fold(child, scaling, own) for child in node.children]
    if code >= INPUT:
        column, mean, factor = (part[code - INPUT].item() for part in scaling)
        result = _Affine(("feature", column), factor, -mean * factor)
    elif code in own:
        name = own_names(own)[code]
        result = _Affine(("call", name, *(a.whole for a in arguments)))
    elif len(arguments) == 1:
        result = _unary(_NAMES[code], *arguments)
    elif len(arguments) == 2:
        result = _binary(_NAMES[code], *arguments)
    else:
        test, then, otherwise = arguments
        result = _Affine(("if", test.is_positive, then.whole, otherwise.whole))
    usual = 1 / _LARGEST_FACTOR < abs(result.factor) < _LARGEST_FACTOR
    return result if usual or not result.factor else _Affine(result.whole)


def _unary(name: str, a: _Affine) -> _Affine:
    if name == "not":
        return _Affine(("not", a.is_positive))
    if name == "square" and a.factor:
        return _Affine((name, a.shifted), a.factor**2)
    if name == "abs" and a.factor:
        return _Affine((name, a.shifted), abs(a.factor))
    if name == "sqrt" and a.factor > 0:
        return _Affine((name, a.shifted), math.sqrt(a.factor))
    if name == "log" and a.factor > 0:
        return _Affine((name, a.shifted), 1.0, math.log(a.factor))
    return _Affine((name, a.whole))


def _binary(name: str, a: _Affine, b: _Affine) -> _Affine:
    if name in ("and", "or"):
        return _Affine((name, a.is_positive, b.is_positive))
    if name == "greater":
        return _Affine(_binary("sub", a, b).is_positive)
    if name == "sub":
        return _binary("add", a, b.scaled(-1))
    if name == "div":
        if not b.factor:
            return a.scaled(1 / b.offset)
        above, factor = (a.shifted, a.factor) if a.factor else (1.0, a.offset)
        return _Affine((name, above, b.shifted), factor / b.factor)

    a, b = (a, b) if a.factor else (b, a)
    if name == "mul":
        if not b.factor:
            return a.scaled(b.offset)
        return _Affine((name, a.shifted, b.shifted), a.factor * b.factor)
    if name == "add":
        core = _sum([a.core, _product(b.factor / (a.factor or 1), b.core)])
        return _Affine(core, a.factor, a.offset + b.offset)
    if not a.factor:
        return _Affine((name, a.whole, b.whole))
    name = name if a.factor > 0 else {"min": "max", "max": "min"}[name]
    other = b.scaled(1 / a.factor, -a.offset / a.factor).whole
    return a._replace(core=(name, a.core, other))
