"""Launches: those that clang kept, and those that a repair turned into probes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cudalint.frontend import calls, expressions, kinds, queries
from cudalint.frontend.libclang import Cursor
from cudalint.frontend.types import FUNCTION
from cudalint.ir.expressions import Expr, FunctionRef, Launch
from cudalint.ir.spans import Span
from cudalint.ir.types import VOID

if TYPE_CHECKING:
    from cudalint.frontend.unit import Scope

CONFIGURE = ("cudaConfigureCall", "__cudaPushCallConfiguration")
PROBE = "$"  # declared in the prelude


def configuration_name(cursor: Cursor) -> str | None:
    if cursor.kind != kinds.CALL or not (operands := cursor.operands()):
        return None
    name = queries.referenced(calls.stripped(operands[0])).name()
    return name if name in CONFIGURE or name == PROBE else None


def lower(
    scope: Scope, operands: list[Cursor], arguments: list[Cursor], span: Span
) -> Launch | None:
    """Lower a call if it is a launch."""
    if len(operands) == len(arguments) + 2:
        configuration = calls.stripped(operands[1])
        if configuration_name(configuration):
            return _launch(scope, operands[0], configuration, arguments, span)
    return None


def recovered(scope: Scope, operands: list[Cursor], span: Span) -> Launch | None:
    return None


def _launch(
    scope: Scope, written: Cursor, configuration: Cursor, arguments: list[Cursor], span: Span
) -> Launch:
    callee = calls.stripped(written)
    values = [expressions.lower(scope, a) for a in arguments if not calls.is_omitted(a)]
    target = calls.only_candidate(scope, callee, len(values))
    if target:
        function = scope.unit.declarations.function(target)
        kernel: Expr = FunctionRef(FUNCTION, scope.unit.span(callee), function)
        values = calls.completed(scope, target, values, span)
    else:
        kernel = expressions.lower(scope, written)
    name = queries.referenced(callee).name() or scope.unit.span(callee).text
    return Launch(VOID, span, kernel, name, *_geometry(scope, configuration, span), values)


def _geometry(scope: Scope, configuration: Cursor, span: Span) -> tuple[Expr, Expr, Expr]:
    configure = calls.candidates(scope, calls.stripped(configuration.operands()[0]))[0]
    written = [a for a in configuration.arguments()[:3] if not calls.is_omitted(a)]
    values = [expressions.lower(scope, argument) for argument in written]
    grid, block, shared_bytes, *_ = calls.completed(scope, configure, values, span)
    return grid, block, shared_bytes
