"""Is what a kernel computes thrown away before anything has looked at it?

    predict<<<blocks, 128>>>(on_device, n);
    cudaMemcpy(on_device, heights, bytes, cudaMemcpyHostToDevice);
    cudaFree(on_device);

The buffer is made in sight and nothing else ever gets it, so no later code can read it either.
"""

from __future__ import annotations

from collections.abc import Iterator

from cudalint.analysis.program.launch import Launch, events_of
from cudalint.analysis.program.target import Target
from cudalint.ir.describe import bare
from cudalint.ir.expressions import Call, Index, Var
from cudalint.ir.walk import walk
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import (
    Allocation,
    Direction,
    Event,
    Handover,
    Trace,
    Transfer,
)
from cudalint.symbolic.evaluate.host_calls import Callee, HostCall
from cudalint.symbolic.evaluate.values import Pointer, Region, Space, pointers_in

_OF_TIMING = ("cudaEventElapsedTime", "cudaProfilerStart")


class Unused(NamedTuple):
    """`upload` is a copy to the device that stands where the copy back is due."""

    launch: Launch
    region: Region
    upload: Transfer | None


def unused_results(target: Target) -> Iterator[Unused]:
    for trace in target.file.host_traces:
        launches = [it for it in target.file.launches if it.host is trace]
        is_whole = all(it.trace and not (it.trace.gap or it.trace.unread) for it in launches)
        if launches and is_whole and not trace.gap and not trace.skipped:
            found = _overwritten(trace, launches) or _never_fetched(trace, launches)
            found = found or _fetches_the_input(trace, launches)
            if found and target.happens(found.launch.event):
                yield found


def _written(trace: Trace, launch: Launch) -> list[Region]:
    made = {it.region for it in events_of(trace, Allocation) if it.region.space is Space.DEVICE}
    return [it.region for it in launch.accesses if it.is_write and it.region in made]


def _overwritten(trace: Trace, launches: list[Launch]) -> Unused | None:
    last = launches[-1]
    later = trace.events[trace.events.index(last.event) + 1 :]
    copies = [it for it in later if isinstance(it, Transfer)]
    is_timed = any(isinstance(it, HostCall) and it.name in _OF_TIMING for it in later)
    if is_timed and sum(it.site == last.site for it in launches) > 1:
        return None  # Ex) each round of a tuning loop restores the input.
    if last.event.at.loops or any(it.direction is not Direction.HOST_TO_DEVICE for it in copies):
        return None
    for region in dict.fromkeys(_written(trace, last)):
        uploads = [it for it in copies if it.target and it.target.region is region and it.source]
        calls = [it for it in later if isinstance(it, HostCall) and _is_given(it, region)]
        is_dropped = trace.is_of_main or any(it.name == "cudaFree" for it in calls)
        if uploads and is_dropped and not any(map(_may_read, later)):
            return Unused(last, region, uploads[0])
    return None


def _never_fetched(trace: Trace, launches: list[Launch]) -> Unused | None:
    """Ex) the copy back is left out, and `main` goes on to print what it had uploaded."""
    copies, calls = events_of(trace, Transfer), events_of(trace, HostCall)
    if not trace.is_of_main or len(launches) > 1 or launches[0].event.at.loops:
        return None
    if any(it.direction is not Direction.HOST_TO_DEVICE for it in copies if not it.is_fill):
        return None
    if any(map(_may_read, trace.events)) or any(it.name in _OF_TIMING for it in calls):
        return None
    (launch,) = launches
    is_kept = any(
        it.is_write and it.region.space is not Space.DEVICE for it in launch.global_accesses
    )
    written = _written(trace, launch)
    mirrors = [
        it.source.region for it in copies if it.source and it.target and it.target.region in written
    ]
    is_read = any(_is_named_after(launch, it) for it in mirrors)
    return Unused(launch, written[0], None) if is_read and not is_kept else None


def _fetches_the_input(trace: Trace, launches: list[Launch]) -> Unused | None:
    """Ex) the one copy back is from a buffer that no kernel writes, such as the uploaded one."""
    fetches = [
        it
        for it in events_of(trace, Transfer)
        if it.direction is not Direction.HOST_TO_DEVICE and not it.is_fill
    ]
    if len(launches) > 1 or len(fetches) != 1 or any(map(_may_read, trace.events)):
        return None
    (launch,), (fetch,) = launches, fetches
    own = [it for it in launch.accesses if fetch.source and it.region is fetch.source.region]
    written = _written(trace, launch)
    is_after = trace.events.index(fetch) > trace.events.index(launch.event)
    is_input = (own or _is_never_used(trace, fetch)) and not any(it.is_write for it in own)
    is_fetched = is_after and fetch.direction is Direction.DEVICE_TO_HOST
    if trace.is_of_main and is_input and is_fetched and written:
        return Unused(launch, written[0], None)
    return None


def _is_never_used(trace: Trace, fetch: Transfer) -> bool:
    region = fetch.source and fetch.source.region
    is_handed_over = any(it.memory is region for it in events_of(trace, Handover))
    return region in trace.blank and not is_handed_over


def _is_named_after(launch: Launch, region: Region) -> bool:
    """Say whether `main` indexes the host's copy of a buffer after the launch."""
    function, site = launch.entry.function, launch.event.site
    if function is None or function.body is None or launch.event.at.callers:
        return False
    nodes = walk(function.body)
    bases = (bare(it.base) for it in nodes if isinstance(it, Index) and it.span.start > site.end)
    uploads = [
        it.call
        for it in events_of(launch.host, Transfer)
        if it.source and it.source.region is region
    ]
    sources = {bare(it.args[1]).span.text for it in uploads if isinstance(it, Call)}
    return any(isinstance(it, Var) and it.variable.name in sources for it in bases)


def _is_given(call: HostCall, region: Region) -> bool:
    return any(it.region is region for arg in call.args for it in pointers_in(arg))


def _may_read(event: Event) -> bool:
    if not isinstance(event, HostCall) or event.name == "~":
        return False
    if event.callee is Callee.RUNTIME:
        is_copy = event.name.startswith("cudaMemcpy")
        is_lost = is_copy and (event.is_rehearsed or not isinstance(event.args[0], Pointer))
        return is_lost or "2D" in event.name
    return True
