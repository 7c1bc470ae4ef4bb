"""One cause, one finding: merging over instantiations, including files and targets."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from cudalint.engine.results.occurrences import (
    Cause,
    Occurrence,
    Targets,
    cause_of,
    loudness,
)
from cudalint.engine.workers.messages import Outcome
from cudalint.findings import Finding, Location, Related
from cudalint.reports import KernelReport, LaunchReport, LaunchStatus

_Place = tuple[str, int, int]
_K = TypeVar("_K")
_MAX_OTHER_LAUNCHES_SHOWN = 2


def place(location: Location) -> _Place:
    return location.path, location.line, location.column


def merge_findings(occurrences: Iterable[Occurrence]) -> tuple[list[Finding], list[Finding]]:
    """Return the findings to show, and those that only a part of a quorum has, in order."""
    worst: dict[tuple[Cause, Targets], dict[str, Finding]] = {}
    alike: dict[Cause, list[Finding]] = {}
    shown: dict[Cause, Finding] = {}
    hidden: dict[Cause, Finding] = {}
    for targets, finding in (sighting for it in occurrences for sighting in it.sightings):
        cause = cause_of(finding)
        alike.setdefault(cause, []).append(finding)
        if not targets.names:
            _keep_worst(shown, cause, finding)
        for gpu in finding.gpus or targets.names:
            _keep_worst(worst.setdefault((cause, targets), {}), gpu, finding)
    for (cause, targets), by_gpu in worst.items():
        met = [quorum for quorum in targets.quorums if by_gpu.keys() >= set(quorum)]
        if single := {quorum[0]: by_gpu[quorum[0]] for quorum in met if len(quorum) == 1}:
            # The other targets that have it must not look safe.
            loudest = max(map(loudness, single.values()))
            as_bad = {gpu: it for gpu, it in by_gpu.items() if loudness(it) == loudest}
            _keep_worst(shown, cause, _worst(as_bad, targets.names))
        for quorum in (it for it in met if len(it) > 1):
            mildest = min((by_gpu[gpu] for gpu in quorum), key=loudness)
            gpus = tuple(gpu for gpu in targets.names if gpu in by_gpu)
            _keep_worst(shown, cause, replace(mildest, gpus=gpus))
        if not met:
            _keep_worst(hidden, cause, _worst(by_gpu, targets.names))
    return (
        [_with_launches(shown[cause], alike[cause]) for cause in sorted(shown)],
        [_with_launches(hidden[cause], alike[cause]) for cause in sorted(hidden.keys() - shown)],
    )


def _with_launches(finding: Finding, alike: list[Finding]) -> Finding:
    """Remember the other launches that are as bad, and point at the first few."""
    as_bad = [finding, *(it for it in alike if it.route and loudness(it) >= loudness(finding))]
    launches = tuple(dict.fromkeys(launch for it in as_bad for launch in it.launches))
    others = launches[len(finding.launches) :][:_MAX_OTHER_LAUNCHES_SHOWN]
    notes = (Related(launch, "this launch has the same fault") for launch in others)
    return replace(finding, launches=launches, related=(*finding.related, *notes))


def _keep_worst(kept: dict[_K, Finding], key: _K, finding: Finding) -> None:
    if key not in kept or loudness(finding) > loudness(kept[key]):
        kept[key] = finding


def _worst(by_gpu: dict[str, Finding], targets: tuple[str, ...]) -> Finding:
    loudest = max(map(loudness, by_gpu.values()))
    gpus = tuple(gpu for gpu in targets if gpu in by_gpu and loudness(by_gpu[gpu]) == loudest)
    finding = by_gpu[gpus[0]]
    words = {word.strip("(),:;") for word in finding.message.split()}
    unnamed = [gpu for gpu in gpus if gpu not in words]
    if len(targets) == 1 or not unnamed:
        return replace(finding, gpus=gpus)
    lead = "on" if len(unnamed) == len(gpus) else "also on"
    return replace(finding, gpus=gpus, message=f"{finding.message} ({lead} {', '.join(unnamed)})")


def merge_launches(outcomes: Iterable[Outcome]) -> tuple[LaunchStatus, ...]:
    """A launch in a header counts once, as well as any including file understood it."""
    best: dict[tuple[_Place, str], LaunchStatus] = {}
    for outcome in outcomes:
        for launch in outcome.launches:
            key = place(launch.location), launch.kernel
            best[key] = max(best.get(key, launch), launch, key=lambda s: (s.understood, s.decided))
    return tuple(best[key] for key in sorted(best))


def merge_reports(outcomes: Iterable[Outcome]) -> tuple[KernelReport, ...]:
    """One entry per instantiation, with the launches of every file that includes it."""
    kernels: dict[tuple[_Place, str], KernelReport] = {}
    launches: dict[tuple[_Place, str], list[LaunchReport]] = {}
    for outcome in outcomes:
        for kernel in outcome.reports:
            key = place(kernel.location), kernel.signature
            kernels[key] = max(kernels.get(key, kernel), kernel, key=_knowledge)
            known = launches.setdefault(key, [])
            known.extend(launch for launch in kernel.launches if launch not in known)
    return tuple(
        kernels[key]._replace(launches=tuple(sorted(launches[key], key=lambda it: it.location)))
        for key in sorted(kernels)
    )


def _knowledge(kernel: KernelReport) -> tuple[int, bool]:
    return len(kernel.measured), kernel.stack_high_bytes is not None
