"""Does a kernel store what a shuffle took from a lane that was not there?

    if (i >= n) return;
    out[i] = __shfl_xor_sync(~0, v[i], 1);

The solver finds a warp of which only some lanes arrive: with n = 1,001, that of threads 992 to
1,000. `threads/lanes.py` then follows that warp's values, and has the last word.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property, partial

from cudalint.analysis import budgets
from cudalint.analysis.callers import defaults, free_dimension, usual_sizes
from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import inputs_of
from cudalint.analysis.program.view import View
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.threads.lanes import Absence, Flow, Stray, Warp
from cudalint.analysis.threads.parting import Parting, may_differ
from cudalint.analysis.threads.two_threads import rank
from cudalint.analysis.verdicts import Verdict
from cudalint.gpu.limits import WARP_THREADS
from cudalint.ir.types import LONG
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.collective_events import WarpCall
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.solve.query import Query, Witness
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import conjuncts, given_suitable_data, goes_either_way
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.linear import product_of
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    BLOCK,
    CHOSEN,
    COUNTER,
    DATA,
    FALSE,
    INPUT,
    ONE,
    UNKNOWABLE,
    Term,
    constant,
    leaves_with,
)

_ODD_LANE = constant(11)
_MOST_BLOCKS = 3
_UNSETTLED = "a shuffle reads lanes that are not there, and the use of its result is not settled"


class Spoilt(NamedTuple):
    """The thread of rank `maker` stores what came of a stray value."""

    store: Access
    maker: int
    stray: Stray


_Finder = Callable[[Scenario], Spoilt | None]


class Strays:
    def __init__(self, view: View) -> None:
        self._view = view
        self._rank = rank(view)
        self._threads = product_of(view.launch.block)

    @cached_property
    def _flow(self) -> Flow:
        return Flow(self._view.launch, trusts_zero=not self._view.options.strict)

    @cached_property
    def _shuffles(self) -> list[WarpCall]:
        return self._flow.that_matter()

    @cached_property
    def _by_lane_alone(self) -> list[WarpCall]:
        """The shuffles whose absentees no input decides, and that no other branch makes up for."""
        calls = self._flow.shuffles.values()
        tests = {test for it in calls for test in it.at.path}
        return [
            call
            for call in calls
            if not any(it.traits & (CHOSEN | UNKNOWABLE) for it in call.at.path if may_differ(it))
            if not any(tests.issuperset(conjuncts(build.negate(it))) for it in call.at.path)
        ]

    def at(self, parting: Parting) -> Iterator[tuple[Spoilt, Verdict]]:
        """Ask about the lanes that fail a test."""
        test, own, other = parting.test, self._rank, parting.twin(self._rank)
        shuffles = [it for it in self._shuffles if it.at.path == parting.barrier.at.path]
        if not shuffles:
            return
        widest = max(it.width.integer or WARP_THREADS for it in shuffles)
        conditions = conjuncts(in_one_group(own, other, widest))
        is_own_data = goes_either_way(test) or any(
            parting.twin(it) is not it for it in parting.lengths
        )
        if is_own_data:  # Results mostly gather in the first lane, so that one should stay.
            conditions += (build.compare("<", own, other),)
        query = parting.query(conditions, shown=[own, other, *self._view.launch.block])
        calls = [it for it in self._flow.shuffles.values() if test in it.at.path]
        calls += self._by_lane_alone
        is_fixed = not (test.traits | self._threads.traits) & (CHOSEN | DATA)

        def spoilt(scenario: Scenario) -> Spoilt | None:
            failing = scenario.integer(other) if is_own_data else None
            return self._spoilt(Absence(calls, test, failing), scenario, in_any_warp=is_fixed)

        if is_fixed:
            queries = [self._past_sound_blocks(query, test, spoilt)]
        else:
            # Ex) n = 1,000 leaves eight lanes, which parts no pair. Eleven part every group.
            lane = build.binary("%", LONG, other, constant(WARP_THREADS))
            odd = (
                build.compare("==", lane, _ODD_LANE),
                build.compare("==", build.add(own, ONE), other),
            )
            queries = [query, query._replace(conditions=(*query.conditions, *odd))]
        for each in queries:
            yield from self._graded(parting.suspicion(each), spoilt)

    def _past_sound_blocks(self, query: Query, test: Term, spoilt: _Finder) -> Query:
        """With sizes from the source, few blocks and rounds have a warp that parts. Try each."""
        positions = leaves_with(BLOCK | COUNTER, [test])
        for _ in range(_MOST_BLOCKS):
            answer = self._view.find(query)
            if not isinstance(answer, Witness) or spoilt(answer.scenario):
                break
            chosen = answer.scenario.chosen
            others = (build.compare("!=", it, constant(chosen.get(it, 0))) for it in positions)
            query = query._replace(conditions=(*query.conditions, build.any_of(others)))
        return query

    def of_a_short_warp(self) -> Iterator[tuple[Spoilt, Verdict]]:
        """Ask about the lanes that a block's last warp lacks. A caller would pass whole warps."""
        view, block = self._view, self._view.launch.block
        lanes = build.binary("%", LONG, self._threads, constant(WARP_THREADS))
        # Ex) `argc > 1 ? atoi(argv[1]) : 10` threads are no caller's choice by default.
        fixed = defaults(view, block) if any(map(free_dimension, block)) else None
        if build.truth(lanes) is FALSE or fixed == {}:
            return
        # The thread that would come next is in the same warp only if that is short.
        is_in_it = conjuncts(in_one_group(self._rank, self._threads, WARP_THREADS))
        for path in dict.fromkeys(it.at.path for it in self._shuffles):
            query = view.query(is_in_it, given_suitable_data(path), [self._rank, *block])
            query = query.fixing(fixed or {})
            calls = [it for it in self._flow.shuffles.values() if it.at.path == path]
            spoilt = partial(self._spoilt, Absence(calls))
            usual = usual_sizes(view.launch, leaves_with(INPUT, [*block, *path]))
            example = view.example(query._replace(usual=usual))
            if example and spoilt(example):
                signs = Sign.BY_CHANCE | (Sign.ASSUMED if inputs_of(block) else Sign.ANY_LAUNCH)
                yield from self._graded(Suspicion(query, [*block, *path], signs=signs), spoilt)

    def _graded(self, suspicion: Suspicion, spoilt: _Finder) -> Iterator[tuple[Spoilt, Verdict]]:
        query = suspicion.query._replace(objection=lambda it: None if spoilt(it) else _UNSETTLED)
        verdict = grade(self._view, suspicion._replace(query=query))
        if verdict and (harm := spoilt(verdict.scenario)):
            yield harm, verdict

    def _spoilt(
        self, absence: Absence, scenario: Scenario, in_any_warp: bool = False
    ) -> Spoilt | None:
        first = (scenario.integer(self._rank) or 0) // WARP_THREADS
        last = (
            ((scenario.integer(self._threads) or 0) - 1) // WARP_THREADS if in_any_warp else first
        )
        with EFFORT.extra(budgets.EXPLAINING_EFFORT):
            warps = (Warp(self._flow, scenario, it, absence) for it in range(first, last + 1))
            found = next(filter(None, (warp.spoilt_store() for warp in warps)), None)
        return Spoilt(*found) if found else None


def in_one_group(one: Term, other: Term, lanes: int) -> Term:
    """Return the condition that two ranks lie in one aligned group of lanes."""
    return build.compare(
        "==", *(build.binary("/", LONG, it, constant(lanes)) for it in (one, other))
    )
