"""What the findings about races in shared and in global memory have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from cudalint.analysis.faults.conflict import Conflict
from cudalint.analysis.program.launch import Launch
from cudalint.analysis.program.view import View
from cudalint.diagnostics import wording
from cudalint.diagnostics.context import Context, note
from cudalint.diagnostics.edits import replacing
from cudalint.diagnostics.origins import nodes_of
from cudalint.diagnostics.precedence import ONE_ELEMENT
from cudalint.findings import Finding, Fix
from cudalint.ir import expressions as ex
from cudalint.ir import statements as st
from cudalint.ir.describe import bare
from cudalint.ir.spans import Span
from cudalint.ir.types import INT, UNSIGNED, FloatType, PointerType
from cudalint.ir.walk import children, walk
from cudalint.symbolic.terms.term import BLOCK, THREAD


def conflicts(
    context: Context, ask: Callable[[View], Conflict | None], in_shared_memory: bool
) -> Iterator[tuple[Launch, Conflict]]:
    """Yield the conflict of each launch, and of each kernel that has none in sight."""
    yield from ((view.launch, found) for view in context.views() if (found := ask(view)))
    if context.file.unlaunched:
        from cudalint.analysis.program.supposed import races_in_any_launch

        supposed = races_in_any_launch(context, ask, in_shared_memory)
        yield from ((view.launch, found) for view, found in supposed)


def race(
    context: Context,
    launch: Launch,
    conflict: Conflict,
    words: tuple[str, str],
    stands_for: Iterable[Span] = (),
) -> Finding:
    first, second = conflict.first, conflict.second
    other = note(first.at.span, f"{wording.other_thread(conflict)} {wording.verb(first)} it here")
    # An access in a helper is mended where the kernel calls that.
    calls = [note(it.at.callers[0], "through this call") for it in (second, first) if it.at.callers]
    fix = _as_atomic(context, launch, conflict) if first is second else None
    verdict = conflict.verdict.of_a_race()
    places = [other, *calls]
    finding = context.fault(launch, second.at.span, verdict, *words, places, fix, stands_for)
    if not (first.offset.traits | second.offset.traits) & (THREAD | BLOCK):
        finding = replace(finding, cause=ONE_ELEMENT)
    if launch.kernel is None or launch.event.site != launch.kernel.span:
        return finding
    block = wording.shape(launch.block, verdict.scenario)
    why = f"no launch is in sight: this is for a block of {block}, and holds for any that fits"
    related = (*finding.related[:-1], note(launch.kernel.span, why))
    return replace(finding, related=related, launches=())


def _as_atomic(context: Context, launch: Launch, conflict: Conflict) -> Fix | None:
    """Ex) `*total += v[i];`, `++bins[k];` or `slot = count[0]++;`"""
    write, nodes = conflict.second, nodes_of(launch, context.file.graph)
    variable = write.region.variable
    own = [it for it in nodes if isinstance(it, ex.Assign) and it.target.span == write.at.span]
    if not own or (variable and variable.is_volatile):
        return None
    statements = [it for node in nodes if isinstance(node, st.Stmt) for it in _run_by(node)]
    amounts = {_amount(it) if it in statements or it.yields_old_value else None for it in own}
    if len(amounts) > 1 or None in amounts:
        return None
    target = own[0].target
    is_whole = isinstance(target, ex.Deref) and target.span.text == f"*{target.pointer.span.text}"
    address = target.span.text[1:] if is_whole else f"&{target.span.text}"
    edit = replacing(own[0].span, f"atomicAdd({address}, {amounts.pop()})")
    return Fix("Add with `atomicAdd`", (edit,), is_safe=False)


def _run_by(statement: st.Stmt) -> list[object]:
    """Return the parts of a statement whose values are not used."""
    if isinstance(statement, st.Block | st.If | st.Loop):
        return [it for it in children(statement) if it is not getattr(statement, "condition", None)]
    return []


def _amount(update: ex.Assign) -> str | None:
    """Return what an update adds, if it is written out and `atomicAdd` takes its type."""
    target, text = update.target, "".join(update.span.text.split())
    is_float = isinstance(target.type, FloatType) and target.type.size_bytes in (4, 8)
    pointers = [it.type for it in walk(target) if isinstance(it, ex.Expr)]
    is_volatile = any(isinstance(it, PointerType) and it.to_volatile for it in pointers)
    if is_volatile or not (is_float or target.type in (INT, UNSIGNED)):
        return None
    name, value = "".join(target.span.text.split()), bare(update.value)
    if text in (f"++{name}", f"{name}++", f"({name})++"):
        return "1"
    rest = update.span._replace(start=target.span.end).text.lstrip()
    if update.op == "+" and text.startswith(f"{name}+="):
        return rest.removeprefix("+=").strip()
    if update.op == "-" and text.startswith(f"{name}-=") and target.type != UNSIGNED:
        return f"-({rest.removeprefix('-=').strip()})"
    is_sum = isinstance(value, ex.Binary) and value.op == "+" and text.startswith(f"{name}={name}+")
    if is_sum and isinstance(value, ex.Binary) and value.left.span.text == target.span.text:
        return update.span._replace(start=value.left.span.end).text.lstrip()[1:].strip()
    return None
