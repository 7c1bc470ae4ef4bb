"""Statements. An expression stands for itself where a statement is due."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cudalint.ir.expressions import Expr, Member
from cudalint.ir.spans import Span
from cudalint.records import record

if TYPE_CHECKING:
    from cudalint.ir.program import Variable

UNROLL_FULLY = 0


@record
class Stmt:
    span: Span


@record
class Block(Stmt):
    """A scope. It also holds the declarations that C++ allows in the head of `for` or `if`."""

    body: list[Stmt | Expr]


@record
class Declare(Stmt):
    """A variable in a function. `length` is the product of an array's run-time extents."""

    variable: Variable
    init: Expr | None
    length: Expr | None = None


@record
class If(Stmt):
    """`complains_if` is the outcome that leads to a message, from which there may be no return."""

    condition: Expr
    then: Stmt | Expr
    otherwise: Stmt | Expr | None
    complains_if: bool | None = None


@record
class Loop(Stmt):
    """`for`, `while`, `do` and range-`for`.

    `unroll` is the count in `#pragma unroll`, `UNROLL_FULLY` without one, None without a pragma.
    """

    condition: Expr | None
    body: Stmt | Expr
    step: Expr | None
    tests_first: bool = True
    unroll: int | None = None


@record
class Case:
    """The statements from one label to the next, into which they fall. `default` has no value.

    `last` is the end of a range, as in `case 1 ... 16`. It `complains` as a branch of `If` may.
    """

    value: Expr | None
    body: list[Stmt | Expr]
    last: Expr | None = None
    complains: bool = False


@record
class Switch(Stmt):
    value: Expr
    cases: list[Case]


@record
class Break(Stmt):
    pass


@record
class Continue(Stmt):
    pass


@record
class Return(Stmt):
    value: Expr | None


@record
class Goto(Stmt):
    label: str


@record
class Label(Stmt):
    name: str


@record
class Asm(Stmt):
    """Inline PTX. Without `outputs` told apart, every operand is among them."""

    text: str
    outputs: list[Expr]
    inputs: list[Expr]


@record
class Lost(Stmt):
    """Source that the parser dropped or a repair blanked, with the variables that it names."""

    variables: list[Variable]
    members: Sequence[Member] = ()  # those of `this`
