"""Which findings of a file that was not named involve the files that were.

    sizes.h   #define BLOCK 2048
    a.cu      fill<<<1, BLOCK>>>(data);  fill<<<1, 4096>>>(data);

Neither finding has a location in sizes.h. So a.cu is analysed once more, with sizes.h empty. The
second finding comes back just as it was, and so has nothing to do with the header. The first does
not. That holds for constants, macros, types and helpers alike, through any number of headers.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from cudalint.engine.results.relocation import in_original_text, points_to, restricted_to
from cudalint.engine.texts import Texts
from cudalint.engine.workers.messages import Answer, Job, Outcome, Task
from cudalint.findings import Finding
from cudalint.records import NamedTuple
from cudalint.sources.file_kinds import is_header

_Answering = Callable[[list[Task]], Sequence[tuple[Task, Answer]]]


class Borrowed(NamedTuple):
    """`named` holds the named files that were read: as headers, or only for a kernel's body."""

    task: Task
    outcome: Outcome
    named: set[str]
    includes_named: bool


class Involvement:
    """What was involved in one pass stays so in the next, or --since would take it for new."""

    def __init__(self) -> None:
        self._involved: set[tuple[str, str, str]] = set()

    def keep(
        self, borrowed: list[Borrowed], answer: _Answering, texts: Texts
    ) -> list[tuple[Job, Outcome]]:
        def identity(finding: Finding) -> tuple[str, str, str]:
            path, line = finding.location[:2]
            return finding.rule, path, texts.line(path, line).strip()

        doubtful = [
            number
            for number, (_, outcome, named, _) in enumerate(borrowed)
            if not all(points_to(finding, named) for finding in outcome.findings)
            if not _are_only_callers(named, outcome)
        ]
        answers = answer([_without_named(borrowed[number]) for number in doubtful])
        independent = {
            number: [*map(_as_shown, in_original_text(other, task.job.source).findings)]
            for number, (task, other) in zip(doubtful, answers, strict=True)
            if isinstance(other, Outcome)
        }
        kept, earlier = [], set(self._involved)
        for number, (task, raw, named, includes_named) in enumerate(borrowed):
            outcome = in_original_text(raw, task.job.source)
            if _are_only_callers(named, raw):
                others = (
                    it for it in outcome.findings if named.isdisjoint(at.path for at in it.route)
                )
                independent[number] = [*map(_as_shown, others)]
            # A fault is kept for all targets or for none.
            faults = {
                (finding.rule, finding.location)
                for finding in outcome.findings
                if points_to(finding, named)
                or _as_shown(finding) not in independent.get(number, ())
                or identity(finding) in earlier
            }
            findings = [it for it in outcome.findings if (it.rule, it.location) in faults]
            self._involved.update(map(identity, findings))
            # Any launch may depend on a header, and one that was not checked cannot show it.
            kernels = None if includes_named else _words_in(named, texts)
            kept.append((task.job, restricted_to(outcome, named, findings, kernels)))
        return kept


def _are_only_callers(named: set[str], outcome: Outcome) -> bool:
    """Then a finding's route shows whether it involves them."""
    return named.isdisjoint(outcome.files_read) and not any(map(is_header, named))


def _as_shown(finding: Finding) -> Finding:
    """Ex) a header that sets only the grid has no part in a block that is too large."""
    return replace(finding, figures="")


def _without_named(borrowed: Borrowed) -> Task:
    job = borrowed.task.job
    unsaved = dict(job.source.unsaved) | dict.fromkeys(sorted(borrowed.named), "")
    source = replace(job.source, unsaved=tuple(unsaved.items()))
    return borrowed.task._replace(job=replace(job, source=source, wants_report=False))


def _words_in(paths: set[str], texts: Texts) -> set[str]:
    return {it for path in paths for line in texts.lines(path) for it in re.findall(r"\w+", line)}
