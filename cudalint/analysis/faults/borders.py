"""Coverage, for buffers that take turns: does a step read a border that no step writes?

    if (0 < i && i < n - 1) next[i] = (now[i - 1] + now[i + 1]) / 2;
    ...
    for (...) { step<<<blocks, 256>>>(now, next, n); std::swap(now, next); }

If only `now` was given values, the second round reads the first element of `next`, which has none.
"""

from __future__ import annotations

from functools import partial

from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import Launch, events_of
from cudalint.analysis.program.new_memory import may_write, shows_all_writes, since_allocation
from cudalint.analysis.program.view import View, question
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.threads.collisions import covering
from cudalint.analysis.threads.earlier_writes import History
from cudalint.analysis.threads.flows import Flows, conditions_of
from cudalint.analysis.verdicts import Verdict
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Access, Transfer
from cudalint.symbolic.evaluate.values import Region
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import necessary
from cudalint.symbolic.terms.linear import products
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import PER_THREAD, UNKNOWABLE, ZERO, constant


class UnsetBorder(NamedTuple):
    buffer: Region
    read: Access
    verdict: Verdict


@question("coverage")
def unset_border(view: View) -> UnsetBorder | None:
    """The first thread that stores reads the elements before its own, which no other stores."""
    launch = view.launch
    turning = [it for it in launch.global_accesses if it.region.in_turn]
    writes = [it for it in turning if it.is_write]
    if (
        len(writes) != 1
        or writes[0].escapes
        or any(it.offset.traits & UNKNOWABLE for it in turning)
    ):
        return None
    (write,), flows = writes, Flows(History(view))
    buffer = next((it for it in write.region.in_turn if _has_no_other_writer(launch, it)), None)
    for read in (it for it in turning if buffer in it.region.in_turn and _lies_before(it, write)):
        for use in (it for it in flows.uses(read) if it.access is write):
            path = conditions_of(read, use, is_lenient=False)
            query = view.query((build.compare("<=", ZERO, read.offset),), path, [read.offset])
            first = view.example(query)
            objection = partial(_objection, view, read, write)
            if buffer and first and not objection(first):
                tests = [it for it in path if it.traits & PER_THREAD]
                signs = Sign.BY_CHANCE | Sign.ANY_LAUNCH
                suspicion = Suspicion(query._replace(objection=objection), tests, signs=signs)
                if verdict := grade(view, suspicion):
                    return UnsetBorder(buffer, read, verdict)
    return None


def _lies_before(read: Access, write: Access) -> bool:
    distance = products(build.subtract(write.offset, read.offset))
    return bool(distance) and all(it > 0 for it in distance.values())


def _has_no_other_writer(launch: Launch, buffer: Region) -> bool:
    host, loop = launch.host, launch.event.at.loops[-1:]
    if buffer not in host.blank or host.gap or not shows_all_writes(launch.trace) or not loop:
        return False
    copies = [it for it in events_of(host, Transfer) if loop[0] in it.at.loops]
    if any(it.target is None or it.target.region.in_turn for it in copies):
        return False
    return not any(may_write(launch, it, buffer) for it in since_allocation(launch, buffer))


def _objection(view: View, read: Access, write: Access, scenario: Scenario) -> str | None:
    meeting = covering(write.offset, constant(write.size_bytes), scenario.integer(read.offset) or 0)
    query = view.query(meeting, necessary(write.at.path)).fixing(scenario.sizes())
    return None if view.rules_out(query) else "an earlier step may write what this one reads"
