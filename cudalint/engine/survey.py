"""Analysing a set of paths: source files first, then the headers that none of them read.

The files that include the named ones, launch their kernels, or have launchers that they call, are
analysed too. Of what those yield, only what involves a named file is kept.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from cudalint.engine.answering import Answerer
from cudalint.engine.errors import UsageError
from cudalint.engine.paths import common_folder, display_path
from cudalint.engine.planning import Planner
from cudalint.engine.project_view import ProjectView
from cudalint.engine.reach import Reach
from cudalint.engine.results.involvement import Borrowed, Involvement
from cudalint.engine.results.merging import merge_launches, place
from cudalint.engine.results.records import Coverage, Failure, Notice
from cudalint.engine.results.relocation import in_original_text
from cudalint.engine.results.unchecked import hip_file, merge_unchecked
from cudalint.engine.settings.configuration import Configuration
from cudalint.engine.settings.keys import Settings
from cudalint.engine.texts import Texts
from cudalint.engine.workers.messages import Job, Outcome, Task
from cudalint.engine.workers.runner import Runner
from cudalint.records import NamedTuple
from cudalint.reports import Unchecked
from cudalint.sources.discovery import discover
from cudalint.sources.file_kinds import is_header
from cudalint.sources.index import ProjectIndex, Store
from cudalint.sources.source import SourceError

if TYPE_CHECKING:
    from cudalint.engine.callers.project_calls import ProjectCalls
    from cudalint.engine.nvcc_figures import Compiler

MAX_OTHER_FILES = 500
MAX_OTHER_FILES_WHILE_EDITING = 16


class Survey(NamedTuple):
    """`settings` has an entry for each file that was read: a header takes its includer's.

    `wholly_seen` holds the files that were analysed along with, as far as is known, every file that
    includes them. Only there does the absence of a finding mean something.
    """

    analysed: tuple[tuple[Job, Outcome], ...]
    settings: dict[str, Settings]
    wholly_seen: frozenset[str]
    coverage: Coverage
    texts: Texts


class Surveyor:
    """Holds what stays the same when one run goes over its paths several times."""

    def __init__(
        self,
        paths: Sequence[str],
        configuration: Configuration,
        runner: Runner,
        nvcc: bool,
        wants_report: bool = False,
    ) -> None:
        self.wants_report = wants_report
        self.paths = paths
        self.configuration = configuration
        self.folder = common_folder(paths)
        self.settings = configuration.for_folder(self.folder)
        self.runner = runner
        self.planner = Planner(runner.cache)
        self.index = cache(self._open_index)
        self.involvement = Involvement()
        self.other_files: dict[str, set[str]] = {}  # with the named files that lead to each
        self.max_other_files: int | None = None
        self.compiler: Compiler | None = None
        if nvcc:
            from cudalint.engine import nvcc_figures

            self.compiler = nvcc_figures.Compiler(runner.jobs)

    def survey(self, texts: Texts, interim: Callable[[Survey], None] | None = None) -> Survey:
        """`interim` gets all but what comes of the files that the named ones only call."""
        if self.max_other_files is None:  # later passes have unsaved text from fixes or from git
            is_editing = any(os.path.abspath(path) in texts.unsaved for path in self.paths)
            self.max_other_files = MAX_OTHER_FILES_WHILE_EDITING if is_editing else MAX_OTHER_FILES
        return _Pass(self, texts).run(interim)

    def is_excluded(self, path: str, is_folder: bool = False) -> bool:
        return self.settings.excludes(path, is_folder) or (
            self.configuration.for_file(path).excludes(path, is_folder)
        )

    def _open_index(self, root: str) -> ProjectIndex:
        if self.runner.cache is None:
            return ProjectIndex(root, Store())
        from cudalint.engine.cache.index_store import IndexStore

        return ProjectIndex(root, IndexStore())


class _Pass:
    def __init__(self, surveyor: Surveyor, texts: Texts) -> None:
        self._surveyor = surveyor
        self._texts = texts
        self._named = set(map(os.path.abspath, surveyor.paths))
        self._analysed: list[tuple[Job, Outcome]] = []
        self._files: set[str] = set()
        self._failed: list[Failure] = []
        self._notices: list[Notice] = []
        self._not_cuda: list[Unchecked] = []
        self._project = ProjectView(
            surveyor.configuration,
            surveyor.settings,
            surveyor.planner,
            texts,
            surveyor.wants_report,
        )
        self._target = cache(os.path.realpath)
        self._calls = cache(self._open_calls)
        self._answerer = Answerer(surveyor.runner, texts, self._calls, surveyor.wants_report)
        self._default_gpus = surveyor.planner.targets(surveyor.settings).gpus

    def run(self, interim: Callable[[Survey], None] | None) -> Survey:
        files = self._discover()
        reach = Reach(self._project, self._surveyor.index, self._texts, self._calls)
        plain = [path for path in files if path in self._named and not reach.holds_cuda(path)]
        folders = sorted(filter(os.path.isdir, self._named))
        named = sorted({*files, *(it for folder in folders for it in reach.headers_in(folder))})
        users, called = reach.others(named, folders)
        others = self._within_budget(users, called)
        own = set(files).difference(plain).union(reach.instantiating(files, folders))
        headers = sorted(filter(is_header, own))
        self._files.update(headers)
        self._analyse(sorted(own.difference(headers)))
        only_called = [path for path in others if path in called and path not in users]
        self._borrow([it for it in others if not is_header(it) and it not in only_called], named)
        alone, others_alone = self._unread(headers), self._unread([*filter(is_header, others)])
        self._analyse(alone)
        self._borrow(others_alone, named)
        self._texts.consulted.update(files, others)
        if interim and only_called:
            interim(self._survey(plain, headers)._replace(wholly_seen=frozenset()))
        self._borrow(only_called, named, are_called=True)
        return self._survey(plain, headers)

    def _survey(self, plain: list[str], headers: list[str]) -> Survey:
        settings = self._settings_by_file()  # as in a walk, a plain header takes its includer's
        files = set(self._files)
        callers = {path for _, outcome in self._analysed for path in outcome.callers_read}
        for path in set(plain) - set(self._unread(plain)).difference(callers):
            files.add(path)
            settings.setdefault(path, self._surveyor.configuration.for_file(path))
        outcomes = [outcome for _, outcome in self._analysed]
        coverage = Coverage(
            files=tuple(sorted(files)),
            failed=tuple(sorted(set(self._failed))),
            notices=tuple(sorted({*self._notices, *self._answerer.notices})),
            kernels=len({place(kernel) for outcome in outcomes for kernel in outcome.kernels}),
            launches=merge_launches(outcomes),
            gpus=tuple({g.name: g for job, _ in self._analysed for g in job.gpus}.values())
            or self._default_gpus,
            unchecked=merge_unchecked(outcomes, self._not_cuda),
        )
        unsure = {path for path, _ in (*coverage.failed, *coverage.notices)}
        unsure.update(h for h in (*headers, *plain) if h in self._named or self._failed)
        self._texts.consulted.update(*(it.files_read for it in outcomes))
        self._texts.consulted.update(*(it.callers_read for it in outcomes))
        return Survey(
            tuple(self._analysed),
            settings,
            frozenset(files - unsure),
            coverage,
            self._texts,
        )

    def _discover(self) -> list[str]:
        surveyor = self._surveyor
        unsaved = self._named & self._texts.unsaved.keys()
        also: set[str] = set()
        if any(map(os.path.isdir, self._named)):
            also = surveyor.planner.built_as_cuda(surveyor.folder, surveyor.settings)
        try:
            found = discover(
                [path for path in surveyor.paths if os.path.abspath(path) not in unsaved],
                next(iter(surveyor.settings.exclude), None),  # only to shorten the walk
                also,
            )
        except SourceError as error:
            raise UsageError(str(error)) from None
        for folder, reason in found.unreadable:
            if not surveyor.is_excluded(folder, is_folder=True):
                self._failed.append(Failure(folder, reason))
        self._not_cuda += (hip_file(it) for it in found.hip_files if not surveyor.is_excluded(it))
        return [path for path in sorted({*found.files, *unsaved}) if not surveyor.is_excluded(path)]

    def _unread(self, headers: list[str]) -> list[str]:
        if not headers:
            return []
        read = {path for _, outcome in self._analysed for path in outcome.files_read}
        targets = set(map(self._target, read))
        return [path for path in headers if self._target(path) not in targets]

    def _analyse(self, paths: Iterable[str]) -> None:
        tasks = []
        for path in paths:
            for item in self._project.plan(path):
                if isinstance(item, Task):
                    tasks.append(item)
                elif isinstance(item, Notice):
                    self._notices.append(item)
                elif isinstance(item, Unchecked):
                    self._not_cuda.append(item)
                else:
                    self._failed.append(item)
                self._files.add(path)
        tasks, failures = self._with_measurements(tasks)
        self._failed += failures
        for task, answer in self._answerer.answer(tasks):
            job, path = task.job, task.job.source.path
            if isinstance(answer, str):
                self._failed.append(Failure(path, answer))
                continue
            self._analysed.append((job, in_original_text(answer, job.source)))
            if macro := answer.disabling_macro:
                message = f"its kernels are all switched off by the macro {macro}; see -D"
                self._notices.append(Notice(path, message))

    def _within_budget(self, *found: dict[str, set[str]]) -> list[str]:
        """A file stays for later passes, so that --since can compare it with its old self."""
        others, budget = self._surveyor.other_files, self._surveyor.max_other_files
        for path, leads in (item for each in found for item in each.items()):
            others.setdefault(path, set()).update(leads)
        skipped = Counter(lead for path in list(others)[budget:] for lead in others[path])
        for path, count in skipped.items():
            message = (
                f"{count:,} of the files that include it, launch its kernels or that it calls went "
                f"unchecked, as one run follows only {budget}; lint the whole project to check them"
            )
            self._notices.append(Notice(path, message))
        return list(others)[:budget]

    def _borrow(self, paths: list[str], named: list[str], are_called: bool = False) -> None:
        """Analyse files that were not named, for what they show about those that were."""
        if not paths:
            return
        answering = self._answerer.answer_as_called if are_called else self._answerer.answer
        planned = [item for path in paths for item in self._project.plan_other(path)]
        tasks, failures = self._with_measurements([it for it in planned if isinstance(it, Task)])
        failures += (it for it in planned if isinstance(it, Failure))
        targets = set(map(self._target, named))
        borrowed = []
        for task, answer in answering(tasks):
            if isinstance(answer, str):
                failures.append(Failure(task.job.source.path, answer))
            else:
                files = (*answer.files_read, *answer.callers_read)
                read = {it for it in files if self._target(it) in targets}
                included = self._project.headers(task.job.source.path)
                borrowed.append(Borrowed(task, answer, read, not read.isdisjoint(included)))
        self._analysed += self._surveyor.involvement.keep(borrowed, answering, self._texts)
        for path, reason in failures:
            message = f"{display_path(path)}, which uses it, could not be analysed: {reason}"
            self._notices += (Notice(it, message) for it in self._surveyor.other_files[path])

    def _with_measurements(self, tasks: list[Task]) -> tuple[list[Task], list[Failure]]:
        compiler = self._surveyor.compiler
        return compiler.add_figures(tasks) if compiler else (tasks, [])

    def _open_calls(self) -> ProjectCalls:
        from cudalint.engine.callers.project_calls import ProjectCalls

        return ProjectCalls(self._project, self._surveyor.index, self._texts)

    def _settings_by_file(self) -> dict[str, Settings]:
        for_file = self._surveyor.configuration.for_file
        settings = {path: for_file(path) for path in self._files}
        for job, outcome in self._analysed:
            places = (finding.location.path for finding in outcome.findings)
            for path in (job.source.path, *outcome.files_read, *outcome.callers_read, *places):
                settings.setdefault(path, for_file(job.source.path))
        return settings
