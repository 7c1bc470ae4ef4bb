"""Bounds: can an access fall outside its extent?

    out[blockIdx.x * 256 + threadIdx.x] = 0;    under    <<<(n + 255) / 256, 256>>>

Every access is asked, against the surest extent that it has. Here that is the n which the grid
was cut from, and the solver finds n = 1,000 with thread 232 of block 3.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from cudalint.analysis import conventions, extents, implied_extents
from cudalint.analysis.extents import Extent, Source
from cudalint.analysis.grading import grade
from cudalint.analysis.lookups import is_held_inside, unconfined
from cudalint.analysis.program.launch import Launch, inputs_of
from cudalint.analysis.program.view import View, question
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.threads.guards import Guard, division_in, joins_axes
from cudalint.analysis.threads.relayed import guard_in_data, padded_mask
from cudalint.analysis.tiles import (
    has_a_halo,
    has_padded_rows,
    in_whole_groups,
    in_whole_panels,
    is_padded_on_the_host,
    works_on_whole_tiles,
)
from cudalint.analysis.verdicts import Verdict
from cudalint.ir.types import FLOAT, LONG
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.collective_events import StorageAccess
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.evaluate.values import Region, Space
from cudalint.symbolic.solve.query import Method, Query, Unknown, depends_on
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import (
    Path,
    given_enough_data,
    given_suitable_data,
    necessary,
    settled,
)
from cudalint.symbolic.terms.intervals import Bounds
from cudalint.symbolic.terms.linear import product_of, products, slope
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    BLOCK,
    CHOSEN,
    COUNTER,
    DATA,
    FALSE,
    INPUT,
    OPAQUE,
    PER_THREAD,
    THREAD,
    TRUE,
    UNKNOWABLE,
    WRAPPED,
    ZERO,
    Term,
    constant,
    leaves,
    leaves_with,
    subterms,
)

_FEW = constant(4)


class Overrun(NamedTuple):
    """Under the verdict's scenario, the extent's index is outside its size."""

    access: Access
    extent: Extent
    verdict: Verdict

    @property
    def position(self) -> int:
        return self.verdict.scenario.integer(self.extent.index) or 0

    @property
    def size(self) -> int:
        return self.verdict.scenario.integer(self.extent.size) or 0

    def in_elements(self) -> tuple[int, int]:
        """Return the position and the size."""
        unit = self.access.size_bytes if self.extent.source in (Source.MEMORY, Source.START) else 1
        return self.position // max(unit, 1), self.size // max(unit, 1)


@question("bounds")
def overruns(view: View) -> list[Overrun]:
    """Return the loudest overrun of each region, and of each extent that the code implies."""
    found: dict[object, Overrun] = {}
    for access in _distinct(view.launch):
        for extent, suspicion in _suspicions(view, access):
            cause = access.region if extent.source is Source.MEMORY else extent.size
            earlier = found.get(cause)
            if earlier and earlier.verdict.is_loud:
                continue
            verdict = grade(view, suspicion, earlier and earlier.verdict)
            if verdict and not view.is_closed(access.at.path):
                found[cause] = Overrun(access, extent, verdict)
    return list(found.values())


def _distinct(launch: Launch) -> list[Access]:
    """In a buffer from outside, a write is the more telling, so those come first."""
    accesses = [each for each in launch.accesses if not each.escapes and not _is_own(each)]
    accesses.sort(key=lambda it: _is_from_outside(it.region) and not it.is_write)
    distinct: dict[object, Access] = {}
    for access in accesses:
        distinct.setdefault(
            (access.region, access.offset, access.size_bytes, access.at.path), access
        )
    return list(distinct.values())


def _is_from_outside(region: Region) -> bool:
    return region.is_set_up or (region.size is None and not region.is_shared)


def _is_own(access: Access) -> bool:
    """Ex) `__shared__ typename Reduce::TempStorage storage;` has the size that `Reduce` needs."""
    size = access.region.size
    return isinstance(access, StorageAccess) and size is not None and size.integer is None


def _suspicions(view: View, access: Access) -> Iterator[tuple[Extent, Suspicion]]:
    launch = view.launch
    if extent := extents.in_memory(launch, access):
        if access.offset.traits & UNKNOWABLE:
            _ask_for_any_data(view, access, extent)
        # Ex) `int bytes = count * sizeof(double)`: a size that has wrapped is a fault of its own.
        elif not extent.size.traits & WRAPPED:
            yield from ((extent, each) for each in _outside_memory(view, access, extent))
    elif access.region.space is not Space.LOCAL and launch.trace and not launch.trace.gap:
        # What the code implies bounds a thread's position, but no index that is looked up.
        if unknown := unconfined(access):
            view.give_up(depends_on(unknown, f"an index of `{launch.name_of(access.region)}`"))
        implied = list(extents.from_grid(view, access))
        for extent in (it for it in implied if not is_held_inside(access, it)):
            # A guard says better than the grid where the data ends, unless it admits just that.
            guard = extent.guard
            if guard is None or (
                _may_be_a_slip(launch, guard)
                and inputs_of([guard.bound]) == inputs_of([extent.size])
            ):
                yield extent, _past_implied(view, access, extent)
            elif slipped := implied_extents.behind_a_wrong_guard(launch, access, extent):
                yield slipped, _past_implied(view, access, slipped)._replace(signs=Sign.ANY_LAUNCH)
        for extent in implied_extents.from_tiles(view, access):
            if all(it.size is not extent.size for it in implied):
                yield extent, _past_a_tile(view, access, extent)
        if start := implied_extents.from_the_start(view, access):
            is_before = build.compare("<", start.index, ZERO)
            query = view.query((is_before,), access.at.path, [start.index])
            yield start, Suspicion(query, [start.index], signs=Sign.MEANT | Sign.BY_CHANCE)
        if (row := implied_extents.from_rows(launch, access)) and row.wrong_guard:
            is_past = build.compare("<=", row.size, row.index)
            query = view.query((is_past,), given_suitable_data(access.at.path), [row.index])
            yield row, Suspicion(query, [row.wrong_guard.bound], [row.size], Sign.ANY_LAUNCH)
        for guard, accesses in extents.guarded_indices(launch):
            if (
                guard.is_inclusive
                and access in accesses
                and all(it.guard != guard for it in implied)
            ):
                extent = extents.from_pitch(view, access, guard)
                if extent and _counts_from_zero(view, access, extent):
                    yield extent, _past_implied(view, access, extent)


def _may_be_a_slip(launch: Launch, guard: Guard) -> bool:
    own = (it for it in extents.guarded_indices(launch) if it.guard == guard)
    return guard.is_inclusive and not any(it.means_its_bound for it in own)


def _ask_for_any_data(view: View, access: Access, extent: Extent) -> None:
    """Ex) `bins[key & 255]` has a proof. `bins[key]` has none, and no witness either."""
    ways = past_the_end(access, extent.size), build.compare("<", access.offset, ZERO)
    shown = [access.offset]
    queries = [
        view.query((it,), access.at.path, shown)._replace(methods=Method.PROOF) for it in ways
    ]
    if view.is_futile(queries[0]) or not all(map(view.rules_out, queries)):
        unknown = unconfined(access) or leaves_with(UNKNOWABLE, [access.offset])[0]
        view.give_up(depends_on(unknown, f"an index of `{view.launch.name_of(access.region)}`"))


def furthest_byte(view: View, overrun: Overrun) -> int:
    """Return a bound on where the access ends, over all threads, at the witness's sizes."""
    sizes = overrun.verdict.sizes_only()
    problem = view.solver.problem(overrun.verdict.query)
    bounds = Bounds(sizes, problem.box(sizes))
    bounds.assume(problem.given)
    most: int = bounds.of(overrun.access.offset)[1]
    return most + overrun.access.size_bytes


def past_the_end(access: Access, size: Term) -> Term:
    return build.compare("<", size, build.add(access.offset, constant(access.size_bytes)))


def _outside_memory(view: View, access: Access, extent: Extent) -> Iterator[Suspicion]:
    launch, offset = view.launch, access.offset
    ways = [past_the_end(access, extent.size)]
    # Ex) `if (has_left[i]) x = v[i - 1]`: a test of data may well keep an index from -1.
    subtracts = any(it.op == "-" or (it.integer or 0) < 0 for it in subterms([offset]))
    if subtracts and not any(test.traits & UNKNOWABLE for test in access.at.path):
        ways.append(build.compare("<", offset, ZERO))
    ways = [way for way in ways if way is not FALSE]
    if not ways:
        return
    # Ex) `while (steps[at] < x) ++at;` has no furthest index: only the data ends it.
    if any(counter.source.rounds is None for counter in leaves_with(COUNTER, [offset])):
        view.give_up(Unknown(f"only the data ends the loop over `{launch.name_of(access.region)}`"))
        return
    path = _given_a_way_there(access)
    need = [offset, *_limiting(access, path), *launch.sizes_behind([offset])]
    # Ex) `<<<blocks, 256, blocks * 4>>>`: a size made from the grid is no caller's choice.
    is_of_grid = inputs_of([extent.size]) <= inputs_of([*launch.grid, *launch.block]) and any(
        build.without_casts(it) in subterms([extent.size]) for it in launch.grid if inputs_of([it])
    )
    is_meant = is_of_grid or extent.size.value == 0 or _is_up_to_a_cap(launch, access, need)
    if is_buffer(access.region):
        is_meant |= extents.lacks_a_factor(launch, access, extent.size)
        # Ex) `sums[blockIdx.x]`, of one element: the index is there for grids of several blocks.
        is_meant |= extent.size.value == access.size_bytes and bool(offset.traits & BLOCK)
    signs = Sign.MEANT if is_meant else Sign.NONE
    # Ex) `sums[blockIdx.x * width + t]`, with 16 allocated for each block, takes `width` for few.
    sizing = inputs_of([*launch.grid, *launch.block])
    others = leaves_with(INPUT, need) if is_of_grid else []
    assumed = tuple(build.compare("<=", it, _FEW) for it in others if it not in sizing)
    if is_buffer(access.region):
        assumed += in_whole_panels(access) + in_whole_groups(launch, access)
        assumed += conventions.in_whole_groups_on_the_host(launch, extent.size, access.size_bytes)
    assumed += conventions.as_powers_of_two(launch, [extent.size]) if inputs_of(need) else ()
    if offset.traits & BLOCK and implied_extents.ignored_count(launch, extent.size):
        signs |= Sign.ANY_LAUNCH
    # Ex) `ceilf(n / 64.f) * ceilf(n / 64.f)` elements are exact for any ordinary `n`.
    signs |= (
        Sign.IN_FLOATS if any(it.type is FLOAT for it in subterms([extent.size])) else Sign.NONE
    )
    enablers = (
        [] if inputs_of([*need, extent.size]) else [it for it in path if it.traits & PER_THREAD]
    )
    is_in_floats = Sign.IN_FLOATS in signs
    elements = (
        build.binary("/", LONG, extent.size, constant(access.size_bytes)) if is_in_floats else None
    )
    # Ex) nobody allocates `last - first` elements, with the two the wrong way round.
    if not view.options.strict and any(it.op == "-" for it in subterms([extent.size])):
        path += necessary([build.compare("<", ZERO, extent.size)])
    for way in ways:
        query = view.query((way,), path, [offset, extent.size, *leaves_with(INPUT, access.at.path)])
        if any(it.traits & DATA for it in access.at.path):
            query = query._replace(objection=partial(_unless_kept_out_by_data, launch, access))
        yield Suspicion(
            query,
            need,
            [extent.size],
            signs,
            enablers,
            assumed,
            elements=elements,
            bounded=_bounded(need, access, extent),
            doublings=access.at.doublings,
        )


def _is_up_to_a_cap(launch: Launch, access: Access, need: list[Term]) -> bool:
    """Ex) `min(n, 1024)` threads are meant to work, also with `sums[threadIdx.x / 32]`."""
    sizes = [build.without_casts(it) for it in need if inputs_of([it])]
    blocks = {build.without_casts(it) for it in launch.block}
    return (
        access.region.space is Space.SHARED
        and bool(sizes)
        and all(
            it in blocks and it.op == "min" and any(arg.value for arg in it.args) for it in sizes
        )
    )


def _given_a_way_there(access: Access) -> Path:
    """Ex) in `if (page == last_page[row]) for (...) own[k] = 0`, some page is the last."""
    path = given_suitable_data(access.at.path)
    if access.region.space is not Space.LOCAL or access.offset.traits & (UNKNOWABLE | THREAD):
        return path
    own = set(leaves(access.offset))
    return settled(path, lambda it: it if it.traits & OPAQUE or own & {*leaves(it)} else TRUE)


def _flag_for_a_neighbour(access: Access) -> Term | None:
    """Ex) `if (edges[t] & BELOW) x = tile[t + 32]`: the flag says whether there is a neighbour."""
    tests = [it for it in access.at.path if it.op == "!=" and it.args[1].value == 0]
    flags = [it for it in tests if build.without_casts(it.args[0]).op == "&"]
    is_further = products(access.offset).get((), 0) > 0
    return next(iter(leaves_with(DATA, flags)), None) if is_further else None


def _unless_kept_out_by_data(launch: Launch, access: Access, scenario: Scenario) -> str | None:
    if flag := _flag_for_a_neighbour(access):
        return depends_on(flag, "whether a neighbour is there").reason
    guard = guard_in_data(launch, access) or padded_mask(access, scenario)
    return guard and depends_on(guard, "whether a thread is kept inside").reason


def _bounded(need: list[Term], access: Access, extent: Extent) -> tuple[Term, Term] | None:
    """A single input behind an index is measured against the number of elements."""
    inputs = leaves_with(CHOSEN, need)
    if len(inputs) != 1 or extent.size.integer is None:
        return None
    return inputs[0], constant(extent.size.integer // access.size_bytes)


def is_buffer(region: Region) -> bool:
    # Ex) `fields[step % 2]`, of which only the size is known
    is_one_of_several = region.space is Space.UNKNOWN and region.size and not region.is_made_here
    is_on_the_gpu = region.space in (Space.DEVICE, Space.MANAGED) or bool(is_one_of_several)
    return is_on_the_gpu and not region.variable


def _limiting(access: Access, path: Path) -> list[Term]:
    """Return the tests that decide how far an access goes.

    Ex) `base + threadIdx.x < n` does not limit `tile[threadIdx.x]`: with enough data, all pass.
    """
    own = set(leaves_with(PER_THREAD, [access.offset]))
    return [
        test
        for test in path
        if not own.isdisjoint(leaves_with(PER_THREAD, [test]))
        and (is_buffer(access.region) or own.issuperset(leaves_with(BLOCK | COUNTER, [test])))
    ]


def _counts_from_zero(view: View, access: Access, extent: Extent) -> bool:
    """Ex) `x = id + 1; if (x <= w)` counts from 1 to w, which is fine."""
    at_zero = build.compare("==", extent.index, ZERO)
    return bool(
        view.example(view.query((at_zero,), given_enough_data(access.at.path, extent.index)))
    )


def _past_implied(view: View, access: Access, extent: Extent) -> Suspicion:
    path = given_enough_data(access.at.path, extent.index)
    # Ex) `n / 256 + 1` blocks may be meant for n + 1 elements, as a table of offsets has.
    is_spare = extent.division is not None and extent.division.rounding == "spare"
    reached = extent.index if extent.guard else _less_its_lag(access, extent.index)
    conditions = [build.compare("<" if is_spare else "<=", extent.size, reached)]
    if extent.guard:
        conditions.append(build.compare("==", extent.guard.bound, extent.size))
    positions = set(leaves_with(THREAD | BLOCK, [extent.index]))
    tests = [it for it in path if positions.issubset(leaves_with(THREAD | BLOCK, [it]))]
    tests += [it for it in path if positions.intersection(leaves_with(BLOCK, [it]))]
    shown = [
        extent.index,
        extent.size,
        *leaves_with(INPUT, access.at.path),
        *([] if access.offset.traits & UNKNOWABLE else [access.offset]),
    ]
    when = extent.division.when if extent.division else ()
    query = view.query(tuple(conditions), (*path, *when), shown)
    query = query._replace(objection=lambda scenario: _objection(view, access, extent, scenario))
    room = [extent.size, *view.launch.sizes_behind([extent.index])]
    # Ex) `if (x >= w && y >= h) return;` lets a surplus column in, for any `h` that the grid fits.
    room += view.launch.sizes_behind([it for it in tests if joins_axes(it)])
    # A test of the position against another input may be the guard.
    need = [*room, *(it for it in tests if _may_bound(it, positions))]
    axes = extents.from_grid(view, access) if extent.division and not extent.guard else ()
    is_assumed = any(works_on_whole_tiles(view.launch, access, it) for it in axes)
    return Suspicion(query, need, room, Sign.ASSUMED if is_assumed else Sign.NONE)


def _less_its_lag(access: Access, index: Term) -> Term:
    """Ex) `if (t < 3) halo[t] = v[i - 3]` stays inside though `i` is past the end."""
    element = constant(access.size_bytes)
    floors = (it for it in subterms([access.offset]) if it.op == "max" and it.args[1].value == 0)
    offset = build.substituter({it: it.args[0] for it in floors})(access.offset)
    lag = products(build.subtract(build.multiply(index, element), offset))
    factors, count = next(iter(lag.items()), ((), 0))
    if len(lag) != 1 or count < 0 or any(it.traits & PER_THREAD for it in factors):
        return index
    return build.subtract(index, product_of(factors, count // access.size_bytes))


def _past_a_tile(view: View, access: Access, extent: Extent) -> Suspicion:
    """A kernel that tests this edge elsewhere expects ragged sizes. Others may mean whole tiles."""
    suspicion, axis = _past_implied(view, access, extent), leaves_with(BLOCK, [extent.index])[0]
    is_expected = implied_extents.tests_this_edge(view.launch, axis, extent.size)
    return suspicion._replace(signs=Sign.NONE if is_expected else Sign.ASSUMED)


def _may_bound(test: Term, positions: set[Term]) -> bool:
    """Ex) `k < i % width`, the window of a loop, does not limit the position."""
    if not test.traits & COUNTER:
        return True
    return any(slope(side, it) not in (None, ZERO) for side in test.args for it in positions)


def _objection(view: View, access: Access, extent: Extent, scenario: Scenario) -> str | None:
    name = view.launch.name_of(access.region)
    address = scenario.integer(access.offset)
    if guard := guard_in_data(view.launch, access):
        return depends_on(guard, "whether a thread is kept inside").reason
    if not extent.wrong_guard and _is_chosen_for_surplus(access, extent, scenario):
        return f"`{name}` is filled past the data on purpose, and its size is not in sight"
    # Ex) a constructor that allocates `(n + 255) / 256 * 256` elements for this member.
    for size in extents.allocated_elsewhere(view.launch, access.region):
        size_bytes = scenario.integer(size)
        if size_bytes is None or address is None:
            if any(division_in(part) for part in subterms([size]) if part.op in ("/", "&")):
                return f"`{name}` may be padded where it is allocated"
        elif address + access.size_bytes <= size_bytes and extent.source is Source.GRID:
            return f"`{name}` is padded where it is allocated"
    is_padded = is_padded_on_the_host(view.launch, extent)
    if access.region.size is None and (is_padded or has_padded_rows(view.launch, access, extent)):
        return f"`{name}` may be padded where it is allocated"
    if has_a_halo(access, extent):
        return f"surplus threads may stay inside the border of `{name}`"
    if not _lies_past_all(view, access, extent, scenario):
        return f"surplus threads may stay inside `{name}`"
    return None


def _is_chosen_for_surplus(access: Access, extent: Extent, scenario: Scenario) -> bool:
    """Ex) `padded[i] = i < n ? v[i] : 0`, or the same with `else`."""
    choices = (
        [it.args[0] for it in subterms([access.value]) if it.op == "select"]
        if isinstance(access.value, Term)
        else []
    )
    tests = [*choices, *map(build.negate, choices), *access.at.path]
    return extent.guard is None and any(
        test.op == "<="
        and test.args[1].traits & BLOCK
        and not test.args[0].traits & PER_THREAD
        and scenario.value(test.args[0]) == scenario.value(extent.size)
        for test in tests
    )


def _lies_past_all(view: View, access: Access, extent: Extent, scenario: Scenario) -> bool:
    """Ex) `v[i % n]` brings a surplus thread back inside the buffer."""
    if extent.source is Source.PITCH or slope(access.offset, leaves_with(BLOCK, [extent.index])[0]):
        return True
    address = scenario.integer(access.offset)
    if address is None:
        return False
    is_meant = build.compare("<", extent.index, extent.size)
    as_far = build.compare("<=", constant(address), access.offset)
    sizes = scenario.sizes()
    query = Query((as_far, is_meant), (), view.launch.ends, fixed=sizes)
    return view.rules_out(query)
