"""Does a value that one thread has loaded get to global memory?

    if (t < 128) part[t] += part[t + 128];      thread 104 adds `part[232]` to `part[104]`,
    if (t < 64) part[t] += part[t + 64];        thread 40 adds that to `part[40]`, and so on,
    if (t == 0) *out = part[0];                 until thread 0 stores it

The sizes are those of a witness, so each step asks for the one thread that loads one address.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice

from cudalint.analysis.program.launch import events_of
from cudalint.analysis.threads.earlier_writes import History, Store, shared_with_others
from cudalint.analysis.threads.uses import Use
from cudalint.gpu.limits import WARP_THREADS
from cudalint.ir.types import UNSIGNED
from cudalint.symbolic.evaluate.collective_events import Lanes, WarpCall
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.evaluate.values import Space
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, conjuncts, necessary, settled
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    DATA,
    FALSE,
    PER_THREAD,
    THREAD_INDEX,
    TRUE,
    ZERO,
    Term,
    constant,
    subterms,
)

_MAX_USES = 4
_MAX_HOPS = 200
_WHOLE_WARP = {1, 2, 4, 8, 16}  # the distances of a reduction


class Flows:
    def __init__(self, history: History) -> None:
        self._history = history
        self._view = history.view
        self._hops = 0

    def uses(self, read: Access) -> Iterator[Use]:
        """Those in global memory come first. An atomic there is its own use."""
        if read.is_write:
            return iter([Use(read, (), 0, ZERO)])
        order, accesses = self._history.order, self._view.launch.accesses
        later = [it for it in accesses if order[it] > order[read] and not it.escapes]
        # A load counts if the value is in its address, which may then be anywhere.
        users = [it for it in later if it.is_write or (_is_global(it) and it.offset.traits & DATA)]
        users.sort(key=lambda it: not _is_global(it))
        own = self._history.uses.of(read.loaded, users)
        return islice(chain(self._by_the_first_lane(read, users), own), _MAX_USES)

    def _by_the_first_lane(self, read: Access, users: list[Access]) -> Iterator[Use]:
        """Ex) `v += __shfl_down_sync(~0u, v, d)`, for each `d`, brings all values to lane 0."""
        launch, uses, part = self._view.launch, self._history.uses, read.loaded
        has_whole_rows = (
            launch.block[1].value == 1 or (launch.block[0].integer or 1) % WARP_THREADS == 0
        )
        if not isinstance(part, Term) or not has_whole_rows:
            return
        missing, last, matters = set(_WHOLE_WARP), None, FALSE
        for call in events_of(launch.trace, WarpCall):
            is_fold = call.lanes in (Lanes.DOWN, Lanes.ACROSS) and call.width.value == WARP_THREADS
            if not is_fold or not missing or call.value is None or call.result is None:
                continue
            own = uses.needs(call.value, part)
            if own is not FALSE and (last is None or uses.needs(call.value, last) is TRUE):
                matters = build.all_of([*call.at.path, own]) if last is None else matters
                missing, last = missing - {call.operand.integer}, call.result
        thread = THREAD_INDEX[0]
        lane = build.binary("%", UNSIGNED, thread, constant(WARP_THREADS))
        in_lane_0 = build.substituter({thread: build.binary("-", UNSIGNED, thread, lane)})
        for use in () if missing else uses.of(last, users):
            conditions = (*conjuncts(matters), *map(in_lane_0, use.conditions))
            yield Use(use.access, conditions, 0, part)

    def leaves_the_kernel(self, write: Access, scenario: Scenario, is_lenient: bool) -> bool:
        if _is_global(write):
            return True
        history, address = self._history, scenario.integer(write.offset)
        if address is None:
            return False
        plain = history.plain_writes(write.region)
        for access in history.by_region[write.region]:
            if history.order[access] <= history.order[write] or access.escapes:
                continue
            self._hops += 1
            if self._hops > _MAX_HOPS:
                return False
            if access in plain:
                path = necessary(access.at.path)
                store = Store(access.offset, access.size_bytes, path, (), is_behind=False)
                if history.may_write(access, store, address, scenario):
                    return False
            elif not access.is_write and self._is_passed_on(write, access, scenario, is_lenient):
                return True
        return False

    def _is_passed_on(
        self, write: Access, read: Access, scenario: Scenario, is_lenient: bool
    ) -> bool:
        address = scenario.integer(write.offset) or 0
        same = [it.counter for it in write.at.loops if it in read.at.loops]
        fixed = shared_with_others(write.region, scenario, same)
        for use in self.uses(read):
            is_there = build.compare("==", read.offset, constant(address - use.start))
            shown = () if _is_global(use.access) else (use.access.offset,)
            query = self._view.query((is_there,), conditions_of(read, use, is_lenient), shown)
            thread = self._view.example(query.fixing(fixed))
            if thread and self.leaves_the_kernel(use.access, thread, is_lenient):
                return True
        return False


def _is_global(access: Access) -> bool:
    return access.region.space in (Space.DEVICE, Space.MANAGED, Space.UNKNOWN)


def conditions_of(read: Access, use: Use, is_lenient: bool) -> Path:
    """The value itself may be anything. Other data may be just what keeps a thread off the gaps.

    Where all is a gap, it is enough that the data of some thread lets it through.
    """

    def guess(test: Term) -> Term:
        parts = subterms([test], into_leaves=True)
        is_own = any(it.traits & PER_THREAD for it in parts)
        return TRUE if use.part in parts or (is_lenient and is_own) else FALSE

    return settled((*read.at.path, *use.conditions), guess)
