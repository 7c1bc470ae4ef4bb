"""The formula for two threads: a second copy of every term that may differ between them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from cudalint.analysis.callers import unused_axes
from cudalint.analysis.program.launch import Launch, bare_input
from cudalint.analysis.program.view import View
from cudalint.analysis.threads.uniformity import follows_its_args
from cudalint.gpu.limits import WARP_THREADS
from cudalint.ir.types import LONG
from cudalint.symbolic.solve.query import Query
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    BLOCK,
    BLOCK_INDEX,
    OPAQUE,
    PER_THREAD,
    THREAD,
    THREAD_INDEX,
    UNKNOWABLE,
    ZERO,
    Term,
    constant,
    leaf,
    leaves,
    leaves_with,
)

Triple = tuple[int, ...]


class Twin:
    """Another thread: of the same block unless `any_block`, and in other rounds of some loops."""

    def __init__(self, view: View, any_block: bool, counters: Collection[Term] = ()) -> None:
        self.any_block = any_block
        self._view = view
        ends = view.launch.ends
        own = [*THREAD_INDEX, *(BLOCK_INDEX if any_block else ()), *counters]
        self.positions = [position for position in ends if position in own]
        # Ex) in `void run(dim3 grid)`, no caller gives a z to a kernel that has no use for one.
        flat = {} if view.options.strict else unused_axes(view.launch)
        self._copies = {
            it: it
            if ends[it].value == 1 or bare_input(ends[it]) in flat
            else _copy(view.launch, it)
            for it in self.positions
        }
        self._done = dict(self._copies)
        self.ends = ends | {copy: self(ends[it]) for it, copy in self._copies.items()}

    def __call__(self, term: Term) -> Term:
        """Return a term as the other thread has it."""
        if not term.traits & (PER_THREAD | UNKNOWABLE):
            return term
        if term not in self._done:
            args = list(map(self, term.args))
            is_same = all(new is old for new, old in zip(args, term.args, strict=True))
            if term.op != "leaf":
                self._done[term] = term if is_same else build.rebuild(term, args)
            elif term.traits & UNKNOWABLE and not (is_same and self.shares(term)):
                self._done[term] = leaf(term.traits, term.type, term.name, tuple(args), term.source)
            else:
                self._done[term] = term
        return self._done[term]

    def shares(self, unknown: Term) -> bool:
        """Say whether both threads get one value from the same arguments."""
        return follows_its_args(self._view.launch, unknown, THREAD | BLOCK * self.any_block)

    def loads_alike(self, load: Term) -> Term:
        """Ex) `if (widths[k] == 8) ... else ...` goes one way for all threads at one `k`."""
        elsewhere = [build.compare("!=", self(address), address) for address in load.args]
        return build.any_of([*elsewhere, build.compare("==", self(load), load)])

    def query(self, conditions: Path, given: Path, shown: Iterable[Term] = ()) -> Query:
        query = self._view.query(conditions, given, shown)
        start = [] if self.any_block else _start_of_any_grid(self._view.launch)
        if start := [it for it in start if self(it) is it]:
            at_start = build.substituter({it: constant(0, it.type) for it in start})
            query = query._replace(
                conditions=tuple(map(at_start, query.conditions)),
                given=tuple(map(at_start, query.given)),
                shown=tuple(map(at_start, query.shown)),
                fixed=dict.fromkeys(start, 0),
            )
        ranges = {copy: query.ranges[it] for it, copy in self._copies.items() if it in query.ranges}
        return query._replace(ends=self.ends, ranges={**query.ranges, **ranges})

    def is_another(self, traits: int = THREAD | BLOCK) -> Term:
        pairs = [(it, copy) for it, copy in self._copies.items() if it.traits & traits]
        return build.any_of(build.compare("!=", *pair) for pair in pairs)

    def is_in_another_warp(self) -> Term:
        warp = build.binary("/", LONG, rank(self._view), constant(WARP_THREADS))
        return build.any_of([self.is_another(BLOCK), build.compare("!=", self(warp), warp)])

    def place(self, scenario: Scenario) -> tuple[Triple, Triple]:
        """Return the other thread's index and its block's."""
        return place(scenario, [self(each) for each in THREAD_INDEX + BLOCK_INDEX])


def _start_of_any_grid(launch: Launch) -> list[Term]:
    """Return the positions that only an unknown grid bounds. Any grid has a first of each.

    Ex) `blockIdx.y`, and the round of `for (k = blockIdx.y; k < n; k += gridDim.y)`.
    """
    lost = set(leaves_with(OPAQUE, launch.grid))
    if not lost:
        return []
    strides = [it.counter for it in launch.loops if lost.intersection(leaves(it.test))]
    return [it for it in BLOCK_INDEX if launch.ends[it].traits & OPAQUE] + strides


def _copy(launch: Launch, position: Term) -> Term:
    twins = launch.ledger.twins
    if position not in twins:
        twins[position] = leaf(position.traits, position.type, position.name, (), position.source)
    return twins[position]


def place(
    scenario: Scenario, indices: Sequence[Term] = THREAD_INDEX + BLOCK_INDEX
) -> tuple[Triple, Triple]:
    values = tuple(scenario.chosen.get(index, 0) for index in indices)
    return values[:3], values[3:]


def rank(view: View) -> Term:
    """Return a thread's number in its block, as the GPU counts."""
    total = ZERO
    for index in THREAD_INDEX[::-1]:
        end = view.launch.ends[index]
        total = build.add(build.multiply(total, end), ZERO if end.value == 1 else index)
    return total
