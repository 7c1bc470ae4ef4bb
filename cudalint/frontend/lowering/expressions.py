"""Expressions, but for calls and braces."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from cudalint.frontend.clang import kinds, queries
from cudalint.frontend.clang.libclang import Cursor
from cudalint.frontend.lowering import (
    calls,
    conversions,
    initializers,
    instantiations,
    new_and_lambdas,
    receivers,
    statements,
    unsized_integers,
)
from cudalint.frontend.lowering.types import FUNCTION, decayed, without_reference
from cudalint.frontend.recovery import lost_code
from cudalint.frontend.recovery.trust import Origin
from cudalint.ir.expressions import (
    COMPARISONS,
    AddressOf,
    Assign,
    Binary,
    BlockValue,
    Conditional,
    Const,
    Delete,
    Deref,
    Expr,
    FunctionRef,
    Index,
    Member,
    Text,
    This,
    Throw,
    Unary,
    Unknown,
    Var,
)
from cudalint.ir.spans import Span
from cudalint.ir.statements import Block
from cudalint.ir.types import (
    BOOL,
    INT,
    SIZE,
    UNKNOWN,
    UNSIZED_INT,
    VOID,
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    RecordType,
    Type,
)

if TYPE_CHECKING:
    from cudalint.frontend.lowering.state import Scope


def lower(scope: Scope, cursor: Cursor) -> Expr:
    while cursor.kind == kinds.PARENTHESES:
        cursor = cursor.children()[0]
    type, span = scope.unit.types.of(cursor), scope.unit.span(cursor)
    if scope.is_too_deep():
        return scope.unknown(type, span)
    if type is UNKNOWN and (use := _replaced(scope, span)):
        return lost_code.replaced(scope, use)
    if type is UNSIZED_INT and not scope.unsized:
        scope.unsized = span
    scope.depth += 1
    expression = _LOWERERS.get(cursor.kind, _unknown)(scope, cursor, type, span)
    scope.depth -= 1
    return expression


def _replaced(scope: Scope, span: Span) -> Span | None:
    is_placeholder = span.end == span.start + 1
    return scope.unit.damage.replaced.get((span.file, span.start)) if is_placeholder else None


def condition(scope: Scope, cursor: Cursor) -> Expr:
    test = lower(scope, cursor)
    if isinstance(test, Unknown) and not test.parts and not scope.is_on_device:
        test.parts = lost_code.numbers_in(scope, test.span)
    return conversions.converted(scope, test, BOOL)


def _unknown(scope: Scope, cursor: Cursor, type: Type, span: Span) -> Expr:
    return scope.unknown(type, span, [lower(scope, operand) for operand in cursor.operands()])


def _literal(scope: Scope, cursor: Cursor, type: Type, span: Span) -> Expr:
    value = cursor.evaluate()
    return scope.unknown(type, span) if value is None else Const(type, span, value)


def _null(scope: Scope, cursor: Cursor, type: Type, span: Span) -> Expr:
    return Const(type, span, 0)


def _string(scope: Scope, cursor: Cursor, type: Type, span: Span) -> Expr:
    return Text(type, span, cursor.name().partition('"')[2][:-1])


def _dynamic_cast(scope: Scope, cursor: Cursor, type: Type, span: Span) -> Expr:
    """That of a reference throws if it fails. That of a pointer may give null."""
    lower_it = conversions.cast if isinstance(type, RecordType) else _unknown
    return lower_it(scope, cursor, type, span)


def _sizeof(scope: Scope, cursor: Cursor, type: Type, span: Span) -> Expr:
    return initializers.constant(scope.unit, cursor, type) or scope.unknown(type, span)


def _name(scope: Scope, cursor: Cursor, type: Type, span: Span) -> Expr:
    unit = scope.unit
    declaration = queries.referenced(cursor)
    kind = declaration.kind
    if kind in kinds.FUNCTIONS:
        return FunctionRef(type, span, unit.declarations.function(declaration))
    if kind == kinds.ENUMERATOR:
        return initializers.constant(unit, cursor, type) or scope.unknown(type, span)
    if kind in (kinds.VARIABLE, kinds.PARAMETER, kinds.UNEXPOSED_DECL):
        variable = unit.declarations.variable(declaration)
        if variable.type is UNKNOWN and unit.translation.file_of(variable.span).is_stub:
            return scope.unknown(UNKNOWN, span)  # a repair declared it
        type = without_reference(variable.type) if type is not UNKNOWN else type
        if variable.is_const and kind != kinds.PARAMETER and isinstance(type, IntType | FloatType):
            value = cursor.evaluate()
            origin = Origin.LOSSY if value is None else unit.trust.origin_of(declaration)
            if value is not None and not origin & (Origin.LOSSY | Origin.INVENTED):
                return Const(type, span, value, Origin.SIZEOF in origin)
            if Origin.INVENTED in origin:
                return scope.unknown(type, span)
        return Var(type, span, variable)
    if kind == kinds.OVERLOAD_SET:
        target = calls.only_candidate(cursor, None)
        if target:
            target = instantiations.named_by(unit, cursor, target) or target
            return FunctionRef(FUNCTION, span, unit.declarations.function(target))
    elif substituted := cursor.operands():  # a template argument
        value = cursor.evaluate()
        if value is not None and isinstance(type, IntType):
            return Const(type, span, value)
        if type is not UNKNOWN:
            return lower(scope, substituted[-1])
    elif kind == kinds.VALUE_PARAMETER:
        return Var(type, span, unit.declarations.variable(declaration))
    return scope.unknown(type, span)


def object_of(scope: Scope, access: Cursor, member: Cursor, span: Span) -> Expr:
    """Return the object in `a.member`, `p->member` or a bare `member`."""
    operands = access.operands()
    # Ex) the only operand of a bare `launch<256>` is the template's argument.
    if operands and operands[0].extent().begin == access.extent().begin:
        base = lower(scope, operands[0])
        if isinstance(base.type, PointerType):
            return Deref(base.type.target, base.span, base)
        return base
    owner = scope.unit.types.owner(member)
    this = scope.this if scope.this is not UNKNOWN else owner
    whole = Deref(this, span, This(PointerType(this), span))
    if this is owner or scope.unit.types.starts_with(this, owner):
        return whole
    return conversions.as_later_base(scope, whole, owner, span) or scope.unknown(owner, span)


def _member(scope: Scope, cursor: Cursor, type: Type, span: Span) -> Expr:
    declaration = queries.referenced(cursor)
    if declaration.kind in (kinds.VARIABLE, kinds.ENUMERATOR, kinds.METHOD):
        return _name(scope, cursor, type, span)
    field = scope.unit.types.field(declaration) if declaration.kind == kinds.FIELD else None
    if not field:
        return _unknown(scope, cursor, type, span)
    base = object_of(scope, cursor, declaration, span)
    is_own = isinstance(base, Deref) and isinstance(base.pointer, This)
    if is_own and (fixed := initializers.fixed_member(scope, declaration, field)):
        return Const(field.type, span, fixed.value, fixed.from_sizeof)
    return Member(without_reference(field.type), span, base, field)


def _this(scope: Scope, cursor: Cursor, type: Type, span: Span) -> Expr:
    return This(type, span)


def _subscript(scope: Scope, cursor: Cursor, type: Type, span: Span) -> Expr:
    base, index = (lower(scope, child) for child in cursor.children())
    if isinstance(index.type, PointerType):
        base, index = index, base
    base = conversions.converted(scope, base, decayed(base.type))
    if not isinstance(base.type, PointerType):
        return scope.unknown(type, span, [base, index])
    return Index(base.type.target, span, base, index)


def _unary(scope: Scope, cursor: Cursor, type: Type, span: Span) -> Expr:
    operator = kinds.UNARY_OPERATORS[queries.unary_operator(cursor)]
    operand = lower(scope, cursor.children()[0])
    if operator in ("++", "--", "x++", "x--"):
        one = Const(INT, span, 1)
        return Assign(operand.type, span, operator[-1], operand, one, operator[0] == "x")
    if operator in ("+", "__extension__") or isinstance(operand, FunctionRef):
        return operand
    if operator == "&":
        pointer = type if isinstance(type, PointerType) else PointerType(operand.type)
        return AddressOf(pointer, span, operand)
    if operator == "*":
        operand = conversions.converted(scope, operand, decayed(operand.type))
    if operator == "*" and isinstance(operand.type, PointerType):
        target = operand.type.target
        return operand if target is FUNCTION else Deref(target, span, operand)
    if operator == "!" and not isinstance(operand.type, RecordType):
        return conversions.folded(
            cursor, Unary(BOOL, span, "!", conversions.converted(scope, operand, BOOL)), operand
        )
    if operator in ("-", "~") and type not in (UNKNOWN, UNSIZED_INT):
        return conversions.folded(cursor, Unary(type, span, operator, operand), operand)
    return scope.unknown(type, span, [operand])


def _binary(scope: Scope, cursor: Cursor, type: Type, span: Span) -> Expr:
    operator = kinds.BINARY_OPERATORS[queries.binary_operator(cursor)]
    children = cursor.children()
    operands = [lower(scope, child) for child in children]
    if operator == ".*":  # the member may be changed, or be a method that changes any
        operands[0] = receivers.handed_over(scope, children[0], operands[0])
    if len(operands) != 2 or operator in ("", ".*", "->*", "<=>"):
        return scope.unknown(type, span, operands)
    # clang puts a trap before an object with a destructor that is passed for a `...`.
    if (
        operator == ","
        and queries.referenced(children[0]).name() == "__builtin_trap"
        and calls.is_wrapper(cursor, children[1:])
    ):
        return operands[1]
    return conversions.folded(
        cursor, binary(scope, operator, *operands, type=type, span=span), *operands
    )


def binary(scope: Scope, operator: str, left: Expr, right: Expr, *, type: Type, span: Span) -> Expr:
    if operator == "=":
        return Assign(left.type, span, None, left, conversions.converted(scope, right, left.type))
    if operator.endswith("=") and operator not in COMPARISONS:
        if left.type is UNSIZED_INT and unsized_integers.mixes_bits(operator[:-1], right):
            return Assign(left.type, span, None, left, scope.unknown(left.type, span, [right]))
        if right.type is UNKNOWN:
            right = conversions.converted(
                scope, scope.unknown(UNKNOWN, right.span, [right]), _step_type(left)
            )
        return Assign(left.type, span, operator[:-1], left, right)
    if operator == ",":
        return Binary(right.type, span, ",", left, right)
    if operator in ("&&", "||"):
        left, right = (
            conversions.converted(scope, left, BOOL),
            conversions.converted(scope, right, BOOL),
        )
        return Binary(BOOL, span, operator, left, right)
    if left.type is UNSIZED_INT:
        return unsized_integers.binary(scope, Binary(type, span, operator, left, right))
    if type is UNKNOWN:
        if operator not in ("+", "-") or not _is_offset(left, right):
            whole = scope.unknown(type, span, [left, right])
            whole.operator = operator if operator in ("+", "-", "*", "/", *COMPARISONS) else None
            return whole
        left = conversions.converted(scope, left, decayed(left.type))
        type = left.type
    if isinstance(type, ArrayType):  # arithmetic on a parameter that is written as an array
        type = left.type if isinstance(left.type, PointerType) else right.type
    return Binary(type, span, operator, left, right)


def _is_offset(pointer: Expr, count: Expr) -> bool:
    """In a template's own text, `T * + int` has no type, yet it is plain what it will be."""
    return isinstance(pointer.type, PointerType | ArrayType) and isinstance(count.type, IntType)


def _step_type(target: Expr) -> Type:
    return SIZE if isinstance(target.type, PointerType) else target.type


def _conditional(scope: Scope, cursor: Cursor, type: Type, span: Span) -> Expr:
    test, *branches = cursor.children()
    chosen = condition(scope, test)
    then, otherwise = (lower(scope, branch) for branch in branches)
    if type is UNKNOWN and then.type != otherwise.type:
        then, otherwise = (_of_unknown_type(scope, it) for it in (then, otherwise))
    type = then.type if isinstance(type, ArrayType) or type is UNKNOWN else type
    whole = Conditional(type, span, chosen, then, otherwise)
    return conversions.folded(cursor, whole, chosen, then, otherwise)


def _of_unknown_type(scope: Scope, side: Expr) -> Expr:
    """Ex) either side of `image.empty() ? 0 : image.cols`"""
    whole = scope.unknown(UNKNOWN, side.span, [side, Const(INT, side.span, 0)])
    whole.operator = "+"
    return whole


def _unexposed(scope: Scope, cursor: Cursor, type: Type, span: Span) -> Expr:
    """Implicit conversions and temporaries, and all else that libclang has no kind for."""
    operands = cursor.operands()
    if calls.is_wrapper(cursor, operands):
        operand = lower(scope, operands[0])
        if type is UNKNOWN and scope.unit.types.of(operands[0]) is UNKNOWN:
            return operand  # it may have a type that clang didn't work out
        return conversions.implicit(scope, cursor, operand, type, span)
    if type is not UNKNOWN and (value := initializers.constant(scope.unit, cursor, type)):
        return value
    if len(operands) == 1 and operands[0].kind == kinds.STRING:  # `__func__`
        return lower(scope, operands[0])
    if isinstance(type, PointerType) and not operands and span.text.endswith("()"):
        return Const(type, span, 0)
    return calls.recovered(scope, operands, type, span)


def _statement(scope: Scope, cursor: Cursor, type: Type, span: Span) -> Expr:
    block = statements.lower(scope, cursor.children()[0])
    block = block if isinstance(block, Block) else Block(span, [block])
    last = block.body[-1] if block.body else None
    if type is VOID or not isinstance(last, Expr):
        return BlockValue(type, span, block, None)
    return BlockValue(type, span, Block(block.span, block.body[:-1]), last)


def _delete(scope: Scope, cursor: Cursor, type: Type, span: Span) -> Expr:
    return Delete(VOID, span, lower(scope, cursor.operands()[0]))


_LOWERERS: dict[int, Callable[[Scope, Cursor, Type, Span], Expr]] = {
    **dict.fromkeys((kinds.INTEGER, kinds.FLOATING, kinds.CHARACTER, kinds.BOOLEAN), _literal),
    **dict.fromkeys((kinds.NULLPTR, kinds.GNU_NULL), _null),
    **dict.fromkeys((kinds.BINARY, kinds.COMPOUND_ASSIGN), _binary),
    **dict.fromkeys(kinds.CASTS, lambda *node: conversions.cast(*node)),
    kinds.DYNAMIC_CAST: _dynamic_cast,
    kinds.STRING: _string,
    kinds.SIZEOF: _sizeof,
    kinds.SIZEOF_PACK: _literal,
    kinds.NAME: _name,
    kinds.MEMBER: _member,
    kinds.THIS: _this,
    kinds.SUBSCRIPT: _subscript,
    kinds.UNARY: _unary,
    kinds.CONDITIONAL: _conditional,
    kinds.UNEXPOSED_EXPR: _unexposed,
    kinds.STATEMENT_EXPR: _statement,
    kinds.DELETE: _delete,
    kinds.THROW: lambda scope, cursor, type, span: Throw(VOID, span),
    kinds.CALL: lambda *node: calls.lower(*node),
    kinds.INIT_LIST: lambda scope, cursor, type, span: initializers.braces(scope, cursor, type),
    kinds.NEW: lambda *node: new_and_lambdas.new(*node),
    kinds.LAMBDA: lambda *node: new_and_lambdas.closure(*node),
}
