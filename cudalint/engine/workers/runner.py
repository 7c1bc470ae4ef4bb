"""Answering tasks: from the cache where possible, and otherwise from the workers."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from cudalint.engine.workers.messages import Answer, KeptParts, Outcome, Task

if TYPE_CHECKING:
    from cudalint.engine.cache.recent import Recent
    from cudalint.engine.cache.store import Cache
    from cudalint.engine.workers.pool import Pool

Progress = Callable[[int, int], None]


class Workers:
    """Worker processes. Keep one open across calls to pay for starting them only once."""

    def __init__(self) -> None:
        self.recent: Recent | None = None  # where results go, if not to the cache folder
        self._pool: Pool | None = None

    def __enter__(self) -> Workers:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._pool:
            self._pool.close()

    def pool(self) -> Pool:
        if self._pool is None:
            from cudalint.engine.workers.pool import Pool

            self._pool = Pool()
        return self._pool


class Runner:
    """Answers the tasks of one run, and tells `progress` how many of the new ones are done."""

    def __init__(
        self, workers: Workers, *, jobs: int | None, cache: bool, progress: Progress | None
    ) -> None:
        self._workers = workers
        self.jobs = jobs or _usable_cores()
        self._progress = progress
        self._total = 0
        self._earlier: dict[str, list[tuple[Task, Answer]]] = {}
        self.cache = _open_cache(workers.recent) if cache else None

    def answer(self, tasks: Sequence[Task]) -> list[Answer]:
        answers: dict[int, Answer] = {}
        for position, task in enumerate(tasks):
            if (answer := self._recall(task)) is not None:
                answers[position] = answer
        missing = [position for position in range(len(tasks)) if position not in answers]
        self._total += len(missing)
        if missing:
            sent = [self._with_parts(tasks[position]) for position in missing]
            for index, answer in self._workers.pool().run(sent, self.jobs):
                answers[missing[index]] = self._stored(tasks[missing[index]], answer)
                if self._progress:
                    self._progress(self._total - len(tasks) + len(answers), self._total)
        for position, task in enumerate(tasks):
            self._earlier.setdefault(task.job.source.path, []).append((task, answers[position]))
        return [answers[position] for position in range(len(tasks))]

    def _with_parts(self, task: Task) -> Task:
        parts = KeptParts(self.cache.load_parts(task), {}) if self.cache else None
        return task._replace(parts=parts)

    def _stored(self, task: Task, answer: Answer) -> Answer:
        if self.cache and isinstance(answer, Outcome) and answer.parts:
            self.cache.store_parts(task, answer.parts)
            answer = replace(answer, parts=None)
            self.cache.store(task, answer)
        return answer

    def _recall(self, task: Task) -> Answer | None:
        """Fixing and --since go over the files again, and most tasks are then the same."""
        for earlier, answer in self._earlier.get(task.job.source.path, ()):
            if earlier == task:
                return answer
        return self.cache.load(task) if self.cache else None


def _open_cache(recent: Recent | None) -> Cache:
    from cudalint.engine.cache.store import Cache

    return Cache(recent)


def _usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
