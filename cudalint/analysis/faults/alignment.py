"""Alignment: can an address be off the alignment that its access needs?

    __shared__ float tile[32][33];
    float4 four = *(float4 *)&tile[threadIdx.x][0];

The offset is `threadIdx.x * 132`, which leaves `threadIdx.x * 4` modulo 16, and the solver finds
thread 1. Allocations and variables are taken to start on a boundary. A pointer from outside may
start anywhere that its own type allows, so its fault must be one wherever it starts.
"""

from __future__ import annotations

from cudalint.analysis.callers import with_a_tail
from cudalint.analysis.grading import grade
from cudalint.analysis.program.callgraph import CallGraph
from cudalint.analysis.program.launch import Launch, once_for_a_launch
from cudalint.analysis.program.view import View, question
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.verdicts import Verdict
from cudalint.ir import expressions as ex
from cudalint.ir.describe import bare
from cudalint.ir.spans import Span
from cudalint.ir.types import BOOL, LONG, ArrayType, RecordType
from cudalint.ir.walk import walk
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Access
from cudalint.symbolic.evaluate.memory import align_bytes, has_made_up_size
from cudalint.symbolic.evaluate.values import Region, Space
from cudalint.symbolic.solve.query import depends_on
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import given_suitable_data
from cudalint.symbolic.terms.divisibility import is_multiple
from cudalint.symbolic.terms.residues import Residues
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    BLOCK,
    DATA,
    INPUT,
    PER_THREAD,
    THREAD,
    UNKNOWABLE,
    ZERO,
    Term,
    constant,
    leaves_with,
    subterms,
)

_ODD_SIZE = 1001


class Misalignment(NamedTuple):
    """Under the verdict's scenario, the address lies `bytes_off` past a boundary."""

    access: Access
    bytes_off: int
    verdict: Verdict


@question("bounds")
def misalignments(view: View) -> list[Misalignment]:
    """Return the loudest for each region."""
    launch, residues = view.launch, Residues()
    found: dict[Region, Misalignment] = {}
    asked = set()
    for access in launch.accesses:
        need, earlier = access.align_bytes, found.get(access.region)
        if residues.divides(need, access.offset) or (earlier and earlier.verdict.is_loud):
            continue
        residue = residues.of(access.offset, need)
        key = (access.region, residue, need, access.at.path)
        if residue.value == 0 or key in asked or not _is_laid_out_for_real(launch, access):
            continue
        asked.add(key)
        remainder = build.binary("%", LONG, residue, constant(need))
        suspicion = _suspicion(view, access, remainder)
        if suspicion and _may_be_in_registers(launch, access.region):
            suspicion = suspicion._replace(signs=suspicion.signs | Sign.IN_REGISTERS)
        if suspicion and (verdict := grade(view, suspicion, earlier and earlier.verdict)):
            bytes_off = (verdict.scenario.integer(remainder) or 0) % need
            found[access.region] = Misalignment(access, bytes_off, verdict)
    return list(found.values())


def _may_be_in_registers(launch: Launch, region: Region) -> bool:
    """Ex) `*(uint2 *)&halves[4 * k + 2]` has no address once the loop over `k` is unrolled."""
    own = (it for it in launch.accesses if it.region is region and not it.escapes)
    run_time = THREAD | BLOCK | INPUT | UNKNOWABLE
    return region.space is Space.LOCAL and not any(it.offset.traits & run_time for it in own)


def _is_laid_out_for_real(launch: Launch, access: Access) -> bool:
    """Sizes and offsets are made up in a template's own text, and in a type that did not parse."""
    type = access.region.type
    while isinstance(type, ArrayType):
        type = type.element
    is_unsized = isinstance(type, RecordType) and type.size_bytes is None
    if is_unsized or has_made_up_size(access.region.type) or launch.kernel is None:
        return False
    return not launch.kernel.is_uninstantiated and not _is_in_a_packed_record(launch, access)


def _is_in_a_packed_record(launch: Launch, access: Access) -> bool:
    """Ex) for `((Packed *)bytes)[i].stamp`, the compiler loads byte by byte."""
    return any(map(access.at.span.overlaps, _packed_members(launch)))


@once_for_a_launch
def _packed_members(launch: Launch) -> list[Span]:
    functions = CallGraph().reachable([launch.kernel] if launch.kernel else [])
    nodes = (node for function in functions if function.body for node in walk(function.body))
    return [it.span for it in nodes if isinstance(it, ex.Member) and _is_packed(it)]


def _is_packed(member: ex.Member) -> bool:
    record, need = bare(member.base).type, align_bytes(member.field.type)
    return record.size_bytes is None or bool(
        align_bytes(record) < need or member.field.offset_bytes % need
    )


def _suspicion(view: View, access: Access, remainder: Term) -> Suspicion | None:
    launch, name = view.launch, view.launch.name_of(access.region)
    # Ex) `if ((size_t)(v + i) % 16 == 0)`: the code sees to it itself.
    if any(map(_is_an_address, leaves_with(DATA, [*access.at.path, *launch.event.at.path]))):
        return None
    if unknowns := leaves_with(UNKNOWABLE, [remainder]):
        view.give_up(depends_on(unknowns[0], f"the alignment of an address in `{name}`"))
        return None
    path = given_suitable_data(access.at.path)
    query = view.query((build.compare("!=", remainder, ZERO),), path, [remainder])
    if not _starts_on_a_boundary(access.region):
        query = query._replace(objection=lambda it: _may_start_off(view, access, remainder, it))
    enablers = [it for it in path if it.traits & PER_THREAD] + launch.sizes_behind([remainder])
    # Ex) `(float4 *)(v + row * columns)`: a caller passes a multiple of four.
    free = [it for it in subterms([remainder]) if _is_free_size(it)]
    query = query._replace(usual=dict.fromkeys(leaves_with(INPUT, free), _ODD_SIZE))
    if any(it in with_a_tail(launch) for it in free):
        return Suspicion(query, [remainder], (), Sign.MEANT, enablers)
    if Residues(_is_free_size).of(access.offset, access.align_bytes).value == 0:
        # Ex) `*(float *)(bytes + row * pitch)`: a pitch in bytes is made of whole numbers.
        is_plain = isinstance(access.value if access.is_write else access.loaded, Term)
        is_pitch = is_plain and align_bytes(access.region.type) == 1
        return None if is_pitch else Suspicion(query, [remainder], (), Sign.ASSUMED, enablers)
    need = constant(access.align_bytes)
    assumed = tuple(is_multiple(it, need) for it in free)
    return Suspicion(query, [remainder], (), Sign.MEANT, () if free else enablers, assumed)


def _is_an_address(data: Term) -> bool:
    return data.source is None and not data.args and data.type != BOOL


def _is_free_size(part: Term) -> bool:
    is_uniform = bool(part.traits & INPUT) and not part.traits & PER_THREAD
    return is_uniform and part.op in ("leaf", "/", ">>") and part.type != BOOL


def _starts_on_a_boundary(region: Region) -> bool:
    return region.space is not Space.UNKNOWN


def _may_start_off(view: View, access: Access, remainder: Term, scenario: Scenario) -> str | None:
    """Ex) `*(float4 *)(v + 1)` is right for a caller that passes `all + 3`."""
    bytes_off = scenario.integer(remainder) or 0
    if bytes_off % min(align_bytes(access.region.type), access.align_bytes):
        return None
    apart = build.subtract(remainder, constant(bytes_off))
    differs = build.compare(
        "!=", build.binary("%", LONG, apart, constant(access.align_bytes)), ZERO
    )
    sizes = scenario.sizes()
    if view.example(view.query((differs,), given_suitable_data(access.at.path)).fixing(sizes)):
        return None
    return f"how `{view.launch.name_of(access.region)}` is aligned is not in sight"
