"""Coverage, between steps: is a result computed from past the end of what was put in a buffer?

    cudaMemcpy(starts, host, rows * sizeof(int), ...);      there are `rows + 1`
    length[i] = starts[i + 1] - starts[i];

Kernels may work on padding whose results nobody needs. So the result must be fetched, and the
fetch must not be padded too, unless it is the total of an earlier pass's sums.
"""

from __future__ import annotations

from collections.abc import Iterator

from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import Launch, inputs_of
from cudalint.analysis.program.partial_fills import Fill, partial_fills
from cudalint.analysis.program.view import View, question
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.threads.earlier_writes import History
from cudalint.analysis.threads.flows import Flows, conditions_of
from cudalint.analysis.threads.uses import Use
from cudalint.analysis.verdicts import Verdict
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import Access, LaunchEvent, Transfer
from cudalint.symbolic.evaluate.values import Pointer, Space
from cudalint.symbolic.terms.build import all_of, any_of, compare, multiply
from cudalint.symbolic.terms.conditions import conjuncts
from cudalint.symbolic.terms.scenario import Scenario
from cudalint.symbolic.terms.term import (
    FALSE,
    PER_THREAD,
    THREAD,
    TRUE,
    UNKNOWABLE,
    ZERO,
    Term,
    constant,
)

_MOST_LOADS = 8  # that are asked about, for one buffer


class ShortFill(NamedTuple):
    fill: Fill
    read: Access
    use: Access
    verdict: Verdict


@question("coverage")
def short_fills(view: View) -> list[ShortFill]:
    history = History(view)
    found = (next(_faults(history, it), None) for it in partial_fills(view.launch))
    return [it for it in found if it]


def _faults(history: History, fill: Fill) -> Iterator[ShortFill]:
    accesses, flows = history.by_region[fill.region], Flows(history)
    if history.plain_writes(fill.region) or any(it.escapes for it in accesses):
        return
    known = {it.offset: it for it in accesses if not (it.is_write or it.offset.traits & UNKNOWABLE)}
    for read in [*known.values()][-_MOST_LOADS:]:
        for use in flows.uses(read):
            suspicion = _suspicion(history.view, fill, read, use, flows)
            if suspicion and (verdict := grade(history.view, suspicion)):
                yield ShortFill(fill, read, use.access, verdict)


def _suspicion(view: View, fill: Fill, read: Access, use: Use, flows: Flows) -> Suspicion | None:
    path, whole = conditions_of(read, use, is_lenient=False), fill.region.size or ZERO
    stores = (it for it in view.launch.global_accesses if it.is_write)
    is_a_total = not any(it.offset.traits & THREAD for it in stores)
    is_next_pass = is_a_total and isinstance(fill.event, LaunchEvent)
    needed = TRUE if is_next_pass else _is_fetched(view.launch, fill, read, use.access)
    if FALSE in (needed, *path) or (use.access.offset.traits | whole.traits) & UNKNOWABLE:
        return None

    def objection(scenario: Scenario) -> str | None:
        matters = flows.leaves_the_kernel(use.access, scenario, is_lenient=False)
        return None if matters else "what lies past the results of a pass may not matter"

    is_past = compare("<=", fill.size, read.offset), compare("<", read.offset, whole)
    shown = [read.offset, use.access.offset, fill.size, whole]
    query = view.query((*is_past, *conjuncts(needed)), path, shown)._replace(objection=objection)
    need = [read.offset, *(it for it in path if it.traits & PER_THREAD)]
    signs = Sign.BY_CHANCE | (Sign.MEANT if inputs_of(need) else Sign.ASSUMED)
    return Suspicion(query, need, [fill.size], signs)


def _is_fetched(launch: Launch, upload: Fill, read: Access, result: Access) -> Term:
    fetch = _fetch_of(launch, result)
    if fetch is None:
        return FALSE
    fetched = multiply(fetch.size, constant(read.size_bytes))
    uploaded = multiply(upload.size, constant(result.size_bytes))
    is_far_too_short = compare("<=", multiply(upload.size, constant(2)), upload.region.size or ZERO)
    is_not_padded = any_of([compare("<=", fetched, uploaded), is_far_too_short])
    return all_of([compare("<", result.offset, fetch.size), is_not_padded])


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
