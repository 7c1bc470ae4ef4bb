"""Loads and stores. A thread's own variables are tracked; device memory is recorded instead."""

from __future__ import annotations

from cudalint.ir.naming import as_code
from cudalint.ir.spans import Span
from cudalint.ir.types import (
    BOOL,
    LONG,
    UNKNOWN,
    UNSIZED_INT,
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    RecordType,
    Type,
    layout_bytes,
)
from cudalint.symbolic.evaluate import members, unwritten
from cudalint.symbolic.evaluate.buffer_arrays import Buffers, with_buffer
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.evaluate.host_calls import NullUse
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.tables import entries_of, looked_up, take_their_size
from cudalint.symbolic.evaluate.values import (
    NULL,
    ZEROS,
    Cells,
    Choice,
    Closure,
    Contents,
    Fresh,
    Overlay,
    Pointer,
    Region,
    Space,
    Value,
    as_cells,
    as_number,
    each_way,
    fresh,
    reinterpret,
    unknown,
)
from cudalint.symbolic.terms.build import add, cast, multiply
from cudalint.symbolic.terms.conditions import decided_by, on_path
from cudalint.symbolic.terms.term import (
    DATA,
    FALSE,
    INPUT,
    MARKS,
    OPAQUE,
    ROUND,
    TARGET,
    THREAD,
    TRUE,
    ZERO,
    Term,
    constant,
    opaque,
)

_ON_DEVICE = (Space.LOCAL, Space.CONSTANT)
_ON_HOST = (Space.HOST, Space.CONSTANT, Space.UNKNOWN)
_MAX_CELLS = 96
_MAX_FIELDS = 512
_MAX_OVERLAYS = 64
_WIDEST_ACCESS_BYTES = 16


def is_tracked(m: Machine, region: Region) -> bool:
    return region.space in (_ON_DEVICE if m.on_device else _ON_HOST)


def load(m: Machine, place: Value, type: Type, span: Span) -> Value:
    if not isinstance(place, Pointer):
        if isinstance(place, Choice):
            return _load_either(m, place, type, span)
        if place is NULL and m.on_device:
            m.record(NullUse(m.moment(span), is_write=False))
        return unknown(type, "a load from an unknown address")
    region = place.region
    if region.space not in (_ON_DEVICE if m.on_device else _ON_HOST):
        return _load_data(m, place, type, span)
    if m.unread and region in m.unread:
        m.unread.pop(region).is_read = True
    value = _load_tracked(m, place, type, span)
    if region.space is Space.LOCAL and (region.size is not None or _may_pass_its_end(place, type)):
        m.record(_access(m, place, type, span, loaded=value))
    elif region in m.trace.unset:
        unwritten.note_variable(m, _access(m, place, type, span, loaded=value))
    return value


def _may_pass_its_end(place: Pointer, type: Type) -> bool:
    """Ex) `((float *)&quad)[k]`, or `*(float4 *)&pair`, for a variable that is no array."""
    region, offset = place
    if type is region.type and offset is ZERO:
        return False
    if region.variable is None or region.space is not Space.LOCAL:
        return False
    own_bytes, size_bytes = region.type.size_bytes, type.size_bytes
    if not own_bytes or not size_bytes or not isinstance(type, IntType | FloatType | RecordType):
        return False
    if UNSIZED_INT in (type, region.type):
        return False
    return offset.integer is None or offset.integer + size_bytes > own_bytes


def _access(
    m: Machine,
    place: Pointer,
    type: Type,
    span: Span,
    loaded: Value | None = None,
    stored: Value | None = None,
) -> Access:
    region, offset = place
    access = Access(m.moment(span), region, offset, _width(region, type), loaded is None, stored)
    access.align_bytes, access.loaded = min(align_bytes(type), _WIDEST_ACCESS_BYTES), loaded
    return access


def align_bytes(type: Type) -> int:
    if isinstance(type, ArrayType):
        return align_bytes(type.element)
    return (type.align_bytes if isinstance(type, RecordType) else type.size_bytes) or 1


def _load_tracked(m: Machine, place: Pointer, type: Type, span: Span) -> Value:
    region, offset = place
    held = m.memory.get(region, region.initial)
    if isinstance(held, Contents):
        if offset.value is None:
            return _load_somewhere(m, place, held, type, span)
        value = held.read(int(offset.value), type)
        if isinstance(held, Fresh) and held.array and isinstance(value, Term):
            m.elements[value] = held.array
        return value
    if held is None or offset.value != 0:
        return unknown(type, f"`{region.name}`, which no linted code sets")
    if isinstance(held, Term) and held.type == type:
        return on_path(m.path, held) if held.op == "select" and held.traits & THREAD else held
    if isinstance(held, Choice) and not m.on_device:
        held = _side_taken(m, held)
    if isinstance(type, RecordType) and not isinstance(held, Closure | Choice):
        return Cells({0: (layout_bytes(region.type), held)}, Fresh(OPAQUE, "reinterpreted bits"))
    return reinterpret(held, type)


def _side_taken(m: Machine, value: Value) -> Value:
    """Ex) `if (staged) from = scratch;` and later `if (staged) transpose<<<...>>>(from, to);`"""
    while isinstance(value, Choice) and (test := decided_by(m.path, value.test)).value is not None:
        value = value.then if test.value else value.otherwise
    return value


def _width(region: Region, type: Type) -> int:
    """Return the bytes that an access takes, in the units of the region's offsets."""
    is_real = region.size is not None and not has_made_up_size(region.type)
    return (type.size_bytes or 1) if is_real else layout_bytes(type)


def _load_either(m: Machine, place: Choice, type: Type, span: Span) -> Value:
    if isinstance(place.then, Term) or isinstance(place.otherwise, Term):
        # One side is null or unknown. The program wouldn't go through a null pointer.
        null, other = sorted(place[1:3], key=lambda side: not isinstance(side, Term))
        if isinstance(null, Term) and null.value == 0:
            return load(m, other, type, span)
    return m.branch(
        place.test,
        lambda: load(m, place.then, type, span),
        lambda: load(m, place.otherwise, type, span),
    )


def _load_data(m: Machine, place: Pointer, type: Type, span: Span) -> Value:
    region, offset = place
    key = (region, offset, type, m.stores.get(region))
    if key not in m.results:
        loaded = fresh(DATA, region.name, type, (offset,))
        if isinstance(loaded, Term):
            loaded.source = region
        elif isinstance(loaded, Fresh):
            loaded.origin = region
        elif isinstance(loaded, Pointer) and loaded.region.is_present:
            loaded.region.is_present.source = region
        m.results[key] = _with_constants(m, place, type, loaded) if m.constants else loaded
    if m.on_device or not region.is_tensor or region.space is Space.DEVICE:
        m.record(_access(m, place, type, span, loaded=m.results[key]))
    return m.results[key]


def _with_constants(m: Machine, place: Pointer, type: Type, data: Value) -> Value:
    """Put in what the host has copied to a `__constant__` variable: see `constant_memory`."""
    start = place.offset.integer
    for (variable, at), number in m.constants.items():
        if variable is place.region.variable and start is not None:
            if at == start and number.type == type:
                return number
            if isinstance(data, Fresh) and at >= start:
                data.set(at - start, number.type, number)
    return data


def _load_somewhere(m: Machine, place: Pointer, held: Contents, type: Type, span: Span) -> Value:
    """Load from an offset that is not constant."""
    region, offset = place
    if held is ZEROS:
        return held.read(0, type)
    if isinstance(held, Buffers) and held.at is offset and isinstance(type, PointerType):
        return held.latest
    name = _name_of(held) if isinstance(held, Fresh) and held.trait == INPUT else region.name
    if region.space is Space.UNKNOWN and (array := members.indexed_array(region.type, offset)):
        name = members.name_at(region, array.start).partition("[")[0]
        if (region, array) in m.filled_members:
            return unknown(type, f"an element of `{name}`", (offset,))
        held = members.under_the_writes(held, array)
    varying = 0 if m.on_device else OPAQUE | ROUND
    is_uniform = not offset.traits & ~(INPUT | TARGET | MARKS | varying)
    if is_uniform and isinstance(held, Fresh) and held.trait == INPUT:
        if held in m.checked_arrays:
            return unknown(type, f"an element of `{name}`, which a loop has checked")
        key = (held, offset, type)
        if key not in m.results:
            element = m.results[key] = fresh(INPUT, f"{name}[...]", type)
            if offset.traits & varying:
                _note_element(m, element, held)
        return m.results[key]
    if not m.on_device and (entry := looked_up(m, place, held, type)) is not None:
        return entry
    m.varying_loads += isinstance(type, IntType)
    trait = DATA if m.on_device and isinstance(type, FloatType) else OPAQUE
    if region.is_made_here and region.variable is None and not m.on_device:  # on the heap
        name = "".join(m.moment(span).span.text[:60].partition("[")[0].split()) or name
    element = fresh(trait, f"an element of `{as_code(name)}`", type, (offset,))
    if m.on_device and isinstance(type, PointerType) and not isinstance(held, Fresh):
        # Ex) `batch.inputs[k]`: a short loop is unrolled for it, if the host shows their sizes.
        buffers = entries_of(place, held, type)
        m.varying_loads += any(isinstance(it, Pointer) and it.region.size for it in buffers)
        take_their_size(element, buffers)
    return held.sized(element, type) if isinstance(held, Buffers) else element


def _note_element(m: Machine, element: Value, array: Fresh) -> None:
    behind = element.region.initial if isinstance(element, Pointer) else element
    if isinstance(behind, Term):
        m.elements[behind] = array
    elif isinstance(behind, Fresh):
        behind.array = array


def _name_of(array: Fresh) -> str:
    return array.name.removesuffix("__items").removesuffix("->").removesuffix(".")


def store(m: Machine, place: Value, value: Value, type: Type, span: Span) -> None:
    if not m.alive:
        return
    if not isinstance(place, Pointer):
        if isinstance(place, Choice):
            m.branch(
                place.test,
                lambda: store(m, place.then, value, type, span),
                lambda: store(m, place.otherwise, value, type, span),
            )
        elif place is not NULL:
            m.trace.handed.add(None)
        elif m.on_device:
            m.record(NullUse(m.moment(span), is_write=True))
        return
    region, offset = place
    tracked = is_tracked(m, region)
    is_buffer = region.space is Space.MANAGED or (region.space is Space.UNKNOWN and m.loops)
    is_checked = m.on_device and (region.size or not tracked or _may_pass_its_end(place, type))
    if is_checked or region.space is Space.DEVICE or is_buffer:
        m.record(_access(m, place, type, span, stored=value))
    elif region in m.trace.unset:
        unwritten.note_variable(m, _access(m, place, type, span, stored=value))
    if not isinstance(value, Term) and (not tracked or offset.value is None):
        unwritten.hand_over(m, [value], span)
    if not tracked:
        m.stores[region] = m.stores.get(region, 0) + 1
    elif offset.value is None:
        if isinstance(value, Contents) and isinstance(type, RecordType) and not m.on_device:
            _note_members(m, value, type)
        if buffers := with_buffer(region, m.memory.get(region, region.initial), offset, value):
            m.memory[region] = buffers
        # The field beside an indexed array is still what it was, and sizes often live there.
        elif region.space is not Space.UNKNOWN or not isinstance(region.type, RecordType):
            forget(m, region, f"`{region.name}`, written at a varying index")
        elif not m.on_device:
            m.filled_members.add((region, members.indexed_array(region.type, offset)))
    else:
        m.memory[region] = _written(m, region, int(offset.value), value, type)


def _note_members(m: Machine, element: Contents, type: RecordType) -> None:
    """Ex) after `layers.push_back(layer)`, another entry may load `width` from some element."""
    for field in type.fields:
        if isinstance(field.type, IntType) and not m.is_rehearsing:
            m.trace.left[field.name] = element.read(field.offset_bytes, field.type)


def _written(m: Machine, region: Region, offset: int, value: Value, type: Type) -> Value:
    held = m.memory.get(region, region.initial)
    size = layout_bytes(type)
    is_object = region.space is not Space.UNKNOWN and region.type is not UNKNOWN
    is_whole = offset == 0 and (is_object or not isinstance(held, Contents))
    is_whole = is_whole and size >= layout_bytes(region.type)
    if not isinstance(held, Contents):
        return value if is_whole else unknown(region.type, f"`{region.name}`, partly written")
    if isinstance(value, Contents):
        if is_whole:
            return value
        m.stores[region] = m.stores.get(region, 0) + 1
        if m.stores[region] > _MAX_OVERLAYS:
            return Fresh(OPAQUE, f"`{region.name}`, written very often")
        return Overlay(held, offset, offset + size, value)
    old = as_cells(held)
    if len(old.cells) > (_MAX_FIELDS if isinstance(region.type, RecordType) else _MAX_CELLS):
        return Fresh(OPAQUE, f"`{region.name}`, which has very many elements")
    cells = dict(old.cells)
    if cells.get(offset, (0,))[0] != size:
        for start, (length, _) in old.cells.items():
            if start < offset + size and offset < start + length:
                cells[start] = length, opaque(LONG, f"`{region.name}`, partly written")
    cells[offset] = size, value
    return Cells(cells, old.under)


def forget(m: Machine, region: Region, why: str) -> None:
    """Make all that a region holds unknown."""
    held = m.memory.get(region, region.initial)
    if region in m.trace.unset and region.size is None:
        m.trace.handed.add(region)
    if not isinstance(held, Contents):
        m.memory[region] = unknown(region.type, why)
    elif not isinstance(held, Fresh) or held.trait != OPAQUE or isinstance(held, Buffers):
        m.memory[region] = Fresh(OPAQUE, why)
    else:
        held.is_unset = False


def moved(place: Value, bytes: Term) -> Value:
    if isinstance(place, Pointer):
        return Pointer(place.region, add(place.offset, bytes))
    if isinstance(place, Choice):
        return each_way(place, lambda side: moved(side, bytes))
    return place


def indexed(place: Value, index: Value, element: Type) -> Value:
    """Return `place + index`, counted in elements."""
    count = cast(as_number(index), LONG)
    bytes = multiply(count, constant(layout_bytes(element)))

    def advance(side: Value) -> Value:
        # A made-up element size will do, unless the offset is compared with a real size.
        if not isinstance(side, Pointer) or side.region.size is None or count is ZERO:
            return moved(side, bytes)
        if has_made_up_size(side.region.type) == (element.size_bytes is None):
            return moved(side, bytes)
        return moved(side, opaque(LONG, "the size of an unknown type", (count,)))

    return each_way(place, advance)


def has_made_up_size(type: Type) -> bool:
    """Say whether a type is an array of known length, of a template parameter for instance."""
    if not isinstance(type, ArrayType) or type.count is None:
        return False
    return type.element is UNKNOWN or has_made_up_size(type.element)


def is_present(pointer: Value) -> Term:
    """Return the condition that a pointer is not null."""

    def presence(side: Value) -> Value:
        if isinstance(side, Term):
            return cast(side, BOOL)
        if isinstance(side, Pointer):
            return side.region.is_present or TRUE
        return opaque(BOOL, "not a pointer") if isinstance(side, Contents) else TRUE

    result = each_way(pointer, presence)
    return result if isinstance(result, Term) else FALSE


def holds_array(type: Type) -> bool:
    if isinstance(type, RecordType):
        return any(holds_array(field.type) for field in type.fields)
    return isinstance(type, ArrayType)
