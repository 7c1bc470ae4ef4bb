"""Where does a kernel of floats compute in double, only because of how a constant is written?

    y = x * 0.1;          double: 0.1 is no float
    y = x * 0.5 + b;      double: two operations round otherwise than in float
    y = x * 0.5;          float: the compiler narrows one operation on values that floats hold

An *island* is a largest expression of type double. It is accidental if floats and constants go in,
and something other than a double comes out. What nvcc narrows was read off its PTX.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from cudalint.analysis.program.callgraph import CallGraph
from cudalint.ir import expressions as ex
from cudalint.ir import statements as st
from cudalint.ir.describe import bare
from cudalint.ir.program import Function
from cudalint.ir.spans import Span
from cudalint.ir.types import FLOAT, FloatType, IntType, PointerType, Type
from cudalint.ir.walk import Node, children
from cudalint.records import NamedTuple
from cudalint.symbolic.terms.arithmetic import convert

_ARITHMETIC = ("+", "-", "*", "/")
_DOUBLE_LITERAL = re.compile(r"(?<![\w.])(\d*\.\d*(e[-+]?\d+)?|\d+e[-+]?\d+)(?![\w.])", re.I)
_OPENS_A_CAST = re.compile(rb"(\)|>|\bdouble)\s*[({]$")
_NEARBY_BYTES = 40


class Island(NamedTuple):
    """`culprit` is the constant that makes it double, or else the call that does."""

    span: Span
    function: Function
    culprit: ex.Expr
    operations: int


class _Part(NamedTuple):
    """`fits` says that a float holds all that goes in; `narrows` that all is plain arithmetic."""

    operations: int = 0
    culprit: ex.Expr | None = None
    has_float: bool = False
    is_constant: bool = False
    fits: bool = True
    narrows: bool = True


def islands(kernel: Function, graph: CallGraph) -> Iterator[Island]:
    """A kernel that is given doubles means to use them."""
    if kernel.is_uninstantiated or any(_holds_doubles(it.type) for it in kernel.params):
        return
    pending, seen = [kernel], {kernel}
    while pending:
        function = pending.pop(0)
        callees = graph.outline(function).callees
        for node in _live(function.body) if function.body else ():
            yield from _island_at(node, function)
            callee = node.function if isinstance(node, ex.FunctionRef | ex.Lambda) else None
            if callee and callee in callees and callee not in seen:
                seen.add(callee)
                pending.append(callee)


def _holds_doubles(type: Type) -> bool:
    return isinstance(type, PointerType) and _is_double(type.target)


def _is_double(type: Type) -> bool:
    return isinstance(type, FloatType) and type.size_bytes == 8


def _live(node: Node) -> Iterator[Node]:
    """Yield the nodes in the order of the source, but for branches that a constant rules out."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        inner: list[Node] = children(node)
        if isinstance(node, st.If | ex.Conditional) and isinstance(node.condition, ex.Const):
            inner = [it for it in [node.then if node.condition.value else node.otherwise] if it]
        pending += inner[::-1]


def _island_at(node: Node, function: Function) -> Iterator[Island]:
    """Look at a node through which a double leaves an expression."""
    match node:
        case ex.Cast(type=IntType() | FloatType(), operand=operand) if not _is_double(node.type):
            part = _part(operand) if _is_double(operand.type) else None
            to_float, span = isinstance(node.type, FloatType), operand.span
        case ex.Assign(op=str(op), target=target, value=value) if _is_double(value.type):
            is_float = isinstance(target.type, FloatType) and not _is_double(target.type)
            part = _joined(op, _Part(has_float=True), value) if is_float else None
            to_float, span = True, node.span
        case ex.Binary(op=op, left=left, right=right) if op in ex.COMPARISONS:
            first = _part(left) if _is_double(left.type) else None
            part = first and _joined(op, first, right)
            part = part if part and part.has_float else None
            to_float, span = True, node.span
        case _:
            return
    # Ex) `ceil(n / 2.0)` may need all 32 bits of `n`.
    if part is None or part.culprit is None or not (part.has_float or to_float):
        return
    if part.operations > (1 if part.fits and part.narrows and to_float else 0):
        yield Island(span, function, part.culprit, part.operations)


def _part(expr: ex.Expr) -> _Part | None:
    """Return None if a double is meant: a variable, a cast, or a function of the user's."""
    match expr:
        case ex.Const(value=value):
            fits = convert(value, FLOAT) == value
            # Ex) the 2 in `x * 0.1 * 2` has become a double, but is not to blame.
            is_culprit = not fits or _DOUBLE_LITERAL.search(expr.span.text)
            return _Part(0, expr if is_culprit else None, is_constant=True, fits=fits)
        case ex.Cast(operand=operand) if not _is_written(expr):
            return _converted(operand)
        case ex.Unary(op="-", operand=operand):
            return _part(operand)
        case ex.Binary(op=op, left=left, right=right) if op in _ARITHMETIC:
            if op == "*" and _is_neutral(op, left):
                left, right = right, left
            first = _part(left)
            return first and _joined(op, first, right)
        case ex.Conditional(then=then, otherwise=otherwise):
            # The compiler may narrow each side by itself, so only the busier counts.
            sides = [_part(then), _part(otherwise)]
            known = [it for it in sides if it]
            return max(known, key=lambda it: it.operations) if len(known) == 2 else None
        case ex.Call(args=args, receiver=None) if _is_mathematics(expr):
            parts = [part for arg in args if (part := _converted(arg))]
            if len(parts) == len(args):
                whole = _together(parts)
                culprit = expr if any(map(_is_integer, args)) else None
                return whole._replace(culprit=whole.culprit or culprit, narrows=False)
    return None


def _converted(operand: ex.Expr) -> _Part | None:
    if _is_double(operand.type):
        return _part(operand)
    is_float = isinstance(operand.type, FloatType)
    is_number = is_float or isinstance(operand.type, IntType)
    fits = is_float or (operand.type.size_bytes or 4) < 4
    return _Part(has_float=is_float, fits=fits) if is_number else None


def _is_written(cast: ex.Cast) -> bool:
    """The tree has the same node for `(double)x` as for a conversion that nobody wrote."""
    file, start, end = cast.operand.span
    before = file.text[max(start - _NEARBY_BYTES, 0) : start].rstrip()
    is_closed = file.text[end : end + _NEARBY_BYTES].lstrip().startswith((b")", b"}"))
    is_wrapped = is_closed and _OPENS_A_CAST.search(before) is not None
    return cast.span != cast.operand.span or before.endswith(b")") or is_wrapped


def _is_mathematics(call: ex.Call) -> bool:
    callee = bare(call.callee)
    if not isinstance(callee, ex.FunctionRef) or not callee.function.is_stub or not call.args:
        return False
    is_explicit = callee.function.name.startswith("__")  # Ex) `__dadd_rn`
    return not is_explicit and any(_is_double(arg.type) for arg in call.args)


def _is_integer(argument: ex.Expr) -> bool:
    is_literal = argument.span.text.lstrip("-+ ").isdigit()
    return is_literal or isinstance(bare(argument).type, IntType)


def _joined(op: str, left: _Part, right: ex.Expr) -> _Part | None:
    second = _part(right)
    if second is None:
        return None
    if _is_neutral(op, right):
        return left._replace(culprit=left.culprit or second.culprit)
    return _together([left, second])


def _is_neutral(op: str, operand: ex.Expr) -> bool:
    if not isinstance(operand, ex.Const):
        return False
    return abs(operand.value) == 1 if op in ("*", "/") else op == "-" and operand.value == 0


def _together(parts: list[_Part]) -> _Part:
    culprit = next((it.culprit for it in parts if it.culprit), None)
    if all(it.is_constant for it in parts):
        return _Part(0, culprit, is_constant=True, fits=False)
    return _Part(
        sum(it.operations for it in parts) + 1,
        culprit,
        has_float=any(it.has_float for it in parts),
        fits=all(it.fits for it in parts),
        narrows=all(it.narrows for it in parts),
    )
