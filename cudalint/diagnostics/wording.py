"""Phrases that several rules share, so that they say the same thing the same way."""

from __future__ import annotations

from os.path import basename

from cudalint.analysis.extents import Source
from cudalint.analysis.faults.bounds import Overrun
from cudalint.analysis.faults.conflict import Conflict
from cudalint.analysis.faults.coverage import Gap
from cudalint.analysis.implied_extents import goes_round
from cudalint.analysis.program.launch import Launch
from cudalint.analysis.threads.two_threads import place
from cudalint.analysis.threads.updates import Kind, Update
from cudalint.diagnostics.origins import guard_source
from cudalint.ir.naming import without_stub_fields
from cudalint.ir.spans import Span
from cudalint.ir.types import ArrayType, FloatType, RecordType, Type
from cudalint.symbolic.evaluate.events import Access, Allocation, Dim3, Event
from cudalint.symbolic.evaluate.values import Region
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import BLOCK, THREAD, leaves_with

REJECTED = "the launch is rejected, and only cudaGetLastError says so"

_ATOMICS = {
    Kind.COUNTS: "`atomicAdd`",
    Kind.SELECTS: "`atomicMin` or `atomicMax`",
    Kind.TESTS_FIRST: "`atomicMin` or `atomicMax`",
    Kind.SETS_BITS: "`atomicOr` or `atomicAnd`",
}
_UNSIGNED_VALUES = 2**32
_JUST_BELOW = 2**24


def shape(sizes: Dim3, scenario: Scenario) -> str:
    """Return "32 × 33", leaving out trailing dimensions of 1."""
    values = [scenario.integer(size) for size in sizes]
    while len(values) > 1 and values[-1] == 1:
        values.pop()
    return " × ".join("?" if value is None else f"{value:,}" for value in values)


def coordinates(values: tuple[int, ...]) -> str:
    return f"{values[0]:,}" if not any(values[1:]) else f"({', '.join(map(str, values))})"


def _thread(own: tuple[int, ...], block: tuple[int, ...], names_block: bool) -> str:
    return f"thread {coordinates(own)}" + (f" of block {coordinates(block)}" if names_block else "")


def own_thread(scenario: Scenario) -> str:
    own, block = place(scenario)
    return _thread(own, block, any(block))


def other_thread(conflict: Conflict) -> str:
    """The block is named only where it is not that of the first thread named."""
    own, block = conflict.twin.place(conflict.verdict.scenario)
    return _thread(own, block, block != place(conflict.verdict.scenario)[1])


def meeting_offset(conflict: Conflict) -> int | None:
    if conflict.is_by_data:
        return None
    scenario = conflict.verdict.scenario
    offsets = map(scenario.integer, (conflict.second.offset, conflict.twin(conflict.first.offset)))
    return max((each for each in offsets if each is not None), default=None)


def element(launch: Launch, conflict: Conflict) -> str:
    """Return "element 16 of `out`"."""
    access, offset = conflict.second, meeting_offset(conflict)
    each = launch.element_bytes(access.region) or access.size_bytes
    which = "an element" if offset is None else f"element {offset // each:,}"
    return f"{which} of `{launch.name_of(access.region)}`"


def lost_update(conflict: Conflict, element: str) -> str:
    own, other = own_thread(conflict.verdict.scenario), other_thread(conflict)
    when = " whenever their data pick the same one" if conflict.is_by_data else ""
    return f"{own} and {other} both update {element}{when}, and one update may be lost"


def cure_for_update(update: Update) -> str:
    atomic = _ATOMICS.get(update.kind, "an atomic")
    if "atomicMin" in atomic and any(isinstance(it.type, FloatType) for it in update.operands):
        atomic = "an `atomicCAS` loop, since `atomicMin` and `atomicMax` take only integers"
    return f"Update it with {atomic}, or give each thread an element of its own."


def verb(access: Access) -> str:
    return "writes" if access.is_write else "reads"


def slot(access: Access, offset_bytes: int | None) -> str:
    """Return "tile[1][32]" for an offset into an array, or the name of a scalar."""
    name, type = access.region.name, access.region.type
    if isinstance(type, RecordType) and not type.is_union and offset_bytes is not None:
        return without_stub_fields(name + _array_member(type, offset_bytes))
    if not isinstance(type, ArrayType) or offset_bytes is None:
        return name
    if type.count is None:
        # Ex) `extern __shared__ char raw[]` is there to be cast.
        each = size if (size := type.element.size_bytes or 1) > 1 else access.size_bytes
        return f"{name}[{offset_bytes // each}]"
    return name + _subscripts(type, offset_bytes)


def _array_member(type: RecordType, offset_bytes: int) -> str:
    """Return ".keys[3]", if an offset is in a member that is an array, or past the last one."""
    before = [it for it in type.fields if it.offset_bytes <= offset_bytes]
    if not before or not isinstance(before[-1].type, ArrayType):
        return ""
    field = before[-1]
    if field.name.startswith("__") and type.name != "array":  # a stub's, which users don't index
        return ""
    return f".{field.name}{_subscripts(field.type, offset_bytes - field.offset_bytes)}"


def _subscripts(type: Type, offset_bytes: int) -> str:
    if not isinstance(type, ArrayType) or not type.element.size_bytes:
        return ""
    index, rest = divmod(offset_bytes, type.element.size_bytes)
    return f"[{index}]{_subscripts(type.element, rest)}"


def _wrapped(offset_bytes: int, stride_bytes: int) -> int | None:
    """Return the offset that was meant, if an unsigned index with that stride fell below 0."""
    meant = offset_bytes - _UNSIGNED_VALUES * stride_bytes
    return meant if abs(meant) <= _JUST_BELOW * stride_bytes else None


def _wrapped_slot(type: Type, offset_bytes: int) -> str | None:
    """Return "[3][-1]" for `tile[3][threadIdx.x - 1]` in thread 0."""
    level = type
    rows: list[int] = []
    while isinstance(level, ArrayType) and (stride := level.element.size_bytes):
        if (meant := _wrapped(offset_bytes, stride)) is not None:
            index, rest = divmod(meant, stride)
            indices: list[int] = []
            for count in reversed(rows):  # Each row is entered from before its start.
                index, own = divmod(index, count)
                if not indices:
                    index, own = index + 1, own - count
                indices.append(own)
            written = "".join(f"[{it}]" for it in (index, *reversed(indices)))
            return written + _subscripts(level.element, rest)
        level = level.element
        rows.append(level.count or 1 if isinstance(level, ArrayType) else 1)
    return None


def cure_below_zero(overrun: Overrun) -> str | None:
    """Return the help for an access before the start of its array or buffer."""
    access, position = overrun.access, overrun.position
    if _wrapped_slot(access.region.type, position) or _wrapped_element(overrun):
        return "The index is unsigned, so it wraps below 0: test before you subtract."
    if position < 0 and goes_round(access.offset):
        return "The remainder of a negative number is negative: write `(i + n - 1) % n`."
    return "Skip the access where the index is below 0." if position < 0 else None


def _wrapped_element(overrun: Overrun) -> int | None:
    each = overrun.access.size_bytes
    meant = _wrapped(overrun.position, each)
    is_small = overrun.size < _UNSIGNED_VALUES // 2 * each  # or the index may be meant as it is
    return meant if meant is not None and meant < 0 and is_small else None


def outside_array(overrun: Overrun) -> str:
    """Return "`tile[64]`, outside", or for a wide access that starts inside, its size too."""
    access = overrun.access
    if wrapped := _wrapped_slot(access.region.type, overrun.position):
        return f"`{access.region.name}{wrapped}`, outside"
    where = f"`{slot(access, overrun.position)}`"
    if 0 <= overrun.position < overrun.size:
        return f"{access.size_bytes} bytes from {where}, which end outside"
    return f"{where}, outside"


def gap_span(launch: Launch, gap: Gap) -> Span:
    test = gap.extent.guard and guard_source(launch.trace, gap.extent.guard)
    return test.span if test else gap.missing.access.at.span


def missed(launch: Launch, gap: Gap) -> str:
    """Say what a gap leaves undone."""
    index, extent, missing, _, access, address = gap.missing
    name = f"`{launch.name_of(access.region)}`"
    done = "written" if access.is_write else "read"
    if address == index > 0:  # the guard compares pointers, which count in bytes
        index, extent = index // access.size_bytes, extent // access.size_bytes
    own = leaves_with(THREAD | BLOCK, [gap.extent.index])
    along = {each.name[-1] for each in own}
    has_other_axes = not set(leaves_with(THREAD | BLOCK, [access.offset])) <= {*own}
    if address != index * access.size_bytes or (has_other_axes and "x" not in along):
        which = (
            f"indices {index:,} to {extent - 1:,} get" if missing > 1 else f"index {index:,} gets"
        )
        axis = f" along {along.pop()}" if along in ({"y"}, {"z"}) else ""
        return f"{which} no thread{axis}, so part of {name} is never {done}"
    # Ex) `out[y * w + x]` lacks as many in every row, and `out[threadIdx.x]` has no known end.
    is_open_ended = gap.extent.source is Source.GRID and gap.extent.division is None
    if missing > 1 and (has_other_axes or is_open_ended):
        return f"elements {index:,} to {extent - 1:,} of {name} are never {done}, among others"
    if missing > 1:
        share = f"{extent - index:,} of {extent:,} elements"
        return f"{share} of {name} are never {done}, from {index:,} on"
    return f"element {index:,} of {name} is never {done}"


def line_of(access: Access, beside: Event) -> str:
    """Return "line 12", or "tiles.cuh:12" if the two are in different files."""
    file = access.at.span.file
    line, _ = file.position(access.at.span.start)
    return f"line {line}" if file is beside.at.span.file else f"{basename(file.path)}:{line}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def declared(region: Region) -> str:
    """Return "tile[32][33]"."""
    name, type = region.name, region.type
    while isinstance(type, ArrayType):
        name, type = f"{name}[{type.count}]", type.element
    return name


def past_buffer(launch: Launch, overrun: Overrun, allocation: Allocation | None) -> str:
    access, start, size_bytes = overrun.access, overrun.position, overrun.size
    start = _wrapped_element(overrun) or start
    # A vector load counts in the elements that the buffer was allocated with.
    each = (allocation and allocation.element_bytes) or access.size_bytes
    index = (start if start < 0 else max(start, size_bytes)) // each
    return (
        f"{own_thread(overrun.verdict.scenario)} {verb(access)} element {index:,} of "
        f"`{launch.name_of(access.region)}`, which holds {size_bytes // each:,}"
    )
