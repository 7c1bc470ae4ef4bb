"""Which entry has set up the members and globals that another one works on.

    void start(int n) { count = n; cudaMalloc(&cells, n * sizeof(float)); }
    void step() { relax<<<(count + 255) / 256, 256>>>(cells); }

`start` is the only one to allocate `cells`, so `step` is run again as if it came after.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping

from cudalint.analysis.program.callgraph import CallGraph
from cudalint.analysis.program.launch import events_of
from cudalint.ir.program import Function
from cudalint.ir.types import PointerType, Type, referred
from cudalint.symbolic.evaluate.events import LaunchEvent, Trace, Transfer
from cudalint.symbolic.evaluate.set_up import Member, SetUp, declared
from cudalint.symbolic.evaluate.values import Pointer, Region, pointers_in


def set_ups(runs: Mapping[Trace, Function], graph: CallGraph) -> Iterator[tuple[Trace, SetUp]]:
    """Yield each run that works on another's buffers, with what that one leaves."""
    left = {trace: trace.set_up for trace in runs if trace.set_up}
    allocations = Counter(slot for it in left.values() for slot in it.buffers)
    sole = [
        _as_far_as_it_lasts(it, runs[trace], graph)
        for trace, it in left.items()
        if all(allocations[slot] == 1 for slot in it.buffers)
    ]
    for trace, function in runs.items() if sole else ():
        used = set() if trace.is_of_main or trace in left else set(_regions_used(trace))
        types = [trace.this_type, *(it.type for it in function.params)] if used else []
        objects = [it.target if isinstance(it, PointerType) else referred(it) for it in types]
        if found := next((it for it in sole if _serves(it, objects, used)), None):
            yield trace, found


def _as_far_as_it_lasts(set_up: SetUp, setter: Function, graph: CallGraph) -> SetUp:
    """Ex) once `tune()` may change `threads`, the `blocks` that were cut from it are free too."""
    changed = graph.changed_beyond([setter])
    lasts = changed.isdisjoint(map(declared, set_up.computed))
    return set_up if lasts else set_up.without_computed()


def _regions_used(trace: Trace) -> Iterator[Region]:
    for launch in events_of(trace, LaunchEvent):
        yield from (it.region for arg in launch.args or () for it in pointers_in(*arg))
    for copy in events_of(trace, Transfer):
        yield from (it.region for it in (copy.target, copy.source) if it)


def _serves(set_up: SetUp, objects: list[Type], used: set[Region]) -> bool:
    return any(
        objects.count(slot.owner) == 1
        if isinstance(slot, Member)
        else isinstance(slot.initial, Pointer) and slot.initial.region in used
        for slot in set_up.buffers
    )
