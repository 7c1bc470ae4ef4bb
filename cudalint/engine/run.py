"""A whole check: lint, then take away what a baseline or an earlier revision already has."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from cudalint.engine.results.filtering import lint, merged, reported, without
from cudalint.engine.results.occurrences import Occurrence
from cudalint.engine.results.records import CheckResult
from cudalint.engine.results.repeats import merge_repeats
from cudalint.engine.survey import Survey, Surveyor
from cudalint.engine.texts import Texts

if TYPE_CHECKING:
    from cudalint.engine.results.revision import Revision


class Checker:
    def __init__(self, surveyor: Surveyor, since: str | None) -> None:
        self._surveyor = surveyor
        self.revision: Revision | None = None
        if since is not None:
            from cudalint.engine.results import revision

            self.revision = revision.Revision(since, surveyor.folder)

    def check(
        self, unsaved: Mapping[str, str], interim: Callable[[CheckResult], None] | None = None
    ) -> CheckResult:
        if path := self._surveyor.settings.baseline:
            from cudalint.engine.results import baseline

            baseline.read(path)  # to complain before a long run, not after it
        early = (lambda survey: interim(self.judge(survey))) if interim else None
        return self.judge(self._surveyor.survey(Texts(unsaved), early))

    def judge(self, survey: Survey) -> CheckResult:
        everything, suppressed = lint(survey)
        known = _in_baselines(everything, survey)
        if self.revision and without(everything, known):
            known += self._in_revision(everything, survey, self.revision)
        return _result(survey, everything, known, suppressed)

    def write_baseline(self, path: str, unsaved: Mapping[str, str]) -> CheckResult:
        from cudalint.engine.results import baseline

        survey = self._surveyor.survey(Texts(unsaved))
        everything, suppressed = lint(survey)
        known = reported(everything, survey)
        baseline.write(path, known, survey.texts, survey.wholly_seen)
        return _result(survey, everything, known, suppressed)

    def _in_revision(
        self, occurrences: list[Occurrence], survey: Survey, revision: Revision
    ) -> list[Occurrence]:
        """Lint the old text too: a changed constant can break a launch on a line far away."""
        from cudalint.engine.results import acceptance, entries

        old_survey = self._surveyor.survey(Texts(revision.changed_texts(survey)))
        old, _ = lint(old_survey)
        describer, old_describer = (
            entries.Describer(it.texts, self._surveyor.folder) for it in (survey, old_survey)
        )

        def among(now: list[Occurrence], before: list[Occurrence]) -> list[Occurrence]:
            recorded = [item.entry for item in old_describer.describe(before)]
            return acceptance.accepted(now, recorded, describer)

        # Ex) a limit that has become an error is new.
        loud = reported(occurrences, survey)
        return among(loud, reported(old, old_survey)) + among(without(occurrences, loud), old)


def _in_baselines(occurrences: list[Occurrence], survey: Survey) -> list[Occurrence]:
    known = []
    for path in sorted({it.baseline for it in survey.settings.values() if it.baseline}):
        from cudalint.engine.results import acceptance, baseline, entries

        own = [it for it in occurrences if survey.settings[it.first.location.path].baseline == path]
        describer = entries.Describer(survey.texts, os.path.dirname(path))
        known += acceptance.accepted(own, baseline.read(path), describer, tries_kin=True)
    return known


def _result(
    survey: Survey, everything: list[Occurrence], known: list[Occurrence], suppressed: int
) -> CheckResult:
    new = merged(without(everything, known), survey)
    parse_errors: Counter[str] = Counter()
    for job, outcome in survey.analysed:
        parse_errors[job.source.path] += outcome.parse_errors
    return CheckResult(
        findings=merge_repeats(new.findings),
        hidden=merge_repeats(new.hidden),
        suppressed=suppressed,
        accepted=len(merged(known, survey).findings),
        coverage=survey.coverage,
        texts=survey.texts,
        limits=new.limits,
        parse_errors=tuple(parse_errors.items()),
    )
