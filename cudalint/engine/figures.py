"""A report's task in two: the one that `check` has, which the cache may hold, and the figures."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from cudalint.engine import registry
from cudalint.engine.workers.messages import Answer, Outcome, Task

_Answering = Callable[[list[Task]], list[tuple[Task, Answer]]]


def with_figures(
    tasks: list[Task], lint: _Answering, answer_alone: _Answering
) -> list[tuple[Task, Answer]]:
    """Figures and notes on speed are in terms of a launcher's own inputs, whoever calls it."""
    linted = lint([_part(it, is_lint=True) for it in tasks])
    answers = [answer for _, answer in linted]
    wanted = [at for at, it in enumerate(answers) if isinstance(it, Outcome)]
    figured = answer_alone([_part(tasks[at], is_lint=False) for at in wanted])
    for at, (_, figures) in zip(wanted, figured, strict=True):
        answers[at] = _joined(answers[at], figures)
    return list(zip(tasks, answers, strict=True))


def without_figures(task: Task) -> Task:
    return _part(task, is_lint=True) if task.job.wants_report else task


def _part(task: Task, is_lint: bool) -> Task:
    job, families = task.job, registry.families()
    rules = tuple(it for it in job.rules if (families[it] not in registry.ON_REQUEST) == is_lint)
    job = replace(job, rules=rules, wants_report=job.wants_report and not is_lint)
    opted_in = tuple(it for it in task.opted_in if it not in registry.ON_REQUEST)
    return task._replace(job=job, opted_in=opted_in)


def _joined(linted: Answer, figures: Answer) -> Answer:
    if isinstance(linted, str) or isinstance(figures, str):
        return linted if isinstance(linted, str) else figures
    return replace(linted, findings=linted.findings + figures.findings, reports=figures.reports)
