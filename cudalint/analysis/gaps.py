"""Elements that a guard admits and that no thread reaches.

A gap is suspected from the coefficients of the guarded index. It is confirmed by working out the
address that the missing index would have had, and proving that no access of the entry touches it.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from cudalint.analysis.guards import Axis, Guard, axes, division_in, guards_in
from cudalint.analysis.idle_axes import ignored_axes
from cudalint.analysis.launch import (
    Launch,
    Level,
    View,
    events_of,
    inputs_of,
    once_per_view,
    with_counters,
)
from cudalint.ir.types import FLOAT, LONG
from cudalint.symbolic import build
from cudalint.symbolic.conditions import Path, conjuncts, necessary, sufficient
from cudalint.symbolic.events import Access
from cudalint.symbolic.intervals import Bounds, Box
from cudalint.symbolic.linear import Linear, linear
from cudalint.symbolic.scenario import Scenario
from cudalint.symbolic.solver import Answer, solve
from cudalint.symbolic.terms import (
    BLOCK,
    BLOCK_INDEX,
    COUNTER,
    DATA,
    DIVIDED,
    OPAQUE,
    PER_THREAD,
    ROUND,
    THREAD,
    THREAD_INDEX,
    UNKNOWABLE,
    Term,
    constant,
    leaves,
    leaves_with,
    subterms,
)
from cudalint.symbolic.values import Region
from cudalint.symbolic.witness import Found

# Suspicions that other accesses refute, before an axis is taken to be covered.
_MAX_REFUTED = 4
_MAX_RIVALS = 48
# `ceil((float)n / 256)` is right up to here, and has a limit beyond, like an `int` index.
_EXACT_IN_FLOAT = 2**24


class Cause(Enum):
    TOO_FEW_THREADS = "too few threads"
    ROUNDED_DOWN = "the grid is rounded down"
    STRIDE_TOO_LONG = "the stride skips elements"
    BLOCKS_APART = "the index doesn't give each element a thread of its own"
    AXIS_IGNORED = "the index ignores the grid"
    AXES_CROSSED = "the grid's axes are exchanged"


class Missing(NamedTuple):
    """`is_tail` says that all indices from this one to the extent are missing too."""

    element: int
    extent: int
    is_tail: bool
    access: Access
    address: int


class Gap(NamedTuple):
    guard: Guard
    found: Found[Missing]
    level: Level
    cause: Cause


@once_per_view
def gaps(view: View) -> list[Gap]:
    trace = view.launch.trace
    # A kernel that only prints a few elements leaves nothing undone.
    if trace is None or trace.gap or not any(each.is_write for each in view.launch.accesses):
        return []
    found: dict[Term, Gap | None] = {}
    for axis in axes(view):
        if _is_edge_check(view, axis):
            continue
        # Copies of a guard, as unrolling makes them, stand or fall together.
        key = build.total([axis.guard.bound, *leaves_with(THREAD | BLOCK, [axis.guard.index])])
        if key not in found:
            found[key] = _gap_along(view, axis)
    return [gap for gap in found.values() if gap]


def _gap_along(view: View, axis: Axis) -> Gap | None:
    level = _level(view, axis.guard)
    if level is not None:
        return find_gap(view, axis, level) if view.wants(level) else None
    # However a caller ties the extent to the launch, a cap says that it may be more than that.
    sizes = [build.without_casts(each) for each in view.launch.sizes_behind([axis.guard.index])]
    open_sizes = [each for each in sizes if inputs_of([each])]
    is_capped = all(each.op == "min" and _cap_of(each) for each in open_sizes)
    if not open_sizes or not is_capped or not inputs_of([axis.guard.bound]):
        return None
    index = axis.guard.index
    if not inputs_of([index]) <= inputs_of(open_sizes) or index.traits & COUNTER:
        return None
    return find_gap(view, axis, Level.CONTRADICTION, open_sizes)


def _cap_of(size: Term) -> int | None:
    return next((each.integer for each in size.args if each.integer), None)


def _is_edge_check(view: View, axis: Axis) -> bool:
    """Under `i < outputs`, `i * stride - pad < inputs` keeps a window inside; it is no extent."""
    guard, path = axis.guard, axis.accesses[0].at.path
    if any(guard.condition in conjuncts(loop.test) for loop in axis.accesses[0].at.loops):
        return False
    own = set(leaves_with(THREAD | BLOCK, [guard.index]))
    before = path[: path.index(guard.condition)]
    return any(
        other.condition in before
        and other.bound is not guard.bound
        and own == set(leaves_with(THREAD | BLOCK, [other.index]))
        for other, _ in axes(view)
    )


def find_gap(view: View, axis: Axis, level: Level, capped: Sequence[Term] = ()) -> Gap | None:
    """Only inputs at which the `capped` dimensions have reached their caps count."""
    guard = axis.guard
    finder = _Finder(view, axis)

    def missing(scenario: Scenario) -> Missing | None:
        is_at_cap = all(scenario.integer(each) == _cap_of(each) for each in capped)
        return finder.missing(scenario) if is_at_cap else None

    sizes = [guard.bound, guard.index, *_reach(view.launch, guard)]
    found = view.search(sizes, finder.access.at.path, [finder.access.offset]).smallest(missing)
    if found is None:
        return None
    is_rounded = any(each.type is FLOAT for each in subterms(sizes))
    if is_rounded and level is Level.CONTRADICTION and found.failure.extent > _EXACT_IN_FLOAT:
        level = Level.UNBOUNDED
    return Gap(guard, found, level, _cause(view, guard, found)) if view.wants(level) else None


def _reach(launch: Launch, guard: Guard) -> list[Term]:
    """Return the sizes that decide how far a guard's index gets."""
    loops = [counter.source for counter in leaves_with(COUNTER, [guard.index])]
    tests = [loop.test for loop in loops if guard.condition not in subterms([loop.test])]
    return [
        *launch.sizes_behind([guard.index]),
        *tests,
        *(size for _, size in ignored_axes(launch)),
    ]


def _level(view: View, guard: Guard) -> Level | None:
    launch = view.launch
    bound, reach = inputs_of([guard.bound]), inputs_of(_reach(launch, guard))
    if not inputs_of([guard.index]) <= reach:
        return None
    if not reach and not bound:
        return Level.CERTAIN
    # A stride loop is there to cover any extent, with whatever launch.
    if _is_stride_loop(launch, guard):
        return Level.CONTRADICTION
    if not reach:
        return Level.UNBOUNDED
    if _is_crossed(view, guard):
        return Level.CONTRADICTION
    # Inputs that arrive separately may be tied by a caller that we cannot see.
    shapes_both = inputs_of(launch.grid) & inputs_of(launch.block)
    return Level.CONTRADICTION if bound and bound <= reach <= bound | shapes_both else None


def _is_stride_loop(launch: Launch, guard: Guard) -> bool:
    loops = [counter.source for counter in leaves_with(COUNTER, [guard.index])]
    follows_launch = inputs_of([guard.index]) == inputs_of(launch.sizes_behind([guard.index]))
    return follows_launch and any(guard.condition is loop.test for loop in loops)


def _is_crossed(view: View, guard: Guard) -> bool:
    """Say whether this guard's extent sizes another axis of the grid, whose guard's sizes this."""
    grid = view.launch.grid

    def own_size(each: Guard) -> Term | None:
        used = [
            size
            for index, size in zip(BLOCK_INDEX, grid, strict=True)
            if index in leaves(each.index)
        ]
        return used[0] if len(used) == 1 else None

    def sizes(size: Term | None, each: Guard) -> bool:
        if size is None or size.integer is None or each.bound.integer is None:
            return size is not None and inputs_of([size]) == inputs_of([each.bound]) != set()
        box = view.box(view.base, [each.index]) or {}
        form = linear(each.index, view.base).coefficients
        unit = max((factor for atom, factor in form.items() if atom.traits & BLOCK), default=0)
        return bool(box) and unit > 0 and size.integer == -(-each.bound.integer // unit)

    own = own_size(guard)
    return not sizes(own, guard) and any(
        own_size(other) is not own and sizes(own, other) and sizes(own_size(other), guard)
        for other, _ in axes(view)
    )


def _cause(view: View, guard: Guard, found: Found[Missing]) -> Cause:
    launch, scenario, missing = view.launch, found.witness.scenario, found.failure
    if not missing.is_tail:
        return Cause.STRIDE_TOO_LONG if guard.index.traits & COUNTER else Cause.BLOCKS_APART
    if _is_stride_loop(launch, guard):
        return Cause.STRIDE_TOO_LONG
    if _is_crossed(view, guard):
        return Cause.AXES_CROSSED
    if ignored_axes(launch):
        return Cause.AXIS_IGNORED
    for atom, factor in linear(guard.index, scenario).coefficients.items():
        size = (
            launch.sizes_behind([atom])[0] if atom.op == "leaf" and atom.traits & ~COUNTER else None
        )
        if (
            size is not None
            and missing.extent - missing.element < factor
            and _rounds_down(size, scenario)
        ):
            return Cause.ROUNDED_DOWN
    if _blocks_overlap(view, guard, scenario):
        return Cause.BLOCKS_APART
    return Cause.TOO_FEW_THREADS


def _rounds_down(size: Term, scenario: Scenario) -> bool:
    if size.value is not None:
        return bool(size.traits & DIVIDED)
    division = division_in(size)
    return bool(
        division
        and division.rounding == "down"
        and scenario.value(division.term) == scenario.value(size)
    )


def _blocks_overlap(view: View, guard: Guard, scenario: Scenario) -> bool:
    """Say whether the index moves less from block to block than across one block."""
    form = linear(guard.index, scenario).coefficients
    box = view.box(scenario, [guard.index]) or {}
    across = sum(form.get(index, 0) * box[index][1] for index in THREAD_INDEX)
    return any(0 < form.get(index, 0) <= across and box[index][1] > 0 for index in BLOCK_INDEX)


def _may_follow(launch: Launch, other: Launch) -> bool:
    """Say whether two launches may both happen, unlike those on the two sides of a dispatch."""
    path = other.event.at.path
    return not any(
        all(part in path for part in conjuncts(build.negate(each))) for each in launch.event.at.path
    ) and not _select_apart(launch.event.at.path, path)


def _select_apart(one: Path, other: Path) -> bool:
    """Say whether two paths take different cases of one `switch`."""
    cases = {each.args[0]: each.args[1].value for each in one if each.op == "=="}
    return any(
        each.op == "=="
        and None not in (cases.get(each.args[0]), each.args[1].value)
        and cases[each.args[0]] != each.args[1].value
        for each in other
    )


def host_writes_tail(launch: Launch, region: Region, scenario: Scenario) -> bool:
    """Say whether, after the launch, the host goes over the buffer from somewhere in its middle."""
    later = launch.host.events[launch.host.events.index(launch.event) :]
    writes = [each for each in later if isinstance(each, Access) and each.region is region]
    first_round = scenario.choosing(
        dict.fromkeys(leaves_with(ROUND, [each.offset for each in writes]), 0)
    )
    return any(each.is_write and first_round.value(each.offset) != 0 for each in writes)


def first_unreached(form: Linear, bounds: Bounds) -> tuple[int, bool] | None:
    """Return the first value that a sum skips, and whether it reaches nothing beyond.

    Values between multiples of the smallest coefficient belong to the multiple below them.
    """
    low, steps = form.constant, []
    products = [each for each in form.coefficients if each.op == "*"]
    if any(each.traits & THREAD and each.traits & BLOCK for each in products):
        return low + 1, False  # a product where a sum was meant
    for atom, factor in form.coefficients.items():
        least, most = bounds.of(atom)
        low += min(least * factor, most * factor)
        steps.append((abs(factor), most - least))
    if not steps:
        return None
    steps.sort()
    span = steps[0][0]
    for factor, count in steps:
        if count and factor > span:
            return low + span, False
        span += factor * count
    return low + span, True


class _Finder:
    def __init__(self, view: View, axis: Axis) -> None:
        self.view = view
        self.guard = axis.guard
        self.access = axis.main_access
        self.conditions = sufficient(self.access.at.path)
        self.refuted = 0

    def missing(self, scenario: Scenario) -> Missing | None:
        guard = self.guard
        extent = scenario.integer(guard.bound)
        box = self.view.box(scenario, [guard.index]) if self.refuted < _MAX_REFUTED else None
        if extent is None or box is None:
            return None
        unreached = first_unreached(linear(guard.index, scenario), Bounds(scenario, box))
        if unreached is None or not 0 <= unreached[0] < extent:
            return None
        first, is_tail = unreached
        if is_tail and self._is_all_under_guard and self._lies_beyond(first, scenario, box):
            address = self._address_of(first, scenario)
            return Missing(first, extent, True, self.access, address or 0)
        for index in dict.fromkeys(
            (first, extent - 1) if not is_tail or extent - 1 > first else (first,)
        ):
            address = self._address_of(index, scenario)
            if address is None or self._is_touched(address, scenario, is_tail):
                continue
            if index == first or self._lies_beyond(index, scenario, box):
                return Missing(index, extent, is_tail or index != first, self.access, address)
        self.refuted += 1
        return None

    @cached_property
    def _is_all_under_guard(self) -> bool:
        """Say whether nothing but this index leads to the buffer, so that no address is needed."""
        launch, region = self.view.launch, self.access.region
        if region.size is not None or not self.access.is_write:
            return False
        others = [each for each in launch.entry.launches if each is not launch]
        if any(region in each.buffers and _may_follow(launch, each) for each in others):
            return False
        on_host = any(each.region is region for each in events_of(launch.host, Access))
        return not on_host and all(map(self._has_only_this_index, self._rivals(launch)))

    def _lies_beyond(self, index: int, scenario: Scenario, box: Box) -> bool:
        return bool(Bounds(scenario, box).of(self.guard.index)[1] < index)

    def _address_of(self, index: int, scenario: Scenario) -> int | None:
        """Return the offset that the access would use if some thread had this index."""
        own, offset = self.guard.index, self.access.offset
        box = self.view.box(scenario, [offset, *self.conditions]) or {}
        core = build.without_casts(own)
        replace = build.substituter({core: constant(index, core.type)})
        if replace(offset) is not offset:
            offset, conditions = replace(offset), [replace(each) for each in self.conditions]
        else:
            box |= {
                each: (0, max(index, box[each][1])) for each in leaves_with(THREAD | BLOCK, [own])
            }
            conditions = [*self.conditions, build.compare("==", own, constant(index))]
        point = solve(conditions, scenario, box).point
        if point is None:
            return None
        if offset.traits & UNKNOWABLE:
            return None if offset.traits & OPAQUE else 0
        address = scenario.choosing(point).integer(offset)
        size = self.access.region.size and scenario.integer(self.access.region.size)
        # A guard may be a capacity rather than a count: what lies outside the buffer isn't missed.
        return None if address is None or address < 0 or (size and address >= size) else address

    def _is_touched(self, address: int, scenario: Scenario, is_tail: bool) -> bool:
        launch, region = self.view.launch, self.access.region
        follows = self._follows_index(self.access.offset, scenario)
        if not follows and not is_tail:
            return True
        rivals = self._rivals(launch)
        if not follows:
            # The address is some function of the index, so all that counts is who passes the guard.
            rivals = [each for each in rivals if not self._has_only_this_index(each)]
        if len(rivals) > _MAX_RIVALS or any(
            self._may_touch(launch, each, address, scenario) for each in rivals
        ):
            return True
        others = [
            each
            for each in launch.entry.launches
            if each is not launch and region in each.buffers and _may_follow(launch, each)
        ]
        if any(self._makes_up(other, address, scenario, follows) for other in others):
            return True
        return is_tail and host_writes_tail(launch, region, scenario)

    def _has_only_this_index(self, access: Access) -> bool:
        """A thread that takes several elements has further indices, guarded or not."""
        own = self.access
        is_repeat = access.at.span == own.at.span and access.offset is not own.offset
        if is_repeat or leaves_with(DATA, [access.offset]) != leaves_with(DATA, [own.offset]):
            return False
        guards = [guard for each in access.at.path for guard in guards_in(each)]
        return {each for each in guards if each.bound is self.guard.bound} == {self.guard}

    def _rivals(self, launch: Launch) -> list[Access]:
        """Return a launch's accesses that could make up for the missing one."""
        rivals = {
            (each.offset, each.at.path): each
            for each in launch.accesses
            if each.region is self.access.region and each.is_write >= self.access.is_write
        }
        return list(rivals.values())

    def _follows_index(self, offset: Term, scenario: Scenario) -> bool:
        """Say whether the address is a multiple of the index, plus other things."""
        own, address = (linear(each, scenario).coefficients for each in (self.guard.index, offset))
        ratios = {address.get(atom, 0) / factor for atom, factor in own.items()}
        return len(ratios) == 1 and ratios != {0} and not offset.traits & UNKNOWABLE

    def _makes_up(self, other: Launch, address: int, scenario: Scenario, follows: bool) -> bool:
        """Say whether another launch may do the rest of this one's work, as a tail launch does."""
        if other.trace is None or other.trace.gap:
            return True
        rivals = self._rivals(other)
        if not follows or len(rivals) > _MAX_RIVALS:
            return bool(rivals)
        if not any(self._may_touch(other, each, address, scenario) for each in rivals):
            return False
        # After a warm-up, the same kernel does the work. Another kernel that also goes over what
        # this launch does cover is a pass of its own.
        if other.kernel is self.view.launch.kernel:
            return True
        box = self.view.box(scenario, [self.access.offset, *self.conditions]) or {}
        point = solve(self.conditions, scenario, box).point
        covered = None if point is None else scenario.choosing(point).integer(self.access.offset)
        return covered is None or not any(
            self._touching(other, each, covered, scenario).point is not None for each in rivals
        )

    def _may_touch(self, launch: Launch, access: Access, address: int, scenario: Scenario) -> bool:
        return self._touching(launch, access, address, scenario) != (None, True)

    def _touching(self, launch: Launch, access: Access, address: int, scenario: Scenario) -> Answer:
        """Look for a thread that touches the address, in any round of the host's loops."""
        chosen = {each: value for each, value in scenario.chosen.items() if not each.traits & ROUND}
        scenario = Scenario(chosen, scenario.target)
        indices = list(zip(THREAD_INDEX + BLOCK_INDEX, launch.block + launch.grid, strict=True))
        conditions = [
            *necessary([*launch.event.at.path, *access.at.path]),
            *(build.compare("<", index, size) for index, size in indices if size.traits & ROUND),
            build.compare("<=", access.offset, constant(address)),
            build.compare("<", constant(address - access.size_bytes, LONG), access.offset),
        ]
        # A host condition that the witness leaves open may hold.
        conditions = [
            each
            for each in conditions
            if each.traits & (PER_THREAD | ROUND) or scenario.value(each) is not None
        ]
        box = with_counters({}, scenario, conditions, ROUND)
        bounds = Bounds(scenario, box)
        box |= {index: (0, bounds.of(size)[1] - 1) for index, size in indices}
        return solve(conditions, scenario, with_counters(box, scenario, conditions))
