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
from cudalint.symbolic.evaluate.set_up import LOOSE, Member, SetUp, identity_of
from cudalint.symbolic.evaluate.values import Pointer, Region, number_in, pointers_in
from cudalint.symbolic.terms.term import OPAQUE, leaves_with


def set_ups(runs: Mapping[Trace, Function], graph: CallGraph) -> Iterator[tuple[Trace, SetUp]]:
    """Yield each run that works on another's buffers, with what that one leaves."""
    left = {trace: trace.set_up for trace in runs if trace.set_up}
    allocations = Counter(slot for it in left.values() for slot in it.buffers)
    sole = [
        it.loosened(graph.changed_beyond([runs[trace]]))
        for trace, it in left.items()
        if all(allocations[slot] == 1 for slot in it.buffers)
    ]
    for trace, function in runs.items() if sole else ():
        used = set() if trace.is_of_main or trace in left else set(_regions_used(trace))
        types = [trace.this_type, *(it.type for it in function.params)] if used else []
        objects = [it.target if isinstance(it, PointerType) else referred(it) for it in types]
        if found := next((it for it in sole if _serves(it, objects, used)), None):
            yield trace, found


def is_no_worse(after: Trace, alone: Trace) -> bool:
    """Say whether the run after a setter makes the same launches, and tests no loose member.

    Ex) `if (count < capacity) ...` makes none while the two are as they were set up.
    """
    launches = events_of(after, LaunchEvent)
    terms = [test for event in after.events for test in event.at.path]
    terms += (it.size for it in events_of(after, Transfer))
    for launch in launches:
        args = (number_in(value) for value, _ in launch.args or ())
        terms += filter(None, (*launch.grid, *launch.block, launch.shared_bytes, *args))
    if after.gap or any(it.name == LOOSE for it in leaves_with(OPAQUE, dict.fromkeys(terms))):
        return False
    return {it.site for it in launches} == {it.site for it in events_of(alone, LaunchEvent)}


def _regions_used(trace: Trace) -> Iterator[Region]:
    for launch in events_of(trace, LaunchEvent):
        yield from (it.region for arg in launch.args or () for it in pointers_in(*arg))
    for copy in events_of(trace, Transfer):
        yield from (it.region for it in (copy.target, copy.source) if it)


def _serves(set_up: SetUp, objects: list[Type], used: set[Region]) -> bool:
    return any(
        [*map(identity_of, objects)].count(identity_of(slot.owner)) == 1
        if isinstance(slot, Member)
        else isinstance(slot.initial, Pointer) and slot.initial.region in used
        for slot in set_up.buffers
    )
