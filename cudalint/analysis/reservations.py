"""What the driver reserves for stacks, and the memory that a program holds besides."""

from __future__ import annotations

from collections.abc import Iterator

from cudalint.analysis.context import Context, launches_of, note
from cudalint.analysis.kernel import Kernel
from cudalint.findings import Related
from cudalint.gpu.catalogue import Gpu
from cudalint.gpu.stack import frame_ceiling_bytes, reserved_bytes
from cudalint.ir.spans import Span
from cudalint.symbolic.events import Allocation, Event, LaunchEvent, Setting, Trace
from cudalint.symbolic.values import Space

# The part of a GPU's memory that a stack may take without a word.
COSTLY_SHARE = 0.1


def is_costly(gpu: Gpu, frame_bytes: int) -> bool:
    reserved, available = reserved_bytes(gpu, frame_bytes), gpu.available_bytes
    is_large_share = bool(reserved and available and reserved > available * COSTLY_SHARE)
    return is_large_share or frame_bytes > frame_ceiling_bytes(gpu)


def frame_phrase(context: Context, kernel: Kernel, frame_bytes: int) -> str:
    how = "" if context.measured(kernel.function) else "at least "
    return f"`{kernel.function.signature}` needs {how}{frame_bytes:,} B of stack per thread"


def threads_phrase(gpu: Gpu) -> str:
    return f"{gpu.sm_count} SMs × {gpu.arch.max_threads_per_sm:,} threads"


def frame_places(context: Context, kernel: Kernel) -> tuple[Span, list[Related]]:
    """Return the largest array of a frame, or else the kernel, and the other places to show."""
    arrays = sorted(kernel.frame.deepest, key=lambda array: -array.size_bytes)
    places = [
        (each.region.span, f"{each.size_bytes:,} B of it")
        for each in arrays[:4]
        if each.region.span
    ]
    places.append((kernel.function.span, "the kernel"))
    return places[0][0], [*(note(*each) for each in places[1:]), *launches_of(context, kernel)]


def memory_use(context: Context, trace: Trace) -> Iterator[tuple[Event, int, int]]:
    """Yield each event that takes device memory, with the bytes then allocated and reserved."""
    stacks: list[tuple[Event, int]] = []
    for event in trace.events:
        if (
            not isinstance(event, Allocation | LaunchEvent | Setting)
            or not event.live_bytes.integer
        ):
            live = 0
        elif isinstance(event, Allocation) and event.region.space is not Space.DEVICE:
            continue
        else:
            live = event.live_bytes.integer
        if isinstance(event, Allocation) and live:
            live += (event.leaking_rounds - 1) * (event.size.integer or 0)
        if stack_bytes := _stack_bytes(context, event):
            stacks.append((event, reserved_bytes(context.gpu, stack_bytes) or 0))
        if live and (stack_bytes or isinstance(event, Allocation)):
            # A reservation outlasts its kernel, but counts only if it was certainly made.
            made = [size for earlier, size in stacks if set(earlier.at.path) <= set(event.at.path)]
            yield event, live, max(made, default=0)


def _stack_bytes(context: Context, event: Event) -> int | None:
    if isinstance(event, Setting) and event.name == "stack":
        return event.value.integer
    if isinstance(event, LaunchEvent) and event.kernel:
        kernel = context.file.kernel(event.kernel)
        return context.large_frame_bytes(kernel) if kernel.launch_traces else None
    return None
