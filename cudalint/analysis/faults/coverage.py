"""Coverage: is an element that was meant left out?

    if (i < n) out[i] = 0;    under    <<<n / 256, 256>>>

The guard means the elements below n, and the index ends at n / 256 * 256. The solver finds sizes
at which that is less: n = 1,000. The gap is then confirmed by the address that element 768 would
have, which no access of the kernel, no other launch and no copy touches.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from cudalint.analysis import extents, implied_extents
from cudalint.analysis.extents import Extent, GuardedIndex, Source, guarded_indices
from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import Launch, bare_input, inputs_of
from cudalint.analysis.program.view import View, question
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.threads.guards import Guard, division_in
from cudalint.analysis.threads.missing import Missing, MissingElements
from cudalint.analysis.threads.reach import Irregular, Reach, Unreached
from cudalint.analysis.threads.strides import follows_launch, step_not_taken
from cudalint.analysis.threads.unrolled import shifts_of
from cudalint.analysis.tiles import in_whole_shares
from cudalint.analysis.verdicts import Verdict
from cudalint.ir.types import FLOAT, LONG, IntType
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.evaluate.values import Space
from cudalint.symbolic.solve.query import Unknown, depends_on
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, conjuncts, necessary
from cudalint.symbolic.terms.linear import products, steps
from cudalint.symbolic.terms.term import (
    BLOCK,
    BLOCK_INDEX,
    COUNTER,
    DIVIDED,
    INPUT,
    OPAQUE,
    PER_THREAD,
    THREAD,
    UNKNOWABLE,
    ZERO,
    Term,
    constant,
    leaves_with,
    subterms,
)

_VECTOR_BYTES = (4, 8, 16)
_SOME_WIDTH = 768
_WIDEST_BORDER = 16


class Gap(NamedTuple):
    """`lanes` is above 1 where the gap is what is left after whole vectors."""

    extent: Extent
    missing: Missing
    verdict: Verdict
    lanes: int = 1

    @property
    def is_hole(self) -> bool:
        return self.missing.is_hole


@question("coverage")
def gaps(view: View) -> list[Gap]:
    launch = view.launch
    if launch.trace is None or launch.trace.gap or not _does_work(launch):
        return []
    for write, end in islice(_unknown_ends(launch), 1):
        view.give_up(depends_on(end, f"how much of `{launch.name_of(write.region)}` is meant"))
    found: dict[object, Gap | None] = {}
    for extent, access in _meant(view):
        # Copies of a guard, as unrolling makes them, stand or fall together.
        key = (extent.size, *leaves_with(THREAD | BLOCK, [extent.index]))
        if key not in found:
            found[key] = _gap_in(view, extent, access)
    in_extents = [gap for gap in found.values() if gap]
    remainders = (_after_whole_vectors(view, each) for each in guarded_indices(launch))
    return in_extents or [*filter(None, remainders)][:1]


def _does_work(launch: Launch) -> bool:
    """Ex) `if (threadIdx.x < n) printf("%f", v[threadIdx.x])` leaves nothing undone.

    A constant that is stored in a flag is no work on the elements either.
    """
    return any(
        access.is_write
        and (access.offset.value is None or getattr(access.value, "value", None) is None)
        and access.region.space is not Space.CONSTANT
        for access in launch.accesses
    )


def _unknown_ends(launch: Launch) -> Iterator[tuple[Access, Term]]:
    """Ex) `if (i < n) v[i] = 0`, where `n` was lost. A loop with a stride is right for any `n`."""
    writes = {it.at.path: it for it in launch.global_accesses if it.is_write and not it.escapes}
    for write in writes.values() if launch.event.args else ():
        for test in write.at.path if write.offset.traits & BLOCK else ():
            if _is_guard_of_unknown_size(test):
                yield write, leaves_with(UNKNOWABLE, [test])[0]


def _is_guard_of_unknown_size(test: Term) -> bool:
    """Ex) not `i < lengths[row]`, whose bound differs from thread to thread."""
    if test.op not in ("<", "<=") or not test.args[1].traits & UNKNOWABLE:
        return False
    index, bound = test.args
    return (
        isinstance(index.type, IntType)
        and index.traits & (BLOCK | COUNTER | UNKNOWABLE) == BLOCK
        and not any(it.traits & PER_THREAD for it in subterms([bound], into_leaves=True))
    )


def _meant(view: View) -> Iterator[tuple[Extent, Access]]:
    """A guard says best what is meant. The launch speaks for the writes that have none."""
    launch = view.launch
    only_clip = (_keeps_a_window_inside, _clips_a_part, _has_frames)
    for guarded in guarded_indices(launch):
        if not any(it(launch, guarded) for it in only_clip):
            yield guarded.meant_extent, guarded.main_access
    writes = {each.offset: each for each in launch.global_accesses if each.is_write}
    for write in writes.values():
        if write.offset.traits & OPAQUE:
            continue
        implied = [*extents.from_caps(launch, write), *extents.from_grid(view, write)]
        implied += extents.from_constant_grid(view, write)
        if not launch.has_unseen_code:
            implied += extents.from_ignored_axis(launch, write)
        for extent in implied:
            positions = leaves_with(THREAD | BLOCK, [extent.index])
            if not any(extents.guards_on(launch, write, each) for each in positions):
                yield extent, write
    for read in launch.global_accesses:
        earlier = implied_extents.from_earlier_pass(launch, read)
        if earlier and not any(read in accesses for _, accesses in guarded_indices(launch)):
            yield earlier, read


def _keeps_a_window_inside(launch: Launch, guarded: GuardedIndex) -> bool:
    """Ex) under `i < outputs`, `i * stride - pad < inputs` is no extent."""
    guard, first = guarded.guard, guarded.accesses[0].at
    if any(guard.condition in conjuncts(loop.test) for loop in first.loops):
        return False
    own = set(leaves_with(THREAD | BLOCK, [guard.index]))
    before = first.path[: first.path.index(guard.condition)]
    return any(
        other.condition in before
        and other.bound is not guard.bound
        and own == set(leaves_with(THREAD | BLOCK, [other.index]))
        for other, _ in guarded_indices(launch)
    )


def _clips_a_part(launch: Launch, guarded: GuardedIndex) -> bool:
    """Ex) `100 + x < width && 200 + y < height` leaves out as much before its start as after."""
    access = guarded.main_access
    guards = [it.guard for it in guarded_indices(launch) if access in it.accesses]
    starts = [products(it.index).get((), 0) for it in guards]
    return len(starts) > 1 and min(starts) > _WIDEST_BORDER


def _has_frames(launch: Launch, guarded: GuardedIndex) -> bool:
    """Ex) `(n - 400) / 160 + 1` blocks of 400 take whole frames, and drop what fills none."""
    axes = leaves_with(BLOCK, [guarded.guard.index])
    cut = division_in(launch.ends[axes[0]]) if len(axes) == 1 else None
    if cut is None or cut.rounding != "spare" or not cut.unit.integer:
        return False
    window = products(build.subtract(guarded.guard.bound, cut.extent))
    return window == {(): launch.block[0].integer} and window[()] > cut.unit.integer


def _gap_in(view: View, extent: Extent, access: Access) -> Gap | None:
    shifts = shifts_of(view, extent, access)
    try:
        unreached = Reach(view, extent.guard).unreached(extent.index, shifts)
    except Irregular:
        name = view.launch.name_of(access.region)
        view.give_up(Unknown(f"the index of `{name}` is too irregular"))
        return None
    elements = MissingElements(view, extent, access, unreached)
    verdict = grade(view, _suspicion(view, elements))
    missing = verdict and elements.under(verdict.scenario)
    return Gap(extent, missing, verdict) if verdict and missing else None


def _suspicion(view: View, elements: MissingElements) -> Suspicion:
    launch, extent, access = view.launch, elements.extent, elements.access
    is_missing = build.any_of(
        build.all_of(
            [
                it.condition,
                build.compare("<=", ZERO, it.value),
                build.compare("<", it.value, extent.size),
            ]
        )
        for it in elements.unreached
    )
    uniform = necessary(each for each in access.at.path if not each.traits & PER_THREAD)
    room = _room(launch, extent)
    signs, at_caps = _signs(view, extent, room), _at_caps(launch, extent)
    # The sizes in the address get values too, so that it can be worked out.
    shown = leaves_with(INPUT, [access.offset, *access.at.path, *launch.grid, *launch.block])
    query = view.query(conjuncts(is_missing), uniform + at_caps, shown)
    wide = [it for it in _with_borders(access) if it not in inputs_of([extent.size, *room])]
    query = query._replace(objection=elements.objection, usual=dict.fromkeys(wide, _SOME_WIDTH))
    # What is added to the index, as in `first + i < last`, is the launch's own if it sizes it.
    need = [extent.size, *(it for it in inputs_of([extent.index]) if it not in inputs_of(room))]
    # Ex) `blockIdx.x * tile + threadIdx.x`: the step between blocks is meant too.
    need += inputs_of([steps(extent.index)[1]])
    # Ex) in `i >= first && i < last`, both ends are meant.
    starts = [it.args[0] for it in access.at.path if it.op == "<=" and it.args[1] is extent.index]
    need += inputs_of(starts) & inputs_of(room)
    tail = next((each.value for each in elements.unreached if each.is_tail), None)
    return Suspicion(
        query,
        need,
        room,
        signs | (Sign.ANY_LAUNCH if at_caps else Sign.NONE),
        assumed=in_whole_shares(launch, extent),
        elements=extent.size,
        bounded=tail and (extent.size, tail),
    )


def _with_borders(access: Access) -> list[Term]:
    """Ex) `w`, under `x > 0 && x < w - 1`: no thread gets there at its least values."""
    tests = (it for it in access.at.path if it.op in ("<", "<=") and it.traits & PER_THREAD)
    bounds = (products(it.args[1]) for it in tests)
    sums = [it for it in bounds if min(it.values(), default=0) < 0]
    added = (factor for each in sums for it, n in each.items() if n > 0 for factor in it)
    return leaves_with(INPUT, added)


def _room(launch: Launch, extent: Extent) -> list[Term]:
    """Return the sizes that decide how far an index gets."""
    loops = [counter.source for counter in leaves_with(COUNTER, [extent.index])]
    own = extent.guard and extent.guard.condition
    tests = [loop.test for loop in loops if own not in subterms([loop.test])]
    ignored = [launch.ends[index] for index in launch.ignored_axes]
    return [*launch.sizes_behind([extent.index]), *tests, *ignored]


def _signs(view: View, extent: Extent, room: list[Term]) -> Sign:
    launch, guard = view.launch, extent.guard
    signs = Sign.IN_FLOATS if any(it.type is FLOAT for it in subterms(room)) else Sign.NONE
    if extent.source is Source.EARLIER_PASS:
        return signs
    if guard is None:
        # Ex) `<<<n / 256, 256>>>` with no guard at all: n may be known to divide.
        return signs | (Sign.ASSUMED if extent.division else Sign.MEANT)
    if follows_launch(launch, guard) or are_axes_crossed(view, guard):
        return signs | Sign.ANY_LAUNCH
    if _grid_lacks_a_factor(launch, extent, room):
        return signs | Sign.ANY_LAUNCH
    if stray := _of_a_stray_axis(launch, guard):
        return signs | stray
    return signs | (Sign.MEANT if step_not_taken(view, guard) else Sign.NONE)


def _grid_lacks_a_factor(launch: Launch, extent: Extent, room: list[Term]) -> bool:
    """Ex) `(width + 255) / 256` blocks under `i < width * height`: no caller has just one row."""
    cuts = [division_in(it) for it in room if inputs_of([it])]
    if len(cuts) != 1 or cuts[0] is None or not cuts[0].unit.integer:
        return False
    axes = leaves_with(BLOCK, [extent.index])
    if any(implied_extents.tests_this_edge(launch, it, cuts[0].extent) for it in axes):
        return False  # Another guard agrees with the grid, so the slip is in this one.
    sizes = [products(it) for it in (cuts[0].extent, extent.size)]
    if extent.index.traits & (COUNTER | INPUT) or any([*it.values()] != [1] for it in sizes):
        return False
    covered, meant = ({factor for product in it for factor in product} for it in sizes)
    return covered < meant and all(map(bare_input, meant))


def _at_caps(launch: Launch, extent: Extent) -> Path:
    """However a caller ties the extent to the launch, a cap says that it may be more than that.

    Ex) `<<<1, min(source.columns, 768)>>>` for `threadIdx.x < target.columns`.
    """
    sizes = [build.without_casts(each) for each in launch.sizes_behind([extent.index])]
    open_sizes = [each for each in sizes if inputs_of([each])]
    caps = [next((it for it in each.args if it.integer), None) for each in open_sizes]
    is_separate = not inputs_of(open_sizes) & inputs_of([extent.size]) and inputs_of([extent.size])
    if not is_separate or extent.index.traits & COUNTER or None in caps:
        return ()
    has_other_inputs = inputs_of([extent.index]) - inputs_of(open_sizes)
    if has_other_inputs or any(size.op != "min" for size in open_sizes):
        return ()
    return tuple(
        build.compare("==", size, cap) for size, cap in zip(open_sizes, caps, strict=True) if cap
    )


def are_axes_crossed(view: View, guard: Guard) -> bool:
    """Say whether this guard's extent sizes another axis of the grid, whose guard's sizes this."""
    launch = view.launch

    def blocks_behind(one: Guard) -> Term | None:
        used = leaves_with(BLOCK, [one.index])
        return launch.ends[used[0]] if len(used) == 1 else None

    def is_cut_from(blocks: Term | None, one: Guard) -> bool:
        if blocks is None or blocks.integer is None or one.bound.integer is None:
            return blocks is not None and inputs_of([blocks]) == inputs_of([one.bound]) != set()
        units = [it.integer or 0 for part, it in steps(one.index)[0].items() if part.traits & BLOCK]
        return max(units, default=0) > 0 and blocks.integer == -(-one.bound.integer // max(units))

    own = blocks_behind(guard)
    return not is_cut_from(own, guard) and any(
        blocks_behind(other) is not own
        and is_cut_from(own, other)
        and is_cut_from(blocks_behind(other), guard)
        for other, _ in guarded_indices(launch)
    )


def _of_a_stray_axis(launch: Launch, guard: Guard) -> Sign:
    """The grid may have this guard's extent on another axis, or another's extent on this.

    Ex) `dim3(rows, (width + 255) / 256)`, where `blockIdx.x` goes along the width, is a slip.
    Ex) `dim3(tiles(width), tiles(width))`, under `x < width && y < height`, may be for squares.
    """
    axes, own = leaves_with(BLOCK, [guard.index]), inputs_of([guard.bound])
    sizing = inputs_of(launch.ends[it] for it in axes)
    if len(axes) != 1 or not own or not sizing or own & sizing or inputs_of([guard.index]):
        return Sign.NONE
    for axis in (it for it in BLOCK_INDEX if it is not axes[0]):
        if cut := extents.cut_from(launch, axis):
            is_tested = implied_extents.tests_this_edge(launch, axis, cut.extent)
            if inputs_of([cut.extent]) == (sizing if is_tested else own):
                return Sign.ANY_LAUNCH | (Sign.ASSUMED if is_tested else Sign.NONE)
    return Sign.NONE


def _after_whole_vectors(view: View, guarded: GuardedIndex) -> Gap | None:
    """Ex) `if (i < n / 4) quads[i] = ...`, where nothing does the last `n % 4` elements."""
    guard, write = guarded.guard, guarded.main_access
    element_bytes = view.launch.element_bytes(write.region)
    if not write.is_write or write.size_bytes not in _VECTOR_BYTES or guard.is_inclusive:
        return None
    lanes = write.size_bytes // (element_bytes or write.size_bytes)
    division = division_in(guard.bound)
    if lanes < 2 or extents.step_bytes(guard.index, write, view.telling) != write.size_bytes:
        return None
    if division and division.rounding == "down" and division.unit.value == lanes:
        size = division.extent
    elif guard.bound.traits & DIVIDED and write.region.size:
        size = build.binary("/", LONG, write.region.size, constant(write.size_bytes // lanes))
    else:
        return None
    done = build.multiply(guard.bound, constant(lanes))
    extent = Extent(build.multiply(guard.index, constant(lanes)), size, Source.GUARD, guard)
    is_part_of_one = build.compare("<", size, build.add(done, constant(lanes)))
    has_one = build.compare("<", ZERO, done)
    rest = Unreached(done, build.all_of([has_one, is_part_of_one]), is_tail=True)
    elements = MissingElements(view, extent, write, [rest], is_past_guard=True)
    suspicion = _suspicion(view, elements)._replace(need=[size], room=(), signs=Sign.ASSUMED)
    verdict = grade(view, suspicion)
    missing = verdict and elements.under(verdict.scenario)
    return Gap(extent, missing, verdict, lanes) if verdict and missing else None
