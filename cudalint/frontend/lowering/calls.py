"""Calls, constructions and launches, whether or not clang resolved them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from cudalint.frontend import stub_selection
from cudalint.frontend.clang import kinds, queries
from cudalint.frontend.clang.libclang import Cursor
from cudalint.frontend.lowering import (
    conversions,
    declarations,
    expressions,
    initializers,
    launches,
    objects,
    receivers,
)
from cudalint.frontend.lowering.name_lookup import accepts, parameters
from cudalint.frontend.lowering.types import FUNCTION, without_reference
from cudalint.ir.expressions import (
    Assign,
    Call,
    Const,
    Construct,
    Deref,
    Expr,
    FunctionRef,
    Unknown,
)
from cudalint.ir.program import Function
from cudalint.ir.spans import Span
from cudalint.ir.types import UNKNOWN, ArrayType, IntType, PointerType, RecordType, Type
from cudalint.regexes import regex

if TYPE_CHECKING:
    from cudalint.frontend.lowering.state import Scope

_CALLED_NAME = regex(r"(?:[\w:]*::)?(\w+)\s*(?:<[^()]*>\s*)?\(")
_VARIABLES = (kinds.VARIABLE, kinds.PARAMETER)
_PASSED_THROUGH = ("__builtin_expect", "__builtin_assume_aligned")


def lower(scope: Scope, cursor: Cursor, type: Type, span: Span) -> Expr:
    target = queries.referenced(cursor)
    arguments = cursor.arguments()
    if target.kind == kinds.CONSTRUCTOR:
        return _construct(scope, target, arguments, type, span)
    operands = cursor.operands()
    if launch := launches.lower(scope, cursor, operands, arguments, span):
        return launch
    if not operands or len(operands) == len(arguments):  # a construction that is still open
        return _unresolved_construction(scope, operands, type, span)
    is_operator = bool(arguments) and operands[0].stmt == arguments[0].stmt
    if type is UNKNOWN and not is_operator:
        return _unresolved(scope, operands[0], operands[1:], span)
    if is_operator:
        return _operator(scope, cursor, target, arguments, type, span)
    callee = stripped(operands[0])
    if (
        target.kind in kinds.METHODS
        and callee.kind == kinds.MEMBER
        and declarations.has_this(target)
    ):
        receiver = expressions.object_of(scope, callee, target, span)
        return _method_call(scope, cursor, target, receiver, arguments, type, span)
    operator = queries.binary_operator(callee) if callee.kind == kinds.BINARY else 0
    if kinds.BINARY_OPERATORS[operator] in (".*", "->*"):
        return _through_member_pointer(scope, callee, arguments, type, span)
    function = expressions.lower(scope, operands[0])
    if not isinstance(function, FunctionRef):
        return Call(type, span, function, [expressions.lower(scope, a) for a in arguments])
    values = given(scope, target, arguments, span)
    if function.function.name in _PASSED_THROUGH or _is_cast(function.function, values):
        return values[0]
    is_foldable = isinstance(type, IntType) and _has_no_steps_to_show(scope, values)
    folded = initializers.constant(scope.unit, cursor, type) if is_foldable else None
    return folded or Call(type, span, function, values)


def _has_no_steps_to_show(scope: Scope, arguments: list[Expr]) -> bool:
    """Ex) `numeric_limits<int>::max()`, and in a kernel `tile_rows(kind, 64)`.

    On the host, the evaluator must see how `div_up(1000, 256)` rounds.
    """
    return not arguments or (all(isinstance(it, Const) for it in arguments) and scope.is_on_device)


def _is_cast(function: Function, values: list[Expr]) -> bool:
    """clang knows `std::move` and `std::forward` by name, and gives them no body."""
    return function.is_stub and function.name in ("move", "forward") and len(values) == 1


def stripped(cursor: Cursor) -> Cursor:
    """Look through parentheses and implicit conversions."""
    while cursor.kind in (kinds.UNEXPOSED_EXPR, kinds.PARENTHESES):
        inner = cursor.operands()
        if not inner or (cursor.kind != kinds.PARENTHESES and not is_wrapper(cursor, inner)):
            break
        cursor = inner[0]
    return cursor


def is_wrapper(cursor: Cursor, operands: list[Cursor]) -> bool:
    """Tell an implicit conversion or a temporary, which has no text of its own, from the rest."""
    if len(operands) != 1:
        return False
    outer, inner = cursor.extent(), operands[0].extent()
    return bool(outer.begin == inner.begin and outer.end == inner.end)


def is_omitted(argument: Cursor) -> bool:
    return argument.kind == kinds.UNEXPOSED_EXPR and not argument.extent().begin


def given(scope: Scope, function: Cursor, arguments: list[Cursor], span: Span) -> list[Expr]:
    """Lower the arguments of a call, and fill in the defaults."""
    written = [argument for argument in arguments if not is_omitted(argument)]
    values = [expressions.lower(scope, argument) for argument in written]
    return values if len(written) == len(arguments) else completed(scope, function, values, span)


def completed(scope: Scope, function: Cursor, values: list[Expr], span: Span) -> list[Expr]:
    """Convert arguments to the types of their parameters, and add the defaults."""
    declared = parameters(function)
    types = [without_reference(scope.unit.types.declared(parameter)) for parameter in declared]
    result = [conversions.converted(scope, *pair) for pair in zip(values, types, strict=False)]
    for parameter, type in list(zip(declared, types, strict=True))[len(values) :]:
        default = queries.initializer(parameter)
        value = initializers.lower(scope, default, type) if default else scope.unknown(type, span)
        value.span = span
        result.append(value)
    return result + values[len(declared) :]


def construction(
    scope: Scope, record: Type, span: Span, constructor: Cursor, values: list[Expr]
) -> Expr:
    function = scope.unit.declarations.function(constructor)
    return Construct(record, span, function, completed(scope, constructor, values, span), [])


def _construct(
    scope: Scope, constructor: Cursor, arguments: list[Cursor], type: Type, span: Span
) -> Expr:
    if isinstance(type, ArrayType):
        return _array_of_objects(scope, constructor, arguments, type, span)
    values = given(scope, constructor, arguments, span)
    if values and _is_made_up(scope, constructor):  # Ex) `lib::scale<int>(x)` may be a call
        called = _CALLED_NAME.match(span.text)
        is_call = called and called[1] == constructor.name().partition("<")[0]
        return scope.unknown(type, span, values, called[1] if called and is_call else None)
    if not isinstance(type, RecordType):
        return scope.unknown(type, span, values)
    if _is_inherited(constructor):
        return scope.unknown(type, span, values)
    if not queries.is_defaulted(constructor):
        return Construct(type, span, scope.unit.declarations.function(constructor), values, [])
    if values:
        is_copy = queries.is_copy_constructor(constructor)
        return objects.copied(scope, values[0]) if is_copy else values[0]
    defaults = initializers.defaults(scope, type, span)
    if span.text.endswith(("()", "{}")):  # value-initialised, so the other fields are zero
        return objects.listed(type, span, [(it.offset_bytes, value) for it, value in defaults])
    return Construct(type, span, None, [], defaults)


def _is_inherited(constructor: Cursor) -> bool:
    """Ex) by `using Base::Base;`, of whose work clang shows nothing."""
    own = queries.parent(constructor).name()
    is_stub = queries.in_system_header(queries.location(constructor))
    return not is_stub and own.isidentifier() and constructor.name().partition("<")[0] != own


def _is_made_up(scope: Scope, method: Cursor) -> bool:
    """Tell whether a method is of a type that only a repair declares."""
    is_possible = scope.unit.damage and not queries.is_defaulted(method)
    return bool(is_possible) and scope.unit.span(method).file.path == stub_selection.REPAIRS


def _array_of_objects(
    scope: Scope, constructor: Cursor, arguments: list[Cursor], type: ArrayType, span: Span
) -> Expr:
    """The `Construct` of an array has the constructor and defaults of each element."""
    element = _construct(scope, constructor, arguments, type.element, span)
    if isinstance(element, Construct):
        return Construct(type, span, element.constructor, element.args, element.defaults)
    return scope.unknown(type, span)


def _unresolved_construction(scope: Scope, operands: list[Cursor], type: Type, span: Span) -> Expr:
    if len(operands) == 1:
        if operands[0].kind == kinds.INIT_LIST:
            return initializers.braces(scope, operands[0], type)
        if scope.unit.types.of(operands[0]) is type is not UNKNOWN:
            return expressions.lower(scope, operands[0])
    values = [expressions.lower(scope, operand) for operand in operands]
    if isinstance(type, RecordType):
        return initializers.constructed(scope, type, span, values)
    return scope.unknown(type, span, values)


def _operator(
    scope: Scope, cursor: Cursor, target: Cursor, arguments: list[Cursor], type: Type, span: Span
) -> Expr:
    if target.kind not in kinds.FUNCTIONS or (type is UNKNOWN and target.kind != kinds.METHOD):
        values = [expressions.lower(scope, argument) for argument in arguments]
        # Ex) `image.cols / 32`, once any `operator/` is declared, is a call that has no name.
        name = cursor.name() or queries.referenced(cursor.operands()[1]).name()
        operator = name.removeprefix("operator")
        if len(values) == 2 and operator in kinds.BINARY_OPERATORS[1:]:
            return expressions.binary(scope, operator, *values, type=UNKNOWN, span=span)
        return scope.unknown(type, span, values)
    if not declarations.has_this(target):
        function = FunctionRef(FUNCTION, span, scope.unit.declarations.function(target))
        return Call(type, span, function, given(scope, target, arguments, span))
    receiver = expressions.lower(scope, arguments[0])
    return _method_call(scope, cursor, target, receiver, arguments[1:], type, span)


def _method_call(
    scope: Scope,
    cursor: Cursor,
    method: Cursor,
    receiver: Expr,
    arguments: list[Cursor],
    type: Type,
    span: Span,
) -> Expr:
    values = given(scope, method, arguments, span)
    if queries.is_defaulted(method) and method.name() == "operator=":
        is_copy = queries.is_copy_assignment(method)
        source = objects.copied(scope, values[0]) if is_copy else values[0]
        return Assign(type, span, None, receiver, source)
    if method.kind == kinds.DESTRUCTOR:
        return Const(type, span, 0)
    if _is_made_up(scope, method):
        return scope.unknown(type, span, [receiver, *values])
    function = FunctionRef(FUNCTION, span, scope.unit.declarations.function(method))
    call = Call(type, span, function, values, receiver)
    is_dynamic = queries.is_dynamic_call(cursor) and not receivers.has_known_class(receiver)
    if is_dynamic and scope.unit.members.may_be_overridden(method):
        parts = receivers.of_virtual_call(scope, method, receiver, values)
        unknown = scope.unknown(type, span, parts, method.name())
        unknown.virtual = call
        return unknown
    return call


def _through_member_pointer(
    scope: Scope, callee: Cursor, arguments: list[Cursor], type: Type, span: Span
) -> Expr:
    """Ex) `(solver.*step)(n)` or `(solver->*step)(n)`"""
    receiver, method = (expressions.lower(scope, it) for it in callee.children())
    if isinstance(receiver.type, PointerType):
        receiver = Deref(receiver.type.target, receiver.span, receiver)
    return Call(type, span, method, [expressions.lower(scope, a) for a in arguments], receiver)


def candidates(callee: Cursor) -> list[Cursor]:
    """Return the functions that an unresolved name may stand for."""
    named = queries.referenced(callee)
    if named.kind in kinds.FUNCTIONS:
        return [named]
    if named.kind != kinds.OVERLOAD_SET:
        return []
    return [queries.overload(named, index) for index in range(queries.overload_count(named))]


def only_candidate(callee: Cursor, argument_count: int | None) -> Cursor | None:
    found = [c for c in candidates(callee) if c.kind in kinds.FUNCTIONS]
    if argument_count is not None:
        found = [candidate for candidate in found if accepts(candidate, argument_count)]
    return found[0] if len(found) == 1 else None


def _unresolved(scope: Scope, written: Cursor, arguments: list[Cursor], span: Span) -> Expr:
    """Lower a call that an error or a template parameter kept clang from resolving."""
    callee = stripped(written)
    values = [expressions.lower(scope, a) for a in arguments if not is_omitted(a)]
    target = only_candidate(callee, len(values)) or _allocator_in_c(callee, values)
    if target and target.kind != kinds.FUNCTION_TEMPLATE and not declarations.is_kernel(target):
        function = scope.unit.declarations.function(target)
        is_method = function.is_method and callee.kind == kinds.MEMBER
        if (is_method or not function.is_method) and not _lacks_an_overload(function, values):
            receiver = expressions.object_of(scope, callee, target, span) if is_method else None
            reference = FunctionRef(FUNCTION, scope.unit.span(callee), function)
            values = completed(scope, target, values, span)
            return Call(without_reference(function.result), span, reference, values, receiver)
    if callee.kind == kinds.MEMBER:
        is_const = target is not None and queries.is_const_method(target)
        for base in callee.operands():
            receiver = expressions.lower(scope, base)
            values.insert(0, receiver if is_const else receivers.handed_over(scope, base, receiver))
    elif callee.kind != kinds.NAME or queries.referenced(callee).kind in _VARIABLES:
        called = expressions.lower(scope, written)
        if isinstance(called, Unknown) and _is_missing_member(callee, called):
            values.insert(0, receivers.handed_over(scope, callee.operands()[0], called.parts[0]))
        elif not isinstance(called, Unknown) or called.parts:
            values.insert(0, called)
    return scope.unknown(UNKNOWN, span, values, _name_of(scope, callee))


def _allocator_in_c(callee: Cursor, values: list[Expr]) -> Cursor | None:
    """Ex) `cudaMalloc(&v, COUNT * 4)` allocates whatever `COUNT` is, and whatever `v` points at."""
    plain = (it for it in candidates(callee) if it.kind == kinds.FUNCTION)
    fitting = (
        it for it in plain if it.name().startswith("cudaMalloc") and accepts(it, len(values))
    )
    return next(fitting, None) if values and isinstance(values[0].type, PointerType) else None


def _lacks_an_overload(function: Function, values: list[Expr]) -> bool:
    """Ex) a stub that takes a `double *` says nothing of what the library does to a `float *`."""
    pairs = zip(function.params if function.is_stub else (), values, strict=False)
    return any(
        len({param.type.target.size_bytes, value.type.target.size_bytes} - {None}) > 1
        for param, value in pairs
        if isinstance(param.type, PointerType) and isinstance(value.type, PointerType)
    )


def _is_missing_member(callee: Cursor, called: Unknown) -> bool:
    """Of `v.missing`, clang keeps only `v`."""
    is_remnant = callee.kind == kinds.UNEXPOSED_EXPR and len(callee.operands()) == 1
    return is_remnant and called.callee is None and len(called.parts) == 1


def _name_of(scope: Scope, callee: Cursor) -> str | None:
    written = re.search(r"(\w+)\s*(?:<.*>)?$", scope.unit.span(callee).text, re.DOTALL)
    return queries.referenced(callee).name() or callee.name() or (written[1] if written else None)


def recovered(scope: Scope, operands: list[Cursor], type: Type, span: Span) -> Expr:
    """Lower what clang kept of an expression with an error: often a callee and its arguments."""
    first = stripped(operands[0]) if operands else None
    if first and first.kind in (kinds.NAME, kinds.MEMBER):
        named = queries.referenced(first)
        if named.kind == kinds.OVERLOAD_SET or named.kind in kinds.FUNCTIONS:
            return _unresolved(scope, operands[0], operands[1:], span)
    values = [expressions.lower(scope, operand) for operand in operands]
    if len(values) == 2 and (assigned := receivers.assignment(scope, values, span)):
        return assigned
    called = _CALLED_NAME.match(span.text)
    is_call = called and (not values or values[0].span.start >= span.start + called.end())
    if called is None and isinstance(type, RecordType) and values:
        return initializers.constructed(scope, type, span, values)
    return scope.unknown(type, span, values, called[1] if called and is_call else None)
