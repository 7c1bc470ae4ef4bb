"""What the driver reserves for stacks, and the memory that a program holds besides."""

from __future__ import annotations

from collections.abc import Iterator

from cudalint.analysis.program.target import Target
from cudalint.gpu.catalogue import Gpu
from cudalint.gpu.stack import frame_ceiling_bytes, reserved_bytes
from cudalint.symbolic.evaluate.events import Allocation, Event, LaunchEvent, Setting, Trace
from cudalint.symbolic.evaluate.values import Space

# The part of a GPU's memory that a stack may take without a word.
COSTLY_SHARE = 0.1


def is_costly(gpu: Gpu, frame_bytes: int) -> bool:
    reserved, available = reserved_bytes(gpu, frame_bytes), gpu.available_bytes
    is_large_share = bool(reserved and available and reserved > available * COSTLY_SHARE)
    return is_large_share or frame_bytes > frame_ceiling_bytes(gpu)


def memory_use(target: Target, trace: Trace) -> Iterator[tuple[Event, int, int]]:
    """Yield each event that takes device memory, with the bytes then allocated and reserved."""
    stacks: list[tuple[Event, int]] = []
    for event in trace.events:
        if not isinstance(event, Allocation | LaunchEvent | Setting):
            continue
        live = event.live_bytes.integer or 0
        if isinstance(event, Allocation) and live:
            if event.region.space is not Space.DEVICE:
                continue
            live += (event.leaking_rounds - 1) * (event.size.integer or 0)
        if stack_bytes := _stack_bytes(target, event):
            stacks.append((event, reserved_bytes(target.gpu, stack_bytes) or 0))
        if live and (stack_bytes or isinstance(event, Allocation)):
            # A reservation outlasts its kernel, but counts only if it was certainly made.
            made = [size for earlier, size in stacks if set(earlier.at.path) <= set(event.at.path)]
            yield event, live, max(made, default=0)


def _stack_bytes(target: Target, event: Event) -> int | None:
    if isinstance(event, Setting) and event.name == "stack":
        return event.value.integer
    if isinstance(event, LaunchEvent) and event.kernel:
        kernel = target.file.kernel(event.kernel)
        return target.large_frame_bytes(kernel) if kernel.launch_traces else None
    return None
