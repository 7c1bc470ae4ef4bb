"""One finding for each cause, however many places have it.

    blur<<<dim3(1, rows), 32>>>(image);      one limit on `rows`, here,
    sharpen<<<dim3(1, rows), 32>>>(image);   which lists this place too

This comes last, so a comment or a baseline excuses each place by itself.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import replace
from math import prod

from cudalint.findings import HABIT, SAME_SIZES, Finding, Severity

_LEAST_FOR_A_HABIT = 4


def merge_repeats(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Each merged finding keeps its place in the order."""
    groups: dict[Hashable, list[tuple[int, Finding]]] = {}
    for number, finding in enumerate(findings):
        groups.setdefault(_cause(finding) or number, []).append((number, finding))
    merged: dict[int, Finding] = {}
    for group in groups.values():
        is_rare = _is_a_habit(group[0][1]) and len(group) < _LEAST_FOR_A_HABIT
        merged.update(group if is_rare else [_merged(group)])
    return tuple(merged[number] for number in sorted(merged))


def apart(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Undo the merging."""
    found = (it for each in findings for it in (replace(each, repeats=()), *each.repeats))
    return tuple(sorted(found, key=lambda it: (it.location[:3], it.rule)))


def _is_a_habit(finding: Finding) -> bool:
    return finding.cause.startswith((HABIT, SAME_SIZES)) and not finding.assumption


def _cause(finding: Finding) -> Hashable:
    if finding.assumption:
        where = finding.location.path, finding.severity, finding.is_limit
        return finding.rule, finding.assumption, where, finding.gpus
    if finding.cause == HABIT:
        return finding.rule, finding.severity
    if finding.cause.startswith(SAME_SIZES):
        return finding.rule, finding.cause, finding.location.path, finding.severity, finding.gpus
    # A fix is for one place.
    if finding.severity is Severity.NOTE and not finding.fix:
        return finding.rule, finding.cause or finding.message, finding.gpus
    return None


def _merged(group: list[tuple[int, Finding]]) -> tuple[int, Finding]:
    """The place that fails with the least data speaks for the others."""
    is_sized = bool(group[0][1].assumption)
    number, lead = min(group, key=lambda it: is_sized and prod(it[1].witness.values()))
    others = tuple(it for _, it in group if it is not lead)
    if not others:
        return number, lead
    launches = dict.fromkeys(launch for it in (lead, *others) for launch in it.launches)
    return number, replace(lead, launches=tuple(launches), repeats=others)
