"""What code shows that it takes for granted of a size. A fault that needs otherwise is a limit.

cudaMalloc(&frame, width * height * 3 / 2);          both sides are even
for (int half = 1; half < n; half *= 2) ...          `n` is a power of two
"""

from __future__ import annotations

from collections.abc import Sequence

from cudalint.analysis.program.launch import Launch, bare_input, inputs_of
from cudalint.analysis.threads.guards import division_in
from cudalint.symbolic.terms.build import any_of, compare
from cudalint.symbolic.terms.conditions import Path
from cudalint.symbolic.terms.divisibility import is_multiple
from cudalint.symbolic.terms.linear import products
from cudalint.symbolic.terms.term import INPUT, PER_THREAD, Term, constant, leaves_with, subterms

_LARGEST_GROUP = 16  # of elements that belong together; a larger divisor is a block's size
_POWERS_OF_TWO = (16, 128, 256, 1024, 65536)  # among them, the usual blocks


def in_whole_groups_on_the_host(launch: Launch, size: Term, element_bytes: int) -> Path:
    """Ex) `n / 3` triangles are launched or allocated for, and nothing rounds that up."""
    parts = subterms([*launch.grid, size])
    cuts = [cut for it in parts if it.op in ("/", ">>") and (cut := division_in(it))]
    small = [it for it in cuts if 1 < (it.unit.integer or 0) <= _LARGEST_GROUP]
    # Ex) `n / 2 * 2` elements are no count of pairs: they drop the last of `n`.
    each = products(size)
    small = [it for it in small if each.get((it.term,), 0) / element_bytes != it.unit.integer]
    ups = (it for it in small if it.rounding == "up")
    rounded_up = {(size, it.unit) for it in ups for size in inputs_of([it.extent])}
    found = []
    for cut in (it for it in small if it.rounding == "down" and not it.term.traits & PER_THREAD):
        addends = [*products(cut.extent)]
        sizes = filter(None, map(bare_input, addends[0] if len(addends) == 1 else ()))
        found += [is_multiple(it, cut.unit) for it in sizes if (it, cut.unit) not in rounded_up]
    return tuple(found)


def as_powers_of_two(launch: Launch, terms: Sequence[Term]) -> Path:
    """Return that the sizes up to which a loop doubles, or from which it halves, are such."""
    doubled = launch.host.doubled_to | (launch.trace.doubled_to if launch.trace else set())
    sizes = (it for it in leaves_with(INPUT, terms) if it in doubled)
    return tuple(any_of(compare("==", it, constant(n)) for n in _POWERS_OF_TWO) for it in sizes)
