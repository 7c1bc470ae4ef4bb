"""Conflict: can two threads touch one address, one of them writing, with nothing to order them?

    tile[t] = in[t];
    out[t] = tile[255 - t];

The two accesses share a phase. With a twin t' for the store, they meet where t' = 255 - t, and the
solver finds two threads of different warps that do: 255 and 0. The formula is the same for shared
and global memory, for any two blocks and for any two rounds.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from functools import cache, cached_property
from itertools import chain

from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import Launch, events_of
from cudalint.analysis.program.view import View, question
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.threads import collisions
from cudalint.analysis.threads.data_tests import (
    DataTests,
    comparison_of_neighbours,
    end_marker,
    freedom_for,
    key_of_an_election,
)
from cudalint.analysis.threads.harm import does_harm
from cudalint.analysis.threads.meetings import bounds_of, meeting_of, taken_for_granted
from cudalint.analysis.threads.pairs import Pair, Pairs, contested
from cudalint.analysis.threads.presumptions import Presumptions
from cudalint.analysis.threads.reordering import may_be_reordered
from cudalint.analysis.threads.two_threads import Twin
from cudalint.analysis.threads.uniformity import is_uniform
from cudalint.analysis.verdicts import Verdict
from cudalint.gpu.limits import WARP_THREADS
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Access, Allocation, Barrier, Event, Scope
from cudalint.symbolic.solve.query import (
    OUT_OF_BUDGET,
    Impossible,
    Method,
    Unknown,
    depends_on,
)
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import (
    apart_by_their_data,
    conjuncts,
)
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.term import (
    BLOCK,
    DATA,
    FALSE,
    INPUT,
    OPAQUE,
    PER_THREAD,
    THREAD,
    THREAD_INDEX,
    TRUE,
    UNKNOWABLE,
    Term,
    constant,
    leaves_with,
    varies_with,
)

_EFFORT_PER_PAIR = 10
_MOST_RACES = 3  # in the shared memory of one launch
_WAITING = Unknown("threads wait for each other through memory")
_DATA_END = constant(2**20)
_FEW_COUNTS_END = constant(2 * WARP_THREADS)


class Conflict(NamedTuple):
    """The twin makes the `first` access. One of the two writes."""

    first: Access
    second: Access
    twin: Twin
    is_next_round: bool
    is_in_one_warp: bool
    is_in_flight: bool
    verdict: Verdict
    is_by_data: bool = False  # the element is the one that both threads' data pick
    is_presumed: bool = False  # that the block gets to the two accesses


@question("conflict")
def in_shared_memory(view: View) -> Conflict | None:
    """Return one, as a missing barrier usually exposes several arrays at once."""
    return _among(view, [each for each in view.launch.accesses if each.region.is_shared])


@question("conflict")
def further_in_shared_memory(view: View) -> list[Conflict]:
    """A race on another array, in another phase, needs a barrier of its own."""
    accesses = [each for each in view.launch.accesses if each.region.is_shared]
    found = [in_shared_memory(view)]
    while (last := found[-1]) and last.verdict.is_loud and len(found) < _MOST_RACES:
        spans = {it.at.span for it in cured_together(view.launch, last)}
        others = (it for it in accesses if it.region is not last.first.region)
        accesses = [it for it in others if it.at.span not in spans]
        found.append(_among(view, accesses))
    if last and last.verdict.is_loud:
        view.give_up(Unknown(f"the search for races ends after {_MOST_RACES} of them"))
    return [it for it in found[1:] if it and it.verdict.is_loud]


def _among(view: View, shared: list[Access]) -> Conflict | None:
    accesses = contested(view.launch, shared)
    if any(_waits(it) and _does_nothing_else(view.launch, it) for it in accesses):
        view.give_up(_WAITING)
        return None
    accesses = accesses and _ordered_as_written(view, accesses)
    if not accesses:
        return None
    asker = _Asker(view)
    found = asker.loudest(asker.pairs.in_a_block(accesses, in_one_warp=False))
    if found and found.verdict.is_loud:
        return found
    with view.asking("conflict", "lanes and copies"):
        lanes = asker.pairs.in_a_block(accesses, in_one_warp=True)
        return asker.loudest(chain(lanes, asker.pairs.with_copies(accesses)), found)


@question("conflict")
def in_global_memory(view: View) -> Conflict | None:
    launch = view.launch
    # What a thread allocates is its own.
    # Ex) `float *own = (float *)malloc(n);` in a kernel gives each thread a buffer of its own.
    private = {each.region for each in events_of(launch.trace, Allocation)}
    accesses = contested(launch, [it for it in launch.global_accesses if it.region not in private])
    waits = any(map(_waits, accesses))
    if waits:
        view.give_up(_WAITING)
    if not accesses or waits:
        return None
    asker = _Asker(view)
    return asker.loudest(asker.pairs.in_the_grid(accesses))


def cured_together(launch: Launch, conflict: Conflict) -> list[Access]:
    """Return the accesses to shared memory that no barrier parts from those of a conflict."""
    phases = _phases(launch, (Scope.BLOCK, Scope.GRID, Scope.UNMODELLED))
    own = [
        it for each in phases if conflict.first in each or conflict.second in each for it in each
    ]
    return [it for it in own if isinstance(it, Access) and it.region.is_shared]


def _phases(launch: Launch, ending: tuple[Scope, ...]) -> list[list[Event]]:
    phases: list[list[Event]] = [[]]
    for event in launch.trace.events if launch.trace else ():
        if isinstance(event, Barrier) and event.scope in ending:
            phases.append([])
        else:
            phases[-1].append(event)
    return phases


def _waits(access: Access) -> bool:
    """Ex) `while (atomicCAS(&lock, 0, 1)) {}`, or `while (flags[block - 1] == 0) {}`."""
    loop = access.at.loops[-1] if access.at.loops else None
    # Ex) `do { old = atomicCAS(p, seen, seen + x); } while (old != seen);` waits for nobody.
    is_fixed = all(isinstance(it, Term) and not it.traits & UNKNOWABLE for it in access.operands)
    adds = access.accumulates and any(getattr(it, "value", 1) != 0 for it in access.operands)
    is_poll = not access.is_write or (access.is_atomic and not adds and is_fixed)
    return (
        is_poll
        and loop is not None
        and loop.rounds is None
        and not varies_with(access.offset, loop.counter)
    )


def _does_nothing_else(launch: Launch, poll: Access) -> bool:
    """Ex) `while (!ready);`, but not a loop that works until a flag is set."""
    events = launch.trace.events if launch.trace else []
    in_loop = (it for it in events if poll.at.loops[-1] in it.at.loops)
    return all(it.at.span == poll.at.span for it in in_loop if isinstance(it, Access | Barrier))


def _ordered_as_written(view: View, accesses: list[Access]) -> list[Access]:
    """Synchronisation that isn't modelled counts as a barrier, if the whole block takes part.

    Ex) with producers and consumers at `bar.arrive`, the order of the source says nothing, up to
    the next barrier of the whole block.
    """
    unmodelled = [
        it for it in events_of(view.launch.trace, Barrier) if it.scope is Scope.UNMODELLED
    ]
    if unmodelled:
        span = unmodelled[0].at.span
        line = span.file.position(span.start)[0]
        view.launch.ledger.named[span] = None
        view.give_up(Unknown(f"line {line} may synchronise threads in a way that is not modelled"))
    partial = {it for it in unmodelled if not all(is_uniform(view.launch, at) for at in it.at.path)}
    loops = {loop for it in partial for loop in it.at.loops}
    phases = _phases(view.launch, (Scope.BLOCK,)) if partial else []
    unknown = {it for phase in phases if not partial.isdisjoint(phase) for it in phase}
    return [it for it in accesses if it not in unknown and loops.isdisjoint(it.at.loops)]


class _Asker:
    def __init__(self, view: View) -> None:
        self._view = view
        self._data = cache(lambda traits: DataTests(view.launch, traits))
        self.pairs = Pairs(view)
        self._proven: set[Hashable] = set()  # the likenesses of pairs that never meet

    def loudest(self, pairs: Iterator[Pair], found: Conflict | None = None) -> Conflict | None:
        for pair in pairs:
            EFFORT.spent += _EFFORT_PER_PAIR
            if EFFORT.is_used_up():
                self._view.give_up(OUT_OF_BUDGET)
                break
            verdict, is_presumed = self._verdict(pair, found and found.verdict)
            if verdict and (doubt := self._doubt_of_data(pair, verdict)):
                self._view.give_up(doubt)
            elif verdict:
                found = _conflict(pair, verdict, is_presumed)
                if verdict.is_loud:
                    break
            elif count := self._capped_count(pair):
                name = self._view.launch.name_of(pair.first.region)
                self._view.give_up(depends_on(count, f"how far `{name}` is filled"))
        return found

    def _doubt_of_data(self, pair: Pair, verdict: Verdict) -> Unknown | None:
        """Return why the data that a witness takes may never occur."""
        first, second, twin = pair[:3]
        if key := key_of_an_election(self._view.launch, first, second):
            return depends_on(key, "which threads stay in a loop")
        if key := comparison_of_neighbours(first, second):
            return depends_on(key, "which threads take part")
        markers = (end_marker(it, verdict.scenario, twin) for it in (first, second))
        return next((depends_on(it, "how often a loop runs") for it in markers if it), None)

    def _capped_count(self, pair: Pair) -> Term | None:
        """Return a count from memory that was kept small, and may else lead the two to meet."""
        first, second = pair[:2]
        is_open = pair[:3] not in self.pairs.never_meet and FALSE not in pair.unordered
        if not is_open or not _is_kept_apart(first, second):
            return None
        bounds = bounds_of(self._view.launch, first, second)
        return next(iter(leaves_with(DATA, bounds)), None)

    def _verdict(self, pair: Pair, above: Verdict | None) -> tuple[Verdict | None, bool]:
        """Ask with the hard tests eased first. A presumption counts where they have no answer."""
        view = self._view

        def ask(eased: Mapping[Term, Term]) -> Verdict | None:
            suspicion = self._suspicion(pair, eased)
            return suspicion and grade(view, suspicion, above)

        eased = self._presumptions.for_pair(pair) if pair.first.region.is_shared else {}
        rough = ask(eased)
        if not eased or rough is None:
            return rough, False
        if any(test.traits & OPAQUE for test in eased):
            return rough, True
        doubts = view.doubts
        exact = ask({})
        return (exact, False) if exact or view.doubts == doubts else (rough, True)

    @cached_property
    def _presumptions(self) -> Presumptions:
        return Presumptions(self._view.launch, self._view.base)

    def _suspicion(self, pair: Pair, eased: Mapping[Term, Term]) -> Suspicion | None:
        first, second, twin = pair[:3]
        view = self._view
        if (likeness := self.pairs.likeness(pair)) in self._proven:
            self.pairs.never_meet.add((first, second, twin))
            return None
        # Ex) `columns[k][i]`, where `columns` came of code that was lost, may lie anywhere.
        pointers = [first.region.is_present] if first.region.is_present else []
        lost = leaves_with(OPAQUE, [first.offset, second.offset, *pointers])
        unknown = next((each for each in lost if not twin.shares(each)), None)
        if unknown and pair.picked is None:
            view.give_up(depends_on(unknown, f"an index of `{view.launch.name_of(first.region)}`"))
            return None
        if slot := collisions.slot_kept_off(first, second):
            view.give_up(depends_on(slot, f"an index of `{view.launch.name_of(first.region)}`"))
            return None
        if FALSE in pair.unordered:
            return None
        if lost and first.offset is not second.offset:
            # Ex) `tile[t]` and `tile[left - t]` are taken to be apart, which is not a proof.
            view.give_up(depends_on(lost[0], f"an index of `{view.launch.name_of(first.region)}`"))
        meeting = meeting_of(view, pair) if pair.picked is None else pair.picked
        traits = THREAD | BLOCK if twin.any_block else THREAD
        tests, freedom = self._data(traits), freedom_for(first, second)
        paths = [tests.path_to(it, freedom, eased) for it in (first, second)]
        given = (*map(twin, paths[0]), *paths[1], *tests.chosen(pair.unordered))
        given += () if pair.is_in_flight else (twin.is_another(),)
        # Most pairs never meet, which takes neither warps nor values to prove.
        proof = twin.query(meeting, given)._replace(methods=Method.PROOF)
        if view.is_futile(proof, OPAQUE) or isinstance(view.find(proof), Impossible):
            self.pairs.never_meet.add((first, second, twin))
            self._proven.update([likeness] if likeness and not eased else [])
            return None
        given += apart_by_their_data([*map(twin, first.at.path), *second.at.path])
        harm = does_harm(view, twin, first, second)
        given += conjuncts(build.all_of([harm, self._apart(pair)]))
        shown = [second.offset] if collisions.has_known_place(second) else []
        shown += leaves_with(INPUT, [*first.at.path, *second.at.path])
        query = twin.query(meeting, given, shown)
        data = tests.free_counts((*given, *meeting) if pair.picked else given, freedom)
        end = _FEW_COUNTS_END if _is_kept_apart(first, second) else _DATA_END
        query = query._replace(
            given=(*query.given, *(twin.loads_alike(it) for it in data if twin(it) in data)),
            ends={**dict.fromkeys(data, end), **query.ends},
            methods=Method.PROBES | Method.Z3,
        )
        is_in_step = pair.is_in_one_warp and not may_be_reordered(view.launch, first, second)
        signs = Sign.ANY_LAUNCH | (Sign.IN_ONE_WARP if is_in_step else Sign.NONE)
        sizes = [*meeting, *view.launch.sizes_behind([*meeting, *THREAD_INDEX])]
        sizes += [test for test in given if test.traits & PER_THREAD]
        sizes += view.launch.grid if twin.any_block else ()
        return Suspicion(query, sizes, signs=signs, assumed=taken_for_granted(view.launch, pair))

    def _apart(self, pair: Pair) -> Term:
        """Lanes of one warp are asked about on their own, unless they make the very same store."""
        if pair.is_in_one_warp:
            return build.negate(pair.twin.is_in_another_warp())
        is_at_once = pair.first is pair.second and not pair.is_next_round
        return TRUE if is_at_once or pair.is_in_flight else pair.twin.is_in_another_warp()


def _conflict(pair: Pair, verdict: Verdict, is_presumed: bool) -> Conflict:
    return Conflict(
        pair.first,
        pair.second,
        pair.twin,
        pair.is_next_round,
        pair.is_in_one_warp,
        pair.is_in_flight,
        verdict,
        is_by_data=pair.picked is not None,
        is_presumed=is_presumed,
    )


def _is_kept_apart(first: Access, second: Access) -> bool:
    """Ex) `keys[k]` for `k < count` is not meant to get to a slot that is kept apart at the end."""
    offsets = [it.offset for it in (first, second)]
    return first.region.is_shared and sum(it.value is not None for it in offsets) == 1
