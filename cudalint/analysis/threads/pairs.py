"""Which two accesses to one region might be made by two threads with nothing to order them?

    tile[t] = in[t];            A
    __syncthreads();
    out[t] = tile[255 - t];     B
    tile[t] = 0;                C

A is paired with itself, and B with C. C with itself is ruled out at once, as each thread has a slot
of its own. Whether the two of a pair really meet is the conflict question's to ask.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from functools import cache, cached_property
from itertools import pairwise

from cudalint.analysis.program.launch import Launch, events_of
from cudalint.analysis.program.view import View
from cudalint.analysis.threads import collisions
from cudalint.analysis.threads.crowding import picked_twice
from cudalint.analysis.threads.grid_order import GridOrder
from cudalint.analysis.threads.harm import is_harmless_in_grid
from cudalint.analysis.threads.phases import Phases
from cudalint.analysis.threads.reordering import may_be_reordered
from cudalint.analysis.threads.two_threads import Twin
from cudalint.analysis.threads.uniformity import is_uniform
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.async_copies import Copy
from cudalint.symbolic.evaluate.collective_events import Lanes, WarpCall
from cudalint.symbolic.evaluate.events import Access, Barrier, LoopExit, Scope, Summary
from cudalint.symbolic.solve.query import (
    Impossible,
    Method,
    Query,
    Unknown,
)
from cudalint.symbolic.terms.build import substituter
from cudalint.symbolic.terms.conditions import (
    Path,
    goes_either_way,
)
from cudalint.symbolic.terms.linear import Factors, products
from cudalint.symbolic.terms.term import (
    COUNTER,
    DATA,
    OPAQUE,
    PER_THREAD,
    UNKNOWABLE,
    Term,
    leaf,
    leaves,
    leaves_with,
)


class Pair(NamedTuple):
    first: Access
    second: Access
    twin: Twin
    unordered: Path  # the conditions that nothing orders the two
    is_next_round: bool = False
    is_in_one_warp: bool = False
    is_in_flight: bool = False  # the first is a copy that not even its own thread has waited for
    picked: Path | None = None  # the conditions that their data lead both to one element


def contested(launch: Launch, accesses: list[Access]) -> list[Access]:
    """Return the accesses to the regions that the kernel writes."""
    if launch.trace is None or launch.trace.gap:
        return []
    written = {each.region for each in accesses if each.is_write and not each.escapes}
    return [
        access
        for access, following in pairwise([*accesses, None])
        if access and access.region in written and not access.escapes
        if not _starts_a_swap(access, following)
    ]


def _starts_a_swap(read: Access, following: Access | None) -> bool:
    """Ex) `old = *p; do { old = atomicCAS(p, old, x); } ...` doesn't mind a stale first guess."""
    if read.is_write or following is None or following.accumulates:
        return False
    return following.is_atomic and (following.region, following.offset) == (
        read.region,
        read.offset,
    )


class Pairs:
    def __init__(self, view: View) -> None:
        self._view = view
        self._twin = cache(lambda any_block, counters: Twin(view, any_block, counters))
        self._lattice = cache(collisions.Lattice.of)
        self._pins = cache(_pins)
        self._place = cache(_place)
        self._own: dict[Hashable, bool] = {}
        self._asked: set[Hashable] = set()
        self.never_meet: set[tuple[Access, Access, Twin]] = set()  # as the solver finds out

    def in_a_block(self, accesses: list[Access], in_one_warp: bool) -> Iterator[Pair]:
        counted = set(accesses)
        barriers = events_of(self._view.launch.trace, Barrier)
        counted_barriers = {it for it in barriers if in_one_warp or it.scope is not Scope.WARP}
        trace = self._view.launch.trace
        events = [
            it for it in (trace.events if trace else ()) if it in counted or it in counted_barriers
        ]
        phases = Phases(events)
        for earlier, second in phases.pairs():
            first, loop = earlier.access, earlier.loop
            key = (*_identity(first), *_identity(second), *earlier[1:], in_one_warp)
            if not _may_conflict(first, second) or key in self._asked:
                continue
            self._asked.add(key)
            inner = first.at.loops[first.at.loops.index(loop) :] if loop else ()
            twin = self._twin(False, tuple(each.counter for each in inner))
            if in_one_warp and not self._is_asked_of_lanes(first, second, twin):
                continue
            if not self._keeps_apart(first, second, twin):
                unordered = phases.no_barrier(earlier, second, twin, self._by_data)
                picked = picked_twice(self._view, twin, first) if first is second else None
                yield Pair(
                    first, second, twin, unordered, loop is not None, in_one_warp, picked=picked
                )

    def likeness(self, pair: Pair) -> Hashable | None:
        """Return what two pairs share if one proof keeps both apart, though their places differ.

        Ex) `v[3 * n + i]` lies to `v[5 * n + i]` as `v[4 * n + i]` does to `v[6 * n + i]`.
        """
        first, second = pair[:2]
        one, other = self._place(first), self._place(second)
        if one is None or other is None or first.offset is second.offset:
            return None
        distance = (
            (it, one.shift.get(it, 0) - other.shift.get(it, 0)) for it in one.shift | other.shift
        )
        return one.rest, other.rest, frozenset(distance), pair[2:]

    def _by_data(self, test: Term, loop: Summary | None) -> Term | None:
        if loop and not self._deciding_on_exits(loop).isdisjoint(leaves(test)):
            return None
        test = self._with_votes_as_data(test) if test.traits & OPAQUE else test
        return test if goes_either_way(test) and is_uniform(self._view.launch, test) else None

    def _deciding_on_exits(self, loop: Summary) -> set[Term]:
        """Ex) `if (done) break;` skips the round's last barrier, but the next round too."""
        exits = events_of(self._view.launch.trace, LoopExit)
        tests = [test for it in exits if loop in it.at.loops[-it.count :] for test in it.at.path]
        return set(leaves_with(UNKNOWABLE, tests))

    @cached_property
    def _with_votes_as_data(self) -> Callable[[Term], Term]:
        """A vote that decides on a barrier is one for the block, or else the barrier diverges.

        Ex) `if (__all_sync(~0u, isinf(mask[lane]))) continue;`
        """
        calls = events_of(self._view.launch.trace, WarpCall)
        votes = [it for it in calls if it.lanes is Lanes.VOTE and it.value]
        results = [it.result for it in votes if it.value and goes_either_way(it.value)]
        return substituter({it: leaf(DATA, it.type, it.name) for it in results if it})

    def with_copies(self, accesses: list[Access]) -> Iterator[Pair]:
        """Yield each asynchronous copy with the loads that it may not have ended before."""
        trace = self._view.launch.trace
        if trace is None or not any(isinstance(it, Copy) for it in accesses):
            return
        from cudalint.analysis.threads.in_flight import Flights

        flights = Flights(trace.events)
        for flight in flights:
            copy, load = flight.copy, flight.load
            twin = self._twin(False, flight.own_counters)
            one, other = self._lattice(copy.offset), self._lattice(load.offset)
            if collisions.may_overlap(one, copy.size_bytes, other, load.size_bytes):
                is_own = not flight.is_awaited
                yield Pair(copy, load, twin, flight.rounds(twin), is_in_flight=is_own)
        if not flights.is_exact:
            self._view.give_up(Unknown("which asynchronous copies a wait covers is not known"))

    def _is_asked_of_lanes(self, first: Access, second: Access, twin: Twin) -> bool:
        if (first, second, twin) in self.never_meet or self._keeps_apart(first, second, twin):
            return False
        return self._view.options.strict or may_be_reordered(self._view.launch, first, second)

    def in_the_grid(self, accesses: list[Access]) -> Iterator[Pair]:
        trace = self._view.launch.trace
        order = GridOrder(trace.events if trace else [])
        # A load of what the thread itself stores conflicts only where that store does.
        stores = {
            (each.region, each.offset) for each in accesses if each.is_write and not each.is_atomic
        }
        kept = [it for it in accesses if it.is_write or (it.region, it.offset) not in stores]
        distinct = {_identity(each): each for each in reversed(kept)}
        by_region: dict[object, list[Access]] = {}
        for access in sorted(distinct.values(), key=order.position.__getitem__):
            by_region.setdefault(access.region, []).append(access)
        twin = self._twin(True, tuple(loop.counter for loop in self._view.launch.loops))
        for group in by_region.values():
            for first, second in self._not_kept_apart(group, twin):
                if is_harmless_in_grid(self._view.launch, first, second):
                    continue
                picked = picked_twice(self._view, twin, first) if first is second else None
                pair = Pair(first, second, twin, order.unordered(twin, first, second))
                yield pair._replace(picked=picked)
                if first is not second and self._is_asked_of_lanes(first, second, twin):
                    yield pair._replace(is_in_one_warp=True)

    def _not_kept_apart(self, group: list[Access], twin: Twin) -> Iterator[tuple[Access, Access]]:
        """Yield each access with itself first, and then with those that follow it."""

        def may_meet(first: Access, second: Access) -> bool:
            return _may_conflict(first, second) and not self._keeps_apart(first, second, twin)

        yield from ((it, it) for it in group if may_meet(it, it))
        # Ex) of a thousand `v[i] += x`, the first shows that none meets a later one.
        lonely: set[Hashable] = set()
        for at, first in enumerate(group):
            kind = first.offset, first.size_bytes, first.is_write, first.is_atomic
            if (place := (kind, *self._pins(first))) not in lonely:
                lonely.add(place)
                for second in (it for it in group[at + 1 :] if may_meet(first, it)):
                    lonely.discard(place)
                    yield first, second

    def _keeps_apart(self, first: Access, second: Access, twin: Twin) -> bool:
        """Most pairs are two fields of a record, or a thread's own element by its guards alone."""
        if first.offset is not second.offset:
            one, other = self._lattice(first.offset), self._lattice(second.offset)
            return not collisions.may_overlap(one, first.size_bytes, other, second.size_bytes)
        pins = [it for it in self._pins(first) if it in second.at.path]
        key = (first.offset, first.size_bytes, second.size_bytes, twin, *pins)
        if key not in self._own and not first.offset.traits & UNKNOWABLE:
            given = (*pins, *map(twin, pins), twin.is_another())
            query = Query(collisions.same_address(twin, first, second, ()), given, twin.ends)
            answer = self._view.find(query._replace(methods=Method.PROOF))
            self._own[key] = isinstance(answer, Impossible)
        return self._own.get(key, False)


class _Place(NamedTuple):
    """`shift` is the part of an offset that all threads share, multiplied out."""

    shift: dict[Factors, int]
    rest: Hashable


def _place(access: Access) -> _Place | None:
    if any(it.traits & UNKNOWABLE for it in (access.offset, *access.at.path)):
        return None
    parts = products(access.offset).items()
    own = frozenset(it for it in parts if any(factor.traits & PER_THREAD for factor in it[0]))
    shift = {factors: count for factors, count in parts if (factors, count) not in own}
    return _Place(shift, (access.region, own, access.size_bytes, access.at.path))


def _pins(access: Access) -> list[Term]:
    """Return the tests on the way to an access that may keep it to a thread's own element."""
    own = set(leaves_with(PER_THREAD, [access.offset]))
    return [
        test
        for test in access.at.path
        if test.traits & PER_THREAD and not test.traits & UNKNOWABLE
        if (test.op == "==" and not test.traits & COUNTER)
        or (test.op in ("<", "<=") and own.issuperset(leaves_with(PER_THREAD, [test])))
    ]


def _identity(access: Access) -> tuple[Hashable, ...]:
    value = access.value if isinstance(access.value, Term) else None
    return (
        access.region,
        access.offset,
        access.size_bytes,
        access.at.path,
        access.is_write,
        access.is_atomic,
        value,
    )


def _may_conflict(first: Access, second: Access) -> bool:
    return (first.is_write or second.is_write) and not (first.is_atomic and second.is_atomic)
