"""The stores that may have given a value to what a load reads.

    if (t < 128) tile[t] = 0;        may come before the load
    tile[t] += 1;                    an update, which gives no value where there was none
    __syncthreads();
    out[t] = tile[255 - t];          the load
    __syncthreads();
    tile[t] = 0;                     comes too late

A test that is the same for all threads is taken to let a store through, as is a test of data.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from cudalint.analysis.program.new_memory import has_unmodelled_barriers
from cudalint.analysis.program.view import View
from cudalint.analysis.threads.collisions import covering
from cudalint.analysis.threads.uses import Uses
from cudalint.analysis.threads.writers import Writer
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Access, Barrier, Summary, VariableUse
from cudalint.symbolic.evaluate.values import Region, Space
from cudalint.symbolic.solve.query import Query
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, join_paths, necessary
from cudalint.symbolic.terms.intervals import Bounds
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    BLOCK_INDEX,
    ONE,
    PER_THREAD,
    THREAD,
    THREAD_INDEX,
    TRUE,
    UNKNOWABLE,
    ZERO,
    Term,
    constant,
    leaves,
)


class Store(NamedTuple):
    """Stores to one offset. One that `is_behind` the load comes before it only in a later round."""

    offset: Term
    size_bytes: int
    path: Path
    loops: tuple[Summary, ...]
    is_behind: bool


class History:
    """The accesses of a launch in the program's order, with those of its unset variables."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.uses = Uses(view.launch)
        self.by_region: dict[Region, list[Access]] = {}
        self.order: dict[Access, int] = {}
        self._phases: dict[Access, int] = {}
        phase = 0
        for event in view.launch.trace.events if view.launch.trace else ():
            if isinstance(event, Barrier):
                phase += not any(test.traits & THREAD for test in event.at.path)
            elif isinstance(event, Access | VariableUse):
                access = event.access if isinstance(event, VariableUse) else event
                access.at = event.at
                self.by_region.setdefault(access.region, []).append(access)
                self.order[access], self._phases[access] = len(self.order), phase
        self._plain: dict[Region, list[Access]] = {}
        self._tests: dict[Path, Path] = {}

    def plain_writes(self, region: Region) -> list[Access]:
        """Return the stores that are no updates."""
        if region not in self._plain:
            plain = self._plain[region] = []
            reads: dict[Term, Access] = {}
            for access in self.by_region[region]:
                if not access.is_write:
                    reads[access.offset] = access
                elif not self._is_update(access, reads.get(access.offset)):
                    plain.append(access)
        return self._plain[region]

    def _is_update(self, write: Access, read: Access | None) -> bool:
        """Ex) not the last store of `if (c) { a[0] = x; a[0] += y; } else a[0] = x;`"""
        if write.combines or read is None:
            return bool(write.combines)
        is_on_its_way = not any(build.negate(it) in write.at.path for it in read.at.path)
        return is_on_its_way and self.uses.is_update(write, read)

    def before(self, read: Access) -> list[Store]:
        found: dict[object, Store] = {}
        for write in self.plain_writes(read.region):
            is_behind = self.order[write] > self.order[read] and not self._may_overtake(write, read)
            if is_behind and not _carrying(write.at.loops, read):
                continue
            path = self._tests_of_threads(write.at.path)
            key = (write.offset, write.size_bytes, write.at.loops, is_behind)
            if key not in found:
                found[key] = Store(write.offset, write.size_bytes, path, write.at.loops, is_behind)
            elif found[key].path != path:
                found[key] = found[key]._replace(path=join_paths(found[key].path, path)[0])
        return list(found.values())

    def _tests_of_threads(self, path: Path) -> Path:
        if path not in self._tests:
            passed = necessary(map(self._with_assertions_met, path))
            self._tests[path] = tuple(it for it in passed if it.traits & PER_THREAD)
        return self._tests[path]

    @cached_property
    def _with_assertions_met(self) -> Callable[[Term], Term]:
        """Ex) a writer that fails the check of a span's bounds ends the kernel, readers and all."""
        trace = self.view.launch.trace
        return trace.with_assertions_met() if trace else lambda test: test

    def _may_overtake(self, write: Access, read: Access) -> bool:
        """Ex) another thread's store, further down but with no barrier between, is a race."""
        region = read.region
        if region.space is Space.LOCAL:
            return False
        is_own = write.offset is read.offset and set(read.at.path) <= set(write.at.path)
        is_own &= bool(read.offset.traits & THREAD)
        is_in_one_phase = not region.is_shared or self._phases[write] == self._phases[read]
        return self._is_out_of_step or (is_in_one_phase and not is_own)

    @cached_property
    def _is_out_of_step(self) -> bool:
        return has_unmodelled_barriers(self.view.launch.trace)

    def bounds(self, path: Path) -> Bounds:
        view = self.view
        bounds = Bounds(view.base, {})
        for position, end in view.launch.ends.items():
            bounds.known[position] = 0, max(bounds.most(end) - 1, 0)
        bounds.assume(path)
        return bounds

    def is_written(self, read: Access, address: Term, stores: Sequence[Store], path: Path) -> Term:
        """Return a condition on the loading thread, under which the address has a value."""
        bounds, ways = self.bounds(path), []
        for store in stores:
            for free, given, condition in self._rounds(read, store):
                tests = tuple(
                    it
                    for it in store.path
                    if it not in path or not {*free, *given}.isdisjoint(leaves(it))
                )
                writer = Writer(self.view, bounds, free, given)
                way = writer.writes(address, store.offset, store.size_bytes, tests)
                ways.append(build.all_of([condition, way]))
                if ways[-1] is TRUE:
                    return TRUE
        return build.any_of(ways)

    def _rounds(
        self, read: Access, store: Store
    ) -> Iterator[tuple[list[Term], dict[Term, Term], Term]]:
        """Yield the rounds to try of the loops around both: this one, the first, the one before."""
        ends = self.view.launch.ends
        threads = () if read.region.space is Space.LOCAL else THREAD_INDEX
        free = [it for it in threads if ends[it].value != 1]
        free += [it.counter for it in store.loops if it not in read.at.loops]
        flat = {it: ZERO for it in threads if ends[it].value == 1}
        if not store.is_behind:
            yield free, flat, TRUE
        counters = [it.counter for it in _carrying(store.loops, read)]
        if counters and not store.is_behind:
            yield free, flat | dict.fromkeys(counters, ZERO), TRUE
        for at, counter in enumerate(counters):
            is_later = build.compare("<", ZERO, counter)
            inner = free + counters[at + 1 :]
            if store.is_behind:
                yield inner, flat | {counter: ZERO}, is_later
            if counter in leaves(store.offset):
                yield inner, flat | {counter: build.subtract(counter, ONE)}, is_later

    def may_write(self, read: Access, store: Store, address: int, scenario: Scenario) -> bool:
        """Ask of all threads and rounds, for the sizes and the loading thread of a witness."""
        if store.offset.traits & UNKNOWABLE:
            return True
        conditions = [*covering(store.offset, constant(store.size_bytes), address)]
        carrying = _carrying(store.loops, read)
        if store.is_behind:
            conditions.append(
                build.any_of(
                    build.compare("<", it.counter, constant(scenario.chosen.get(it.counter, 0)))
                    for it in carrying
                )
            )
        same = [it.counter for it in store.loops if it in read.at.loops and it not in carrying]
        fixed = shared_with_others(read.region, scenario, same)
        query = Query(tuple(conditions), store.path, self.view.launch.ends, fixed=fixed)
        return not self.view.rules_out(query)


def shared_with_others(region: Region, scenario: Scenario, same: list[Term]) -> dict[Term, int]:
    """Return the sizes, and the positions that all have in common who see that very memory."""
    same = [*same, *BLOCK_INDEX, *(THREAD_INDEX if region.space is Space.LOCAL else ())]
    sizes = scenario.sizes()
    return sizes | {it: scenario.chosen.get(it, 0) for it in same}


def _carrying(loops: Sequence[Summary], read: Access) -> list[Summary]:
    """Return the loops around the load too, of which one round leaves the memory to the next."""
    region = read.region
    is_new_each_round = region.space is Space.LOCAL
    return [
        loop
        for loop in loops
        if loop in read.at.loops and not (is_new_each_round and loop.counter.serial < region.serial)
    ]
