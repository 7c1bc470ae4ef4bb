"""Statements. An expression stands for itself where a statement is due."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from cudalint.ir.expressions import Expr
from cudalint.ir.spans import Span

if TYPE_CHECKING:
    from cudalint.ir.program import Variable

UNROLL_FULLY = 0


@dataclass(eq=False, slots=True)
class Stmt:
    span: Span


@dataclass(eq=False, slots=True)
class Block(Stmt):
    """A scope. It also holds the declarations that C++ allows in the head of `for` or `if`."""

    body: list[Stmt | Expr]


@dataclass(eq=False, slots=True)
class Declare(Stmt):
    """A variable in a function. `length` is the element count of a variable-length array."""

    variable: Variable
    init: Expr | None
    length: Expr | None = None


@dataclass(eq=False, slots=True)
class If(Stmt):
    condition: Expr
    then: Stmt | Expr
    otherwise: Stmt | Expr | None


@dataclass(eq=False, slots=True)
class Loop(Stmt):
    """`for`, `while`, `do` and range-`for`.

    `unroll` is the count in `#pragma unroll`, `UNROLL_FULLY` without one, None without a pragma.
    """

    condition: Expr | None
    body: Stmt | Expr
    step: Expr | None
    tests_first: bool = True
    unroll: int | None = None


@dataclass(eq=False, slots=True)
class Case:
    """The statements from one label to the next, into which they fall. `default` has no value."""

    value: Expr | None
    body: list[Stmt | Expr]


@dataclass(eq=False, slots=True)
class Switch(Stmt):
    value: Expr
    cases: list[Case]


@dataclass(eq=False, slots=True)
class Break(Stmt):
    pass


@dataclass(eq=False, slots=True)
class Continue(Stmt):
    pass


@dataclass(eq=False, slots=True)
class Return(Stmt):
    value: Expr | None


@dataclass(eq=False, slots=True)
class Goto(Stmt):
    label: str


@dataclass(eq=False, slots=True)
class Label(Stmt):
    name: str


@dataclass(eq=False, slots=True)
class Asm(Stmt):
    """Inline PTX. Without `outputs` told apart, every operand is among them."""

    text: str
    outputs: list[Expr]
    inputs: list[Expr]


@dataclass(eq=False, slots=True)
class Lost(Stmt):
    """Source that the parser dropped or a repair blanked, with the variables that it names."""

    variables: list[Variable]
