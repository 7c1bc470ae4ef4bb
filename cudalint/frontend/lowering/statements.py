"""Statements, but for loops."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import takewhile
from typing import TYPE_CHECKING

from cudalint.frontend.clang import kinds, queries
from cudalint.frontend.clang.libclang import Cursor
from cudalint.frontend.clang.printed import hinted_loop
from cudalint.frontend.lowering import (
    conversions,
    expressions,
    giving_up,
    initializers,
    loops,
    unsized_integers,
)
from cudalint.frontend.lowering.types import FUNCTION, without_reference
from cudalint.frontend.recovery import lost_code
from cudalint.ir.expressions import (
    Binary,
    Call,
    Cast,
    Const,
    Construct,
    Deref,
    Expr,
    FunctionRef,
    Index,
    Member,
    Throw,
    Unknown,
    Var,
)
from cudalint.ir.program import Variable
from cudalint.ir.spans import Span
from cudalint.ir.statements import (
    Asm,
    Block,
    Break,
    Case,
    Continue,
    Declare,
    Goto,
    If,
    Label,
    Lost,
    Return,
    Stmt,
    Switch,
)
from cudalint.ir.types import (
    BOOL,
    INT,
    SIZE,
    UNSIZED_INT,
    VOID,
    ArrayType,
    PointerType,
    RecordType,
    ReferenceType,
)

if TYPE_CHECKING:
    from cudalint.frontend.lowering.state import Scope

Node = Stmt | Expr
_RELIEF_FOR_ELSE_IF = 0.75  # of a level
_ASM_OUTPUTS = (
    kinds.NAME,
    kinds.MEMBER,
    kinds.SUBSCRIPT,
    kinds.UNARY,
    kinds.PARENTHESES,
    kinds.CALL,
)


def lower(scope: Scope, cursor: Cursor) -> Node:
    """Lower a statement where only one may stand."""
    nodes = lower_flat(scope, cursor)
    return nodes[0] if len(nodes) == 1 else Block(scope.unit.span(cursor), nodes)


def lower_flat(scope: Scope, cursor: Cursor) -> list[Node]:
    if cursor.kind in kinds.EXPRESSIONS:
        value = checked(scope, cursor, expressions.lower)
        # A project's own macro ends the program in a destructor, and those are not run.
        if value.span.file.text.startswith(b"LOG(FATAL)", value.span.start):
            return [Throw(value.type, value.span)]
        # Ex) `if (is_done) MY_SYNC;` may do anything.
        is_macro = isinstance(value, Unknown) and value.span.text.isidentifier()
        return [lost_code.lost(scope, value.span) if is_macro else value]
    span = scope.unit.span(cursor)
    lowerer = _LOWERERS.get(cursor.kind)
    if lowerer is None or scope.is_too_deep():
        return [lost_code.lost(scope, span)]
    scope.depth += 1
    nodes = lowerer(scope, cursor, span)
    scope.depth -= 1
    return nodes


def checked(scope: Scope, cursor: Cursor, lowerer: Callable[[Scope, Cursor], Expr]) -> Expr:
    """Lower a whole expression, and note that the errors in it are accounted for."""
    before = scope.unknowns
    expression = lowerer(scope, cursor)
    # Everything in a macro's body has one span, so there an error may belong to a neighbour.
    if scope.unit.damage and (
        scope.unknowns > before or not scope.unit.translation.is_from_macro(cursor)
    ):
        scope.take_errors(scope.unit.span(cursor))
    return expression


def _compound(scope: Scope, cursor: Cursor, span: Span) -> list[Node]:
    lowered = [(child, lower_flat(scope, child)) for child in cursor.children()]
    complete = lost_code.interleaved(scope, lowered, span)
    return [Block(span, [node for _, nodes in complete for node in nodes])]


def _null(scope: Scope, cursor: Cursor, span: Span) -> list[Node]:
    blanked = scope.unit.damage.blanked_at(span)
    return [lost_code.lost(scope, blanked)] if blanked else []


def _declaration(scope: Scope, cursor: Cursor, span: Span) -> list[Node]:
    nodes = [node for child in cursor.children() for node in declare(scope, child)]
    if not scope.unit.translation.is_from_macro(cursor):
        scope.take_errors(span)
    return nodes


def declare(scope: Scope, declaration: Cursor) -> list[Node]:
    unit = scope.unit
    init = queries.initializer(declaration)
    is_binding = declaration.kind == kinds.UNEXPOSED_DECL and declaration.name().startswith("[")
    if declaration.kind != kinds.VARIABLE and not is_binding:
        return []
    variable = unit.declarations.variable(declaration)
    value: Expr | None = None
    if initializers.was_dropped(unit, variable, init):
        value = lost_code.lost_initializer(scope, variable)
    elif init:
        value = checked(scope, init, lambda *_: initializers.lower(scope, init, variable.type))
        if isinstance(value, Construct) and isinstance(value.type, ArrayType):
            value = value if value.constructor or value.defaults else None
    elif queries.is_invalid(declaration) or initializers.has_lost_initializer(unit, variable.span):
        value = lost_code.lost_initializer(scope, variable)
    if value and variable.type is UNSIZED_INT and unsized_integers.may_be_negative(scope, value):
        scope.differences.add(variable)
    span = unit.span(declaration)
    variable.cleanup = _call_of_destructor(scope, variable)
    nodes: list[Node] = [Declare(span, variable, value, _length(scope, declaration, init))]
    if is_binding:
        nodes += _bindings(
            scope, declaration, Var(without_reference(variable.type), span, variable)
        )
    return nodes


def _call_of_destructor(scope: Scope, variable: Variable) -> Call | None:
    type, span = variable.type, variable.span
    destructor = scope.unit.declarations.destructor(type) if isinstance(type, RecordType) else None
    if destructor is None:
        return None
    return Call(VOID, span, FunctionRef(FUNCTION, span, destructor), [], Var(type, span, variable))


def _length(scope: Scope, declaration: Cursor, init: Cursor) -> Expr | None:
    if init or queries.type_of(declaration).kind != kinds.VARIABLE_ARRAY_TYPE:
        return None
    # The outermost extent is listed last.
    length, type = None, scope.unit.types.declared(declaration)
    for operand in reversed(declaration.operands()):
        if isinstance(type, ArrayType) and type.size_bytes is None:
            extent = conversions.converted(scope, expressions.lower(scope, operand), SIZE)
            length = Binary(SIZE, extent.span, "*", length, extent) if length else extent
            type = type.element
    return length


def _bindings(scope: Scope, declaration: Cursor, whole: Expr) -> list[Node]:
    """Declare each name in `auto [a, b] = whole` as a reference to its part."""
    names = [child for child in declaration.children() if child.kind == kinds.UNEXPOSED_DECL]
    type, span = whole.type, whole.span
    if isinstance(type, RecordType) and len(type.fields) == 1 < len(names):  # as in std::array
        whole = Member(type.fields[0].type, span, whole, type.fields[0])
        type = whole.type
    nodes: list[Node] = []
    for index, name in enumerate(names):
        variable = scope.unit.declarations.variable(name)
        part: Expr
        if isinstance(type, ArrayType):
            first = Cast(PointerType(type.element), span, whole)
            part = Index(type.element, span, first, Const(INT, span, index))
        elif isinstance(type, RecordType) and len(type.fields) == len(names):
            field = type.fields[index]
            part = Member(without_reference(field.type), span, whole, field)
        else:
            nodes.append(Declare(span, variable, scope.unknown(variable.type, span)))
            continue
        variable.type = ReferenceType(part.type, variable.is_const)
        nodes.append(Declare(span, variable, part))
    return nodes


def leading_declarations(scope: Scope, children: list[Cursor]) -> list[Node]:
    """Take the declarations off the head of an `if`, `while` or `switch`."""
    nodes: list[Node] = []
    while children[0].kind in (kinds.VARIABLE, kinds.DECLARATION):
        head = children.pop(0)
        is_condition = head.kind == kinds.VARIABLE
        nodes[:0] = declare(scope, head) if is_condition else lower_flat(scope, head)
    return nodes


def _if(scope: Scope, cursor: Cursor, span: Span) -> list[Node]:
    children = cursor.children()
    head = leading_declarations(scope, children)
    if len(children) > 2 and _is_init_statement(scope, children[0], children[1]):
        head[:0] = lower_flat(scope, children.pop(0))
    test, then, *otherwise = children
    condition = checked(scope, test, expressions.condition)
    if re.compile(rb"if\s+constexpr").match(span.file.text, span.start):
        condition = initializers.constant(scope.unit, test, BOOL) or condition
    if isinstance(condition, Const):
        # An instantiation lacks the branch not taken, and its errors cost nothing.
        taken = [then] if condition.value else otherwise
        body = [lower(scope, branch) for branch in taken]
        end_of_then = scope.unit.span(otherwise[0]).start if otherwise else span.end
        skipped = (
            (scope.unit.span(then).end, span.end) if condition.value else (span.start, end_of_then)
        )
        scope.take_errors(Span(span.file, *skipped))
        return [Block(span, [*head, *body])]
    branches = [lower(scope, then), *(_else(scope, it) for it in otherwise)]
    complains_if = None
    if not scope.is_on_device:
        branches = [*map(giving_up.ended, branches)]
        complaints = [giving_up.complains([it]) for it in branches]
        complains_if = complaints[0] if complaints.count(True) == 1 else None
    node = If(span, condition, branches[0], branches[1] if otherwise else None, complains_if)
    return [Block(span, [*head, node]) if head else node]


def _else(scope: Scope, cursor: Cursor) -> Node:
    """Ex) a dispatch with hundreds of `else if` counts for little depth."""
    relief = _RELIEF_FOR_ELSE_IF if cursor.kind == kinds.IF else 0
    scope.depth -= relief
    node = lower(scope, cursor)
    scope.depth += relief
    return node


def _is_init_statement(scope: Scope, first: Cursor, second: Cursor) -> bool:
    """Tell `if (a; b) c` from `if (a) b; else c`."""
    if first.kind == kinds.NULL_STMT:
        return True
    if second.kind not in kinds.EXPRESSIONS:
        return False
    before, after = scope.unit.span(first), scope.unit.span(second)
    code = scope.unit.translation.file_of(before).code
    return code[before.end : after.start].strip() == b";" and scope.unit.types.of(second) == BOOL


def _switch(scope: Scope, cursor: Cursor, span: Span) -> list[Node]:
    children = cursor.children()
    head = leading_declarations(scope, children)
    *init, test, body = children
    head += [node for statement in init for node in lower_flat(scope, statement)]
    if not head:  # libclang 18 shows no init-statement, only the uses of what it declares
        head = _hidden_declarations(
            scope, cursor, Span(span.file, span.start, scope.unit.span(test).start)
        )
    value = checked(scope, test, expressions.lower)
    cases: list[Case] = []
    written = body.children() if body.kind == kinds.COMPOUND else [body]
    lowered: list[tuple[Cursor, list[Node]]] = []
    labels: dict[int, list[Case]] = {}
    for statement in written:
        inner, own = statement, labels.setdefault(statement.stmt, [])
        while inner.kind in (kinds.CASE, kinds.DEFAULT):
            *values, inner = inner.children()
            first, last, *_ = [*(_case_value(scope, it) for it in values), None, None]
            own.append(Case(first, [], last))
        lowered.append((statement, lower_flat(scope, inner)))
    for origin, nodes in lost_code.interleaved(scope, lowered, scope.unit.span(body)):
        cases += labels[origin.stmt] if origin else []
        # Ex) `case MODE_FAST:`, from a header that is absent, leaves only its statement.
        if nodes and isinstance(nodes[0], Lost) and re.search(r"\bcase\b", nodes[0].span.text):
            cases.append(Case(scope.unknown(value.type, nodes[0].span), []))
        (cases[-1].body if cases else head).extend(nodes)
    for case in cases if not scope.is_on_device else ():
        case.complains = giving_up.complains(case.body)
    node = Switch(span, value, cases)
    return [Block(span, [*head, node]) if head else node]


def _hidden_declarations(scope: Scope, statement: Cursor, heading: Span) -> list[Node]:
    if b";" not in heading.file.text[heading.start : heading.end]:
        return []
    named = (queries.referenced(n) for n in statement.descendants() if n.kind == kinds.NAME)
    places = {v.decl: (v, scope.unit.span(v)) for v in named if v.kind == kinds.VARIABLE}
    inside = [
        v
        for v, at in places.values()
        if at.file is heading.file and heading.start <= at.start < heading.end
    ]
    return [node for v in inside for node in declare(scope, v)] or [lost_code.lost(scope, heading)]


def _case_value(scope: Scope, value: Cursor) -> Expr:
    type = scope.unit.types.of(value)
    return initializers.constant(scope.unit, value, type) or expressions.lower(scope, value)


def _return(scope: Scope, cursor: Cursor, span: Span) -> list[Node]:
    result = scope.unit.types.lower(queries.result_type(scope.owner))
    values = [
        checked(scope, operand, lambda _, value: initializers.lower(scope, value, result))
        for operand in cursor.operands()
    ]
    return [Return(span, values[0] if values else None)]


def _label(scope: Scope, cursor: Cursor, span: Span) -> list[Node]:
    return [Label(span, cursor.name()), *lower_flat(scope, cursor.children()[0])]


def _attributed(scope: Scope, cursor: Cursor, span: Span) -> list[Node]:
    if loop := hinted_loop(cursor):
        return loops.lower(scope, loop, scope.unit.span(loop), scope.printed.unroll(cursor))
    return [node for child in cursor.children()[-1:] for node in lower_flat(scope, child)]


def _asm(scope: Scope, cursor: Cursor, span: Span) -> list[Node]:
    # An input has a conversion around it, unless it is a literal or arithmetic.
    operands = [
        (c, expressions.lower(scope, c)) for c in cursor.operands() if c.kind != kinds.STRING
    ]
    outputs = [e for _, e in takewhile(lambda it: _is_a_place(*it), operands)]
    inputs = [e for _, e in operands[len(outputs) :]]
    scope.take_errors(span)
    return [Asm(span, scope.printed.asm_text(cursor) or span.text, outputs, inputs)]


def _is_a_place(cursor: Cursor, operand: Expr) -> bool:
    """Ex) `*p` and `parts.at(0)`, but not `&v[i]`, `(a + b)` or `address_of(tile)`"""
    if isinstance(operand, Call) and isinstance(operand.callee, FunctionRef):
        gives_a_reference = isinstance(operand.callee.function.result, ReferenceType)
        return cursor.kind in _ASM_OUTPUTS and gives_a_reference
    is_named = isinstance(operand, Var | Member | Index | Deref | Call | Unknown)
    return cursor.kind in _ASM_OUTPUTS and is_named


_LOWERERS: dict[int, Callable[[Scope, Cursor, Span], list[Node]]] = {
    **dict.fromkeys(kinds.LOOPS, lambda *statement: loops.lower(*statement)),
    kinds.COMPOUND: _compound,
    kinds.NULL_STMT: _null,
    kinds.DECLARATION: _declaration,
    kinds.IF: _if,
    kinds.SWITCH: _switch,
    kinds.RETURN: _return,
    kinds.LABEL: _label,
    kinds.UNEXPOSED_STMT: _attributed,
    kinds.ASM: _asm,
    kinds.BREAK: lambda scope, cursor, span: [Break(span)],
    kinds.CONTINUE: lambda scope, cursor, span: [Continue(span)],
    kinds.GOTO: lambda scope, cursor, span: [Goto(span, cursor.children()[0].name())],
    kinds.TRY: lambda scope, cursor, span: lower_flat(scope, cursor.children()[0]),
}
