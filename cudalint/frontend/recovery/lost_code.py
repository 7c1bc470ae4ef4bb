"""Showing what clang dropped, so that nobody reasons as if it had never been written."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from cudalint.frontend.clang.libclang import Cursor
from cudalint.ir.expressions import AddressOf, Deref, Expr, Member, This, Var
from cudalint.ir.program import Storage, Variable
from cudalint.ir.spans import Span
from cudalint.ir.statements import Lost, Stmt
from cudalint.ir.types import UNKNOWN, IntType, PointerType, RecordType, referred
from cudalint.regexes import regex
from cudalint.sources import scanning

if TYPE_CHECKING:
    from cudalint.frontend.lowering.state import Scope

# A macro that expands to nothing leaves its `;` behind as a statement, and so outside the gap.
_DROPPED_STATEMENT = regex(rb"\w.*[;}]", re.DOTALL)
_UNQUALIFIED = regex(rb"(?<![\w.:])(?<!->)\w+")
_AROUND_STATEMENTS = b" \t\r\n\\;{}"


def lost(scope: Scope, span: Span) -> Lost:
    scope.take_errors(span)
    return Lost(span, _named_in(scope, span), _members_in(scope, span))


def numbers_in(scope: Scope, span: Span) -> list[Expr]:
    """Ex) clang keeps nothing of `count % LIB_TILE == 0`, which is a test of `count`."""
    variables = (Var(referred(it.type), span, it) for it in _named_in(scope, span))
    return [it for it in (*variables, *_members_in(scope, span)) if isinstance(it.type, IntType)]


def _members_in(scope: Scope, span: Span) -> list[Member]:
    """Ex) `threads` in `threads = lib::most;`, but not in `options.threads = lib::most;`"""
    if not isinstance(scope.this, RecordType):
        return []
    code = scope.unit.translation.file_of(span).code[span.start : span.end]
    names = {name.decode() for name in _UNQUALIFIED.findall(code.replace(b"this->", b" "))}
    this = Deref(scope.this, span, This(PointerType(scope.this), span))
    return [Member(it.type, span, this, it) for it in scope.this.fields if it.name in names]


def lost_initializer(scope: Scope, variable: Variable) -> Expr | None:
    """Return what stands for an initialiser that clang dropped, if the source has one."""
    code = scope.unit.translation.file_of(variable.span).code
    end = max(code.find(b";", variable.span.end), variable.span.end)
    span = Span(variable.span.file, variable.span.end, end)
    if not re.search(rb"[=({]", code[span.start : span.end]):
        return None
    scope.take_errors(span)
    parts: list[Expr] = []
    for named in _named_in(scope, span):
        use = Var(referred(named.type), span, named)
        is_exposed = re.compile(rb"[(,]\s*&\s*%b\b" % re.escape(named.name.encode()))
        if is_exposed.search(code, span.start, span.end):
            parts.append(AddressOf(PointerType(named.type), span, use))
        elif named is not variable:
            parts.append(use)
    return scope.unknown(variable.type, span, parts)


def replaced(scope: Scope, span: Span) -> Expr:
    """Return what stands for the use of a missing member, such as `image.cols` or `t->size(i)`."""
    variables = _named_in(scope, span)
    parts: list[Expr] = [Var(referred(it.type), span, it) for it in variables]
    if not any(span.text.startswith(it.name) for it in variables):
        is_member = scope.this is not UNKNOWN
        root = This(PointerType(scope.this), span) if is_member else scope.unknown(UNKNOWN, span)
        parts.insert(0, root)
    called = re.search(r"(\w+)\s*\([^()]*\)$", span.text)
    return scope.unknown(UNKNOWN, span, parts, called[1] if called else None)


def _named_in(scope: Scope, span: Span) -> list[Variable]:
    """Return the variables that the original text of a span may refer to."""
    unit = scope.unit
    code = unit.translation.file_of(span).code[span.start : span.end]
    outermost = scope.outermost_span
    found = []
    for name in dict.fromkeys(scanning.IDENTIFIER.findall(code)):
        for variable in unit.declarations.named(name.decode(), scope.owner):
            at = variable.span
            is_visible = at.file is outermost.file and outermost.start <= at.start < span.start
            if is_visible or variable.storage is not Storage.LOCAL:
                found.append(variable)
    return found


def interleaved(
    scope: Scope, lowered: list[tuple[Cursor, list[Stmt | Expr]]], block: Span
) -> list[tuple[Cursor | None, list[Stmt | Expr]]]:
    """Put a `Lost` wherever a block's source has a statement, or an error, that its tree lacks."""
    result: list[tuple[Cursor | None, list[Stmt | Expr]]] = []
    if not scope.unit.damage:
        return [*lowered]
    at = block.start
    for cursor, nodes in lowered:
        span = scope.unit.span(cursor)
        span = scope.unit.damage.blanked_at(span) or span
        is_in_order = span.file is block.file and at <= span.start <= block.end
        if is_in_order and (gap := _gap(scope, Span(block.file, at, span.start), block)):
            result.append((None, [gap]))
        if scope.take_errors(span):  # a part of it is missing, such as the step of a loop
            nodes = [lost(scope, span), *nodes]
        result.append((cursor, nodes))
        at = max(at, span.end) if is_in_order else at
    if gap := _gap(scope, Span(block.file, at, max(at, block.end - 1)), block):
        result.append((None, [gap]))
    elif scope.take_errors(block):
        result.append((None, [lost(scope, block)]))
    return result


def _gap(scope: Scope, span: Span, block: Span) -> Lost | None:
    translation = scope.unit.translation
    code = translation.file_of(span).code[span.start : span.end]
    if b"#" in code:
        code = translation.active_code(span)
    # The gap opens with the `;` of the statement before, whose extent may also end too early.
    is_open = not span.file.text.endswith((b";", b"{", b"}"), 0, span.start)
    is_open &= span.start > block.start
    rest = code.partition(b";")[2] if is_open else code
    is_written_out = block.file.text.startswith(b"{", block.start)
    if not scope.take_errors(span) and not (is_written_out and _DROPPED_STATEMENT.search(rest)):
        return None
    start = span.end - len(code.lstrip(_AROUND_STATEMENTS))
    return lost(scope, Span(span.file, start, max(start, span.start + len(code.rstrip()))))
