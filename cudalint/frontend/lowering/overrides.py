"""Which body a virtual call runs, given the class of its object."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cudalint.frontend.clang import kinds, queries
from cudalint.frontend.clang.libclang import Cursor
from cudalint.ir.program import Function
from cudalint.ir.types import RecordType, Type

if TYPE_CHECKING:
    from cudalint.frontend.lowering.state import Unit


def in_class(unit: Unit, method: Cursor, record: Type) -> Function | None:
    """Return None unless the class starts with that of the method, and the override is plain."""
    types, owner = unit.types, unit.types.owner(method)
    while record is not owner:
        if not isinstance(record, RecordType) or not types.knows(record):
            return None
        if not types.derives_from(record, owner):
            return None
        declaration = types.declaration(record)
        methods = (it for it in unit.members.methods(declaration) if it.kind == kinds.METHOD)
        namesakes = [it for it in methods if it.name() == method.name()]
        if fitting := [it for it in namesakes if _signature(it) == _signature(method)]:
            return unit.declarations.function(fitting[0])
        # An error may have hidden the override.
        if record.size_bytes is None or namesakes:
            return None
        bases = [it for it in types.bases(record) if it is owner or types.derives_from(it, owner)]
        if len(bases) != 1 or not types.starts_with(record, bases[0]):
            return None
        record = bases[0]
    return unit.declarations.function(method)


def _signature(method: Cursor) -> str:
    """Ex) `float *, int) const`. An override may have another result, and may add `noexcept`."""
    spelling = queries.canonical(queries.type_of(method)).spelling()
    return spelling.partition("(")[2].removesuffix(" noexcept")
