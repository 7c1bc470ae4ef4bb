"""Pointers that a kernel follows, and that lead to memory of the host."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum

from cudalint.analysis.faults.handles import is_shadow
from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import Launch
from cudalint.analysis.program.view import View
from cudalint.analysis.suspicions import Suspicion
from cudalint.analysis.verdicts import Verdict
from cudalint.ir.types import BOOL, RecordType
from cudalint.records import NamedTuple
from cudalint.regexes import regex
from cudalint.symbolic.evaluate.events import Access, Event, Transfer
from cudalint.symbolic.evaluate.values import Pointer, Region, Space, Value
from cudalint.symbolic.solve.query import Unknown
from cudalint.symbolic.terms.build import without_casts
from cudalint.symbolic.terms.conditions import given_enough_data, settled
from cudalint.symbolic.terms.term import (
    FALSE,
    INPUT,
    OPAQUE,
    TRUE,
    UNKNOWABLE,
    ZERO,
    Term,
    leaves_with,
    subterms,
)

_HOLDERS = (Space.DEVICE, Space.MANAGED)
# The runtime's own answer, a property that was filled out of sight, or a helper such as `has_hmm`.
_ASKS_FOR_ACCESS = regex(r"[Pp]ageable_?(?:[Mm]em[a-z]*)?_?[Aa]ccess|(?<![a-z])hmm|Hmm|HMM")


class Route(Enum):
    """How the pointer got to the kernel."""

    ARGUMENT = "is host memory"
    SHADOW = "is the host's shadow of a `__device__` variable"
    COPY = "was copied to the device as a pointer to host memory"


class HostPointer(NamedTuple):
    access: Access
    origin: Region
    route: Route
    copy: Event | None = None


def host_pointers(launch: Launch) -> Iterator[HostPointer]:
    # Ex) `remember(key)`, with no body in sight, may only compare or store the address.
    for access in (each for each in launch.accesses if not each.escapes):
        region = access.region
        if region in launch.buffers:
            if region.space is Space.HOST and not _may_be_empty(region):
                yield HostPointer(access, region, Route.ARGUMENT)
            elif _is_given_a_shadow(launch, region):
                yield HostPointer(access, region, Route.SHADOW)
        elif found := _in_record(launch, access):
            yield found


def _may_be_empty(region: Region) -> bool:
    """Ex) a functor from a library that is not in sight may have nothing to load."""
    type = region.type
    is_empty = isinstance(type, RecordType) and not type.fields
    return region.size is None and (type.size_bytes is None or is_empty)


def _is_given_a_shadow(launch: Launch, region: Region) -> bool:
    """Ex) `<<<1, 64>>>(table)`, but not after cudaGetSymbolAddress, nor from a kernel."""
    return is_shadow(region) and not launch.host.is_of_kernel


def _in_record(launch: Launch, access: Access) -> HostPointer | None:
    """Follow a pointer that the kernel loads from a record which the host filled in."""
    load = access.region.is_present
    holder = load.source if load else None
    if not load or not isinstance(holder, Region) or holder.space not in _HOLDERS:
        return None
    # Ex) a copy to `&record->values`, or a kernel, may put a device pointer in its place.
    is_rewritten = any(
        each.trace is None
        or each.event.args is None
        or each.trace.unread
        or any(use.region is holder and use.is_write for use in each.accesses)
        for each in launch.entry.launches
    )
    offset = load.args[0].integer or 0
    stores = [found for each in launch.host.events if (found := _store(each, holder, offset))]
    if len(stores) != 1 or is_rewritten:
        return None
    event, pointer = stores[0]
    if not isinstance(pointer, Pointer) or pointer.region.space is not Space.HOST:
        return None
    return HostPointer(access, pointer.region, Route.COPY, event)


def _store(event: Event, holder: Region, offset: int) -> tuple[Event, Value | None] | None:
    """Return an event that may set a field, with what it is known to put there."""
    if isinstance(event, Transfer) and event.target and event.target.region is holder:
        pointer = event.pointers.get(offset) if event.target.offset.value == 0 else None
        return None if event.is_fill else (event, pointer)
    if not isinstance(event, Access) or event.region is not holder or not event.is_write:
        return None
    start = event.offset.integer
    if start is not None and not start <= offset < start + event.size_bytes:
        return None
    return event, event.value if start == offset else None


def reaches_host_memory(view: View, access: Access) -> bool:
    """Say whether the host's way to an access is open only where the GPU can follow such pointers.

    Ex) `if (!properties.pageableMemoryAccess) return 1;` before the launch.
    """
    path = (*view.launch.event.at.path, *access.at.path)
    answers = [it for it in leaves_with(OPAQUE | INPUT, path) if _ASKS_FOR_ACCESS.search(it.name)]
    without = view.base.choosing(dict.fromkeys(answers, 0))

    def may_hold(test: Term) -> Term:
        return FALSE if without.value(test) == 0 else TRUE

    return bool(answers) and FALSE in settled(path, may_hold, UNKNOWABLE | INPUT)


def _is_ruled_by_its_place(launch: Launch, access: Access) -> bool:
    """Ex) `device_of(p) == 0 ? p : upload(p)`, where `device_of` has no body in sight."""
    parts = subterms([*launch.event.at.path, *access.at.path])
    tested = [without_casts(side) for it in parts if it.op in ("==", "!=") for side in it.args]
    tested += [it for it in parts if it.type == BOOL or it.traits == OPAQUE]
    return any(access.region in launch.host.asked_about.get(it, ()) for it in tested)


def is_reached(view: View, access: Access) -> Verdict | None:
    """Find a thread that gets as far as an access. Which inputs let it is beside the point."""
    with view.asking("bounds"):
        if _is_ruled_by_its_place(view.launch, access):
            view.give_up(Unknown("a function that is not in sight may tell host memory apart"))
            return None
        if view.is_closed((*view.launch.event.at.path, *access.at.path)):
            return None
        return grade(view, Suspicion(view.query(given_enough_data(access.at.path, ZERO))))
