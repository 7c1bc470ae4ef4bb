"""A witness made whole: a value for each size of a launch, and how far its threads then reach.

A witness names only the sizes that its fault is about. The others get small values that the host's
checks allow. They are 2 where they can be, since `v[i] *= factor` with 1 would look like no work.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from cudalint.analysis import budgets
from cudalint.analysis.program.launch import Launch
from cudalint.analysis.program.view import View
from cudalint.analysis.verdicts import Verdict
from cudalint.ir.types import BOOL, IntType
from cudalint.repro.refusal import Refusal
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.solve.query import Answer, Impossible, Query, Witness
from cudalint.symbolic.solve.solver import Solver
from cudalint.symbolic.terms.build import compare
from cudalint.symbolic.terms.conditions import Path, necessary
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.intervals import Bounds
from cudalint.symbolic.terms.linear import unwrapper
from cudalint.symbolic.terms.term import (
    CHOSEN,
    COUNTER,
    DATA,
    INPUT,
    PER_THREAD,
    TARGET,
    UNKNOWABLE,
    Number,
    Term,
    constant,
    leaves_with,
)

_SPARE_VALUE = 2
_ALIGNED_VALUE = 16
# The harness fills buffers with less than this, and so a loop over such data has no more rounds.
_MOST_DATA = 255
_MOST_KNOWN_ROUNDS = 2**36
_FURTHEST_BYTE = 2**44


class Sizes:
    """`terms` are the host's numbers that need values, besides those that the kernel tests."""

    def __init__(
        self, view: View, witness: Mapping[Term, int], terms: Iterable[Term], is_accepted: bool
    ) -> None:
        self.view = view
        self.exact = unwrapper(PER_THREAD | DATA | CHOSEN | TARGET)
        self._solver = Solver(view.base, view.options.ranges, budgets.PER_QUERY)
        launch, terms = view.launch, list(terms)
        inputs = leaves_with(CHOSEN, [*terms, *launch.leaves_used])
        fixed = {it: value for it, value in witness.items() if it.traits & CHOSEN}
        aligned = dict.fromkeys(_pitches_of_vectors(launch), _ALIGNED_VALUE)
        usual = {it: aligned.get(it) or _spare(it) for it in inputs if it not in fixed}
        given = (*launch.conditions, *(view.accepted if is_accepted else ()))
        self._chosen = usual | fixed
        if not view.base.choosing(self._chosen).satisfies(given):
            answer = self._find(Query((), given, shown=tuple(usual), usual=usual, fixed=fixed))
            if not isinstance(answer, Witness):
                raise Refusal("no values were found for the launch's other sizes")
            self._chosen = {**self._chosen, **answer.scenario.chosen}
        # No witness rests on what the host loads or gets from unseen code, so any value will do.
        self._unknown = {it: _spare(it) for it in leaves_with(UNKNOWABLE, terms)}
        self.scenario = view.base.choosing(self._chosen | self._unknown)

    def value(self, term: Term, what: str) -> Number:
        value = self.scenario.value(term)
        if value is None:
            raise Refusal(f"{what} has no value for the witness's sizes")
        return value

    def known(self, term: Term, what: str) -> int:
        """Return a number that may not be made up."""
        if unknown := leaves_with(UNKNOWABLE, [term]):
            raise Refusal(f"{what} depends on what cudalint cannot see: {unknown[0].name}")
        return int(self.value(term, what))

    def first(self, offset: Term, conditions: Path) -> int | None:
        """Return the offset in the first thread and round for which the conditions can hold."""
        answer = self._ask(conditions, offset)
        return answer.scenario.integer(offset) if isinstance(answer, Witness) else None

    def furthest(self, offset: Term, conditions: Path) -> int | None:
        """Return the greatest offset under the conditions: -1 if none, None if it is not known."""
        low, high = -1, _FURTHEST_BYTE
        step = 1
        while low < high:
            middle = min(low + step, (low + high + 1) // 2)
            answer = self._ask((*conditions, compare("<=", constant(middle), offset)), offset)
            if isinstance(answer, Witness):
                low, step = answer.scenario.integer(offset) or middle, step * 16
            elif isinstance(answer, Impossible):
                high = middle - 1
            else:
                return None
        return low

    def span(self, access: Access, widen: Callable[[Term], Term]) -> tuple[int, int]:
        """Return bounds on an access's offset, given the harness's data."""
        offset, path = widen(access.offset), [*map(widen, access.at.path)]
        ends = {it: widen(end) for it, end in self.view.launch.ends.items()}
        box: dict[Term, Any] = {}
        for leaf in leaves_with(UNKNOWABLE, [offset, *path, *ends.values()]):
            low, high = (self._unknown.get(leaf, it) for it in (0, _MOST_DATA))
            box[leaf] = (low, high) if isinstance(leaf.type, IntType) else (1.0 * low, 1.0 * high)
        bounds = Bounds(self.scenario, box)
        for position, end in ends.items():
            count = bounds.most(end)
            is_endless = position.traits & COUNTER and count > _MOST_KNOWN_ROUNDS
            bounds.known[position] = (0, _MOST_DATA if is_endless else max(count - 1, 0))
        if bounds.assume(it for it in path if not it.traits & UNKNOWABLE) is False:
            return 0, 0
        return bounds.of(offset)[0], bounds.most(offset)

    def _ask(self, conditions: Path, shown: Term) -> Answer:
        query = self.view.query(necessary(conditions), shown=[shown])
        return self._find(query.fixing(self._chosen))

    def _find(self, query: Query) -> Answer:
        with EFFORT.extra(budgets.EXPLAINING_EFFORT):
            return self._solver.find(query)


def with_vectors_aligned(view: View, verdict: Verdict) -> Verdict:
    """Ex) `*(float4 *)&out[y * pitch + x]` is misaligned if the witness leaves `pitch` at 1."""
    sizes = verdict.sizes_only().chosen
    pitches = [it for it in _pitches_of_vectors(view.launch) if it not in verdict.sizes]
    raised = {it: _ALIGNED_VALUE for it in pitches if sizes.get(it, _SPARE_VALUE) < _SPARE_VALUE}
    if not raised:
        return verdict
    with EFFORT.extra(budgets.EXPLAINING_EFFORT):
        scenario = view.example(verdict.query.fixing({**sizes, **raised}))
    return verdict._replace(scenario=scenario) if scenario else verdict


def _pitches_of_vectors(launch: Launch) -> list[Term]:
    """Return the inputs in the addresses of accesses wider than their buffer's elements."""
    offsets = [
        it.offset
        for it in launch.global_accesses
        if it.align_bytes > (launch.element_bytes(it.region) or it.align_bytes)
    ]
    return [it for it in leaves_with(INPUT, offsets) if it.type != BOOL]


def _spare(leaf: Term) -> int:
    return 1 if leaf.type == BOOL else _SPARE_VALUE
