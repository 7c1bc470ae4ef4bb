"""Checking one translation unit against all targets. This runs in a worker."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import TYPE_CHECKING

from cudalint.analysis.program.callgraph import samples
from cudalint.analysis.program.file import FileAnalysis
from cudalint.diagnostics.context import locate
from cudalint.diagnostics.launchers import launchers
from cudalint.engine.registry import load_rule
from cudalint.engine.workers.messages import Job, KeptParts, Outcome
from cudalint.engine.workers.part_check import FileCheck
from cudalint.findings import Finding, Location, Severity
from cudalint.frontend.parser import parsed_for_a_task
from cudalint.gpu.catalogue import Architecture, Gpu
from cudalint.ir.program import Function, Program

if TYPE_CHECKING:
    from cudalint.analysis.program.called import CalledFile


def analyse(job: Job, parts: KeptParts | None = None) -> Outcome:
    """Parse once, and again for other architectures only where `__CUDA_ARCH__` may matter."""
    newest = _newest(job)
    with parsed_for(job, newest) as program:
        outcome = _outcome(job, program, job.gpus, parts)
        has_bounds = any(kernel.attributes.max_threads for kernel in program.kernels)
    others = _seeing_other_code(job.gpus, newest, program)
    if not others:
        return outcome
    if any(len(quorum) == 1 for quorum in job.quorums):
        # Ex) a kernel whose whole body is for sm_90a has no finding when parsed for sm_100a.
        may_differ = has_bounds or program.mentions_arch_features
        if not may_differ and not _is_loud(job, outcome, job.gpus):
            return outcome
    elif not _is_loud(job, outcome, [gpu for gpu in job.gpus if gpu.compiled_for == newest]):
        # A finding must hold on all default targets, so the first parse has ruled each out. The
        # hint at those on other targets can't be trusted if the bounds may differ there.
        kept = [each for each in outcome.findings if not load_rule(each.rule).needs_own_parse]
        notes = [each for each in kept if not _needs_each_parse(job, each)]
        return replace(outcome, findings=tuple(notes if has_bounds else kept))
    else:
        loud = (it for it in outcome.findings if _needs_each_parse(job, it))
        sites = tuple(dict.fromkeys(site for it in loud for site in it.launches))
        job = replace(job, rules=_loud_rules(job, outcome), sites=sites)
    for gpus in others:
        names = {gpu.name for gpu in gpus}
        with parsed_for(job, gpus[0].compiled_for) as program:
            own = _outcome(replace(job, wants_report=False), program, gpus, parts)
        kept = [it for it in outcome.findings if names.isdisjoint(it.gpus) or not _covers(job, it)]
        outcome = replace(
            outcome,
            findings=(*kept, *(it for it in own.findings if _covers(job, it))),
            files_read=tuple(dict.fromkeys(outcome.files_read + own.files_read)),
            files_missing=tuple(dict.fromkeys(outcome.files_missing + own.files_missing)),
        )
    return outcome


def _newest(job: Job) -> Architecture:
    return max((gpu.compiled_for for gpu in job.gpus), key=lambda code: code[:2])


def parsed_for(job: Job, code: Architecture) -> AbstractContextManager[Program]:
    """Callers are host code, so one parse of them serves all architectures."""
    source = replace(job.source, defines=code.macros + job.source.defines)
    return parsed_for_a_task(source, code.cuda_arch, job.callers, _newest(job).cuda_arch)


def _seeing_other_code(
    gpus: tuple[Gpu, ...], parsed_code: Architecture, program: Program
) -> list[tuple[Gpu, ...]]:
    """Group the GPUs by how their tests of `__CUDA_ARCH__` come out, but for those just parsed."""

    def side(code: Architecture) -> Hashable:
        arch, thresholds = code.cuda_arch, program.arch_thresholds
        tests = arch if thresholds is None else tuple((arch < it, arch > it) for it in thresholds)
        return program.mentions_arch and tests, program.mentions_arch_features and code.macros

    groups: dict[Hashable, tuple[Gpu, ...]] = {}
    for gpu in sorted(gpus, key=lambda each: each.compiled_for.cuda_arch):
        key = side(gpu.compiled_for)
        groups[key] = (*groups.get(key, ()), gpu)
    return [group for key, group in groups.items() if key != side(parsed_code)]


def _loud_rules(job: Job, outcome: Outcome) -> tuple[str, ...]:
    """A rule that one default target has passed can't fail on them all."""
    loud = [it for it in outcome.findings if _needs_each_parse(job, it)]
    found = {it.rule for it in loud} | {alias.rule for it in loud for alias in it.aliases}
    return tuple(it for it in job.rules if it in found)


def _covers(job: Job, finding: Finding) -> bool:
    is_wanted = job.sites is None or all(it in job.sites for it in finding.launches)
    return is_wanted and finding.rule in job.rules


def _is_loud(job: Job, outcome: Outcome, gpus: Iterable[Gpu]) -> bool:
    names = {gpu.name for gpu in gpus}
    return any(_needs_each_parse(job, each) and names & {*each.gpus} for each in outcome.findings)


def _needs_each_parse(job: Job, finding: Finding) -> bool:
    is_shown = finding.severity > Severity.NOTE and (job.warn_limits or not finding.is_limit)
    return is_shown and load_rule(finding.rule).reads_kernels


def _outcome(job: Job, program: Program, gpus: tuple[Gpu, ...], parts: KeptParts | None) -> Outcome:
    if program.linked:
        from cudalint.analysis.program.called import CalledFile

        called = CalledFile(program, job.source.path, program.linked, job.budget)
        return _of_callers(called, FileCheck(job, called, gpus).outcome(parts))
    file = FileAnalysis(program, job.source.path, job.budget)
    return replace(FileCheck(job, file, gpus).outcome(parts), launchers=tuple(launchers(file)))


def _of_callers(file: CalledFile, outcome: Outcome) -> Outcome:
    """Keep the faults that begin in a caller and involve this file. The rest are found without."""
    roots, decided = _bodies(file.roots), _bodies(file.decided)
    own = _bodies([*file.program.functions, *(it.kernel for it in file.launches if it.kernel)])
    reached = {locate(launch.event.site)[:2] for launch in file.launches}
    findings = [
        finding
        for finding in outcome.findings
        if finding.route and any(it.holds(finding.route[-1]) for it in roots)
        for places in [(*finding.route, *(note.location for note in finding.related))]
        if any(it.holds(place) for it in own for place in places)
    ]
    return replace(
        outcome,
        findings=tuple(findings),
        unchecked=tuple(it for it in outcome.unchecked if not it.is_unreached),
        launches=tuple(it for it in outcome.launches if it.location[:2] in reached),
        decided=decided,
        decided_sites=tuple(map(locate, file.decided_sites)),
    )


def _bodies(functions: Iterable[Function]) -> tuple[Location, ...]:
    spans = (it.body_span for it in samples(functions) if it.body_span)
    return tuple(map(locate, dict.fromkeys(spans)))
