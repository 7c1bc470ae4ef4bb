"""What may order two threads' accesses to global memory: barriers, and what atomics hand out.

    partial[blockIdx.x] = sum;
    if (atomicAdd(&tickets, 1) == gridDim.x - 1) total = partial[0] + partial[1];

An atomic lies between the store and the load, so it may order them for the whole grid. A
`__syncthreads()` in its place would leave them unordered for threads of two blocks.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from cudalint.analysis.threads.two_threads import Twin
from cudalint.ir.types import IntType
from cudalint.symbolic.evaluate.events import Access, Barrier, Event, LoopExit, Scope
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, conjuncts
from cudalint.symbolic.terms.term import (
    BLOCK,
    DATA,
    FALSE,
    ONE,
    TRUE,
    UNKNOWABLE,
    ZERO,
    Term,
    leaves_with,
)


class GridOrder:
    def __init__(self, events: Sequence[Event]) -> None:
        self.position = {event: at for at, event in enumerate(events)}
        self._positions: dict[Scope | None, list[int]] = {}
        self._in_loop: dict[tuple[Scope | None, Term], list[Event]] = {}  # by the loop's counter
        for event, at in self.position.items():
            if isinstance(event, Barrier) or (isinstance(event, Access) and event.is_atomic):
                scope = event.scope if isinstance(event, Barrier) else _scope_of(event)
                self._positions.setdefault(scope, []).append(at)
                for loop in event.at.loops:
                    self._in_loop.setdefault((scope, loop.counter), []).append(event)
        self._ticketed: set[Term] = set()  # the counters of loops that an atomic's answer may end
        for event, at in self.position.items():
            if isinstance(event, LoopExit) and event.at.loops:
                counter = event.at.loops[-1].counter
                atomics = self._in_loop.get((None, counter), ())
                if any(self.position[it] < at and _tests_anew(it, event) for it in atomics):
                    self._ticketed.add(counter)

    def unordered(self, twin: Twin, first: Access, second: Access) -> Path:
        """Return the conditions that nothing orders the twin's access and the later one."""
        scopes = {it for it in self._positions if self._may_lie_between(it, first, second)}
        at_once = FALSE
        if first is second:
            if self._may_be_locked(first):
                return (FALSE,)
            counters = [loop.counter for loop in first.at.loops]
            at_once = build.all_of(build.compare("==", twin(it), it) for it in counters)
        is_handed_out = None in scopes and any(map(_follows_a_value, (first, second)))
        if scopes - {Scope.BLOCK} == {Scope.GRID} and first is not second:
            apart = twin.is_another(BLOCK) if Scope.BLOCK in scopes else TRUE
            return conjuncts(build.all_of([self._in_one_phase(twin, first, second), apart]))
        if scopes & {Scope.GRID, Scope.UNMODELLED} or is_handed_out or _decides(first, second):
            return conjuncts(at_once)
        apart = TRUE
        if Scope.BLOCK in scopes:
            apart = twin.is_another(BLOCK)
        elif Scope.WARP in scopes:
            apart = twin.is_in_another_warp()
        if None in scopes or first.is_atomic or second.is_atomic:
            apart = build.all_of([apart, self._before_any_ticket(twin, first, second)])
        return conjuncts(build.any_of([apart, at_once]))

    def _before_any_ticket(self, twin: Twin, first: Access, second: Access) -> Term:
        """Ex) after `if (atomicAdd(done, 1) < blocks - 1) return;`, only one block goes on."""
        rounds = [twin(it.counter) for it in first.at.loops if it.counter in self._ticketed]
        rounds += [it.counter for it in second.at.loops if it.counter in self._ticketed]
        return build.all_of(build.compare("==", it, ZERO) for it in rounds)

    def _may_be_locked(self, access: Access) -> bool:
        """Ex) `lock(mutex); *total += x; unlock(mutex);`, where neither body is in sight."""
        unseen = self._positions.get(Scope.UNMODELLED, [])
        is_enclosed = bool(unseen) and unseen[0] < self.position[access] < unseen[-1]
        return is_enclosed and access.offset.value is not None

    def _in_one_phase(self, twin: Twin, first: Access, second: Access) -> Term:
        """Ex) `x = v[i - 1]; grid.sync(); v[i] = x;` in a loop: the store meets the next load."""
        if len(first.at.loops) != 1 or first.at.loops != second.at.loops:
            return FALSE
        counter = first.at.loops[0].counter
        waits = self._in_loop.get((Scope.GRID, counter), [])
        if not waits or not all(isinstance(it, Barrier) for it in waits):
            return FALSE
        start, end = self.position[first], self.position[second]
        are_between = {start < self.position[it] < end for it in waits}
        if len(are_between) > 1:
            return FALSE
        return build.compare(
            "==", twin(counter), build.add(counter, ONE) if True in are_between else counter
        )

    def _may_lie_between(self, scope: Scope | None, first: Access, second: Access) -> bool:
        positions = self._positions[scope]
        start, end = self.position[first], self.position[second]
        return bisect_right(positions, start) < bisect_left(positions, end) or any(
            event is not first and event is not second
            for loop in (*first.at.loops, *second.at.loops)
            for event in self._in_loop.get((scope, loop.counter), ())
        )


def _scope_of(atomic: Access) -> Scope | None:
    """One that a thread may repeat until others have come is a barrier. Others have no scope."""
    return Scope.GRID if any(it.rounds is None for it in atomic.at.loops) else None


def _follows_a_value(access: Access) -> bool:
    """An atomic orders nothing for a thread that goes on whatever it gets.

    Ex) nor is the distance in `if (distance < cutoff) atomicAdd(&near[j], 1)` a ticket.
    """
    values = leaves_with(UNKNOWABLE, (access.offset, *access.at.path))
    return any(it.traits != DATA or isinstance(it.type, IntType) for it in values)


def _decides(first: Access, second: Access) -> bool:
    """Ex) `if (atomicAdd(done, 1) == blocks - 1) *done = 0;`"""
    return first.is_atomic and _tests_anew(first, second)


def _tests_anew(first: Event, second: Event) -> bool:
    return any(test.traits & UNKNOWABLE and test not in first.at.path for test in second.at.path)
