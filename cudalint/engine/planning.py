"""Turning a file and its settings into tasks for the workers."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import product
from typing import TYPE_CHECKING

from cudalint.engine.errors import UsageError
from cudalint.engine.paths import display_path
from cudalint.engine.results.records import Notice
from cudalint.engine.results.unchecked import numba_kernel
from cudalint.engine.settings.configuration import selected_rules
from cudalint.engine.settings.keys import Settings
from cudalint.engine.texts import Texts, check_size, read_bytes
from cudalint.engine.workers.messages import Job, Task
from cudalint.findings import Location
from cudalint.gpu.builds import Build, Targets, choose_targets
from cudalint.gpu.catalogue import Gpu, GpuError, find_gpu
from cudalint.gpu.sizes import GIB, MIB
from cudalint.ir.naming import without_stub_fields
from cudalint.reports import Unchecked
from cudalint.sources.compile_commands import CompilationDatabase, find_database
from cudalint.sources.decoding import decode
from cudalint.sources.discovery import is_python
from cudalint.sources.includes import IncludeFinder
from cudalint.sources.python import may_hold_kernels
from cudalint.sources.python.pieces import Lifted
from cudalint.sources.source import Source, SourceError

if TYPE_CHECKING:
    from cudalint.engine.cache.store import Cache
    from cudalint.gpu.ptxas import PtxasLog
    from cudalint.sources.compile_flags import CompileFlags

_MAX_SCANNED_BYTES = 256 * MIB  # a notebook can be huge with pictures, and hold no kernel
_MAX_LOG_BYTES = GIB
_UNLINKED = (
    "some kernels keep their estimates, as its figures leave out the functions that they call; "
    "with -rdc, link with -Xnvlink -v and keep that output too"
)

_AS_REFERENCE = {"->": ".", "[0]": ""}
_MAX_LINKS = 6


def resolve_gpus(
    names: tuple[str, ...], custom: tuple[Gpu, ...], available_bytes: int | None
) -> tuple[Gpu, ...]:
    try:
        gpus = dict.fromkeys(find_gpu(name, custom) for name in names)
    except GpuError as error:
        raise UsageError(str(error)) from None
    return _with_available(tuple(gpus), available_bytes)


def _resolve_targets(
    names: tuple[str, ...], custom: tuple[Gpu, ...], available_bytes: int | None, build: Build
) -> Targets:
    targets = choose_targets(resolve_gpus(names, custom, None), build, custom)
    return targets._replace(gpus=_with_available(targets.gpus, available_bytes))


def _with_available(gpus: tuple[Gpu, ...], available_bytes: int | None) -> tuple[Gpu, ...]:
    if available_bytes is None:
        return gpus
    return tuple(
        gpu._replace(available_bytes=min(available_bytes, gpu.memory_bytes or available_bytes))
        for gpu in gpus
    )


class Planner:
    """Serves one run, in which it reads each log, database and header once."""

    def __init__(self, kept: Cache | None) -> None:
        self._kept = kept
        self._includes = IncludeFinder()
        self._targets = cache(_resolve_targets)
        self._rules = cache(selected_rules)
        self._ptxas_log = cache(_read_ptxas_logs)
        self._find_database = cache(find_database)
        self._databases: dict[str, CompilationDatabase | SourceError] = {}

    def targets(self, settings: Settings, flags: CompileFlags | None = None) -> Targets:
        build = flags.build if flags else Build()
        return self._targets(settings.gpu, settings.custom_gpus, settings.available_memory, build)

    def plan(
        self, path: str, settings: Settings, texts: Texts, wants_report: bool
    ) -> Iterator[Task | Notice | Unchecked]:
        """Nothing comes of a Python file without kernels. Raises SourceError."""
        flags = None
        if is_python(path):
            pieces, skipped, numba_kernels = self._lift(path, texts)
            sources = [piece.source(path) for piece in pieces]
            for line, reason in skipped:
                yield Notice(path, f"the kernel at line {line} was not analysed: {reason}")
            for name, line, column in numba_kernels:
                yield numba_kernel(Location(path, line, column, line, column), name)
        else:
            sources = [Source(path, texts.text(path))]
            flags, notices = self._build_flags(path, settings)
            yield from notices
        targets = self.targets(settings, flags)
        for source in sources:
            log = self._ptxas_log(settings.ptxas_log)
            if log is not None and log.unlinked:
                yield Notice(settings.ptxas_log[0], _UNLINKED)
            built = flags.applied_to(source) if flags else source
            complete, missing = self._with_forced_includes(built, settings)
            for name in missing:
                message = f"its build includes {name} first, which was not found; see -I"
                yield Notice(path, message)
            job = Job(
                source=self._complete(complete, settings, texts),
                gpus=targets.gpus,
                quorums=targets.quorums,
                rules=self._rules(settings.select, settings.ignore),
                strict=settings.strict,
                warn_limits=settings.shows_limits,
                thresholds=dict(settings.thresholds),
                input_ranges=_by_current_names(dict(settings.input_ranges)),
                ptxas=log,
                wants_report=wants_report,
                budget=settings.budget,
            )
            yield Task(job, settings.select, settings.time_limit, settings.memory_limit)

    def built_as_cuda(self, folder: str, settings: Settings) -> set[str]:
        """The files that the build of `folder` compiles as CUDA. `plan` reports a bad database."""
        with contextlib.suppress(SourceError):
            if database := settings.build_dir or self._find_database(folder):
                return self._database(database).cuda_files(folder)
        return set()

    def headers(self, source: Source) -> tuple[str, ...]:
        return self._includes.resolve(
            source.path, _as_compiled(source), source.include_dirs
        ).headers

    def _build_flags(
        self, path: str, settings: Settings
    ) -> tuple[CompileFlags | None, list[Notice]]:
        folder = os.path.dirname(path)
        location = settings.build_dir or self._find_database(folder)
        if not location:
            return None, []
        try:
            database = self._database(location)
            flags = database.flags(path)
        except SourceError as error:
            if settings.build_dir:
                raise UsageError(str(error)) from None
            return None, [Notice(location, f"its flags are not used: {error}")]
        if flags is None and (stray := database.stray_file(folder)):
            reason = f"its files, such as {stray}, cannot be matched with this project's"
            return None, [Notice(database.path, f"its flags are not used: {reason}")]
        return flags, []

    def _with_forced_includes(self, source: Source, settings: Settings) -> tuple[Source, list[str]]:
        """Look for each as for any header. Also return the names of those that are nowhere."""
        found, missing = [], []
        for name in source.forced_includes:
            dirs = settings.include + source.include_dirs
            if headers := self._includes.resolve(source.path, _directive(name), dirs).headers:
                found.append(headers[0])
            else:
                missing.append(name)
        return replace(source, forced_includes=tuple(found)), missing

    def _lift(self, path: str, texts: Texts) -> Lifted:
        if path in texts.unsaved:
            data = texts.unsaved[path].encode(errors="replace")
        else:
            data = read_bytes(path, _MAX_SCANNED_BYTES)
        if not may_hold_kernels(data):
            return Lifted((), ())
        check_size(len(data))
        text = texts.text(path)
        lifted = self._kept.load_lifted(path, text) if self._kept else None
        if lifted is None:
            from cudalint.sources.python.lifting import lift

            lifted = lift(path, text)
            if self._kept:
                self._kept.store_lifted(path, text, lifted)
        return lifted

    def _complete(self, source: Source, settings: Settings, texts: Texts) -> Source:
        given = tuple(dict.fromkeys(settings.include + source.include_dirs))
        includes = self._includes.resolve(source.path, _as_compiled(source), given)
        defines = {define.partition("=")[0]: define for define in source.defines + settings.define}
        return replace(
            source,
            include_dirs=includes.dirs,
            defines=tuple(defines.values()),
            std=settings.std or source.std,
            assert_macros=settings.assert_macros,
            unsaved=tuple((h, texts.text(h)) for h in includes.headers if h in texts.unsaved),
        )

    def _database(self, location: str) -> CompilationDatabase:
        if location not in self._databases:
            try:
                self._databases[location] = CompilationDatabase(location)
            except SourceError as error:
                self._databases[location] = error
        if isinstance(database := self._databases[location], SourceError):
            raise database
        return database


def _by_current_names(ranges: dict[str, tuple[int, int]]) -> dict[str, tuple[int, int]]:
    """Ex) earlier releases printed `shape.__items[0]`, and named a reference like a pointer."""
    renamed = {
        without_stub_fields(spelling): stated
        for name, stated in ranges.items()
        for spelling in _through_references(name)
    }
    return renamed | ranges


def _through_references(name: str) -> Iterator[str]:
    """Ex) `size->rows[0]` is `size.rows` if both are references, which the name doesn't tell."""
    parts = re.split(r"(->|\[0\])", name, maxsplit=_MAX_LINKS)
    ways = [(part, _AS_REFERENCE[part]) if part in _AS_REFERENCE else (part,) for part in parts]
    return map("".join, product(*ways))


def _as_compiled(source: Source) -> str:
    return "".join(map(_directive, source.forced_includes)) + source.text


def _directive(name: str) -> str:
    return f'#include "{name}"\n'


def _read_ptxas_logs(paths: tuple[str, ...]) -> PtxasLog | None:
    if not paths:
        return None
    from cudalint.gpu.ptxas import PtxasLog

    parts = []
    for path in paths:
        try:
            parts.append(decode(read_bytes(path, _MAX_LOG_BYTES)))
        except SourceError as error:
            raise UsageError(f"ptxas log {display_path(path)}: {error}") from None
    log = PtxasLog("\n".join(parts))
    if not log and not log.unlinked:
        names = ", ".join(map(display_path, paths))
        raise UsageError(
            f"{names} has no figures from ptxas; build with -Xptxas -v and keep stderr"
        )
    return log
