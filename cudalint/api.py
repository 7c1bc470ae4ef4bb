"""The public API. The command and the language server are thin shells over it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypedDict

from cudalint.engine.results.records import CheckResult, FixResult, ReportResult
from cudalint.engine.run import Checker
from cudalint.engine.settings.configuration import Configuration
from cudalint.engine.settings.keys import Settings
from cudalint.engine.survey import Surveyor
from cudalint.engine.workers.runner import Progress, Runner, Workers

if TYPE_CHECKING:
    from typing_extensions import Unpack

Path = str | os.PathLike[str]
Paths = Path | Sequence[Path]


class Options(TypedDict, total=False):
    """The keys of a settings file with `_` for `-`, and below them what only a caller can give."""

    gpu: Sequence[str]
    custom_gpus: Mapping[str, Mapping[str, str | int]]
    available_memory: str | int
    select: Sequence[str]
    extend_select: Sequence[str]
    ignore: Sequence[str]
    strict: bool
    warn_limits: bool
    severity: Mapping[str, str]
    thresholds: Mapping[str, Mapping[str, float | str]]
    per_file_ignores: Mapping[str, Sequence[str]]
    exclude: Sequence[str]
    baseline: Path
    include: Paths
    define: Sequence[str]
    std: str
    build_dir: Path
    ptxas_log: Paths
    assert_macros: Sequence[str]
    input_ranges: Mapping[str, tuple[int, int]]
    budget: int
    time_limit: float
    memory_limit: str | int
    jobs: int
    no_cache: bool

    config: Path
    isolated: bool
    nvcc: bool
    texts: Mapping[str, str]
    workers: Workers
    progress: Progress


def check(
    paths: Paths,
    *,
    since: str | None = None,
    write_baseline: Path | None = None,
    interim: Callable[[CheckResult], None] | None = None,
    **options: Unpack[Options],
) -> CheckResult:
    """Lint files and folders. Raises UsageError for a bad path, option or settings file.

    If the files call launchers in others, `interim` gets the result before those are analysed.
    """
    with _surveyor(paths, options) as surveyor:
        checker = Checker(surveyor, since)
        if write_baseline is not None:
            return checker.write_baseline(os.path.abspath(write_baseline), _unsaved(options))
        return checker.check(_unsaved(options), interim)


def fix(
    paths: Paths,
    *,
    unsafe: bool = False,
    write: bool = True,
    since: str | None = None,
    **options: Unpack[Options],
) -> FixResult:
    """Lint, and apply the findings' fixes. A file given in `texts` is never written."""
    from cudalint.engine.results import fixing

    unsaved = _unsaved(options)
    with _surveyor(paths, options) as surveyor:
        check_texts = Checker(surveyor, since).check
        result = fixing.repair(check_texts, unsaved, unsafe)
        return fixing.save_all(result, check_texts, unsaved) if write else result


def report(
    paths: Paths,
    *,
    since: str | None = None,
    kernels: str | Sequence[str] = (),
    inputs: Mapping[str, int] | None = None,
    **options: Unpack[Options],
) -> ReportResult:
    """Work out each kernel's figures and findings: of all, or of those that `kernels` name.

    `inputs` gives sizes by name. With `since`, keep what differs from that git revision.
    """
    from cudalint.engine.reporting import Reporter

    names = [kernels] if isinstance(kernels, str) else kernels
    reporter = Reporter(since, names, inputs or {}, options)
    with _surveyor(paths, options, reporter.amend) as surveyor:
        return reporter.report(surveyor, _unsaved(options))


@contextmanager
def _surveyor(
    paths: Paths, options: Options, for_report: Callable[[Settings], Settings] | None = None
) -> Iterator[Surveyor]:
    names = [os.fspath(it) for it in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    configuration = Configuration(options, for_report)
    settings = configuration.for_run(names)
    with Workers() as own:
        runner = Runner(
            options.get("workers", own),
            jobs=settings.jobs,
            cache=not settings.no_cache,
            progress=options.get("progress"),
        )
        yield Surveyor(names, configuration, runner, options.get("nvcc", False), bool(for_report))


def _unsaved(options: Options) -> dict[str, str]:
    return {
        os.path.abspath(path): text.removeprefix("\ufeff")
        for path, text in options.get("texts", {}).items()
    }
