"""Convergence: do all threads of a block arrive at a barrier, and if not, is harm done?

    if (i >= n) return;
    tile[t] = in[i];
    __syncthreads();
    out[i] = tile[255 - t];

A thread that has finished holds no barrier up. Harm is done when it goes on to another barrier
instead, or, as here, when a thread that waits reads a slot that the other would have filled.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import events_of
from cudalint.analysis.program.view import View, question
from cudalint.analysis.suspicions import Sign
from cudalint.analysis.threads.collisions import covering, is_any_slot, same_address
from cudalint.analysis.threads.parting import Parting, may_differ
from cudalint.analysis.threads.two_threads import Twin
from cudalint.analysis.threads.uses import Uses
from cudalint.analysis.verdicts import Verdict
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.collective_events import TileAccess, WarpCall
from cudalint.symbolic.evaluate.events import Access, Barrier, Event, Scope
from cudalint.symbolic.solve.query import OUT_OF_BUDGET, Query
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, conjuncts, goes_either_way, necessary, settled
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    BLOCK,
    CHOSEN,
    COUNTER,
    DATA,
    TRUE,
    UNKNOWABLE,
    ZERO,
    Term,
    constant,
    leaves_with,
)


class Unfilled(NamedTuple):
    write: Access
    read: Access


class Divergence(NamedTuple):
    """The twin skips the barrier at which the verdict's own thread waits."""

    barrier: Barrier
    twin: Twin
    harm: Barrier | Unfilled
    verdict: Verdict
    needs_data: bool


@question("convergence")
def divergence(view: View) -> Divergence | None:
    trace = view.launch.trace
    if not trace or trace.gap:
        return None
    found = None
    # A thread that fails an assertion ends the kernel, and leaves none waiting.
    met = trace.with_assertions_met()
    for barrier in _barriers(view):
        for test in (it for it in barrier.at.path if may_differ(it) and met(it) is not TRUE):
            if EFFORT.is_used_up():
                view.give_up(OUT_OF_BUDGET)
                return found
            found = _Split(Parting(view, barrier, test)).divergence(found) or found
            if found and found.verdict.is_loud:
                return found
    return found


def _barriers(view: View) -> list[Barrier]:
    return [it for it in events_of(view.launch.trace, Barrier) if it.scope is Scope.BLOCK]


class _Split:
    """The harm that two threads can do which part on the way to a barrier."""

    def __init__(self, parting: Parting) -> None:
        self._parting = parting
        self._view, self._barrier, self._test = parting.view, parting.barrier, parting.test
        self._twin = parting.twin
        trace = self._view.launch.trace
        self._events = trace.events if trace else []
        self._at = self._events.index(self._barrier)

    def divergence(self, earlier: Divergence | None) -> Divergence | None:
        view, parting = self._view, self._parting
        # Ex) `if (warp < 2) { load(); __syncthreads(); } else { __syncthreads(); use(); }`:
        # whole warps that each have a barrier of their own meet there.
        theirs = [it for it in _barriers(view) if parting.fails_before(it)]
        is_matched = self._is_matched_by(theirs)
        apart = conjuncts(build.negate(self._twin.is_in_another_warp())) if is_matched else ()
        if parting.is_impossible(apart):
            return None
        harms: Iterator[tuple[Barrier | Unfilled, Query]] = self._other_barriers(theirs, apart)
        for harm, query in harms if theirs else chain(harms, self._unfilled_slots()):
            suspicion = parting.suspicion(query, is_a_hang=isinstance(harm, Barrier))
            # A warp can load only whole tiles, so such a kernel is not meant for a ragged edge.
            if isinstance(harm, Unfilled) and isinstance(harm.read, TileAccess):
                suspicion = suspicion._replace(signs=Sign.BY_CHANCE | Sign.ASSUMED)
            if verdict := grade(view, suspicion, earlier and earlier.verdict):
                return Divergence(self._barrier, self._twin, harm, verdict, bool(parting.lengths))
            if EFFORT.is_used_up():
                break
        return None

    def _is_matched_by(self, theirs: list[Barrier]) -> bool:
        """Say whether those who fail the test may have as many barriers as those who pass it."""
        ours = [it for it in _barriers(self._view) if self._test in it.at.path]
        if not theirs or len(ours) == len(theirs):
            return bool(theirs)
        are_straight = all(len({it.at.path for it in side}) == 1 for side in (ours, theirs))
        return not are_straight or len({it.at.loops for it in (*ours, *theirs)}) > 1

    def _other_barriers(
        self, theirs: list[Barrier], apart: Path
    ) -> Iterator[tuple[Barrier, Query]]:
        barriers = _barriers(self._view)
        # Of two sides with unequal counts, the longer is left to meet a barrier that both have.
        if theirs and not apart:
            barriers = [it for it in barriers if it not in theirs]
        asked: set[Path] = set()
        for other, arrives in self._parting.arrivals(barriers):
            if arrives not in asked:
                asked.add(arrives)
                yield other, self._parting.query((*arrives, *apart))
        if theirs and not apart:
            yield from self._other_barriers(
                theirs, conjuncts(build.negate(self._twin.is_in_another_warp()))
            )

    def _unfilled_slots(self) -> Iterator[tuple[Unfilled, Query]]:
        writes = _distinct(self._events[: self._at], is_write=True)
        reads = _distinct(self._events[self._at :], is_write=False)
        for write in (each for each in writes if self._test in each.at.path):
            for read in (each for each in reads if each.region is write.region):
                yield from ((Unfilled(write, read), it) for it in self._readings(write, read))

    def _readings(self, write: Access, read: Access) -> Iterator[Query]:
        twin, parting = self._twin, self._parting
        # Had the twin gone on, it would have passed the tests that come with this one.
        others = [
            it for it in write.at.path if not (it in self._barrier.at.path and may_differ(it))
        ]
        would = map(twin, parting.suitable(tuple(others)))
        # Ex) `if (has_right[t]) x = tile[t + 1]`: the data may keep a reader from those who left.
        masks = [
            it
            for it in read.at.path
            if goes_either_way(it) and may_differ(it) and it not in self._barrier.at.path
        ]
        is_any_bin = read.accumulates and is_any_slot(read)
        meeting = () if is_any_bin else same_address(twin, write, read, ())
        query = parting.query(
            meeting,
            (*would, *parting.suitable(read.at.path), *masks, *self._matters(read)),
            [twin(write.offset)],
        )
        stores = _distinct(self._events[: self._events.index(read)], is_write=True, escaping=True)
        stores = [each for each in stores if each.region is write.region]
        # Ex) `tile[t] = 0;` before the loop does nothing for its second round.
        loop = next((it for it in write.at.loops if self._test in conjuncts(it.test)), None)
        in_loop = [each for each in stores if loop in each.at.loops]
        if loop and loop in read.at.loops and in_loop != stores and not _builds_on_its_slot(write):
            later = build.compare("<", ZERO, loop.counter)
            yield query._replace(
                conditions=(*query.conditions, later),
                objection=lambda scenario: self._objection(write, read, in_loop, scenario),
            )
        yield query._replace(objection=lambda it: self._objection(write, read, stores, it))

    def _matters(self, read: Access) -> Path:
        """Ex) `right = tile[t + 1]; out[i] = i + 1 < n ? right : 0;` needs it only short of `n`."""
        launch = self._view.launch
        stores = [it for it in launch.accesses if it.is_write]
        uses = [] if events_of(launch.trace, WarpCall) else Uses(launch).of(read.loaded, stores)
        ways = [build.all_of(necessary(it.conditions)) for it in uses]
        are_plain = not any(it.traits & COUNTER for it in ways)
        return conjuncts(build.any_of(ways)) if ways and are_plain else ()

    def _objection(
        self, write: Access, read: Access, stores: list[Access], scenario: Scenario
    ) -> str | None:
        """Ex) `tile[t] = 0;` before the early return, or a slot that another thread fills too."""
        twin = self._twin
        address = scenario.integer(read.offset)
        address = scenario.integer(twin(write.offset)) if address is None else address
        common = {loop.counter for loop in self._barrier.at.loops}
        common.update(it for it in self._parting.lengths if twin(it) is it)
        fixed = {
            it: n
            for it, n in scenario.chosen.items()
            if it.traits & (CHOSEN | BLOCK) or it in common
        }

        def known(test: Term) -> Term:
            return test if all(it in fixed for it in leaves_with(UNKNOWABLE, [test])) else TRUE

        if write.at.loops and self._is_anothers_slot(write, address or 0, scenario):
            return f"another thread fills the slot of `{write.region.name}` in another round"
        for store in [*stores, *self._in_earlier_rounds(read, scenario)]:
            conditions = [*covering(store.offset, constant(store.size_bytes), address or 0)]
            if self._test.traits & DATA and self._test in store.at.path:
                conditions.append(self._is_not_the_twin(scenario))
            path = settled(store.at.path, known)
            query = Query(tuple(conditions), path, self._view.launch.ends, fixed=fixed)
            if not self._view.rules_out(query):
                return f"another thread may fill the slots of `{write.region.name}` that one skips"
        return None

    def _is_not_the_twin(self, scenario: Scenario) -> Term:
        twin = self._twin
        ranks = ((it, scenario.chosen.get(twin(it), 0)) for it in twin.positions)
        return build.any_of(build.compare("!=", it, constant(rank)) for it, rank in ranks)

    def _is_anothers_slot(self, write: Access, address: int, scenario: Scenario) -> bool:
        """Ex) after `if (t >= 48) return;`, `rows[0][48]` is thread 0's `rows[1][0]`."""
        meeting = covering(write.offset, constant(write.size_bytes), address)
        fixed = {it: n for it, n in scenario.chosen.items() if it.traits & (CHOSEN | BLOCK)}
        conditions, ends = (*meeting, self._is_not_the_twin(scenario)), self._view.launch.ends
        query = Query(conditions, necessary(write.at.path), ends, fixed=fixed)
        is_fixed = not self._test.traits & (COUNTER | CHOSEN | BLOCK | UNKNOWABLE)
        return is_fixed and self._view.example(query) is not None

    def _in_earlier_rounds(self, read: Access, scenario: Scenario) -> list[Access]:
        """Return the stores that follow a load, in a loop after the barrier that has gone round."""
        own = [it for it in read.at.loops if it not in self._barrier.at.loops]
        gone_round = {it for it in own if scenario.chosen.get(it.counter)}
        stores = _distinct(self._events[self._events.index(read) :], is_write=True, escaping=True)
        return [it for it in stores if it.region is read.region and gone_round & {*it.at.loops}]


def _builds_on_its_slot(write: Access) -> bool:
    """Ex) `sums[t] += v[i]`, which a thread with no element left has no need to do."""
    if not isinstance(write.value, Term):
        return True
    return any(it.source is write.region for it in leaves_with(DATA, [write.value, *write.at.path]))


def _distinct(events: list[Event], is_write: bool, escaping: bool = False) -> list[Access]:
    """An atomic addition reads its slot. A store does not."""
    distinct: dict[object, Access] = {}
    shared = [it for it in events if isinstance(it, Access) and it.region.is_shared]
    for access in shared:
        if (access.is_write and not access.accumulates) == is_write and access.escapes <= escaping:
            distinct.setdefault((access.region, access.offset, access.at.path), access)
    return list(distinct.values())
