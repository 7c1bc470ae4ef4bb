"""Function bodies, with what a constructor does before its own."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from cudalint.frontend.clang import kinds, queries
from cudalint.frontend.clang.libclang import Cursor
from cudalint.frontend.lowering import declarations, initializers, statements
from cudalint.frontend.recovery.trust import Origin
from cudalint.ir.expressions import Assign, Cast, Deref, Expr, Member, This
from cudalint.ir.spans import Span
from cudalint.ir.statements import Block, Lost, Stmt
from cudalint.ir.types import UNKNOWN, Field, PointerType, RecordType, Type

if TYPE_CHECKING:
    from cudalint.frontend.lowering.state import Scope, Unit


def span_of(unit: Unit, function: Cursor) -> Span | None:
    """Return the span that `lower` would give the body."""
    children = _children_with_body(unit, function)
    if not children:
        return None
    return unit.span(children[-1].children()[0] if children[-1].kind == kinds.TRY else children[-1])


def lower(unit: Unit, function: Cursor) -> Block | None:
    children = _children_with_body(unit, function)
    if not children:
        return None
    params = unit.declarations.parameters_of(function)  # a lost statement finds them by name
    scope = unit.scope(function, _record_of_this(unit, function))
    span = unit.span(children[-1])
    if failed := _failed_assertion(unit, children[-1], span):
        return Block(span, [Lost(failed, list(params))])
    try:
        body = statements.lower(scope, children[-1])
        body = body if isinstance(body, Block) else Block(span, [body])
        if function.kind == kinds.CONSTRUCTOR and isinstance(scope.this, RecordType):
            body.body[:0] = _initialisations(scope, scope.this, children[:-1], span)
    except RecursionError:
        return Block(span, [Lost(span, [])])
    body.body[:0] = [scope.unknown(UNKNOWN, doubt) for doubt in _doubts(scope, span)]
    return body


def _children_with_body(unit: Unit, function: Cursor) -> list[Cursor]:
    if not unit.translation.is_open:
        raise RuntimeError("a body was asked for after its translation unit was freed")
    children = function.children()
    return children if children and children[-1].kind in (kinds.COMPOUND, kinds.TRY) else []


def _failed_assertion(unit: Unit, body: Cursor, span: Span) -> Span | None:
    """Ex) `static_assert(Warps == 4)` where `Warps` is 8: no build has this function."""
    if span.file.text.find(b"static_assert", span.start, span.end) < 0:
        return None
    statements = (it for it in body.children() if it.kind == kinds.DECLARATION)
    for declared in (it for statement in statements for it in statement.children()):
        test = declared.operands()[0] if declared.kind == kinds.STATIC_ASSERT else None
        if test and test.evaluate() == 0 and _is_users_own(unit, test):
            return unit.span(declared)
    return None


def _is_users_own(unit: Unit, test: Cursor) -> bool:
    """A stub may be wrong about a type's traits or size."""
    named = (queries.referenced(it) for it in (test, *test.descendants()) if it.kind == kinds.NAME)
    return not unit.trust.origin(test) & (Origin.SIZEOF | Origin.INVENTED) and not any(
        unit.translation.file_of(unit.span(it)).is_stub for it in named
    )


def _doubts(scope: Scope, body: Span) -> list[Span]:
    """Return what was read only in part, though no statement shows it."""
    file = scope.unit.translation.file_of(body)
    doubts = [
        macro
        for macro in scope.unit.damage.doubts
        if macro.file is body.file and file.code.find(b"{", macro.end) == body.start
    ]
    return [*doubts, scope.unsized] if scope.unsized and not file.is_stub else doubts


def _record_of_this(unit: Unit, function: Cursor) -> Type:
    while declarations.is_lambda(function):
        function = queries.parent(queries.parent(function))
    is_method = function.kind in kinds.FUNCTIONS and declarations.has_this(function)
    return unit.types.of(queries.parent(function)) if is_method else UNKNOWN


def _initialisations(
    scope: Scope, record: RecordType, heading: list[Cursor], span: Span
) -> list[Stmt | Expr]:
    types = scope.unit.types
    this = Deref(record, span, This(PointerType(record), span))
    bases: list[Stmt | Expr] = []
    written: dict[Field, Expr] = {}
    built: list[Field] = []
    for before, cursor in zip([None, *heading], heading, strict=False):
        if cursor.kind not in kinds.EXPRESSIONS:
            continue
        if before and before.kind == kinds.MEMBER_REF:
            if field := types.field(queries.referenced(before)):
                written[field] = initializers.lower(scope, cursor, field.type)
            continue
        value = initializers.lower(scope, cursor, types.of(cursor))
        if value.type is record:  # it delegates to another constructor
            return [Assign(record, value.span, None, this, value)]
        if isinstance(value.type, RecordType) and types.starts_with(record, value.type):
            base = Cast(value.type, span, this, same_place=True)
            bases.append(Assign(value.type, value.span, None, base, value))
            built += value.type.fields
        elif len(way := types.way_to_base(record, value.type) or []) == 1:
            written[way[0]] = value
        else:
            bases.append(value)
    written = _lost_initialisers(scope, record, span) | written
    values = dict(initializers.defaults(scope, record, span, skip={*written, *built})) | written
    members = [
        Assign(field.type, value.span, None, Member(field.type, value.span, this, field), value)
        for field, value in sorted(values.items(), key=lambda item: item[0].offset_bytes)
    ]
    return [*bases, *members]


def _lost_initialisers(scope: Scope, record: RecordType, body: Span) -> dict[Field, Expr]:
    """Ex) clang drops `threads(LIB_THREADS)`, and the member must not get its default instead."""
    heading = body._replace(start=scope.unit.span(scope.owner).start, end=body.start)
    if not scope.unit.damage.within(heading):
        return {}
    names = re.findall(r"(?<!:)[:,]\s*(\w+)\s*[({]", heading.text)
    return {it: scope.unknown(it.type, heading) for it in record.fields if it.name in names}
