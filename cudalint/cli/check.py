"""`cudalint PATH...`"""

from __future__ import annotations

import sys
from argparse import Namespace
from functools import partial
from importlib import import_module
from typing import TextIO

from cudalint import api
from cudalint.cli import streams
from cudalint.cli.arguments import Parser, add_analysis_options, inputs_of, options_of
from cudalint.engine.errors import UsageError
from cudalint.engine.results.records import CheckResult, FixResult
from cudalint.engine.settings.configuration import Configuration
from cudalint.engine.settings.keys import FAILING_LEVELS, LINT_FORMATS, Settings
from cudalint.findings import Severity
from cudalint.output import summary
from cudalint.output.text import count, printable
from cudalint.sources.decoding import Decoded

_DESCRIPTION = """\
Find faults in CUDA code by joining each kernel with its launches and the target GPU.
PATH is a file, a folder (default: .) or - for standard input.

other commands:
  cudalint report PATH...     stack, shared memory, occupancy and envelope of each kernel
  cudalint repro PATH:LINE    a CUDA program that shows a finding on a GPU
  cudalint gpu [NAME]         the catalogue, one GPU's limits, or an occupancy calculator
  cudalint explain [RULE]     the rules, or one rule's page
  cudalint server             a language server on standard input and output

exit status: 0 clean; 1 findings at the failing level; 2 bad usage, or a file not analysed"""


def run(arguments: list[str]) -> int:
    namespace = _parser().read(arguments)
    is_fixing = namespace.fix or namespace.unsafe_fixes or namespace.diff
    if namespace.write_baseline and (is_fixing or namespace.since):
        raise UsageError("--write-baseline cannot be combined with fixes or with --since")
    paths, stdin = inputs_of(namespace)
    options = options_of(namespace)
    settings = Configuration(options).for_run(paths)
    options["texts"] = {path: decoded.text for path, decoded in stdin.items()}
    if is_fixing:
        if stdin and len(paths) > 1:
            raise UsageError("standard input cannot be fixed together with other paths")
        with streams.progress() as options["progress"]:
            unsafe, write = namespace.unsafe_fixes, not (namespace.diff or stdin)
            fixes = api.fix(paths, unsafe=unsafe, write=write, since=namespace.since, **options)
        if namespace.diff:
            return _preview(fixes, stdin, settings)
        return _after_fixing(fixes, stdin, settings, namespace)
    with streams.progress() as options["progress"]:
        target = namespace.write_baseline
        result = api.check(paths, since=namespace.since, write_baseline=target, **options)
    streams.show(_rendered(result, settings, sys.stdout))
    if target:
        recorded = f"Recorded {count(result.accepted, 'finding')} in {printable(target)}."
        return _conclude(result, settings, [recorded])
    return _conclude(result, settings, _totals(result, settings, namespace))


def _parser() -> Parser:
    parser = Parser("cudalint [check] [OPTIONS] [PATH...]", _DESCRIPTION)
    add = parser.add_argument_group("findings").add_argument
    repeat = partial(add, action="append", metavar="RULES")
    repeat("--select", help="run only these rules or families, separated by commas")
    repeat("--extend-select", help="run these too, such as the `speed` family")
    repeat("--ignore", help="leave out these rules or families")
    switch = partial(add, action="store_true", default=None)
    switch("--warn-limits", help="warn of limits that realistic sizes reach, and nothing checks")
    switch("--strict", help="warn of limits, and of faults at any other size")
    add("--format", "--output-format", metavar="NAME", help=", ".join(LINT_FORMATS))
    add("--fail-on", metavar="LEVEL", help=f"{', '.join(FAILING_LEVELS)} (default: warning)")
    add(
        "--require-checked",
        metavar="PERCENT",
        help="fail if a smaller share of the launches was fully checked",
    )
    add("--exit-zero", action="store_const", dest="fail_on", const="never", help="--fail-on never")
    add(
        "--statistics",
        action="store_const",
        dest="format",
        const="statistics",
        help="counts by rule",
    )
    add("-q", "--quiet", action="store_true", help="print no summary")
    add("--baseline", metavar="FILE", help="report only what this file does not record")
    add("--write-baseline", metavar="FILE", help="record the present findings")
    add("--since", metavar="REV", help="report only what this git revision does not have")
    add("--fix", action="store_true", help="apply the fixes that cannot change a correct run")
    add("--unsafe-fixes", action="store_true", help="apply all fixes")
    add("--diff", action="store_true", help="print the fixes instead of applying them")
    add_analysis_options(parser)
    return parser


def _rendered(result: CheckResult, settings: Settings, stream: TextIO) -> str:
    name = settings.format or ("full" if streams.is_terminal(stream) else "concise")
    text: str = import_module(f"cudalint.output.{name}").render(result, streams.style_for(stream))
    return text


def _totals(result: CheckResult, settings: Settings, namespace: Namespace) -> list[str]:
    if namespace.quiet:
        return []
    return [*summary.totals(result, settings.verbose, streams.style_for(sys.stderr))]


def _conclude(result: CheckResult, settings: Settings, closing: list[str]) -> int:
    streams.tell(summary.gaps(result.coverage, settings.verbose, streams.style_for(sys.stderr)))
    streams.tell(closing)
    if result.failed:
        return 2
    if settings.fail_on == "never":
        return 0
    if result.coverage.percent_checked < settings.require_checked:
        share, wanted = summary.percent(result.coverage), settings.require_checked
        streams.tell([f"{share} of the launches were fully checked; {wanted:g}% is required."])
        return 1
    return int(any(it.severity >= Severity[settings.fail_on.upper()] for it in result.findings))


def _preview(fixes: FixResult, stdin: dict[str, Decoded], settings: Settings) -> int:
    from cudalint.output import diff

    if streams.takes_bytes():
        streams.show_bytes(diff.patch(fixes.changes, stdin))
    else:
        streams.show(diff.render(fixes.changes))
    closing = [f"Would fix {_extent(fixes)}.", *summary.fixable(fixes.remaining.findings)]
    status = _conclude(fixes.remaining, settings, closing)
    return max(status, int(bool(fixes.changes) and settings.fail_on != "never"))


def _after_fixing(
    fixes: FixResult, stdin: dict[str, Decoded], settings: Settings, namespace: Namespace
) -> int:
    result = fixes.remaining
    if not stdin:
        streams.show(_rendered(result, settings, sys.stdout))
    for path, decoded in stdin.items():  # a filter: the fixed text goes out, and findings aside
        if any(change.path != path for change in fixes.changes):
            streams.tell(["Fixes in included files were not written; name those files instead."])
        after = next((it.after for it in fixes.changes if it.path == path), decoded.text)
        streams.show_bytes(decoded.encode(after))
        sys.stderr.write(_rendered(result, settings, sys.stderr))
    closing = [f"Fixed {_extent(fixes)}."] if fixes.changes else []
    return _conclude(result, settings, closing + _totals(result, settings, namespace))


def _extent(fixes: FixResult) -> str:
    return f"{count(fixes.fixed, 'finding')} in {count(len(fixes.changes), 'file')}"
