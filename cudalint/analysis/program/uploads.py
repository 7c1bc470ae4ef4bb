"""Which new buffers have nothing but one copy from the host when a kernel starts?

cudaMalloc(&pixels, 3 * n);
cudaMemcpy(pixels, image, n, cudaMemcpyHostToDevice);      all that `pixels` has
gray<<<blocks, 256>>>(pixels, out, n);
"""

from __future__ import annotations

from cudalint.analysis.program.launch import Launch, once_for_a_launch
from cudalint.analysis.program.new_memory import may_write, shows_all_writes, since_allocation
from cudalint.symbolic.evaluate.events import Event, LaunchEvent, Transfer
from cudalint.symbolic.evaluate.host_calls import Callee, HostCall
from cudalint.symbolic.evaluate.values import Pointer, Region, Space
from cudalint.symbolic.terms.linear import products
from cudalint.symbolic.terms.term import UNKNOWABLE


@once_for_a_launch
def partial_uploads(launch: Launch) -> list[Transfer]:
    """Return those that the kernel loads from, and that may be shorter than their buffers."""
    if launch.host.gap or launch.host.is_of_kernel or not shows_all_writes(launch.trace):
        return []
    read = dict.fromkeys(it.region for it in launch.global_accesses if not it.is_write)
    new = (it for it in read if it in launch.host.blank and it.space is Space.DEVICE)
    return [upload for it in new if (upload := _only_upload(launch, it))]


def _only_upload(launch: Launch, region: Region) -> Transfer | None:
    events = since_allocation(launch, region)
    copies = [it for it in events if isinstance(it, Transfer)]
    own = [it for it in copies if it.target is None or it.target.region is region]
    if len(own) != 1 or region.size is None:
        return None
    upload = own[0]
    if upload.is_fill or upload.target != Pointer(region) or upload.size.traits & UNKNOWABLE:
        return None
    is_always_made = set(upload.at.path) <= set(launch.event.at.path)
    is_made_once = set(upload.at.loops) <= set(launch.event.at.loops)
    if not is_always_made or not is_made_once or products(upload.size) == products(region.size):
        return None
    others = (it for it in events if it.at.span != upload.at.span)
    return None if any(_may_add_to(launch, it, region) for it in others) else upload


def _may_add_to(launch: Launch, event: Event, region: Region) -> bool:
    if isinstance(event, Transfer):
        return any(it.region is region for it in event.pointers.values())
    if isinstance(event, HostCall):
        is_given = any(isinstance(it, Pointer) and it.region is region for it in event.args)
        is_reading = event.name.startswith(("cudaMalloc", "cudaFree"))
        return event.callee in (Callee.UNSEEN, Callee.THRUST) or (is_given and not is_reading)
    return isinstance(event, LaunchEvent) and may_write(launch, event, region)
