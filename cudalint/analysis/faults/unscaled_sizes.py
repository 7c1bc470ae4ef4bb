"""Allocations and copies whose size counts elements, where bytes are due."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache

from cudalint.analysis.causes import OverrunCause, overruns_by
from cudalint.analysis.extents import guarded_indices
from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import events_of, inputs_of
from cudalint.analysis.program.target import Target
from cudalint.analysis.program.view import View
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.verdicts import Verdict
from cudalint.ir.describe import bare
from cudalint.ir.expressions import Binary, Call
from cudalint.ir.spans import Span
from cudalint.ir.types import FloatType, IntType, PointerType
from cudalint.records import NamedTuple
from cudalint.regexes import regex
from cudalint.symbolic.evaluate.events import Access, Allocation, Event, Trace, Transfer
from cudalint.symbolic.evaluate.memory import has_made_up_size
from cudalint.symbolic.evaluate.values import Region
from cudalint.symbolic.solve.query import Impossible, Query
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import necessary
from cudalint.symbolic.terms.linear import products, steps
from cudalint.symbolic.terms.term import SIZEOF, UNKNOWABLE, ZERO, Term, constant, subterms

_IN_BYTES = regex(r"(?i)bytes|(?:elem(?:ent)?|item|type)_?size|size_?of")
_GOES_OVER = "goes over that many elements"


class Unscaled(NamedTuple):
    """`evidence` is where the same number counts elements, and `role` says how."""

    event: Allocation | Transfer
    element_bytes: int
    elements: int
    verdict: Verdict
    evidence: Span
    role: str


class _Count(NamedTuple):
    elements: Term
    evidence: Span
    role: str


def unscaled_sizes(target: Target) -> Iterator[Unscaled]:
    views: dict[tuple[Trace, Region], list[View]] = {}
    for view in target.views():
        for region in view.launch.buffers:
            views.setdefault((view.launch.host, region), []).append(view)
    for trace in target.file.host_traces:
        events = [it for it in trace.events if isinstance(it, Allocation | Transfer)]
        yield from filter(None, map(_Buffers(target, trace, views).ask, events))


class _Buffers:
    """What one run of the host does with each buffer."""

    def __init__(
        self, target: Target, trace: Trace, views: Mapping[tuple[Trace, Region], list[View]]
    ) -> None:
        self._target, self._trace, self._views = target, trace, views
        self._allocations = {it.region: it for it in events_of(trace, Allocation)}
        self._copies: dict[Region, list[Transfer]] = {}
        for copy in events_of(trace, Transfer):
            for region in _regions(copy):
                self._copies.setdefault(region, []).append(copy)
        self._guarded = cache(self._counts_of_guards)

    def ask(self, event: Allocation | Transfer) -> Unscaled | None:
        if event.size.traits & (SIZEOF | UNKNOWABLE) or _has_a_factor_in_bytes(event):
            return None
        if isinstance(event, Transfer) and _is_meant_to_be_small(event):
            return None
        element_bytes = self._element_bytes(event)
        counts: dict[Term, _Count] = {}
        for count in self._counts(event, element_bytes) if element_bytes > 1 else ():
            counts.setdefault(count.elements, count)
        # Ex) chunks of 64 and 256 KiB: one has as many bytes as the other has floats, by chance.
        if any(it.integer and it.integer * element_bytes == event.size.integer for it in counts):
            return None
        if not counts or self._is_one_of_several(event):
            return None
        for elements, evidence, role in counts.values():
            if verdict := always_equal(self._target, event, event.size, elements):
                size = verdict.scenario.integer(event.size) or 0
                return Unscaled(event, element_bytes, size, verdict, evidence, role)
        return None

    def _element_bytes(self, event: Allocation | Transfer) -> int:
        """Ex) a copy through `void *` has the elements that its buffer was allocated with."""
        own = (event, *filter(None, map(self._allocations.get, _regions(event))))
        return next((it.element_bytes for it in own if it.element_bytes), 1)

    def _is_one_of_several(self, event: Allocation | Transfer) -> bool:
        """Ex) a loop copies ever larger chunks of one buffer, and one size fits by chance."""
        copies = (it for region in _regions(event) for it in self._copies.get(region, ()))
        return len({it.size for it in copies if it.call is event.call}) > 2

    def _goes_in_chunks(self, event: Allocation | Transfer, region: Region) -> bool:
        """Ex) the first of four chunks has as many bytes as all four have floats."""
        copies = (it for it in events_of(self._trace, Transfer) if it.call is event.call)
        ends = (end for it in copies for end in (it.target, it.source) if end)
        return any(it.region is region and it.offset.value != 0 for it in ends)

    def _counts(self, event: Allocation | Transfer, element_bytes: int) -> Iterator[_Count]:
        """Yield the numbers of elements that its buffers are known to have."""
        element = constant(element_bytes)
        for region in _regions(event) if isinstance(event, Transfer) else ():
            if has_made_up_size(region.type):  # Ex) `T host[64]`, in a template that nothing uses
                continue
            if self._goes_in_chunks(event, region):
                continue
            if region.size and region.span and (region.variable or region.size.traits & SIZEOF):
                room = build.binary("/", element.type, region.size, element)
                yield _Count(room, region.span, "has room for that many elements")
        for copy in self._copies.get(event.region, ()) if isinstance(event, Allocation) else ():
            if copy.size.traits & SIZEOF:
                copied = build.binary("/", element.type, copy.size, element)
                yield _Count(copied, copy.at.span, "copies that many elements")
        for region in _regions(event):
            yield from self._guarded(region, element_bytes)
        if _may_be_a_count(event, element_bytes) and not any(map(self._is_packed, _regions(event))):
            yield from self._scaled_elsewhere(event, element_bytes)
            yield from self._in_rows(event, element_bytes)
        if isinstance(event, Allocation):
            for view in self._views.get((self._trace, event.region), ()):
                for overrun, _, _, allocation in overruns_by(view, OverrunCause.UNSCALED):
                    if allocation is event:
                        yield _Count(event.size, overrun.access.at.span, _GOES_OVER)

    def _scaled_elsewhere(
        self, event: Allocation | Transfer, element_bytes: int
    ) -> Iterator[_Count]:
        """Ex) `cudaMalloc(&indices, n)` beside `cudaMalloc(&values, n * sizeof(float))`"""
        scaled = products(build.multiply(event.size, constant(element_bytes)))
        for other in self._allocations.values():
            if other.size.traits & SIZEOF and products(other.size) == scaled:
                yield _Count(event.size, other.at.span, "allocates that many elements")

    def _in_rows(self, event: Allocation | Transfer, element_bytes: int) -> Iterator[_Count]:
        """Ex) `cudaMemset(v, 0, h * w)`, for a kernel with `v[y * w + x]` under `y < h`"""
        for region in _regions(event):
            for view in self._views.get((self._trace, region), ()):
                launch = view.launch
                ends = [*launch.grid, *(it.guard.bound for it in guarded_indices(launch))]
                for access in (it for it in launch.global_accesses if it.region is region):
                    is_element = access.size_bytes == element_bytes
                    if is_element and _is_rows_times_pitch(event.size, access, ends):
                        yield _Count(event.size, access.at.span, _GOES_OVER)

    def _counts_of_guards(self, region: Region, element_bytes: int) -> list[_Count]:
        element = constant(element_bytes)
        found = (
            _Count(guard.bound, access.at.span, _GOES_OVER)
            for view in self._views.get((self._trace, region), ())
            for guard, accesses in guarded_indices(view.launch)
            for access in accesses
            if access.region is region and access.size_bytes == element_bytes
            if products(access.offset) == products(build.multiply(guard.index, element))
        )
        return list(dict.fromkeys(found))

    def _is_packed(self, region: Region) -> bool:
        """Ex) `words[i / 4]` takes as many bytes as there are values of `i`."""
        views = self._views.get((self._trace, region), ())
        own = (it for view in views for it in view.launch.global_accesses if it.region is region)
        return any(it.op in ("/", ">>") for it in subterms(it.offset for it in own))


def _is_meant_to_be_small(copy: Transfer) -> bool:
    """Ex) 8 bytes into one `double`, or `cudaMemset(flag, 1, 1)`, which sets its lowest byte"""
    variables = (it.type for it in _regions(copy) if it.variable)
    is_whole = any(it.size_bytes == copy.size.integer for it in variables if it.size_bytes)
    return is_whole or (copy.is_fill and copy.size.integer == 1)


def _has_a_factor_in_bytes(event: Allocation | Transfer) -> bool:
    """Ex) `n * ELEMENT_BYTES`"""
    args = map(bare, event.call.args if isinstance(event.call, Call) else [])
    written = (it.span.text for it in args if isinstance(it, Binary) and it.op == "*")
    return any(map(_IN_BYTES.search, written))


def _may_be_a_count(event: Allocation | Transfer, element_bytes: int) -> bool:
    """Ex) not `width * height * 4`, nor `width * height * channels` for a buffer of `uchar4`."""
    args = event.call.args if isinstance(event.call, Call) else []
    pointer = bare(args[0]).type if args else None
    while isinstance(pointer, PointerType):
        pointer = pointer.target
    is_scaled = all(it % element_bytes == 0 for it in products(event.size).values())
    is_of_numbers = isinstance(pointer, IntType | FloatType)
    return is_of_numbers and not is_scaled and bool(inputs_of([event.size]))


def _is_rows_times_pitch(size: Term, access: Access, ends: list[Term]) -> bool:
    pitches = [it for it in steps(access.offset)[0].values() if inputs_of([it])]
    scaled = products(build.multiply(size, constant(access.size_bytes)))
    return any(products(build.multiply(end, it)) == scaled for it in pitches for end in ends)


def _regions(event: Allocation | Transfer) -> list[Region]:
    if isinstance(event, Allocation):
        return [event.region]
    return [end.region for end in (event.target, event.source) if end and end.offset.value == 0]


def always_equal(target: Target, event: Event, size: Term, count: Term) -> Verdict | None:
    if inputs_of([size]) != inputs_of([count]) or count.traits & UNKNOWABLE:
        return None
    if None not in (size.value, count.value) and size.value != count.value:
        return None
    inquiry, given = target.inquiry(), (*necessary(event.at.path), build.compare("<", ZERO, size))
    with inquiry.asking("bounds"):
        differs = Query((build.compare("!=", size, count),), given)
        if not isinstance(inquiry.find(differs), Impossible):
            return None
        return grade(inquiry, Suspicion(Query((), given, shown=(size,)), [size], signs=Sign.MEANT))
