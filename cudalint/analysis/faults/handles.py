"""Does the host take device memory for its own or the reverse, or pass it in the wrong form?

on_device[0] = 1;                                  the host follows a pointer from cudaMalloc
thrust::reduce(on_device, on_device + n);          a raw pointer means the host, to Thrust
cudaMemcpyToSymbol(&table, source, bytes);         the symbol would be that temporary pointer
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto

from cudalint.analysis.program.launch import events_of
from cudalint.analysis.program.target import Target
from cudalint.ir import expressions as ex
from cudalint.ir.describe import bare, describe
from cudalint.ir.program import Storage
from cudalint.ir.types import PointerType
from cudalint.symbolic.evaluate.events import Access, Direction, Event, Trace, Transfer
from cudalint.symbolic.evaluate.host_calls import ARRAY, Callee, HostCall
from cudalint.symbolic.evaluate.values import Pointer, Region, Space, as_number, pointers_in
from cudalint.symbolic.terms.term import UNKNOWABLE, leaves

_SYMBOL_AT = {"cudaMemcpyToSymbol": 0, "cudaMemcpyFromSymbol": 1, "cudaGetSymbolAddress": 1}
# The spaces of the target and the source for which each direction fails. Between two device
# pointers, or with pinned memory, the runtime makes any direction work.
_FAILING: dict[Direction, list[tuple[Space, ...]]] = {
    Direction.HOST_TO_DEVICE: [(Space.HOST, Space.DEVICE), (Space.HOST, Space.HOST)],
    Direction.DEVICE_TO_HOST: [(Space.DEVICE, Space.HOST)],
    Direction.DEVICE_TO_DEVICE: [(Space.DEVICE, Space.HOST), (Space.HOST,)],
}


class Handle(Enum):
    ARRAY = auto()
    SYMBOL = auto()
    SHADOW = auto()
    RAW_POINTER = auto()


def on_the_wrong_side(event: Access | Transfer) -> list[Region]:
    """Return the memory for which an access or a copy of the host's fails, if it does."""
    if isinstance(event, Access):
        regions = [event.region]
    else:
        regions = [end.region for end in (event.target, event.source) if end]
    if isinstance(event, Access) or event.direction is Direction.PLAIN:
        regions = [it for it in regions if it.space is Space.DEVICE]
    elif not _has_a_failing_direction(event, regions):
        return []
    # The host has a shadow of each `__device__` variable, which it may touch without a crash.
    return [] if any(it.variable and it.space is Space.DEVICE for it in regions) else regions


def may_be_told_apart(trace: Trace, event: Event, region: Region) -> bool:
    """Ex) `if (is_on_device(p)) cudaFree(p); else free(p);`, where the test is not in sight."""
    asked = [it for it in events_of(trace, HostCall) if it.callee is not Callee.RUNTIME]
    given = (pointer.region for it in asked for arg in it.args for pointer in pointers_in(arg))
    is_tested = any(
        it.traits & UNKNOWABLE or not trace.asked_about.keys().isdisjoint(leaves(it))
        for it in event.at.path
        if it not in trace.required
    )
    return is_tested and region in given


def _has_a_failing_direction(copy: Transfer, ends: list[Region]) -> bool:
    has_both_ends = copy.target is not None and (copy.source is not None or copy.is_fill)
    return has_both_ends and tuple(it.space for it in ends) in _FAILING.get(copy.direction, ())


def misplaced_handles(target: Target) -> Iterator[tuple[HostCall, str, Handle]]:
    for trace in target.file.host_traces:
        for call in events_of(trace, HostCall):
            source = None if call.is_rehearsed else call.source
            found = _misplaced(call, source.args) if isinstance(source, ex.Call) else None
            if found and target.happens(call):
                yield call, describe(found[0]), found[1]


def _misplaced(call: HostCall, written: list[ex.Expr]) -> tuple[ex.Expr, Handle] | None:
    name = call.name.removesuffix("Async")
    pointers = [
        (it, at) for it, at in zip(written, call.args, strict=False) if isinstance(at, Pointer)
    ]
    if name in _SYMBOL_AT and written[1:]:
        symbol = written[_SYMBOL_AT[name]]
        # The form that takes a `const void *` wants just that address.
        is_c_form = isinstance(symbol.type, PointerType) and symbol.type.to_const
        named = bare(address.operand) if isinstance(address := bare(symbol), ex.AddressOf) else None
        if isinstance(named, ex.Var) and named.variable.storage is Storage.DEVICE and not is_c_form:
            return named, Handle.SYMBOL
    elif name in ("cudaMemcpy", "cudaMemset"):
        arrays = [(it, Handle.ARRAY) for it, at in pointers if at.region.name == ARRAY]
        shadows = [(it, Handle.SHADOW) for it, at in pointers if is_shadow(at.region)]
        return next(iter(arrays + shadows * _names_the_device(call)), None)
    elif call.callee is Callee.THRUST and _is_range_alone(call, written):
        return written[0], Handle.RAW_POINTER
    return None


def is_shadow(region: Region) -> bool:
    is_symbol = region.variable is not None and region.variable.storage is Storage.DEVICE
    return is_symbol and not region.is_looked_up


def _names_the_device(call: HostCall) -> bool:
    """Say whether a call takes each shadow that it is given for memory on the device."""
    kind = Direction.HOST_TO_DEVICE if "Memset" in call.name else as_number(call.args[3]).integer
    ends = [isinstance(it, Pointer) and is_shadow(it.region) for it in call.args[:2]]
    return kind == Direction.DEVICE_TO_DEVICE or (kind, ends) in (
        (Direction.HOST_TO_DEVICE, [True, False]),
        (Direction.DEVICE_TO_HOST, [False, True]),
    )


def _is_range_alone(call: HostCall, written: list[ex.Expr]) -> bool:
    """A policy would come first. Any other iterator may choose the device too."""
    first, last = [*call.args, None, None][:2]
    if not isinstance(first, Pointer) or not isinstance(last, Pointer):
        return False
    is_raw = all(isinstance(it.type, PointerType) for it in written[:2])
    has_iterator = any(
        word in getattr(it.type, "name", "")
        for it in written
        for word in ("ptr", "iterator", "unknown")
    )
    is_on_device = first.region is last.region and first.region.space is Space.DEVICE
    return is_raw and is_on_device and not has_iterator and not call.name.startswith("make_")
