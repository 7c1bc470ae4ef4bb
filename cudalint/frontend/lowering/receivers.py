"""The objects that a call or an assignment may change, where it is not followed."""

from __future__ import annotations

import os
from itertools import chain, repeat
from typing import TYPE_CHECKING

from cudalint.frontend import stub_selection
from cudalint.frontend.clang import queries
from cudalint.frontend.clang.libclang import Cursor
from cudalint.frontend.lowering.name_lookup import parameters
from cudalint.ir.expressions import AddressOf, Assign, Deref, Expr, Index, Member, Var
from cudalint.ir.spans import Span
from cudalint.ir.types import PointerType, RecordType, ReferenceType
from cudalint.regexes import regex

if TYPE_CHECKING:
    from cudalint.frontend.lowering.state import Scope

_ASSIGNMENT = regex(rb"\s*(?:[-+*/%|&^]|<<|>>)?=(?!=)")


def handed_over(scope: Scope, written: Cursor, receiver: Expr) -> Expr:
    """Ex) `v.emplace(at, 1)`, which no stub declares, gets the address of `v`."""
    if not _may_change(scope, written, receiver):
        return receiver
    return AddressOf(PointerType(receiver.type), receiver.span, receiver)


def has_known_class(receiver: Expr) -> bool:
    """Ex) `Blur blur; blur.run();` calls the `run` of `Blur`, though it is virtual."""
    if isinstance(receiver, Member):
        return isinstance(receiver.field.type, RecordType) and bool(receiver.field.name)
    return isinstance(receiver, Var) and isinstance(receiver.variable.type, RecordType)


def of_virtual_call(scope: Scope, method: Cursor, receiver: Expr, args: list[Expr]) -> list[Expr]:
    """Return the object and the arguments, each by its address if an override may change it."""
    types = map(scope.unit.types.declared, parameters(method))
    may_change = [not queries.is_const_method(method)]
    may_change += (isinstance(it, ReferenceType) and not it.to_const for it in types)
    return [
        AddressOf(PointerType(it.type), it.span, it) if is_changed else it
        for it, is_changed in zip([receiver, *args], chain(may_change, repeat(False)), strict=False)
    ]


def assignment(scope: Scope, operands: list[Expr], span: Span) -> Expr | None:
    """Ex) `v = {1, 2, 3}`, where `v` has no such operator, leaves `v` unknown."""
    target, *rest = operands
    code = scope.unit.translation.file_of(target.span).code
    if not _ASSIGNMENT.match(code, target.span.end) or not _is_object(target):
        return None
    return Assign(target.type, span, None, target, scope.unknown(target.type, span, rest))


def _is_object(value: Expr) -> bool:
    return isinstance(value.type, RecordType) and isinstance(value, Var | Member | Index | Deref)


def _may_change(scope: Scope, written: Cursor, receiver: Expr) -> bool:
    type = queries.canonical(queries.type_of(written))
    if not _is_object(receiver) or queries.is_const(type):
        return False
    declared = scope.unit.span(queries.declaration_of(type))
    # A tensor is a handle whose methods are const, and a made-up type holds nothing that is known.
    is_handle = os.path.basename(declared.file.path) == "torch_tensor.h"
    is_stub = scope.unit.translation.file_of(declared).is_stub
    return not (is_stub and is_handle) and declared.file.path != stub_selection.REPAIRS
