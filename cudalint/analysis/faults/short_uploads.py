"""Coverage, for uploads: does a kernel compute a result from past the end of what was copied in?

    cudaMemcpy(starts, host, rows * sizeof(int), ...);      there are `rows + 1`
    length[i] = starts[i + 1] - starts[i];

Kernels may work on padding whose results nobody needs. So the result must be fetched, and the
fetch must not be padded too.
"""

from __future__ import annotations

from collections.abc import Iterator

from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import Launch, inputs_of
from cudalint.analysis.program.uploads import partial_uploads
from cudalint.analysis.program.view import View, question
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.threads.earlier_writes import History
from cudalint.analysis.threads.flows import Flows, conditions_of
from cudalint.analysis.threads.uses import Use
from cudalint.analysis.verdicts import Verdict
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Access, LaunchEvent, Transfer
from cudalint.symbolic.evaluate.values import Pointer, Space
from cudalint.symbolic.terms.build import any_of, compare, multiply
from cudalint.symbolic.terms.conditions import conjuncts
from cudalint.symbolic.terms.term import FALSE, PER_THREAD, UNKNOWABLE, ZERO, constant

_MOST_LOADS = 8  # that are asked about, for one buffer


class ShortUpload(NamedTuple):
    upload: Transfer
    read: Access
    use: Access
    verdict: Verdict


@question("coverage")
def short_uploads(view: View) -> list[ShortUpload]:
    history = History(view)
    found = (next(_faults(history, it), None) for it in partial_uploads(view.launch))
    return [it for it in found if it]


def _faults(history: History, upload: Transfer) -> Iterator[ShortUpload]:
    assert upload.target is not None
    region = upload.target.region
    if history.plain_writes(region) or any(it.escapes for it in history.by_region[region]):
        return
    loads = (it for it in history.by_region[region] if not it.is_write)
    known = {it.offset: it for it in loads if not it.offset.traits & UNKNOWABLE}
    for read in [*known.values()][-_MOST_LOADS:]:
        for use in Flows(history).uses(read):
            suspicion = _suspicion(history.view, upload, read, use)
            if suspicion and (verdict := grade(history.view, suspicion)):
                yield ShortUpload(upload, read, use.access, verdict)


def _suspicion(view: View, upload: Transfer, read: Access, use: Use) -> Suspicion | None:
    result, path = use.access, conditions_of(read, use, is_lenient=False)
    fetch, whole = _fetch_of(view.launch, result), read.region.size or ZERO
    if fetch is None or FALSE in path or (result.offset.traits | whole.traits) & UNKNOWABLE:
        return None
    fetched = multiply(fetch.size, constant(read.size_bytes))
    uploaded = multiply(upload.size, constant(result.size_bytes))
    is_far_too_short = compare("<=", multiply(upload.size, constant(2)), whole)
    conditions = (
        compare("<=", upload.size, read.offset),
        compare("<", read.offset, whole),
        compare("<", result.offset, fetch.size),
        *conjuncts(any_of([compare("<=", fetched, uploaded), is_far_too_short])),
    )
    tests = [it for it in path if it.traits & PER_THREAD]
    query = view.query(conditions, path, [read.offset, upload.size, whole])
    signs = Sign.BY_CHANCE | (Sign.MEANT if inputs_of([upload.size]) else Sign.NONE)
    return Suspicion(query, [read.offset, *tests], [upload.size], signs)


def _fetch_of(launch: Launch, result: Access) -> Transfer | None:
    """Return the copy that takes a store's buffer to the host, before another kernel has run."""
    events = launch.host.events
    for event in events[events.index(launch.event) + 1 :]:
        if isinstance(event, LaunchEvent) and event.site != launch.event.site:
            break
        if isinstance(event, Transfer) and event.source == Pointer(result.region):
            is_to_the_host = event.target is None or event.target.region.space is not Space.DEVICE
            return event if is_to_the_host and not event.size.traits & UNKNOWABLE else None
    return None
