"""Does a 2-D copy agree with its rows, and with the kernels that work on them?

cudaMemcpy2D(host, width * 4, rows, pitch, width, height, ...);      the width is in elements
rows[y * width + x] = 0;                                             and this ignores `pitch`
"""

from __future__ import annotations

from collections.abc import Iterator

from cudalint.analysis.faults.unscaled_sizes import always_equal
from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import events_of
from cudalint.analysis.program.target import Target
from cudalint.analysis.program.view import View, question
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.verdicts import Verdict
from cudalint.ir.describe import describe
from cudalint.ir.expressions import Call
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Access, Allocation, Trace
from cudalint.symbolic.evaluate.host_calls import HostCall
from cudalint.symbolic.evaluate.values import Pointer, Region, as_number
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import given_suitable_data, necessary
from cudalint.symbolic.terms.linear import products, steps
from cudalint.symbolic.terms.term import (
    DIVIDED,
    ONE,
    SIZEOF,
    THREAD,
    UNKNOWABLE,
    Term,
    constant,
    divisions,
)


class Side(NamedTuple):
    """One end of a copy. Its pitch and its width count bytes."""

    call: HostCall
    region: Region
    pitch: Term
    width: Term
    rows: Term


class NarrowCopy(NamedTuple):
    call: HostCall
    element_bytes: int
    elements: int
    verdict: Verdict


class IgnoredPitch(NamedTuple):
    side: Side
    access: Access
    verdict: Verdict


def _sides(trace: Trace) -> Iterator[Side]:
    for call in events_of(trace, HostCall):
        is_plain = call.name in ("cudaMemcpy2D", "cudaMemcpy2DAsync") and not call.is_rehearsed
        for end, pitch in (call.args[:2], call.args[2:4]) if is_plain and call.args[5:] else ():
            sizes = [as_number(it) for it in (pitch, *call.args[4:6])]
            if isinstance(end, Pointer) and not any(it.traits & UNKNOWABLE for it in sizes):
                yield Side(call, end.region, *sizes)


def narrow_copies(target: Target) -> Iterator[NarrowCopy]:
    """Yield those whose width has no `sizeof`, and is the number of elements in a dense row."""
    for trace in target.file.host_traces:
        sides = [*_sides(trace)]
        made = {it.region: it.element_bytes for it in events_of(trace, Allocation) if sides}
        for call, _, pitch, width, _ in sides:
            size = max(made.get(it.region) or 1 for it in sides if it.call is call)
            is_dense = pitch.traits & (SIZEOF | DIVIDED) == SIZEOF and not divisions([pitch])
            if size > 1 and is_dense and not width.traits & SIZEOF:
                scaled = build.multiply(width, constant(size))
                is_column = width.integer == size  # Ex) one of four floats in each row
                if not is_column and (verdict := always_equal(target, call, scaled, pitch)):
                    yield NarrowCopy(call, size, verdict.scenario.integer(width) or 0, verdict)


@question("coverage")
def ignored_pitch(view: View) -> IgnoredPitch | None:
    """The kernel takes rows to be as far apart as they are long, and a copy does not."""
    for side in (it for it in _sides(view.launch.host) if it.region in view.launch.buffers):
        own = [it for it in view.launch.global_accesses if it.region is side.region]
        if not own or not _has_a_pitch(view.launch.host, side):
            continue
        if not all(_steps_by(it, side) for it in own):
            continue
        apart = build.compare("<", side.width, side.pitch), build.compare("<", ONE, side.rows)
        given = (*necessary(side.call.at.path), *given_suitable_data(own[0].at.path))
        query = view.query(apart, given, [side.width, side.pitch])
        if verdict := grade(view, Suspicion(query, [side.width], [side.pitch], Sign.ANY_LAUNCH)):
            return IgnoredPitch(side, own[0], verdict)
    return None


def _has_a_pitch(trace: Trace, side: Side) -> bool:
    """A copy may pick every other row of a dense buffer, or its diagonal."""
    calls = (it.call for it in events_of(trace, Allocation) if it.region is side.region)
    return any(isinstance(it, Call) and describe(it.callee) == "cudaMallocPitch" for it in calls)


def _steps_by(access: Access, side: Side) -> bool:
    """Ex) `y` in `rows[y * width + x]`, but not `x` where a copy takes one column"""
    moves = steps(access.offset)[0].items()
    by_threads = [products(step) for it, step in moves if it.traits & THREAD]
    has_width = products(side.width) in by_threads and side.width.integer != access.size_bytes
    return len(by_threads) > 1 and has_width and products(side.pitch) not in by_threads
