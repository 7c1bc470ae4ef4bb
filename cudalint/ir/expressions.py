"""Expressions.

There is no node for reading a variable: the context decides whether an expression stands for a
place or for its value. Every conversion, implicit ones too, is a `Cast`, so the operands of
arithmetic already have their common type. Parentheses, temporaries and copies by an implicit or
defaulted constructor leave no node, and assignment by an implicit operator is an `Assign`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from cudalint.ir.spans import Span
from cudalint.ir.types import Field, Type
from cudalint.records import record

if TYPE_CHECKING:
    from cudalint.ir.program import Function, Variable
    from cudalint.ir.statements import Block

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


@record
class Expr:
    type: Type
    span: Span


@record
class Const(Expr):
    """A number known to the compiler; a null pointer is 0 with a pointer type."""

    value: int | float
    from_sizeof: bool = False


@record
class Text(Expr):
    value: str


@record
class Var(Expr):
    variable: Variable


@record
class FunctionRef(Expr):
    function: Function


@record
class This(Expr):
    """The pointer `this`; in a lambda, that of the enclosing method."""


@record
class Member(Expr):
    """`base.field`. The base of `p->field` is a `Deref`."""

    base: Expr
    field: Field


@record
class Index(Expr):
    """`base[index]`, where the base is a pointer or an array that has decayed to one."""

    base: Expr
    index: Expr


@record
class Deref(Expr):
    pointer: Expr


@record
class AddressOf(Expr):
    operand: Expr


@record
class Unary(Expr):
    """`-`, `~` or `!`."""

    op: str
    operand: Expr


@record
class Binary(Expr):
    """Arithmetic, a comparison, `&&`, `||` or the comma, with `op` as C spells it."""

    op: str
    left: Expr
    right: Expr


@record
class Assign(Expr):
    """`target = value`, or with `op` "+", `target += value`. Prefix `++` is the latter."""

    op: str | None
    target: Expr
    value: Expr
    yields_old_value: bool = False  # postfix `++` and `--`


@record
class Conditional(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@record
class Cast(Expr):
    """A conversion to `type`. With `same_place`, a cast to a reference: `(float4 &)x`."""

    operand: Expr
    same_place: bool = False


@record
class Call(Expr):
    """A call, with default arguments filled in.

    `receiver` is the object of a method, operator or lambda call (a `Deref` for `p->f()`), and
    is not among `args`. A virtual call that may reach another body is an `Unknown`.
    """

    callee: Expr
    args: list[Expr]
    receiver: Expr | None = None


@record
class Construct(Expr):
    """A record made by a constructor. With None, it starts as its one argument, if it has one.

    `defaults` holds what an implicit default constructor does: the value of each field that has
    an initialiser or a constructor of its own. `destructor` is given for a copy that shares the
    pointers of its source.
    """

    constructor: Function | None
    args: list[Expr]
    defaults: list[tuple[Field, Expr]]
    destructor: Function | None = None


@record
class InitList(Expr):
    """An array or aggregate in braces: values by byte offset, and zero everywhere else."""

    items: list[tuple[int, Expr]]


@record
class Lambda(Expr):
    """A closure. Its body uses the enclosing function's own `Variable` objects.

    `copies` are the variables captured by copy; all others are captured by reference.
    `function` is None for a generic lambda, whose instantiations are named by its calls.
    """

    function: Function | None
    copies: list[Variable]


@record
class New(Expr):
    """`new element[count]`, or `new element(...)` with no count. Not placement `new`."""

    element: Type
    count: Expr | None
    init: Expr | None
    may_be_custom: bool = False  # as the project has an `operator new[]`


@record
class Delete(Expr):
    pointer: Expr


@record
class Throw(Expr):
    pass


@record
class BlockValue(Expr):
    """The GNU statement expression `({ body; result; })`."""

    body: Block
    result: Expr | None


@record
class Launch(Expr):
    """`kernel<<<grid, block, shared_bytes>>>(args)`. Grid and block have the type `dim3`.

    `args` is None when the parser lost them. `kernel_name` is the callee as written, less its
    template arguments. `stream` is None if the launch names none.
    """

    kernel: Expr
    kernel_name: str
    grid: Expr
    block: Expr
    shared_bytes: Expr
    args: list[Expr] | None
    stream: Expr | None = None


@record
class Unknown(Expr):
    """What the parser could not make out. Its `parts` are still evaluated, in order.

    With `callee`, it is a call of that undeclared or unresolved name, and the parts are its
    arguments. With `operator`, it works on or compares two parts, one of them of unknown type.
    `virtual` is the call that it stands for, where the object's class chooses the body.
    """

    parts: list[Expr]
    callee: str | None = None
    operator: str | None = None
    virtual: Call | None = None
