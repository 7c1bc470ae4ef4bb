"""Two threads of a block that part at one test on the way to something that needs both.

    for (int k = start[b] + t; k < start[b + 1]; k += 64)
      __syncthreads();

The own thread passes the loop's test, and its twin fails it. The two loaded bounds are free, as
sizes are: with 0 and 1, thread 0 gets to the barrier, and thread 1 does not.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from cudalint.analysis.program.launch import bare_input, events_of, inputs_of
from cudalint.analysis.program.view import View
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.threads.two_threads import Twin
from cudalint.analysis.threads.uniformity import is_traceable, is_uniform
from cudalint.ir.types import IntType
from cudalint.symbolic.evaluate.events import Barrier, Event, LoopExit, Summary
from cudalint.symbolic.solve.query import Impossible, Method, Query
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.arithmetic import limits
from cudalint.symbolic.terms.conditions import (
    Path,
    conjuncts,
    given_suitable_data,
    goes_either_way,
    regardless_of_data,
    settled,
)
from cudalint.symbolic.terms.term import (
    BLOCK,
    DATA,
    FALSE,
    ONE,
    OPAQUE,
    PER_THREAD,
    THREAD,
    TRUE,
    UNKNOWABLE,
    ZERO,
    Term,
    constant,
    leaves_with,
    subterms,
)

_LONGEST = 2**20  # of the lengths that are loaded


def may_differ(test: Term) -> bool:
    """Say whether a test is known to depend on the thread, or on what it loads."""
    if test.traits & THREAD or not test.traits & DATA:
        return bool(test.traits & THREAD)
    return any(
        may_differ(arg) for it in leaves_with(DATA, [test]) if is_traceable(it) for arg in it.args
    )


class Parting:
    """The twin fails `test`, which is on the path of `barrier`."""

    def __init__(self, view: View, barrier: Barrier, test: Term) -> None:
        self.view = view
        self.barrier = barrier
        self.test = test
        self.twin = twin = Twin(view, any_block=False)
        self.lengths = _lengths_in(view, test)
        self.parts = _fails(twin, test)
        path = barrier.at.path
        together = self.suitable(path[: path.index(test)])
        loads = list(dict.fromkeys([*self.lengths, *map(twin, self.lengths)]))
        self._ends = {it: constant(min(_LONGEST, _most(it) + 1)) for it in loads}
        alike = [_load_alike(*pair) for pair in combinations(loads, 2)]
        self._given = (*self.suitable(path), *map(twin, together), *conjuncts(build.all_of(alike)))

    def suitable(self, path: Path) -> Path:
        """Take the tests of data to hold, but for those of the lengths that part the threads."""

        def settle(test: Term) -> Term:
            is_of_lengths = all(it in self.lengths for it in leaves_with(UNKNOWABLE, [test]))
            return TRUE if goes_either_way(test) and not is_of_lengths else test

        return settled(path, settle)

    def query(self, conditions: Path = (), given: Path = (), shown: Sequence[Term] = ()) -> Query:
        query = self.twin.query((*conditions, *self.parts), (*self._given, *given), shown)
        return query._replace(ends={**self._ends, **query.ends})

    def is_impossible(self, conditions: Path = (), methods: Method = Method.ALL) -> bool:
        return isinstance(
            self.view.find(self.query(conditions)._replace(methods=methods)), Impossible
        )

    def never_parts(self, conditions: Path) -> bool:
        """Say whether it is plain that the test alone parts no two threads, wherever it stands."""
        query = self.twin.query((*conditions, *self.parts), self.suitable((self.test,)))
        return isinstance(self.view.find(query._replace(methods=Method.PROOF)), Impossible)

    def suspicion(self, query: Query, is_a_hang: bool = False) -> Suspicion:
        """A size from which the launch is made, or that a loop goes over, may be any size.

        Where the caller works the grid out, a guard shows that some threads fail it, which is all
        that a hang takes. Which of them do is the caller's choice: it may keep groups whole.
        """
        launch = self.view.launch
        loop_tests = [loop.test for loop in self.barrier.at.loops]
        is_handled = inputs_of([self.test]) <= inputs_of([*launch.grid, *launch.block, *loop_tests])
        is_edge = self.test.op in ("<", "<=") and not self.test.args[1].traits & PER_THREAD
        along = [launch.ends[it] for it in leaves_with(BLOCK, [self.test])]
        is_handled |= is_a_hang and is_edge and any(map(bare_input, along))
        signs = Sign.BY_CHANCE | (Sign.ANY_LAUNCH if is_handled else Sign.ASSUMED)
        return Suspicion(query, [self.test, *launch.block, *query.conditions], signs=signs)

    def fails_before(self, event: Event) -> bool:
        """Say whether an event is on the way of the twin, and not on that of the own thread."""
        path = event.at.path
        if all(it in path for it in conjuncts(build.negate(self.test))):
            return True
        return any(_excludes(it, self.test) for it in path)

    def arrivals(self, barriers: Sequence[Barrier]) -> Iterator[tuple[Barrier, Path]]:
        """Yield those of the barriers that the twin may go on to, with the conditions that it does.

        They come after the one that it skips, or in the next round of a loop.
        """
        barrier, trace = self.barrier, self.view.launch.trace
        order = events_of(trace, Barrier)
        later = set(order[order.index(barrier) + 1 :])
        exits = [
            it
            for it in events_of(trace, LoopExit)
            if it.at.loops[-1] in barrier.at.loops and self.fails_before(it)
        ]
        for exit in (it for it in exits if it.keyword == "return"):
            inside = exit.at.callers
            later = {it for it in later if it.at.callers[: len(inside)] != inside}
        failed = build.substituter({self.test: FALSE, build.negate(self.test): TRUE})
        found = [(it, tuple(map(failed, it.at.path))) for it in barriers if it in later]
        left = {loop for it in exits for loop in it.at.loops[-it.count :]}
        for loop in barrier.at.loops[::-1]:
            # A thread that fails the loop's own test, or leaves in it, has no next round.
            if self.test not in conjuncts(loop.test) and loop not in left:
                inside_loop = [it for it in barriers if loop in it.at.loops]
                others = [it for it in inside_loop if self.test not in it.at.path]
                found += [(it, _in_next_round(it, loop)) for it in (others or inside_loop)[:1]]
        for other, path in found:
            if FALSE not in (arrives := tuple(map(self.twin, self.suitable(path)))):
                yield other, arrives


def _fails(twin: Twin, test: Term) -> Path:
    """Threads that test different elements may go different ways, as at `i < n && v[i] < 0`."""
    opposite = [build.negate(test)]
    addresses = [arg for load in leaves_with(DATA, [test]) for arg in load.args]
    apart = build.any_of(build.compare("!=", twin(it), it) for it in addresses)
    failing = given_suitable_data(opposite)
    is_by_data = apart is not FALSE and not any(it.traits & UNKNOWABLE for it in failing)
    if not is_by_data and not goes_either_way(test):
        return conjuncts(twin(opposite[0]))
    by_position = twin(build.all_of(regardless_of_data(opposite)))
    return (*map(twin, failing), *conjuncts(build.any_of([by_position, apart])))


def _excludes(one: Term, other: Term) -> bool:
    """Ex) the `else` of `a && b` excludes `a`, and one case of `switch (warp)` excludes another."""
    if one.op == other.op == "==" and one.args[0] is other.args[0]:
        return len({one.args[1].value, other.args[1].value} - {None}) == 2
    return other in conjuncts(build.negate(one)) and other.op != "and"


def _in_next_round(barrier: Barrier, loop: Summary) -> Path:
    inner = barrier.at.loops[barrier.at.loops.index(loop) + 1 :]
    rounds = {loop.counter: build.add(loop.counter, ONE)} | {it.counter: ZERO for it in inner}
    return tuple(map(build.substituter(rounds), barrier.at.path))


def _lengths_in(view: View, test: Term) -> list[Term]:
    """Return the loaded integers that a test compares with an index, if nothing else is unknown."""
    if goes_either_way(test) or not test.traits & DATA:
        return []
    unknowns = [
        it
        for it in subterms([test], into_leaves=True)
        if it.op == "leaf" and it.traits & UNKNOWABLE
    ]
    are_free = all(
        isinstance(it.type, IntType)
        and not it.traits & OPAQUE
        and (is_traceable(it) or is_uniform(view.launch, it))
        for it in unknowns
    )
    return sorted(unknowns, key=lambda it: it.serial) if are_free else []


def _most(load: Term) -> int:
    return limits(load.type)[1] if isinstance(load.type, IntType) else 0


def _load_alike(one: Term, other: Term) -> Term:
    if one.source is None or one.source is not other.source or len(one.args) != len(other.args):
        return TRUE
    apart = [build.compare("!=", *it) for it in zip(one.args, other.args, strict=True)]
    return build.any_of([*apart, build.compare("==", one, other)])
