"""Everything that a settings file, a flag or a keyword of the API can set."""

from __future__ import annotations

from collections.abc import Mapping

from cudalint.findings import Severity
from cudalint.gpu.catalogue import Gpu
from cudalint.gpu.sizes import GIB
from cudalint.records import NamedTuple
from cudalint.sources.patterns import Patterns

LINT_FORMATS = ("full", "concise", "statistics", "json", "sarif", "github", "gitlab")
FAILING_LEVELS = ("error", "warning", "note", "never")
LARGEST_INPUT = 2**63 - 1


class Settings(NamedTuple):
    """Paths are absolute, and sizes are in bytes. Each field is named after its key."""

    gpu: tuple[str, ...] = ()
    custom_gpus: tuple[Gpu, ...] = ()
    available_memory: int | None = None

    select: tuple[str, ...] = ("all",)
    extend_select: tuple[str, ...] = ()  # once options are applied, `select` has these too
    ignore: tuple[str, ...] = ()
    strict: bool = False
    warn_limits: bool = False
    severity: Mapping[str, Severity] = {}
    thresholds: Mapping[str, dict[str, float]] = {}
    per_file_ignores: tuple[tuple[Patterns, frozenset[str]], ...] = ()
    exclude: tuple[Patterns, ...] = ()
    baseline: str | None = None

    include: tuple[str, ...] = ()
    define: tuple[str, ...] = ()
    std: str | None = None
    build_dir: str | None = None
    ptxas_log: tuple[str, ...] = ()
    assert_macros: tuple[str, ...] = ()
    input_ranges: Mapping[str, tuple[int, int]] = {}

    budget: int = 1
    time_limit: float = 60.0
    memory_limit: int = 2 * GIB

    # These concern the run as a whole.
    format: str | None = None
    fail_on: str = "warning"
    require_checked: float = 0  # percent
    verbose: bool = False
    jobs: int | None = None
    no_cache: bool = False

    @property
    def shows_limits(self) -> bool:
        return self.warn_limits or self.strict

    def excludes(self, path: str, is_folder: bool = False) -> bool:
        return any(patterns.match(path, is_folder) for patterns in self.exclude)

    def ignores(self, path: str, rule: str) -> bool:
        return any(rule in rules and where.match(path) for where, rules in self.per_file_ignores)
