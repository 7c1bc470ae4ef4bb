"""Does a reduction in shared memory take in each slot that was filled, and no other?

    sums[t] = v[i];                                  96 threads
    for (s = blockDim.x / 2; s > 0; s /= 2)          48, 24, 12, 6, 3, 1
      if (t < s) sums[t] += sums[t + s];             each step is a *fold*

The block is run with a set of first slots in place of each number. After the fold by 3, slot 2
holds a third of them, and nothing reads it again.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise, product

from cudalint.analysis.program.launch import Launch
from cudalint.analysis.threads.uses import loaded_parts, stored_parts
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.evaluate.values import Region, Value
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import necessary
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.linear import steps
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    BLOCK_INDEX,
    COUNTER,
    PER_THREAD,
    THREAD,
    THREAD_INDEX,
    UNKNOWABLE,
    ZERO,
    Term,
    leaves_with,
    subterms,
)

_LEAST_FOLDS = 2
_MOST_ROUNDS = 1024


class Fold(NamedTuple):
    """`write` combines the thread's slot with that of `read`, which is `distance` bytes further.

    `loads` are all that the step makes of the two slots.
    """

    read: Access
    write: Access
    distance: Term
    loads: list[Access]


class Reduction(NamedTuple):
    """`accesses` are those of the array from the first on, in the program's order."""

    folds: list[Fold]
    accesses: list[Access]

    @property
    def axis(self) -> Term:
        """The index along which the slots follow each other most closely."""
        indices = leaves_with(THREAD, [self.folds[0].write.offset])
        tested = leaves_with(THREAD, self.folds[0].write.at.path[-1:])
        return next((it for it in indices if it in tested), indices[0])


class Misfit(NamedTuple):
    """Slots that were filled and are left out, or else that are taken in and that no thread has."""

    offsets: list[int]
    filled: int
    is_left_out: bool


def reductions(launch: Launch) -> Iterator[Reduction]:
    by_region: dict[Region, list[Access]] = {}
    for access in launch.accesses:
        if access.region.is_shared:
            by_region.setdefault(access.region, []).append(access)
    for accesses in by_region.values():
        folds = list(_folds(accesses))
        # Of several reductions in one array, the first will do.
        first = folds[:1] + [later for _, later in _until_it_starts_again(folds)]
        if len(first) >= _LEAST_FOLDS:
            yield Reduction(first, accesses)


def _until_it_starts_again(folds: list[Fold]) -> Iterator[tuple[Fold, Fold]]:
    for earlier, later in pairwise(folds):
        if later.distance is folds[0].distance and later.write.offset is folds[0].write.offset:
            return
        yield earlier, later


def _folds(accesses: list[Access]) -> Iterator[Fold]:
    reads: list[Access] = []
    for access in accesses:
        if not access.is_write:
            reads.append(access)
            continue
        is_own = access.offset.traits & THREAD and not access.offset.traits & UNKNOWABLE
        if is_own and not access.is_atomic:
            others = [it for it in _taken_in(access, reads) if it.offset is not access.offset]
            if len({it.offset for it in others}) == 1:
                moving, distance = steps(build.subtract(others[-1].offset, access.offset))
                if all(it is ZERO for it in moving.values()) and not distance.traits & PER_THREAD:
                    yield Fold(others[-1], access, distance, _loads_of(others[-1], access, reads))
        reads = []


def _taken_in(write: Access, reads: list[Access]) -> list[Access]:
    """Return the loads that a stored number is made of, or any field of a stored record."""
    numbers = (it for it in stored_parts(write.value) if isinstance(it, Term))
    loads = set(subterms(numbers, into_leaves=True))
    return [it for it in reads if any(part in loads for _, part in loaded_parts(it.loaded))]


def _loads_of(read: Access, write: Access, reads: list[Access]) -> list[Access]:
    guard = [test for test in write.at.path if test.traits & THREAD][-1:]
    slots = (read.offset, write.offset)
    return [it for it in reads if it.offset in slots and all(test in it.at.path for test in guard)]


def fits_plainly(launch: Launch, reduction: Reduction, scenario: Scenario) -> bool:
    """Ex) 128, 64, ... 1 for a block of 256. Distances that don't halve make no reduction."""
    folds = [it for it in reduction.folds if _is_reached(it.write, scenario)]
    distances = sorted({scenario.integer(it.distance) or 0 for it in folds}, reverse=True)
    if len(distances) < _LEAST_FOLDS or distances[-1] <= 0:
        return True
    slot_bytes = folds[0].write.size_bytes
    if any(abs(longer - 2 * shorter) > slot_bytes for longer, shorter in pairwise(distances[:2])):
        return True
    axis = reduction.axis
    origin = scenario.choosing(dict.fromkeys(leaves_with(PER_THREAD, [folds[0].write.offset]), 0))
    first, second = (origin.choosing({axis: it}).integer(folds[0].write.offset) for it in (0, 1))
    threads = scenario.integer(launch.ends[axis])
    if first is None or second is None or threads is None:
        return True
    chain = [threads * (second - first), *distances]
    are_halves = all(longer == 2 * shorter for longer, shorter in pairwise(chain))
    return are_halves and threads.bit_count() == 1


def _is_reached(access: Access, scenario: Scenario) -> bool:
    return all(scenario.value(it) != 0 for it in access.at.path if not it.traits & PER_THREAD)


def _passes(thread: Scenario, access: Access) -> bool:
    return all(thread.value(test) != 0 for test in access.at.path)


class _TooIntricate(Exception):
    """An address is not known, or there are too many rounds."""


def misfit(launch: Launch, reduction: Reduction, scenario: Scenario) -> Misfit | None:
    """Run the first block. A test that is not known passes, which can only fill and read more."""
    try:
        return _Run(launch, reduction, scenario).misfit()
    except _TooIntricate:
        return None


class _Run:
    def __init__(self, launch: Launch, reduction: Reduction, scenario: Scenario) -> None:
        self._launch = launch
        self._reduction = reduction
        outer = [loop.counter for loop in reduction.folds[0].write.at.loops]
        self._outer = outer
        base = scenario.choosing(dict.fromkeys([*BLOCK_INDEX, *outer], 0))
        sizes = [range(base.integer(size) or 0) for size in launch.block]
        self._threads = [
            base.choosing(dict(zip(THREAD_INDEX, it, strict=True))) for it in product(*sizes)
        ]
        self._slot_bytes = reduction.folds[0].write.size_bytes

    def misfit(self) -> Misfit | None:
        folds, accesses = self._reduction
        start, end = accesses.index(folds[0].write), accesses.index(folds[-1].write)
        fills = [it for it in accesses[:start] if it.is_write]
        if not fills:
            return None
        filled = set(self._slots(fills[-1], holds_data=True))
        owned = {slot for it in fills for slot in self._slots(it, is_guarded=False)}
        held: dict[int, frozenset[int]] = {}

        def sources(slot: int) -> frozenset[int]:
            return held.get(slot, frozenset([slot]))

        used: set[int] = set()
        results: list[int] = []
        by_write = {it.write: it for it in folds}
        of_folds = {load for it in folds for load in it.loads}
        for at in range(accesses.index(fills[-1]) + 1, len(accesses)):
            access = accesses[at]
            if fold := by_write.get(access):
                makers = [it for it in self._makers(access) if _passes(it, fold.read)]
                pairs = [(self._at(access, it), self._at(fold.read, it)) for it in makers]
                held |= {own: sources(own) | sources(other) for own, other in pairs}
                results = [own for own, _ in pairs] or results
            elif access.is_write and at < end:
                return None  # Ex) the odd slot is added by a statement of its own
            elif access.is_write:
                break
            elif access not in of_folds:
                used.update(*map(sources, self._slots(access)))
                # Ex) `own += sums[t + 1]`, the last step of each tile, is stored nowhere.
                if access.at.span == folds[-1].read.at.span:
                    used.update(*(sources(self._at(fills[-1], it)) for it in self._makers(access)))
        # Ex) `sums[t] = own = own + sums[t + s]` leaves the result in a variable too.
        used.update(*map(sources, results[:1] if used else results))
        if left_out := sorted(filled - used):
            return Misfit(left_out, len(filled), is_left_out=True)
        unfilled = sorted(used.intersection(set().union(*held.values())) - owned)
        is_sure = unfilled and not self._has_unknown_guard()
        return Misfit(unfilled, len(filled), is_left_out=False) if is_sure else None

    def _has_unknown_guard(self) -> bool:
        """Ex) `if (t + s < *count)` may keep a fold from the slots that no thread fills."""
        paths = [fold.read.at.path for fold in self._reduction.folds]
        own = (it for path in paths for it in path if not all(it in other for other in paths))
        # Ex) `if (best[t + s] > best[t])` compares what has been read already.
        unknown = leaves_with(UNKNOWABLE, own)
        return not all(isinstance(it.source, Region) and it.source.is_shared for it in unknown)

    def _makers(self, access: Access, is_guarded: bool = True) -> Iterator[Scenario]:
        """Yield each thread that makes an access, in each round."""
        inner = [it for it in access.at.loops if it.counter not in self._outer]
        counted = [it for it in inner if it.counter in leaves_with(COUNTER, [access.offset])]
        if len(counted) > 1:
            raise _TooIntricate
        path = necessary(access.at.path) if is_guarded else ()
        for thread in self._threads:
            thread = thread.choosing({it.counter: 0 for it in inner}) if inner else thread
            for round in range(_MOST_ROUNDS + 1 if counted else 1):
                own = thread.choosing({counted[0].counter: round}) if counted else thread
                if round == _MOST_ROUNDS or EFFORT.is_used_up():
                    raise _TooIntricate
                if counted and own.value(counted[0].test) == 0:
                    break
                if all(own.value(test) != 0 for test in path):
                    yield own
                elif any(own.value(it) == 0 for it in path if not it.traits & COUNTER):
                    break

    def _slots(
        self, access: Access, is_guarded: bool = True, holds_data: bool = False
    ) -> Iterator[int]:
        for thread in self._makers(access, is_guarded):
            parts = stored_parts(access.value)
            if not holds_data or not parts or any(self._is_data(it, thread) for it in parts):
                start = self._at(access, thread)
                yield from range(start, start + access.size_bytes, self._slot_bytes)

    def _is_data(self, value: Value, thread: Scenario) -> bool:
        """Ex) `t < 64 ? v[t] : 0` has nothing to lose from 64 on, nor has a loop of no rounds."""
        if not isinstance(value, Term):
            return True
        if thread.value(value) is not None:
            return False
        if value.op == "select" and (test := thread.value(value.args[0])) is not None:
            return self._is_data(value.args[1 if test else 2], thread)
        for loop in self._launch.loops:
            first = next((it.first for it in loop.carried if it.last is value), None)
            if isinstance(first, Term) and thread.choosing({loop.counter: 0}).value(loop.test) == 0:
                return self._is_data(first, thread)
        return value.op != "cast" or self._is_data(value.args[0], thread)

    def _at(self, access: Access, thread: Scenario) -> int:
        if (offset := thread.integer(access.offset)) is None:
            raise _TooIntricate
        return offset
