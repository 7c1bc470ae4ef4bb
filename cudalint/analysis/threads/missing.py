"""Confirming that a value which an index never takes leaves something undone.

The element gets the address that it would have had if some thread had taken that value. It is
missing if nothing else touches that address.
"""

from __future__ import annotations

from cudalint.analysis.extents import Extent, Source, step_bytes
from cudalint.analysis.program.launch import events_of
from cudalint.analysis.program.view import View
from cudalint.analysis.threads.guards import guards_in
from cudalint.analysis.threads.other_work import OtherWork
from cudalint.analysis.threads.reach import Unreached
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.solve.query import Answer, Query, Witness
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, given_enough_data, necessary
from cudalint.symbolic.terms.linear import linear
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    BLOCK,
    DATA,
    THREAD,
    UNKNOWABLE,
    Term,
    constant,
    leaves_with,
    subterms,
)

_MAX_RIVALS = 48


class Missing(NamedTuple):
    """A hole lies between values that the index takes. `in_a_row` are known to be missing."""

    element: int
    size: int
    in_a_row: int
    is_hole: bool
    access: Access
    address: int | None


class MissingElements:
    """With `is_past_guard`, the elements are those that the guard itself keeps out."""

    def __init__(
        self,
        view: View,
        extent: Extent,
        access: Access,
        unreached: list[Unreached],
        is_past_guard: bool = False,
    ) -> None:
        self._view = view
        self.extent = extent
        self.access = access
        self.unreached = unreached
        self._is_past_guard = is_past_guard
        self._conditions = given_enough_data(access.at.path, extent.index)

    def objection(self, scenario: Scenario) -> str | None:
        if self.under(scenario):
            return None
        name = self._view.launch.name_of(self.access.region)
        return f"an index skips elements of `{name}`, and whether other work does them is open"

    def under(self, scenario: Scenario) -> Missing | None:
        size = scenario.integer(self.extent.size) or 0
        for value, condition, is_tail in self.unreached:
            first = scenario.integer(value)
            if scenario.value(condition) and first is not None and 0 <= first < size:
                return self._from(first, size, is_tail, scenario)
        return None

    def _from(self, first: int, size: int, is_tail: bool, scenario: Scenario) -> Missing | None:
        address, is_missing = self._check(first, is_tail, scenario)
        if not is_tail or size - 1 == first:
            one = Missing(first, size, 1, not is_tail, self.access, address)
            return one if is_missing else None
        # Ex) `tail<<<1, 128>>>(v + 768)` is itself too short for 1,000 elements.
        last_address, is_last_missing = self._check(size - 1, True, scenario)
        if is_missing:
            is_alone = not OtherWork(self._view, self.access, scenario).other_launches()
            count = size - first if is_last_missing and is_alone else 1
            return Missing(first, size, count, False, self.access, address)
        last = Missing(size - 1, size, 1, False, self.access, last_address)
        return last if is_last_missing else None

    def _check(self, element: int, is_tail: bool, scenario: Scenario) -> tuple[int | None, bool]:
        """Return an element's address, if it can be worked out, and whether it is left out."""
        access, work = self.access, OtherWork(self._view, self.access, scenario)
        address = self._address_of(element, scenario)
        size_bytes = access.region.size and scenario.integer(access.region.size)
        # Ex) `i < capacity` may be no count: what lies outside the buffer isn't missed.
        if address is not None and not 0 <= address < (size_bytes or address + 1):
            return None, False
        follows = step_bytes(self.extent.index, access, scenario) is not None
        if follows and is_tail and self._is_continued(scenario):
            return address, False
        if (
            is_tail
            and self.extent.guard
            and work.is_taken_in_another_round(self.extent.guard, element)
        ):
            return address, False
        if address is not None and (follows or self._is_past_guard):
            return address, not self._is_touched(work, address, is_tail, scenario)
        return address, is_tail and self._is_all_behind_guard(work, element, scenario)

    def _is_continued(self, scenario: Scenario) -> bool:
        """Ex) under `threadIdx.x < n`, `v[blockIdx.x * 512 + threadIdx.x]` goes on by blocks."""
        index, size = self.extent.index, scenario.integer(self.extent.size) or 0
        offset, telling = self.access.offset, self._view.telling
        unit = step_bytes(index, self.access, scenario) or 0
        own = linear(index, telling).coefficients
        told = linear(offset, telling).coefficients
        least = step_bytes(index, self.access, telling) or 0
        return not index.traits & BLOCK and any(
            part not in own and told.get(part, 0) > least and unit < step < unit * size
            for part, step in linear(offset, scenario).coefficients.items()
        )

    def _is_touched(self, work: OtherWork, address: int, is_tail: bool, scenario: Scenario) -> bool:
        launch = self._view.launch
        rivals = self._rivals(work)
        if len(rivals) > _MAX_RIVALS or any(work.may_touch(launch, it, address) for it in rivals):
            return True
        others = work.other_launches()
        covered = self._first_address(scenario) if others else None
        if any(work.is_done_by(other, address, covered) for other in others):
            return True
        return is_tail and work.is_done_by_host(address)

    def _is_all_behind_guard(self, work: OtherWork, element: int, scenario: Scenario) -> bool:
        """Confirm a tail whose address is unknown or tangled: all work on it hangs on this index.

        Ex) `if (i < n) out[rank[i]] = ...`, or `out[i / w * pitch + i % w]`.
        """
        launch, access = self._view.launch, self.access
        rivals = self._rivals(work)
        # Ex) a loop on the host that passes `rank + done` goes on in its next round.
        if self.extent.source is not Source.GUARD or launch.event.at.loops:
            return False
        if not all(map(self._has_only_this_index, rivals)) or work.is_done_by_host(None):
            return False
        if any(other.trace is None or work.rivals(other) for other in work.other_launches()):
            return False
        # Ex) `i < n && i < wanted` may end the work before this element, whatever the launch.
        path = necessary(access.at.path) if access.is_write else self._conditions
        answer = self._if_reached(element, scenario, path)[1]
        # Ex) `out[rank[i]] = ...` on the host, even before the launch, may be the tail.
        return isinstance(answer, Witness) and not any(
            each.region is access.region and each.is_write
            for each in events_of(launch.host, Access)
        )

    def _rivals(self, work: OtherWork) -> list[Access]:
        return [it for it in work.rivals(self._view.launch) if not self._is_alternative(it)]

    def _is_alternative(self, rival: Access) -> bool:
        """Say whether a test of data that is the same for all threads picks that or this access.

        Ex) in `if (*is_small) v[id] = 0; else for (...) v[i] = 1;`, the loop is of no help.
        """
        return any(
            build.negate(test) in rival.at.path
            and not any(it.traits & (THREAD | BLOCK) for it in subterms([test], into_leaves=True))
            for test in self.access.at.path
            if test.traits & DATA
        )

    def _has_only_this_index(self, rival: Access) -> bool:
        """A thread that takes several elements has further indices, guarded or not.

        Ex) `out[rank[i]]`, and then `out[rank[i + 512]]`.
        """
        own = self.access
        is_repeat = rival.at.span == own.at.span and rival.offset is not own.offset
        if is_repeat or leaves_with(DATA, [rival.offset]) != leaves_with(DATA, [own.offset]):
            return False
        guards = {guard for test in rival.at.path for guard in guards_in(test)}
        bound = build.without_casts(self.extent.size)
        return {it for it in guards if build.without_casts(it.bound) is bound} == {
            self.extent.guard
        }

    def _address_of(self, element: int, scenario: Scenario) -> int | None:
        if self.access.offset.traits & UNKNOWABLE:
            return None
        if self._is_past_guard:
            start, lanes = self._first_address(scenario), self._smallest_step(scenario)
            return None if start is None else start + element * self.access.size_bytes // lanes
        offset, answer = self._if_reached(element, scenario, self._conditions)
        return answer.scenario.integer(offset) if isinstance(answer, Witness) else None

    def _smallest_step(self, scenario: Scenario) -> int:
        return min(map(abs, linear(self.extent.index, scenario).coefficients.values()), default=1)

    def _first_address(self, scenario: Scenario) -> int | None:
        thread = self._view.example(self._query(self._conditions, self.access.offset, scenario))
        return thread.integer(self.access.offset) if thread else None

    def _if_reached(self, element: int, scenario: Scenario, path: Path) -> tuple[Term, Answer]:
        """Return the access's offset if some thread had this index, and a thread that makes it."""
        index, offset = self.extent.index, self.access.offset
        core = build.without_casts(index)
        replace = build.substituter({core: constant(element, core.type)})
        if replace(offset) is not offset:
            query = self._query(tuple(map(replace, path)), replace(offset), scenario)
            return replace(offset), self._view.find(query)
        # The index takes the multiple of its smallest step that the element belongs to.
        least = constant(element - self._smallest_step(scenario))
        is_there = build.compare("<", least, index), build.compare("<=", index, constant(element))
        query = self._query((*path, *is_there), offset, scenario)
        beyond = dict.fromkeys(leaves_with(THREAD | BLOCK, [index]), constant(element + 1))
        return offset, self._view.find(query._replace(ends={**query.ends, **beyond}))

    def _query(self, conditions: Path, offset: Term, scenario: Scenario) -> Query:
        sizes = scenario.sizes()
        shown = () if offset.traits & UNKNOWABLE else (offset,)
        return Query(conditions, (), self._view.launch.ends, shown, fixed=sizes)
