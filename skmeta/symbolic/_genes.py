"""Programs as flat arrays.

A program is a row of floats: its terms, each a tree in postfix order, and then ``END``
to fill the row. A gene below ``END`` is a constant, and any other is ``END`` plus a
code. Fitted models store programs, so codes never change.
"""

from typing import Any

from skmeta._utils.jit import subroutine

END = 2**20
LARGEST_CONSTANT = 1e4

# A function's code is 32 times its number of arguments, plus a serial number. Users'
# functions have the serial numbers from USER on.
CODES_PER_ARITY, USER = 32, 16
CAPSULE, SQUARE, SQRT, LOG, EXP, SIN, COS, TANH, ABS, NOT = range(32, 42)
ADD, SUB, MUL, DIV, MIN, MAX, GREATER, AND, OR = range(64, 73)
IF = 96
INPUT = 128  # The code of input k is INPUT + k.

FUNCTIONS = {
    "add": ADD, "sub": SUB, "mul": MUL, "div": DIV, "square": SQUARE, "sqrt": SQRT,
    "log": LOG, "exp": EXP, "sin": SIN, "cos": COS, "tanh": TANH, "abs": ABS,
    "min": MIN, "max": MAX, "greater": GREATER, "and": AND, "or": OR, "not": NOT,
    "if": IF,
}  # fmt: skip

# A term also needs a coefficient, a product and a sum; the intercept is one node.
NODES_PER_TERM = 3


@subroutine
def code_of(gene: float) -> int:
    """Return a gene's code, which is negative for a constant."""
    return int(gene) - END


@subroutine
def arity_of(gene: float) -> int:
    """Return the number of a gene's arguments."""
    code = int(gene) - END
    return code // CODES_PER_ARITY if 0 < code < INPUT else 0


@subroutine
def length_of(program: Any) -> int:
    """Return the number of genes in use."""
    length = 0
    while length < len(program) and program[length] != END:
        length += 1
    return length


@subroutine
def tree_start(program: Any, stop: int) -> int:
    """Return where the tree begins whose root is just before ``stop``."""
    n_missing = 1
    while n_missing:
        stop -= 1
        n_missing += arity_of(program[stop]) - 1
    return stop


@subroutine
def previous_open(program: Any, root: int) -> int:
    """Return the position before a node, past the inside of a capsule."""
    sealed = code_of(program[root]) == CAPSULE
    return (tree_start(program, root + 1) if sealed else root) - 1


@subroutine
def count_terms(program: Any, length: int) -> int:
    """Return the number of trees in a program."""
    count = 0
    for position in range(length):
        count += 1 - arity_of(program[position])
    return count


@subroutine
def size_of(program: Any, length: int) -> int:
    """Return the number of nodes of the whole formula."""
    size = 1 + NODES_PER_TERM * count_terms(program, length)
    for position in range(length):
        size += code_of(program[position]) != CAPSULE
    return size
