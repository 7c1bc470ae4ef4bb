"""What a kernel's stack costs. The driver sizes it for a full GPU, whatever the launch."""

from __future__ import annotations

from cudalint.gpu.catalogue import Gpu
from cudalint.gpu.limits import (
    ALLOCATION_UNIT_BYTES,
    DEFAULT_STACK_BYTES,
    STACK_ALIGNMENT_BYTES,
    STACK_OVERHEAD_BYTES,
    USABLE_LOCAL_BYTES,
)
from cudalint.gpu.sizes import KIB, round_up


def reserved_bytes(gpu: Gpu, frame_bytes: int) -> int | None:
    """Device memory held for the stacks of all the threads that can be resident."""
    return None if gpu.resident_threads is None else frame_bytes * gpu.resident_threads


def free_memory_drop_bytes(gpu: Gpu, frame_bytes: int) -> int | None:
    """How far free memory falls at the first launch. The default stack is held from the start."""
    if gpu.resident_threads is None:
        return None
    before, after = (
        _allocated_bytes(gpu.resident_threads, each) for each in (DEFAULT_STACK_BYTES, frame_bytes)
    )
    return max(0, after - before)


def frame_ceiling_bytes(gpu: Gpu) -> int:
    """The largest frame that the driver accepts, however much memory is free."""
    return min(gpu.arch.local_per_thread, USABLE_LOCAL_BYTES)


def largest_stack_bytes(gpu: Gpu) -> int:
    """The most stack that a thread can be granted, in whole KiB as free memory is never exact."""
    largest = frame_ceiling_bytes(gpu)
    if gpu.available_bytes is not None and gpu.resident_threads is not None:
        largest = min(largest, gpu.available_bytes // gpu.resident_threads)
    return largest // KIB * KIB


def _allocated_bytes(threads: int, stack_bytes: int) -> int:
    per_thread = round_up(stack_bytes, STACK_ALIGNMENT_BYTES) + STACK_OVERHEAD_BYTES
    return round_up(threads * per_thread, ALLOCATION_UNIT_BYTES)
