"""Which tests may a race take for granted, where nothing tells when they hold?

    while (first < last) {                 `first` moves on irregularly, but in all threads alike
      if (t < last - first) ids[t] = ...
      ...

Code is written to be run. So a block is presumed to go round such a loop, and to meet a tile that
is full. A test with an `else` that uses shared memory is a choice, and nothing is presumed of it.
"""

from __future__ import annotations

from functools import cache

from cudalint.analysis.program.launch import Launch, events_of
from cudalint.analysis.threads.pairs import Pair
from cudalint.analysis.threads.uniformity import is_uniform
from cudalint.ir.types import IntType
from cudalint.symbolic.evaluate.events import Barrier, Scope
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, conjuncts
from cudalint.symbolic.terms.intervals import Bounds
from cudalint.symbolic.terms.linear import summands
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    BLOCK,
    DATA,
    INPUT,
    OPAQUE,
    THREAD,
    TRUE,
    UNKNOWABLE,
    Term,
    constant,
    leaves,
    leaves_with,
    subterms,
    varies_with,
)

_MAX_PLAIN_DEPTH = 16  # a deeper test is seldom within the solver's reach


class Presumptions:
    def __init__(self, launch: Launch, base: Scenario) -> None:
        self._launch = launch
        self._base = base
        shared = [it for it in launch.accesses if it.region.is_shared]
        barriers = [it for it in events_of(launch.trace, Barrier) if it.scope is Scope.BLOCK]
        self._tested = {test for it in (*shared, *barriers) for test in it.at.path}
        self._weakest = cache(self._weakest_form)

    def for_pair(self, pair: Pair) -> dict[Term, Term]:
        """Return the tests on the way to two accesses that may be eased, with what is left."""
        first, second = pair.first, pair.second
        in_addresses = {*leaves(first.offset), *leaves(second.offset)}
        sizes = leaves_with(INPUT | BLOCK | UNKNOWABLE, [*in_addresses, *self._launch.block])
        sizes += leaves_with(INPUT | UNKNOWABLE, self._telling_apart(pair))
        loops = [it for it in (*first.at.loops, *second.at.loops) if it.counter in in_addresses]
        bounding = {test for loop in loops for test in conjuncts(loop.test)}
        eased = {
            test: weakest
            for test in (*first.at.path, *second.at.path)
            if (weakest := self._weakest(test)) is not test and test not in bounding
            if set(leaves(test)).isdisjoint(sizes) and not _caps_one_of(bounding, test)
        }
        return eased if eased and _go_together(pair, eased) else {}

    def _telling_apart(self, pair: Pair) -> list[Term]:
        """Ex) `if (n > 64) __syncthreads();` may be skipped just when there is only one round."""
        own = set(pair.first.at.path).symmetric_difference(pair.second.at.path)
        choices = [it for it in own if self._weakest(it) is it and not it.traits & THREAD]
        return [it for it in (*pair.unordered, *choices) if not it.traits & DATA]

    def _weakest_form(self, test: Term) -> Term:
        is_known = not test.traits & OPAQUE and not self._launch.irregular_in([test])
        if is_known and test.depth <= _MAX_PLAIN_DEPTH:
            return test
        if self._tested.issuperset(conjuncts(build.negate(test))):
            return test
        if is_uniform(self._launch, test):
            return TRUE
        if not self._is_an_edge(test):
            return test
        index, bound = test.args
        if index.traits & (BLOCK | UNKNOWABLE):
            return TRUE
        return build.compare(test.op, index, constant(Bounds(self._base, {}).of(bound)[1]))

    def _is_an_edge(self, test: Term) -> bool:
        """Ex) `first + t < end`, where the block or the data says where that end is."""
        if test.op not in ("<", "<=") or not isinstance(test.args[0].type, IntType):
            return False
        index, bound = test.args
        own = [(it, sign) for it, sign in summands(index) if not is_uniform(self._launch, it)]
        rises = all(sign > 0 and not it.traits & UNKNOWABLE for it, sign in own)
        return rises and is_uniform(self._launch, bound) and bool(test.traits & (BLOCK | DATA))


def _caps_one_of(loop_tests: set[Term], test: Term) -> bool:
    """Ex) `if (width <= 40)`, around `for (x = t; x < width; x += 32) tile[y][x] = ...`"""
    ends = {build.without_casts(it.args[1]) for it in loop_tests if it.op in ("<", "<=")}
    capped = (it.args[0] for it in subterms([test]) if it.op in ("<", "<="))
    return any(it.value is None and build.without_casts(it) in ends for it in capped)


def _go_together(pair: Pair, eased: dict[Term, Term]) -> bool:
    """Ex) not `if (mode == 1)` for one access and `if (mode == 2)` for the other."""
    first, second = (
        [it for it in access.at.path if it in eased and not it.traits & THREAD]
        for access in (pair.first, pair.second)
    )
    if pair.is_next_round and not all(_may_hold_again(pair, it) for it in (*first, *second)):
        return False
    return _follow_from(first, pair.second.at.path) or _follow_from(second, pair.first.at.path)


def _follow_from(tests: list[Term], path: Path) -> bool:
    ways = ((test, *test.args) if test.op == "or" else (test,) for test in tests)
    return all(any(set(conjuncts(way)) <= set(path) for way in own) for own in ways)


def _may_hold_again(pair: Pair, test: Term) -> bool:
    """Ex) not `if (is_first)`, or `if (turn == 0)`, which hold in certain rounds only."""
    loops = [it for it in pair.second.at.loops if pair.twin(it.counter) is not it.counter]
    if any(test in conjuncts(it.test) for it in loops):
        return True
    return bool(test.traits & DATA) or not any(varies_with(test, it.counter) for it in loops)
