"""Can work on the GPU touch a buffer while another stream, or the host, does?

    cudaMallocManaged(&v, bytes);
    fill<<<blocks, 256>>>(v);
    printf("%f", v[0]);

A launch only queues its work. Nothing has waited for `fill` when the host loads `v[0]`, and the
solver finds that thread 0 stores there.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

from cudalint.analysis.host.order import Timeline, Work, is_a_poll
from cudalint.analysis.host.uses import Use, Uses
from cudalint.analysis.program.launch import Launch, events_of
from cudalint.analysis.program.target import Target
from cudalint.analysis.verdicts import Verdict
from cudalint.ir.expressions import FunctionRef
from cudalint.ir.walk import walk
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Access, Allocation, LaunchEvent, Trace, Transfer
from cudalint.symbolic.evaluate.host_calls import STREAM, HostCall, NewHandle
from cudalint.symbolic.evaluate.values import Region, Space
from cudalint.symbolic.terms.term import DATA, leaves_with

_MOST_PAIRS_OF_USES = 4
_MOST_QUESTIONS = 64  # for one run of host code


class Overlap(NamedTuple):
    first: Use
    second: Use
    verdict: Verdict
    is_with_default_stream: bool


def overlaps(target: Target, with_the_host: bool) -> Iterator[Overlap]:
    for trace in target.file.host_traces:
        shared = _shared_with_the_host(trace)
        has_streams = any(it.region.name == STREAM for it in events_of(trace, NewHandle))
        if shared if with_the_host else has_streams:
            yield from _in_trace(target, trace, shared if with_the_host else None)


def _shared_with_the_host(trace: Trace) -> set[Region]:
    """Return the pinned and managed memory that the host touches."""
    made = {it.region for it in events_of(trace, Allocation)}
    ends = [end for it in events_of(trace, Transfer) for end in (it.target, it.source) if end]
    touched = {it.region for it in events_of(trace, Access)} | {it.region for it in ends}
    known = (it for it in touched if it in made or it.variable or it.is_set_up)
    return {it for it in known if it.space is Space.MANAGED}


def _in_trace(target: Target, trace: Trace, shared: set[Region] | None) -> Iterator[Overlap]:
    launches = (it for it in target.file.launches if it.host is trace)
    polling = {it.event for it in launches if any(map(is_a_poll, it.global_accesses))}
    uses, timeline = Uses(target, trace), Timeline(trace, polling)
    settled: set[object] = set()
    questions = 0
    for first, second in timeline:
        if (second.stream is None) != (shared is not None) or _is_repeat(first, second):
            continue
        later = [it for it in uses.by(second.event) if shared is None or it.region in shared]
        if loop := second.next_round:
            if first.next_round or loop not in first.event.at.loops:
                continue
            # What the loop allocates or points to anew may be another buffer in each round.
            later = [
                it.a_round_later(loop) for it in later if it.region.serial < loop.counter.serial
            ]
        elif first.next_round:
            continue
        pairs = product(uses.by(first.event) if later else (), later)
        for one, other in islice((it for it in pairs if _conflict(*it)), _MOST_PAIRS_OF_USES):
            # One wait cures all that follows the same work.
            if first.event.at.span in settled or questions == _MOST_QUESTIONS:
                break
            questions += 1
            if verdict := uses.overlap(one, other):
                settled.add(first.event.at.span)
                kinds = {timeline.is_non_blocking(it.stream) for it in (first, second)}
                yield Overlap(one, other, verdict, is_with_default_stream=len(kinds) > 1)


def _is_repeat(first: Work, second: Work) -> bool:
    """Ex) a benchmark that gives each stream the very same work, which stores the same values."""
    one, other = first.event, second.event
    if isinstance(one, Transfer) and isinstance(other, Transfer):
        return (one.target, one.source) == (other.target, other.source)
    if isinstance(one, LaunchEvent) and isinstance(other, LaunchEvent):
        return one.kernel is other.kernel and one.args == other.args
    return False


def _conflict(one: Use, other: Use) -> bool:
    if one.region is not other.region or not (one.is_write or other.is_write):
        return False
    accesses = [it.access or it.event for it in (one, other)]
    if all(isinstance(it, Access) and it.is_atomic for it in accesses):
        return False
    # Ex) two launches that each may raise a flag with `*failed = 1`
    stored = {it.value if isinstance(it, Access) and it.is_write else None for it in accesses}
    if len(stored) == 1 and getattr(stored.pop(), "value", None) is not None:
        return False
    # Ex) one launch takes the rows with `lengths[row] < 32`, and the other the rest.
    if not _tested_buffers(one).isdisjoint(_tested_buffers(other)):
        return False
    # Ex) `while (!*done) {}`: one side waits for the other through memory.
    return not any(
        isinstance(it, Access) and any(loop.rounds is None for loop in it.at.loops[-1:])
        for it in accesses
    )


def _tested_buffers(use: Use) -> set[Region]:
    loads = leaves_with(DATA, use.access.at.path if use.access else ())
    return {it.source for it in loads if isinstance(it.source, Region)} - {use.region}


def unflushed(target: Target) -> Iterator[Launch]:
    """Yield the launches that print, and that `main` ends without waiting for."""
    for trace in target.file.host_traces:
        launches = [it for it in target.file.launches if it.host is trace]
        if not trace.is_of_main or trace.gap or not any(_prints(target, it) for it in launches):
            continue
        if any(it.name == "atexit" for it in events_of(trace, HostCall)):
            continue  # its handler may wait
        timeline = Timeline(trace)
        for _ in timeline:
            pass
        left = [it.event for it in timeline.pending]
        # Ex) a loop that is followed for one round may wait at the start of the next.
        last = (it for it in launches if it.event in left and not it.event.at.loops)
        yield from islice(
            (it for it in last if _prints(target, it) and target.happens(it.event)), 1
        )


def _prints(target: Target, launch: Launch) -> bool:
    if _prints not in launch.facts:
        graph = target.file.graph
        functions = graph.reachable([launch.kernel] if launch.kernel else [])
        callees = (call.callee for it in functions for call in graph.outline(it).calls)
        launch.facts[_prints] = any(
            isinstance(it, FunctionRef) and it.function.name == "printf"
            for callee in callees
            for it in walk(callee)
        )
    is_reached = launch.trace is None or "printf" in launch.trace.intrinsics
    return is_reached and bool(launch.facts[_prints])
