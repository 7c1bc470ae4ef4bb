"""How far an index may go, and how far it is meant to go.

The surest extent is a declared array or an allocation. Without one, the code itself says how
much data there is:

    if (i < n) out[i] = 0;         a guard: the elements up to n are meant
    <<<(n + 255) / 256, 256>>>     a grid that is cut from n: there are n elements along x
    <<<min(rows, 4096), 256>>>     a cap: there are `rows` along x, however many blocks there are
    out[y * w + x]                 a pitch: a row has w elements
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from typing import TYPE_CHECKING

from cudalint.analysis.program.launch import (
    POSITIONS,
    Launch,
    bare_input,
    inputs_of,
    once_for_a_launch,
)
from cudalint.analysis.threads.guards import Division, Guard, division_in, guards_in
from cudalint.analysis.ties import free_inputs
from cudalint.records import NamedTuple, record
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.evaluate.values import Pointer, Region, Space
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.linear import linear, products, slope, steps
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    BLOCK,
    BLOCK_INDEX,
    DIVIDED,
    INPUT,
    ONE,
    PER_THREAD,
    ROUND,
    THREAD,
    THREAD_INDEX,
    UNKNOWABLE,
    ZERO,
    Term,
    constant,
    divisions,
    leaves,
    leaves_with,
    opaque,
    subterms,
)

if TYPE_CHECKING:
    from cudalint.analysis.program.view import View

_MAX_PARTS = 40
# A thread that takes more elements than this loops over them, and has indices of its own for that.
# Ex) `ranges[2 * id]`, under a grid that is cut into 64 elements a thread.
_MAX_ITEMS = 32


class Source(Enum):
    MEMORY = auto()  # an array, an allocation, or the launch's shared bytes
    GUARD = auto()
    GRID = auto()
    CAP = auto()
    PITCH = auto()
    ROW = auto()  # a pitch that is the size of another axis
    EARLIER_PASS = auto()
    START = auto()  # of a buffer from outside, whose end is not known


@record
class Extent:
    """The index should run from 0 to just below the size. In memory, both count bytes."""

    index: Term
    size: Term
    source: Source
    guard: Guard | None = None
    division: Division | None = None
    wrong_guard: Guard | None = None  # one that tests the index against another size


class GuardedIndex(NamedTuple):
    """A guard, and the accesses to global memory under it whose address follows its index."""

    guard: Guard
    accesses: list[Access]

    @property
    def main_access(self) -> Access:
        """A write if there is one, under as few further conditions as possible.

        Ex) in `if (i + half < n) v[i] += v[i + half]`, the guard is the load's, not the store's.
        """
        positions = set(leaves_with(THREAD, [self.guard.index]))

        def rank(access: Access) -> tuple[bool, bool, int]:
            # Ex) `atomicAdd(&sums[blockIdx.x], v[i])` is about `v`.
            is_a_sum = access.accumulates and positions.isdisjoint(leaves(access.offset))
            return is_a_sum, not access.is_write, len(access.at.path)

        first = min(self.accesses, key=rank)
        own = products(build.multiply(self.guard.index, constant(first.size_bytes)))
        alike = (it for it in [first, *self.accesses] if it.region is first.region)
        return next((access for access in alike if products(access.offset) == own), first)

    @property
    def extent(self) -> Extent:
        return Extent(self.guard.index, self.guard.bound, Source.GUARD, self.guard)

    @property
    def means_its_bound(self) -> bool:
        """Ex) `i <= last` may be a slip, but not in a buffer or a row of `last + 1` elements."""
        if not self.guard.is_inclusive:
            return False
        size, access = build.add(self.guard.bound, ONE), self.main_access
        own = leaves_with(PER_THREAD, [self.guard.index])
        lengths = [access.region.size]
        for each in self.accesses:
            lengths += (it for part, it in steps(each.offset)[0].items() if part not in own)
        # Ex) `pairs[i].x` takes half of an element.
        by_thread = (it for part, it in steps(access.offset)[0].items() if part in own)
        least = min((it.integer for it in by_thread if it.integer), default=access.size_bytes)
        units = (constant(access.size_bytes), constant(least))
        sizes = [products(build.multiply(size, it)) for it in units]
        return any(products(it) in sizes for it in lengths if it)

    @property
    def meant_extent(self) -> Extent:
        if not self.means_its_bound:
            return self.extent
        return Extent(self.guard.index, build.add(self.guard.bound, ONE), Source.GUARD, self.guard)


def in_memory(launch: Launch, access: Access) -> Extent | None:
    region = access.region
    size = launch.event.shared_bytes if region.space is Space.DYNAMIC_SHARED else region.size
    if size is None and region.space is Space.LOCAL and region.type.size_bytes:
        size = constant(region.type.size_bytes) if region.variable else None
    if size is None or region.space is Space.HOST:
        return None
    size = launch.with_stand_ins(size)
    if (region.is_tensor or region.is_set_up) and not _is_in_the_same_terms(launch, access, size):
        return None
    return Extent(access.offset, size, Source.MEMORY)


def _is_in_the_same_terms(launch: Launch, access: Access, size: Term) -> bool:
    """A tensor's shape often comes from other inputs than the index, which a caller ties.

    Ex) `empty_like(x)` says less of `v[id]` than a grid that is cut from a parameter `rows`. So
    does a capacity that a constructor has allocated.
    """
    own, reach = (
        inputs_of([size]),
        inputs_of([access.offset, *launch.sizes_behind([access.offset])]),
    )
    tests = inputs_of(test for test in access.at.path if test.traits & PER_THREAD)
    if access.region.is_set_up and (access.offset.traits & UNKNOWABLE or (reach and not own)):
        return False
    sets = own, reach, tests, inputs_of(launch.block)
    is_alike = _are_alike(*sets) or _are_alike(*(free_inputs(launch, it) for it in sets))
    return not own or is_alike or lacks_a_factor(launch, access, size)


def _are_alike(own: set[Term], reach: set[Term], tests: set[Term], block: set[Term]) -> bool:
    return own <= reach | tests and reach <= own | block


def lacks_a_factor(launch: Launch, access: Access, size: Term) -> bool:
    """Ex) `width` elements are allocated, for an index that goes up to `rows * width`.

    No caller ties the two: the code would not multiply by `rows` if that were always 1.
    """
    own = inputs_of([size])
    bounds = [it.guard.bound for it in guarded_indices(launch) if access in it.accesses]
    reach = inputs_of([access.offset, *bounds, *launch.sizes_behind([access.offset])])
    if not own or not own < reach - inputs_of(launch.block):
        return False
    counts = {it: end for it in BLOCK_INDEX if bare_input(end := launch.ends[it])}
    multipliers: set[Term | None] = set()
    for product in (it for term in (access.offset, *bounds) for it in products(term)):
        factors = [counts.get(it, it) for it in product]
        if own <= inputs_of(it for it in factors if not it.traits & PER_THREAD):
            multipliers.update(map(bare_input, factors))
    return reach - own - inputs_of(launch.block) <= multipliers


@once_for_a_launch
def guarded_indices(launch: Launch) -> list[GuardedIndex]:
    @cache
    def guards(condition: Term) -> list[tuple[Guard, list[Term]]]:
        return [(it, leaves_with(THREAD | BLOCK, [it.index])) for it in guards_in(condition)]

    found: dict[Guard, list[Access]] = {}
    for access in launch.global_accesses:
        in_address = set(subterms([access.offset], into_leaves=True))
        for condition in access.at.path if not access.escapes else ():
            for guard, positions in guards(condition):
                if not in_address.isdisjoint(positions):
                    found.setdefault(guard, []).append(access)
    return [GuardedIndex(*each) for each in found.items()]


def guards_on(launch: Launch, access: Access, position: Term) -> list[Guard]:
    return [
        guard
        for guard, _ in guarded_indices(launch)
        if guard.condition in access.at.path and position in leaves(guard.index)
    ]


def from_grid(view: View, access: Access) -> Iterator[Extent]:
    """Yield the sizes that the grid was cut from, with the access's position in each."""
    launch = view.launch
    for block_index in BLOCK_INDEX:
        if (division := cut_from(launch, block_index)) is None:
            continue
        if _is_scratch(launch, access, block_index):
            continue
        if position := _position(view, access, block_index, division):
            guard = next(iter(guards_on(launch, access, block_index)), None)
            size = division.extent
            if guard:  # Ex) `first + id <= first + n`, under a grid that is cut from `n`
                position, size = guard.index, build.add(size, steps(guard.index)[1])
            yield Extent(position, size, Source.GRID, guard, division)


def cut_from(launch: Launch, block_index: Term) -> Division | None:
    """Return the division of a run-time size that gives the blocks along an axis."""
    size = launch.ends[block_index]
    division = division_in(size) if not size.traits & UNKNOWABLE else None
    is_cut = division and inputs_of([division.extent]) and not _is_strided(launch, block_index)
    return division if is_cut else None


def from_constant_grid(view: View, access: Access) -> Iterator[Extent]:
    """A constant that was divided is an extent if the buffer, or a row of it, is just that long.

    Ex) `<<<1000 / 256, 256>>>` over 1,000 elements, but not `<<<(1026 - 2) / 256, 256>>>`.
    """
    launch = view.launch
    for block_index, blocks in zip(BLOCK_INDEX, launch.grid, strict=True):
        if not blocks.value or not blocks.traits & DIVIDED or _is_strided(launch, block_index):
            continue
        for size, unit in (it for it in launch.host.divided if it[0] // it[1] == blocks.value):
            division = Division(blocks, constant(size), constant(unit), "down")
            position = _position(view, access, block_index, division)
            step = position and step_bytes(position, access, view.base)
            lengths = [*linear(access.offset, view.base).coefficients.values()]
            lengths += [access.region.size.integer or 0] if access.region.size else []
            if position and step and size * step in lengths:
                yield Extent(position, division.extent, Source.GRID, None, division)


def _is_strided(launch: Launch, position: Term) -> bool:
    """A grid that the kernel adapts to says how many threads there are, not how many elements.

    Ex) `states[id]` before `for (i = id; i < n; i += blockDim.x * gridDim.x)`, or
    `sums[blockIdx.x]` after a loop over a chunk of `n / gridDim.x`.
    """
    size = build.without_casts(launch.ends[position])
    tests = [loop.test for loop in launch.loops if position in leaves(loop.test)]
    return bool(tests) and (size.value is not None or size in subterms(tests))


def _is_scratch(launch: Launch, access: Access, position: Term) -> bool:
    """Ex) `seed(states)` has the grid of a kernel that strides, and uses `states[id]` too."""
    alike = (it for it in launch.entry.launches if it.ends[position] is launch.ends[position])
    return any(
        _is_strided(other, position)
        and any(it.region is access.region and it.offset is access.offset for it in other.accesses)
        for other in alike
        if other.kernel is not launch.kernel and access.region in other.buffers
    )


def _shares_out_by(launch: Launch, position: Term) -> bool:
    """Ex) each thread is told to take `n / (blocks * 256)` samples."""
    size = build.without_casts(launch.ends[position])
    return size in subterms(it.args[1] for it in divisions(launch.arguments))


def _position(view: View, access: Access, block_index: Term, division: Division) -> Term | None:
    """Return the element that a thread accesses, if each block takes a unit of them in a row."""
    # Ex) `rows_per_block` follows the length of a row, and each length has its own instantiation.
    scenario = view.telling_as_launched if inputs_of([division.unit]) else view.telling
    ends = view.launch.ends
    unit = scenario.integer(division.unit)
    parts = [each for each in subterms([access.offset]) if block_index in leaves(each)]
    for part in parts[:_MAX_PARTS] if unit else ():
        if not part.traits & THREAD:
            continue
        key = (linear, part, scenario)
        if key not in view.facts:
            view.facts[key] = linear(part, scenario).coefficients
        form = view.facts[key]
        for thread_index in THREAD_INDEX:
            threads = scenario.integer(ends[thread_index]) or 0
            fills_block = 0 < form.get(block_index, 0) == form.get(thread_index, 0) * threads
            items, rest = divmod(unit or 0, threads or 1)
            if (
                threads > 1
                and fills_block
                and not rest
                and _takes(view, access, thread_index, items)
            ):
                within = build.multiply(thread_index, constant(items))
                return build.add(build.multiply(block_index, division.unit), within)
        if unit and _is_shared_by_groups(view, part, block_index, unit):
            return part
    return None


def _is_shared_by_groups(view: View, index: Term, block_index: Term, unit: int) -> bool:
    """Ex) `(blockIdx.x * 256 + threadIdx.x) / 32` gives each warp one of its block's 8 rows."""
    thread_index, *others = (it for it in leaves(index) if it is not block_index)
    threads = view.launch.ends.get(thread_index, ZERO).integer or 0
    if others or not thread_index.traits & THREAD or not 0 < unit < threads or threads % unit:
        return False
    group = threads // unit
    return all(
        view.base.choosing({block_index: block, thread_index: thread}).value(index)
        == block * unit + thread // group
        for block in (0, 5)
        for thread in (0, group - 1, group, threads - 1)
    )


def _takes(view: View, access: Access, thread_index: Term, items: int) -> bool:
    """Say whether each thread may take that many elements in a row.

    Ex) `v[id + k * threads]` does not, whatever the grid was cut by.
    """
    launch, region = view.launch, access.region
    step = linear(access.offset, view.telling).coefficients.get(thread_index)
    is_one_each = step == (launch.element_bytes(region) or launch.declared_bytes(region))
    return items == 1 or (items <= _MAX_ITEMS and not is_one_each)


def from_ignored_axis(launch: Launch, access: Access) -> Iterator[Extent]:
    """A grid that was cut from a size says that there is more than one block's worth of data.

    Ex) `out[threadIdx.x]` is a fault under `(n + 255) / 256` blocks, but not under a plain 8.
    """
    for block_index in launch.ignored_axes:
        blocks, thread_index = (
            launch.ends[block_index],
            THREAD_INDEX[BLOCK_INDEX.index(block_index)],
        )
        is_cut = blocks.traits & DIVIDED or (division_in(blocks) and inputs_of([blocks]))
        if is_cut and slope(access.offset, thread_index) not in (None, ZERO):
            # Ex) the last of `n / 4 + 1` blocks may have nothing to do.
            division = division_in(blocks)
            last = constant(2 if division and division.rounding == "spare" else 1)
            whole = build.multiply(build.subtract(blocks, last), launch.ends[thread_index])
            yield Extent(thread_index, build.add(whole, ONE), Source.GRID)


def from_caps(launch: Launch, access: Access) -> Iterator[Extent]:
    """Yield what each capped dimension would be without its cap."""
    for position in POSITIONS:
        wanted = _uncapped(launch, build.without_casts(launch.ends[position]))
        if wanted is None or position not in leaves(access.offset) or _is_strided(launch, position):
            continue
        if _is_scratch(launch, access, position) or _shares_out_by(launch, position):
            continue
        division = division_in(wanted)
        # Ex) the block that `n / 64 + 1` has to spare is not missed.
        is_spare = division is not None and division.rounding == "spare"
        yield Extent(position, build.subtract(wanted, ONE) if is_spare else wanted, Source.CAP)


def _uncapped(launch: Launch, size: Term) -> Term | None:
    if size.value is not None and size.value > 1:
        # Of two constants, the larger is the data's size only if the kernel is told of it.
        # Ex) `<<<4, min(2048, 1024)>>>(rows, 2048)`
        compared = launch.host.compared
        return next((it for it in launch.arguments if (size.value, it.value) in compared), None)
    sides = [each for each in size.args if inputs_of([each])] if size.op == "min" else []
    return sides[0] if len(sides) == 1 and not size.traits & (ROUND | UNKNOWABLE) else None


def from_pitch(view: View, access: Access, guard: Guard) -> Extent | None:
    """A guard's bound is the length of a row if another index moves by just that much."""
    scenario = view.telling
    length, unit = scenario.integer(guard.bound), step_bytes(guard.index, access, scenario)
    if not length or not unit or not inputs_of([guard.bound]):
        return None
    own = linear(guard.index, scenario).coefficients
    others = [
        it for part, it in linear(access.offset, scenario).coefficients.items() if part not in own
    ]
    return (
        Extent(guard.index, guard.bound, Source.PITCH, guard) if unit * length in others else None
    )


def step_bytes(index: Term, access: Access, scenario: Scenario) -> int | None:
    """Return the bytes by which an address moves when an index grows by one, if it follows it."""
    own, address = (linear(each, scenario).coefficients for each in (index, access.offset))
    ratios = {address.get(part, 0) / factor for part, factor in own.items()}
    return int(ratios.pop()) or None if len(ratios) == 1 else None


def allocated_elsewhere(launch: Launch, region: Region) -> Iterator[Term]:
    """Yield the sizes with which other entries allocate a member or a global of the launch's.

    They are put in terms of the launch's own inputs, through the members that hold both.
    """
    # Ex) `void run(float *scratch)` hides the global `scratch`.
    if re.split(r"\W", region.name.lstrip("(*"))[0] in launch.host.parameters:
        return
    own = leaves_with(INPUT, [*launch.grid, *launch.block, *launch.arguments])
    by_name = {each.source or each.name: each for each in own}
    for trace in launch.entry.all_traces:
        pointer = trace.left.get(region.name)
        if isinstance(pointer, Pointer) and (size := pointer.region.size) is not None:
            held_in = {
                build.without_casts(v): k for k, v in trace.left.items() if isinstance(v, Term)
            }
            yield build.substituter(
                {
                    each: by_name.get(held_in.get(each) or each.source or each.name)
                    or opaque(each.type, each.name)
                    for each in inputs_of([size])
                }
            )(size)
