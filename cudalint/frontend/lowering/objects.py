"""What C++ does for a record's members where nothing is written.

    struct Plan { std::vector<int> sides; int rows = 64; int blocks = rows / 32; };

A copy of a `Plan` has sides of its own, and `Plan{{}, 128}` has 4 blocks.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from cudalint.frontend.clang import queries
from cudalint.frontend.lowering import calls
from cudalint.ir.describe import bare
from cudalint.ir.expressions import Construct, Deref, Expr, InitList, Member, This, Var
from cudalint.ir.spans import Span
from cudalint.ir.types import ArrayType, Field, PointerType, RecordType
from cudalint.ir.walk import walk

if TYPE_CHECKING:
    from cudalint.frontend.lowering.state import Scope


def listed(type: ArrayType | RecordType, span: Span, items: list[tuple[int, Expr]]) -> Expr:
    """A default that reads other members comes once those have their values."""
    late = {
        offset: value
        for offset, value in (items if isinstance(type, RecordType) else ())
        if not span.holds(value.span) and any(isinstance(it, This) for it in walk(value))
    }
    start = InitList(type, span, [it for it in items if it[0] not in late])
    defaults = [(Field("", value.type, offset), value) for offset, value in late.items()]
    return Construct(type, span, None, [start], defaults) if late else start


def copied(scope: Scope, source: Expr) -> Expr:
    """Return an implicit copy: the same bytes, and then each member's own copy constructor."""
    record, span = source.type, source.span
    if not isinstance(record, RecordType) or not isinstance(bare(source), Var | Member | Deref):
        return source
    this = Deref(record, span, This(PointerType(record), span))
    members = [
        it for it in record.fields if isinstance(it.type, RecordType) and not record.is_union
    ]
    is_shallow = not members and any(isinstance(it.type, PointerType) for it in record.fields)
    is_shallow = is_shallow and not scope.unit.types.bases(record)
    if is_shallow and (destructor := scope.unit.declarations.destructor(record)):
        return Construct(record, span, None, [source], [], destructor)
    copies = ((it, _copy_of(scope, Member(it.type, span, this, it))) for it in members)
    own = [
        (field, value)
        for field, value in copies
        if isinstance(value, Construct) and not value.destructor
    ]
    return Construct(record, span, None, [source], [*own]) if own else source


def _copy_of(scope: Scope, member: Member) -> Expr:
    assert isinstance(member.type, RecordType)
    declaration = scope.unit.types.declaration(member.type)
    for constructor in scope.unit.members.constructors(declaration, 1):
        if queries.is_copy_constructor(constructor):
            return calls.construction(scope, member.type, member.span, constructor, [member])
    return copied(scope, member)
