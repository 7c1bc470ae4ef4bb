"""What happens on the host when an object's scope ends.

    { Frame frame(arena); ... }         its destructor gives the arena's top back

A destructor is rehearsed: what it does to variables counts, and its calls are noted, but no finding
is made in it. Copies and moves are followed too loosely to tell who frees a buffer last.
"""

from __future__ import annotations

from cudalint.ir.expressions import Expr
from cudalint.symbolic.evaluate import unwritten
from cudalint.symbolic.evaluate.machine import Machine, State
from cudalint.symbolic.evaluate.values import Pointer, Region
from cudalint.symbolic.terms.build import all_of
from cudalint.symbolic.terms.term import Term


def destroy(m: Machine, regions: list[Region]) -> None:
    """Run the destructors of the variables of one scope, the youngest first."""
    for region in reversed(regions):
        made_under = m.undestroyed.pop(region, None)
        cleanup = region.variable and region.variable.cleanup
        if made_under is not None and cleanup and m.alive and region in m.memory:
            # Ex) it may upload what its owner has written.
            unwritten.hand_over(m, [Pointer(region)], cleanup.span)
            _rehearse(m, cleanup, all_of(it for it in made_under if it not in m.path))


def _rehearse(m: Machine, cleanup: Expr, was_made: Term) -> None:
    """Its checks restrict no input, and what is not followed in it is no gap in the trace."""
    trace, before = m.trace, State(m.path, dict(m.memory))
    kept = m.is_rehearsing, m.aborts, trace.gap, trace.skipped
    m.is_rehearsing = True
    m.branch(was_made, lambda: m.run(cleanup), lambda: None)
    m.is_rehearsing, m.aborts, trace.gap, trace.skipped = kept
    m.resume(State(before.path, m.memory if m.alive else before.memory))
