"""Pointers that a kernel follows, and that lead to memory of the host."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from cudalint.analysis.launch import Launch, events_of
from cudalint.ir.program import Storage
from cudalint.symbolic.events import Access, Transfer
from cudalint.symbolic.values import Region, Space


class Route(Enum):
    """How the pointer got to the kernel."""

    ARGUMENT = "is host memory"
    SHADOW = "is the host's shadow of a `__device__` variable"
    COPY = "was copied to the device as a pointer to host memory"


class HostPointer(NamedTuple):
    access: Access
    origin: Region
    route: Route
    copy: Transfer | None = None


def host_pointers(launch: Launch) -> Iterator[HostPointer]:
    # Unseen code may only compare or store the address.
    for access in (each for each in launch.accesses if not each.escapes):
        region = access.region
        if region in launch.buffers:
            if region.space is Space.HOST:
                yield HostPointer(access, region, Route.ARGUMENT)
            elif _is_shadow(launch, region):
                yield HostPointer(access, region, Route.SHADOW)
        elif found := _in_shallow_copy(launch, access):
            yield found


def _is_shadow(launch: Launch, region: Region) -> bool:
    is_symbol = region.variable is not None and region.variable.storage is Storage.DEVICE
    return is_symbol and not region.is_looked_up and not launch.host.is_of_kernel


def _in_shallow_copy(launch: Launch, access: Access) -> HostPointer | None:
    """Follow a pointer that the kernel loads from a record which the host copied as it stood."""
    load = access.region.is_present
    holder = load.source if load else None
    if not load or not isinstance(holder, Region) or holder.space is not Space.DEVICE:
        return None
    copies = [
        each
        for each in events_of(launch.host, Transfer)
        if each.target and each.target.region is holder and not each.is_fill
    ]
    # A second copy, or a kernel, may put a device pointer in its place.
    is_rewritten = any(
        each.trace is None or any(use.region is holder and use.is_write for use in each.accesses)
        for each in launch.entry.launches
    )
    if len(copies) != 1 or is_rewritten or not copies[0].target or copies[0].target.offset.value:
        return None
    pointer = copies[0].pointers.get(load.args[0].integer or 0)
    if pointer is None or pointer.region.space is not Space.HOST:
        return None
    return HostPointer(access, pointer.region, Route.COPY, copies[0])
