"""The fix for a product that wraps: compute it in 64 bits, and keep it so until it is used.

    int start = row * pitch;          long long start = (long long)row * pitch;
    image[start + lane] = 0;          image[start + lane] = 0;

The value is followed up its expression and through local variables. There is no fix if it would
be cut to 32 bits again, or if its new type could choose another function or not compile.
"""

from __future__ import annotations

import re

from cudalint.analysis.program.callgraph import CallGraph
from cudalint.analysis.program.launch import Launch
from cudalint.diagnostics import edits, origins
from cudalint.findings import Fix
from cudalint.ir import expressions as ex
from cudalint.ir import statements as st
from cudalint.ir.describe import bare
from cudalint.ir.program import Variable
from cudalint.ir.spans import Span
from cudalint.ir.types import BOOL, UNSIGNED, IntType, Type
from cudalint.ir.walk import Node, children
from cudalint.regexes import regex
from cudalint.symbolic.terms.term import Term

_ARITHMETIC = ("+", "-", "*", "/", "%", "<<", ">>")
_END_OF_STATEMENT = regex(rb"[\s)]*;")
_NARROW_TYPE = regex(rb"(?<=[;{(\s])(unsigned\s+int|unsigned|int|u?int32_t)\s+$")


def widen_product(launch: Launch, graph: CallGraph, term: Term) -> Fix | None:
    product = origins.arithmetic_source(launch, term)
    if not isinstance(product, ex.Binary) or product.type.size_bytes != 4:
        return None
    widening = _Widening(origins.nodes_of(launch, graph))
    if not widening.carries(product):
        return None
    changes = [edits.replacing(it, "long long") for it in widening.types]
    changes += [edits.replacing(it, f"(long long){it.text}") for it in widening.operands]
    # A wider variable may choose other overloads; a wider product only changes what overflowed.
    return Fix("Multiply in 64 bits", tuple(sorted(changes)), is_safe=not widening.types)


class _Widening:
    """Collects the operands to convert and the declared types to change."""

    def __init__(self, nodes: list[Node]) -> None:
        self.operands: set[Span] = set()
        self.types: set[Span] = set()
        self._nodes = nodes
        self._parents = {child: node for node in nodes for child in children(node)}
        self._variables: set[Variable] = set()

    def carries(self, value: ex.Expr) -> bool:
        """Plan what it takes for a value to get to its use in 64 bits, if that can be done."""
        top = value
        while isinstance(parent := self._parents.get(top), ex.Expr) and _passes_on(parent, top):
            top = parent
        # Ex) in `a * b + c * d`, either product may wrap.
        if isinstance(value, ex.Binary) and not self._compute_wide(top):
            return False
        return self._takes(self._parents.get(top), top)

    def _takes(self, user: Node | None, value: ex.Expr) -> bool:
        if isinstance(user, st.If | st.Loop | st.Block | st.Case):
            return True
        if user is None or not _is_direct(user, value):
            return False
        match user:
            case st.Declare():
                return self._holds(user.variable)
            case ex.Assign(target=ex.Var() as target):
                return self._holds(target.variable) and self.carries(user)
            case ex.Binary():
                # Ex) `i < row * pitch + width` has to keep up with `i`.
                return self._compute_wide(user.left) and self._compute_wide(user.right)
            case ex.Assign():
                # Ex) `out[i] = i` stores data. A member may be an index again.
                is_data = isinstance(user.target, ex.Index | ex.Deref) and _is_variable(value)
                return is_data or not _is_narrow(user.target.type)
            case ex.Call(callee=ex.FunctionRef(function=callee)):
                # Ex) `plus(a * b, c)` deduces one type from both, unless it is converted first.
                return not callee.is_stub and _is_converted(value) and not _is_narrow(value.type)
            case ex.Cast() | st.Return():
                return not _is_narrow((user if isinstance(user, ex.Cast) else value).type)
        return isinstance(user, ex.Index | ex.Conditional)

    def _holds(self, variable: Variable) -> bool:
        if variable in self._variables or not _is_narrow(variable.type):
            return True
        self._variables.add(variable)
        declarations = (it for it in self._nodes if isinstance(it, st.Declare))
        is_local = any(it.variable is variable and _stands_alone(it) for it in declarations)
        declared = origins.written_before(variable.span, _NARROW_TYPE)
        if not is_local or declared is None or variable.type.size_bytes != 4:
            return False
        self.types.add(declared)
        uses = (it for it in self._nodes if isinstance(it, ex.Var) and it.variable is variable)
        return all(map(self.carries, uses))

    def _compute_wide(self, expr: ex.Expr) -> bool:
        """Convert the first operand of each innermost operation that may wrap."""
        if not _may_wrap(expr):
            return True
        if not all(map(self._compute_wide, _sources(expr))):
            return False
        if isinstance(expr, ex.Binary) and not any(map(_may_wrap, _sources(expr))):
            if (operator := origins.operator_of(expr)) is None:
                return False
            self.operands.add(origins.operands_of(expr, operator)[0])
        return True


def _stands_alone(declaration: st.Declare) -> bool:
    """Ex) in `int at = a * b, *next;` the type is that of `next` too."""
    file, _, end = (declaration.init or declaration.variable).span
    return _END_OF_STATEMENT.match(file.text, end) is not None


def _passes_on(parent: ex.Expr, child: ex.Expr) -> bool:
    """Say whether an integer expression is as wide as this part of it."""
    return isinstance(parent.type, IntType) and parent.type != BOOL and child in _sources(parent)


def _sources(expr: ex.Expr) -> list[ex.Expr]:
    return [it for it in _operands(expr) if _is_direct(expr, it)]


def _operands(expr: ex.Expr) -> list[ex.Expr]:
    match expr:
        case ex.Binary(op="<<" | ">>"):
            return [expr.left]
        case ex.Binary() if expr.op in _ARITHMETIC:
            return [expr.left, expr.right]
        case ex.Conditional():
            return [expr.then, expr.otherwise]
        case ex.Unary(op="-"):
            return [expr.operand]
        case ex.Cast() if not _is_narrow(expr.type) or _is_narrow(expr.operand.type):
            return [expr.operand]
    return []


def _is_direct(user: ex.Expr | st.Stmt, value: ex.Expr) -> bool:
    """Say whether no cast or brace stands before a value. Many of them leave no node.

    Ex) `(int)(a * b)` cuts the product again, and `size_t{a * b}` refuses a signed one.
    """
    others = [it.span for it in children(user) if isinstance(it, ex.Expr)]
    others += [user.variable.span] if isinstance(user, st.Declare) else []
    start = max([user.span.start, *(it.end for it in others if it.end <= value.span.start)])
    before = value.span._replace(start=start, end=value.span.start + 1).text
    has_cast = _is_narrow(value.type) and re.search(r"\w", before[:-1].removeprefix("return"))
    return not has_cast and "{" not in before


def _may_wrap(expr: ex.Expr) -> bool:
    """Ex) `(row - 1) * pitch + pitch` is right for an unsigned row of 0 only in one width."""
    if not isinstance(expr.type, IntType):
        return False
    op = expr.op if isinstance(expr, ex.Binary) and _is_narrow(expr.type) else None
    is_risky = op in ("*", "<<") or (op == "-" and expr.type == UNSIGNED)
    return is_risky or any(map(_may_wrap, _sources(expr)))


def _is_converted(expr: ex.Expr) -> bool:
    return isinstance(expr, ex.Cast) and _is_narrow(expr.operand.type)


def _is_variable(expr: ex.Expr) -> bool:
    return isinstance(bare(expr), ex.Var)


def _is_narrow(type: Type) -> bool:
    return isinstance(type, IntType) and 1 < type.bits < 64
