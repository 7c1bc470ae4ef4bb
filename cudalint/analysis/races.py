"""Two threads of a block that meet at one shared slot with no barrier between them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from cudalint.analysis.launch import Level, View, once_per_view
from cudalint.analysis.timeline import (
    Block,
    Rounds,
    Tick,
    is_block_barrier,
    is_shared,
    sample_block,
)
from cudalint.gpu.limits import WARP_THREADS
from cudalint.symbolic.build import negate, substituter
from cudalint.symbolic.conditions import necessary, regardless_of_data, sufficient
from cudalint.symbolic.effort import EFFORT
from cudalint.symbolic.events import Access, Barrier, Scope
from cudalint.symbolic.terms import (
    COUNTER,
    DATA,
    OPAQUE,
    PER_THREAD,
    THREAD,
    THREAD_INDEX,
    UNKNOWABLE,
    Term,
    constant,
    subterms,
)
from cudalint.symbolic.values import Region
from cudalint.symbolic.witness import Witness

# All inputs get one round size, which keeps any ties between them that we cannot see.
_ROUND_SIZES = (1024, 256, 64, 32, 4, 1)
_EFFORT_PER_PAIR = 40


class Race(NamedTuple):
    """`first` comes first in the program; one of the two writes. The offset is in bytes."""

    first: Access
    first_thread: int
    second: Access
    second_thread: int
    offset: int
    is_next_round: bool
    witness: Witness
    level: Level


@once_per_view
def races(view: View) -> list[Race]:
    trace = view.launch.trace
    if (
        trace is None
        or trace.gap
        or not any(is_shared(each) and each.is_write for each in view.launch.accesses)
    ):
        return []
    # What an asynchronous copy or a named barrier orders is not modelled.
    if any(isinstance(each, Barrier) and each.scope is Scope.UNMODELLED for each in trace.events):
        return []
    sample = sample_block(view, _ROUND_SIZES, last=False)
    if sample is None:
        return []
    finder = _Finder(view, *sample)
    found: dict[Region, Race] = {}
    for interval in _intervals(finder.block):
        for race in finder.races_in(interval, skip=found):
            found.setdefault(race.first.region, race)
    # One missing barrier usually exposes several arrays at once.
    return sorted(found.values(), key=lambda race: -race.level)[:1]


def _intervals(block: Block) -> Iterator[list[Tick]]:
    """Cut the timeline at each barrier that some thread may reach."""
    interval: list[Tick] = []
    for tick in block.ticks():
        event = tick.event
        if event is None or (
            is_block_barrier(event)
            and block.passing(necessary(event.at.path), tick.rounds, if_unknown=True)
        ):
            yield interval
            interval = []
        elif not is_block_barrier(event):
            interval.append(tick)
    yield interval


class _Finder:
    def __init__(self, view: View, block: Block, witness: Witness) -> None:
        self.view = view
        self.block = block
        self.witness = witness
        self._in_round = cache(_in_round)
        self._slots: dict[tuple[Access, object, bool], dict[int, list[int]]] = {}

    def races_in(self, ticks: list[Tick], skip: dict[Region, Race]) -> Iterator[Race]:
        earlier: dict[Region, list[tuple[Tick, Access, int]]] = {}
        warp_barriers = 0
        for tick in ticks:
            access = tick.event
            if not isinstance(access, Access):
                warp_barriers += 1
            elif not access.offset.traits & OPAQUE and access.region not in skip:
                for first_tick, first, barriers_then in earlier.setdefault(access.region, []):
                    in_step = warp_barriers > barriers_then or not self.view.strict
                    if _may_conflict(first, access):
                        if EFFORT.is_used_up():
                            return
                        EFFORT.spent += _EFFORT_PER_PAIR
                        if race := self._race(first_tick, first, tick, access, in_step):
                            yield race
                            return
                earlier[access.region].append((tick, access, warp_barriers))

    def _race(
        self, first_tick: Tick, first: Access, tick: Tick, second: Access, in_step: bool
    ) -> Race | None:
        """`in_step` says that the threads of one warp need no barrier here."""
        # Data may well single out one thread to update a slot.
        is_update = first.offset is second.offset
        ones, others = (
            self._touched(first_tick, first, is_update),
            self._touched(tick, second, is_update),
        )
        if first.offset.traits & DATA:
            ones = dict.fromkeys(others, ones.get(-1, []))
        elif second.offset.traits & DATA:
            others = dict.fromkeys(ones, others.get(-1, []))
        for slot in sorted(ones.keys() & others.keys()):
            if _all_write_alike(first, ones[slot], others[slot]):
                continue
            for apart in (WARP_THREADS,) if in_step else (WARP_THREADS, 1):
                if pair := _pair(ones[slot], others[slot], apart):
                    then = dict(first_tick.rounds)
                    is_next = any(then.get(counter, at) != at for counter, at in tick.rounds)
                    level = Level.CONTRADICTION if apart > 1 else Level.UNBOUNDED
                    return Race(first, pair[0], second, pair[1], slot, is_next, self.witness, level)
        return None

    def _touched(self, tick: Tick, access: Access, always: bool) -> dict[int, list[int]]:
        """Return the threads that touch each offset; -1 stands for one that comes from data."""
        key = (access, tick.rounds, always)
        if key not in self._slots:
            # In a given round, a loop whose length is data may go either way like any test of data.
            in_round = self._in_round(tick.rounds)
            path = [
                in_round(each) if each.traits & DATA and each.traits & COUNTER else each
                for each in access.at.path
            ]
            conditions = (regardless_of_data if always else sufficient)(path)
            threads = self.block.passing(conditions, tick.rounds)
            slots: dict[int, list[int]] = {}
            if access.offset.traits & DATA:
                slots[-1] = threads
            elif threads:
                offsets = self.block.values(access.offset, tick.rounds)
                for thread in threads:
                    if offsets[thread] is not None:
                        slots.setdefault(offsets[thread], []).append(thread)
            self._slots[key] = slots
        return self._slots[key]


def _in_round(rounds: Rounds) -> Callable[[Term], Term]:
    return substituter({counter: constant(at) for counter, at in rounds})


def _may_conflict(first: Access, second: Access) -> bool:
    if not (first.is_write or second.is_write) or (first.is_atomic and second.is_atomic):
        return False
    # An index from data may be any slot, unless each thread adds an offset of its own.
    from_data = [each.offset for each in (first, second) if each.offset.traits & DATA]
    if len(from_data) == 2 or any(each.traits & PER_THREAD for each in from_data):
        return False
    if first.is_write and second.is_write and not (first.is_atomic or second.is_atomic):
        # Two stores race only if their values certainly may differ, and their order matters.
        is_same_value = first.value is second.value or first.at.span == second.at.span
        if is_same_value or first.offset is second.offset:
            return False
    return not any(
        negate(each) in second.at.path
        for each in first.at.path
        if each.traits & DATA and _is_uniform(each)
    )


def _is_uniform(term: Term) -> bool:
    return set(THREAD_INDEX).isdisjoint(subterms([term], into_leaves=True))


def _all_write_alike(first: Access, writers: list[int], others: list[int]) -> bool:
    """Threads that all store one value, or what may be one value, can each read it back."""
    value = first.value
    if not first.is_write or first.is_atomic or not set(others) <= set(writers):
        return False
    return (
        not isinstance(value, Term)
        or not value.traits & THREAD
        or bool(value.traits & (UNKNOWABLE | COUNTER))
    )


def _pair(ones: list[int], others: list[int], apart: int) -> tuple[int, int] | None:
    """Return a thread of each list, in different groups of `apart` threads."""
    for one in ones[:1] + ones[-1:]:
        for other in others:
            if one // apart != other // apart:
                return one, other
    return None
