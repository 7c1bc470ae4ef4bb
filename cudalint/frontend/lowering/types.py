"""clang's types as the IR's, with no size that error recovery may have invented."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cudalint.frontend.clang import kinds, queries
from cudalint.frontend.clang.libclang import ClangType, Cursor
from cudalint.ir.types import (
    BOOL,
    UNKNOWN,
    UNSIZED_INT,
    VOID,
    ArrayType,
    Field,
    FloatType,
    IntType,
    OtherType,
    PointerType,
    RecordType,
    ReferenceType,
    Type,
    layout_bytes,
)

if TYPE_CHECKING:
    from cudalint.frontend.lowering.state import Unit

FUNCTION = OtherType("function")
_POINTER_BYTES = 8
_MADE_UP_ALIGNMENT = 16


def decayed(type: Type) -> Type:
    if isinstance(type, ArrayType):
        return PointerType(type.element)
    return PointerType(type) if type is FUNCTION else type


def without_reference(type: Type) -> Type:
    return type.target if isinstance(type, ReferenceType) else type


def pattern_of(record: Cursor) -> Cursor:
    """Return where a record's members are written: clang shows none in an instantiation."""
    template = queries.template_of(record)
    if not template or any(c.kind in kinds.FUNCTIONS | {kinds.FIELD} for c in record.children()):
        return record
    return queries.definition(template) or queries.template_of(template) or template


class Types:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._lowered: dict[int, Type] = {}
        self._floats: dict[int, FloatType] = {}
        self._records: dict[int, RecordType] = {}
        self._fields: dict[int, Field] = {}
        self._declarations: dict[RecordType | Field, Cursor] = {}
        self._first_bases: dict[RecordType, Type] = {}
        self._later_bases: dict[Type, list[Field]] = {}
        self._all_bases: dict[int, list[Type]] = {}
        self._unfilled: list[tuple[RecordType, ClangType]] = []
        self._depth = 0

    def of(self, cursor: Cursor) -> Type:
        return self.lower(queries.type_of(cursor))

    def declared(self, declaration: Cursor) -> Type:
        """Return the type of a variable or field."""
        clang_type = queries.type_of(declaration)
        type = self.lower(clang_type)
        if self._unit.damage and queries.is_invalid(declaration):
            return _with_unknown_core(type)
        if declaration.kind == kinds.PARAMETER:
            # libclang reports `float a[]` as written, not as the pointer that it is.
            return (
                self.pointer_to_element(clang_type)
                if isinstance(type, ArrayType)
                else decayed(type)
            )
        if isinstance(type, ArrayType) and self._unit.trust.has_invented_extent(declaration):
            return ArrayType(type.element, None)
        return type

    def pointer_to_element(self, array: ClangType) -> Type:
        canonical = queries.canonical(array)
        type = self.lower(array)
        element = type.element if isinstance(type, ArrayType) else UNKNOWN
        return PointerType(
            element, bool(queries.is_const(canonical)), bool(queries.is_volatile(canonical))
        )

    def lower(self, clang_type: ClangType) -> Type:
        type = self._lowered.get(clang_type.key)
        if type is None:
            self._depth += 1
            type = self._lowered[clang_type.key] = self._lower(clang_type)
            # Records behind pointers wait until here, as they may hold the one being laid out.
            while self._depth == 1 and self._unfilled:
                self._fill(*self._unfilled.pop())
            self._depth -= 1
        return type

    def _lower(self, written: ClangType) -> Type:
        canonical = queries.canonical(written)
        if self._unit.trust.is_invented(written):
            return _with_unknown_core(self.lower(canonical))
        if canonical.key != written.key:
            return self.lower(canonical)
        kind = canonical.kind
        if kind == kinds.BOOL_TYPE:
            return BOOL
        if self._unit.trust.is_unsized_integer(canonical):
            return UNSIZED_INT
        if kind in kinds.SIGNED_TYPES or kind in kinds.UNSIGNED_TYPES:
            return IntType(queries.size_of(canonical) * 8, kind in kinds.SIGNED_TYPES)
        if kind in kinds.FLOAT_TYPES:
            size = queries.size_of(canonical)
            return self._floats.setdefault(size, FloatType(size))
        if kind == kinds.POINTER_TYPE or kind in kinds.REFERENCE_TYPES:
            target = queries.pointee(canonical)
            is_const = bool(queries.is_const(target))
            if kind != kinds.POINTER_TYPE:
                return ReferenceType(self.lower(target), is_const)
            return PointerType(self._element(target), is_const, bool(queries.is_volatile(target)))
        if kind == kinds.MEMBER_POINTER_TYPE and self.lower(queries.pointee(canonical)) is FUNCTION:
            return PointerType(FUNCTION, size_bytes=2 * _POINTER_BYTES)
        if kind in kinds.ARRAY_TYPES:
            count = queries.array_size(canonical)
            element = self._element(queries.element_type(canonical))
            return ArrayType(element, count if count >= 0 else None)
        if kind == kinds.RECORD_TYPE:
            return self._record(canonical)
        if kind == kinds.ENUM_TYPE:
            return self.lower(queries.enum_integer_type(queries.declaration_of(canonical)))
        if kind == kinds.NULLPTR_TYPE:
            return PointerType(VOID)
        if kind in kinds.FUNCTION_TYPES:
            return FUNCTION
        return VOID if kind == kinds.VOID_TYPE else UNKNOWN

    def _element(self, clang_type: ClangType) -> Type:
        type = self.lower(clang_type)
        return UNKNOWN if type == UNSIZED_INT else type

    def _record(self, clang_type: ClangType) -> RecordType:
        declaration = queries.declaration_of(clang_type)
        record = self._records.get(declaration.decl)
        if record is None:
            name = declaration.name()
            name = "lambda" if name.startswith("(lambda") else name
            record = RecordType(name, None, 8, 1, [], declaration.kind == kinds.UNION)
            self._records[declaration.decl] = record
            self._declarations[record] = declaration
            self._unfilled.append((record, clang_type))
        return record

    def _laid_out(self, type: Type) -> Type:
        core = type
        while isinstance(core, ArrayType):
            core = core.element
        for index, (record, _) in enumerate(self._unfilled):
            if record is core:
                self._fill(*self._unfilled.pop(index))
                break
        return type

    def _fill(self, record: RecordType, clang_type: ClangType) -> None:
        declaration = self._declarations[record]
        size, written = -1, clang_type.fields()
        if queries.is_invalid(declaration):  # Ex) one member's type is incomplete: clang lists none
            written = [it for it in pattern_of(declaration).children() if it.kind == kinds.FIELD]
        else:
            size = queries.size_of(clang_type)
        members = [(c, self._laid_out(self.declared(c))) for c in written]
        bases = [self._laid_out(base) for base in self._bases(declaration)]
        parts = [*(type for _, type in members), *(b for b in bases if b is not UNKNOWN)]
        is_sound = (
            size >= 0
            and not self._unit.trust.has_lost_members(declaration)
            and all(part.size_bytes is not None and part != UNSIZED_INT for part in parts)
        )
        end = 0
        filled = [base for base in bases if not isinstance(base, RecordType) or base.fields]
        if filled and not self._is_displaced(declaration, filled[0]):
            self._first_bases[record] = first = filled[0]
            record.fields += first.fields if isinstance(first, RecordType) else []
            end = layout_bytes(first) if isinstance(first, RecordType) else 1 << 16
        own = [queries.field_offset_bits(it) // 8 for it, _ in members[:1]] if is_sound else []
        room = [*own, size][0] if is_sound else None
        later = filled[1:] if record in self._first_bases else filled
        end = self._add_later_bases(record, later, end, room)
        for cursor, type in members:
            if is_sound:
                offset = queries.field_offset_bits(cursor) // 8
            else:
                offset = 0 if record.is_union else end + -end % _MADE_UP_ALIGNMENT
            end = max(end, offset + layout_bytes(type))
            self._add_field(record, cursor, type, offset)
        record.size_bytes = size if is_sound else None
        record.layout_bytes = size if is_sound else max(end, 8)
        record.align_bytes = max(1, queries.align_of(clang_type)) if is_sound else 1

    def _add_later_bases(
        self, record: RecordType, bases: list[Type], end: int, room: int | None
    ) -> int:
        """Each becomes a nameless field, if together they fill the room before the own fields.

        Ex) not if one is packed into the padding of another. Return where they end.
        """
        children = pattern_of(self._declarations[record]).children() if bases else []
        if any(it.kind == kinds.BASE and queries.is_virtual_base(it) for it in children):
            return end
        start, fields = end, []
        end = end or _POINTER_BYTES  # the table of virtual functions has displaced the first
        for base in bases:
            if not isinstance(base, RecordType):
                return start
            end += -end % (_MADE_UP_ALIGNMENT if room is None else base.align_bytes)
            fields.append(Field("", base, end))
            end += layout_bytes(base)
        if not fields or (room is not None and not 0 <= room - end < _MADE_UP_ALIGNMENT):
            return start
        record.fields += fields
        self._later_bases[record] = fields
        return end

    def _add_field(self, record: RecordType, cursor: Cursor, type: Type, offset: int) -> None:
        if isinstance(type, RecordType) and queries.is_anonymous_record(self._declarations[type]):
            # Its members are named as if they were the outer record's.
            moved = [(self._declarations[f], f.type, offset + f.offset_bytes) for f in type.fields]
        else:
            moved = [(cursor, type, offset)]
        for declaration, field_type, field_offset in moved:
            field = Field(declaration.name(), field_type, field_offset)
            record.fields.append(field)
            self._fields[declaration.decl] = field
            self._declarations[field] = declaration

    def _bases(self, record: Cursor) -> list[Type]:
        if record.decl not in self._all_bases:
            members = pattern_of(record).children()
            bases = [self._base(record, members, c) for c in members if c.kind == kinds.BASE]
            self._all_bases[record.decl] = bases
        return self._all_bases[record.decl]

    def _base(self, record: Cursor, members: list[Cursor], base: Cursor) -> Type:
        """A base that is one of the template's parameters is looked up among the arguments."""
        type = self.of(base)
        if type is UNKNOWN and queries.template_of(record).kind == kinds.CLASS_TEMPLATE:
            names = [m.name() for m in members if m.kind in kinds.TEMPLATE_PARAMETERS]
            if (name := queries.type_of(base).spelling()) in names:
                argument = queries.template_argument(queries.type_of(record), names.index(name))
                return self.lower(argument)
        return type

    def _is_displaced(self, record: Cursor, base: Type) -> bool:
        """Tell whether a table of virtual functions comes before the first base."""
        members = pattern_of(record).children()
        if any(c.kind == kinds.BASE and queries.is_virtual_base(c) for c in members):
            return True
        starts_with_data = isinstance(base, RecordType) and base.fields[0].offset_bytes == 0
        return starts_with_data and any(queries.is_virtual_method(c) for c in members)

    def owner(self, member: Cursor) -> Type:
        """Return the record that names a field or method as its own."""
        record = queries.parent(member)
        while queries.is_anonymous_record(record) and queries.parent(record).kind in kinds.RECORDS:
            record = queries.parent(record)
        return self.of(record)

    def field(self, declaration: Cursor) -> Field | None:
        owner = self.owner(declaration)
        if queries.is_bit_field(declaration):  # it shares its bytes, which the IR cannot say
            return None
        return self._fields.get(declaration.decl) or self._namesake(owner, declaration)

    def _namesake(self, owner: Type, declaration: Cursor) -> Field | None:
        """An instantiation with an error has the fields of its template's text."""
        type, name = self.declared(declaration), declaration.name()
        fields = owner.fields if isinstance(owner, RecordType) and owner.size_bytes is None else []
        for field in (it for it in reversed(fields) if it.name == name):
            fits = field.type == type or isinstance(type, IntType | FloatType | PointerType)
            return Field(name, type, field.offset_bytes) if fits else None
        return None

    def declaration(self, item: RecordType | Field) -> Cursor:
        return self._declarations[item]

    def knows(self, record: RecordType) -> bool:
        """Tell whether it is of this unit, and not of one that is linked with it."""
        return record in self._declarations

    def bases(self, record: RecordType) -> list[Type]:
        return self._bases(self._declarations[record])

    def first_base(self, record: RecordType) -> Type | None:
        return self._first_bases.get(record)

    def starts_with(self, derived: Type, base: Type) -> bool:
        """Tell whether a base class lies at offset 0."""
        if isinstance(base, RecordType) and not base.fields:
            return True
        ancestor: Type | None = derived
        while isinstance(ancestor, RecordType) and ancestor is not base:
            bases = self._bases(self._declarations[ancestor])
            ancestor = self._first_bases.get(ancestor)
            if ancestor is UNKNOWN:  # it depends on a template argument
                return len(bases) == 1
        return ancestor is base

    def way_to_base(self, derived: Type, base: Type) -> list[Field] | None:
        """Return the nameless fields that lead to a base which does not lie at offset 0."""
        if not isinstance(derived, RecordType):
            return None
        for field in self._later_bases.get(derived, ()):
            is_there = self.derives_from(field.type, base) and self.starts_with(field.type, base)
            if field.type is base or is_there:
                return [field]
            if further := self.way_to_base(field.type, base):
                return [field, *further]
        return self.way_to_base(self._first_bases.get(derived, UNKNOWN), base)

    def derives_from(self, derived: Type, base: Type) -> bool:
        if not isinstance(derived, RecordType):
            return False
        bases = self._bases(self._declarations[derived])
        return any(b is base or (b is not derived and self.derives_from(b, base)) for b in bases)


def _with_unknown_core(type: Type) -> Type:
    """Keep the pointers and arrays around a type that clang replaced with `int`."""
    if isinstance(type, PointerType):
        return PointerType(_with_unknown_core(type.target), type.to_const, type.to_volatile)
    if isinstance(type, ReferenceType):
        return ReferenceType(_with_unknown_core(type.target), type.to_const)
    if isinstance(type, ArrayType):
        return ArrayType(_with_unknown_core(type.element), None)
    return type if isinstance(type, RecordType) else UNKNOWN
