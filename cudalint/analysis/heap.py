"""How much of the device heap a launch takes."""

from __future__ import annotations

from typing import NamedTuple

from cudalint.analysis.launch import Level, View, events_of, inputs_of
from cudalint.analysis.limits import volume
from cudalint.gpu.limits import DEFAULT_HEAP_BYTES
from cudalint.symbolic.conditions import regardless_of_data
from cudalint.symbolic.events import Allocation, Release
from cudalint.symbolic.scenario import Scenario
from cudalint.symbolic.solver import count_at_least
from cudalint.symbolic.terms import PER_THREAD, UNKNOWABLE
from cudalint.symbolic.values import Space
from cudalint.symbolic.witness import Found


class Demand(NamedTuple):
    allocations: int
    each_bytes: int
    heap_bytes: int


class Exhaustion(NamedTuple):
    allocation: Allocation
    is_freed: bool
    found: Found[Demand]
    level: Level


def exhaustions(view: View, sm_count: int | None) -> list[Exhaustion]:
    releases = events_of(view.launch.trace, Release)
    found = []
    for allocation in events_of(view.launch.trace, Allocation):
        is_freed = any(
            each.region is allocation.region or each.region.space is Space.UNKNOWN
            for each in releases
        )
        if not allocation.size.traits & (PER_THREAD | UNKNOWABLE):
            found.append(_exhaustion(view, allocation, is_freed, sm_count or 1))
    return [each for each in found if each]


def _exhaustion(
    view: View, allocation: Allocation, is_freed: bool, sm_count: int
) -> Exhaustion | None:
    launch = view.launch
    conditions = regardless_of_data(allocation.at.path)
    counters = [] if is_freed else [loop.counter for loop in allocation.at.loops]
    sizes = [allocation.size, *launch.grid, *launch.block, *conditions]
    limit = launch.event.heap_limit
    level = Level.UNBOUNDED if inputs_of(sizes) else Level.CERTAIN
    if not view.wants(level) or inputs_of([limit]):
        return None

    def demand(scenario: Scenario) -> Demand | None:
        box = view.box(scenario, [*conditions, *counters])
        each, heap = scenario.integer(allocation.size), scenario.integer(limit)
        if box is None or each is None or heap is None:
            return None
        if is_freed:
            box |= {loop.counter: (0, 0) for loop in allocation.at.loops}
        count = count_at_least(conditions, scenario, box)
        if is_freed:
            # Only threads that run at the same time compete; each SM runs at least one block.
            count = min(count, sm_count * (scenario.integer(volume(launch.block)) or 1))
        heap = DEFAULT_HEAP_BYTES if heap < 0 else heap
        return Demand(count, each, heap) if count * each > heap else None

    found = view.search(sizes, conditions).smallest(demand)
    if found and is_freed and found.failure.each_bytes <= found.failure.heap_bytes:
        level = min(level, Level.CONTRADICTION)
    return found and Exhaustion(allocation, is_freed, found, level)
