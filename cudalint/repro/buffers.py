"""The buffer for a pointer: as large as the source allocates it, or else as the launch reaches."""

from __future__ import annotations

from cudalint.gpu.sizes import MIB, round_up
from cudalint.ir.types import ArrayType, FloatType, IntType, RecordType, Type
from cudalint.repro.plan import Buffer
from cudalint.repro.witness import Sizes
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.evaluate.values import Region
from cudalint.symbolic.terms.term import UNKNOWABLE, WRAPPED

# Margins keep the kernel's other faults, and indices made of the harness's data, from killing it.
LEAST_MARGIN_BYTES = 64 << 10
MOST_MARGIN_BYTES = 64 * MIB
_ALIGN_BYTES = 256  # as of cudaMalloc
_LOOSE_BYTES = 256 * MIB  # past this, a bound is worth making exact
_UNSEEN_BYTES = 16 * MIB  # for code that was not followed


def buffer_for(sizes: Sizes, region: Region, name: str, target: Type) -> Buffer:
    launch = sizes.view.launch
    accesses = [it for it in launch.accesses if it.region is region]
    spans = [_reach(sizes, it) for it in accesses]
    low = min((start for start, _ in spans), default=0)
    high = max((end for _, end in spans), default=0)
    if launch.trace is None or launch.trace.gap or any(it.escapes for it in accesses):
        high = max(high, _UNSEEN_BYTES)
    allocated = _allocated_bytes(sizes, region)
    size = high if allocated is None else allocated
    margin = margin_for(max(-low, high - size))
    each = launch.element_bytes(region) or target.size_bytes or 1
    return Buffer(name, _numbers(target), each, size, margin, allocated is not None)


def margin_for(distance_bytes: int) -> int:
    return round_up(min(max(distance_bytes, LEAST_MARGIN_BYTES), MOST_MARGIN_BYTES), _ALIGN_BYTES)


def _allocated_bytes(sizes: Sizes, region: Region) -> int | None:
    if region.size is None or region.size.traits & (UNKNOWABLE | WRAPPED):
        return None
    size = sizes.scenario.integer(region.size)
    return size if size and size > 0 else None


def _reach(sizes: Sizes, access: Access) -> tuple[int, int]:
    """Return where an access starts and ends if its arithmetic doesn't wrap, or else if it does.

    Ex) `u[threadIdx.x - 1]` is meant to start at -1, but `bins[hash * 31u >> 22]` to wrap.
    """
    for widen in (sizes.exact, lambda term: term):
        low, high = sizes.span(access, widen)
        if high <= _LOOSE_BYTES:
            return low, max(high, 0) + access.size_bytes
    if access.offset.traits & UNKNOWABLE:
        return 0, _LOOSE_BYTES + access.size_bytes
    path = tuple(map(sizes.exact, access.at.path))
    furthest = sizes.furthest(sizes.exact(access.offset), path)
    if furthest is None:
        furthest = sizes.span(access, sizes.exact)[1]
    return 0, furthest + access.size_bytes


def _numbers(type: Type) -> str:
    """Small integers are harmless as floats too, but the bits of a float make a wild index."""
    if isinstance(type, ArrayType):
        return _numbers(type.element)
    if isinstance(type, RecordType) and type.fields:
        own = [_numbers(field.type) for field in type.fields]
        return next((it for it in own if it.startswith("INT")), own[0])
    if isinstance(type, FloatType):
        return {4: "FLOAT", 8: "DOUBLE"}.get(type.size_bytes, "INT16")
    return f"INT{8 * min(type.size_bytes, 8)}" if isinstance(type, IntType) else "INT32"
