"""What a kernel's stack costs. The driver sizes it for a full GPU, whatever the launch."""

from __future__ import annotations

from cudalint.gpu.catalogue import Gpu
from cudalint.gpu.limits import (
    ALLOCATION_UNIT_BYTES,
    DEFAULT_STACK_BYTES,
    STACK_ALIGNMENT_BYTES,
    USABLE_LOCAL_BYTES,
)
from cudalint.gpu.sizes import KIB, round_up


def reserved_bytes(gpu: Gpu, frame_bytes: int) -> int | None:
    """Device memory held for the stacks of all the threads that can be resident."""
    return None if gpu.resident_threads is None else frame_bytes * gpu.resident_threads


def free_memory_drop_bytes(gpu: Gpu, frame_bytes: int) -> int | None:
    """How far free memory falls at the first launch. The default stack is held from the start."""
    growth = max(0, round_up(frame_bytes, STACK_ALIGNMENT_BYTES) - DEFAULT_STACK_BYTES)
    reserved = reserved_bytes(gpu, growth)
    return None if reserved is None else round_up(reserved, ALLOCATION_UNIT_BYTES)


def frame_ceiling_bytes(gpu: Gpu) -> int:
    """The largest frame that the driver accepts, however much memory is free."""
    return min(gpu.arch.local_per_thread, USABLE_LOCAL_BYTES)


def largest_stack_bytes(gpu: Gpu) -> int:
    """The most stack that a thread can be granted, in whole KiB as free memory is never exact."""
    largest = frame_ceiling_bytes(gpu)
    if gpu.available_bytes is not None and gpu.resident_threads is not None:
        largest = min(largest, gpu.available_bytes // gpu.resident_threads)
    return largest // KIB * KIB
