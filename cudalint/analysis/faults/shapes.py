"""Shape: is a launch made as the operations that its threads carry out together need it?

    cub::BlockReduce<float, 256>(storage).Sum(x);      under <<<blocks, 128>>>

The collective reads a result of each of eight warps, and four never write one. In the same way a
reduction that halves needs a power of two (see `threads/folds.py`), and `grid.sync()` a cooperative
launch.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from cudalint.analysis import budgets
from cudalint.analysis.callers import free_dimension, usual_sizes
from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import events_of, inputs_of
from cudalint.analysis.program.view import View, question
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.verdicts import Verdict
from cudalint.gpu.limits import WARP_THREADS
from cudalint.ir.types import LONG
from cudalint.records import NamedTuple
from cudalint.regexes import regex
from cudalint.sources.discovery import is_python
from cudalint.symbolic.evaluate.collective_events import BlockCall
from cudalint.symbolic.evaluate.events import Barrier, Event, Scope
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import conjuncts, given_suitable_data, necessary
from cudalint.symbolic.terms.effort import EFFORT
from cudalint.symbolic.terms.linear import product_of
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    CHOSEN,
    FALSE,
    INPUT,
    PER_THREAD,
    THREAD_INDEX,
    TRUE,
    UNKNOWABLE,
    Term,
    constant,
    leaves_with,
    subterms,
)

if TYPE_CHECKING:
    from cudalint.analysis.threads.folds import Misfit, Reduction

_PLAIN_CALL = regex(r"cudaLaunchKernel\b")


class ShapeFault(NamedTuple):
    """`event` is a collective, a barrier of the grid, or with a `misfit`, a read of a reduction."""

    event: Event
    verdict: Verdict
    misfit: Misfit | None = None


@question("convergence")
def shape_fault(view: View) -> ShapeFault | None:
    trace = view.launch.trace
    if trace is None or trace.gap:
        return None
    found = None
    for ask in (_grid_syncs, _collectives, _reductions):
        for fault in ask(view):
            found = fault if not found or fault.verdict.level > found.verdict.level else found
            if found.verdict.is_loud:
                return found
    return found


def _signs(view: View, event: Event) -> Sign:
    """Ex) `if (in_one_pass) grid.sync()`: a caller that passes the flag may know what it takes."""
    switches = inputs_of(it for it in event.at.path if not it.traits & PER_THREAD and it.op != "<")
    return Sign.ASSUMED if switches - inputs_of(view.launch.block) else Sign.ANY_LAUNCH


def _grid_syncs(view: View) -> Iterator[ShapeFault]:
    launch = view.launch
    # The attributes of other calls, and of a wrapper, may come from code that is not followed.
    event = launch.event
    if event.is_cooperative or (event.returns_status and not _PLAIN_CALL.match(event.at.span.text)):
        return
    # CuPy makes a launch cooperative by an option of the kernel, which is not read.
    if is_python(event.at.span.file.path):
        return
    for barrier in (it for it in events_of(launch.trace, Barrier) if it.scope is Scope.GRID):
        query = view.query(given_suitable_data(barrier.at.path))
        if verdict := grade(view, Suspicion(query, barrier.at.path, signs=_signs(view, barrier))):
            yield ShapeFault(barrier, verdict)


def _collectives(view: View) -> Iterator[ShapeFault]:
    block = view.launch.block
    # A block that is up to the caller is the one that the collective was made for.
    if any(map(free_dimension, block)):
        return
    calls = events_of(view.launch.trace, BlockCall)
    distinct = {(it.shape, it.least_threads, it.storage, it.at.path): it for it in reversed(calls)}
    for call in reversed(distinct.values()):
        for misfit in (_is_too_large(view, call), _is_too_small(view, call)):
            if misfit is not FALSE:
                query = view.query(conjuncts(misfit), given_suitable_data(call.at.path), block)
                need, room = [call.least_threads], block
                signs = _signs(view, call) if not inputs_of(need) else Sign.MEANT
                if verdict := grade(view, Suspicion(query, need, room, signs, call.at.path)):
                    yield ShapeFault(call, verdict)


def _is_too_large(view: View, call: BlockCall) -> Term:
    """A collective of one row ignores y and z, so each row may have a storage of its own."""
    own = subterms([call.storage], into_leaves=True)
    return build.any_of(
        build.compare("<=", size, index)
        for index, size, actual in zip(THREAD_INDEX, call.shape, view.launch.block, strict=True)
        if index not in own and build.compare("<", size, actual) is not FALSE
    )


def _is_too_small(view: View, call: BlockCall) -> Term:
    """A few lanes too few only give zeros to a shuffle. A warp too few leaves a slot unwritten."""
    launch_block = view.launch.block
    if call.least_threads.traits & (UNKNOWABLE | PER_THREAD):
        return FALSE  # a count that is loaded is one that fits
    block = [it for it, size in zip(launch_block, call.shape, strict=True) if size.value != 1]
    warp = constant(WARP_THREADS)
    warps = build.binary("/", LONG, build.add(product_of(block), constant(WARP_THREADS - 1)), warp)
    threads = build.multiply(warps, warp)
    return build.all_of(
        build.compare("<", threads, it) for it in (product_of(call.shape), call.least_threads)
    )


def _reductions(view: View) -> Iterator[ShapeFault]:
    launch = view.launch
    if any(map(free_dimension, launch.block)) or any(it.traits & UNKNOWABLE for it in launch.block):
        return
    if not any(it.region.is_shared for it in launch.accesses):
        return
    from cudalint.analysis.threads.folds import reductions

    for reduction in reductions(launch):
        # Ex) `for (s = count / 2; ...)`: the caller knows which counts the kernel takes.
        if inputs_of(it.distance for it in reduction.folds) <= inputs_of(launch.block):
            yield from _misfits(view, reduction)


def _misfits(view: View, reduction: Reduction) -> Iterator[ShapeFault]:
    from cudalint.analysis.threads import folds

    launch, first = view.launch, reduction.folds[0]
    threads = launch.ends[reduction.axis]
    if not threads.traits & CHOSEN and folds.fits_plainly(launch, reduction, view.base):
        return

    def misfit(scenario: Scenario) -> Misfit | None:
        if folds.fits_plainly(launch, reduction, scenario):
            return None
        with EFFORT.extra(budgets.EXPLAINING_EFFORT):
            return folds.misfit(launch, reduction, scenario)

    def objection(scenario: Scenario) -> str | None:
        return None if misfit(scenario) else "a reduction may not fit each block that it gets"

    powers = [constant(2**it) for it in range(view.arch.max_threads_per_block.bit_length())]
    is_uneven = build.all_of(build.compare("!=", threads, it) for it in powers)
    is_large = build.compare("<", constant(2 * WARP_THREADS), threads)
    guards = [it for access in reduction.accesses for it in necessary(access.at.path)]
    shown = [*launch.block, *leaves_with(INPUT, guards)]
    path = necessary(it for it in first.write.at.path if not it.traits & PER_THREAD)
    blocks = [build.all_of([is_uneven, is_large]), TRUE] if threads.traits & CHOSEN else [TRUE]
    for is_tried in blocks:
        query = view.query(conjuncts(is_tried), path, shown)
        query = query._replace(usual=usual_sizes(launch, leaves_with(INPUT, shown)))
        example = view.example(query)
        if example and misfit(example):
            signs = _signs(view, first.write)
            signs |= Sign.NONE if is_tried is TRUE else Sign.NOT_DEGENERATE
            suspicion = Suspicion(query._replace(objection=objection), launch.block, signs=signs)
            if (verdict := grade(view, suspicion)) and (found := misfit(verdict.scenario)):
                yield ShapeFault(first.read, verdict, found)
                return
