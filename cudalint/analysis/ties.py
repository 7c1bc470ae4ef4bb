"""Which inputs are left to a caller, once the checks before a launch have had their say.

    switch (channels) { case 8: fill<16><<<blocks, 256>>>(out, rows); }
    assert(a.size(0) == b.size(0));

Inputs that arrive separately may be tied by a caller that is out of sight. But here `channels` is
as good as a constant, and the two sizes are one.
"""

from __future__ import annotations

from collections.abc import Iterable

from cudalint.analysis.program.launch import Launch, bare_input, inputs_of, once_for_a_launch
from cudalint.symbolic.terms.term import UNKNOWABLE, Term


def free_inputs(launch: Launch | None, terms: Iterable[Term]) -> set[Term]:
    """Return the inputs in the terms, with those in their place that a check equates them to."""
    inputs, equated = inputs_of(terms), _equated(launch) if launch else {}
    return _replaced(inputs, equated) if equated else inputs


@once_for_a_launch
def _equated(launch: Launch) -> dict[Term, set[Term]]:
    equated: dict[Term, set[Term]] = {}
    for test in launch.conditions:
        sides = test.args if test.op == "==" and not test.traits & UNKNOWABLE else ()
        for side, other in zip(sides, sides[::-1], strict=True):
            size, sources = bare_input(side), _replaced(inputs_of([other]), equated)
            if size and size not in equated and size not in sources:
                equated = {it: _replaced(own, {size: sources}) for it, own in equated.items()}
                equated[size] = sources
                break
    return equated


def _replaced(inputs: set[Term], equated: dict[Term, set[Term]]) -> set[Term]:
    return {source for it in inputs for source in equated.get(it, (it,))}
