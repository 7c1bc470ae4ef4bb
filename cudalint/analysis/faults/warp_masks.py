"""Convergence in a warp: do the lanes that a shuffle or a vote names get to it?

    if (i < n) v = warp_min(v);
    __syncthreads();

With n = 1,000, eight lanes of the last warp wait at a shuffle for the other 24, which wait at the
barrier for them. Had those left the kernel, they would hold nothing up, but the shuffle would take
zeros from them: `stray_lanes.py` asks whether that matters.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import groupby

from cudalint.analysis.faults.stray_lanes import Spoilt, Strays, in_one_group
from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import events_of, inputs_of
from cudalint.analysis.program.view import View, question
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.threads.parting import Parting, may_differ
from cudalint.analysis.threads.two_threads import Twin, rank
from cudalint.analysis.verdicts import Verdict
from cudalint.gpu.limits import WARP_THREADS
from cudalint.ir.types import LONG
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.collective_events import WarpCall
from cudalint.symbolic.evaluate.events import Barrier, Scope
from cudalint.symbolic.solve.query import OUT_OF_BUDGET, Method, depends_on
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import conjuncts, given_suitable_data
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.term import (
    BLOCK,
    CHOSEN,
    FALSE,
    ONE,
    TRUE,
    UNKNOWABLE,
    ZERO,
    Term,
    constant,
    leaves_with,
)

_ALL_LANES = 2**WARP_THREADS - 1
# A mask that comes of one of these names just the lanes that are there.
_CENSUSES = ("activemask", "ballot", "match_any", "match_all")


class Deadlock(NamedTuple):
    """The twin is named, and waits at `other` for the verdict's own thread."""

    twin: Twin
    other: Barrier


class MaskFault(NamedTuple):
    """With no `harm`, the verdict's own thread is not in the mask that it passes."""

    call: WarpCall
    harm: Deadlock | Spoilt | None
    verdict: Verdict


@question("convergence")
def mask_fault(view: View) -> MaskFault | None:
    trace = view.launch.trace
    if trace is None or trace.gap or not events_of(trace, WarpCall):
        return None
    found = None
    for fault in _Asker(view).faults():
        found = fault if not found or fault.verdict.level > found.verdict.level else found
        if found.verdict.is_loud:
            break
    return found


class _Asker:
    def __init__(self, view: View) -> None:
        self._view = view
        self._rank = rank(view)
        self._calls = events_of(view.launch.trace, WarpCall)
        self._strays = Strays(view)
        self._whole: set[Term] = set()  # the tests at which no warp parts

    @cached_property
    def _barriers(self) -> list[Barrier]:
        return [it for it in events_of(self._view.launch.trace, Barrier) if it.scope <= Scope.BLOCK]

    def faults(self) -> Iterator[MaskFault]:
        calls: dict[Hashable, WarpCall] = {}
        for call in self._calls:
            calls.setdefault((call.at.path, _kind(call)), call)
        for call in calls.values():
            yield from self._unnamed_caller(call)
        for call in calls.values():
            for test in (it for it in call.at.path if it not in self._whole and may_differ(it)):
                if EFFORT.is_used_up():
                    self._view.give_up(OUT_OF_BUDGET)
                    return
                yield from self._parted(Parting(self._view, call, test), call)
        for harm, verdict in self._strays.of_a_short_warp():
            yield MaskFault(harm.stray.call, harm, verdict)

    def _unnamed_caller(self, call: WarpCall) -> Iterator[MaskFault]:
        if not call.span or call.mask.traits & (UNKNOWABLE | CHOSEN):
            return
        if (is_left_out := build.negate(_has_lane(call.mask, self._rank))) is not FALSE:
            path = given_suitable_data(call.at.path)
            query = self._view.query(conjuncts(is_left_out), path)
            in_any_block = tuple(it for it in path if not it.traits & BLOCK)
            if self._view.rules_out(self._view.query(query.conditions, in_any_block)):
                return
            sizes = [*self._view.launch.block, *call.at.path]
            # Ex) `if (lane < count) __syncwarp(0xff)`: the caller knows the most that it may pass.
            # But `if (row < rows)`, across the grid, says nothing of the lanes.
            of_lanes = inputs_of(it for it in sizes if not it.traits & BLOCK)
            signs = Sign.BY_CHANCE | (Sign.ASSUMED if of_lanes else Sign.ANY_LAUNCH)
            if verdict := grade(self._view, Suspicion(query, sizes, signs=signs)):
                yield MaskFault(call, None, verdict)

    def _parted(self, parting: Parting, call: WarpCall) -> Iterator[MaskFault]:
        in_one_warp = in_one_group(self._rank, parting.twin(self._rank), WARP_THREADS)
        if parting.never_parts(conjuncts(in_one_warp)):
            self._whole.add(parting.test)
            return
        # Ex) `if (lane < 16) a = __shfl_sync(~0, x, 16); else b = __shfl_sync(~0, y, 0);` meet.
        if any(it.lanes is call.lanes and parting.fails_before(it) for it in self._calls):
            return
        if not parting.is_impossible(conjuncts(in_one_warp), Method.PROOF):
            yield from self._deadlocks(parting, call)
            for harm, verdict in self._strays.at(parting):
                yield MaskFault(harm.stray.call, harm, verdict)

    def _deadlocks(self, parting: Parting, call: WarpCall) -> Iterator[MaskFault]:
        twin, own, asked = parting.twin, self._rank, set()
        # Ex) the first shuffle of a loop meets a like one after it, whose lanes then leave.
        first = next(it for it in self._calls if it.at.path == call.at.path)
        others = [it for it in self._barriers if _holds_up(it, call) and _holds_up(it, first)]
        for other, arrives in parting.arrivals(others) if call.span else ():
            if (arrives, _kind(other)) not in asked:
                asked.add((arrives, _kind(other)))
                waits = [self._names(call, call.mask, own, twin(own))]
                if isinstance(other, WarpCall):
                    waits.append(self._names(other, twin(other.mask), twin(own), own))
                query = parting.query(conjuncts(build.all_of([*waits, *arrives])))
                if verdict := grade(self._view, parting.suspicion(query, is_a_hang=True)):
                    yield MaskFault(call, Deadlock(twin, other), verdict)

    def _names(self, call: WarpCall, mask: Term, caller: Term, named: Term) -> Term:
        """Return the condition that one thread waits for another."""
        for unknown in leaves_with(UNKNOWABLE, [mask])[:1]:
            if not any(it in unknown.name.lower() for it in _CENSUSES):
                self._view.give_up(depends_on(unknown, "a mask of lanes"))
            return FALSE
        # A mask that the host passes is one that fits.
        if mask.op == "leaf":
            return FALSE
        return build.all_of([in_one_group(caller, named, call.span), _has_lane(mask, named)])


def _kind(barrier: Barrier) -> Hashable:
    return (barrier.lanes, barrier.mask, barrier.span) if isinstance(barrier, WarpCall) else None


def _holds_up(other: Barrier, call: WarpCall) -> bool:
    """A lane that skips one call releases the others at the next of the same kind."""
    return not isinstance(other, WarpCall) or (other.span > 0 and other.lanes is not call.lanes)


def _has_lane(mask: Term, rank: Term) -> Term:
    lane, bits = build.binary("%", LONG, rank, constant(WARP_THREADS)), mask.integer
    if bits is None:
        bit = build.binary("&", LONG, build.binary(">>", LONG, mask, lane), ONE)
        return build.compare("!=", bit, ZERO)
    if bits & _ALL_LANES == _ALL_LANES:
        return TRUE
    runs = [[*run] for bit, run in groupby(range(WARP_THREADS), lambda it: bits >> it & 1) if bit]
    ends = [(constant(run[0]), constant(run[-1])) for run in runs]
    return build.any_of(
        build.all_of([build.compare("<=", first, lane), build.compare("<=", lane, last)])
        for first, last in ends
    )
