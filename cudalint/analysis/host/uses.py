"""Who uses which bytes of a buffer: a kernel, a copy, or the host itself."""

from __future__ import annotations

from collections.abc import Iterator

from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import Launch
from cudalint.analysis.program.target import Target
from cudalint.analysis.program.view import Inquiry, View
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.verdicts import Verdict
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Access, Event, Summary, Trace, Transfer
from cudalint.symbolic.evaluate.values import Region
from cudalint.symbolic.solve.query import Query
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import Path, given_suitable_data, necessary
from cudalint.symbolic.terms.term import ONE, PER_THREAD, UNKNOWABLE, ZERO, Term, constant


class Use(NamedTuple):
    """`event` is on the host. For a launch, `access` is in its kernel."""

    event: Event
    region: Region
    offset: Term
    size: Term
    is_write: bool
    view: View | None = None
    access: Access | None = None
    tests: Path = ()  # of the host, besides those on the way to the event

    def a_round_later(self, loop: Summary) -> Use:
        later = build.substituter({loop.counter: build.add(loop.counter, ONE)})
        tests = tuple(map(later, necessary(self.event.at.path)))
        return self._replace(offset=later(self.offset), size=later(self.size), tests=tests)


class Uses:
    """Those of one run of host code."""

    def __init__(self, target: Target, trace: Trace) -> None:
        self._target = target
        self._launches: dict[Event, Launch] = {
            it.event: it for it in target.file.launches if it.host is trace
        }

    def by(self, event: Event) -> Iterator[Use]:
        if isinstance(event, Access):
            yield Use(event, event.region, event.offset, constant(event.size_bytes), event.is_write)
        elif isinstance(event, Transfer):
            for end, is_write in ((event.target, True), (event.source, False)):
                if end:
                    yield Use(event, end.region, end.offset, event.size, is_write)
        elif launch := self._launches.get(event):
            view, accesses = self._target.view(launch), launch.global_accesses
            distinct = {(it.region, it.offset, it.is_write): it for it in reversed(accesses)}
            for it in (it for it in reversed(distinct.values()) if not it.escapes):
                yield Use(
                    event, it.region, it.offset, constant(it.size_bytes), it.is_write, view, it
                )

    def happens(self, use: Use, after: Event) -> Verdict | None:
        """Find inputs, and a thread, that lead through an earlier event to a use."""
        return self._ask(use, (build.compare("<", ZERO, use.size),), after, Sign.NONE)

    def overlap(self, first: Use, second: Use) -> Verdict | None:
        """Find inputs with which two uses, the first of them earlier, share a byte."""
        asked, other = (second, first) if second.view else (first, second)
        offset, known = other.offset, other.event.at.path
        if other.view and other.access:
            # One thread of the other kernel stands for it.
            with other.view.asking("conflict", "streams"):
                path = given_suitable_data(other.access.at.path)
                example = other.view.example(other.view.query((), path, [offset]))
            if example is None:
                return None
            positions = {
                it: constant(value, it.type)
                for it, value in example.chosen.items()
                if it.traits & PER_THREAD
            }
            fixed = build.substituter(positions)
            inside = [
                build.compare("<", at, other.view.launch.ends[it]) for it, at in positions.items()
            ]
            offset, known = fixed(offset), (*known, *map(fixed, (*path, *inside)))
        if not leads_on_to(first.event, second.event):
            return None
        conditions = (
            build.compare("<", asked.offset, build.add(offset, other.size)),
            build.compare("<", offset, build.add(asked.offset, asked.size)),
            *necessary(known),
            *second.tests,
        )
        return self._ask(asked, conditions, asked.event, Sign.BY_CHANCE)

    def _ask(self, use: Use, conditions: Path, after: Event, signs: Sign) -> Verdict | None:
        if not leads_on_to(after, use.event):
            return None
        given = necessary((*after.at.path, *use.event.at.path))
        inquiry: Inquiry = use.view or self._target.inquiry()
        query = Query(conditions, given)
        if use.view and use.access:
            query = use.view.query(conditions, (*given, *given_suitable_data(use.access.at.path)))
        with inquiry.asking("conflict" if signs else "bounds", "streams"):
            return grade(inquiry, Suspicion(query, signs=signs))


def leads_on_to(first: Event, second: Event) -> bool:
    """Say whether no unknown test may keep a run that has the second from having had the first.

    Ex) `if (is_last(k)) cudaFree(v);` before a use of `v` under `if (has_more(k))`.
    """
    return all(it in second.at.path for it in first.at.path if it.traits & UNKNOWABLE)
