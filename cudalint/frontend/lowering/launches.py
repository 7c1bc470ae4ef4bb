"""Launches: those that clang kept, and those that a repair turned into probes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cudalint.frontend.clang import kinds, queries
from cudalint.frontend.clang.libclang import Cursor
from cudalint.frontend.lowering import calls, declarations, expressions
from cudalint.frontend.lowering.name_lookup import accepts
from cudalint.frontend.lowering.types import FUNCTION
from cudalint.ir.expressions import Expr, FunctionRef, Launch, Unknown
from cudalint.ir.spans import Span
from cudalint.ir.types import UNKNOWN, VOID

if TYPE_CHECKING:
    from cudalint.frontend.lowering.state import Scope

PROBE = "$k"  # declared in the prelude
_CONFIGURATIONS = ("cudaConfigureCall", "__cudaPushCallConfiguration", PROBE)


def configuration_name(cursor: Cursor) -> str | None:
    """Return the function that a call names, if the call stands for `<<<...>>>`."""
    if cursor.kind != kinds.CALL or not (operands := cursor.operands()):
        return None
    name = queries.referenced(calls.stripped(operands[0])).name()
    return name if name in _CONFIGURATIONS else None


def lower(
    scope: Scope, call: Cursor, operands: list[Cursor], arguments: list[Cursor], span: Span
) -> Launch | None:
    """Lower a call if it is a launch."""
    if len(operands) == len(arguments) + 2:
        configuration = calls.stripped(operands[1])
        if configuration_name(configuration):
            return _launch(scope, operands[0], configuration, arguments, span)
    if not operands or not scope.unit.damage:
        return None
    if configuration_name(call) == PROBE and calls.stripped(operands[0]).kind == kinds.NAME:
        return _probed(scope, call, None, span)
    if configuration_name(calls.stripped(operands[0])) == PROBE:
        given = [argument for argument in arguments if argument.stmt != operands[0].stmt]
        return _probed(scope, calls.stripped(operands[0]), given, span)
    return None


def _launch(
    scope: Scope, written: Cursor, configuration: Cursor, arguments: list[Cursor], span: Span
) -> Launch:
    callee = calls.stripped(written)
    values = [expressions.lower(scope, a) for a in arguments if not calls.is_omitted(a)]
    at = scope.unit.span(callee)
    # Ex) `pick()<<<...>>>` launches what the call returns
    named = [] if callee.kind == kinds.CALL else calls.candidates(callee)
    # Ex) a launcher with the name of its kernel
    kernels = [it for it in named if declarations.is_kernel(it)] if len(named) > 1 else named
    if target := _chosen(kernels, len(values)):
        kernel: Expr = FunctionRef(FUNCTION, at, scope.unit.declarations.function(target))
        values = calls.completed(scope, target, values, span)
    else:
        kernel = expressions.lower(scope, written)
    name = (callee.kind != kinds.CALL and queries.referenced(callee).name()) or at.text
    named = [it for it in configuration.arguments()[3:] if not calls.is_omitted(it)]
    stream = expressions.lower(scope, named[0]) if named else _dropped_stream(scope, span)
    return Launch(VOID, span, kernel, name, *_geometry(scope, configuration, span), values, stream)


def _dropped_stream(scope: Scope, span: Span) -> Unknown | None:
    """The chevrons that are written over HIP's launch macro have no room for its stream."""
    is_rewritten = b"hipLaunchKernelGGL" in span.file.text and "<<<" not in span.text
    return Unknown(UNKNOWN, span, [], None) if is_rewritten else None


def _probed(
    scope: Scope, configuration: Cursor, arguments: list[Cursor] | None, span: Span
) -> Launch:
    """Lower `$k(grid, block)(arguments)`, and find the kernel by the name that it overwrote."""
    unit = scope.unit
    sites = [
        s
        for s in unit.sites
        if s.span.file is span.file and s.span.start <= span.start < s.span.end
    ]
    names = {site.text.kernel_name for site in sites}
    name = names.pop().rpartition(":")[2] if len(names) == 1 else ""
    span = sites[-1].span if sites else span
    scope.take_errors(span)
    values = None if arguments is None else [expressions.lower(scope, a) for a in arguments]
    named = [f for f in unit.members.functions(name) if declarations.is_kernel(f)]
    written = [function for function in named if not queries.template_of(function)]
    kernel: Expr = scope.unknown(FUNCTION, span)
    if target := _chosen(written, None if values is None else len(values)):
        kernel = FunctionRef(FUNCTION, span, unit.declarations.function(target))
        if values is not None and accepts(target, len(values)):
            values = calls.completed(scope, target, values, span)
        else:
            values = None
    # The repair has overwritten the stream.
    names_one = not sites or any(len(site.text.commas) > 2 for site in sites)
    stream = Unknown(UNKNOWN, span, [], None) if names_one else None
    return Launch(VOID, span, kernel, name, *_geometry(scope, configuration, span), values, stream)


def _chosen(candidates: list[Cursor], argument_count: int | None) -> Cursor | None:
    functions = [candidate for candidate in candidates if candidate.kind in kinds.FUNCTIONS]
    found = list({queries.first_declaration(f).decl: f for f in functions}.values())
    if len(found) > 1 and argument_count is not None:
        found = [function for function in found if accepts(function, argument_count)]
    return found[0] if len(found) == 1 else None


def _geometry(scope: Scope, configuration: Cursor, span: Span) -> tuple[Expr, Expr, Expr]:
    configure = calls.candidates(calls.stripped(configuration.operands()[0]))[0]
    written = [a for a in configuration.arguments()[:3] if not calls.is_omitted(a)]
    values = [expressions.lower(scope, argument) for argument in written]
    grid, block, shared_bytes, *_ = calls.completed(scope, configure, values, span)
    return grid, block, shared_bytes
