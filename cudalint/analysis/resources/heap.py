"""How much of the device heap a launch takes."""

from __future__ import annotations

import math

from cudalint.analysis.faults.limits import volume
from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import ENDLESS, POSITIONS, Launch, events_of, inputs_of
from cudalint.analysis.program.view import View
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.verdicts import Verdict
from cudalint.gpu.limits import DEFAULT_HEAP_BYTES, LEAST_HEAP_ALLOCATION_BYTES
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Allocation, Release
from cudalint.symbolic.evaluate.values import Space
from cudalint.symbolic.solve.boxes import count_at_least
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import regardless_of_data
from cudalint.symbolic.terms.linear import product_of
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    PER_THREAD,
    ROUND,
    UNKNOWABLE,
    ZERO,
    constant,
)

_MAY_FIT = "how many threads allocate from the device heap is not known"


class Demand(NamedTuple):
    allocations: int
    each_bytes: int
    heap_bytes: int


class Exhaustion(NamedTuple):
    allocation: Allocation
    is_freed: bool
    demand: Demand
    verdict: Verdict


def exhaustions(view: View, sm_count: int | None) -> list[Exhaustion]:
    releases = events_of(view.launch.trace, Release)
    found = []
    for allocation in events_of(view.launch.trace, Allocation):
        is_freed = any(
            each.region is allocation.region or each.region.space is Space.UNKNOWN
            for each in releases
        )
        if not allocation.size.traits & (PER_THREAD | UNKNOWABLE):
            with view.asking("limits"):
                found.append(_exhaustion(view, allocation, is_freed, sm_count or 1))
    return [each for each in found if each]


def _exhaustion(
    view: View, allocation: Allocation, is_freed: bool, sm_count: int
) -> Exhaustion | None:
    launch, limit = view.launch, view.launch.event.heap_limit
    if inputs_of([limit]):
        return None
    conditions = regardless_of_data(allocation.at.path)
    loops = () if is_freed else allocation.at.loops
    repeats = 1 if is_freed else _repeats(launch)
    heap = build.select(build.compare("<", limit, ZERO), constant(DEFAULT_HEAP_BYTES), limit)
    each = build.binary("max", heap.type, allocation.size, constant(LEAST_HEAP_ALLOCATION_BYTES))
    # The query bounds the demand from above, and the threads that allocate are then counted.
    rounds = [
        it.rounds if it.rounds and not it.rounds.traits & PER_THREAD else ENDLESS for it in loops
    ]
    most = product_of([each, *launch.grid, *launch.block], repeats)
    may_be_over = build.compare(
        "<",
        build.binary("/", heap.type, heap, product_of(rounds[:1])) if len(rounds) < 2 else ZERO,
        most,
    )
    query = view.query(
        (may_be_over,), conditions, [each, heap, *POSITIONS, *(it.counter for it in loops)]
    )

    def demand(scenario: Scenario) -> Demand | None:
        sizes = view.base.choosing(scenario.sizes())
        box = view.solver.problem(query).box(sizes)
        if is_freed:
            box |= {loop.counter: (0, 0) for loop in allocation.at.loops}
        count = count_at_least(conditions, sizes, box) * repeats
        if is_freed:
            # Only threads that run at the same time compete; each SM runs at least one block.
            count = min(count, sm_count * (sizes.integer(volume(launch.block)) or 1))
        each_bytes, taken, heap_bytes = (
            sizes.integer(it) or 0 for it in (allocation.size, each, heap)
        )
        return Demand(count, each_bytes, heap_bytes) if count * taken > heap_bytes else None

    query = query._replace(objection=lambda it: None if demand(it) else _MAY_FIT)
    # Memory that is freed again runs out only if the threads hold it at the same time.
    is_one_too_many = build.compare("<", heap, allocation.size).value
    signs = Sign.BY_CHANCE if is_freed and not is_one_too_many else Sign.NONE
    need = [allocation.size, *launch.grid, *launch.block, *conditions]
    verdict = grade(view, Suspicion(query, need, signs=signs))
    found = verdict and demand(verdict.scenario)
    return Exhaustion(allocation, is_freed, found, verdict) if verdict and found else None


def _repeats(launch: Launch) -> int:
    """Return how often the host's loops make a launch, if no other kernel may free its memory."""
    traces = (it.trace for it in launch.entry.launches)
    if any(it is None or it.unread or events_of(it, Release) for it in traces):
        return 1
    others = set(launch.event.at.path) - {loop.test for loop in launch.event.at.loops}
    if any(each.traits & (ROUND | UNKNOWABLE) for each in others):
        return 1
    return math.prod((loop.rounds and loop.rounds.integer) or 1 for loop in launch.event.at.loops)
