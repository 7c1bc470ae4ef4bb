"""How loud a fault with constant sizes is, by the inputs that lead the host to it."""

from __future__ import annotations

from cudalint.analysis.grading import ORDINARY_INPUT, grade
from cudalint.analysis.program.target import Target
from cudalint.analysis.program.view import Inquiry
from cudalint.analysis.suspicions import Suspicion
from cudalint.analysis.verdicts import Outcome, Verdict
from cudalint.symbolic.evaluate.events import Event, Trace
from cudalint.symbolic.solve.query import Query, Witness
from cudalint.symbolic.terms.conditions import Path, necessary
from cudalint.symbolic.terms.term import INPUT, leaves_with


def level_of(target: Target, host: Trace, event: Event) -> Verdict | Outcome | None:
    """Ex) the 18th round of `for (w = 1; w < n; w *= 2)` takes a large `n`, and is a limit."""
    if not event.at.doublings:
        return Outcome.FAILS if target.happens(event) else None
    inquiry, query = target.inquiry(host), Query((), necessary(event.at.path))
    with inquiry.asking("limits"):
        return grade(inquiry, Suspicion(query, doublings=event.at.doublings))


def level_of_a_wrap(target: Target, host: Trace, event: Event) -> Verdict | Outcome | None:
    """Ex) `for (k = 2; k <= n; k *= 2)` wraps only for an `n` of a billion."""
    level = level_of(target, host, event)
    return level if level and _is_ordinary(target.inquiry(), event.at.path) else None


def _is_ordinary(inquiry: Inquiry, path: Path) -> bool:
    """Say whether inputs that count lead along a path on the host.

    Ex) `for (n = 1; n < most; n *= 3)` wraps in its 21st round, which takes a billion.
    """
    inputs = [] if inquiry.options.strict else leaves_with(INPUT, path)
    ranges = dict.fromkeys(inputs, (0, ORDINARY_INPUT))
    query = Query((), necessary(path), shown=tuple(inputs), ranges=ranges)
    with inquiry.asking("wrap"):
        return isinstance(inquiry.find(query), Witness)
