"""Which memory has no value yet when a kernel starts, with all that may write it in sight?

    cudaMalloc(&sums, bytes);
    add<<<blocks, 256>>>(sums);      `sums` has none
    add<<<blocks, 256>>>(sums);      the first launch may have given it one

Any copy, fill, library or unseen code that comes between counts as well, whatever part it writes.
Only `partial_fills` looks at how far it goes.
"""

from __future__ import annotations

from functools import cache

from cudalint.analysis.program.launch import Launch, events_of, once_for_a_launch
from cudalint.ir.spans import Span
from cudalint.ir.types import PointerType, RecordType
from cudalint.symbolic.evaluate.events import (
    Access,
    Allocation,
    Barrier,
    Event,
    Handover,
    LaunchEvent,
    Scope,
    Trace,
    Transfer,
    VariableUse,
)
from cudalint.symbolic.evaluate.host_calls import HostCall
from cudalint.symbolic.evaluate.unwritten import is_lost, key_of
from cudalint.symbolic.evaluate.values import Pointer, Region, Space, pointers_in
from cudalint.symbolic.terms.conditions import decided_by
from cudalint.symbolic.terms.linear import products
from cudalint.symbolic.terms.term import FALSE, ZERO


def shows_all_writes(trace: Trace | None, to_its_own: bool = False) -> bool:
    """A pointer that was lost on the host leads to no shared memory or variable of the kernel."""
    if trace is None or trace.gap or trace.skipped or trace.unread or None in trace.handed:
        return False
    if events_of(trace, LaunchEvent):
        return False
    lost = (it.region for it in events_of(trace, Access) if it.is_write and is_lost(it.region))
    return all(to_its_own and it.serial < trace.serial for it in lost if not it.in_turn)


def has_unmodelled_barriers(trace: Trace | None) -> bool:
    return any(each.scope is Scope.UNMODELLED for each in events_of(trace, Barrier))


@once_for_a_launch
def unwritten_regions(launch: Launch) -> list[Region]:
    """Return those that the kernel loads from."""
    uses = [it.access for it in events_of(launch.trace, VariableUse)]
    read = dict.fromkeys(
        it.region for it in [*launch.accesses, *uses] if not it.is_write or it.combines
    )
    regions = [it for it in read if _starts_unwritten(launch, it)]
    is_real = launch.kernel is not None and not launch.kernel.is_uninstantiated
    if not regions or not is_real or not shows_all_writes(launch.trace, to_its_own=True):
        return []
    own = [it for it in regions if it.is_shared or it.space is Space.LOCAL]
    return regions if shows_all_writes(launch.trace) else own


def _starts_unwritten(launch: Launch, region: Region) -> bool:
    trace = launch.trace
    if trace is None or region in trace.handed:
        return False
    if region.space is Space.DYNAMIC_SHARED:
        # Unseen code needs no argument to reach it.
        return not has_unmodelled_barriers(trace)
    if region.space is Space.SHARED or region in trace.unset or region in trace.blank:
        return True
    memory = key_of(region)
    if memory not in launch.host.blank or launch.host.gap or launch.host.is_of_kernel:
        return False
    others = (each for it in launch.buffers if it is not region for each in it.in_turn or [it])
    is_aliased = any(key_of(it) == memory for it in others)
    return not is_aliased and not any(
        may_write(launch, it, memory) for it in since_allocation(launch, region)
    )


def since_allocation(launch: Launch, region: Region) -> list[Event]:
    """Return what the host may do between the allocation and the launch."""
    events = launch.host.events
    made = next((it for it in events_of(launch.host, Allocation) if it.region is region), None)
    start, end = events.index(made) if made else 0, events.index(launch.event)
    loops = [it for it in launch.event.at.loops if made is None or it not in made.at.loops]
    later = [it for it in events[end + 1 :] if loops[0] in it.at.loops] if loops else []
    path = () if loops else launch.event.at.path
    rules_out = cache(lambda other: any(decided_by(other, it) is FALSE for it in path))
    # Ex) `if (is_small) first<<<...>>>(v); else second<<<...>>>(v);`
    return [*(it for it in events[start:end] if not rules_out(it.at.path)), *later]


def may_write(launch: Launch, event: Event, memory: Region | Span) -> bool:
    if isinstance(event, Handover):
        return event.memory == memory
    if isinstance(event, Access):
        return event.is_write and key_of(event.region) == memory
    if not isinstance(event, LaunchEvent):
        return False
    other = next(it for it in launch.entry.launches if it.event is event)
    if other.trace is None or event.args is None or not shows_all_writes(other.trace):
        return True
    written = [it.region for it in other.accesses if it.is_write or it.escapes]
    written += [it for it in other.trace.handed if isinstance(it, Region)]
    return any(key_of(each) == memory for it in written for each in it.in_turn or [it])


def is_looked_at(launch: Launch, result: Region) -> bool:
    """Say whether anyone may see what a launch stores. One that is only timed needs no values."""
    host, entry = launch.host, launch.entry.function
    if not result.is_made_here or result.space is not Space.DEVICE:
        return True
    if any(result is it.region for value in host.left.values() for it in pointers_in(value)):
        return True
    later = host.events[host.events.index(launch.event) :]
    if _is_overwritten_unseen(launch, result, later):
        return False
    copies = [it for it in later if isinstance(it, Transfer) and not it.is_fill]
    is_returned = entry is not None and isinstance(entry.result, PointerType | RecordType)
    is_freed = host.is_of_main or any(
        isinstance(it, HostCall) and "Free" in it.name for it in later
    )
    return (
        is_returned
        or not is_freed
        or any(it.source and it.source.region.space is Space.DEVICE for it in copies)
    )


def _is_overwritten_unseen(launch: Launch, result: Region, later: list[Event]) -> bool:
    """Ex) a warm-up adds to `sum`, and a `cudaMemset` clears that before the run that counts."""
    for at, event in enumerate(later):
        if isinstance(event, Transfer):
            if event.source and event.source.region is result:
                return False
            if event.target == Pointer(result):
                kernels = (it.kernel for it in later[at:] if isinstance(it, LaunchEvent))
                is_whole = products(event.size) == products(result.size or ZERO)
                return is_whole and launch.kernel in kernels
        elif isinstance(event, LaunchEvent) and event.site != launch.event.site:
            return _is_done_again(launch, result, event)
    return False


def _is_done_again(launch: Launch, result: Region, later: LaunchEvent) -> bool:
    """Ex) a warm-up before the upload, and then the very same launch."""
    own = launch.event
    is_same = later.kernel is own.kernel and later.args == own.args
    is_same = is_same and (later.grid, later.block) == (own.grid, own.block)
    accesses = (it for it in launch.accesses if it.region is result)
    is_filled = any(isinstance(it, Transfer) for it in _between(launch, later))
    return is_same and is_filled and all(it.is_write and not it.combines for it in accesses)


def _between(launch: Launch, later: LaunchEvent) -> list[Event]:
    events = launch.host.events
    return events[events.index(launch.event) : events.index(later)]
