"""Which asynchronous copies may still be under way when shared memory is read?

    __pipeline_memcpy_async(&tile[t], &in[t], 4);
    __pipeline_commit();
    __syncthreads();
    __pipeline_wait_prior(0);
    out[t] = tile[255 - t];

A thread waits for its own copies only, and a barrier does not wait for any. Walking back from the
load, there is a wait that covers the copy, but no barrier after that wait. So the thread may read
its own slot, and no other.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from cudalint.analysis.threads.phases import is_last_round
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.async_copies import OLDEST, Commit, Copy, Wait
from cudalint.symbolic.evaluate.events import Access, Barrier, Event, Scope, Summary
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, conjuncts
from cudalint.symbolic.terms.linear import slope
from cudalint.symbolic.terms.term import COUNTER, THREAD, UNKNOWABLE, ZERO, Term, constant

_MAX_ROUNDS_BACK = 8


class Flight(NamedTuple):
    """A copy that nothing orders before other threads' `load`; nor its own, unless `is_awaited`.

    It is made `lag` rounds of the load's `loop` earlier, or else that many before the first.
    """

    copy: Copy
    load: Access
    loop: Summary | None
    lag: int
    is_awaited: bool
    tests: Path  # of the rounds between

    @property
    def own_counters(self) -> tuple[Term, ...]:
        """The counters that the copy does not share with the load."""
        loops = self.copy.at.loops
        if self.lag and self.loop in loops:
            return tuple(it.counter for it in loops[loops.index(self.loop) :])
        return tuple(it.counter for it in loops if it not in self.load.at.loops)

    def rounds(self, of_copy: Callable[[Term], Term]) -> Path:
        """Return the conditions that the two are made in those rounds."""
        conditions = list(self.tests)
        if self.loop:
            counter = self.loop.counter
            made_in = of_copy(counter) if self.loop in self.copy.at.loops else ZERO
            conditions.append(build.compare("==", build.add(made_in, constant(self.lag)), counter))
        # A loop that the copy has left may wait for those of all rounds but its last.
        for left in (it for it in self.copy.at.loops if it not in self.load.at.loops):
            conditions.append(of_copy(is_last_round(left)))
        return conjuncts(build.all_of(conditions))


class _Awaited:
    """A wait on the way back, with the number of commits before it that it leaves pending."""

    def __init__(self, wait: Wait, has_barrier: bool) -> None:
        self.pending = max(wait.pending or 0, 0)
        self.has_barrier = has_barrier
        self.commits = 0

    @property
    def covers(self) -> bool:
        return self.commits > self.pending


class Flights:
    """A commit or wait under an unusual test is taken to happen, which leaves `is_exact` false."""

    def __init__(self, events: Sequence[Event]) -> None:
        self._events: list[Event] = [
            it
            for it in events
            if isinstance(it, Commit | Wait)
            or (isinstance(it, Barrier) and it.scope is not Scope.WARP)
            or (isinstance(it, Access) and it.region.is_shared and not it.escapes)
        ]
        self._batches = [it for it in self._events if isinstance(it, Commit | Wait)]
        self.is_exact = True

    def __iter__(self) -> Iterator[Flight]:
        copied = {it.region for it in self._events if isinstance(it, Copy)}
        for at, load in enumerate(self._events):
            if isinstance(load, Access) and not load.is_write and load.region in copied:
                yield from self._to(at, load)

    def _to(self, at: int, load: Access) -> Iterator[Flight]:
        events = self._events
        staged = {
            it for event in events if isinstance(event, Commit | Copy) for it in event.at.loops
        }
        loop = next((it for it in reversed(load.at.loops) if it in staged), None)
        body = [it for it in events if loop in it.at.loops]
        start = events.index(body[0]) if body else at
        test = self._last_rounds_test(loop, load)
        for lag in range(_MAX_ROUNDS_BACK if loop else 1):
            is_over = True
            for rounds, tests in _ways([*[body] * lag, events[start:at]], loop, test):
                way = [event for each in rounds for event in each]
                found, is_settled = self._back(way, load, test)
                found = [it for it in found if it[0] < len(rounds[0])]
                if not is_settled:
                    before, _ = self._back([*events[:start], *way], load, test)
                    found += [it for it in before if it[0] < start]
                yield from (Flight(it, load, loop, lag, waited, tests) for _, it, waited in found)
                is_over &= is_settled
            if is_over:
                return

    def _last_rounds_test(self, loop: Summary | None, load: Access) -> Term | None:
        """Ex) `if (k + 1 < rounds) { copy; commit; }` holds up to some round, and never after."""
        own = (it for it in self._batches if loop and loop in it.at.loops)
        tests = (test for it in own for test in it.at.path if test not in load.at.path)
        for test in (it for it in tests if it.op in ("<", "<=")):
            is_plain = not test.traits & (THREAD | UNKNOWABLE) and not test.args[1].traits & COUNTER
            if (
                loop
                and is_plain
                and (step := slope(test.args[0], loop.counter))
                and (step.integer or 0) > 0
            ):
                return test
        return None

    def _back(
        self, way: list[Event], load: Access, test: Term | None
    ) -> tuple[list[tuple[int, Copy, bool]], bool]:
        """Return the copies under way with their positions, and whether none before them is."""
        found: list[tuple[int, Copy, bool]] = []
        waits: list[_Awaited] = []
        has_barrier = False
        for position, event in reversed(list(enumerate(way))):
            if isinstance(event, Barrier):
                if event.scope is Scope.UNMODELLED:
                    return found, True
                has_barrier = True
            elif isinstance(event, Wait):
                self._note_doubt(event, {*load.at.path, test, test and build.negate(test)})
                waits.append(_Awaited(event, has_barrier))
            elif isinstance(event, Commit):
                # The rounds of another loop, such as one that fills the stages, are not counted.
                is_many = not set(event.at.loops) <= set(load.at.loops)
                self.is_exact &= not (is_many and any(it.pending for it in waits))
                for wait in waits:
                    wait.commits += 1 + wait.pending * is_many
                if any(it.covers and it.has_barrier for it in waits):
                    return found, True
            elif isinstance(event, Copy) and event.region is load.region:
                found.append((position, event, any(it.covers for it in waits)))
        return found, False

    def _note_doubt(self, wait: Wait, known: set[Term | None]) -> None:
        commits = [it for it in self._batches if isinstance(it, Commit)]
        is_single = len(commits) == 1 and commits[0].at.loops == wait.at.loops
        are_sure = all(set(it.at.path) <= known for it in [wait, *commits])
        if wait.pending == 0 or (wait.pending == OLDEST and is_single):
            return
        self.is_exact &= wait.pending not in (None, OLDEST) and are_sure


def _ways(
    rounds: list[list[Event]], loop: Summary | None, test: Term | None
) -> Iterator[tuple[list[list[Event]], Path]]:
    """For each round in which the test may first fail, yield all their events and the condition."""
    if loop is None or test is None:
        yield rounds, ()
        return
    for passing in range(len(rounds) + 1):
        outcomes = [test if at < passing else build.negate(test) for at in range(len(rounds))]
        kept = [
            [it for it in events if build.negate(outcome) not in it.at.path]
            for events, outcome in zip(rounds, outcomes, strict=True)
        ]
        earlier = (build.subtract(loop.counter, constant(back)) for back in range(len(rounds)))
        shifted = zip(earlier, reversed(outcomes), strict=True)
        yield kept, tuple(build.substituter({loop.counter: at})(it) for at, it in shifted)
