"""What an outcome depends on, with the comments and blank lines between statements set apart."""

from __future__ import annotations

import os
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from cudalint.digests import digest
from cudalint.engine.workers.messages import Outcome, Task
from cudalint.records import NamedTuple
from cudalint.sources.condensing import condense
from cudalint.sources.decoding import as_utf_8
from cudalint.sources.file_kinds import is_header
from cudalint.sources.source import Source, SourceError


class _Content(NamedTuple):
    """`lines` has the numbers of the lines that went into the digest, unless all did."""

    digest: str | None
    lines: Sequence[int] = ()


class Disk:
    """The files as one run sees them: each is looked at once."""

    def __init__(self) -> None:
        self.exists = cache(os.path.isfile)
        self.content = cache(_content)
        self.code = cache(lambda text: _code(text.encode(errors="replace")))


class Inputs:
    """Those of one task. `key` is the task with a digest in place of each text."""

    def __init__(self, task: Task, disk: Disk) -> None:
        self._disk = disk
        self._own = task.job.source.path
        self._given: dict[str, _Content] = {}
        callers = task.job.callers
        if callers:
            callers = callers._replace(sources=tuple(map(self._digested, callers.sources)))
        job = replace(task.job, source=self._digested(task.job.source), callers=callers)
        self.key = task._replace(job=job)

    def headers(self, outcome: Outcome) -> list[str]:
        return sorted(set(outcome.files_read) - {self._own})

    def state(self, outcome: Outcome) -> str:
        """Digest the headers read, and every place where a new file would be read instead."""
        contents = [self._on_disk(path).digest for path in self.headers(outcome)]
        present = list(filter(self._disk.exists, outcome.files_missing))
        return digest(ascii((contents, present)).encode())

    def layout(self, outcome: Outcome) -> str:
        """Digest the lines on which the code stands."""
        return digest(ascii(list(map(self._lines, outcome.files_read))).encode())

    def rank(self, path: str, line: int) -> int:
        """Count only the lines that `condense` keeps."""
        lines = self._lines(path)
        return bisect_left(lines, line) + 1 if lines else line

    def line(self, path: str, rank: int) -> int:
        lines = self._lines(path)
        return lines[rank - 1] if lines else rank

    def _lines(self, path: str) -> Sequence[int]:
        return (self._given.get(path) or self._on_disk(path)).lines

    def _on_disk(self, path: str) -> _Content:
        """Thousands of other sources may have been searched for a kernel's definition."""
        return self._disk.content(path, is_header(path) or path in self._given)

    def _digested(self, source: Source) -> Source:
        texts = [*source.unsaved, (source.path, source.text)]
        self._given.update((path, self._disk.code(text)) for path, text in texts)
        *unsaved, (_, own) = ((path, str(self._given[path].digest)) for path, _ in texts)
        return replace(source, text=own, unsaved=tuple(unsaved))


def without_texts(task: Task) -> Task:
    """Return what stays of a task while its files are edited."""

    def bare(source: Source) -> Source:
        return replace(source, text="", unsaved=(), origins=None)

    callers = task.job.callers
    callers = callers and callers._replace(sources=tuple(map(bare, callers.sources)))
    return task._replace(job=replace(task.job, source=bare(task.job.source), callers=callers))


def _code(text: bytes) -> _Content:
    code, lines = condense(text)
    return _Content(digest(code), lines)


def _content(path: str, is_condensed: bool) -> _Content:
    """A folder counts as read when it was searched for a kernel's definition."""
    try:
        if os.path.isdir(path):
            names = sorted(it for it in os.listdir(path) if it[0] != ".")
            return _Content(digest(ascii(names).encode()))
        if os.path.isfile(path):  # reading a FIFO or a device might never end
            with open(path, "rb") as file:
                data = file.read()
            return _code(as_utf_8(data)) if is_condensed else _Content(digest(data))
    except (OSError, SourceError):
        pass
    return _Content(None)
