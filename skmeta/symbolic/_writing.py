"""Expressions as Python text, and as SymPy's objects."""

import functools
import math
from collections.abc import Sequence
from typing import Any

from skmeta._utils.extras import needing_extra
from skmeta.symbolic._algebra import CONDITIONS, Expression

# How tightly each operation binds in Python. Calls, names and numbers bind tightest.
_BINDING = {
    "if": 0, "or": 1, "and": 2, "not": 3, ">": 4, "<": 4, "add": 5, "mul": 6, "div": 6,
    "square": 7,
}  # fmt: skip
_TIGHTEST = 8
_SIGNS = {"mul": "*", "div": "/"}


def as_text(expression: Expression, names: Sequence[str], digits: int) -> str:
    """Write an expression, with no more brackets than it needs."""

    def write(part: Expression, least_binding: int = 0) -> str:
        if isinstance(part, float):
            return f"{part + 0.0:.{digits}g}"
        operation, *arguments = part
        binding = _BINDING.get(operation, _TIGHTEST)
        text = write_bare(operation, arguments, binding)
        return f"({text})" if binding < least_binding else text

    def write_bare(operation: str, arguments: list[Any], binding: int) -> str:
        if operation == "feature":
            return names[arguments[0]]
        if binding == _TIGHTEST:
            name = arguments.pop(0) if operation == "call" else operation
            return f"{name}({', '.join(map(write, arguments))})"
        if operation == "if":
            test, then, otherwise = (write(part, 1) for part in arguments)
            return f"{then} if {test} else {otherwise}"
        if operation == "not":
            return f"not {write(arguments[0], _TIGHTEST)}"
        if operation == "square":
            return f"{write(arguments[0], _TIGHTEST)}**2"
        # Python would chain comparisons, and divide only by a product's first factor.
        first = write(arguments[0], binding + (operation in "<>"))
        rest = [
            write(a, binding + (operation in ("div", "<", ">"))) for a in arguments[1:]
        ]
        if operation == "add":
            return first + "".join(
                f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in rest
            )
        if (
            operation == "mul"
            and first in ("1", "-1")
            and arguments[1][0] not in CONDITIONS
        ):
            return first[:-1] + rest[0]
        if operation == "mul" and rest[0].startswith("1 / "):
            return first + rest[0][1:]
        return f"{first} {_SIGNS.get(operation, operation)} {rest[0]}"

    return write(expression)


def as_sympy(expression: Expression, names: Sequence[str]) -> Any:
    """Build an expression from SymPy's classes; no text is parsed."""
    with needing_extra("sympy", "to_sympy needs SymPy"):
        import sympy

    def exp(power: Any) -> Any:
        # SymPy's exp would take from 0.4 * year - 800 a factor that underflows.
        is_far = abs(power.as_coeff_Add()[0]) > 30
        return sympy.Float(math.e) ** power if is_far else sympy.exp(power)

    makers = {
        "exp": exp,
        "add": sympy.Add,
        "mul": lambda *factors: math.prod(factors),
        "div": lambda above, below: above / below,
        "square": lambda base: base**2,
        "abs": sympy.Abs,
        "min": sympy.Min,
        "max": sympy.Max,
    }

    def condition(part: Expression) -> Any:
        operation, *arguments = part
        if operation in "<>":
            left, right = (number(argument, compared=True) for argument in arguments)
            return sympy.Rel(left, right, operation)
        return getattr(sympy, operation.title())(*map(condition, arguments))

    def indicator(part: Expression) -> Any:
        operation, *arguments = part
        if operation in "<>":
            left, right = (number(argument, compared=True) for argument in arguments)
            return sympy.Heaviside(
                left - right if operation == ">" else right - left, 0
            )
        values = list(map(indicator, arguments))
        if operation == "not":
            return 1 - values[0]
        return sympy.Mul(*values) if operation == "and" else sympy.Max(*values)

    def number(part: Expression, *, compared: bool = False) -> Any:
        if isinstance(part, float):
            return sympy.Integer(part) if part in (-1, 0, 1) else sympy.Float(part)
        operation, *arguments = part
        convert = functools.partial(number, compared=compared)
        if operation == "feature":
            return sympy.Symbol(names[arguments[0]], real=True)
        if operation == "call":
            return sympy.Function(arguments[0], real=True)(*map(convert, arguments[1:]))
        if operation == "if" or operation in CONDITIONS:
            test, *branches = arguments if operation == "if" else (part, 1.0, 0.0)
            then, otherwise = map(convert, branches)
            # SymPy would multiply out the cases, and trip over impossible ones.
            if compared:
                return otherwise + indicator(test) * (then - otherwise)
            return sympy.Piecewise((then, condition(test)), (otherwise, True))
        maker = makers.get(operation) or getattr(sympy, operation)
        return maker(*map(convert, arguments))

    return number(expression)
