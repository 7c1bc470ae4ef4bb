"""The facts behind a finding: its launch, its witness and the fault that a question found.

A finding is only words once it has left its worker. So the rule is run again, in this process,
with a context that notes what each finding was made from.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from cudalint.analysis.program.called import CalledFile
from cudalint.analysis.program.file import FileAnalysis
from cudalint.analysis.program.groups import groups_of, whole_of
from cudalint.analysis.program.launch import Launch
from cudalint.analysis.program.part import Part
from cudalint.analysis.program.view import Options, View
from cudalint.analysis.verdicts import Outcome, Verdict
from cudalint.diagnostics.context import Context
from cudalint.engine.registry import load_rule
from cudalint.engine.workers.file_check import parsed_for
from cudalint.engine.workers.messages import Job
from cudalint.findings import Finding
from cudalint.gpu.catalogue import Gpu
from cudalint.ir.spans import Span
from cudalint.repro.refusal import Refusal
from cudalint.symbolic.evaluate.events import Event


class Fault(NamedTuple):
    """`subject` is the launch or the host's call at fault, if the finding has either."""

    context: Context
    finding: Finding
    subject: Launch | Event | None = None
    verdict: Verdict | None = None

    def view(self, launch: Launch) -> View:
        """A launch that is only supposed has a view of its own, which no target would make."""
        context = self.context
        if launch in context.file.launches:
            return context.view(launch)
        known = (it for it in context.known_views.values() if it.launch is launch)
        return next(known, None) or context.view(launch)

    def answer(self, view: View) -> object:
        """Return the gap, overrun, conflict or the like that the finding's witness belongs to."""
        for fact in view.facts.values() if self.verdict else ():
            for item in fact if isinstance(fact, list) else [fact]:
                verdict = getattr(item, "verdict", None)
                if verdict and self.verdict and verdict.scenario is self.verdict.scenario:
                    return item
        return None


@dataclass(frozen=True)
class _NotingContext(Context):
    noted: list[Fault] = field(default_factory=list)

    def fault(
        self, launch: Launch, span: Span, level: Verdict | Outcome, *rest: Any, **named: Any
    ) -> Finding:
        finding = super().fault(launch, span, level, *rest, **named)
        self.noted.append(Fault(self, finding, launch, _verdict(level)))
        return finding

    def host_fault(
        self, event: Event, level: Verdict | Outcome, *rest: Any, **named: Any
    ) -> Finding:
        finding = super().host_fault(event, level, *rest, **named)
        self.noted.append(Fault(self, finding, event, _verdict(level)))
        return finding


def _verdict(level: Verdict | Outcome) -> Verdict | None:
    return level if isinstance(level, Verdict) else None


class Faults:
    """Those of one job on one GPU."""

    def __init__(self, job: Job, file: FileAnalysis, gpu: Gpu) -> None:
        options = Options(job.strict, job.warn_limits, job.input_ranges)
        meant = tuple(it for it in job.gpus if not it.is_floor)
        parts = [
            Part(file, whole_of(file)),
            *(Part(file, it).run_kernels() for it in groups_of(file)),
        ]
        self._contexts = [_NotingContext(it, gpu, meant, options, job.ptxas, {}) for it in parts]
        self._job = job
        self._by_rule: dict[str, list[Fault]] = {}

    def behind(self, finding: Finding) -> Fault:
        if finding.rule not in self._by_rule:
            self._by_rule[finding.rule] = self._run(finding.rule)
        alike = [
            fault
            for fault in self._by_rule[finding.rule]
            if (fault.finding.location, fault.finding.route) == (finding.location, finding.route)
        ]
        if not alike:
            raise Refusal("its witness was not found a second time")
        return next((it for it in alike if it.finding.message == finding.message), alike[0])

    def _run(self, name: str) -> list[Fault]:
        rule = load_rule(name)
        thresholds = {**rule.thresholds, **self._job.thresholds.get(name, {})}
        faults = []
        for plain in self._contexts[:1] if rule.is_of_whole_file else self._contexts[1:]:
            context = replace(plain, rule=name, thresholds=thresholds, noted=[])
            findings = list(rule.check(context)) if rule.check else []
            faults += [*context.noted, *(Fault(context, it) for it in findings if not it.route)]
        return faults


@contextmanager
def faults_of(job: Job, gpu_name: str) -> Iterator[Faults]:
    gpu = next(it for it in job.gpus if it.name == gpu_name)
    with parsed_for(job, gpu.compiled_for) as program:
        if program.linked:
            called = CalledFile(program, job.source.path, program.linked, job.budget)
            yield Faults(job, called, gpu)
        else:
            yield Faults(job, FileAnalysis(program, job.source.path, job.budget), gpu)
