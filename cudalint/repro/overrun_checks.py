"""How to see an access outside its memory.

A write shows in the margin around its buffer. A read leaves no trace, and shared memory has no
margin, so those need compute-sanitizer. It knows where an allocation or a block's shared memory
ends, but nothing of the arrays inside.
"""

from __future__ import annotations

from dataclasses import replace

from cudalint.analysis.extents import Source
from cudalint.analysis.faults.bounds import Overrun
from cudalint.analysis.program.kernel import shared_arrays
from cudalint.diagnostics.wording import cure_below_zero
from cudalint.gpu.sizes import round_up
from cudalint.repro.buffers import MOST_MARGIN_BYTES, margin_for
from cudalint.repro.plan import Check, Whole
from cudalint.repro.refusal import Refusal
from cudalint.repro.staging import Stage
from cudalint.repro.turns import sanitized
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.evaluate.values import Space
from cudalint.symbolic.terms.build import compare
from cudalint.symbolic.terms.term import UNKNOWABLE, constant

_UNSEEN = "where compute-sanitizer sees no fault"


def of_overrun(stage: Stage, overrun: Overrun) -> Check:
    access, region = overrun.access, overrun.access.region
    if region.is_shared:
        return _of_shared(stage, overrun)
    if region.space is Space.LOCAL:
        raise Refusal(f"`{region.name}` lies in registers or in the thread's stack, {_UNSEEN}")
    if region not in stage.buffers and region.variable:
        raise Refusal(f"`{region.name}` lies among the module's other variables, {_UNSEEN}")
    is_allocated = overrun.extent.source is Source.MEMORY
    if is_allocated:
        size, position = overrun.size, overrun.position
    else:
        size = _bytes_meant(stage, overrun)
        position = _first_beyond(stage, access, size)
    buffer = stage.buffer(region)
    distance = max(-position, position + access.size_bytes - size)
    is_watched = access.is_write and distance <= MOST_MARGIN_BYTES
    margin = max(margin_for(distance), buffer.margin_bytes, margin_for(buffer.size_bytes - size))
    stage.buffers[region] = replace(buffer, size_bytes=size, margin_bytes=margin * is_watched)
    if is_watched:
        return Check("find_overrun", {"buffer": Whole(buffer.name)})
    # With an implied extent, the witness's thread may land in the next row, and another outside.
    return sanitized(stage, "memcheck", overrun.verdict.scenario if is_allocated else None)


def _of_shared(stage: Stage, overrun: Overrun) -> Check:
    access, region = overrun.access, overrun.access.region
    if cure_below_zero(overrun):
        raise Refusal(f"other shared memory lies before `{region.name}`, {_UNSEEN}")
    if region.space is Space.DYNAMIC_SHARED:
        return sanitized(stage, "memcheck", overrun.verdict.scenario)
    arrays = shared_arrays(stage.launch.trace)
    if region not in arrays:
        raise Refusal(f"nothing reads `{region.name}`, so the compiler drops it and its stores")
    dynamic_bytes = stage.call().shared_bytes
    later_bytes = sum(it.type.size_bytes or 0 for it in arrays[arrays.index(region) + 1 :])
    furthest = stage.sizes.furthest(access.offset, access.at.path) or overrun.position
    if furthest + access.size_bytes <= overrun.size + later_bytes + dynamic_bytes:
        raise Refusal(f"the access lands in the shared memory after `{region.name}`, {_UNSEEN}")
    is_last = not later_bytes + dynamic_bytes
    return sanitized(stage, "memcheck", overrun.verdict.scenario if is_last else None)


def _bytes_meant(stage: Stage, overrun: Overrun) -> int:
    """With no allocation in sight, a buffer ends with what the threads inside the extent use."""
    region, extent = overrun.access.region, overrun.extent
    is_inside = compare("<", extent.index, extent.size)
    ends = []
    for access in (it for it in stage.launch.accesses if it.region is region):
        is_known = not access.offset.traits & UNKNOWABLE
        path = (*access.at.path, is_inside)
        furthest = stage.sizes.furthest(access.offset, path) if is_known else None
        if furthest is None:
            raise Refusal(f"where `{stage.launch.name_of(region)}` ends could not be worked out")
        ends.append(furthest + access.size_bytes if furthest >= 0 else 0)
    return round_up(max(ends), stage.buffer(region).element_bytes)


def _first_beyond(stage: Stage, access: Access, size_bytes: int) -> int:
    offset = access.offset
    is_beyond = compare("<", constant(size_bytes - access.size_bytes), offset)
    position = stage.sizes.first(offset, (*access.at.path, is_beyond))
    if position is None:
        name = stage.launch.name_of(access.region)
        raise Refusal(f"the access lands in a part of `{name}` that other threads may use")
    return position
