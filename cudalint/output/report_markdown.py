"""The report for a pull request. Long lists are cut, as a comment has a limit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate

from cudalint.engine.paths import display_path
from cudalint.engine.results.records import Coverage, ReportResult
from cudalint.findings import Finding, Location, Severity
from cudalint.output import comparison, kernel_table, overview, unchecked
from cudalint.output.markdown import code, prose, table
from cudalint.output.text import Style, count, joined

# GitHub takes 65,536 characters in a comment, and there are up to three lists.
_MAX_LIST_CHARACTERS = 20_000


def render(result: ReportResult, _: Style) -> str:
    gpus = ", ".join(dict.fromkeys(gpu.name for gpu in result.coverage.gpus))
    if result.since is None:
        faults = [it for it in result.findings if it.severity > Severity.NOTE]
        lead = f"{count(result.coverage.kernels, 'kernel')}, with {count(len(faults), 'fault')}."
        sections = [
            _findings("Findings", result.findings),
            _gaps(result.coverage),
            _kernels(result),
        ]
    else:
        lead = comparison.headline(result, code(result.since))
        sections = [
            _changes(result),
            _findings("New findings", result.findings),
            _gaps(result.coverage._replace(unchecked=())),
        ]
    blocks = [["### cudalint report"], [f"{lead} Targets: {prose(gpus)}."], *map(list, sections)]
    return "\n".join(joined(block) for block in blocks if block)


def _changes(result: ReportResult) -> Iterator[str]:
    rows = []
    for entry in comparison.entries(result):
        kernel = f"{code(overview.title(entry.signatures))} {_place(entry.location)}"
        is_whole = entry.trend in ("new", "removed")
        rows += [[kernel, "", "", "", entry.trend]] if is_whole else []
        for number, (figure, before, after, trend) in enumerate(entry.rows, is_whole):
            mark = f"**{trend}**" if trend == comparison.WORSE else trend
            rows.append(["" if number else kernel, *map(prose, (figure, before, after)), mark])
    if rows:
        yield from _cut(table(("Kernel", "Figure", "Before", "After", ""), rows), "row")


def _findings(heading: str, findings: Sequence[Finding]) -> Iterator[str]:
    items = [
        f"- **{it.severity}** {code(it.rule)} at {_place(it.location)}: "
        f"{prose(it.headline)}. {prose(it.help)}".rstrip()
        for it in overview.loudest_first(findings)
    ]
    if items:
        yield from (f"#### {heading}", "", *_cut(items, "finding"))


def _gaps(coverage: Coverage) -> Iterator[str]:
    items = [
        f"- {code(display_path(path))} was not analysed: {prose(reason)}"
        for path, reason in coverage.failed
    ]
    items += [f"- {code(display_path(path))}: {prose(text)}" for path, text in coverage.notices]
    items += [f"- {prose(line)}" for line in unchecked.costliest(coverage.unchecked)]
    if items:
        yield from ("#### Not checked", "", *_cut(items, "item"))


def _kernels(result: ReportResult) -> Iterator[str]:
    rows = [
        [
            f"{code(summary.name)} {_place(summary.location)}",
            *(
                prose(f"{cell.text} ({cell.detail})" if cell.detail else cell.text)
                for cell in kernel_table.cells(summary, result.coverage.gpus)
            ),
        ]
        for summary in overview.worst_first(overview.summaries(result))
    ]
    if rows:
        lines = table(("Kernel", *kernel_table.HEADINGS), rows)
        yield from ("#### Kernels, worst first", "", *_cut(lines, "kernel"))


def _place(location: Location) -> str:
    return code(f"{display_path(location.path)}:{location.line}")


def _cut(lines: Sequence[str], noun: str) -> list[str]:
    kept = sum(end <= _MAX_LIST_CHARACTERS for end in accumulate(len(it) + 1 for it in lines))
    rest = ["", f"Not shown: {count(len(lines) - kept, f'more {noun}')}."] if lines[kept:] else []
    return [*lines[:kept], *rest]
