"""Wrap, on the host: does a 32-bit product overflow on the way to the size of a buffer?

    int count = atoms * steps / interval;
    cudaMalloc(&history, count * sizeof(float));

With 50,000 atoms and 43,750 steps the product wraps, though the buffer would be small enough.
No launch need be in sight.
"""

from __future__ import annotations

from collections.abc import Iterator

from cudalint.analysis.faults.wrap import narrow_parts
from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import events_of, inputs_of, may_be_refused
from cudalint.analysis.program.target import Target
from cudalint.analysis.reaching import level_of_a_wrap
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.verdicts import Level, Outcome, Verdict
from cudalint.ir.spans import Span
from cudalint.ir.types import IntType
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Allocation, Event, LaunchEvent, Trace, Transfer
from cudalint.symbolic.solve.query import Query
from cudalint.symbolic.terms.arithmetic import convert, limits
from cudalint.symbolic.terms.build import compare
from cudalint.symbolic.terms.conditions import necessary
from cudalint.symbolic.terms.linear import unwrapper
from cudalint.symbolic.terms.term import (
    CHOSEN,
    TARGET,
    UNKNOWABLE,
    WRAPPED,
    Term,
    constant,
    subterms,
)

_MOST_PRODUCTS = 8  # that are asked about, for one run of host code


class WrappedSize(NamedTuple):
    """`span` is the product, if it is written in the user's code."""

    allocation: Allocation
    span: Span
    exact: int
    wrapped: int
    verdict: Verdict


class WrappedConstant(NamedTuple):
    event: Event
    size: int
    level: Verdict | Outcome


def wrapped_constants(target: Target, trace: Trace) -> Iterator[WrappedConstant]:
    """One wrapped constant tends to reach several calls, so a buffer's size speaks for the rest."""
    said: set[Level] = set()
    for event in trace.events:
        grid = event.grid if isinstance(event, LaunchEvent) else ()
        for size in (event.size,) if isinstance(event, Allocation | Transfer) else grid:
            value = target.inquiry().base.integer(size) if size.traits & WRAPPED else None
            level = None if value is None else level_of_a_wrap(target, trace, event)
            if value is not None and level and all(level.level > it for it in said):
                yield WrappedConstant(event, value, level)
                said.update(() if isinstance(event, LaunchEvent) else [level.level])


def wrapped_sizes(target: Target) -> Iterator[WrappedSize]:
    for trace in target.file.host_traces:
        first_uses: dict[Term, Allocation] = {}
        for allocation in events_of(trace, Allocation):
            for term in narrow_parts(allocation.size):
                if inputs_of([term]) and not allocation.size.traits & UNKNOWABLE:
                    first_uses.setdefault(term, allocation)
        for term, allocation in [*first_uses.items()][:_MOST_PRODUCTS]:
            if found := _ask(target, trace, term, allocation):
                yield found


def _ask(target: Target, trace: Trace, term: Term, allocation: Allocation) -> WrappedSize | None:
    if may_be_refused(allocation, term):
        return None
    assert isinstance(term.type, IntType)
    widen, inquiry = unwrapper(CHOSEN | TARGET), target.inquiry(trace)
    exact = widen(term)
    wraps = compare("<", constant(limits(term.type)[1]), exact)
    fits = compare("<=", widen(allocation.size), constant(target.gpu.memory_bytes or 2**40))
    query = Query((wraps, fits), necessary(allocation.at.path), shown=(exact,))
    with inquiry.asking("wrap"):
        verdict = grade(inquiry, Suspicion(query, [term], signs=Sign.WRAPS))
    if verdict is None:
        return None
    value = verdict.scenario.integer(exact) or 0
    written = (trace.origins[it].span for it in subterms([term]) if it in trace.origins)
    span = next(written, allocation.at.span)
    return WrappedSize(allocation, span, value, int(convert(value, term.type) or 0), verdict)
