"""Which accesses of a block may follow each other with no barrier between them?

    for (k = 0; k < n; ++k) {
      tile[t] = in[k];         A
      __syncthreads();
      sum += tile[t + 1];      B
    }

Walking back from B, the barrier ends the walk. Walking back from A leads round the loop to the B
of the round before, so that pair shares a phase.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence

from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Access, Barrier, Event, Summary
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, conjuncts, necessary
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.term import (
    COUNTER,
    INPUT,
    ONE,
    OPAQUE,
    THREAD,
    ZERO,
    Term,
    leaves_with,
)

_EFFORT_PER_BARRIER = 20

Rename = Callable[[Term], Term]
# A test, if data decides it for the whole block, and the loop goes on either way.
Choosing = Callable[[Term, Summary | None], Term | None]


class Earlier(NamedTuple):
    """An access before another: in the same rounds, or in an earlier round of `loop`.

    `since` are the barriers that follow it in its own round, and `before` those of the later round.
    """

    access: Access
    loop: Summary | None
    since: tuple[Barrier, ...]
    before: tuple[Barrier, ...]


class Phases:
    def __init__(self, events: Sequence[Event]) -> None:
        """`events` are the accesses and the barriers that count, in the program's order."""
        self._events = events
        # Two loads are no pair, so the walk back from one passes only these.
        self._no_loads = [
            at for at, it in enumerate(events) if not isinstance(it, Access) or it.is_write
        ]
        self._spans: dict[Summary | None, tuple[int, int]] = {None: (0, len(events) - 1)}
        for at, event in enumerate(events):
            for loop in event.at.loops:
                self._spans[loop] = self._spans.get(loop, (at, at))[0], at
        self.synchronised = {
            it for each in events if isinstance(each, Barrier) for it in each.at.loops
        }

    def pairs(self) -> Iterator[tuple[Earlier, Access]]:
        """Yield the pairs within one round first, then those that lead round a loop."""
        accesses = [(at, it) for at, it in enumerate(self._events) if isinstance(it, Access)]
        for at, second in accesses:
            found = list(self._back_from(at, 0, second))
            yield from ((Earlier(it, None, between, ()), second) for it, between in found[::-1])
        for at, second in accesses:
            for loop in second.at.loops[::-1]:
                start, end = self._spans[loop]
                before = tuple(it for it in self._events[start:at] if isinstance(it, Barrier))
                if not any(_is_passed_on_the_way(each, second) for each in before):
                    found = list(self._back_from(end, start, second))
                    yield from (
                        (Earlier(it, loop, since, before), second) for it, since in found[::-1]
                    )

    def _back_from(
        self, last: int, first: int, second: Access
    ) -> Iterator[tuple[Access, tuple[Barrier, ...]]]:
        between: tuple[Barrier, ...] = ()
        places = range(len(self._events)) if second.is_write else self._no_loads
        for at in reversed(range(bisect_left(places, first), bisect_right(places, last))):
            event = self._events[places[at]]
            if isinstance(event, Barrier):
                if _is_passed_on_the_way(event, second):
                    return
                between += (event,)
            elif isinstance(event, Access) and event.region is second.region:
                yield event, between

    def no_barrier(
        self, earlier: Earlier, second: Access, of_first: Rename, by_data: Choosing
    ) -> Path:
        """Return the conditions that none of the barriers between two accesses is reached."""
        first, loop = earlier.access, earlier.loop
        shared = _common(first.at.loops, second.at.loops)
        shared = shared if loop is None else shared[: shared.index(loop) + 1]
        own = first.at.path if loop else first.at.path + second.at.path
        known = {each.counter for each in first.at.loops + second.at.loops}
        # Ex) an unrolled sort has hundreds of barriers, each on a condition of its own.
        EFFORT.spent += _EFFORT_PER_BARRIER * (len(earlier.since) + len(earlier.before))
        conditions = [of_first(_is_skipped(each, own, known)) for each in earlier.since]
        for at, barrier in enumerate(earlier.since):
            if loop is not None or _comes_round(barrier, second):
                tests = [by_data(it, loop) for it in _own_tests(barrier, first, own)]
                jumps = of_first(build.negate(build.all_of(filter(None, tests))))
                conditions[at] = build.any_of([conditions[at], jumps])
        conditions += [_is_skipped(each, second.at.path, known) for each in earlier.before]
        # Out of a loop with barriers, only its last round can lead; into one, only its first.
        # Ex) `rows[0][63 - t]` is safe after `for (k ...) { __syncthreads(); rows[k][t] = ...; }`.
        own_terms = [first.offset, *(it for it in first.at.path if not it.traits & OPAQUE)]
        for left in filter(self.synchronised.__contains__, first.at.loops[len(shared) :]):
            if left.test.traits & OPAQUE and left.counter not in leaves_with(COUNTER, own_terms):
                continue  # any round may be the last
            conditions.append(of_first(is_last_round(left)))
        for entered in second.at.loops[len(shared) :]:
            if entered in self.synchronised:
                conditions.append(build.compare("==", entered.counter, ZERO))
        if loop is not None:
            counter = loop.counter
            if loop in self.synchronised:
                conditions.append(build.compare("==", build.add(of_first(counter), ONE), counter))
            else:
                conditions.append(build.compare("<", of_first(counter), counter))
        return conjuncts(build.all_of(conditions))


def is_last_round(loop: Summary) -> Term:
    """Return the condition that a loop's test fails after this round."""
    again = build.substituter({loop.counter: build.add(loop.counter, ONE)})
    return build.negate(build.all_of(necessary([again(loop.test)])))


def _common(one: tuple[Summary, ...], other: tuple[Summary, ...]) -> tuple[Summary, ...]:
    return tuple(loop for loop in one if loop in other)


def _is_passed_on_the_way(barrier: Barrier, access: Access) -> bool:
    return all(test in access.at.path for test in barrier.at.path)


def _comes_round(barrier: Barrier, later: Access) -> bool:
    """Say whether an access stands before a barrier that it follows, as in an unrolled loop."""
    is_beside = barrier.at.callers == later.at.callers
    return is_beside and later.at.span.start < barrier.at.span.start


def _own_tests(barrier: Barrier, access: Access, path: Path) -> list[Term]:
    """Ex) `if (kind[k] == 0) continue;` before the barrier that ends a round."""
    is_in_its_round = barrier.at.loops == access.at.loops[: len(barrier.at.loops)]
    return [it for it in barrier.at.path if is_in_its_round and it not in path]


def _is_skipped(barrier: Barrier, path: Path, counters: set[Term]) -> Term:
    """A barrier counts if some thread may reach it, and if only other inputs could switch it off.

    Ex) `if (in_place) __syncthreads();` may be tied by the caller to the flag of the accesses.
    Ex) `if (threadIdx.x < 128) __syncthreads();` is divergent, rather than missing.
    """
    tests = [it for it in necessary(barrier.at.path) if it not in path and not it.traits & THREAD]
    others = {it: ZERO for it in leaves_with(COUNTER, tests) if it not in counters}
    own = set(leaves_with(INPUT, path))
    tests = [
        it
        for it in map(build.substituter(others), tests)
        if own.issuperset(leaves_with(INPUT, [it]))
    ]
    return build.negate(build.all_of(tests))
