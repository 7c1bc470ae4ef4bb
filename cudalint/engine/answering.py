"""The tasks that one file takes: by itself, with its callers, and for a report's figures."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from cudalint.engine.results.records import Notice
from cudalint.engine.texts import Texts
from cudalint.engine.workers.messages import Answer, Outcome, Task
from cudalint.engine.workers.runner import Runner
from cudalint.findings import DEFAULT_LIMITS

if TYPE_CHECKING:
    from cudalint.engine.callers.project_calls import ProjectCalls


class Answerer:
    """Serves one pass. `notices` tell of what it had to leave out."""

    def __init__(
        self, runner: Runner, texts: Texts, calls: Callable[[], ProjectCalls], wants_report: bool
    ) -> None:
        self._runner = runner
        self._texts = texts
        self._calls = calls
        self._wants_report = wants_report
        self.notices: list[Notice] = []

    def answer(self, tasks: list[Task]) -> list[tuple[Task, Answer]]:
        if not self._wants_report:
            return self._lint(tasks)
        from cudalint.engine.figures import with_figures

        return with_figures(tasks, self._lint, self._answer_alone)

    def answer_as_called(self, tasks: list[Task]) -> list[tuple[Task, Answer]]:
        """No figure of a file depends on its callers, so their report needs none."""
        from cudalint.engine.figures import without_figures

        return self._lint([*map(without_figures, tasks)])

    def _lint(self, tasks: list[Task]) -> list[tuple[Task, Answer]]:
        """Analyse each file by itself, and then as the project's other files call it."""
        answered = self._answer_alone(tasks)
        launching = {
            number: (task, answer)
            for number, (task, answer) in enumerate(answered)
            if isinstance(answer, Outcome) and answer.launchers
            if task.job.source.origins is None
        }
        if launching:
            from cudalint.engine.callers.attempts import answers_with_callers

            answers = answers_with_callers(launching, self._calls(), self._answer_alone)
            for number, answer in answers.items():
                task, _ = launching[number]
                if isinstance(answer, Outcome):
                    answered[number] = task, answer
                else:
                    message = f"its callers in other files could not be followed: {answer}"
                    self.notices.append(Notice(task.job.source.path, message))
        return [(task, self._with_raised_limits(task, answer)) for task, answer in answered]

    def _with_raised_limits(self, task: Task, answer: Answer) -> Answer:
        """Drop what was judged against a default limit, if another file raises that."""
        if not isinstance(answer, Outcome):
            return answer
        kept, path = [], task.job.source.path
        for finding in answer.findings:
            if finding.cause in DEFAULT_LIMITS:
                from cudalint.engine.callers.process_limits import why_not_judged

                if message := why_not_judged(finding, answer, path, self._calls()):
                    self.notices.append(Notice(path, message))
                    continue
            kept.append(finding)
        return replace(answer, findings=tuple(kept))

    def _answer_alone(self, tasks: list[Task]) -> list[tuple[Task, Answer]]:
        answers = self._runner.answer(tasks)
        if self._texts.unsaved:
            # The parser may have reached further than the includes do, as for a kernel's body.
            tasks = [self._with_unsaved(*pair) for pair in zip(tasks, answers, strict=True)]
            answers = self._runner.answer(tasks)
        return list(zip(tasks, answers, strict=True))

    def _with_unsaved(self, task: Task, answer: Answer) -> Task:
        source = task.job.source
        read = answer.files_read if isinstance(answer, Outcome) else ()
        parsed = (source, *(task.job.callers.sources if task.job.callers else ()))
        given = {path for it in parsed for path in (it.path, *dict(it.unsaved))}
        missed = (self._texts.unsaved.keys() & read) - given
        unsaved = source.unsaved + tuple((path, self._texts.text(path)) for path in sorted(missed))
        return task._replace(job=replace(task.job, source=replace(source, unsaved=unsaved)))
