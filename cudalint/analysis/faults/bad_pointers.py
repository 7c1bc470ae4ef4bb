"""Does the runtime, or a kernel, get a pointer that leads to no buffer?

float *v = nullptr;
cudaMalloc((void **)v, bytes);            the pointer, where its address is due
cudaMemcpy(&v, host, bytes, ...);         its address, where the pointer is due
clear<<<1, 64>>>(v);                      still null
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto

from cudalint.analysis.faults.lifetimes import FREED_BY
from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import events_of
from cudalint.analysis.program.target import Target
from cudalint.analysis.program.view import View
from cudalint.analysis.suspicions import Suspicion
from cudalint.analysis.verdicts import Verdict
from cudalint.ir import expressions as ex
from cudalint.ir.describe import bare, describe
from cudalint.ir.program import Variable
from cudalint.ir.types import ArrayType, FloatType, IntType, PointerType
from cudalint.ir.walk import walk
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Direction, Trace
from cudalint.symbolic.evaluate.host_calls import Callee, HostCall, NullUse
from cudalint.symbolic.evaluate.values import NULL, Pointer, Space, Value, as_number
from cudalint.symbolic.terms.term import CHOSEN, PER_THREAD, UNKNOWABLE

_DEVICE_ENDS: dict[int | None, tuple[int, ...]] = {
    Direction.HOST_TO_DEVICE: (0,),
    Direction.DEVICE_TO_HOST: (1,),
    Direction.DEVICE_TO_DEVICE: (0, 1),
}
_POINTER_BYTES = 8


class Slip(Enum):
    EXTRA_AMPERSAND = auto()
    MISSING_AMPERSAND = auto()
    BY_VALUE = auto()
    NULL = auto()
    INSIDE = auto()  # of a buffer, where its start is due


class BadArgument(NamedTuple):
    call: HostCall
    name: str
    slip: Slip


def bad_arguments(target: Target) -> Iterator[BadArgument]:
    for trace in target.file.host_traces:
        for call in events_of(trace, HostCall):
            if call.callee is Callee.RUNTIME and not call.is_rehearsed:
                found = next(_slips(target, trace, call), None)
                if found and target.happens(call):
                    yield BadArgument(call, *found)


def _slips(target: Target, trace: Trace, call: HostCall) -> Iterator[tuple[str, Slip]]:
    if not isinstance(call.source, ex.Call) or not call.source.args:
        return
    written = [bare(it) for it in call.source.args]
    if call.name in FREED_BY:
        pointee = written[0].type.target if isinstance(written[0].type, PointerType) else None
        if isinstance(pointee, IntType | FloatType) and _is_unset(call.args[0]):
            yield describe(written[0]), Slip.MISSING_AMPERSAND
        elif parameter := _lost_parameter(target, written[0]):
            yield parameter.name, Slip.BY_VALUE
    elif call.name in ("cudaFree", "cudaFreeHost"):
        if _is_address_of_pointer(call.args[0]):
            yield describe(written[0]), Slip.EXTRA_AMPERSAND
        elif _is_inside(call.args[0]):
            yield describe(written[0]), Slip.INSIDE
    elif call.name.removesuffix("Async") in ("cudaMemcpy", "cudaMemset"):
        yield from _in_copy(target, trace, call, written)


def _in_copy(
    target: Target, trace: Trace, call: HostCall, written: list[ex.Expr]
) -> Iterator[tuple[str, Slip]]:
    is_fill, size = call.name.startswith("cudaMemset"), as_number(call.args[2])
    on_device = (0,) if is_fill else _DEVICE_ENDS.get(as_number(call.args[3]).integer, ())
    # Ex) `cudaMemcpy(table, &row, sizeof(row), ...)` copies the pointer on purpose.
    is_longer = not size.traits & UNKNOWABLE and (
        size.integer is None or size.integer > _POINTER_BYTES
    )
    for at in (0,) if is_fill else (0, 1):
        if _is_address_of_pointer(call.args[at]) and (at in on_device or is_longer):
            yield describe(written[at]), Slip.EXTRA_AMPERSAND
        elif call.args[at] is NULL and size.integer != 0 and _is_surely_null(target, trace, call):
            yield describe(written[at]), Slip.NULL


def _is_address_of_pointer(value: Value) -> bool:
    if not isinstance(value, Pointer) or value.region.space is not Space.HOST:
        return False
    return value.region.variable is not None and isinstance(value.region.type, PointerType)


def _is_inside(value: Value) -> bool:
    if not isinstance(value, Pointer) or not value.offset.integer:
        return False
    return value.region.is_made_here and value.region.space is not Space.HOST


def _is_unset(value: Value) -> bool:
    """Ex) `cudaMalloc((void **)slots, bytes)` may be right for a `char *` that points at room."""
    return not isinstance(value, Pointer) or value.region.name.endswith("no linted code sets")


def _lost_parameter(target: Target, address: ex.Expr) -> Variable | None:
    """Ex) `void upload(float *to, ...) { cudaMalloc(&to, bytes); cudaMemcpy(to, ...); }`"""
    named = bare(address.operand) if isinstance(address, ex.AddressOf) else None
    if not isinstance(named, ex.Var) or not isinstance(named.variable.type, PointerType):
        return None
    around = target.file.whole.owners.get(named.variable)
    if around is None or around.body is None:
        return None
    uses = [
        it for it in walk(around.body) if isinstance(it, ex.Var) and it.variable is named.variable
    ]
    filling = {
        node
        for it in walk(around.body)
        if isinstance(it, ex.Call)
        and describe(it.callee).startswith(("cudaMalloc", "cudaHostAlloc", "cudaMem"))
        for node in walk(it.args[0])
    }
    return named.variable if filling.issuperset(uses) else None


def _is_whole(target: Target, trace: Trace) -> bool:
    """Code that was not read, such as a member's initialiser, may have set a pointer."""
    return not (trace.gap or trace.skipped or trace.unread or target.file.program.parse_errors)


def _is_surely_null(target: Target, trace: Trace, event: HostCall) -> bool:
    """A test of an input, or an unknown one, may spare the call."""
    is_whole = _is_whole(target, trace)
    return is_whole and not any(it.traits & (UNKNOWABLE | CHOSEN) for it in event.at.path)


def null_use(target: Target, view: View) -> tuple[NullUse, str, Verdict] | None:
    """Return a kernel's access through a null argument that nothing but a thread's place guards."""
    launch = view.launch
    uses, kernel = events_of(launch.trace, NullUse), launch.kernel
    if not uses or kernel is None or not _is_whole(target, launch.host):
        return None
    given = zip(kernel.params, launch.event.args or (), strict=False)
    nulls = [it.name for it, (value, _) in given if value is NULL and _is_buffer(it)]
    for use in uses:
        named = [it for it in nulls if use.at.span.text.lstrip("(*").startswith(it)]
        tests = [it for it in use.at.path if it.traits & UNKNOWABLE or not it.traits & PER_THREAD]
        if named and not tests and not any(it.traits & UNKNOWABLE for it in launch.event.at.path):
            with view.asking("bounds", "null"):
                if verdict := grade(view, Suspicion(view.query((), use.at.path))):
                    return use, max(named, key=len), verdict
    return None


def _is_buffer(parameter: Variable) -> bool:
    return isinstance(parameter.type, PointerType | ArrayType)
