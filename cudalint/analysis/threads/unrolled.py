"""Is an access one of several that were written out in place of a loop?

    sum = i < n ? v[i] : 0;
    if (i + 256 < n) sum += v[i + 256];

Taken alone, `i` skips every other 256 elements. Together they are an index with one more digit.
"""

from __future__ import annotations

from itertools import pairwise

from cudalint.analysis.extents import Extent, step_bytes
from cudalint.analysis.program.view import View
from cudalint.analysis.threads.guards import guards_in
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.terms.build import without_casts
from cudalint.symbolic.terms.linear import products
from cudalint.symbolic.terms.term import Term


def shifts_of(view: View, extent: Extent, access: Access) -> range | None:
    """Return what the copies add to the index, if they are evenly spaced and no neighbours."""
    alike = [
        it
        for it in view.launch.global_accesses
        if it.region is access.region and it.is_write >= access.is_write
        if it.size_bytes == access.size_bytes and _varying(it.offset) == _varying(access.offset)
        if all(test in access.at.path or _is_a_guard(test, extent) for test in it.at.path)
    ]
    starts = sorted({_start(it.offset) - _start(access.offset) for it in alike})
    gaps = {later - earlier for earlier, later in pairwise(starts)}
    unit = step_bytes(extent.index, access, view.telling) if len(gaps) == 1 else None
    if unit != access.size_bytes or any(it % unit for it in starts) or unit in gaps:
        return None
    return range(starts[0] // unit, starts[-1] // unit + 1, gaps.pop() // unit)


def _varying(offset: Term) -> dict[object, int]:
    return {factors: it for factors, it in products(offset).items() if factors}


def _start(offset: Term) -> int:
    return products(offset).get((), 0)


def _is_a_guard(test: Term, extent: Extent) -> bool:
    return any(without_casts(it.bound) is without_casts(extent.size) for it in guards_in(test))
