"""What a worker is asked to do with one translation unit, and what it answers."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cudalint.findings import Finding, Location
from cudalint.records import NamedTuple
from cudalint.reports import KernelReport, Launcher, LaunchStatus, Unchecked
from cudalint.sources.source import Callers, Source

if TYPE_CHECKING:
    from cudalint.gpu.catalogue import Gpu
    from cudalint.gpu.ptxas import PtxasLog


@dataclass(frozen=True, slots=True)
class Job:
    """With `callers`, only the launches that they lead to are checked. Likewise with `sites`."""

    source: Source
    gpus: tuple[Gpu, ...]
    quorums: tuple[tuple[str, ...], ...]  # a finding shows if all GPUs of one of these have it
    rules: tuple[str, ...]
    strict: bool = False
    warn_limits: bool = False
    thresholds: dict[str, dict[str, float]] = field(default_factory=dict)  # by rule, then name
    input_ranges: dict[str, tuple[int, int]] = field(default_factory=dict)
    ptxas: PtxasLog | None = None
    wants_report: bool = False
    callers: Callers | None = None
    sites: tuple[Location, ...] | None = None
    budget: int = 1  # times the usual


@dataclass(frozen=True, slots=True)
class Outcome:
    """Each finding names one GPU; nothing is merged yet. Paths are absolute.

    Locations in text lifted out of Python are still those of the lifted text.
    """

    findings: tuple[Finding, ...]
    kernels: tuple[Location, ...] = ()
    launches: tuple[LaunchStatus, ...] = ()
    launched: tuple[Location, ...] = ()  # those of the kernels that have a launch here
    unchecked: tuple[Unchecked, ...] = ()
    reports: tuple[KernelReport, ...] = ()
    files_read: tuple[str, ...] = ()
    files_missing: tuple[str, ...] = ()
    disabling_macro: str | None = None
    parse_errors: int = 0
    launchers: tuple[Launcher, ...] = ()
    callers_read: tuple[str, ...] = ()  # the files of their callers, with those files' headers
    # The bodies of the launchers whose every call was seen, and the launches of no other entry.
    decided: tuple[Location, ...] = ()
    decided_sites: tuple[Location, ...] = ()
    named: tuple[Location, ...] = ()  # the places that a reason gives only the line of
    parts: KeptParts | None = None  # only on the way from the worker to the cache


class KeptParts(NamedTuple):
    """The outcomes of a file's parts by their keys: of earlier runs, and of this one."""

    earlier: dict[str, Outcome]
    latest: dict[str, Outcome]


class Task(NamedTuple):
    """A job with its limits. `opted_in` holds the rules that were selected by their own name."""

    job: Job
    opted_in: tuple[str, ...]
    time_limit_seconds: float
    memory_limit_bytes: int
    parts: KeptParts | None = None  # only on the way from the cache to the worker


# A string is the reason why the file could not be analysed.
Answer = Outcome | str
