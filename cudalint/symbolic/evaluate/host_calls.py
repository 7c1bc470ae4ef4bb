"""The host's calls of code that is not the user's own, as far as buffers and streams care.

    cudaEventRecord(done, first);     a call of the runtime, with the values of its arguments
    wait_for_everything();            a call of unseen code, which may do anything

They are noted in rehearsals too, and don't count as events of a loop. So a loop that does nothing
but wait is not run for their sake, and still leaves a trace.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from enum import Enum, auto

from cudalint.ir.expressions import Binary, Expr
from cudalint.ir.program import Function
from cudalint.ir.spans import Span
from cudalint.ir.types import UNKNOWN, IntType, PointerType
from cudalint.records import record
from cudalint.symbolic.evaluate import values
from cudalint.symbolic.evaluate.events import Event
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.values import Contents, Pointer, Region, Space, Value, pointers_in
from cudalint.symbolic.terms.term import Term


class Callee(Enum):
    RUNTIME = auto()  # CUDA's own, and the C library's functions on memory
    THRUST = auto()
    TORCH = auto()
    OTHER_LIBRARY = auto()
    UNSEEN = auto()


@record
class HostCall(Event):
    """`receiver` is the handle of the tensor whose method it is. A rehearsed one may not happen."""

    callee: Callee
    name: str
    args: Sequence[Value]
    source: Expr | None
    is_rehearsed: bool
    receiver: Value | None = None


@record
class NewHandle(Event):
    """A stream, an event or a `cudaArray`, which is known by its region."""

    region: Region
    flags: int | None


@record
class NullUse(Event):
    """A kernel's load or store through a null pointer."""

    is_write: bool


@record
class Division(Event):
    """Of integers, on the host."""

    divisor: Term
    source: Binary


STREAM, EVENT, ARRAY = KINDS = ("a stream", "an event", "a cudaArray")
DATA_OF = "the data of"  # the name of a call whose argument is its receiver's pointer
_ANY_POINTER = PointerType(UNKNOWN)
_OF_MEMORY = ("free", "fwrite", "memcpy", "memmove", "memset", "python_argument")
_ON_THE_GPU = ("cub", "curand", "driver", "nccl", "opencv")  # the starts of stubs' file names
_STORED_FUNCTION = ("std_functional.h", "operator()")  # of a `std::function`
_OF_NO_INTEREST = ("size", "numel", "dim", "scalar_type", "sizes", "options", "dtype")


def of_library(
    m: Machine, call: Expr, function: Function, this: Value | None, args: Sequence[Value]
) -> None:
    name, header = (
        function.name.removeprefix("__cudalint::"),
        os.path.basename(function.span.file.path),
    )
    if (name.startswith("cuda") and header != "torch_tensor.h") or name in _OF_MEMORY:
        note(m, call.span, Callee.RUNTIME, name, args, call)
    elif header.startswith("torch") and name not in _OF_NO_INTEREST:
        held = m.memory.get(this.region, this.region.initial) if isinstance(this, Pointer) else None
        offset = this.offset.integer if isinstance(this, Pointer) else None
        is_tensor = header == "torch_tensor.h" and offset is not None
        handle = (
            held.read(offset or 0, _ANY_POINTER)
            if is_tensor and isinstance(held, Contents)
            else None
        )
        note(m, call.span, Callee.TORCH, name, args, call, handle)
    elif name.startswith("make_") and "Guard>" in call.span.text:  # Ex) `make_unique<CUDAGuard>`
        note(m, call.span, Callee.TORCH, "DeviceGuard", args, call)
    elif header == "thrust.h":
        note(m, call.span, Callee.THRUST, name, args, call)
    elif (
        header.startswith(_ON_THE_GPU)
        or (header, name) == _STORED_FUNCTION
        or any(map(_may_reach_the_gpu, args))
    ):
        note(m, call.span, Callee.OTHER_LIBRARY, name, args, call)


def _may_reach_the_gpu(value: Value) -> bool:
    """Ex) `std::for_each(first, last, cudaStreamSynchronize)` is given a function that does."""
    return isinstance(value, values.Callee) or any(
        it.region.space in (Space.DEVICE, Space.MANAGED) for it in pointers_in(value)
    )


def note(
    m: Machine,
    span: Span,
    callee: Callee,
    name: str = "",
    args: Sequence[Value] = (),
    source: Expr | None = None,
    receiver: Value | None = None,
) -> None:
    if m.alive and not m.on_device:
        at = m.moment(span)
        m.trace.events.append(HostCall(at, callee, name, args, source, m.is_rehearsing, receiver))


def note_division(m: Machine, source: Binary, divisor: Term) -> None:
    is_open = isinstance(divisor.type, IntType) and not divisor.value
    if is_open and m.alive and not m.is_rehearsing and isinstance(source.type, IntType):
        m.trace.events.append(Division(m.moment(source.span), divisor, source))


def new_handle(m: Machine, call: Expr, args: list[Value]) -> Value:
    kind, flags = (getattr(it, "integer", None) for it in args)
    region = Region(KINDS[kind or 0], Space.UNKNOWN)
    region.span = m.moment(call.span).span
    m.record(NewHandle(m.moment(call.span), region, flags))
    return Pointer(region)
