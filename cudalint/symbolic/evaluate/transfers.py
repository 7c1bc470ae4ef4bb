"""Copies and fills: what they record, and what they leave in the memory that is tracked."""

from __future__ import annotations

from cudalint.ir import expressions as ex
from cudalint.ir.describe import bare
from cudalint.ir.types import UNKNOWN, ArrayType, IntType, PointerType, RecordType, pointee
from cudalint.symbolic.evaluate import constant_memory, events, unwritten
from cudalint.symbolic.evaluate.events import Direction
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.memory import forget, is_tracked, load, store
from cudalint.symbolic.evaluate.unseen_code import escape
from cudalint.symbolic.evaluate.values import (
    NULL,
    ZEROS,
    Contents,
    Fresh,
    Pointer,
    Space,
    Value,
    as_cells,
    as_number,
    fresh,
    pointers_in,
    unknown,
)
from cudalint.symbolic.terms.term import DATA, ZERO, Term

_BYTE = IntType(8, False)
_MAX_BYTES_AT_ONCE = 64


def copy(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    target, source, size, direction = args
    return _transfer(m, call, target, source, as_number(size), as_number(direction))


def fill(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    target, size, direction = args
    return _transfer(m, call, target, None, as_number(size), as_number(direction))


def zero(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    """Ex) `memset(&options, 0, sizeof(options))`"""
    target, size = args
    if isinstance(target, Pointer) and _is_a_whole_record(m, target, as_number(size)):
        m.memory[target.region] = ZEROS
    return NULL


def _is_a_whole_record(m: Machine, place: Pointer, size: Term) -> bool:
    region = place.region
    is_own = region.variable is not None and is_tracked(m, region) and m.alive and not m.on_device
    is_whole = place.offset.value == 0 and size.integer == (region.type.size_bytes or -1)
    return is_own and is_whole and isinstance(region.type, RecordType)


def _transfer(
    m: Machine, call: ex.Expr, target: Value, source: Value | None, size: Term, kind: Term
) -> Value:
    direction = Direction.INFERRED if kind.integer is None else Direction(kind.integer)
    copied = _copied(m, target, source, size)
    unwritten.hand_over(m, [target, *unwritten.held_in(m, source)], call.span)
    for region, _ in pointers_in(target):
        if copied:
            m.memory[region] = copied
        elif is_tracked(m, region) and m.alive and region.space is not Space.UNKNOWN:
            if region.variable and region.size is None:
                m.memory[region] = fresh(DATA, region.name, region.type)
            elif source is not None or not _is_unset(m.memory.get(region, region.initial)):
                forget(m, region, f"`{region.name}`, filled by a copy")
    if m.on_device:
        _move_in_a_kernel(m, call, target, source, size)
        return NULL
    constant_memory.note_copy(m, target, source, size, call.span)
    users_call = m.users_call
    pointers = users_call.args[: 1 if source is None else 2] if users_call else []
    sizes = {pointee(bare(arg).type).size_bytes for arg in pointers} - {None}
    ends = [end if isinstance(end, Pointer) else None for end in (target, source)]
    element_bytes = 1 if len(sizes) > 1 else next(iter(sizes), None)
    at = m.moment(call.span)
    held = _pointer_fields(m, ends[1]) if ends[1] else {}
    transfer = events.Transfer(
        at, ends[0], ends[1], size, direction, element_bytes, users_call, source is None, held
    )
    m.record(transfer)
    return NULL


def _is_unset(held: Value | None) -> bool:
    return isinstance(held, Fresh) and held.is_unset


def _move_in_a_kernel(
    m: Machine, call: ex.Expr, target: Value, source: Value | None, size: Term
) -> None:
    """Ex) `memcpy(&value, bytes + at, 4)` is a load that needs no alignment."""
    type = ArrayType(_BYTE, size.integer)

    def is_one_access(place: Value) -> bool:
        is_short = 0 < (size.integer or 0) <= _MAX_BYTES_AT_ONCE
        return is_short and isinstance(place, Pointer) and not is_tracked(m, place.region)

    value = ZEROS if source is None else unknown(type, "what `memcpy` copies")
    if source and is_one_access(source):
        value = load(m, source, type, call.span)
    elif source:
        escape(m, source, PointerType(UNKNOWN, to_const=True), call.span)
    if is_one_access(target):
        store(m, target, value, type, call.span)
    else:
        escape(m, target, UNKNOWN, call.span)


def _copied(m: Machine, target: Value, source: Value | None, size: Term) -> Contents | None:
    """Return what a buffer or a record on the host holds after all of it is copied."""
    if not isinstance(target, Pointer) or not isinstance(source, Pointer) or not m.alive:
        return None
    if not is_tracked(m, source.region) or m.on_device or source.offset.value != 0:
        return None
    whole = target.region.size and target.region.size.integer
    is_table = target.region.space is Space.HOST and whole is not None and whole == size.integer
    if not (is_table and target.offset.value == 0) and not _is_a_whole_record(m, target, size):
        return None
    held = m.memory.get(source.region, source.region.initial)
    return held if isinstance(held, Contents) else None


def inherit(m: Machine, call: ex.Expr, args: list[Value]) -> Value:
    """Ex) `sizes.push_back(rows); sizes.push_back(64);` keeps `rows`."""
    target, source = args
    if isinstance(target, Pointer) and isinstance(target.region.initial, Fresh):
        target.region.initial.is_unset &= source is NULL
    if isinstance(target, Pointer) and isinstance(source, Pointer) and source.offset is ZERO:
        held = m.memory.get(source.region)
        if isinstance(held, Contents) and target.region.space is Space.HOST:
            m.memory[target.region] = held
    return NULL


def _pointer_fields(m: Machine, record: Pointer) -> dict[int, Pointer]:
    """Return the pointers in a record or an array on the host, by their offsets."""
    held = m.memory.get(record.region)
    if not isinstance(held, Contents) or record.offset.value != 0:
        return {}
    type = record.region.type
    fields = type.fields if isinstance(type, RecordType) else []
    found = {
        each.offset_bytes: held.read(each.offset_bytes, each.type)
        for each in fields
        if isinstance(each.type, PointerType)
    }
    found |= {offset: value for offset, (_, value) in as_cells(held).cells.items()}
    return {offset: value for offset, value in found.items() if isinstance(value, Pointer)}
