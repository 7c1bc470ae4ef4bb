"""What happens on the host when an object's scope ends, or a temporary's statement.

    { Frame frame(arena); ... }         its destructor gives the arena's top back

A destructor is rehearsed: what it does to variables counts, and its calls are noted, but no finding
is made in it. Copies and moves are followed too loosely to tell who frees a buffer last, but for an
argument that is copied bit by bit.
"""

from __future__ import annotations

from collections.abc import Iterable

from cudalint.ir.describe import bare
from cudalint.ir.expressions import Call, Construct, Expr, FunctionRef, Var
from cudalint.ir.program import Variable
from cudalint.ir.spans import Span
from cudalint.ir.types import UNKNOWN, VOID, ArrayType, RecordType, Type
from cudalint.symbolic.evaluate import host_calls, unwritten
from cudalint.symbolic.evaluate.events import Release
from cudalint.symbolic.evaluate.machine import Machine, State
from cudalint.symbolic.evaluate.values import Pointer, Region, Space, Value, pointers_in
from cudalint.symbolic.terms.build import all_of
from cudalint.symbolic.terms.term import ZERO, Term


def destroy(m: Machine, regions: list[Region]) -> None:
    """Run the destructors of the variables of one scope, the youngest first."""
    for region in reversed(regions):
        made_under = m.undestroyed.pop(region, None)
        cleanup = region.variable and region.variable.cleanup
        if made_under is not None and cleanup and m.alive and region in m.memory:
            # Ex) it may upload what its owner has written.
            unwritten.hand_over(m, [Pointer(region)], cleanup.span)
            _rehearse(m, cleanup, all_of(it for it in made_under if it not in m.path))


def _rehearse(m: Machine, cleanup: Expr, was_made: Term) -> None:
    """Its checks restrict no input, and what is not followed in it is no gap in the trace."""
    trace, before = m.trace, State(m.path, dict(m.memory))
    kept = m.is_rehearsing, m.aborts, trace.gap, trace.skipped
    m.is_rehearsing = True
    m.branch(was_made, lambda: m.run(cleanup), lambda: None)
    m.is_rehearsing, m.aborts, trace.gap, trace.skipped = kept
    m.resume(State(before.path, m.memory if m.alive else before.memory))


def end_argument(m: Machine, argument: Expr, parameter: Variable | None = None) -> None:
    """Ex) the copy that `fill<<<1, 256>>>(matrix)` makes frees the matrix's buffer as it ends."""
    copy = bare(argument)
    if isinstance(copy, Construct) and copy.destructor and m.alive and not m.on_device:
        span, destructor = copy.span, copy.destructor
        receiver = Var(copy.type, span, parameter) if parameter else copy.args[0]
        own = Construct(copy.type, span, None, [receiver], [])
        m.run(Call(VOID, span, FunctionRef(UNKNOWN, span, destructor), [], own))


def note_destructor(m: Machine, type: Type, span: Span) -> None:
    """It may wait for the GPU. Ex) that of a timer calls `cudaEventSynchronize`."""
    type = _element_of(type)
    is_an_object = (isinstance(type, RecordType) and type.name != "dim3") or type is UNKNOWN
    if is_an_object and not m.on_device:
        host_calls.note(m, span, host_calls.Callee.OTHER_LIBRARY, "~")


def _element_of(type: Type) -> Type:
    while isinstance(type, ArrayType):
        type = type.element
    return type


def assume_released(m: Machine, held: Value, type: Type) -> None:
    """Not all destructors are run, so a record is taken to free its device memory."""
    if not isinstance(_element_of(type), RecordType):
        return
    if not m.on_device:
        m.memory.update(dict.fromkeys(_allocations_in(m, held), ZERO))
        return
    for region, _ in pointers_in(held, type):
        if region.span and region.is_made_here:
            m.record(Release(m.moment(region.span), region))


def _allocations_in(m: Machine, held: Value | None) -> list[Region]:
    """Return the notes of the device memory in an object, or in a vector's elements."""
    own = _regions_in(m, [held])
    heap = [m.memory.get(it) for it in own if it.space is Space.HOST and it.variable is None]
    return [it.held for it in (*own, *_regions_in(m, heap)) if it.held]


def _regions_in(m: Machine, values: Iterable[Value | None]) -> list[Region]:
    return [it.region for it in unwritten.pointers_among(m, values, is_deep=False)]


def end_temporaries(m: Machine, first: int) -> None:
    """Ex) `device_vector<float>().swap(large);` frees what `large` had, unless it was copied."""
    ending, m.temporaries = m.temporaries[first:], m.temporaries[:first]
    for region, made in ending:
        if made.constructor and not made.constructor.is_stub:
            note_destructor(m, made.type, made.span)
        if notes := m.allocations and _allocations_in(m, m.memory.get(region)):
            others = [held for place, held in m.memory.items() if place is not region]
            kept = {it.held for it in _regions_in(m, others)}
            m.memory.update((it, ZERO) for it in notes if it not in kept)
