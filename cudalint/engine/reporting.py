"""A whole report: the figures and findings of a survey, narrowed to what was asked."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from copy import copy
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

from cudalint.engine import registry
from cudalint.engine.errors import UsageError, unknown
from cudalint.engine.results.changes import changes_between
from cudalint.engine.results.merging import merge_reports
from cudalint.engine.results.ownership import Owners
from cudalint.engine.results.records import ReportResult
from cudalint.engine.run import Checker
from cudalint.engine.settings.keys import LARGEST_INPUT, Settings
from cudalint.engine.survey import Survey, Surveyor
from cudalint.engine.texts import Texts
from cudalint.reports import KernelReport

if TYPE_CHECKING:
    from cudalint.engine.results.revision import Revision

_MAX_NAMES_SHOWN = 12


class Reporter:
    def __init__(
        self,
        since: str | None,
        kernels: Sequence[str],
        inputs: Mapping[str, int],
        options: Mapping[str, Any],
    ) -> None:
        for name, value in inputs.items():
            if type(value) is not int or not 0 <= value <= LARGEST_INPUT:
                raise UsageError(f"--input: {name}: expected a size from 0 up, not {value!r}")
        if since is not None and (options.get("nvcc") or options.get("ptxas_log")):
            raise UsageError("--since compares estimates, and takes neither --nvcc nor --ptxas-log")
        self._since = since
        self._kernels = kernels
        self._inputs = inputs

    def amend(self, settings: Settings) -> Settings:
        """A build's log is of one revision, so a comparison can't use it."""
        stated = {name: (value, value) for name, value in self._inputs.items()}
        return settings._replace(
            select=settings.select + registry.ON_REQUEST,
            input_ranges={**settings.input_ranges, **stated},
            ptxas_log=settings.ptxas_log if self._since is None else (),
        )

    def report(self, surveyor: Surveyor, unsaved: Mapping[str, str]) -> ReportResult:
        checker = Checker(surveyor, self._since)
        survey = surveyor.survey(Texts(unsaved))
        checked = checker.judge(survey)
        kernels = _kernels_of(survey, surveyor)
        result = ReportResult(
            kernels, survey.coverage, checked.findings, checked.limits, survey.texts
        )
        earlier: tuple[KernelReport, ...] = ()
        if checker.revision:
            old_survey = _survey_at(checker.revision, survey, surveyor)
            # A file that fails at one revision has lost or gained no kernels by that.
            failed = {it.path for it in (*survey.coverage.failed, *old_survey.coverage.failed)}
            earlier = _kernels_of(old_survey, surveyor)
            before, after = (
                [it for it in side if it.location.path not in failed and self._is_wanted(it)]
                for side in (earlier, kernels)
            )
            changes = tuple(changes_between(before, after))
            changed = tuple(it.after for it in changes if it.after)
            result = result._replace(kernels=changed, since=self._since, changes=changes)
        if not survey.coverage.failed:
            self._check_names((*kernels, *earlier))
        return self._narrowed(result, kernels) if self._kernels else result

    def _is_wanted(self, kernel: KernelReport) -> bool:
        return not self._kernels or any(_is_named(kernel, name) for name in self._kernels)

    def _check_names(self, kernels: Sequence[KernelReport]) -> None:
        for name in self._kernels:
            if not any(_is_named(kernel, name) for kernel in kernels):
                known = [it for kernel in kernels for it in (kernel.name, kernel.signature)]
                raise UsageError(f"--kernel: {unknown('kernel', name, known)}")
        launches = [it for kernel in filter(self._is_wanted, kernels) for it in kernel.launches]
        inputs = list(dict.fromkeys(name for launch in launches for name in launch.inputs))
        for name in self._inputs:
            if name not in inputs:
                listed = ", ".join(inputs[:_MAX_NAMES_SHOWN]) or "none"
                more = ", ..." if inputs[_MAX_NAMES_SHOWN:] else ""
                complaint = unknown("input", name, inputs)
                raise UsageError(f"--input: {complaint} (the launches have {listed}{more})")

    def _narrowed(self, result: ReportResult, kernels: Sequence[KernelReport]) -> ReportResult:
        owners = Owners(kernels)
        wanted = {it.location for it in kernels if self._is_wanted(it)}
        names = {it.name for it in kernels if self._is_wanted(it)}
        coverage = result.coverage._replace(
            kernels=len(wanted),
            launches=tuple(it for it in result.coverage.launches if _last(it.kernel) in names),
            unchecked=tuple(it for it in result.coverage.unchecked if _last(it.kernel) in names),
        )
        return result._replace(
            kernels=tuple(filter(self._is_wanted, result.kernels)),
            coverage=coverage,
            findings=owners.belonging_to(result.findings, wanted),
            limits=owners.belonging_to(result.limits, wanted),
        )


def _survey_at(revision: Revision, survey: Survey, surveyor: Surveyor) -> Survey:
    """No search of the disk finds a deleted file, so each is named, with its text as if unsaved."""
    folders = [os.path.abspath(path) for path in surveyor.paths if os.path.isdir(path)]
    deleted = revision.deleted_texts(folders, survey) if folders else {}
    widened = copy(surveyor)
    widened.paths = [*surveyor.paths, *deleted]
    return widened.survey(Texts(deleted | revision.changed_texts(survey)))


def _kernels_of(survey: Survey, surveyor: Surveyor) -> tuple[KernelReport, ...]:
    kernels = merge_reports(outcome for _, outcome in survey.analysed)
    return tuple(it for it in kernels if not surveyor.settings.excludes(it.location.path))


def _is_named(kernel: KernelReport, pattern: str) -> bool:
    """Ex) `scale`, `ops::scale`, `scale<float,256>` and `scale*`"""
    name, bracket, arguments = pattern.replace(" ", "").partition("<")
    pattern = _last(name) + bracket + arguments
    spellings = (kernel.name, kernel.signature.replace(" ", ""))
    return any(it == pattern or fnmatchcase(it, pattern) for it in spellings)


def _last(name: str | None) -> str:
    return (name or "").rpartition("::")[2]
