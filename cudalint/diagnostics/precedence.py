"""One cause gives one finding: where two selected rules describe it, the more specific speaks."""

from __future__ import annotations

from dataclasses import replace

from cudalint.findings import Alias, Finding

ONE_ELEMENT = "threads meet at an element that is not chosen by their place"

_GAPS = ("truncated-grid", "uncovered-elements", "wrong-global-index", "wrong-stride")
# For each rule, the rules whose findings on the same launch it explains.
_EXPLAINS = {
    "array-out-of-bounds": ("collective-shape", "uninitialized-read"),
    "collective-shape": ("divergent-barrier", "uninitialized-read", "warp-mask"),
    "comma-dim3": (*_GAPS, "global-race"),
    "dead-stride": _GAPS,
    "divergent-barrier": ("global-race", "uninitialized-read", "warp-mask"),
    "missing-bounds-guard": ("global-race",),
    "off-by-one-guard": ("global-race",),
    "partial-result": ("global-race",),
    "swapped-launch-config": ("block-too-large",),
    "truncated-grid": ("empty-launch",),
    "wrong-global-index": ("global-race", "uncovered-elements", "wrong-stride"),
    "wrong-stride": ("global-race",),
}
# Ex) rows that are laid too far apart also run off the end, in that very access.
_EXPLAINS_IN_PLACE = {
    "size-in-elements": (),  # but see `_explains`
    "invalid-pointer": ("wrong-memory-space",),
    "array-out-of-bounds": ("missing-barrier",),
    "wrong-global-index": ("missing-bounds-guard",),
}
# Ex) a file that does not compile for a GPU need not hear of each use of the feature.
_ONCE_A_FILE = ("unsupported-feature",)


def most_specific(findings: list[Finding]) -> list[Finding]:
    """Drop the findings that another explains. Whatever excused them excuses that one."""
    by_gpu: dict[tuple[str, ...], dict[object, Finding]] = {}
    for finding in findings:
        is_once = finding.rule in _ONCE_A_FILE and not finding.route
        key = finding.message if is_once else id(finding)
        by_gpu.setdefault(finding.gpus, {}).setdefault(key, finding)
    return [it for alike in by_gpu.values() for it in _unexplained([*alike.values()])]


def _unexplained(findings: list[Finding]) -> list[Finding]:
    explainers = [each for each in findings if each.rule in _EXPLAINS | _EXPLAINS_IN_PLACE]
    aliases: dict[int, list[Alias]] = {}
    kept = []
    for finding in findings:
        better = next((each for each in explainers if _explains(each, finding)), None)
        if better is None:
            kept.append(finding)
        else:
            aliases.setdefault(id(better), []).append(Alias(finding.rule, finding.location))
    return [replace(it, aliases=(*it.aliases, *aliases.get(id(it), ()))) for it in kept]


def _explains(one: Finding, other: Finding) -> bool:
    # Ex) an allocation that counts elements is too short for every copy.
    if (one.rule, other.rule) == ("size-in-elements", "copy-overrun"):
        return any(note.location == one.location for note in other.related)
    if (one.rule, other.rule) == ("size-in-elements", "uninitialized-read"):
        return one.location[:2] == other.location[:2]
    # Ex) a guard would keep surplus threads off the next row, but not the others off `*total`.
    if other.cause == ONE_ELEMENT and one.rule in ("missing-bounds-guard", "off-by-one-guard"):
        return False
    in_place = _EXPLAINS_IN_PLACE.get(one.rule, ()) if one.location == other.location else ()
    is_quieter = one.is_limit and not other.is_limit
    if is_quieter or other.rule not in (*_EXPLAINS.get(one.rule, ()), *in_place):
        return False
    if one.route and other.route:
        return one.route == other.route
    return not set(one.launches).isdisjoint(other.launches)
