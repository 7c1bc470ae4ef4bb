"""Does something else make up for an element that an access leaves out?

It may be another access of the kernel, a launch for the tail, or the host. It counts only if it
may touch that very address:

    body<<<n / 256, 256>>>(v, n);
    tail<<<1, n % 256>>>(v + n / 256 * 256);    makes up for element 768 of 1,000
    cudaMemcpy(v + 5, seed, 4, ...);            does not
"""

from __future__ import annotations

from collections.abc import Iterator

from cudalint.analysis.extents import guarded_indices
from cudalint.analysis.program.launch import ENDLESS, Launch, events_of
from cudalint.analysis.program.view import View
from cudalint.analysis.threads.collisions import covering
from cudalint.analysis.threads.guards import Guard
from cudalint.symbolic.evaluate.events import Access, Event, Recursion, Transfer
from cudalint.symbolic.evaluate.host_calls import Callee, HostCall
from cudalint.symbolic.evaluate.values import Pointer
from cudalint.symbolic.solve.query import Answer, Impossible, Query, Witness
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, conjuncts, necessary
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    BLOCK,
    DIVIDED,
    INPUT,
    ONE,
    ROUND,
    THREAD,
    ZERO,
    Term,
    constant,
    divisions,
    leaves_with,
)

_MAY_WRITE = (Callee.THRUST, Callee.OTHER_LIBRARY, Callee.UNSEEN)


class OtherWork:
    """What the entry does to the buffer of one access, for the sizes of a scenario."""

    def __init__(self, view: View, access: Access, scenario: Scenario) -> None:
        self._view = view
        self._access = access
        # Every round of the host's loops counts, so only the inputs stay as they are.
        self._sizes = {it: value for it, value in scenario.chosen.items() if it.traits & INPUT}

    def rivals(self, launch: Launch) -> list[Access]:
        """Return a launch's accesses that could stand in for this one."""
        rivals = {
            (each.offset, each.at.path): each
            for each in launch.accesses
            if each.region is self._access.region and each.is_write >= self._access.is_write
        }
        return list(rivals.values())

    def other_launches(self) -> list[Launch]:
        own, region = self._view.launch, self._access.region
        others = [each for each in own.entry.launches if each is not own and region in each.buffers]
        return [
            each for each in others if not _are_alternatives(own.event.at.path, each.event.at.path)
        ]

    def may_touch(self, launch: Launch, access: Access, address: int) -> bool:
        return not isinstance(self._touching(launch, access, address), Impossible)

    def is_done_by(self, other: Launch, address: int, covered: int | None) -> bool:
        """Say whether another launch may do the rest, as one for the tail does.

        `covered` is an address that the first launch does reach.
        """
        if other.trace is None or other.trace.gap:
            return True
        rivals = self.rivals(other)
        if not any(self.may_touch(other, each, address) for each in rivals):
            return False
        # Ex) after a warm-up as `<<<1, 32>>>`, the same kernel does the work.
        if covered is None or any(each.at.span == self._access.at.span for each in rivals):
            return True
        # Ex) `scale(v)` after `fill(v)` also goes over what that does cover: a pass of its own.
        return not any(isinstance(self._touching(other, it, covered), Witness) for it in rivals)

    def is_taken_in_another_round(self, guard: Guard, element: int) -> bool:
        """Say whether the host's loop moves or widens the launch, so that the index gets there.

        Ex) `for (k = 0; k < tiles; ++k) diagonal<<<1, dim3(16, 16)>>>(m, n, k);`
        """
        own = self._view.launch
        peers = (it for it in own.entry.launches if it.event.at.span == own.event.at.span)
        positions = leaves_with(THREAD | BLOCK, [guard.index])
        for peer in (it for it in peers if it.event.at.callers == own.event.at.callers):
            for other, _ in guarded_indices(peer) if self._access.region in peer.buffers else ():
                is_alike = leaves_with(THREAD | BLOCK, [other.index]) == positions
                reach = (other.index, *peer.sizes_behind(positions))
                has_moved = reach != (guard.index, *own.sizes_behind(positions))
                is_moving = has_moved or any(it.traits & ROUND for it in reach)
                if is_alike and other.bound is guard.bound and is_moving:
                    is_there = (build.compare("==", other.index, constant(element)),)
                    if self._view.example(self._query(peer.event, is_there, (), peer.ends)):
                        return True
        return False

    def is_done_by_host(self, address: int | None) -> bool:
        """Say whether the host writes there after the launch, other than by writing all of it.

        Ex) `cudaMemset(v, 0, bytes)` clears the buffer for its next use, and finishes nothing.
        """
        if self._launcher_recurses() or (address is not None and self._fetches_up_to(address)):
            return True
        for event, start, size in self._later_host_writes():
            first_round = dict.fromkeys((loop.counter for loop in event.at.loops), 0)
            if self._view.base.choosing(self._sizes | first_round).value(start) == 0:
                continue
            if address is None:
                return True
            query = self._query(event, covering(start, size, address), (), {})
            if not self._view.rules_out(query):
                return True
        return False

    def _fetches_up_to(self, address: int) -> bool:
        """Ex) `cudaMemcpy(host, v, n / 256 * 256 * 4, ...)`; a loop does the rest of `host`."""
        launch, region = self._view.launch, self._access.region
        later = launch.host.events[launch.host.events.index(launch.event) :]
        copies = (it for it in later if isinstance(it, Transfer))
        ends = [
            build.add(it.source.offset, it.size)
            for it in copies
            if it.source and it.source.region is region
        ]
        sizes = self._view.base.choosing(self._sizes)
        rounded = (sizes.integer(it) if _is_rounded(it) else None for it in ends)
        return bool(ends) and all(it is not None and it <= address for it in rounded)

    def _launcher_recurses(self) -> bool:
        """Ex) `if (n > done) run(v + done, n - done);`, which is not followed."""
        launch = self._view.launch
        places = (launch.event.at.span, *launch.event.at.callers)
        bodies = (it.function.body for it in events_of(launch.host, Recursion))
        return any(body and body.span.holds(place) for body in bodies for place in places)

    def _later_host_writes(self) -> Iterator[tuple[Event, Term, Term]]:
        launch, region = self._view.launch, self._access.region
        for event in launch.host.events[launch.host.events.index(launch.event) :]:
            if isinstance(event, Access) and event.region is region and event.is_write:
                yield event, event.offset, constant(event.size_bytes)
            elif isinstance(event, Transfer) and event.target and event.target.region is region:
                yield event, event.target.offset, event.size
            elif isinstance(event, HostCall) and event.callee in _MAY_WRITE:
                # Ex) `thrust::fill(thrust::device, v + done, v + n, 0)`
                own = [it for it in event.args if isinstance(it, Pointer) and it.region is region]
                # Ex) `if (n % 256) finish(v, n);` is there for the rest, wherever that starts.
                tests = (it for it in event.at.path if it not in launch.event.at.path)
                skipped = ONE if event.callee is Callee.UNSEEN and divisions(tests) else ZERO
                yield from ((event, build.add(it.offset, skipped), ENDLESS) for it in own[:1])

    def _touching(self, launch: Launch, access: Access, address: int) -> Answer:
        conditions = covering(access.offset, constant(access.size_bytes), address)
        return self._view.find(self._query(launch.event, conditions, access.at.path, launch.ends))

    def _query(self, on_host: Event, conditions: Path, path: Path, ends: dict[Term, Term]) -> Query:
        rounds = {loop.counter: loop.rounds or ENDLESS for loop in on_host.at.loops}
        given = necessary([*on_host.at.path, *path])
        return Query(conditions, given, rounds | ends, fixed=self._sizes)


def _is_rounded(size: Term) -> bool:
    return bool(size.traits & DIVIDED or divisions([size]))


def _are_alternatives(one: Path, other: Path) -> bool:
    """Say whether two paths take the two sides of one test, or different cases of one `switch`.

    Ex) `if (is_fast) fill<<<n / 256, 256>>>(v); else fill<<<(n + 255) / 256, 256>>>(v);`
    """
    if any(all(part in other for part in conjuncts(build.negate(test))) for test in one):
        return True
    cases = {test.args[0]: test.args[1].value for test in one if test.op == "=="}
    return any(
        test.op == "=="
        and None not in (cases.get(test.args[0]), test.args[1].value)
        and cases[test.args[0]] != test.args[1].value
        for test in other
    )
