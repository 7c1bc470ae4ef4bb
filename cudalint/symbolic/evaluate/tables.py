"""Loads on the host from a short table, at an index that is not constant.

    static const Kernel by_width[] = {blur<3>, blur<5>, blur<7>};
    by_width[w]<<<grid, block>>>(image);

The result is a choice among the entries: `blur<3>` where `w == 0`, and so on. An index outside the
table is undefined, so the path goes on only for those inside.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import gcd

from cudalint.ir.naming import as_code
from cudalint.ir.types import ArrayType, IntType, PointerType, RecordType, Type, layout_bytes
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.members import indexed_array
from cudalint.symbolic.evaluate.values import (
    NULL,
    Callee,
    Choice,
    Contents,
    Pointer,
    Space,
    Value,
    choose,
    unknown,
)
from cudalint.symbolic.terms.build import all_of, compare, without_casts
from cudalint.symbolic.terms.linear import products
from cudalint.symbolic.terms.term import INPUT, UNKNOWABLE, ZERO, Term, constant

_MAX_ENTRIES = 64


def looked_up(m: Machine, place: Pointer, held: Contents, type: Type) -> Value | None:
    """Return the entry at a place, if this is a table of sizes, functions or like buffers."""
    region, offset = place
    parts = dict(products(offset))
    base = parts.pop((), 0)
    starts, entries = _starts(place, type), entries_of(place, held, type)
    if not entries:
        return None
    if isinstance(type, PointerType):
        buffer = unknown(type, f"an element of `{as_code(region.name)}`", (offset,))
        if take_their_size(buffer, entries):
            return buffer
    if not all(_is_known(entry, type) for entry in entries):
        return None
    # A launcher is an entry too, as its address is taken. That tells as much, if no size is known.
    has_launchers = any(isinstance(it, Callee) and not it.function.is_kernel for it in entries)
    if has_launchers and not (m.trace.is_of_main or m.allocations):
        return None
    if isinstance(type, IntType) and offset.traits & UNKNOWABLE:
        return None
    # Witnesses and triggers speak of the index, where there is just one.
    (factors, coefficient), *others = parts.items()
    is_plain = not others and len(factors) == 1 and coefficient == starts.step
    index = without_casts(factors[0]) if is_plain else offset
    keys = [constant((start - base) // starts.step if is_plain else start) for start in starts]
    if index.traits & INPUT:
        inside = all_of([compare("<=", keys[0], index), compare("<=", index, keys[-1])])
        m.branch(inside, lambda: None, m.abort)
    result = entries[-1]
    for count, (key, entry) in enumerate(zip(keys[-2::-1], entries[-2::-1], strict=True), 2):
        test = compare("==", index, key)
        is_function = isinstance(type, PointerType) and entry != result
        result = Choice(test, entry, result, count) if is_function else choose(test, entry, result)
    return result


def entries_of(place: Pointer, held: Contents, type: Type) -> list[Value]:
    """Return all that a place may hold; none if they are too many."""
    return [held.read(start, type) for start in _starts(place, type)]


def _starts(place: Pointer, type: Type) -> range:
    region, offset = place
    size_bytes = region.size.integer if region.size else region.type.size_bytes
    parts = dict(products(offset))
    base = parts.pop((), 0)
    stride = gcd(*parts.values())
    if not size_bytes or not stride or size_bytes > stride * _MAX_ENTRIES:
        return range(0)
    first = base % stride
    # Ex) `batch.inputs[i]` is none of the members beside the array.
    if isinstance(type, PointerType) and (member := indexed_array(region.type, offset)):
        first, size_bytes = member.start + (base - member.start) % stride, member.stop
    return range(first, size_bytes - layout_bytes(type) + 1, stride)


def take_their_size(pointer: Value | None, buffers: Iterable[Value | None]) -> bool:
    """Give an unknown pointer the size of the buffers on the GPU that it may be, if they agree.

    Ex) `fields[step % 2]`. In all else it stays unknown: it may write any buffer, or free it.
    """
    starts = [
        it.region if isinstance(it, Pointer) and it.offset is ZERO else None for it in buffers
    ]
    kinds = {it and (it.space, it.size, it.is_tensor) for it in starts}
    first = starts[0] if len(kinds) == 1 else None
    if not first or first.space not in (Space.DEVICE, Space.MANAGED) or first.variable:
        return False
    if isinstance(pointer, Pointer):
        pointer.region.size, pointer.region.is_tensor = first.size, first.is_tensor
    return True


def _is_known(entry: Value, type: Type) -> bool:
    if isinstance(entry, Contents) and isinstance(type, RecordType):
        fields = [it for it in type.fields if not isinstance(it.type, ArrayType)]
        return any(_is_set(entry.read(it.offset_bytes, it.type), it.type) for it in fields)
    return entry is NULL or _is_set(entry, type)


def _is_set(entry: Value, type: Type) -> bool:
    if isinstance(entry, Callee):
        return True
    return isinstance(type, IntType) and isinstance(entry, Term) and not entry.traits & UNKNOWABLE
