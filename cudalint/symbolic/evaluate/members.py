"""Which members of a record have been written, so that the others keep their values.

    for (...) { seed = draw(engine); relax<<<blocks, 256>>>(cells); }

A method that changes `engine` changes `*this`, but neither `blocks` nor `cells`.
"""

from __future__ import annotations

from collections.abc import Iterator

from cudalint.ir.types import ArrayType, RecordType, Type, layout_bytes
from cudalint.symbolic.evaluate.values import (
    Cells,
    Contents,
    Either,
    Fresh,
    Overlay,
    Region,
    as_cells,
)
from cudalint.symbolic.terms.linear import products
from cudalint.symbolic.terms.term import INPUT, Term

_MAX_LAYERS = 64


def written_since(old: Contents | None, new: Contents) -> tuple[list[range], set[Contents]] | None:
    """Return the bytes that were written over `old`, and what else is found under them."""
    was = as_cells(old) if old else None
    written, bottoms, layers = [], set(), [new]
    for layer in layers:
        if len(layers) > _MAX_LAYERS:
            return None
        if was and layer is was.under:
            continue
        below: tuple[Contents, ...] = ()
        if isinstance(layer, Cells):
            kept = was.cells if was and layer.under is was.under else {}
            cells = layer.cells.items()
            written += [range(at, at + it[0]) for at, it in cells if kept.get(at) != it]
            below = (layer.under,)
        elif isinstance(layer, Overlay):
            written.append(range(layer.start, layer.end))
            below = (layer.under,)
        elif isinstance(layer, Either):
            below = layer.then, layer.otherwise
        else:
            bottoms.add(layer)
        layers += [it for it in below if it not in layers]
    return written, bottoms


def overlap(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop


def scalars_in(type: Type, written: list[range], start: int = 0) -> Iterator[tuple[int, Type]]:
    """Yield the offset and type of each number and pointer that has some of those bytes."""
    if not any(overlap(it, range(start, start + layout_bytes(type))) for it in written):
        return
    if isinstance(type, RecordType):
        for field in type.fields:
            yield from scalars_in(field.type, written, start + field.offset_bytes)
    elif isinstance(type, ArrayType):
        for at in range(start, start + layout_bytes(type), layout_bytes(type.element) or 1):
            yield from scalars_in(type.element, written, at)
    else:
        yield start, type


def indexed_array(type: Type, offset: Term) -> range | None:
    """Return the bytes of the member that a varying offset into a record indexes."""
    if not isinstance(type, RecordType):
        return None
    first, start = products(offset).get((), 0), 0
    while isinstance(type, RecordType):
        before = [it for it in type.fields if start + it.offset_bytes <= first]
        if not before:
            return None
        start, type = start + before[-1].offset_bytes, before[-1].type
    member = range(start, start + layout_bytes(type))
    return member if isinstance(type, ArrayType) and first in member else None


def under_the_writes(held: Contents, member: range) -> Contents:
    """Ex) `count = 0;` leaves `sizes[level]` what the object came with."""
    written, bottoms = written_since(None, held) or ([], {held})
    is_kept = len(bottoms) == 1 and not any(overlap(member, it) for it in written)
    return bottoms.pop() if is_kept else held


def name_at(region: Region, offset: int) -> str:
    """Return how the code would spell a member. A container's count is its `size()`."""
    whole = Fresh(INPUT, region.name, region.type, is_pointed_at=region.variable is None)
    return whole.name_at(offset)
