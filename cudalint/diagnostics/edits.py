"""The fixes that are one obvious edit. None is offered where the text comes from a macro."""

from __future__ import annotations

import re

from cudalint.analysis.program.callgraph import CallGraph
from cudalint.analysis.program.launch import Launch
from cudalint.analysis.threads.guards import Guard
from cudalint.diagnostics.context import locate
from cudalint.diagnostics.origins import (
    guard_source,
    is_early_exit,
    nodes_of,
    operands_of,
    operator_of,
    written_before,
)
from cudalint.findings import Edit, Fix
from cudalint.ir import expressions as ex
from cudalint.ir import statements as st
from cudalint.ir.describe import bare
from cudalint.ir.program import Variable
from cudalint.ir.spans import Span
from cudalint.ir.types import IntType
from cudalint.ir.walk import Node, walk
from cudalint.regexes import regex
from cudalint.symbolic.evaluate.events import Trace

_SIMPLE = regex(r"[\w.:]+(->[\w.]+)*|\([^()]*\)")
_OPENING = regex(rb"([({])\s*$")
_GROUPING = regex(rb"(?<![\w)])(\()\s*$")  # a parenthesis that opens no call
_NEXT_ARGUMENT = regex(rb"\s*\)\s*,")
_JUMPS = (st.Break, st.Continue, st.Return)
_STRICTER_GUARD = {"<=": "<", ">=": ">"}
_STRICTER_EXIT = {"<": "<=", ">": ">="}


def replacing(span: Span, text: str) -> Edit:
    return Edit(locate(span), text)


def _grouped(text: str) -> str:
    return text if _SIMPLE.fullmatch(text) else f"({text})"


def if_to_while(launch: Launch, graph: CallGraph, guard: Guard, step: Span) -> Fix | None:
    test, nodes = guard_source(launch.trace, guard), nodes_of(launch, graph)
    for node in nodes:
        if isinstance(node, st.If) and bare(node.condition) is test and node.otherwise is None:
            body = node.then.body if isinstance(node.then, st.Block) else []
            head = node.span._replace(end=node.condition.span.start).text
            # Ex) `if (int i = first(); i < n)` has no counterpart with `while`.
            if not body or body[-1].span != step or not re.fullmatch(r"if[\s(]+", head):
                continue
            has_jumps = any(isinstance(it, _JUMPS) for it in walk(node))
            if not has_jumps and not _lags(node, body[-1], nodes):
                keyword = node.span._replace(end=node.span.start + 2)
                return Fix("Change `if` to `while`", (replacing(keyword, "while"),), is_safe=False)
    return None


def _lags(branch: st.If, step: Node, nodes: list[Node]) -> bool:
    """Ex) after `float *own = v + i;` before the `if`, each round would use the same element."""
    stepped = _variables(step.target) if isinstance(step, ex.Assign) else set()
    inside, used = set(walk(branch)), _variables(branch)
    return any(
        isinstance(it, st.Declare)
        and it.init
        and it.variable in used
        and stepped & _variables(it.init)
        for it in nodes
        if it not in inside
    )


def _variables(node: Node) -> set[Variable]:
    return {it.variable for it in walk(node) if isinstance(it, ex.Var)}


def round_up(division: ex.Expr | None) -> Fix | None:
    operator = operator_of(division)
    if not isinstance(division, ex.Binary) or division.op != "/" or operator is None:
        return None
    if not isinstance(division.type, IntType):
        return None
    # Ex) `(n - 1) / 256` lacks its `+ 1`, and rounding it up still loses an element.
    numerator = bare(division.left)
    if (
        isinstance(numerator, ex.Binary)
        and numerator.op == "-"
        and numerator.right.span.text == "1"
    ):
        return None
    left, right = operands_of(division, operator)
    edit = replacing(left, f"({left.text} + {right.text} - 1)")
    return Fix("Round the division up", (edit,), is_safe=False)


def exclude_bound(comparison: ex.Expr | None, guard: Guard, trace: Trace | None) -> Fix | None:
    operator = operator_of(comparison)
    if operator is None or trace is None:
        return None
    changes = _STRICTER_EXIT if is_early_exit(trace, guard) else _STRICTER_GUARD
    # Ex) `i < n + 1` admits its bound too, and has no `=` to lose.
    if (text := changes.get(operator.text)) is None:
        return None
    return Fix(f"Change `{operator.text}` to `{text}`", (replacing(operator, text),), is_safe=False)


def scale_by_sizeof(call: ex.Expr | None, size_index: int, element_bytes: int) -> Fix | None:
    if not isinstance(call, ex.Call) or len(call.args) <= size_index:
        return None
    size = call.args[size_index].span
    pointers = [bare(arg) for arg in call.args[:size_index]]
    pointers = [
        each.operand if isinstance(each, ex.AddressOf) and size_index == 1 else each
        for each in pointers
    ]
    names = [
        each.span.text
        for each in pointers
        if isinstance(each, ex.Var | ex.Member) and _element_bytes(each) == element_bytes
    ]
    if (
        not names
        or not _SIMPLE.fullmatch(names[0])
        or not call.span.start < size.start < size.end < call.span.end
    ):
        return None
    edit = replacing(size, f"{_grouped(size.text)} * sizeof(*{names[0]})")
    return Fix("Multiply by the size of an element", (edit,), is_safe=False)


def _element_bytes(pointer: ex.Expr) -> int | None:
    element = getattr(pointer.type, "target", None) or getattr(pointer.type, "element", None)
    return None if element is None else element.size_bytes


def construct_dim3(comma: Span) -> Fix | None:
    parenthesis = written_before(comma, _GROUPING)
    if parenthesis is None or not 1 <= comma.text.count(",") <= 2:
        return None
    # Ex) in `dim3((16, 16), 2)`, the comma gives a number.
    if written_before(parenthesis, _OPENING) and _NEXT_ARGUMENT.match(comma.file.text, comma.end):
        return None
    return Fix("Construct a `dim3`", (replacing(parenthesis, "dim3("),), is_safe=False)
