"""A kernel's stack frame: the least that it must be, and the most that its declarations cost."""

from __future__ import annotations

from cudalint.analysis.program.callgraph import CallGraph
from cudalint.analysis.program.launch import events_of
from cudalint.gpu.sizes import round_up
from cudalint.ir.program import Function, Storage, Variable
from cudalint.ir.spans import Span
from cudalint.ir.statements import UNROLL_FULLY
from cudalint.ir.types import ArrayType, RecordType
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Access, StackUse, Summary, Trace
from cudalint.symbolic.evaluate.memory import holds_array
from cudalint.symbolic.evaluate.values import Contents, Region, Space
from cudalint.symbolic.terms.term import (
    BLOCK,
    COUNTER,
    DATA,
    INPUT,
    OPAQUE,
    THREAD,
    Term,
    leaves_with,
)

_AT_RUN_TIME = THREAD | BLOCK | DATA | INPUT
_FRAME_ALIGN_BYTES = 8
# Without a pragma, nvcc 13 was seen to unroll 256 rounds, and never 1,024.
_NEVER_UNROLLED_ROUNDS = 1024
# ptxas may turn a run-time index into a few selections when an array is this small.
_SELECTABLE_BYTES = 16
# A thread has at most 255 registers of 4 bytes.
_REGISTER_FILE_BYTES = 1024


class LocalArray(NamedTuple):
    """An array that must live in local memory, and the access that is the reason."""

    region: Region
    size_bytes: int
    reason: str
    reason_span: Span


class Frame(NamedTuple):
    """`deepest` are the arrays that are live together when the frame is largest."""

    size_bytes: int
    arrays: list[LocalArray]
    deepest: list[LocalArray]


def least_frame(trace: Trace | None) -> Frame:
    accesses: dict[Region, list[Access]] = {}
    for access in events_of(trace, Access):
        if access.region.space is Space.LOCAL:
            accesses.setdefault(access.region, []).append(access)
    arrays = {}
    for use in events_of(trace, StackUse):
        if array := _in_local_memory(use.region, accesses.get(use.region, [])):
            arrays[use.region] = array
    stacks = [[arrays[each] for each in region.live() if each in arrays] for region in arrays]
    deepest = max(stacks, key=_total_bytes, default=[])
    return Frame(
        round_up(_total_bytes(deepest), _FRAME_ALIGN_BYTES), list(arrays.values()), deepest
    )


def _total_bytes(arrays: list[LocalArray]) -> int:
    return sum(array.size_bytes for array in arrays)


def _in_local_memory(region: Region, accesses: list[Access]) -> LocalArray | None:
    size = region.type.size_bytes
    seen = [each for each in accesses if not each.escapes]
    # What fills or reads an array too large for registers, such as memcpy, need not be in sight.
    is_large = (size or 0) > _REGISTER_FILE_BYTES
    writes = [each for each in (accesses if is_large else seen) if each.is_write]
    reads = [each for each in accesses if (is_large if each.escapes else not each.is_write)]
    if size is None or size <= _SELECTABLE_BYTES or not reads or not writes:
        return None
    # A table of constants goes to constant memory, and a plain copy is read from its source.
    is_initialiser_only = len(writes) == 1 and isinstance(writes[0].value, Contents)
    if is_initialiser_only and not _is_copy_of_data(writes[0]):
        return None
    # What is read back from the very element just written never reaches memory.
    is_one_element = len({each.offset for each in reads + writes}) == 1
    if is_one_element and not any(each.at.loops for each in seen):
        return None
    # Once its elements are in registers, nvcc may pick among even 200 of them at run time.
    elements = [each for each in seen if each.size_bytes < size]
    if not is_large and any(_run_time_reason(each.offset) is None for each in elements):
        return None
    for access in seen:
        if reason := _run_time_reason(access.offset):
            return LocalArray(region, size, reason, access.at.span)
    # A stack or a queue: its top moves with the data, and registers could never hold it.
    moving = [each for each in reads if not each.escapes and _moves_in_open_loop(each)]
    if is_large and moving:
        return LocalArray(region, size, "its index changes in a loop", moving[0].at.span)
    return None


def _moves_in_open_loop(access: Access) -> bool:
    """Say whether an index changes in a loop whose number of rounds the compiler can't know."""
    return bool(access.offset.traits & (OPAQUE | COUNTER)) and any(
        loop.rounds is None or loop.rounds.traits & (_AT_RUN_TIME | OPAQUE)
        for loop in access.at.loops
    )


def _is_copy_of_data(write: Access) -> bool:
    return getattr(write.value, "trait", 0) == DATA


def _run_time_reason(offset: Term) -> str | None:
    """Say why the compiler can't know an index, if it certainly can't."""
    if offset.traits & _AT_RUN_TIME:
        return "its index is known only at run time"
    for counter in leaves_with(COUNTER, [offset]) if not offset.traits & OPAQUE else ():
        loop: Summary = counter.source
        if loop.unroll == 1:
            return "it is indexed in a loop that is not unrolled"
        if loop.rounds is None:
            continue
        if loop.rounds.traits & _AT_RUN_TIME and _has_no_small_bound(loop.rounds):
            return "it is indexed in a loop whose length is known only at run time"
        if (loop.rounds.integer or 0) >= _NEVER_UNROLLED_ROUNDS and loop.unroll != UNROLL_FULLY:
            return f"it is indexed in a loop of {loop.rounds.integer:,} rounds, too many to unroll"
    return None


def _has_no_small_bound(rounds: Term) -> bool:
    """A loop such as `i < 8 && i < n` is unrolled all the same."""
    return rounds.op != "min" and not rounds.traits & (THREAD | BLOCK)


def most_frame_bytes(kernel: Function, graph: CallGraph) -> int | None:
    """Add up all arrays along the costliest chain of calls; None if that is unknown."""
    if kernel.body is None:
        return None
    functions = graph.reachable([kernel])
    own = {
        each: _declared_bytes([*each.params, *graph.outline(each).variables]) for each in functions
    }
    sizes = {function: size for function, size in own.items() if size is not None}
    if len(sizes) < len(own):
        return None
    if len(functions) == 1 and kernel not in graph.outline(kernel).callees:
        return round_up(sizes[kernel], _FRAME_ALIGN_BYTES)

    import networkx  # It takes longer to import than a file takes to lint.

    calls: networkx.DiGraph[Function] = networkx.DiGraph()
    calls.add_node(kernel)
    for function in functions:
        calls.add_edges_from((function, callee) for callee in graph.outline(function).callees)
    if not networkx.is_directed_acyclic_graph(calls):
        return None
    deepest: dict[Function, int] = {}
    for function in reversed(list(networkx.topological_sort(calls))):
        below = max((deepest[callee] for callee in calls.successors(function)), default=0)
        deepest[function] = sizes[function] + below
    return round_up(deepest[kernel], _FRAME_ALIGN_BYTES)


def _declared_bytes(variables: list[Variable]) -> int | None:
    total = 0
    for variable in variables:
        type = variable.type
        if variable.storage is Storage.LOCAL and isinstance(type, ArrayType | RecordType):
            if type.size_bytes is None:
                return None
            total += round_up(type.size_bytes, _FRAME_ALIGN_BYTES) if holds_array(type) else 0
    return total
