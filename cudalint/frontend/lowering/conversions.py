"""Conversions: implicit ones, casts, and those that clang leaves out."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cudalint.frontend.clang import kinds, queries
from cudalint.frontend.clang.libclang import Cursor
from cudalint.frontend.lowering import expressions, initializers
from cudalint.frontend.lowering.types import FUNCTION
from cudalint.frontend.recovery.trust import is_lossy
from cudalint.ir.expressions import (
    AddressOf,
    Cast,
    Const,
    Deref,
    Expr,
    FunctionRef,
    InitList,
    Member,
    Text,
    Unknown,
)
from cudalint.ir.spans import Span
from cudalint.ir.types import (
    BOOL,
    SIZE,
    UNKNOWN,
    UNSIGNED,
    VOID,
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    RecordType,
    ReferenceType,
    Type,
)
from cudalint.sources.scanning import closing_bracket

if TYPE_CHECKING:
    from cudalint.frontend.lowering.state import Scope


def converted(scope: Scope, value: Expr, type: Type) -> Expr:
    """Add the conversion that clang leaves out in templates and around errors."""
    source = value.type
    if isinstance(type, RecordType) and isinstance(value, Text):  # Ex) `Status{"too large"}`
        return initializers.constructed(scope, type, value.span, [value])
    if source == type or type is UNKNOWN or isinstance(value, FunctionRef | Text):
        return value
    if isinstance(type, RecordType) and isinstance(source, IntType | FloatType):
        return initializers.constructed(scope, type, value.span, [value])
    if isinstance(value, Unknown) and source is UNKNOWN:
        if isinstance(type, RecordType) and type.name == "dim3" and (sizes := _sizes(value)):
            numbers = [converted(scope, it, UNSIGNED) for it in sizes]
            return initializers.constructed(scope, type, value.span, numbers)
        value.type = type
        return value
    if isinstance(source, RecordType) or isinstance(type, RecordType):
        return scope.unknown(type, value.span, [value])
    if isinstance(value, Const) and isinstance(type, IntType) and _fits(value.value, type):
        return Const(type, value.span, value.value, value.from_sizeof)
    is_number = isinstance(type, IntType | FloatType)
    if is_number or (isinstance(type, PointerType) and isinstance(source, ArrayType | IntType)):
        return Cast(type, value.span, value)
    return value


def _sizes(value: Unknown) -> list[Expr]:
    """Ex) `dim3 grid(image.cols, image.rows)` and `<<<image.cols / 32, ...>>>`"""
    text = value.span.text.encode()
    is_list = len(value.parts) > 1 and not value.callee and text.startswith(b"(")
    is_list = is_list and closing_bracket(text, 0) == len(text) - 1  # Ex) not `(n + PAD) & ~1`
    return [value] if value.operator else value.parts if is_list and b"," in text else []


def _fits(value: int | float, type: IntType) -> bool:
    return isinstance(value, int) and 0 <= value < 1 << (type.bits - type.signed)


def folded(cursor: Cursor, expression: Expr, *operands: Expr) -> Expr:
    """Replace an operation on constants with its result."""
    from_sizeof = False
    for operand in operands:
        if not isinstance(operand, Const):
            return expression
        from_sizeof |= operand.from_sizeof
    is_number = isinstance(expression.type, IntType | FloatType)
    if not is_number or (cursor.kind == kinds.BINARY and is_lossy(cursor)):
        return expression
    value = cursor.evaluate()
    return (
        expression if value is None else Const(expression.type, expression.span, value, from_sizeof)
    )


def implicit(scope: Scope, cursor: Cursor, operand: Expr, type: Type, span: Span) -> Expr:
    source = operand.type
    if source == type or isinstance(operand, FunctionRef):
        return operand
    if isinstance(source, PointerType) and (isinstance(type, ArrayType) or type is FUNCTION):
        return operand  # the parameter is written as an array or a function
    if type is UNKNOWN:
        return scope.unknown(type, span, [operand])
    if isinstance(source, ArrayType) and isinstance(type, RecordType):
        return initializer_list(operand, source, type)
    if isinstance(source, ArrayType) and isinstance(type, ArrayType):
        return operand
    if isinstance(type, PointerType) and isinstance(operand, Const) and operand.value == 0:
        return Const(type, span, 0)
    if type == BOOL and isinstance(operand, Cast) and isinstance(operand.operand, Text):
        return Const(BOOL, span, 1)  # as in `assert(n > 0 && "why")`
    if _moves_address(scope, source, type):
        return as_later_base(scope, operand, type, span) or scope.unknown(type, span, [operand])
    if isinstance(type, RecordType):
        return Cast(type, span, operand, same_place=True)
    return folded(cursor, Cast(type, span, operand), operand)


def _moves_address(scope: Scope, source: Type, target: Type) -> bool:
    if isinstance(source, PointerType) and isinstance(target, PointerType):
        source, target = source.target, target.target
    if source is target or not (isinstance(source, RecordType) and isinstance(target, RecordType)):
        return False
    types = scope.unit.types
    pairs = ((source, target), (target, source))
    return any(types.derives_from(a, b) and not types.starts_with(a, b) for a, b in pairs)


def as_later_base(scope: Scope, derived: Expr, type: Type, span: Span) -> Expr | None:
    """Convert an object, or a pointer to one, to a base that does not lie at its start."""
    if isinstance(derived.type, PointerType) and isinstance(type, PointerType):
        base = as_later_base(scope, Deref(derived.type.target, span, derived), type.target, span)
        return base and AddressOf(type, span, base)
    way = scope.unit.types.way_to_base(derived.type, type)
    for field in way or ():
        derived = Member(field.type, span, derived, field)
    return Cast(type, span, derived, same_place=True) if way else None


def initializer_list(items: Expr, array: ArrayType, type: RecordType) -> Expr:
    first = Cast(PointerType(array.element, to_const=True), items.span, items)
    return InitList(type, items.span, [(0, first), (8, Const(SIZE, items.span, array.count or 0))])


def cast(scope: Scope, cursor: Cursor, type: Type, span: Span) -> Expr:
    operands = cursor.operands()
    if not operands:
        return scope.unknown(type, span)
    written = operands[-1]
    if written.kind == kinds.INIT_LIST:
        return initializers.braces(scope, written, type)
    operand = expressions.lower(scope, written)
    if type is VOID:
        return Cast(type, span, operand)
    # Ex) `(T *)buffer` in a template's own text, where clang has not yet let the array decay
    if isinstance(operand.type, ArrayType) and isinstance(type, PointerType):
        return Cast(type, span, operand)
    if operand.type not in (type, UNKNOWN) and type is not UNKNOWN and _is_place(scope, written):
        # A cast of a value would have had an implicit conversion from the place under it.
        return Cast(type, span, operand, same_place=True)
    if isinstance(operand, Const) and operand.type == type:
        return Const(type, span, operand.value, operand.from_sizeof)
    if operand.type is UNKNOWN and isinstance(type, RecordType):
        return scope.unknown(type, span, [operand])
    return implicit(scope, cursor, operand, type, span)


def _is_place(scope: Scope, cursor: Cursor) -> bool:
    while cursor.kind == kinds.PARENTHESES:
        cursor = cursor.children()[0]
    if cursor.kind == kinds.UNARY:
        return kinds.UNARY_OPERATORS[queries.unary_operator(cursor)] == "*"
    if cursor.kind == kinds.CALL:
        result = scope.unit.types.lower(queries.result_type(queries.referenced(cursor)))
        return isinstance(result, ReferenceType)
    if cursor.kind in (kinds.NAME, kinds.MEMBER):
        kind = queries.referenced(cursor).kind
        return kind in (kinds.VARIABLE, kinds.PARAMETER, kinds.FIELD, kinds.UNEXPOSED_DECL)
    return cursor.kind == kinds.SUBSCRIPT
