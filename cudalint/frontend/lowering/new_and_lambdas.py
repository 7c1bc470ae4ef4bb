"""`new` and lambdas."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cudalint.frontend.clang import kinds, queries
from cudalint.frontend.clang.libclang import Cursor
from cudalint.frontend.lowering import conversions, expressions, initializers, statements
from cudalint.ir.expressions import Assign, BlockValue, Cast, Deref, Expr, Lambda, New, Var
from cudalint.ir.program import Storage, Variable
from cudalint.ir.spans import Span
from cudalint.ir.statements import Block, Declare, Stmt
from cudalint.ir.types import SIZE, VOID, ArrayType, IntType, PointerType, RecordType, Type
from cudalint.regexes import regex

if TYPE_CHECKING:
    from cudalint.frontend.lowering.state import Scope

_ARRAY_NEW = regex(rb"[^({;]*\[")
_OPERATOR_NEW = regex(rb"operator\s+new\s*\[")


def temporary(name: str, value: Expr, type: Type | None = None) -> tuple[Declare, Var]:
    """Return the declaration of a variable that the source doesn't have, and a use of it."""
    variable = Variable(name, type or value.type, Storage.LOCAL, value.span)
    return Declare(value.span, variable, value), Var(value.type, value.span, variable)


def new(scope: Scope, cursor: Cursor, type: Type, span: Span) -> Expr:
    # The children are the placement, the extents, and the initialiser, with nothing to mark them.
    operands = cursor.operands()
    types = [scope.unit.types.of(operand) for operand in operands]
    if not isinstance(type, PointerType):
        return scope.unknown(type, span, [expressions.lower(scope, c) for c in operands])
    element, place = type.target, None
    if types and isinstance(types[0], RecordType) and types[0].name == "nothrow_t":
        del operands[0], types[0]
    elif types and isinstance(types[0], PointerType) and types[0].target is VOID:
        place = expressions.lower(scope, operands.pop(0))
        del types[0]
    init = None
    is_array = bool(_ARRAY_NEW.match(span.file.text, span.start))
    if types and (types[-1] == element or isinstance(types[-1], ArrayType)):
        is_count = is_array and isinstance(types[-1], IntType)
        init = None if is_count else initializers.lower(scope, operands.pop(), types[-1])
    if place:
        return _constructed_at(place, init, type, span)
    if not operands:
        return New(type, span, element, None, init)
    count = conversions.converted(scope, expressions.lower(scope, operands[-1]), SIZE)
    files = scope.unit.translation.files if isinstance(element, RecordType) else ()
    is_overloaded = any(not it.is_stub and _OPERATOR_NEW.search(it.code) for it in files)
    return New(type, span, element, count, None, is_overloaded)


def _constructed_at(place: Expr, init: Expr | None, type: PointerType, span: Span) -> Expr:
    declaration, pointer = temporary("__place", Cast(type, span, place))
    body: list[Stmt | Expr] = [declaration]
    if init and not isinstance(init.type, ArrayType):
        body.append(Assign(type.target, span, None, Deref(type.target, span, pointer), init))
    return BlockValue(type, span, Block(span, body), pointer)


def closure(scope: Scope, cursor: Cursor, type: Type, span: Span) -> Expr:
    unit = scope.unit
    scope.take_errors(span)  # its body shows them
    clang_type = queries.type_of(cursor)
    members = queries.declaration_of(clang_type).children()
    operators = [m for m in members if m.kind == kinds.METHOD and m.name() == "operator()"]
    # A capture's field stands where the variable is first named.
    copied_at = {
        queries.location(field).raw
        for field in clang_type.fields()
        if queries.canonical(queries.type_of(field)).kind not in kinds.REFERENCE_TYPES
    }
    copies: dict[Variable, None] = {}
    introduced: list[Stmt | Expr] = []
    for node in cursor.descendants() if copied_at else cursor.children():
        if node.kind not in (kinds.NAME, kinds.VARIABLE_REF):
            continue
        at, declaration = queries.location(node).raw, queries.referenced(node)
        if declaration.kind not in (kinds.VARIABLE, kinds.PARAMETER):
            continue
        if node.kind == kinds.VARIABLE_REF and queries.location(declaration).raw == at:
            introduced += statements.declare(scope, declaration)  # as in `[n = size]`
        if at in copied_at:
            copies[unit.declarations.variable(declaration)] = None
    function = unit.declarations.function(operators[0]) if operators else None
    made = Lambda(type, span, function, list(copies))
    return BlockValue(type, span, Block(span, introduced), made) if introduced else made
