"""Where two accesses meet, and which sizes are left to the caller in that.

    if (x < width && y < height) out[y * pitch + x] = 0;      `pitch` is the caller's to choose
    if (x < width && y < height) out[y * height + x] = 0;     `height` also bounds an index

Some `pitch` makes the first collide, but no caller would pass it. The second collides as it stands.
"""

from __future__ import annotations

from collections.abc import Iterable

from cudalint.analysis import conventions
from cudalint.analysis.callers import argument_count, has_free_grid
from cudalint.analysis.extents import guarded_indices
from cudalint.analysis.program.launch import Launch, bare_input, inputs_of
from cudalint.analysis.program.view import View
from cudalint.analysis.threads import collisions
from cudalint.analysis.threads.guards import division_in
from cudalint.analysis.threads.pairs import Pair
from cudalint.analysis.threads.updates import update_by
from cudalint.analysis.tiles import in_whole_shares
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path
from cudalint.symbolic.terms.divisibility import is_multiple
from cudalint.symbolic.terms.linear import steps
from cudalint.symbolic.terms.term import (
    BLOCK_INDEX,
    DATA,
    INPUT,
    PER_THREAD,
    THREAD,
    UNKNOWABLE,
    Term,
    constant,
    leaves_with,
    subterms,
)

_FEW = constant(4)
_ROUND_SIZE = constant(16)


def meeting_of(view: View, pair: Pair) -> Path:
    """Return the conditions that the two touch one address, whatever their caller chooses."""
    first, second, twin = pair[:3]
    if collisions.scatters_over_a_clear(first, second):
        return ()
    is_at_hand = first.region.is_shared or _clears_and_counts(first, second)
    if is_at_hand and not first.offset.traits & second.offset.traits & DATA:
        for slot, other in ((first, second.offset), (second, twin(first.offset))):
            if collisions.is_any_slot(slot):
                return collisions.within_reach(slot, other, view.base)
    of_block = {bare_input(size) for size in view.launch.block}
    offsets = [first.offset, second.offset]
    own = inputs_of(offsets) - of_block - {*argument_count(view.host, offsets)}
    # An input in an address is the caller's to choose, unless it also bounds an index there.
    # Ex) in `out[y * height + x]`, under `x < width && y < height`, the pitch is not.
    bounding = _measured_in(bounds_of(view.launch, first, second)) - of_block
    is_tight = first.offset is second.offset or (len(own) <= 1 and own <= bounding)
    is_tight |= any(_fills_the_tile(view.launch, it, own) for it in (first, second))
    # Ex) nor is the stride of the table in `out[rows[i * stride]]` ever 0.
    loads = leaves_with(DATA, offsets)
    of_tables = inputs_of(address for it in loads for address in it.args) - own - bounding
    of_tables -= inputs_of(view.launch.block)
    loose = of_tables | (own - bounding if is_tight else own)
    loose -= own if _folds_a_sum(first, second) else set()
    return collisions.same_address(twin, first, second, loose)


def _clears_and_counts(first: Access, second: Access) -> bool:
    """Ex) `if (i < 256) bins[i] = 0;` and then `atomicAdd(&bins[text[i]], 1)`, in any block"""
    is_clear = isinstance(first.value, Term) and first.value.value == 0 and not first.is_atomic
    return is_clear and bool(first.offset.traits & THREAD) and second.accumulates


def taken_for_granted(launch: Launch, pair: Pair) -> Path:
    """Return what keeps stores apart that the code may take for granted, or that bounds are for.

    Ex) `out[i * 16 + k]` for `k < fields` overlaps only with many fields. And without a guard,
    `out[y * w + x]` spills into the next row only where the width is no whole number of blocks.
    """
    first, second, twin = pair[:3]
    bounds = bounds_of(launch, first, second)
    in_sight = inputs_of([*launch.grid, *launch.block, first.offset, second.offset])
    counts = [
        it
        for it in leaves_with(INPUT, bounds)
        if it not in in_sight and first.is_write and second.is_write
    ]
    # Ex) `tile[t % (width / 2)]` is written for widths that halve evenly.
    quotients = [it.args for it in subterms([first.offset, second.offset]) if it.op == "/"]
    divided = leaves_with(INPUT, filter(None, (bare_input(it) for it, _ in quotients)))
    # Ex) `tiles[row * (width / 128) + column / 128]` is written for whole tiles.
    tiled = [(size, unit) for it, unit in quotients if unit.integer and (size := bare_input(it))]
    cuts = [division_in(it) for it in launch.grid if it in bounds and inputs_of([it])]
    guarded = (it.extent for it in guarded_indices(launch) if first in it.accesses)
    # Ex) `void run(dim3 grid)`: its caller knows whether the kernel takes several rows of blocks.
    further_axes = BLOCK_INDEX[1:] if has_free_grid(launch, [*in_sight]) else ()
    return (
        *(test for extent in guarded for test in in_whole_shares(launch, extent)),
        *(build.compare("<=", count, _FEW) for count in counts),
        *conventions.as_powers_of_two(launch, [first.offset, second.offset]),
        *(is_multiple(size, _ROUND_SIZE) for size in divided),
        *(is_multiple(size, unit) for size, unit in tiled),
        *(is_multiple(it.extent, it.unit) for it in cuts if it),
        *(build.compare("==", twin(it), it) for it in further_axes),
    )


def bounds_of(launch: Launch, first: Access, second: Access) -> list[Term]:
    return _bounds(launch, first) + _bounds(launch, second)


def _folds_a_sum(first: Access, second: Access) -> bool:
    """Ex) `sums[i / size % groups] += v[i]`: no caller's sizes give each thread its own element."""
    update = update_by(first) if first is second and not first.offset.traits & UNKNOWABLE else None
    if update is None or not update.always_adds:
        return False
    pending = [first.offset]
    while pending:
        part = pending.pop()
        if part.op == "leaf" and part.traits & INPUT:
            return False
        if part.traits & INPUT:
            is_folded = part.op in ("/", "%") and not part.args[1].traits & PER_THREAD
            pending += part.args[:1] if is_folded else part.args
    return True


def _fills_the_tile(launch: Launch, access: Access, sizes: set[Term]) -> bool:
    """Ex) `tile[j]` for `j < 256 + left + right` leaves no size of `tile[t + left]` to a caller."""
    is_plain = (
        access.is_write and access.region.is_shared and not inputs_of([access.offset]) & sizes
    )
    return is_plain and any(sizes <= _measured_in([it]) for it in _bounds(launch, access))


def _measured_in(bounds: Iterable[Term]) -> set[Term]:
    """Ex) `pitch % 4 == 0 ? width / 4 : width` is chosen by the pitch, but measures the width.

    And `width / head_size` says how many heads there are, but not how far an index goes in one.
    """
    found: set[Term] = set()
    pending = list(bounds)
    while pending:
        term = pending.pop()
        if term.traits & INPUT and term not in found:
            found.add(term)
            pending += {"select": term.args[1:], "/": term.args[:1]}.get(term.op, term.args)
    return {each for each in found if each.op == "leaf"}


def _bounds(launch: Launch, access: Access) -> list[Term]:
    """Return what limits the indices of an address: guards, loops, or else the launch's sizes."""
    own = set(leaves_with(PER_THREAD, [access.offset]))
    tests = [it for it in access.at.path if own and own.issuperset(leaves_with(PER_THREAD, [it]))]
    bounds = [test for test in tests if test.traits & PER_THREAD and test.op in ("<", "<=")]
    limits = [it for test in bounds for it in (test.args[1], steps(test.args[0])[1])]
    free = own.difference(leaves_with(PER_THREAD, bounds))
    return [*limits, *launch.sizes_behind(list(free))]
