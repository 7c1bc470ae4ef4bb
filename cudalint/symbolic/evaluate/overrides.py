"""Which method a virtual call runs on the host, where its object was made in sight.

    std::unique_ptr<Layer> layer = std::make_unique<Dense>();
    layer->forward(v, n);

`new` has noted the class of what it made, and a variable has that of its declaration. So the call
is one of `Dense::forward`. An object from outside may be of any class, and its calls stay unknown.
"""

from __future__ import annotations

from cudalint.ir.program import Function
from cudalint.ir.types import ArrayType, RecordType, Type, layout_bytes
from cudalint.symbolic.evaluate.machine import Machine
from cudalint.symbolic.evaluate.values import NULL, Choice, Pointer, Value


def is_known(m: Machine, method: Function, receiver: Value) -> bool:
    """Say whether the override is known for each object that the receiver may be."""
    if not isinstance(receiver, Choice):
        return chosen(m, method, receiver) is not None
    sides = (it for it in (receiver.then, receiver.otherwise) if it is not NULL)
    return all(is_known(m, method, it) for it in sides)


def chosen(m: Machine, method: Function, receiver: Value) -> Function | None:
    if not isinstance(receiver, Pointer) or m.on_device or not method.override_in:
        return None
    region, offset = receiver.region, receiver.offset.integer
    # Ex) a base's constructor runs on a temporary, and may leave its `this` in a list.
    is_whole = region.variable is not None or (region.is_made_here and region in m.memory)
    type: Type | None = region.made_as or (region.type if is_whole else None)
    while type is not None and offset is not None:
        if isinstance(type, RecordType) and offset == 0 and (override := method.override_in(type)):
            return override
        type, offset = _part_at(type, offset)
    return None


def _part_at(type: Type, offset: int) -> tuple[Type | None, int]:
    """Return the member or element that holds a byte. A base class is no object of its own."""
    if isinstance(type, ArrayType):
        return type.element, offset % layout_bytes(type.element)
    for field in type.fields if isinstance(type, RecordType) and not type.is_union else ():
        if field.name and 0 <= offset - field.offset_bytes < layout_bytes(field.type):
            return field.type, offset - field.offset_bytes
    return None, 0
