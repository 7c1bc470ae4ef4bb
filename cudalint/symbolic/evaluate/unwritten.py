"""Keeping track of memory that starts out with no value, until it may have been given one.

    cudaMalloc(&sums, bytes);          new memory
    thrust::fill_n(sums, n, 0);        a library has it: a `Handover`
    float total;                       in a kernel: its loads and stores are `VariableUse` events

A tensor's memory is known by the place of the call that made it, as it has no region until then.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from cudalint.ir.program import Function
from cudalint.ir.spans import Span
from cudalint.ir.types import PointerType, RecordType, ReferenceType, Type
from cudalint.regexes import regex
from cudalint.symbolic.evaluate import host_calls
from cudalint.symbolic.evaluate.events import Access, Handover, VariableUse
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.values import (
    Cells,
    Choice,
    Closure,
    Either,
    Overlay,
    Pointer,
    Region,
    Slice,
    Space,
    Value,
)
from cudalint.symbolic.terms.term import OPAQUE

if TYPE_CHECKING:
    from cudalint.symbolic.evaluate.unseen_code import Argument

_MAKES_EMPTY = regex(r"(?:\w+::)*(?:empty|empty_like|empty_symint|new_empty)")
# The stubs that write no memory, or that record what they write.
_IS_FOLLOWED = regex(
    r"(?:\w+::)*(?:cuda(?:Malloc\w*|Mem(?:cpy|set)(?:Async)?|Free)|printf|swap"
    r"|(?:__nv_atomic|atomic|gpuAtomic|fastAtomic)\w*"
    r"|\w*data_ptr|data|packed_accessor\d*|n?dim\w*|numel|sizes?|strides?|\w*type|device|options"
    r"|is_\w+|get_device|defined|\w*contiguous|view|\w+_like|new_\w+)"
)


def key_of(region: Region) -> Region | Span:
    return region.span if region.is_tensor and region.span else region


def is_lost(region: Region) -> bool:
    """Say whether a pointer was not followed, so that it may lead into any memory."""
    return region.is_present is not None and bool(region.is_present.traits & OPAQUE)


def to_library(
    m: Machine, span: Span, function: Function, this: Value | None, args: Iterable[Argument]
) -> None:
    """Note a call of a stub, whose body need not show all that the real function writes."""
    if not m.on_device and _MAKES_EMPTY.fullmatch(function.name) and _is_tensor(function.result):
        m.trace.blank[span] = None
    elif (m.on_device or _has_blank(m)) and not _IS_FOLLOWED.fullmatch(function.name):
        values = [arg.value for arg in args if not m.on_device or _may_be_written(arg.type)]
        is_changed = this is not None and not (m.on_device and function.is_const)
        hand_over(m, [*values, this if is_changed else None], span)


def _is_tensor(type: Type) -> bool:
    return isinstance(type, RecordType) and "Tensor" in type.name


def _may_be_written(type: Type) -> bool:
    return not (isinstance(type, PointerType | ReferenceType) and type.to_const)


def to_unseen_code(m: Machine, values: Iterable[Value], span: Span) -> None:
    """Besides its arguments, it has the globals and the objects from outside."""
    values = list(values)
    m.waits += 1
    host_calls.note(m, span, host_calls.Callee.UNSEEN, args=values)
    if not m.on_device and _has_blank(m):
        lasting = [held for region, held in m.memory.items() if not region.is_made_here]
        hand_over(m, [*values, *lasting], span)


def _has_blank(m: Machine) -> bool:
    return any(_is_blank(m, it) for it in m.trace.blank)


def _is_blank(m: Machine, memory: Region | Span | None) -> bool:
    """Ex) `if (rows == 0) return {sums, counts};` hands them over on that path alone."""
    if memory is None or memory not in m.trace.blank:
        return False
    handed = m.trace.blank[memory]
    return handed is None or m.path[: len(handed)] != handed


def hand_over(m: Machine, values: Iterable[Value | None], span: Span) -> None:
    """Give up on the memory that the values lead to. A kernel's trace keeps no order of that."""
    if m.on_device:
        m.trace.handed.update(it.region for it in pointers_among(m, values, is_deep=False))
        return
    for pointer in pointers_among(m, values, is_deep=True) if _has_blank(m) else ():
        region = pointer.region
        tensor = m.tensors.tensors.get(pointer) if m.tensors else None
        own = tensor.storage.span if tensor else key_of(region)
        is_any = is_lost(region) and not isinstance(region.type, RecordType)
        for memory in m.trace.blank if is_any else [own]:
            if memory is not None and _is_blank(m, memory):
                m.record(Handover(m.moment(span), memory))
                if m.alive and not m.is_rehearsing:
                    m.trace.blank[memory] = m.path


def held_in(m: Machine, pointer: Value | None) -> list[Value | None]:
    return [m.memory.get(it.region) for it in pointers_among(m, [pointer], is_deep=False)]


def pointers_among(m: Machine, values: Iterable[Value | None], is_deep: bool) -> Iterator[Pointer]:
    pending, seen = list(values), set()
    while pending:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, Pointer):
            yield value
            if is_deep and value.region.space is not Space.DEVICE:
                pending.append(m.memory.get(value.region))
        elif isinstance(value, Choice | Either):
            pending += value.then, value.otherwise
        elif isinstance(value, Cells):
            pending += value.under, *(cell for _, cell in value.cells.values())
        elif isinstance(value, Overlay):
            pending += value.under, value.over
        elif isinstance(value, Slice):
            pending.append(value.whole)
        elif isinstance(value, Closure):
            pending += value.this, *value.copies.values(), *value.bindings.values()


def note_variable(m: Machine, access: Access) -> None:
    """Record a use of a variable in `Trace.unset`, unless a store has surely come before it."""
    stores, at = m.trace.unset[access.region], access.at
    if not m.alive or any(
        at.path[: len(it.path)] == it.path and at.loops[: len(it.loops)] == it.loops
        for it in stores
    ):
        return
    m.record(VariableUse(at, access))
    is_whole = access.size_bytes == access.region.type.size_bytes
    if access.is_write and is_whole and not m.is_rehearsing:
        stores.append(at)
