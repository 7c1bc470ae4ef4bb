"""All that a rule needs: what it is, what it gets to look at, and the means to word a finding."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from cudalint.analysis.program.launch import Launch
from cudalint.analysis.program.view import View
from cudalint.analysis.resources.filling import Fill, fill
from cudalint.analysis.verdicts import Outcome
from cudalint.diagnostics.context import Context, locate, note
from cudalint.findings import Edit, Finding, Fix, Location, Related, Severity

__all__ = [
    "Context",
    "Edit",
    "Fill",
    "Finding",
    "Fix",
    "Launch",
    "Location",
    "Outcome",
    "Related",
    "Rule",
    "Severity",
    "View",
    "fill",
    "locate",
    "note",
]


@dataclass(frozen=True)
class Rule:
    """A rule's module holds one of these under the name `RULE`.

    `doc` is Markdown, and its first line is the summary. `severity` is the loudest level that the
    rule reports. `check` runs once per file and target; it is None for a rule that the engine
    applies itself. `thresholds` holds the defaults of the numbers that settings may change.
    If a rule `reads_kernels`, its finding has the file parsed again where `__CUDA_ARCH__` matters.
    If it `needs_own_parse`, what it finds in code parsed for another GPU is not even a hint.
    A built-in rule is run for each part of a file, unless it `is_of_whole_file`: then it sees all
    the host code at once, and no kernel has been run.
    """

    name: str
    family: str
    severity: Severity
    doc: str
    check: Callable[[Context], Iterable[Finding]] | None
    thresholds: Mapping[str, float] = field(default_factory=dict)
    strict_only: bool = False
    reads_kernels: bool = True
    needs_own_parse: bool = False
    is_of_whole_file: bool = False
