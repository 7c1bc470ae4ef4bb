"""Initial values: braces, default member initialisers, and constants."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from cudalint.frontend.clang import kinds, queries
from cudalint.frontend.clang.libclang import Cursor
from cudalint.frontend.lowering import calls, conversions, expressions, objects
from cudalint.frontend.lowering.types import pattern_of, without_reference
from cudalint.frontend.recovery.trust import Origin
from cudalint.ir.expressions import Const, Construct, Expr, InitList, Text
from cudalint.ir.spans import Span
from cudalint.ir.types import (
    UNKNOWN,
    ArrayType,
    Field,
    FloatType,
    IntType,
    OtherType,
    PointerType,
    RecordType,
    Type,
    layout_bytes,
)
from cudalint.regexes import regex

if TYPE_CHECKING:
    from cudalint.frontend.lowering.state import Scope, Unit
    from cudalint.ir.program import Variable

# Longer lists are lookup tables, whose contents decide nothing.
_MAX_ITEMS = 512
_MAX_CONSTRUCTED = 64
_Compound = ArrayType | RecordType
_STARTS_A_VALUE = regex(rb"\s*(?:=|[({]\s*[^\s)}])")


def lower(scope: Scope, cursor: Cursor, declared: Type) -> Expr:
    """Lower the initialiser of something of the declared type."""
    type = without_reference(declared)
    if cursor.kind == kinds.INIT_LIST:
        return braces(scope, cursor, type)
    return conversions.converted(scope, expressions.lower(scope, cursor), type)


def constant(unit: Unit, cursor: Cursor, type: Type) -> Const | None:
    """Fold an expression whatever its operators, unless error recovery went into it."""
    value = cursor.evaluate() if isinstance(type, IntType | FloatType) else None
    if value is None:
        return None
    origin = unit.trust.origin(cursor)
    if Origin.INVENTED in origin:
        return None
    return Const(type, unit.span(cursor), value, Origin.SIZEOF in origin)


def integer(unit: Unit, cursor: Cursor) -> int | None:
    folded = constant(unit, cursor, unit.types.of(cursor))
    return folded.value if folded and isinstance(folded.value, int) else None


def of_global(unit: Unit, definition: Cursor, first: Cursor, type: Type) -> Expr | None:
    scope = unit.scope(definition)
    init = queries.initializer(definition) or queries.initializer(first)
    if init:
        return constant(unit, init, type) or lower(scope, init, type)
    name = unit.translation.name_span(definition)
    return scope.unknown(type, name) if has_lost_initializer(unit, name) else None


def has_lost_initializer(unit: Unit, name: Span) -> bool:
    """clang keeps a variable whose initialiser it dropped, as if it had none."""
    if not unit.damage:
        return False
    code = unit.translation.file_of(name).code
    return bool(unit.damage.within(Span(name.file, name.start, code.find(b";", name.start) + 1)))


def was_dropped(unit: Unit, variable: Variable, init: Cursor | None) -> bool:
    """Ex) an instantiation makes `std::vector<T> v(n);` empty if clang has no type for `n`."""
    name = variable.span
    if not unit.damage or name.text != variable.name or (init and unit.span(init).end > name.end):
        return False
    return bool(_STARTS_A_VALUE.match(unit.translation.file_of(name).code, name.end))


def defaults(
    scope: Scope, record: RecordType, span: Span, skip: Collection[Field] = ()
) -> list[tuple[Field, Expr]]:
    """Return the value of each field that has an initialiser or a constructor of its own.

    A base counts as one field.
    """
    base, fields = scope.unit.types.first_base(record), record.fields
    values: list[tuple[Field, Expr | None]] = []
    if isinstance(base, RecordType) and base.fields[0] not in skip:
        values.append((Field(base.name, base, 0), _default_object(scope, base, span)))
        fields = fields[len(base.fields) :]
    values += ((it, _default(scope, record, it, span)) for it in fields if it not in skip)
    return [(field, value) for field, value in values if value]


def _default(scope: Scope, record: RecordType, field: Field, span: Span) -> Expr | None:
    if value := _written_default(scope, record, field):
        return value
    return _default_object(scope, field.type, span) if isinstance(field.type, RecordType) else None


def _written_default(scope: Scope, record: RecordType, field: Field) -> Expr | None:
    unit = scope.unit
    if not field.name:  # a base, or padding
        return None
    declaration = unit.types.declaration(field)
    written = declaration.operands()
    is_array = isinstance(field.type, ArrayType)
    if written and not queries.is_bit_field(declaration):
        last = written[-1]
        follows_name = unit.span(last).start >= unit.translation.name_span(declaration).start
        if follows_name and (last.kind in (kinds.INIT_LIST, kinds.STRING) or not is_array):
            return lower(unit.scope(declaration, record), last, field.type)
    return None


def fixed_member(scope: Scope, declaration: Cursor, field: Field) -> Const | None:
    """Ex) `const int threads = 256;`, if neither a constructor nor braces can give it another."""
    record = scope.unit.types.owner(declaration)
    is_const = isinstance(field.type, IntType) and queries.is_const(queries.type_of(declaration))
    if not is_const or not isinstance(record, RecordType):
        return None
    if queries.access(declaration) == kinds.PUBLIC and _is_aggregate(scope, record):
        return None
    members = pattern_of(scope.unit.types.declaration(record)).children()
    for member in members:
        kind = (
            queries.templated_kind(member)
            if member.kind == kinds.FUNCTION_TEMPLATE
            else member.kind
        )
        if kind == kinds.CONSTRUCTOR and _may_initialise(member, field):
            return None
    value = _written_default(scope, record, field)
    return value if isinstance(value, Const) else None


def _may_initialise(constructor: Cursor, field: Field) -> bool:
    if queries.is_defaulted(constructor):
        return False
    defined = queries.definition(constructor)
    return not defined or any(
        it.kind == kinds.MEMBER_REF and it.name() == field.name for it in defined.children()
    )


def _left_out(scope: Scope, type: Type, span: Span) -> Expr | None:
    """Return the value of what a list has no item for, unless that is all zeros."""
    if isinstance(type, RecordType) and not _is_aggregate(scope, type):
        return _default_object(scope, type, span)
    if not isinstance(type, _Compound):
        return None
    items = list(_fill(scope, type, 0, deque(), span))
    return objects.listed(type, span, items) if items else None


def _default_object(scope: Scope, record: RecordType, span: Span) -> Expr | None:
    constructor = _constructor(scope, record, [])
    if constructor:
        return calls.construction(scope, record, span, constructor, [])
    values = defaults(scope, record, span)
    return Construct(record, span, None, [], values) if values else None


def braces(scope: Scope, cursor: Cursor, type: Type) -> Expr:
    """Lower a list as it is written: clang shows neither elided braces nor conversions in it."""
    span = scope.unit.span(cursor)
    written = cursor.operands()
    if len(written) > _MAX_ITEMS:
        return scope.unknown(type, span)
    if isinstance(type, OtherType):
        return scope.unknown(type, span, [expressions.lower(scope, item) for item in written])
    if not isinstance(type, ArrayType | RecordType):
        return lower(scope, written[0], type) if written else Const(type, span, 0)
    if len(written) == 1 and _is_whole(scope, written[0], type):
        return expressions.lower(scope, written[0])
    if isinstance(type, RecordType) and not _is_aggregate(scope, type):
        return _from_list(scope, type, written, span) or constructed(
            scope, type, span, [expressions.lower(scope, c) for c in written]
        )
    # Ex) `template <int N> struct Tile : Shape<N>`: clang shows no base of an instantiation.
    if isinstance(type, RecordType) and scope.unit.types.first_base(type) is UNKNOWN:
        if not written:
            return Construct(type, span, None, [], defaults(scope, type, span))
        return scope.unknown(type, span, [expressions.lower(scope, item) for item in written])
    pending = deque(written)
    items = list(_fill(scope, type, 0, pending, span))
    if pending:
        rest = [expressions.lower(scope, item) for item in pending]
        return scope.unknown(type, span, [*(value for _, value in items), *rest])
    return objects.listed(type, span, items)


def _from_list(scope: Scope, record: RecordType, written: list[Cursor], span: Span) -> Expr | None:
    """A constructor that takes a `std::initializer_list` comes before all others."""
    types = scope.unit.types
    constructors = scope.unit.members.constructors(types.declaration(record), 1)
    for constructor in constructors if written else ():
        wanted = without_reference(types.declared(constructor.arguments()[0]))
        if isinstance(wanted, RecordType) and "initializer_list" in wanted.name and wanted.fields:
            first = wanted.fields[0].type
            if isinstance(first, PointerType):
                array = ArrayType(first.target, len(written))
                items = InitList(array, span, list(_fill(scope, array, 0, deque(written), span)))
                argument = conversions.initializer_list(items, array, wanted)
                return calls.construction(scope, record, span, constructor, [argument])
    return None


def constructed(scope: Scope, record: RecordType, span: Span, arguments: list[Expr]) -> Expr:
    """Construct a record where clang has not chosen the constructor."""
    constructor = _constructor(scope, record, arguments)
    if not constructor:
        return scope.unknown(record, span, arguments)
    return calls.construction(scope, record, span, constructor, arguments)


def _constructor(scope: Scope, record: RecordType, arguments: list[Expr]) -> Cursor | None:
    """Return the one constructor that takes records exactly where the arguments are records."""
    types = scope.unit.types

    def fits(parameter: Cursor, argument: Expr) -> bool:
        pair = (without_reference(types.declared(parameter)), argument.type)
        return pair[0] is pair[1] or not any(isinstance(type, RecordType) for type in pair)

    declaration = types.declaration(record)
    found = scope.unit.members.constructors(declaration, len(arguments))
    # Ex) `half2 sums[4] = {{0.f, 0.f}}` makes a half of each number.
    is_stub = queries.in_system_header(queries.location(declaration))
    are_numbers = all(isinstance(it.type, IntType | FloatType) for it in arguments)
    if is_stub and are_numbers and len(found) == 1 < len(arguments):
        return found[0]
    if all(argument.type is not UNKNOWN for argument in arguments):
        found = [c for c in found if all(map(fits, c.arguments(), arguments))]
    return found[0] if len(found) == 1 else None


def _is_aggregate(scope: Scope, record: RecordType) -> bool:
    members = pattern_of(scope.unit.types.declaration(record)).children()
    return not any(m.kind == kinds.CONSTRUCTOR and not queries.is_defaulted(m) for m in members)


def _is_whole(scope: Scope, item: Cursor, type: Type) -> bool:
    """Tell whether an item is a value of the aggregate's type, not its first element."""
    if isinstance(type, ArrayType):
        return item.kind == kinds.STRING and isinstance(type.element, IntType)
    return item.kind != kinds.INIT_LIST and scope.unit.types.of(item) in (type, UNKNOWN)


def _fill(
    scope: Scope, type: ArrayType | RecordType, start: int, pending: deque[Cursor], span: Span
) -> Iterator[tuple[int, Expr]]:
    if isinstance(type, ArrayType):
        step = layout_bytes(type.element)
        for index in range(min(type.count or _MAX_ITEMS, _MAX_ITEMS)):
            if not pending or _designator(pending[0]):
                if value := _left_out(scope, type.element, span):
                    rest = range(index, type.count or 0)
                    yield from _repeated(scope, value, [start + it * step for it in rest])
                return
            yield from _element(scope, type.element, start + index * step, pending, span)
        return
    base = scope.unit.types.first_base(type)
    end = 0
    if isinstance(base, RecordType):
        if pending and not _designator(pending[0]):
            yield from _element(scope, base, start, pending, span)
        elif value := _left_out(scope, base, span):
            yield start, value
        end = base.fields[-1].offset_bytes + 1
    for field in type.fields:
        name = _designator(pending[0]) if pending else None
        if name == field.name:
            pending[0] = pending[0].operands()[-1]
        elif field.offset_bytes < end:  # an alternative in a union, or a field of the base
            continue
        elif name or not pending:
            if value := _written_default(scope, type, field) or _left_out(scope, field.type, span):
                yield start + field.offset_bytes, value
            continue
        # Ex) `{{1, 2}}` for a nameless struct, whose members count as the outer record's
        is_a_list = pending[0].kind == kinds.INIT_LIST and len(pending[0].operands()) > 1
        if (
            is_a_list
            and not isinstance(field.type, _Compound | OtherType)
            and field.type.size_bytes
        ):
            return
        yield from _element(scope, field.type, start + field.offset_bytes, pending, span)
        end = field.offset_bytes + layout_bytes(field.type)


def _repeated(scope: Scope, value: Expr, offsets: list[int]) -> list[tuple[int, Expr]]:
    if len(offsets) <= _MAX_CONSTRUCTED:
        return [(offset, value) for offset in offsets]
    return [(offsets[0], scope.unknown(ArrayType(value.type, len(offsets)), value.span))]


def _element(
    scope: Scope, type: Type, offset: int, pending: deque[Cursor], span: Span
) -> Iterator[tuple[int, Expr]]:
    item = pending[0]
    if (
        isinstance(type, ArrayType | RecordType)
        and item.kind != kinds.INIT_LIST
        and not _is_whole(scope, item, type)
        and (isinstance(type, ArrayType) or _is_aggregate(scope, type))
    ):
        yield from _fill(scope, type, offset, pending, span)
        return
    value = lower(scope, pending.popleft(), type)
    is_copied_text = isinstance(value, Text) and isinstance(type, ArrayType)
    yield offset, scope.unknown(type, value.span) if is_copied_text else value


def _designator(item: Cursor) -> str | None:
    """Return the name in `.name = value`, or a name that no field has for other designators."""
    if item.kind != kinds.UNEXPOSED_EXPR or queries.type_of(item).kind != kinds.VOID_TYPE:
        return None
    # A member of an anonymous union is reached through a nameless designator.
    path = [
        child
        for child in item.children()[:-1]
        if child.name().isidentifier() or child.kind != kinds.MEMBER_REF
    ]
    return path[0].name() if len(path) == 1 and path[0].kind == kinds.MEMBER_REF else "[]"
