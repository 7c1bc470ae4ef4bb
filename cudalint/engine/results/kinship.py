"""Under which other rules and at which other places may a finding have been excused?

A fault's shape chooses its rule and its place, and a later release may see another shape. So a
comment or a baseline entry that excuses nothing as it stands gets a second try with these.
"""

from __future__ import annotations

from collections.abc import Iterable

from cudalint.engine.results.occurrences import Occurrence
from cudalint.findings import Alias, Finding, Location

_KIN = (
    ("dead-stride", "truncated-grid", "uncovered-elements", "wrong-global-index", "wrong-stride"),
    ("missing-bounds-guard", "off-by-one-guard", "size-in-elements", "wrong-global-index"),
    ("array-out-of-bounds", "off-by-one-guard"),
    ("invalid-pointer", "wrong-memory-space"),
    ("global-race", "wrong-global-index", "wrong-stride"),
)


def are_kin(rule: str, other: str) -> bool:
    return any(rule in kin and other in kin for kin in _KIN)


def names_of(occurrence: Occurrence) -> list[Alias]:
    """Return the rules and places under which this release takes an excuse."""
    names: list[Alias] = []
    for finding in occurrence.findings:
        names += [Alias(finding.rule, place) for place in _places(finding)]
        names += finding.aliases
    return list(dict.fromkeys(names))


def aliases_of(occurrences: Iterable[Occurrence]) -> list[Alias]:
    """Return those names, and the same places under the kindred rules."""
    aliases: list[Alias] = []
    for finding in (finding for it in occurrences for finding in it.findings):
        rules = {finding.rule}.union(*(kin for kin in _KIN if finding.rule in kin))
        aliases += [Alias(rule, place) for place in _places(finding) for rule in sorted(rules)]
        aliases += finding.aliases
    return list(dict.fromkeys(aliases))


def _places(finding: Finding) -> list[Location]:
    return [finding.location, *(note.location for note in finding.related), *finding.route]
