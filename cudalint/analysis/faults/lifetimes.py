"""Is each buffer used only while it lives, and then freed once, by the function that it calls for?

    cudaMallocHost(&staging, bytes);
    free(staging);                                  the wrong function
    cudaMemcpy(staging, v, bytes, ...);             and too late

Only what is allocated in sight counts, and only a pointer that can be nothing else.
"""

from __future__ import annotations

from collections.abc import Iterator

from cudalint.analysis.faults.handles import may_be_told_apart
from cudalint.analysis.host.uses import Use, Uses
from cudalint.analysis.program.launch import events_of
from cudalint.analysis.program.target import Target
from cudalint.analysis.verdicts import Verdict
from cudalint.ir.describe import describe
from cudalint.ir.expressions import Call
from cudalint.records import NamedTuple
from cudalint.regexes import regex
from cudalint.symbolic.evaluate.events import Allocation, Trace
from cudalint.symbolic.evaluate.host_calls import Callee, HostCall
from cudalint.symbolic.evaluate.values import Pointer, Region, Space
from cudalint.symbolic.terms.term import ONE, ZERO

_ON_DEVICE = ("cudaFree", "cudaFreeAsync")
_ON_HOST = ("free", "delete")
# For each allocator, the functions that free its memory.
FREED_BY = {
    "cudaMalloc": _ON_DEVICE,
    "cudaMallocAsync": _ON_DEVICE,
    "cudaMallocPitch": _ON_DEVICE,
    "cudaMallocManaged": ("cudaFree",),
    "cudaMallocHost": ("cudaFreeHost",),
    "cudaHostAlloc": ("cudaFreeHost",),
    "malloc or new": _ON_HOST,
}
_NEXT_BRANCH = regex(r"\b(?:else|case|default)\b")
_RELEASES = (*_ON_DEVICE, *_ON_HOST, "cudaFreeHost")


class Mismatch(NamedTuple):
    release: HostCall
    region: Region
    allocator: str


class Stale(NamedTuple):
    """A use of a buffer after its release. If the use's event is a call, it is a second release."""

    release: HostCall
    use: Use
    verdict: Verdict


def mismatches(target: Target) -> Iterator[Mismatch]:
    for trace in target.file.host_traces:
        for release, pointer in _releases(trace):
            allocator = _allocator(trace, pointer.region)
            if not allocator or release.name in FREED_BY[allocator]:
                continue
            if may_be_told_apart(trace, release, pointer.region):
                continue
            is_chosen = _has_the_right_one_beside(trace, release, pointer.region, allocator)
            if not is_chosen and target.happens(release):
                yield Mismatch(release, pointer.region, allocator)


def _releases(trace: Trace) -> Iterator[tuple[HostCall, Pointer]]:
    for call in events_of(trace, HostCall):
        is_release = call.callee is Callee.RUNTIME and call.name in _RELEASES
        if is_release and not call.is_rehearsed and isinstance(call.args[0], Pointer):
            yield call, call.args[0]


def _allocator(trace: Trace, region: Region) -> str | None:
    calls = [it.call for it in events_of(trace, Allocation) if it.region is region]
    if not calls and region.space in (Space.HOST, Space.MANAGED):  # the latter once it is pinned
        is_heap = region.is_made_here and region.size is not None and region.variable is None
        return "malloc or new" if is_heap else None
    names = [describe(it.callee) for it in calls if isinstance(it, Call)]
    return names[0] if names and names[0] in FREED_BY else None


def _has_the_right_one_beside(
    trace: Trace, release: HostCall, region: Region, allocator: str
) -> bool:
    """Ex) `if (pinned.erase(p)) cudaFreeHost(p); else free(p);`"""
    for other, pointer in _releases(trace):
        first, last = sorted((release.at.span, other.at.span), key=lambda it: it.start)
        is_right = pointer.region is region and other.name in FREED_BY[allocator]
        if is_right and other.at.callers == release.at.callers and first.file is last.file:
            between = first._replace(start=first.end, end=last.start)
            if other.at.path != release.at.path and _NEXT_BRANCH.search(between.text):
                return True
    return False


def stale_uses(target: Target) -> Iterator[Stale]:
    for trace in target.file.host_traces:
        releases = {
            call: pointer.region
            for call, pointer in _releases(trace)
            # Ex) `cudaFreeAsync` frees only once its stream gets there.
            if call.name != "cudaFreeAsync" and pointer.offset.value == 0
            if call.name in FREED_BY.get(_allocator(trace, pointer.region) or "", ())
        }
        if releases:
            yield from _after_releases(Uses(target, trace), trace, releases)


def _after_releases(uses: Uses, trace: Trace, releases: dict[HostCall, Region]) -> Iterator[Stale]:
    freed: dict[Region, HostCall] = {}

    def stale(use: Use) -> Iterator[Stale]:
        release = freed.get(use.region)
        if release and (verdict := uses.happens(use, release)):
            yield Stale(freed.pop(use.region), use, verdict)

    for event in trace.events:
        if isinstance(event, HostCall) and (region := releases.get(event)):
            # A second `free` of the host's memory is no matter of CUDA's.
            if region.space is not Space.HOST:
                yield from stale(Use(event, region, ZERO, ONE, True))
            freed.setdefault(region, event)
        elif freed:
            for use in uses.by(event):
                yield from stale(use)
