"""Which tests of data may hold in two threads at once?

    if (v[i] > 1) *total += v[i];              any number of threads may pass
    if (token[i] == wanted) *picked = v[i];    the data may single out one

An update is written for many threads, and a plain store under a test may be meant for one. So how
freely the data may be chosen for a witness depends on the two accesses.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from enum import Enum, auto
from functools import cache
from itertools import permutations

from cudalint.analysis.program.launch import Launch, events_of
from cudalint.analysis.threads.relayed import is_relayed
from cudalint.analysis.threads.two_threads import Twin
from cudalint.analysis.threads.uniformity import is_traceable, is_uniform
from cudalint.analysis.threads.updates import Kind, tests_element, update_by
from cudalint.ir.types import BOOL, IntType
from cudalint.symbolic.evaluate.events import Access, Event, LoopExit, Summary
from cudalint.symbolic.evaluate.values import Region
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.build import COMPARISONS
from cudalint.symbolic.terms.conditions import Path, conjuncts, goes_either_way, settled
from cudalint.symbolic.terms.linear import products
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    BLOCK,
    DATA,
    THREAD,
    TRUE,
    UNKNOWABLE,
    Term,
    leaf,
    leaves,
    leaves_with,
    subterms,
    varies_with,
)


class Freedom(Enum):
    """Which tests of a thread's own data may be taken to hold."""

    ALL = auto()
    ALL_BUT_EQUALITY = auto()
    NONE = auto()


def freedom_for(first: Access, second: Access) -> Freedom:
    if first.offset is not second.offset or first.is_atomic or second.is_atomic:
        return Freedom.ALL
    kinds = [it.kind for it in map(update_by, (first, second)) if it]
    if Kind.COUNTS in kinds:  # Ex) `if (v[i] == wanted) ++*matches`
        return Freedom.ALL
    # Ex) `if (t == 0) base = ...; if (v[i] > 0) out[base + k] = i;`: no data picks the writer.
    writes = [it for it in (first, second) if it.is_write]
    is_for_all = len(writes) == 1 and not any(it.traits & UNKNOWABLE for it in writes[0].at.path)
    return Freedom.ALL_BUT_EQUALITY if kinds or is_for_all else Freedom.NONE


def key_of_an_election(launch: Launch, first: Access, second: Access) -> Term | None:
    """Return the data by which threads drop out of a loop, if it also leads to both accesses.

    Ex) `if (key == keys[i]) { if (i < me) return; sums[me] += sums[i]; }` leaves one thread for
    each key. A path holds only what its own round has tested, and so can't tell. A test against
    a constant, as in `if (taken[i] == 0)`, is the same for all threads, and elects none.
    """

    def compared(event: Event, loop: Summary) -> dict[object, Term]:
        equalities = (it for it in event.at.path if it.op == "==")
        loads = leaves_with(DATA, (it for it in equalities if all(map(leaves, it.args))))
        return {it.source: it for it in loads if it.source and varies_with(it, loop.counter)}

    for leaving in events_of(launch.trace, LoopExit):
        for loop in leaving.at.loops[-leaving.count :]:
            for buffer, key in compared(leaving, loop).items():
                if buffer in compared(first, loop) and buffer in compared(second, loop):
                    return key
    return None


def end_marker(access: Access, scenario: Scenario, twin: Twin) -> Term | None:
    """Return the data that ends a loop, if a witness takes that loop past its first round.

    Ex) `for (k = 0; word[k]; ++k)` ends within the word's own slot, however long that is.
    """
    for loop in (it for it in access.at.loops if it.counter in leaves(access.offset)):
        is_scan = all(map(goes_either_way, conjuncts(loop.test))) and loop.test is not TRUE
        rounds = (scenario.chosen.get(it) for it in (loop.counter, twin(loop.counter)))
        if is_scan and any(rounds):
            return leaves_with(DATA, [loop.test])[0]
    return None


def comparison_of_neighbours(first: Access, second: Access) -> Term | None:
    """Return a load by which both threads are chosen for how they compare with their neighbours.

    Ex) `if (t == 0 || keys[t] != keys[t - 1])` picks the head of each run, and `v[t] > v[t - 1] &&
    v[t] > v[t + 1]` picks peaks. Such tests depend on each other, and may keep the two apart.
    """

    def compared(access: Access) -> dict[Region, Term]:
        found = {}
        for test in subterms(it for it in access.at.path if it.traits & DATA):
            sides = [*map(build.without_casts, test.args)] if test.op in COMPARISONS else []
            if sides and all(it.op == "leaf" and isinstance(it.source, Region) for it in sides):
                one, other = sides
                distance = products(build.subtract(one.args[0], other.args[0]))
                if one.source is other.source and distance.keys() == {()}:
                    found[one.source] = one
        return found

    if first.offset is second.offset:
        return None
    theirs = compared(second)
    return next((load for buffer, load in compared(first).items() if buffer in theirs), None)


def _brackets_a_value(tests: Iterable[Term]) -> list[Term]:
    """Ex) `sums[t] <= wanted && wanted < sums[t + 1]`, which one thread passes, gives both ends."""

    def table_of(end: Term) -> Region | None:
        """Ex) `sums`, for `sums[t]` and for `t == 0 ? 0 : sums[t - 1]`"""
        sides = end.args[1:] if end.op == "select" else [end]
        loads = [build.without_casts(it) for it in sides if it.value is None]
        is_own = len(loads) == 1 and any(it.traits & THREAD for it in loads[0].args)
        return loads[0].source if is_own and isinstance(loads[0].source, Region) else None

    def are_ends(low: Term, high: Term) -> bool:
        one, other = (table_of(build.without_casts(it)) for it in (low, high))
        return bool(one and other and (one is other or (one.is_shared and other.is_shared)))

    orders = [it.args for it in tests if it.op in ("<", "<=") and it.traits & DATA]
    return [
        end
        for (low, value), (same, high) in permutations(orders, 2)
        if value is same and low is not high and are_ends(low, high)
        for end in (low, high)
    ]


class DataTests:
    """`traits` are the indices in which the two threads may differ."""

    def __init__(self, launch: Launch, traits: int) -> None:
        self._launch = launch
        self._traits = traits
        self._choices: dict[Term, Term] = {}
        self._settled = cache(self._settle)

    def path_to(self, access: Access, freedom: Freedom, eased: Mapping[Term, Term]) -> Path:
        """Data that both threads share stays in the formula. A thread's own may go either way."""
        path = tuple(eased.get(it, it) for it in access.at.path)
        if freedom is Freedom.NONE or _brackets_a_value(path):
            return self._settled(path, Freedom.NONE)
        if update_by(access):
            # Ex) `if (*top < own) *top = own` holds for a low enough `*top`, whatever `own` is.
            path = tuple(it for it in path if it.op != "<" or not tests_element(access, it))
        return self._settled(path, freedom)

    def chosen(self, conditions: Path) -> Path:
        """Let a witness choose the data that other conditions than a path's test."""
        return self._settled(conditions, Freedom.NONE)

    def free_counts(self, conditions: Iterable[Term], freedom: Freedom) -> list[Term]:
        """Return the loaded integers that a witness may choose, such as a loop's bounds."""
        conditions = [it for it in conditions if it.traits & DATA]
        equalities = [it for it in subterms(conditions) if it.op == "=="]
        singling_out = leaves_with(DATA, equalities) if freedom is not Freedom.ALL else []
        singling_out += leaves_with(DATA, _brackets_a_value(conditions))
        return [
            it
            for it in leaves_with(DATA, conditions)
            if isinstance(it.type, IntType) and not self._is_relayed(it)
            if is_uniform(self._launch, it, self._traits)
            or (freedom is not Freedom.NONE and is_traceable(it) and it not in singling_out)
        ]

    def _is_relayed(self, load: Term) -> bool:
        return is_relayed(self._launch, load, across_blocks=bool(self._traits & BLOCK))

    def _settle(self, path: Path, freedom: Freedom) -> Path:
        def settle(test: Term) -> Term:
            unknowns = leaves_with(UNKNOWABLE, [test])
            if any(map(self._is_relayed, unknowns)):
                return test
            if not all(is_uniform(self._launch, it, self._traits) for it in unknowns):
                may_hold = freedom is Freedom.ALL or (
                    freedom is Freedom.ALL_BUT_EQUALITY and test.op in ("<", "<=", "!=")
                )
                return TRUE if may_hold and goes_either_way(test) else test
            if all(isinstance(each.type, IntType) for each in (*leaves(test), *test.args)):
                return test
            if build.negate(test) in self._choices:
                return build.negate(self._choices[build.negate(test)])
            return self._choices.setdefault(test, leaf(DATA, BOOL, "a test of data"))

        return settled(path, settle)
