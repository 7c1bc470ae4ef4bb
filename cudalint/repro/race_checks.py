"""How to see a race.

In shared memory, compute-sanitizer does. It knows nothing of races in global memory, and a racing
kernel may well give the same result on every run. So the launch is made again with its threads
taking turns, which is an order that the GPU is free to choose.
"""

from __future__ import annotations

import math
from itertools import count

from cudalint.analysis.faults.conflict import Conflict
from cudalint.analysis.program.launch import events_of
from cudalint.analysis.threads.collisions import values_differ
from cudalint.analysis.threads.two_threads import Twin, place
from cudalint.analysis.threads.updates import update_by
from cudalint.diagnostics.wording import meeting_offset
from cudalint.ir.expressions import Var
from cudalint.ir.walk import walk
from cudalint.repro import turns
from cudalint.repro.plan import Check, Local, Use, Whole
from cudalint.repro.refusal import Refusal
from cudalint.repro.staging import Stage
from cudalint.symbolic.evaluate.events import Access, Barrier
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import BLOCK, FALSE, UNKNOWABLE

# Enough for each lane of a warp to have a turn of its own.
_LEAST_TURNS = 37
_MOST_LAUNCHES = 2**22
_BUILT_INS = ("threadIdx", "blockIdx", "blockDim", "gridDim")


def of_conflict(stage: Stage, conflict: Conflict, is_about_order: bool) -> Check:
    """Threads that store one value in one element do no harm in any order, yet miss others."""
    first, second, twin = conflict.first, conflict.second, conflict.twin
    if conflict.is_presumed:
        raise Refusal("no sizes are known that lead a block to the two accesses")
    if second.region.is_shared:
        if first.is_atomic or second.is_atomic:
            raise Refusal("one access is atomic, and compute-sanitizer sees no race with those")
        return turns.sanitized(stage, "racecheck", conflict.verdict.scenario)
    if _threads_are_alike(stage):
        return _one_by_one(stage, conflict)
    scenario, offset = conflict.verdict.scenario, meeting_offset(conflict)
    is_one_store = first is second and not update_by(first)
    is_one_value = is_one_store and values_differ(twin, first.value, first.value) is FALSE
    if offset is not None and first is second and (is_one_value or not is_about_order):
        return done_by_both(stage, second, offset, twin, scenario)
    by_block = _threads_work_together(stage)
    one, other = _numbers(stage, twin, scenario, by_block)
    # Ex) all blocks update `*total`, though the witness names two threads of the first.
    if one == other and not _is_in_every_block(stage, conflict):
        raise _inseparable()
    rounds = next(it for it in count(_LEAST_TURNS) if one == other or (one - other) % it)
    results = _results(stage, conflict)
    return Check("find_race", {"results": results, "by_block": by_block, "turns": rounds})


def done_by_both(stage: Stage, access: Access, offset: int, twin: Twin, witness: Scenario) -> Check:
    by_block = _threads_work_together(stage)
    one, other = sorted(_numbers(stage, twin, witness, by_block))
    if one == other:
        raise _inseparable()
    use = Use.WRITES if access.is_write else Use.READS
    spot = stage.spot(access.region, offset, access.size_bytes)
    return Check(
        "find_repeat", {"does": use, "spot": spot, "by_block": by_block, "one": one, "other": other}
    )


def _threads_are_alike(stage: Stage) -> bool:
    """Ex) `*total += 1`, where no thread asks for its index, and so none can be turned away."""
    bodies = [it.body for it in stage.target.file.graph.reachable([stage.kernel]) if it.body]
    nodes = (node for body in bodies for node in walk(body))
    return not any(isinstance(it, Var) and it.variable.name in _BUILT_INS for it in nodes)


def _one_by_one(stage: Stage, conflict: Conflict) -> Check:
    if _threads_work_together(stage):
        raise _inseparable()
    call = stage.call()
    threads = math.prod((*call.grid, *call.block))
    if threads > _MOST_LAUNCHES:
        raise Refusal(f"its {threads:,} threads are too many to run one by one")
    buffer = Whole(stage.buffer(conflict.second.region).name)
    return Check("find_lost_update", {"config": Local.CONFIG, "buffer": buffer, "threads": threads})


def _inseparable() -> Refusal:
    return Refusal("the two threads are in one block, whose threads cannot be run one by one")


def _threads_work_together(stage: Stage) -> bool:
    """Say whether only whole blocks can take turns. Refuse where not even they can."""
    launch = stage.launch
    barriers = events_of(launch.trace, Barrier)
    if obstacle := turns.obstacle(stage):
        raise Refusal(obstacle)
    for access in launch.global_accesses:
        if access.is_write and access.region.variable and access.region not in stage.buffers:
            name = access.region.name
            raise Refusal(f"the kernel writes the variable `{name}`, which no run would reset")
    is_followed = launch.trace is not None and not launch.trace.gap
    return not is_followed or bool(barriers) or any(it.region.is_shared for it in launch.accesses)


def _numbers(stage: Stage, twin: Twin, witness: Scenario, by_block: bool) -> list[int]:
    """Return the numbers that the two threads, or their blocks, have in the grid."""
    call = stage.call()
    return [
        turns.number(block, call.grid)
        if by_block
        else turns.number((*thread, *block), (*call.block, *call.grid))
        for thread, block in (place(witness), twin.place(witness))
    ]


def _is_in_every_block(stage: Stage, conflict: Conflict) -> bool:
    offsets = conflict.first.offset, conflict.second.offset
    has_blocks = math.prod(stage.call().grid) > 1
    return has_blocks and not any(it.traits & BLOCK for it in offsets)


def _results(stage: Stage, conflict: Conflict) -> list[Whole]:
    """What a thread has read too early or too late shows where it writes.

    But the order may rightly decide what an atomic hands out, as in `list[atomicAdd(n, 1)] = i`.
    """
    regions = [conflict.second.region]
    if not (conflict.first.is_write and conflict.second.is_write):
        writes = [it for it in stage.launch.global_accesses if it.is_write]
        placed_by_data = {it.region for it in writes if it.offset.traits & UNKNOWABLE}
        regions += [
            it.region for it in writes if it.region in stage.buffers.keys() - placed_by_data
        ]
    return [Whole(stage.buffer(region).name) for region in dict.fromkeys(regions)]
