"""Signs that a launch means whole tiles or shares, although nothing checks that it gets them."""

from __future__ import annotations

import math
from collections.abc import Mapping

from cudalint.analysis.extents import Extent, cut_from, guarded_indices
from cudalint.analysis.program.launch import Launch, bare_input, inputs_of
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.terms.build import multiply, without_casts
from cudalint.symbolic.terms.conditions import Path
from cudalint.symbolic.terms.divisibility import is_multiple
from cudalint.symbolic.terms.linear import Factors, products, steps
from cudalint.symbolic.terms.term import (
    BLOCK,
    BLOCK_INDEX,
    INPUT,
    PER_THREAD,
    THREAD,
    Term,
    constant,
    leaves,
    leaves_with,
    subterms,
)

_SHARES = (2, 3, 4, 8, 16)  # elements that a thread takes in a row
_LEAST_PANEL = 8
_ELEMENT_BYTES = (1, 2, 4, 8, 16)


def works_on_whole_tiles(launch: Launch, access: Access, extent: Extent) -> bool:
    unit = extent.division.unit.integer if extent.division and not extent.guard else None
    return bool(unit and (_is_blocked(launch, extent) or _is_laid_out_in(unit, access)))


def _is_blocked(launch: Launch, extent: Extent) -> bool:
    """Ex) a matrix product that stages 128 × 128 tiles for 16 × 16 threads, and tests no edge.

    So is one whose blocks each sum over a whole tile of a rounded axis: no guard would mend that.
    """
    items = [
        step.integer or 0 for part, step in steps(extent.index)[0].items() if part.traits & THREAD
    ]
    tests_an_edge = any(it.guard.index.traits & BLOCK for it in guarded_indices(launch))
    is_staged = any(each.region.is_shared for each in launch.accesses)
    is_tiled = max(items, default=0) > 1 or _splits_a_sum(launch)
    return is_tiled and is_staged and not tests_an_edge and _is_planar(launch)


def _splits_a_sum(launch: Launch) -> bool:
    """Ex) each `blockIdx.x` takes 256 rows of a matrix, and all add to the same results."""
    axes = [it for it in BLOCK_INDEX if cut_from(launch, it)]
    sums = [it.offset for it in launch.global_accesses if it.accumulates]
    return any(axis not in leaves(offset) for axis in axes for offset in sums)


def _is_planar(launch: Launch) -> bool:
    return len(leaves_with(BLOCK, [each.offset for each in launch.global_accesses])) > 1


def _is_laid_out_in(unit: int, access: Access) -> bool:
    """Ex) `v[column / 32 * 32 * rows + row * 32 + column % 32]`, under blocks of 32 columns."""
    return any(
        (part.op, part.args[1].integer) in (("%", unit), ("&", unit - 1))
        for part in subterms([access.offset])
        if part.op in ("%", "&") and part.args[0].traits & BLOCK
    )


def in_whole_panels(access: Access) -> Path:
    """Ex) `v[(column >> 5) * 32 * rows + row * 32 + (column & 31)]` is laid out in panels of 32.

    It takes `columns` for a multiple of 32.
    """
    parts = subterms([access.offset])
    rests = {(it.args[0], _unit_of(it)) for it in parts if it.op in ("%", "&")}
    panels = [it for it in parts if it.op in ("/", ">>") and (it.args[0], _unit_of(it)) in rests]
    panels = [it for it in panels if _unit_of(it) >= _LEAST_PANEL and it.traits & PER_THREAD]
    in_elements = [it for it in parts if panels and it.op == "*" and it is not access.offset]
    units = [
        _unit_of(panel)
        for product in in_elements
        for factors, pitch in products(product).items()
        for panel in panels
        if panel in factors and len(factors) > 1 and pitch % _unit_of(panel) == 0
    ]
    sizes = leaves_with(INPUT, [access.offset, *access.at.path]) if units else []
    return tuple(is_multiple(it, constant(max(units))) for it in sizes)


def in_whole_groups(launch: Launch, access: Access) -> Path:
    """Ex) `v[i - i % 32 + i % 32 / 2 + 16]` under `i < n` takes `n` for whole groups of 32."""
    rests = [
        it for it in subterms([access.offset]) if it.op == "%" and _unit_of(it) >= _LEAST_PANEL
    ]
    return tuple(
        is_multiple(guard.bound, constant(_unit_of(rest)))
        for guard, accesses in (guarded_indices(launch) if rests else ())
        for rest in rests
        if access in accesses and inputs_of([guard.bound])
        if products(rest.args[0]) == products(guard.index)
    )


def _unit_of(part: Term) -> int:
    """Ex) 32, for each of `i / 32`, `i >> 5`, `i % 32` and `i & 31`."""
    operand = part.args[1].integer or 0
    return 1 << operand % 64 if part.op == ">>" else operand + (part.op == "&")


def is_padded_on_the_host(launch: Launch, extent: Extent) -> bool:
    """Ex) `pool.take(blocks * 256 * sizeof(float))`: the host works out the rounded size."""
    if extent.division is None or extent.guard:
        return False
    grids = [launch.ends[index] for index in leaves_with(BLOCK, [extent.index])]
    padded = [products(multiply(blocks, extent.division.unit)) for blocks in grids]
    size, unit = extent.size, extent.division.unit
    return any(
        _is_a_multiple_of(products(term), padded) if term.op == "*" else _pads(term, size, unit)
        for term in launch.host.origins
    )


def _is_a_multiple_of(size: Mapping[Factors, int], counts: list[Mapping[Factors, int]]) -> bool:
    """Ex) `blocks * 1024` bytes, for `blocks * 256` elements."""
    return any(
        size == {factors: it * element_bytes for factors, it in count.items()}
        for count in counts
        for element_bytes in _ELEMENT_BYTES
    )


def _pads(term: Term, size: Term, unit: Term) -> bool:
    """Ex) `(256 - n % 256) % 256`"""
    short = without_casts(term.args[0]) if term.op == "%" else term
    rest = without_casts(short.args[1]) if short.op == "-" else short
    is_rest = rest.op == "%" and products(rest.args[0]) == products(size)
    return short.op == "-" and is_rest and rest.args[1].value == unit.value is not None


def has_padded_rows(launch: Launch, access: Access, extent: Extent) -> bool:
    """Ex) `sums[(row * tiles + tile) * 32 + lane]`, under `tiles` blocks: a row has whole tiles."""
    grids = [without_casts(launch.ends[it]) for it in leaves_with(BLOCK, [extent.index])]
    moving = {position for position, end in launch.ends.items() if end.value != 1}
    rows = (it for it in products(access.offset) if moving & {*leaves_with(PER_THREAD, it)})
    return not extent.guard and any(grid in factors for factors in rows for grid in grids)


def has_a_halo(access: Access, extent: Extent) -> bool:
    """Ex) rows lie `width + 2 * RADIUS` apart, so that a load past the width finds a border."""
    if access.is_write or extent.guard:
        return False
    size = dict(products(extent.size))
    first = size.pop((), 0)
    # Ex) a stencil over `last - first` cells from `first` on reads a part of a larger grid.
    if any(it < 0 for it in size.values()) or _starts_within_a_larger_array(access, extent):
        return True
    factors = [it for part in subterms([access.offset]) if part.op == "*" for it in part.args]
    return any(
        pitch.pop((), 0) > first and pitch == size
        for pitch in (dict(products(it)) for it in factors)
    )


def _starts_within_a_larger_array(access: Access, extent: Extent) -> bool:
    """Ex) `u[(row + border) * pitch + column]` has rows before its first, and so after its last."""
    parts = [{*factors} for factors in products(access.offset)]
    axes = {*leaves_with(BLOCK, [extent.index])}
    pitches = [it - axes for it in parts if axes < it and inputs_of(it - axes)]
    shifts = [it - pitch for pitch in pitches for it in parts if pitch < it]
    return any(len(it) == 1 and bare_input(*it) for it in shifts)


def in_whole_shares(launch: Launch, extent: Extent) -> Path:
    """Ex) `if (t * 8 < n)`, before eight elements that have no test, takes `n % 8` for 0."""
    guard, units = extent.guard, [it.integer for it in steps(extent.index)[0].values()]
    share = math.gcd(*(it or 0 for it in units))
    if guard is None or share not in _SHARES or not inputs_of([extent.size]):
        return ()
    if any(it is not guard and it.bound is guard.bound for it, _ in guarded_indices(launch)):
        return ()
    return (is_multiple(extent.size, constant(share)),)
