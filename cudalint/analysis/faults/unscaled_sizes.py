"""Allocations and copies whose size counts elements, where bytes are due."""

from __future__ import annotations

from collections.abc import Iterator

from cudalint.analysis.causes import OverrunCause, overruns_by
from cudalint.analysis.extents import guarded_indices
from cudalint.analysis.grading import Sign, Suspicion, Verdict, grade
from cudalint.analysis.program.launch import events_of, inputs_of
from cudalint.analysis.program.target import Target
from cudalint.ir.spans import Span
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Allocation, Event, Trace, Transfer
from cudalint.symbolic.evaluate.memory import has_made_up_size
from cudalint.symbolic.evaluate.values import Region
from cudalint.symbolic.solve.query import Impossible, Query
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import necessary
from cudalint.symbolic.terms.term import SIZEOF, UNKNOWABLE, ZERO, Term, constant


class Unscaled(NamedTuple):
    """`evidence` is where the same number counts elements, and `role` says how."""

    event: Allocation | Transfer
    element_bytes: int
    elements: int
    verdict: Verdict
    evidence: Span
    role: str


def unscaled_sizes(target: Target) -> Iterator[Unscaled]:
    for trace in target.file.host_traces:
        for event in trace.events:
            if isinstance(event, Allocation | Transfer) and (found := _ask(target, trace, event)):
                yield found


def _ask(target: Target, trace: Trace, event: Allocation | Transfer) -> Unscaled | None:
    if event.size.traits & (SIZEOF | UNKNOWABLE):
        return None
    element_bytes = _element_bytes(trace, event)
    counts = list(_counts(target, trace, event)) if element_bytes > 1 else []
    if not counts or _is_scaled(event.size, element_bytes, [count for count, _, _ in counts]):
        return None
    if _is_one_of_several(trace, event):
        return None
    for count, evidence, role in counts:
        if verdict := _always_equal(target, event, event.size, count):
            size = verdict.scenario.integer(event.size) or 0
            return Unscaled(event, element_bytes, size, verdict, evidence, role)
    return None


def _is_scaled(size: Term, element_bytes: int, counts: list[Term]) -> bool:
    """Ex) chunks of 64 and 256 KiB: one has as many bytes as the other has floats, by chance."""
    return any(count.integer and count.integer * element_bytes == size.integer for count in counts)


def _is_one_of_several(trace: Trace, event: Allocation | Transfer) -> bool:
    """Ex) a loop copies ever larger chunks of one buffer, and one size fits by chance."""
    own = (it for it in events_of(trace, Transfer) if it.call is event.call)
    alike = {it.size for it in own if not {*_regions(it)}.isdisjoint(_regions(event))}
    return len(alike) > 2


def _counts(
    target: Target, trace: Trace, event: Allocation | Transfer
) -> Iterator[tuple[Term, Span, str]]:
    """Yield the numbers of elements that the buffers of an allocation or copy are known to have."""
    element = constant(_element_bytes(trace, event))
    regions = _regions(event)
    for region in regions if isinstance(event, Transfer) else ():
        if has_made_up_size(region.type):  # Ex) `T host[64]`, in a template that nothing uses
            continue
        if region.size and region.span and (region.variable or region.size.traits & SIZEOF):
            yield (
                build.binary("/", element.type, region.size, element),
                region.span,
                "has room for that many elements",
            )
    for copy in events_of(trace, Transfer) if isinstance(event, Allocation) else ():
        if copy.size.traits & SIZEOF and regions[0] in _regions(copy):
            yield (
                build.binary("/", element.type, copy.size, element),
                copy.at.span,
                "copies that many elements",
            )
    for view in target.views():
        if view.launch.host is not trace or view.launch.buffers.keys().isdisjoint(regions):
            continue
        for guard, accesses in guarded_indices(view.launch):
            for access in accesses:
                if access.region in regions and access.size_bytes == element.value:
                    yield guard.bound, access.at.span, "goes over that many elements"
        for overrun, _, _, allocation in overruns_by(view, OverrunCause.UNSCALED):
            if allocation is event:
                yield event.size, overrun.access.at.span, "goes over that many elements"


def _element_bytes(trace: Trace, event: Allocation | Transfer) -> int:
    """Ex) a copy through `void *` has the elements that its buffer was allocated with."""
    if event.element_bytes:
        return event.element_bytes
    own = [each for each in events_of(trace, Allocation) if each.region in _regions(event)]
    return next((each.element_bytes for each in own if each.element_bytes), 1)


def _regions(event: Allocation | Transfer) -> list[Region]:
    if isinstance(event, Allocation):
        return [event.region]
    return [end.region for end in (event.target, event.source) if end and end.offset.value == 0]


def _always_equal(target: Target, event: Event, size: Term, count: Term) -> Verdict | None:
    if inputs_of([size]) != inputs_of([count]) or count.traits & UNKNOWABLE:
        return None
    inquiry, given = target.inquiry(), (*necessary(event.at.path), build.compare("<", ZERO, size))
    with inquiry.asking("bounds"):
        differs = Query((build.compare("!=", size, count),), given)
        if not isinstance(inquiry.find(differs), Impossible):
            return None
        return grade(inquiry, Suspicion(Query((), given, shown=(size,)), [size], signs=Sign.MEANT))
