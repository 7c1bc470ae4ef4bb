"""How loud a fault with constant sizes is, by the inputs that lead the host to it."""

from __future__ import annotations

from cudalint.analysis.grading import grade, is_ordinary
from cudalint.analysis.program.target import Target
from cudalint.analysis.suspicions import Suspicion
from cudalint.analysis.verdicts import Outcome, Verdict
from cudalint.symbolic.evaluate.events import Event, Trace
from cudalint.symbolic.solve.query import Query
from cudalint.symbolic.terms.conditions import necessary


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
    return level if level and is_ordinary(target.inquiry(), event.at.path) else None
