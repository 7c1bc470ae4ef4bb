"""Which new buffers have been filled just once, and perhaps in part, when a kernel starts?

cudaMemcpy(pixels, image, n, cudaMemcpyHostToDevice);      all that `pixels` has
sum_up<<<blocks, 256>>>(v, sums);                          `sums` has one for each block
"""

from __future__ import annotations

from cudalint.analysis.program.launch import Launch, once_for_a_launch
from cudalint.analysis.program.new_memory import may_write, shows_all_writes, since_allocation
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Event, LaunchEvent, Transfer
from cudalint.symbolic.evaluate.host_calls import Callee, HostCall
from cudalint.symbolic.evaluate.values import Pointer, Region, Space
from cudalint.symbolic.terms.build import multiply
from cudalint.symbolic.terms.linear import products
from cudalint.symbolic.terms.term import BLOCK_INDEX, UNKNOWABLE, Term, constant


class Fill(NamedTuple):
    """A copy or a launch that writes no more than the first `size` bytes."""

    event: Transfer | LaunchEvent
    region: Region
    size: Term


@once_for_a_launch
def partial_fills(launch: Launch) -> list[Fill]:
    """Return those that the kernel loads from, and that may be shorter than their buffers."""
    if launch.host.gap or launch.host.is_of_kernel or not shows_all_writes(launch.trace):
        return []
    read = dict.fromkeys(it.region for it in launch.global_accesses if not it.is_write)
    new = (it for it in read if it in launch.host.blank and it.space is Space.DEVICE)
    return [fill for it in new if (fill := _only_fill(launch, it))]


def _only_fill(launch: Launch, region: Region) -> Fill | None:
    events = since_allocation(launch, region)
    copies = {it.at.span for it in events if isinstance(it, Transfer)}
    others = (it for it in events if not isinstance(it, HostCall) or it.at.span not in copies)
    writers = [it for it in others if _may_add_to(launch, it, region)]
    if len(writers) != 1 or not isinstance(event := writers[0], Transfer | LaunchEvent):
        return None
    is_always_made = set(event.at.path) <= set(launch.event.at.path)
    is_made_once = not event.at.loops or isinstance(event, Transfer)
    if not is_always_made or not is_made_once or not {*event.at.loops} <= {*launch.event.at.loops}:
        return None
    size = _copied(event, region) if isinstance(event, Transfer) else _stored(launch, event, region)
    if size is None or region.size is None or size.traits & UNKNOWABLE:
        return None
    return None if products(size) == products(region.size) else Fill(event, region, size)


def _copied(copy: Transfer, region: Region) -> Term | None:
    return copy.size if not copy.is_fill and copy.target == Pointer(region) else None


def _stored(launch: Launch, event: LaunchEvent, region: Region) -> Term | None:
    """Return how far a kernel gets that stores one result for each block."""
    other = next(it for it in launch.entry.launches if it.event is event)
    stores = [it for it in other.accesses if it.region is region and (it.is_write or it.escapes)]
    if len(stores) != 1 or not shows_all_writes(other.trace) or stores[0].escapes:
        return None
    element = constant(stores[0].size_bytes)
    is_by_block = products(stores[0].offset) == products(multiply(BLOCK_INDEX[0], element))
    return multiply(other.grid[0], element) if is_by_block else None


def _may_add_to(launch: Launch, event: Event, region: Region) -> bool:
    if isinstance(event, Transfer):
        is_written = event.target is None or event.target.region is region
        return is_written or any(it.region is region for it in event.pointers.values())
    if isinstance(event, HostCall):
        is_given = any(isinstance(it, Pointer) and it.region is region for it in event.args)
        is_reading = event.name.startswith(("cudaMalloc", "cudaFree"))
        return event.callee in (Callee.UNSEEN, Callee.THRUST) or (is_given and not is_reading)
    return isinstance(event, LaunchEvent) and may_write(launch, event, region)
