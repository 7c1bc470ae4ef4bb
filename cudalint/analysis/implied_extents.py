"""Extents that only several parts of a program show together.

c[(by * 64 + ty * 4 + i) * n + x] = sum;    a tile's store, under `(m + 63) / 64` blocks
if (x < w && y < w)                         a guard on the other axis's size
a[row * n + k], for k < depth               rows that lie the size of another axis apart
second<<<1, 128>>>(sums)                    after 512 blocks have each left a sum
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from cudalint.analysis.extents import Extent, Source, cut_from, guarded_indices, guards_on
from cudalint.analysis.program.launch import Launch, bare_input, events_of, inputs_of
from cudalint.analysis.program.view import View
from cudalint.analysis.threads.guards import Guard
from cudalint.ir import expressions as ex
from cudalint.ir import statements as st
from cudalint.ir.walk import walk
from cudalint.symbolic.evaluate.events import Access, Transfer
from cudalint.symbolic.evaluate.values import Space
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.intervals import Bounds
from cudalint.symbolic.terms.linear import Factors, product_of, products, steps
from cudalint.symbolic.terms.term import (
    BLOCK,
    BLOCK_INDEX,
    PER_THREAD,
    THREAD,
    UNKNOWABLE,
    ZERO,
    Term,
    constant,
    divisions,
    leaves_with,
    subterms,
)


def from_tiles(view: View, access: Access) -> Iterator[Extent]:
    """Yield the sizes that the grid was cut from, for a store that fills its block's share."""
    launch = view.launch
    for block_index in BLOCK_INDEX if access.is_write else ():
        division = cut_from(launch, block_index)
        unit = division and division.rounding == "up" and division.unit.integer
        if not division or not unit or unit == 1 or guards_on(launch, access, block_index):
            continue
        within = _along(access.offset, block_index, unit)
        if within is not None and _bounds(view, access).of(within) == (0, unit - 1):
            index = build.add(build.multiply(block_index, division.unit), within)
            yield Extent(index, division.extent, Source.GRID, None, division)


def _along(offset: Term, block_index: Term, unit: int) -> Term | None:
    """Return how far an address is into its block's share, along one axis."""
    own = [it for it in products(offset).items() if block_index in leaves_with(BLOCK, it[0])]
    if len(own) != 1 or block_index not in own[0][0] or offset.traits & UNKNOWABLE:
        return None
    (factors, per_block), parts = own[0], []
    step, rest = divmod(per_block, unit)
    for others, coefficient in products(offset).items() if step > 0 and not rest else ():
        varying = [it for it in others if it.traits & PER_THREAD]
        is_along = _sizes(others) == _sizes(factors) and not any(
            it.traits & BLOCK for it in varying
        )
        if is_along and coefficient % step == 0 and 0 < coefficient < per_block:
            parts.append(product_of(varying, coefficient // step))
    return build.total(parts) if parts else None


def _sizes(factors: Factors) -> Factors:
    return tuple(it for it in factors if not it.traits & PER_THREAD)


def _bounds(view: View, access: Access) -> Bounds:
    bounds = Bounds(view.base, {})
    for position, end in view.launch.ends.items():
        bounds.known[position] = 0, max(bounds.most(end) - 1, 0)
    bounds.assume(access.at.path)
    return bounds


def tests_this_edge(launch: Launch, block_index: Term, size: Term) -> bool:
    """Say whether some guard holds an index along that axis below that size."""
    return any(
        products(guard.bound) == products(size) and _axes(guard) == [block_index]
        for guard, _ in guarded_indices(launch)
    )


def _as_input(size: Term) -> Term | None:
    """Ex) `n + 16 - 1 - 15`, which is what a rounded grid was cut from, is `n`."""
    return next((it for it in inputs_of([size]) if products(size) == {(it,): 1}), None)


def _axes(guard: Guard) -> list[Term]:
    return leaves_with(BLOCK, [guard.index])


def behind_a_wrong_guard(launch: Launch, access: Access, extent: Extent) -> Extent | None:
    """The grid says better than a guard where the data ends, if the kernel shows that it slipped.

    Ex) `if (x < rows * width) sums[x] = sum`, where the loads are under `x < width`.
    Ex) `if (x < width && y < width)`, under a grid that is cut from `width` and `height`.
    """
    guard = extent.guard
    if guard is None or len(axes := _axes(guard)) != 1 or inputs_of([guard.index]):
        return None
    size, bound = _as_input(extent.size), products(guard.bound)
    own = guards_on(launch, access, axes[0])
    if size is None or len(own) != 1 or len(bound) != 1 or bare_input(guard.bound) is size:
        return None
    factors = next(iter(bound))
    is_a_multiple = size in factors and len(factors) > 1 and tests_this_edge(launch, axes[0], size)
    is_anothers = any(
        (other := cut_from(launch, axis))
        and products(other.extent) == bound
        and tests_this_edge(launch, axis, guard.bound)
        for axis in BLOCK_INDEX
        if axis is not axes[0]
    )
    if not is_a_multiple and not is_anothers:
        return None
    return Extent(extent.index, extent.size, Source.GRID, None, extent.division, guard)


def from_rows(launch: Launch, access: Access) -> Extent | None:
    """A pitch may be any number that a row fits in, but not the length of another axis.

    Ex) `a[row * n + k]` for `k < depth`, under a grid that is cut from `m` and `n`.
    """
    if from_rows not in launch.facts:
        cuts = (cut_from(launch, axis) for axis in BLOCK_INDEX)
        launch.facts[from_rows] = {_as_input(it.extent) for it in cuts if it} - {None}
    axes: set[Term] = launch.facts[from_rows]
    rows = _rows_of(access) if len(axes) > 1 else None
    if rows is None:
        return None
    pitch, count, column, length = rows
    if pitch is length or (pitch not in axes and pitch is not count):
        return None
    # Ex) `b[k * b.width + x]` under `x < c.width`, where the grid has `b.width` along that `x`
    along = (cut_from(launch, it) for it in leaves_with(BLOCK, [column]))
    if any(it and _as_input(it.extent) is pitch for it in along):
        return None
    # Ex) `m[row * n + k]` beside `m[row * n + column]` is a part of the same row.
    alike = (it for it in launch.global_accesses if it.region is access.region)
    if any(it.is_write or (_rows_of(it) or ())[::3] != (pitch, length) for it in alike):
        return None
    return Extent(column, pitch, Source.ROW, wrong_guard=Guard(column, column, length, False))


def _rows_of(access: Access) -> tuple[Term, Term, Term, Term] | None:
    """Return the pitch of an address, the bound of its row, its column and the column's bound."""
    by_size: dict[Factors, dict[Factors, int]] = {}
    for factors, coefficient in products(access.offset).items():
        varying = tuple(it for it in factors if it.traits & PER_THREAD)
        by_size.setdefault(_sizes(factors), {})[varying] = coefficient
    pitches = [it[0] for it in by_size if len(it) == 1 and bare_input(it[0])]
    if len(pitches) != 1 or len(by_size) != 2 or () not in by_size:
        return None
    row, column = (_tested(access, by_size[it]) for it in ((pitches[0],), ()))
    return (pitches[0], row[1], *column) if row and column else None


def _tested(access: Access, scaled: Mapping[Factors, int]) -> tuple[Term, Term] | None:
    """Return the index that is so many bytes, and the input that the path holds it below."""
    for test in (it for it in access.at.path if it.op == "<"):
        index, bound = test.args[0], bare_input(test.args[1])
        if bound and products(build.multiply(index, constant(access.size_bytes))) == scaled:
            return index, bound
    return None


def from_earlier_pass(launch: Launch, access: Access) -> Extent | None:
    """One block that reads what each block of an earlier launch has left means to read it all."""
    region, unit = access.region, access.size_bytes
    if access.is_write or not region.is_made_here or region.space is not Space.DEVICE:
        return None
    parts, first = steps(access.offset)
    if any(it.value != 1 for it in launch.grid) or first.value != 0 or not parts:
        return None
    if access.offset.traits & UNKNOWABLE or any((it.integer or 1) % unit for it in parts.values()):
        return None
    users = [it for it in launch.entry.launches if region in it.buffers]
    at = users.index(launch) if launch in users else 0
    copies = [it.source.region for it in events_of(launch.host, Transfer) if it.source]
    if (
        at == 0
        or region in copies
        or any(it.site != launch.site for it in users[at + 1 :] if it.site != users[at - 1].site)
    ):
        return None
    earlier = users[at - 1]
    stores = [products(it.offset) for it in earlier.accesses if it.region is region]
    if not stores or any(it != {(BLOCK_INDEX[0],): unit} for it in stores):
        return None
    index = build.total(product_of([it], (step.integer or 0) // unit) for it, step in parts.items())
    return Extent(index, earlier.grid[0], Source.EARLIER_PASS)


def from_the_start(view: View, access: Access) -> Extent | None:
    """Return the start of a buffer from outside, if one of the first threads goes before it.

    Ex) `v[i - 1]` under `i + 1 < n`, or `v[(i - 1) % n]`. Otherwise `v` may point past a border.
    """
    offset, path = access.offset, access.at.path
    tests = [it for it in path if it.traits & THREAD]
    if any(it.traits & UNKNOWABLE for it in (offset, *path)):
        return None
    if not any(map(_is_of_a_border, tests)) and not goes_round(offset):
        return None
    taken_away = [it.args[1] for it in subterms([offset]) if it.op == "-"]
    if not taken_away or inputs_of(taken_away):
        return None
    first = dict.fromkeys(view.launch.ends, 0)
    for moved in ({}, *({it: 1} for it in leaves_with(THREAD, [offset]))):
        thread = view.telling.choosing(first | moved)
        if (thread.integer(offset) or 0) < 0 and thread.satisfies(tests):
            return Extent(offset, ZERO, Source.START)
    return None


def goes_round(offset: Term) -> bool:
    """Ex) `(i - 1) % n` is meant to lead from the first element to the last."""
    rests = (it.args[0] for it in divisions([offset]) if it.op == "%")
    return any(it.traits & THREAD and products(it).get((), 0) < 0 for it in rests)


def _is_of_a_border(test: Term) -> bool:
    """Ex) `i + 1 < n` or `i != n - 1`, but not `i < n`, `i <= n - 1` or `i < 256`."""
    if test.op not in ("<", "<=", "!=") or not inputs_of([test]):
        return False
    return products(build.subtract(*test.args)).get((), 0) != (test.op == "<=")


def ignored_count(launch: Launch, size: Term) -> str | None:
    """Name the parameter that tells a kernel how long a buffer is, if it never looks at it.

    In `main` there is no caller to make a separate grid fit.
    """
    kernel, own = launch.kernel, inputs_of([size])
    if not launch.host.is_of_main or kernel is None or kernel.body is None or len(own) != 1:
        return None
    if not inputs_of(launch.grid) or not own.isdisjoint(inputs_of([*launch.grid, *launch.block])):
        return None
    nodes = list(walk(kernel.body))
    used = {it.variable for it in nodes if isinstance(it, ex.Var)}
    if any(isinstance(it, st.Lost | ex.Lambda | ex.Unknown) for it in nodes):
        return None
    given = [
        parameter
        for parameter, (value, _) in zip(kernel.params, launch.event.args or (), strict=False)
        if isinstance(value, Term) and bare_input(value) in own
    ]
    return given[0].name if given and used.isdisjoint(given) else None
