"""Coverage, for loads: is memory used before anything wrote it?

    if (i < n) part[t] = v[i];
    __syncthreads();
    if (t < 128) out[blockIdx.x * 128 + t] = part[t] + part[t + 128];

`part[t + 128]` has a value if thread `t + 128` passes the guard, and the solver finds n = 1,000
with thread 104 of block 3, where it does not. That is confirmed against every store that may come
before. Then the value must matter: it is followed, through shared and local memory if need be, to
a store in global memory.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from cudalint.analysis import callers, extents
from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import inputs_of
from cudalint.analysis.program.new_memory import is_looked_at, unwritten_regions
from cudalint.analysis.program.view import View, question
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.threads.earlier_writes import History, Store
from cudalint.analysis.threads.flows import Flows, conditions_of
from cudalint.analysis.threads.footprints import Footprints
from cudalint.analysis.threads.uses import Use
from cudalint.analysis.verdicts import Verdict
from cudalint.ir.types import LONG, FloatType, IntType
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.evaluate.values import Region, Space
from cudalint.symbolic.solve.query import OUT_OF_BUDGET, Impossible, Method, Query
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, conjuncts, necessary
from cudalint.symbolic.terms.divisibility import is_multiple
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.linear import steps
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    BLOCK,
    BLOCK_INDEX,
    COUNTER,
    DATA,
    FALSE,
    INPUT,
    PER_THREAD,
    THREAD,
    UNKNOWABLE,
    ZERO,
    Term,
    constant,
    leaf,
    leaves_with,
)

_MANY_LOADS = 4
_MAX_OBJECTIONS = 6


class UnwrittenRead(NamedTuple):
    """`update` is the first that adds to memory of which no part was written."""

    read: Access
    use: Use
    verdict: Verdict
    is_partly_written: bool
    update: Access | None
    is_only_raised: bool


@question("coverage")
def unwritten_reads(view: View) -> list[UnwrittenRead]:
    """Return the first of the loudest for each region."""
    history, regions = History(view), [*unwritten_regions(view.launch)]
    regions.sort(key=lambda it: len(history.by_region[it]))  # so that the budget goes furthest
    return [found for region in regions if (found := _Search(history, region).loudest())]


class _Search:
    def __init__(self, history: History, region: Region) -> None:
        self._history = history
        self._view = history.view
        self._region = region
        self._accesses = history.by_region[region]
        self._is_own = region.is_shared or region.space is Space.LOCAL
        self._is_filled: dict[object, bool] = {}
        self._flows = Flows(history)
        self._footprints = Footprints(history)
        self._objections = 0

    def loudest(self) -> UnwrittenRead | None:
        history, found = self._history, None
        # Ex) `__cvta_generic_to_shared(tile)` takes a pointer to const, and assembly stores there.
        if any(it.escapes for it in self._accesses):
            return None
        # Ex) `slots[atomicAdd(&count, 1)] = x` may be anywhere, which the bounds have told of.
        if any(it.offset.traits & UNKNOWABLE for it in history.plain_writes(self._region)):
            return None
        is_a_flag = self._is_only_raised()
        for read in self._reads():
            if EFFORT.is_used_up():
                self._view.give_up(OUT_OF_BUDGET)
                break
            if self._objections > _MAX_OBJECTIONS:  # the user has been told of them
                break
            stores = [] if is_a_flag else history.before(read)
            if stores and not self._may_have_gaps(read):
                continue
            for use, suspicion in self._suspicions(read, stores):
                if verdict := grade(self._view, suspicion, found and found.verdict):
                    update = None if stores else self._first_update(use.access)
                    verdict = verdict if stores else verdict._replace(sizes=(), trigger=None)
                    found = UnwrittenRead(read, use, verdict, bool(stores), update, is_a_flag)
                    if verdict.is_loud:
                        return found
        return found

    def _is_only_raised(self) -> bool:
        """Ex) `if (v[i] == wanted) found = true;` is pointless if the data always has one."""
        writes = [it for it in self._accesses if it.is_write]
        values = {it.value if isinstance(it.value, Term) else None for it in writes}
        if not self._region.is_shared or not isinstance(self._region.type, IntType):
            return False
        return (
            len(values) == 1
            and all(it is not None and it.value for it in values)
            and all(any(test.traits & DATA for test in it.at.path) for it in writes)
        )

    def _may_have_gaps(self, read: Access) -> bool:
        """Ex) `void run(dim3 block)`: the caller passes as many rows as the kernel's tile needs."""
        has_free_rows = self._region.is_shared and inputs_of(self._view.launch.block[1:])
        return self._is_own and not has_free_rows and not read.offset.traits & UNKNOWABLE

    def _is_all_a_gap(self, stores: Sequence[Store]) -> bool:
        """Ex) `if (blockIdx.x > 0) start = ...` leaves the whole of block 0 without a value."""
        is_one_number = self._region.is_shared and isinstance(
            self._region.type, IntType | FloatType
        )
        return not stores or (is_one_number and not any(it.loops for it in stores))

    def _reads(self) -> Iterator[Access]:
        """Leave out those that follow the thread's own store to that address, or to all."""
        plain, size = set(self._history.plain_writes(self._region)), self._region.type.size_bytes
        written: dict[Term | None, list[Access]] = {}
        for access in self._accesses:
            if access in plain:
                is_whole = access.size_bytes == size and self._region.variable
                written.setdefault(None if is_whole else access.offset, []).append(access)
            elif not access.is_write or (access.combines and not self._is_own):
                own = [*written.get(None, ()), *written.get(access.offset, ())]
                if not any(set(it.at.path) <= set(access.at.path) for it in own):
                    yield access

    def _first_update(self, last: Access) -> Access | None:
        writes = (it for it in self._accesses if it.is_write)
        first = next(writes, None)
        is_update = first and first not in self._history.plain_writes(self._region)
        order = self._history.order
        return first if first and is_update and order[first] <= order[last] else None

    def _suspicions(self, read: Access, stores: list[Store]) -> Iterator[tuple[Use, Suspicion]]:
        view, launch = self._view, self._view.launch
        if stores and self._is_surely_written(read, stores):
            return
        is_lenient = self._is_all_a_gap(stores)
        for use in self._flows.uses(read):
            path = conditions_of(read, use, is_lenient)
            if not self._is_own and not self._may_be_seen(use.access):
                continue
            if FALSE in path or (not stores and any(map(_is_a_switch, path))):
                continue
            address = build.add(read.offset, constant(use.start))
            written = self._history.is_written(read, address, stores, path)
            written = build.any_of([written, self._footprints.is_written(read, address, stores)])
            shown = [it for it in (address, use.access.offset) if not it.traits & UNKNOWABLE]
            query = view.query(
                conjuncts(build.negate(written)), (*path, *self._inside(read)), shown
            )
            query = query._replace(objection=partial(self._objection, read, use, stores))
            tests = [it for it in path if it.traits & PER_THREAD]
            if not stores:
                yield use, Suspicion(query, signs=Sign.BY_CHANCE, enablers=tests)
                continue
            # Ex) `if (t < rows) tile[t] = ...` and then `tile[k]` for `k < columns`.
            own = [it for store in stores for it in (store.offset, *store.path)]
            room = [*own, *(launch.block if self._region.is_shared else ())]
            need = [address, *(it for it in tests if _limits(it, address))]
            if not inputs_of(own) or inputs_of(need) <= inputs_of(room):
                signs = Sign.BY_CHANCE | (Sign.MEANT if inputs_of(room) else Sign.NONE)
                if _strides_over_an_input(read) and not any(it.loops for it in stores):
                    signs |= Sign.MEANT
                elif self._may_always_be_full(read, stores):
                    signs |= Sign.ASSUMED
                if self._sums_stale_slots(read, stores):
                    signs |= Sign.NOT_DEGENERATE
                yield use, Suspicion(query, need, room, signs, tests, _in_chunks(read, own))

    def _sums_stale_slots(self, read: Access, stores: Sequence[Store]) -> bool:
        """Ex) `if (first + t < n) tile[t] = ...` in each round, and then a sum of the whole tile.

        What a short last round leaves unwritten in the first, it leaves stale in any other. That
        spoils the sum, unless the other factor's tile is filled with zeros.
        """
        rounds = {loop.counter for loop in read.at.loops}
        is_ragged = all(rounds & {*leaves_with(COUNTER, _own_tests(it, read))} for it in stores)
        summed = leaves_with(DATA, [it for loop in read.at.loops for it in loop.sums])
        values = (
            it.value for it in self._view.launch.accesses if it.is_write and it.region.is_shared
        )
        are_loads = all(isinstance(it, Term) and it.op not in ("const", "select") for it in values)
        return is_ragged and read.loaded in summed and are_loads

    def _may_be_seen(self, use: Access) -> bool:
        """A value that is staged in shared or local memory may go on to any result."""
        launch = self._view.launch
        is_staged = use.region.is_shared or use.region.space is Space.LOCAL
        results = [it for it in launch.global_accesses if it.is_write] if is_staged else [use]
        return any(is_looked_at(launch, it) for it in dict.fromkeys(it.region for it in results))

    def _may_always_be_full(self, read: Access, stores: Sequence[Store]) -> bool:
        """Ex) `k` may always be 32 in `for (j = 0; j < k; ++j) best[j] = ...`.

        A test that moves on with the blocks or the rounds expects a ragged end instead.
        """
        moving = {*BLOCK_INDEX, *(loop.counter for loop in read.at.loops)}
        terms = [
            it for store in stores for it in (store.offset, *store.path) if it not in read.at.path
        ]
        open_terms = [it for it in terms if inputs_of([it]) - inputs_of(self._view.launch.block)]
        return bool(open_terms) and moving.isdisjoint(leaves_with(PER_THREAD, open_terms))

    def _is_surely_written(self, read: Access, stores: list[Store]) -> bool:
        """Most loads are seen to have a value without the sizes, and many all at once."""
        view, size = self._view, self._region.size
        if self._footprints.are_filled(read, stores):
            return True
        path = necessary(read.at.path)
        uniform = tuple(it for it in path if not it.traits & THREAD)
        if size and size.integer and len(self._accesses) - len(stores) > _MANY_LOADS:
            common = tuple(it for it in uniform if any(it in each.path for each in stores))
            key = (tuple(stores), common, read.at.loops)
            if key not in self._is_filled:
                self._is_filled[key] = self._are_all_written(read, stores, common, size.integer)
            if self._is_filled[key]:
                return True
        last = constant(read.size_bytes - min(read.size_bytes, stores[0].size_bytes))
        addresses = dict.fromkeys([read.offset, build.add(read.offset, last)])
        written = build.all_of(self._history.is_written(read, it, stores, path) for it in addresses)
        path += self._inside(read)
        plain = tuple(it for it in path if not it.traits & (INPUT | BLOCK))
        missing = conjuncts(build.negate(written))
        queries = [Query(missing, plain, view.launch.ends), view.query(missing, path)]
        # A block that is up to the caller is one that works.
        blocks = callers.usual_blocks(view.launch, inputs_of(view.launch.block))
        queries[:0] = [queries[0].fixing(it) for it in blocks if it and not view.options.strict]
        return any(
            isinstance(view.find(it._replace(methods=Method.PROOF | Method.PROBES)), Impossible)
            for it in queries
        )

    def _are_all_written(self, read: Access, stores: list[Store], path: Path, size: int) -> bool:
        unit = min(each.size_bytes for each in stores)
        element = leaf(THREAD, LONG, "an element")
        is_inside = (
            build.compare("<=", ZERO, element),
            build.compare("<", element, constant(size // unit)),
        )
        address = build.multiply(element, constant(unit))
        written = self._history.is_written(read, address, stores, (*path, *is_inside))
        ends = {**self._view.launch.ends, element: constant(size // unit)}
        query = Query(conjuncts(build.negate(written)), path, ends, methods=Method.PROBES)
        return not inputs_of([written]) and self._view.rules_out(query)

    def _inside(self, read: Access) -> Path:
        """What lies outside is a fault of the bounds."""
        extent = extents.in_memory(self._view.launch, read)
        if extent is None or (read.offset.traits | extent.size.traits) & UNKNOWABLE:
            return ()
        ends = build.compare("<=", ZERO, read.offset), build.compare("<", read.offset, extent.size)
        return conjuncts(build.all_of(ends))

    def _objection(
        self, read: Access, use: Use, stores: Sequence[Store], scenario: Scenario
    ) -> str | None:
        self._objections += 1
        name = self._view.launch.name_of(self._region)
        address = (scenario.integer(read.offset) or 0) + use.start
        if any(self._history.may_write(read, it, address, scenario) for it in stores):
            return f"the stores to `{name}` are too irregular to tell what they leave out"
        if not self._flows.leaves_the_kernel(use.access, scenario, self._is_all_a_gap(stores)):
            return f"a part of `{name}` that nothing wrote is loaded, and may not matter"
        return None


def _own_tests(store: Store, read: Access) -> list[Term]:
    return [it for it in store.path if it not in read.at.path]


def _limits(test: Term, address: Term) -> bool:
    """Ex) `first + t < n` does not limit `tile[t]`: with enough data, all pass."""
    tested, own = ({*leaves_with(PER_THREAD, [it])} for it in (test, address))
    return bool(tested & own) and all(it.traits & THREAD for it in tested - own)


def _strides_over_an_input(read: Access) -> bool:
    """Ex) `for (b = threadIdx.x; b < bins; b += blockDim.x)` means more bins than threads."""
    counters = leaves_with(COUNTER, [read.offset]) if read.offset.traits & THREAD else []
    return any(it.source.test.traits & THREAD and inputs_of([it.source.test]) for it in counters)


def _is_a_switch(test: Term) -> bool:
    """Ex) `if (accumulate) out[i] += x;` may be set only by a caller whose `out` has values."""
    return not test.traits & PER_THREAD and test.op not in ("<", "<=")


def _in_chunks(read: Access, of_stores: list[Term]) -> Path:
    """Ex) `for (k = 0; k < rows; k += 32)`, which reads 32 slots that were filled before it.

    It tests only the first of each chunk, and so takes `rows % 32` for 0.
    """
    found = []
    for loop in read.at.loops:
        is_filled_in_it = loop.counter in leaves_with(PER_THREAD, of_stores)
        for test in () if is_filled_in_it else conjuncts(loop.test):
            parts = steps(test.args[0])[0].items() if test.op == "<" else ()
            chunks = [step for part, step in parts if build.without_casts(part) is loop.counter]
            for chunk in (it for it in chunks if (it.integer or 0) > 1):
                sizes = leaves_with(INPUT, [test.args[1]])
                found += [is_multiple(it, chunk) for it in sizes if it in inputs_of(of_stores)]
    return tuple(found)
