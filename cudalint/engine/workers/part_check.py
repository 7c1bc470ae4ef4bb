"""Putting the rules to one parse of a file, a part at a time."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from functools import partial

from cudalint.analysis.program.file import FileAnalysis
from cudalint.analysis.program.groups import Group, groups_of, whole_of
from cudalint.analysis.program.launch import Launch
from cudalint.analysis.program.part import Part
from cudalint.analysis.program.view import Options, View
from cudalint.diagnostics import tally
from cudalint.diagnostics.context import Context, locate
from cudalint.diagnostics.precedence import most_specific
from cudalint.engine import registry
from cudalint.engine.workers.messages import Job, KeptParts, Outcome
from cudalint.findings import Finding
from cudalint.gpu.catalogue import Gpu
from cudalint.ir.spans import Span
from cudalint.symbolic.terms.term import passing_terms


class FileCheck:
    """What a part yields does not depend on which others were checked before it."""

    def __init__(self, job: Job, file: FileAnalysis, gpus: tuple[Gpu, ...]) -> None:
        self._job = job
        self._file = file
        self._gpus = gpus
        self._rules = [registry.load_rule(name) for name in job.rules]
        self._from_kernels: list[Launch] = []

    def outcome(self, kept: KeptParts | None) -> Outcome:
        file, program = self._file, self._file.program
        parts = self._of_parts(kept)
        with passing_terms():
            contexts = self._contexts(Part(file, whole_of(file)))
            findings = self._findings(contexts, of_whole_file=True)
        findings += (finding for part in parts for finding in part.findings)
        launches, unchecked, launched = tally.of_the_rest(file, self._from_kernels)
        return Outcome(
            findings=tuple(most_specific(findings)),
            kernels=tuple(map(locate, dict.fromkeys(kernel.span for kernel in program.kernels))),
            launches=(*(it for part in parts for it in part.launches), *launches),
            launched=launched,
            unchecked=(*(it for part in parts for it in part.unchecked), *unchecked),
            reports=tuple(it for part in parts for it in part.reports),
            files_read=tuple(program.files_read),
            parse_errors=program.parse_errors,
            files_missing=tuple(program.files_missing),
            disabling_macro=program.disabling_macro,
            named=tuple(it for part in parts for it in part.named),
        )

    def _of_parts(self, kept: KeptParts | None) -> list[Outcome]:
        # Other packages' rules are promised one call for each file.
        is_whole = self._job.wants_report or registry.third_party().keys() & self._job.rules
        groups = [whole_of(self._file)] if is_whole else groups_of(self._file)
        if kept is None or len(groups) == 1:
            return [self._of_part(group) for group in groups]
        from cudalint.engine.workers.reuse import Reuse

        reuse = Reuse(self._file.program, kept)
        return [
            reuse.outcome(it.kernel_names, self._asked(it), partial(self._of_part, it))
            for it in groups
        ]

    def _asked(self, group: Group) -> object:
        """Return what may differ between two checks of the same code for one task."""
        wanted = [self._is_wanted(it.event.site) for it in group.launches]
        share = group.share_of(whole_of(self._file))
        return (
            [it.name for it in self._gpus],
            self._job.rules,
            wanted,
            share,
            len(group.host_traces),
        )

    def _is_wanted(self, site: Span) -> bool:
        return self._job.sites is None or locate(site) in self._job.sites

    def _of_part(self, group: Group) -> Outcome:
        with passing_terms():
            part = Part(self._file, group, self._is_wanted).run_kernels()
            self._from_kernels += part.from_kernels
            contexts = self._contexts(part)
            findings = self._findings(contexts, of_whole_file=False)
            launches, unchecked = tally.of_launches(part)
            reports = []
            if self._job.wants_report:
                from cudalint.diagnostics.reports import kernel_reports

                reports = kernel_reports(contexts)
        return Outcome(
            tuple(findings),
            launches=launches,
            unchecked=unchecked,
            reports=tuple(reports),
            named=tuple(map(locate, part.ledger.named)),
        )

    def _contexts(self, part: Part) -> list[Context]:
        job = self._job
        options = Options(job.strict, job.warn_limits, job.input_ranges)
        views: dict[Hashable, View] = {}
        meant = tuple(gpu for gpu in job.gpus if not gpu.is_floor)
        return [Context(part, gpu, meant, options, job.ptxas, views) for gpu in self._gpus]

    def _findings(self, contexts: list[Context], of_whole_file: bool) -> list[Finding]:
        findings: list[Finding] = []
        for context in contexts:
            for rule in self._rules:
                if rule.check and rule.is_of_whole_file == of_whole_file:
                    thresholds = {**rule.thresholds, **self._job.thresholds.get(rule.name, {})}
                    findings += rule.check(replace(context, rule=rule.name, thresholds=thresholds))
        return findings
