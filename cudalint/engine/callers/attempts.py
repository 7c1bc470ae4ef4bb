"""Analysing files again with their callers, but not where a like attempt has been in vain.

    attend_64.cu    template void attend<64>(Plan &);
    attend_128.cu   template void attend<128>(Plan &);

Both files have the same warning, in the header that defines `attend`. If the callers leave it
standing for the first file, it is reported whatever they say of the second.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from cudalint.engine.callers.project_calls import ProjectCalls
from cudalint.engine.callers.results import with_callers
from cudalint.engine.callers.search import excusable, tasks_with_callers
from cudalint.engine.results.occurrences import Cause, cause_of
from cudalint.engine.workers.messages import Answer, Outcome, Task

_Answering = Callable[[list[Task]], Sequence[tuple[Task, Answer]]]


def answers_with_callers(
    alone: Mapping[int, tuple[Task, Outcome]], calls: ProjectCalls, answer: _Answering
) -> dict[int, Answer]:
    """Return the joined outcome of each file whose callers were followed, or why that failed."""
    further = tasks_with_callers(alone, calls)
    answers: dict[int, Answer] = {}

    def attempt(numbers: list[int]) -> None:
        tasks = [further[it] for it in numbers]
        for number, (_, called) in zip(numbers, answer(tasks), strict=True):
            own = alone[number][1]
            answers[number] = called if isinstance(called, str) else with_callers(own, called)

    doubts = {number: _doubts_in_headers(*alone[number]) or number for number in further}
    firsts = {doubt: number for number, doubt in reversed(doubts.items())}
    attempt(sorted(firsts.values()))
    in_vain = {it for it, first in firsts.items() if _leaves_standing(answers[first], it)}
    attempt([it for it in further if it not in answers and doubts[it] not in in_vain])
    return answers


def _doubts_in_headers(task: Task, outcome: Outcome) -> frozenset[Cause]:
    """Return the warnings that callers may take away, unless the file has a launcher of its own."""
    if any(it.body.path == task.job.source.path for it in outcome.launchers):
        return frozenset()
    found = (excusable(task.job, outcome, it) for it in outcome.launchers)
    return frozenset(cause_of(it) for findings in found for it in findings)


def _leaves_standing(answer: Answer, doubts: frozenset[Cause] | int) -> bool:
    if not isinstance(answer, Outcome) or isinstance(doubts, int):
        return False
    return doubts <= {cause_of(it) for it in answer.findings}
