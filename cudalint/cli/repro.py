"""`cudalint repro PATH:LINE`"""

from __future__ import annotations

import os
import re
from functools import partial

from cudalint.cli import streams
from cudalint.cli.arguments import Parser, add_analysis_options, options_of
from cudalint.engine.errors import UsageError
from cudalint.engine.paths import display_path
from cudalint.findings import Finding
from cudalint.output.text import position, printable
from cudalint.repro.plan import Plan
from cudalint.repro.planning import plans_for
from cudalint.repro.program import render
from cudalint.repro.selection import Linted, Place

_DESCRIPTION = """\
Print a CUDA program that makes a finding's launch, and fails if the GPU shows the fault.
Its first comment says how to build and run it. LINE is that of the finding, or of its launch.

exit status: 0 a program was printed; 1 no finding there, or none that a program can show;
2 bad usage, or a file not analysed"""
_PLACE = re.compile(r"(.+?):(\d{1,9})(?::(\d{1,9}))?:?", re.DOTALL | re.ASCII)
_MAX_LINES_SHOWN = 5


def run(arguments: list[str]) -> int:
    namespace = _parser().read(arguments)
    if namespace.stdin_filename:
        raise UsageError("a program includes a file on disk, and not standard input")
    place = _place(namespace.words)
    linted = Linted(place.path, options_of(namespace))
    sightings = linted.at(place)
    if not sightings:
        if linted.failed:
            path, reason = linted.failed[0]
            raise UsageError(f"{display_path(path)} was not analysed: {reason}")
        streams.tell(_hidden(linted, place) or [_no_finding(linted, place)])
        return 1
    plans = plans_for(sightings)
    chosen = next((plan for plan in plans if isinstance(plan, Plan)), None)
    if chosen:
        streams.show(render(chosen))
    for sighting, plan in zip(sightings, plans, strict=True):
        what = _named(sighting.shown)
        if not isinstance(plan, Plan):
            streams.tell([f"No program for {what}: {printable(str(plan))}."])
        elif plan is not chosen:
            streams.tell([f"There is also {what}; give that place, or --select its rule."])
        elif len(plans) > 1:
            streams.tell([f"This program is for {what}."])
    if chosen:
        return 0
    streams.tell(_hidden(linted, place))
    return 1


def _parser() -> Parser:
    parser = Parser("cudalint repro [OPTIONS] PATH:LINE[:COLUMN]", _DESCRIPTION)
    add = parser.add_argument_group("findings").add_argument
    repeat = partial(add, action="append", metavar="RULES")
    repeat("--select", help="take only findings of these rules or families")
    repeat("--ignore", help="leave out these rules or families")
    switch = partial(add, action="store_true", default=None)
    switch("--warn-limits", help="take limits that realistic sizes reach too")
    switch("--strict", help="take limits, and faults at any other size")
    add_analysis_options(parser)
    return parser


def _place(words: list[str]) -> Place:
    match = _PLACE.fullmatch(words[0]) if len(words) == 1 else None
    if match is None:
        raise UsageError("repro takes one place, such as src/scale.cu:12")
    path, line, column = match.groups()
    if os.path.isdir(path):
        raise UsageError(f"{path} is a folder; repro takes a line of a file")
    return Place(path, int(line), int(column) if column else None)


def _named(finding: Finding) -> str:
    return f"{position(finding.location)} [{finding.rule}]"


def _hidden(linted: Linted, place: Place) -> list[str]:
    """Name the options that would show further findings at a place."""

    def there(findings: tuple[Finding, ...]) -> list[Finding]:
        return [it for it in findings if any(map(place.is_at, (it.location, *it.launches)))]

    return [f"{_named(it)} is a limit; add --warn-limits." for it in there(linted.limits)] + [
        f"{_named(it)} holds only on some GPUs; add --gpu {printable(it.gpus[0])}."
        for it in there(linted.on_some_gpus)
    ]


def _no_finding(linted: Linted, place: Place) -> str:
    where = ":".join(str(it) for it in place if it is not None)
    own = [it.location for it in linted.findings if place.is_in_file_of(it.location)]
    nearest = sorted(own, key=lambda it: abs(it.line - place.line))[:_MAX_LINES_SHOWN]
    places = ", ".join(dict.fromkeys(f"{it.line}:{it.column}" for it in sorted(nearest)))
    return f"No finding at {printable(where)}." + (f" The nearest: {places}." if places else "")
