"""What goes to stderr beside the findings: what was not analysed, and the totals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from cudalint.engine.paths import display_path
from cudalint.engine.results.records import CheckResult, Coverage
from cudalint.findings import Finding, Severity
from cudalint.output import unchecked
from cudalint.output.text import Style, count, position, printable


def gaps(coverage: Coverage, verbose: bool, style: Style) -> Iterator[str]:
    """In the form of `concise` lines, so that an editor lists them too."""
    error = style.severity(Severity.ERROR, "error")
    for path, reason in coverage.failed:
        yield f"{printable(display_path(path))}:1:1: {error}: not analysed: {printable(reason)}"
    for path, message in coverage.notices:
        yield printable(f"{display_path(path)}: {message}")
    for entry in coverage.unchecked if verbose else ():
        yield f"{position(entry.location)}: note: {printable(unchecked.sentence(entry))}"


def totals(result: CheckResult, verbose: bool, style: Style) -> Iterator[str]:
    coverage = result.coverage
    if not coverage.files and not coverage.failed:
        yield "No CUDA files found."
        yield from _not_checked(coverage, verbose)
        return
    levels = Counter(finding.severity for finding in result.findings)
    found = ", ".join(
        style.severity(level, count(levels[level], str(level))) for level in sorted(levels)[::-1]
    )
    analysed = len(set(coverage.files) - dict(coverage.failed).keys())
    if analysed or found:
        yield (
            f"{found or _nothing_found(coverage)} in {count(analysed, 'file')} "
            f"for {printable(', '.join(gpu.name for gpu in coverage.gpus))} "
            f"({count(coverage.kernels, 'kernel')}, {_share(coverage)})."
        )
    yield from _not_checked(coverage, verbose)
    if coverage.failed:
        failed = count(len(dict(coverage.failed)), "file")
        yield style.severity(Severity.ERROR, f"{failed} could not be analysed.")
    yield from _left_out(result)
    yield from fixable(result.findings)


def _nothing_found(coverage: Coverage) -> str:
    is_blind = coverage.unchecked and not any(each.understood for each in coverage.launches)
    return "No launch was analysed" if is_blind else "No findings"


def _share(coverage: Coverage) -> str:
    understood = sum(launch.understood for launch in coverage.launches)
    share = f"{understood:,} of {count(len(coverage.launches), 'launch')} understood"
    if not coverage.launches:
        return share
    return f"{share}, {coverage.launches_checked:,} fully checked: {percent(coverage)}"


def percent(coverage: Coverage) -> str:
    """Rounded down, so that 100% means all."""
    return f"{int(coverage.percent_checked)}%"


def _not_checked(coverage: Coverage, verbose: bool) -> Iterator[str]:
    if coverage.unchecked:
        yield "Not checked:" if verbose else "Not checked (--verbose lists each place):"
        yield from (f"  {printable(line)}" for line in unchecked.costliest(coverage.unchecked))


def fixable(findings: Sequence[Finding]) -> Iterator[str]:
    safety = Counter(finding.fix.is_safe for finding in findings if finding.fix)
    if safety[True]:
        yield f"--fix repairs {count(safety[True], 'finding')}."
    if safety[False]:
        yield (
            f"--unsafe-fixes repairs {count(safety[False], 'finding')} by changing what the code "
            "does; add --diff to preview."
        )


def _left_out(result: CheckResult) -> Iterator[str]:
    gpus = result.coverage.gpus
    if result.limits:
        reached = count(len(result.limits), "limit")
        yield f"Realistic sizes may reach {reached}; --warn-limits shows which."
    if result.hidden:
        having = [it.name for it in gpus if any(it.name in f.gpus for f in result.hidden)]
        yield (
            f"Naming a GPU would show {count(len(result.hidden), 'more finding')}: "
            f"try {' '.join(f'--gpu {name}' for name in having)}."
        )
    meant = (it for it in gpus if not it.is_floor)
    if bare := [it.name for it in meant if it.sm_count is None or it.available_bytes is None]:
        names = printable(", ".join(bare))
        yield f"Checks that need an SM count or a memory size were skipped for {names}; name a GPU."
    if result.suppressed:
        yield f"Comments suppress {count(result.suppressed, 'finding')}."
    if result.accepted:
        yield f"Not shown: {count(result.accepted, 'finding')} already known."
