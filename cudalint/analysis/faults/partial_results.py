"""Does a thread use the result of a reduction that only the first of its group has?

    for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
    out[i] = in[i] / sum;

Lane 31 has nobody above it, and has only doubled its own value five times. That does harm if it
works on with its own data, or stores where the first lane does.
"""

from __future__ import annotations

from collections.abc import Iterator

from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import Launch, events_of
from cudalint.analysis.program.view import View, question
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.threads.uniformity import is_uniform
from cudalint.analysis.threads.uses import Uses
from cudalint.analysis.verdicts import Verdict
from cudalint.gpu.limits import WARP_THREADS
from cudalint.ir.types import UNSIGNED
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.collective_events import FirstOnly, Lanes, WarpCall
from cudalint.symbolic.evaluate.events import Access, Event
from cudalint.symbolic.evaluate.values import Region, Space
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, conjuncts, regardless_of_data
from cudalint.symbolic.terms.term import (
    BLOCK,
    COUNTER,
    FALSE,
    THREAD,
    THREAD_INDEX,
    TRUE,
    UNKNOWABLE,
    Term,
    constant,
)

_LEAST_STEPS = 3  # of a reduction; fewer may be a stencil
_MOST_AT_ONCE = 32  # reductions whose steps take turns
_THREAD = THREAD_INDEX[0]


class Reduction(NamedTuple):
    """Threads that are `lacking` have no `result`. The `first` of their group does."""

    event: Event
    result: Term
    lacking: Path
    first: Term
    holder: str


class PartialUse(NamedTuple):
    reduction: Reduction
    store: Access
    verdict: Verdict


@question("convergence")
def partial_use(view: View) -> PartialUse | None:
    launch = view.launch
    has_whole_rows = (
        launch.block[1].value == 1 or (launch.block[0].integer or 1) % WARP_THREADS == 0
    )
    if launch.trace is None or launch.trace.gap or not has_whole_rows:
        return None
    uses = Uses(launch)
    stores = [it for it in launch.accesses if it.is_write and it.region.space is not Space.LOCAL]
    for reduction in _reductions(launch, uses):
        for store, conditions, _, _ in uses.of(reduction.result, stores):
            harm = _harm(launch, reduction, store)
            path = regardless_of_data((*reduction.event.at.path, *conditions))
            if harm is not FALSE and FALSE not in path:
                query = view.query((*reduction.lacking, *conjuncts(harm)), path, [_THREAD])
                signs = Sign.ANY_LAUNCH | Sign.BY_CHANCE
                if verdict := grade(
                    view, Suspicion(query, path, signs=signs, enablers=launch.block)
                ):
                    return PartialUse(reduction, store, verdict)
    return None


def _reductions(launch: Launch, uses: Uses) -> Iterator[Reduction]:
    lane, zero = build.binary("%", UNSIGNED, _THREAD, constant(WARP_THREADS)), constant(0, UNSIGNED)
    is_last = build.compare("==", lane, constant(WARP_THREADS - 1))
    lane_0 = build.binary("-", UNSIGNED, _THREAD, lane)
    for call in events_of(launch.trace, FirstOnly):
        first = zero if call.is_of_the_block else lane_0
        yield Reduction(call, call.result, (is_last,), first, "its first thread")
    for first_call, *_, last in _chains(launch, uses):
        assert last.result is not None
        # Ex) with distances that grow, each lane gets the least of all from its own on.
        if last.lanes is Lanes.DOWN and first_call.operand.value != 1:
            yield Reduction(last, last.result, (is_last,), lane_0, "the first lane")
        elif last.lanes is Lanes.ACROSS and (test := _test_for_a_slot(first_call)):
            is_idle = build.negate(build.substituter({_THREAD: lane_0})(test))
            lacking = (build.compare("<=", constant(WARP_THREADS), _THREAD), *conjuncts(is_idle))
            yield Reduction(last, last.result, lacking, zero, "the first warp")


def _chains(launch: Launch, uses: Uses) -> list[list[WarpCall]]:
    """Return the runs of shuffles in which each takes in the last, at another distance."""
    chains: list[list[WarpCall]] = []
    for call in events_of(launch.trace, WarpCall):
        if call.lanes not in (Lanes.DOWN, Lanes.ACROSS) or not call.value or not call.result:
            continue
        latest = reversed(chains[-_MOST_AT_ONCE:])
        own = next((it for it in latest if _goes_on(it, call, uses)), None)
        if own is not None:
            own.append(call)
        elif call.lanes is Lanes.DOWN or _test_for_a_slot(call):  # else all lanes get the result
            chains.append([call])
    return [it for it in chains if len(it) >= _LEAST_STEPS]


def _goes_on(chain: list[WarpCall], call: WarpCall, uses: Uses) -> bool:
    last = chain[-1]
    is_new = call.operand.integer not in (None, *(it.operand.integer for it in chain))
    if not is_new or call.lanes is not last.lanes or not call.value or not last.result:
        return False
    return uses.needs(call.value, last.result) is TRUE


def _test_for_a_slot(call: WarpCall) -> Term | None:
    """Ex) `threadIdx.x < warps ? sums[lane] : 0` leaves all but the first warp with the filler."""
    value = call.value
    if value is None or value.op != "select" or value.args[2].value is None:
        return None
    test, load = value.args[0], build.without_casts(value.args[1])
    is_of_the_block = isinstance(load.source, Region) and load.source.is_shared
    is_by_rank = test.op == "<" and test.traits & (THREAD | BLOCK | COUNTER | UNKNOWABLE) == THREAD
    return test if is_of_the_block and is_by_rank else None


def _harm(launch: Launch, reduction: Reduction, store: Access) -> Term:
    """A partial result that each thread just stores in a slot of its own may never be looked at."""
    is_lost = store.offset.traits & UNKNOWABLE and not is_uniform(launch, store.offset)
    if store.escapes or is_lost:
        return FALSE
    if not store.region.is_shared and _mixes_in_own_data(launch, reduction, store):
        return TRUE
    if store.is_atomic and not store.accumulates:  # Ex) a part's maximum does no harm.
        return FALSE
    return build.compare(
        "==", store.offset, build.substituter({_THREAD: reduction.first})(store.offset)
    )


def _mixes_in_own_data(launch: Launch, reduction: Reduction, store: Access) -> bool:
    """What a shuffle's last step adds to its result is a part of the reduction."""
    is_a_step = isinstance(reduction.event, WarpCall)
    pending = [it for it in (store.value, *store.operands) if isinstance(it, Term)]
    seen = {reduction.result}
    while pending:
        term = pending.pop()
        if term in seen or (is_a_step and _takes_in(term, reduction.result)):
            continue
        seen.add(term)
        if isinstance(term.source, Region) and not is_uniform(launch, term):
            return True
        pending += term.args
    return False


def _takes_in(term: Term, result: Term) -> bool:
    """Ex) `sum + result`, or `result > top ? result : top`"""
    return result in map(build.without_casts, term.args)
