"""Does a copy or a fill stay within both its buffers, and does it cover what it was meant to?

    cudaMalloc(&v, n * sizeof(float));
    cudaMemset(v, 0, n * sizeof(double));

The solver is asked for an `n` with which the end of the fill lies past that of the buffer.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto

from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import events_of, inputs_of, may_be_refused
from cudalint.analysis.program.target import Target
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.verdicts import Verdict
from cudalint.ir import expressions as ex
from cudalint.ir.describe import bare, describe
from cudalint.ir.types import UNSIZED_INT, PointerType
from cudalint.records import NamedTuple
from cudalint.regexes import regex
from cudalint.symbolic.evaluate.events import Direction, Event, Trace, Transfer
from cudalint.symbolic.evaluate.host_calls import HostCall
from cudalint.symbolic.evaluate.memory import has_made_up_size
from cudalint.symbolic.evaluate.values import Pointer, Region, Space, as_number
from cudalint.symbolic.solve.query import Query
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import necessary
from cudalint.symbolic.terms.linear import products
from cudalint.symbolic.terms.term import (
    ONE,
    ROUND,
    UNKNOWABLE,
    WRAPPED,
    ZERO,
    Term,
    constant,
    leaves_with,
    subterms,
)

_FLOAT_BUT_ZERO = regex(r"-?(?=.*[1-9])\d*\.\d*[fF]?")
_NUMBER_BYTES = {"char": 1, "short": 2, "int": 4, "float": 4}
_SIZE_OF_A_NUMBER = regex(r"sizeof ?\((?:unsigned )?(char|short|int|float)\)")
_MOST_COPIES = 256  # that are asked about, for one run of host code


class CopyOverrun(NamedTuple):
    event: Event
    region: Region
    is_write: bool
    end: int
    size: int
    verdict: Verdict


class Slip(Enum):
    SIZE_OF_POINTER = auto()
    SWAPPED = auto()
    FLOAT_VALUE = auto()
    SIZE_OF_ANOTHER_TYPE = auto()


def copy_overruns(target: Target) -> Iterator[CopyOverrun]:
    for trace in target.file.host_traces:
        asked: set[object] = set()
        for event, end, length, is_write in _ends(trace):
            size, reach = _size_of(end.region), build.add(end.offset, length)
            key = (reach, size, event.at.span)
            if size is None or size is reach or key in asked or len(asked) == _MOST_COPIES:
                continue
            asked.add(key)
            if verdict := _past(target, event, length, reach, size):
                reached, held = (verdict.scenario.integer(it) or 0 for it in (reach, size))
                yield CopyOverrun(event, end.region, is_write, reached, held, verdict)


def _ends(trace: Trace) -> Iterator[tuple[Event, Pointer, Term, bool]]:
    for copy in events_of(trace, Transfer):
        ends = [(end, end is copy.target) for end in (copy.target, copy.source) if end]
        is_of_cuda = copy.direction is not Direction.PLAIN or any(
            end.region.space is Space.MANAGED and not end.region.is_tensor for end, _ in ends
        )
        is_written_out = (
            isinstance(copy.call, ex.Call) and "mem" in describe(copy.call.callee).lower()
        )
        if is_of_cuda and is_written_out:
            yield from ((copy, end, copy.size, is_write) for end, is_write in ends)
    for call in events_of(trace, HostCall):
        if call.name.startswith("cudaMemcpy2D") and call.args[5:] and not call.is_rehearsed:
            to_pitch, _, from_pitch, width, rows = map(as_number, call.args[1:6])
            for end, pitch, is_write in (
                (call.args[0], to_pitch, True),
                (call.args[2], from_pitch, False),
            ):
                if isinstance(end, Pointer):
                    before = build.multiply(pitch, build.subtract(rows, ONE))
                    yield call, end, build.add(before, width), is_write


def _size_of(region: Region) -> Term | None:
    if has_made_up_size(region.type) or region.type is UNSIZED_INT:
        return None
    if region.size is None and region.variable and region.space is Space.HOST:
        # A pointer's own bytes are another rule's matter.
        is_known = region.type.size_bytes and not isinstance(region.type, PointerType)
        return constant(region.type.size_bytes or 0) if is_known else None
    return region.size


def _past(target: Target, event: Event, length: Term, reach: Term, size: Term) -> Verdict | None:
    if (reach.traits | size.traits) & (UNKNOWABLE | WRAPPED):
        return None
    if may_be_refused(event, reach, size):
        return None
    given = (*necessary(event.at.path), build.compare("<", ZERO, length))
    query = Query((build.compare("<", size, reach),), given, shown=(reach, size))
    # A round of a loop is as large as the loop's bound lets it be.
    need = [reach, *(it.source.test for it in leaves_with(ROUND, [reach]))]
    signs = Sign.NONE if inputs_of(need) == inputs_of([size]) else Sign.ASSUMED
    # Ex) a buffer of `width / 8 * 8` is for widths that are multiples of 8.
    quotients = [it for it in subterms([size]) if it.op == "/" and it.args[1].integer]
    whole = (build.compare("==", build.binary("%", it.type, *it.args), ZERO) for it in quotients)
    suspicion = Suspicion(query, need, [size], signs, assumed=tuple(whole), bounded=(reach, size))
    inquiry = target.inquiry()
    with inquiry.asking("bounds"):
        return grade(inquiry, suspicion._replace(doublings=event.at.doublings))


def slips(target: Target) -> Iterator[tuple[Transfer, Slip, str]]:
    """Yield the copies and fills whose text shows that they do less than was meant."""
    for trace in target.file.host_traces:
        for copy in events_of(trace, Transfer):
            call = copy.call
            if isinstance(call, ex.Call) and describe(call.callee).startswith("cudaMem"):
                found = _slip(copy, call) if call.args[2:] else None
                if found and target.happens(copy):
                    yield copy, *found


def _slip(copy: Transfer, call: ex.Call) -> tuple[Slip, str] | None:
    value, size = bare(call.args[1]), bare(call.args[2])
    if copy.is_fill and size.span.text == "0" and not value.span.text.isdigit():
        return Slip.SWAPPED, value.span.text
    if copy.is_fill and _FLOAT_BUT_ZERO.fullmatch(value.span.text):
        return Slip.FLOAT_VALUE, value.span.text
    if (type_name := _SIZE_OF_A_NUMBER.search(size.span.text)) and _counts_all(copy, type_name[1]):
        return Slip.SIZE_OF_ANOTHER_TYPE, type_name[0]
    sizes = [it.region.size for it in (copy.target, copy.source) if it and it.region.size]
    is_longer = any(it.integer is None or it.integer > (copy.size.integer or 0) for it in sizes)
    for pointer in map(bare, call.args[: 1 if copy.is_fill else 2]):
        type = pointer.variable.type if isinstance(pointer, ex.Var) else None
        is_buffer = isinstance(type, PointerType) and not isinstance(type.target, PointerType)
        name, measured = pointer.span.text, "".join(size.span.text.split())
        if is_buffer and is_longer and measured in (f"sizeof({name})", f"sizeof{name}"):
            return Slip.SIZE_OF_POINTER, name
    return None


def _counts_all(copy: Transfer, type_name: str) -> bool:
    """Ex) `n * sizeof(float)`, for a buffer of `n` doubles"""
    written, real = _NUMBER_BYTES[type_name], copy.element_bytes or 1
    scaled = products(build.multiply(copy.size, constant(real)))
    rooms = (it.region.size for it in (copy.target, copy.source) if it and it.offset is ZERO)
    return written < real and any(
        products(build.multiply(it, constant(written))) == scaled for it in rooms if it
    )
