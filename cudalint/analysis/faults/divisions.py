"""Can the host divide by zero on its way to a launch?

    int rows_per_block = 256 / columns;
    fill<<<(rows + rows_per_block - 1) / rows_per_block, 256>>>(v);

With more than 256 columns the divisor is 0. A divisor that is 0 only for an empty input is left
alone, unless the code itself goes on to test for that input.
"""

from __future__ import annotations

from collections.abc import Iterator

from cudalint.analysis.grading import grade
from cudalint.analysis.program.launch import (
    bare_input,
    events_of,
    inputs_of,
    may_be_refused,
    tensor_behind,
)
from cudalint.analysis.program.target import Target
from cudalint.analysis.suspicions import Sign, Suspicion
from cudalint.analysis.verdicts import Outcome, Verdict
from cudalint.ir.types import IntType
from cudalint.records import NamedTuple
from cudalint.symbolic.evaluate.events import LaunchEvent, Trace
from cudalint.symbolic.evaluate.host_calls import Division
from cudalint.symbolic.solve.query import Query
from cudalint.symbolic.terms import build
from cudalint.symbolic.terms.conditions import necessary
from cudalint.symbolic.terms.term import INPUT, UNKNOWABLE, ZERO, Term, leaf, subterms

_MOST_DIVISIONS = 32  # that are asked about, for one run of host code


class ByZero(NamedTuple):
    """With a `later_test`, the code does mean to handle the zero."""

    division: Division
    level: Verdict | Outcome
    later_test: Term | None = None


def divisions_by_zero(target: Target) -> Iterator[ByZero]:
    for trace in target.file.host_traces:
        if not events_of(trace, LaunchEvent):
            continue
        firsts = {it.divisor: it for it in reversed(events_of(trace, Division))}
        for division in [*reversed(firsts.values())][:_MOST_DIVISIONS]:
            is_known = not division.divisor.traits & UNKNOWABLE
            if is_known and (found := _ask(target, trace, division)):
                yield found


def _ask(target: Target, trace: Trace, division: Division) -> ByZero | None:
    divisor, path, inquiry = division.divisor, division.at.path, target.inquiry()
    if may_be_refused(division, divisor) or trace.unread:
        return None
    query = Query((build.compare("==", divisor, ZERO),), necessary(path))
    is_rounded = any(it.op in ("/", ">>") for it in subterms([divisor]))
    later = trace.events[trace.events.index(division) :]
    launch = next((it for it in later if isinstance(it, LaunchEvent)), None)
    with inquiry.asking("limits"):
        if launch is None or (not inputs_of([divisor]) and not target.happens(division)):
            return None
        # Ex) `assert(length != 0)` does not allow for an empty input: it dies of it too.
        added = (it for it in launch.at.path if it not in path and it not in trace.required)
        tests = [it for it in added if _is_test_for_empty(it)]
        for test in tests:
            goes_on = Query((*query.conditions, _undivided(test, divisor)), query.given)
            is_its_own = not inputs_of([test]).isdisjoint(inputs_of([divisor])) and not is_rounded
            if is_its_own and inquiry.rules_out(goes_on) and inquiry.example(query):
                is_meant = not _is_for_no_rows(test, divisor)
                level = Outcome.CONTRADICTS_ITSELF if is_meant else Outcome.ASSUMES
                return ByZero(division, level, test)
        # Ex) `x.numel() / x.size(-2)`, in an operator that returns early for another empty tensor.
        is_alike = _is_of_a_shape(divisor) and any(map(_is_of_a_shape, tests))
        if is_alike and not is_rounded and inquiry.example(query):
            is_expected = _may_be_empty_elsewhere(target, divisor)
            return ByZero(division, Outcome.CONTRADICTS_ITSELF if is_expected else Outcome.ASSUMES)
        signs = Sign.NONE if is_rounded or not inputs_of([divisor]) else Sign.NO_DATA
        verdict = grade(inquiry, Suspicion(query, [divisor], signs=signs))
    return verdict and ByZero(division, verdict)


def _is_for_no_rows(test: Term, divisor: Term) -> bool:
    """Ex) `rows * x.size(-1) == 0` expects a tensor with no rows, and not rows with no elements."""
    own = inputs_of([divisor])
    is_a_width = all((it.source or it.name).endswith(".size(-1)") for it in own)
    return is_a_width and inputs_of([test]) != own


def _may_be_empty_elsewhere(target: Target, divisor: Term) -> bool:
    """Ex) the forward pass returns early if `x.size(-2) == 0`, and the backward divides by it."""
    names = {it.source or it.name for it in inputs_of([divisor])}
    tested = (
        size
        for launch in target.file.launches
        for test in launch.event.at.path
        if _is_test_for_empty(test) and test not in launch.host.required
        for size in map(bare_input, test.args)
    )
    return any(size and (size.source or size.name) in names for size in tested)


def _is_of_a_shape(term: Term) -> bool:
    return {bool(tensor_behind(it)) for it in inputs_of([term])} == {True}


def _is_test_for_empty(test: Term) -> bool:
    """Ex) `if (n == 0) return;`, or `if (n > 0)`, but not `if (n % 4 != 0)`."""
    if any(build.without_casts(it).op in ("%", "&") for it in test.args):
        return False
    if test.op not in ("!=", "<") or not all(isinstance(it.type, IntType) for it in test.args):
        return False
    return any(it.value == 0 for it in test.args[: 1 if test.op == "<" else 2])


def _undivided(test: Term, divisor: Term) -> Term:
    """Ex) `step % interval != 0` fails for a zero too, but only by dividing."""
    divided = [it for it in subterms([test]) if it.op in ("/", "%") and it.args[1] is divisor]
    return build.substituter({it: leaf(INPUT, it.type, "a quotient") for it in divided})(test)
