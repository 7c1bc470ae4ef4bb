"""Joining what a file yields by itself with what it yields as other files call it.

    void scale(float *v, int n) { kernel<<<n / 256, 256>>>(v, n); }     warning: with n = 1,000

If the callers show every call, and pass 1,024, the warning goes. It stays if their launches left
the warning's own question open, which was answered without them.
"""

from __future__ import annotations

import re
from dataclasses import replace

from cudalint.engine.results.occurrences import cause_of, loudness
from cudalint.engine.workers.messages import Outcome
from cudalint.findings import Finding, Severity
from cudalint.reports import QUESTIONS, Launcher, Unchecked

_Line = tuple[str, int]

_PLAIN_NAME = r"\w+(?:(?:\.|->)\w+)?(?:[(\[][\w\[\]]*[)\]])?"


def with_callers(alone: Outcome, called: Outcome) -> Outcome:
    left_open = _left_open(alone, called)
    decided = {
        launcher: {it for site in launcher.sites for it in left_open.get(site[:2], ())}
        for launcher in alone.launchers
        if launcher.body in called.decided
    }
    reached = {it.location[:2] for it in called.launches}
    excused = [it for it in alone.findings if _is_excused(it, decided, reached)]
    undecided = {site[:2] for it, questions in decided.items() if questions for site in it.sites}
    replaced = reached & {site[:2] for site in called.decided_sites} - undecided
    passed_over = (
        _passed_over(finding, status.kernel)
        for finding in excused
        if finding.launches and finding.route[0][:2] not in reached and not finding.is_limit
        for status in alone.launches
        if status.location[:2] == finding.route[0][:2]
    )
    return replace(
        alone,
        findings=(
            *(it for it in alone.findings if it not in excused),
            *(_in_plain_names(it, alone) for it in called.findings),
        ),
        launches=(
            *(it for it in alone.launches if it.location[:2] not in replaced),
            *(it for it in called.launches if it.location[:2] in replaced),
        ),
        launched=tuple(dict.fromkeys(alone.launched + called.launched)),
        unchecked=(
            *(it for it in alone.unchecked if it.location[:2] not in replaced),
            *(it for it in called.unchecked if it.location[:2] in replaced),
            *dict.fromkeys(passed_over),
            *(it for it in _of_bounds(called, left_open) if it.location[:2] in undecided),
        ),
        callers_read=called.files_read,
    )


def _left_open(alone: Outcome, called: Outcome) -> dict[_Line, set[str]]:
    """The questions that the callers' values leave unchecked at a launch, and free inputs don't."""
    was_decided = {it.location[:2] for it in alone.launches if it.decided}
    worse = was_decided & {it.location[:2] for it in called.launches if not it.decided}
    before = {(it.location[:2], question) for it in alone.unchecked for question in it.questions}
    found: dict[_Line, set[str]] = {}
    for entry in called.unchecked:
        line = entry.location[:2]
        new = (it for it in entry.questions if line in worse or (line, it) not in before)
        found.setdefault(line, set()).update(new)
    return found


def _of_bounds(called: Outcome, left_open: dict[_Line, set[str]]) -> list[Unchecked]:
    """Other answers hold for any caller. But only a caller may show how large a buffer is.

    Ex) `palette[key & 255]`, if it allocates 16 colours.
    """
    entries = (it for it in called.unchecked if "bounds" in it.questions)
    new = (it for it in entries if "bounds" in left_open[it.location[:2]])
    return [it._replace(questions=("bounds",)) for it in new]


def _is_excused(finding: Finding, decided: dict[Launcher, set[str]], reached: set[_Line]) -> bool:
    """An error fails with the sizes in the launcher's own text, whoever calls it."""
    route = finding.route
    if finding.severity is Severity.ERROR or not route:
        return False
    own = [finding.question] if finding.question else [*QUESTIONS]
    # Both ask where the data ends, and only coverage says so if the callers' values blur that.
    own += ["coverage"] if finding.question == "bounds" else []
    if not any(it.body.holds(route[-1]) and left.isdisjoint(own) for it, left in decided.items()):
        return False
    return bool(finding.witness) or (bool(finding.launches) and route[0][:2] in reached)


def _in_plain_names(finding: Finding, alone: Outcome) -> Finding:
    """Ex) the launcher's `rows`, rather than a caller's `inputs->at("ids").shape[0]`"""
    if all(re.fullmatch(_PLAIN_NAME, name) and "__" not in name for name in finding.witness):
        return finding
    for own in alone.findings:
        is_same = cause_of(own) == cause_of(finding) and loudness(own) == loudness(finding)
        if is_same and own.gpus == finding.gpus and own.route[:1] == finding.route[:1]:
            return replace(finding, message=own.message, witness=own.witness)
    return finding


def _passed_over(finding: Finding, kernel: str) -> Unchecked:
    return Unchecked(
        finding.route[0],
        kernel,
        QUESTIONS,
        "a launch is never reached",
        "no caller in sight makes this launch",
        "Lint it together with a file that does.",
    )
