"""Callables that the library keeps for later, or runs on another thread.

    std::function<void(int)> step = [&](int n) { scale<<<n / 256, 256>>>(v, n); };
    std::thread worker(step, 1000);

Their stubs make the calls, and a thread runs to its end where it is started. That is one of the
orders that may happen, unless the thread waits for another. Such a thread is *lost*, and so is a
kept callable that is never seen to be called, or that an unknown call may be of. The entry is then
run again, and what is lost is handed to unseen code at the place where it is made.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from cudalint.ir.expressions import Expr
from cudalint.ir.program import Function
from cudalint.ir.spans import Span
from cudalint.symbolic.evaluate.machine import Kept, Machine, Thread
from cudalint.symbolic.evaluate.unwritten import is_lost, pointers_among
from cudalint.symbolic.evaluate.values import NULL, Callee, Choice, Pointer, Region, Value
from cudalint.symbolic.terms.term import FALSE, TRUE

_LOCKS = ("lock", "lock_guard", "unique_lock")


def keep(m: Machine, call: Expr, args: list[Value]) -> Value:
    site = m.moment(call.span).span
    m.kept.update((it, Kept(site, args[1])) for it in _regions(args[0]) if it)
    return FALSE if site in m.lost_before else TRUE


def recall(m: Machine, call: Expr, args: list[Value]) -> Value:
    regions = [*_regions(args[0])]
    sites = [m.kept[it].site for it in regions if it in m.kept]
    if sites and len(sites) == len(regions):
        m.recalled.update(sites)
        return TRUE
    # One from outside is none of those that were made here.
    if any(it is None or is_lost(it) for it in regions):
        sites += (it.site for it in m.kept.values() if it.kind == args[1])
    m.lost.update(sites)
    return FALSE


def _regions(pointer: Value) -> Iterator[Region | None]:
    if isinstance(pointer, Choice):
        yield from _regions(pointer.then)
        yield from _regions(pointer.otherwise)
    elif pointer is not NULL:
        yield pointer.region if isinstance(pointer, Pointer) else None


def note_handed(m: Machine, values: Sequence[Value]) -> None:
    """Code that is not followed may call the functions that it gets, and those kept in objects."""
    m.trace.called_unseen.update(it.function.name for it in values if isinstance(it, Callee))
    if m.kept:
        regions = (it.region for it in pointers_among(m, values, is_deep=True))
        m.lost.update(m.kept[it].site for it in regions if it in m.kept)


def start_thread(m: Machine, call: Expr, args: list[Value]) -> Value:
    site = m.moment(call.span).span
    # Each thread has such variables of its own, and the evaluator has one set.
    if site in m.lost_before or b"thread_local" in site.file.text:
        return FALSE
    m.threads.append(Thread(site, m.waits, m.allocations))
    return TRUE


def end_thread(m: Machine, call: Expr, args: list[Value]) -> Value:
    """It is not reached by a thread that goes on until another tells it to stop."""
    thread = m.threads.pop()
    if m.waits > thread.waits or thread.site != m.moment(call.span).span:
        m.lost.add(thread.site)
    if m.allocations is not thread.allocations:  # It has selected a GPU, for itself alone.
        m.allocations = []
    return NULL


def may_wait(stub: Function) -> bool:
    """Say whether a stub takes a lock, or reads an atomic, which another thread may write."""
    header = os.path.basename(stub.span.file.path)
    return stub.name.partition("<")[0] in _LOCKS or (header == "std_wrappers.h" and not stub.body)


def lost_in(m: Machine) -> set[Span]:
    """Return the places at which a finished run has made callables that it could not follow."""
    uncalled = {it.site for it in m.kept.values()} - m.recalled
    return m.lost | uncalled | {it.site for it in m.threads}
