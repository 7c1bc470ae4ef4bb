"""Of all the sizes that make a fault happen, which says the most?

fill<<<dim3(1, rows), 32>>>(v);    rows = 65,536, and so whenever it is above 65,535
v[row * width]                     70,000 rows of 52,500, rather than a million of a million
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from cudalint.analysis import budgets
from cudalint.analysis.program.view import Inquiry
from cudalint.symbolic.solve.query import Answer, Method, Query, Witness
from cudalint.symbolic.solve.triggers import Above, Ragged, Sweep
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.term import Term

_WHOLE_SIZE = 1024
_ROUND_SIZES = [digit * 10**zeros for zeros in range(2, 6) for digit in (1, 2, 3, 5, 8)]


def most_modest(
    query: Query, witness: Witness, inputs: Sequence[Term], find: Callable[[Query], Answer]
) -> Witness:
    """Find the least round number that all the sizes can stay below."""
    sizes = [it for it in inputs if it in query.ranges]
    largest = max((witness.scenario.chosen.get(it, 0) for it in sizes), default=0)
    caps = [it for it in _ROUND_SIZES if it < largest] if len(sizes) > 1 else []
    with EFFORT.extra(budgets.EXPLAINING_EFFORT):
        while caps:
            middle = len(caps) // 2
            ranges = {**query.ranges, **{it: (query.ranges[it][0], caps[middle]) for it in sizes}}
            answer = find(query._replace(ranges=ranges, methods=Method.PROBES))
            if isinstance(answer, Witness):
                witness, caps = answer, caps[:middle]
            else:
                caps = caps[middle + 1 :]
    return witness


def with_trigger(
    inquiry: Inquiry, query: Query, witness: Witness, size: Term
) -> tuple[Witness, Above | Ragged | None]:
    """Where the usual value does not fail, the least that does says the most."""
    launch, usual = inquiry.launch, query.usual[size]
    with EFFORT.extra(budgets.EXPLAINING_EFFORT):
        sweep = Sweep(inquiry.solver, query, witness.scenario, size)
        if ragged := sweep.ragged(has_company=bool(launch and launch.entry.launches[1:])):
            return witness, ragged
        least = sweep.least(witness)
        above = sweep.above(least)
        # Ex) halving steps over the sizes that fail, where only whole blocks do.
        is_large = not above and least.scenario.chosen[size] > _WHOLE_SIZE
        if is_large and isinstance(whole := sweep.fails_at(_WHOLE_SIZE), Witness):
            least = whole
    is_usual = witness.scenario.chosen[size] == usual
    is_telling = not is_usual and (above or least.scenario.chosen[size] > usual)
    return least if is_telling else witness, above
