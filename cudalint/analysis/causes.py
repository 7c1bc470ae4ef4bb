"""Naming a confirmed fault by its shape, which chooses its rule, its words and its fix.

Nothing here creates a fault or hides one: each function ends in a name that fits any.
"""

from __future__ import annotations

import math
from enum import Enum, auto
from itertools import permutations

from cudalint.analysis.extents import Source, guarded_indices, step_bytes
from cudalint.analysis.faults.bounds import Overrun, is_buffer, overruns, past_the_end
from cudalint.analysis.faults.conflict import Conflict
from cudalint.analysis.faults.coverage import Gap, are_axes_crossed, gaps
from cudalint.analysis.program.launch import Launch, events_of
from cudalint.analysis.program.view import View, question
from cudalint.analysis.threads.guards import Guard, division_in, guards_in
from cudalint.analysis.threads.strides import follows_launch
from cudalint.analysis.threads.two_threads import place
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Allocation
from cudalint.symbolic.evaluate.values import Space
from cudalint.symbolic.solve.query import Impossible, Query, Witness
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.linear import linear
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    BLOCK_INDEX,
    COUNTER,
    DIVIDED,
    SIZEOF,
    THREAD_INDEX,
    Term,
    constant,
)


class GapCause(Enum):
    TOO_FEW_THREADS = auto()
    ROUNDED_DOWN = auto()
    STRIDE_TOO_LONG = auto()
    BLOCKS_APART = auto()
    AXIS_IGNORED = auto()
    AXES_CROSSED = auto()


class OverrunCause(Enum):
    ARRAY = auto()
    DYNAMIC_SHARED = auto()
    NO_GUARD = auto()
    ONE_PAST = auto()  # a guard admits its bound
    SHORT_ROW = auto()  # the pitch is the size of another axis
    UNSCALED = auto()  # the size of the allocation counts elements


class NamedOverrun(NamedTuple):
    overrun: Overrun
    cause: OverrunCause
    guard: Guard | None = None
    allocation: Allocation | None = None


class ShortRows(NamedTuple):
    """Rows lie `apart` elements from one another, and each has `length`."""

    apart: int
    length: int


def gaps_by(view: View, *causes: GapCause) -> list[tuple[Gap, GapCause]]:
    """Return a launch's loudest gap with one of the causes; the other axes tend to repeat it."""
    named = [(gap, _cause_of_gap(view, gap)) for gap in gaps(view)]
    named.sort(key=lambda each: -each[0].verdict.level)
    return [each for each in named if each[1] in causes][:1]


def _cause_of_gap(view: View, gap: Gap) -> GapCause:
    launch, scenario = view.launch, gap.verdict.scenario
    index, guard = gap.extent.index, gap.extent.guard
    if gap.extent.source is Source.CAP or gap.extent.source is Source.EARLIER_PASS or gap.lanes > 1:
        return GapCause.TOO_FEW_THREADS
    form = linear(index, scenario).coefficients
    last = {it: (scenario.integer(launch.ends[it]) or 1) - 1 for it in THREAD_INDEX + BLOCK_INDEX}
    across_block = sum(form.get(each, 0) * last[each] for each in THREAD_INDEX)
    # Ex) a loop from `threadIdx.x + blockDim.x + blockIdx.x` has the right stride.
    do_blocks_overlap = any(0 < form.get(it, 0) <= across_block and last[it] for it in BLOCK_INDEX)
    if gap.is_hole:
        is_of_the_loop = index.traits & COUNTER and not do_blocks_overlap
        return GapCause.STRIDE_TOO_LONG if is_of_the_loop else GapCause.BLOCKS_APART
    if guard and follows_launch(launch, guard):
        return GapCause.STRIDE_TOO_LONG
    if guard and are_axes_crossed(view, guard):
        return GapCause.AXES_CROSSED
    if launch.ignored_axes:
        return GapCause.AXIS_IGNORED
    for position in last:
        step = form.get(position, 0)
        # One more along a dimension adds its step, and as much again wherever it scales another.
        if launch.ends[position].value is None and position in THREAD_INDEX:
            step *= math.prod(last[each] + 1 for each in BLOCK_INDEX if each in form)
        is_cured = gap.missing.size - gap.missing.element < step
        if is_cured and _rounds_down(launch, launch.ends[position], gap):
            return GapCause.ROUNDED_DOWN
    return GapCause.BLOCKS_APART if do_blocks_overlap else GapCause.TOO_FEW_THREADS


def _rounds_down(launch: Launch, size: Term, gap: Gap) -> bool:
    if size.value is not None:
        # Ex) `(256 + 31) / 32` rounds up, though from too little if 257 elements are meant.
        is_up = [
            whole != gap.missing.size and whole % unit == unit - 1 > 1
            for whole, unit in launch.host.divided
            if whole // unit == size.value
        ]
        return bool(size.traits & DIVIDED) and not (is_up and all(is_up))
    division, scenario = division_in(size), gap.verdict.scenario
    is_down = division is not None and division.rounding == "down"
    return (
        is_down and division is not None and scenario.value(division.term) == scenario.value(size)
    )


def overruns_by(view: View, cause: OverrunCause) -> list[NamedOverrun]:
    return [each for each in _named_overruns(view) if each.cause is cause]


@question("bounds")
def _named_overruns(view: View) -> list[NamedOverrun]:
    return [_name_overrun(view, overrun) for overrun in overruns(view)]


def _name_overrun(view: View, overrun: Overrun) -> NamedOverrun:
    """Name the one change that would keep the access inside, if there is one."""
    access, extent, verdict = overrun
    if extent.source is Source.ROW:
        return NamedOverrun(overrun, OverrunCause.SHORT_ROW, extent.wrong_guard)
    if extent.source is not Source.MEMORY:
        cause = OverrunCause.ONE_PAST if extent.guard else OverrunCause.NO_GUARD
        return NamedOverrun(overrun, cause, extent.guard)
    if not is_buffer(access.region):
        is_dynamic = access.region.space is Space.DYNAMIC_SHARED
        return NamedOverrun(
            overrun, OverrunCause.DYNAMIC_SHARED if is_dynamic else OverrunCause.ARRAY
        )
    allocations = events_of(view.launch.host, Allocation)
    allocation = next((each for each in allocations if each.region is access.region), None)
    query = verdict.query.fixing(verdict.sizes_only().chosen)
    starts_outside = overrun.position >= overrun.size
    for test in access.at.path if starts_outside else ():
        for guard in guards_in(test) or _loop_guard(test):
            tighter = query._replace(
                given=(*query.given, build.compare("<", guard.index, guard.bound))
            )
            if _admits_its_bound(guard, verdict.scenario) and isinstance(
                view.find(tighter), Impossible
            ):
                return NamedOverrun(overrun, OverrunCause.ONE_PAST, guard, allocation)
    is_unscaled = allocation is not None and _counts_elements(view, overrun, query, allocation)
    cause = OverrunCause.UNSCALED if is_unscaled else OverrunCause.NO_GUARD
    return NamedOverrun(overrun, cause, None, allocation)


def _admits_its_bound(guard: Guard, scenario: Scenario) -> bool:
    """Ex) `n - i >= 4` admits far more than its bound, once the unsigned difference wraps."""
    index, bound = scenario.integer(guard.index), scenario.integer(guard.bound)
    return guard.is_inclusive and (index is None or bound is None or index <= bound)


def _loop_guard(test: Term) -> list[Guard]:
    """Ex) `for (bin = 0; bin <= 64; ++bin)`, which is the same for all threads."""
    is_inclusive = test.op == "<=" and test.args[0].traits & COUNTER and test.args[1].depth < 2
    return [Guard(test, test.args[0], test.args[1], True)] if is_inclusive else []


def _counts_elements(view: View, overrun: Overrun, query: Query, allocation: Allocation) -> bool:
    """Say whether the kernel uses just as many elements as the allocation has bytes."""
    size, element = overrun.extent.size, constant(allocation.element_bytes or 1)
    if element.value == 1 or size.traits & SIZEOF:
        return False
    scaled = build.multiply(size, element)
    fits, is_filled = (
        view.find(query._replace(conditions=(past_the_end(overrun.access, each),)))
        for each in (scaled, build.subtract(scaled, element))
    )
    return isinstance(fits, Impossible) and isinstance(is_filled, Witness)


def ignored_axis(view: View, conflict: Conflict) -> Term | None:
    """Return a block index that the kernel never uses, along which the two threads lie apart."""
    scenario = conflict.verdict.scenario
    (thread, block), (other_thread, other_block) = place(scenario), conflict.twin.place(scenario)
    apart = [it for it, a, b in zip(BLOCK_INDEX, block, other_block, strict=True) if a != b]
    is_same_work = conflict.first is conflict.second and thread == other_thread
    return next((it for it in apart if it in view.launch.ignored_axes and is_same_work), None)


def short_rows(view: View, conflict: Conflict) -> ShortRows | None:
    """Ex) `out[y * height + x]`: the rows are longer than they lie apart."""
    write, scenario = conflict.second, conflict.verdict.sizes_only()
    guards = [guard for guard, accesses in guarded_indices(view.launch) if write in accesses]
    for outer, inner in permutations(guards if conflict.first is write else (), 2):
        far, near = (step_bytes(each.index, write, scenario) for each in (outer, inner))
        length = scenario.integer(inner.bound)
        if far and near and length and near < far < near * length and far % near == 0:
            return ShortRows(far // near, length)
    return None
