"""Where a term, a guard or an operator is written."""

from __future__ import annotations

import re

from cudalint.analysis.program.callgraph import CallGraph
from cudalint.analysis.program.launch import Launch
from cudalint.analysis.threads.guards import Guard, division_in
from cudalint.ir import expressions as ex
from cudalint.ir import statements as st
from cudalint.ir.describe import bare, describe
from cudalint.ir.spans import Span
from cudalint.ir.walk import Node, walk
from cudalint.symbolic.evaluate.events import Summary, Trace
from cudalint.symbolic.terms.term import DIVIDED, Term, subterms

_LOOK_BACK_BYTES = 40


def written_before(span: Span, pattern: re.Pattern[bytes]) -> Span | None:
    """Return the first group of a pattern that ends where the span starts."""
    match = pattern.search(span.file.text, max(0, span.start - _LOOK_BACK_BYTES), span.start)
    return match and Span(span.file, *match.span(1))


def operator_of(expr: ex.Expr | None) -> Span | None:
    """Return where a binary operator is written, if it is written out between its operands."""
    if not isinstance(expr, ex.Binary) or expr.left.span.end > expr.right.span.start:
        return None
    file, start = expr.span.file, expr.left.span.end
    between = file.text[start : expr.right.span.start]
    if between.strip(b"() \t\r\n") != expr.op.encode():
        return None
    start += between.index(expr.op.encode())
    return Span(file, start, start + len(expr.op))


def operands_of(expr: ex.Binary, operator: Span) -> tuple[Span, Span]:
    """Return the two sides as written, parentheses included."""
    file, start, end = expr.span
    left, right = file.text[start : operator.start], file.text[operator.end : end]
    return Span(file, start, start + len(left.rstrip())), Span(file, end - len(right.lstrip()), end)


def guard_source(trace: Trace | None, guard: Guard) -> ex.Expr | None:
    """Return the comparison as written, which for an early return is the guard's opposite."""
    origins = trace.origins if trace else {}
    opposite = guard.condition.negation
    return origins.get(guard.condition) or (origins.get(opposite) if opposite else None)


def is_early_exit(trace: Trace | None, guard: Guard) -> bool:
    """Say whether the guard is written as its opposite, as in `if (i >= n) return;`."""
    test = guard_source(trace, guard)
    return trace is not None and test is not trace.origins.get(guard.condition)


def division_source(launch: Launch, sizes: list[Term]) -> ex.Expr | None:
    """Return the division that one of a launch's dimensions comes from."""
    origins = launch.host.origins
    for size in sizes:
        if (division := division_in(size)) and division.term in origins:
            # In `(n / 4 + 255) / 256` it is the inner division that rounds down.
            inner = [each for each in subterms([division.extent]) if each.op == "/"]
            if division.rounding == "down":
                return origins[division.term]
            return origins.get(inner[0]) if len(inner) == 1 else None
        if size.value is not None and size.traits & DIVIDED:
            same = [
                expr
                for term, expr in origins.items()
                if term.value == size.value and term.traits & DIVIDED
            ]
            divisions = [each for each in same if isinstance(each, ex.Binary) and each.op == "/"]
            if len(divisions) == 1 and not _looks_rounded_up(divisions[0]):
                return divisions[0]
    return None


def _looks_rounded_up(division: ex.Binary) -> bool:
    """Constants leave no trace of how they came about, so a sum in the numerator has to do."""
    numerator = bare(division.left)
    return isinstance(numerator, ex.Binary) and numerator.op in ("+", "-")


def arithmetic_source(launch: Launch, term: Term) -> ex.Expr | None:
    """Return the narrowing or the product in the kernel that a term comes from."""
    origins = launch.trace.origins if launch.trace else {}
    parts = [
        each for each in subterms([term]) if each.op in ("cast", "*", "<<") and each in origins
    ]
    return origins[min(parts, key=lambda each: -each.depth)] if parts else None


def nodes_of(launch: Launch, graph: CallGraph) -> list[Node]:
    functions = graph.reachable([launch.kernel] if launch.kernel else [])
    return [node for each in functions if each.body for node in walk(each.body)]


def loop_around(launch: Launch, graph: CallGraph, span: Span) -> Span | None:
    loops = [it.span for it in nodes_of(launch, graph) if isinstance(it, st.Loop)]
    return max((it for it in loops if it.holds(span)), key=lambda it: it.start, default=None)


def steps_of(launch: Launch, graph: CallGraph, loop: Summary) -> list[Span]:
    """Return the assignments by which a loop advances."""
    names = [each.name for each in loop.inductions]
    loops = [
        each
        for each in nodes_of(launch, graph)
        if isinstance(each, st.Loop) and each.span == loop.span
    ]
    assignments = [node for each in loops for node in walk(each) if isinstance(node, ex.Assign)]
    return [each.span for each in assignments if describe(each.target) in names]
