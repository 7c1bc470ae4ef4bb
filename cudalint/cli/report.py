"""`cudalint report PATH...`"""

from __future__ import annotations

import re
import sys
from functools import partial
from importlib import import_module

from cudalint import api
from cudalint.cli import streams
from cudalint.cli.arguments import Parser, add_analysis_options, inputs_of, options_of
from cudalint.engine.errors import UsageError, unknown
from cudalint.engine.settings.configuration import Configuration
from cudalint.output import summary

_FORMATS = ("text", "json", "html", "markdown")


def run(arguments: list[str]) -> int:
    parser = Parser(
        "cudalint report [OPTIONS] [PATH...]",
        "Show each kernel's stack, shared memory, occupancy, envelope and cost of accesses.",
    )
    add = parser.add_argument
    add("--format", dest="layout", default="text", metavar="NAME", help=", ".join(_FORMATS))
    add("--since", metavar="REV", help="show only what differs from this git revision")
    repeat = partial(add, action="append", default=[])
    repeat("--kernel", metavar="NAME", help="show only this kernel; * stands for any characters")
    repeat("--input", metavar="NAME=VALUE", help="work the figures out for this size")
    add(
        "--strict",
        action="store_true",
        default=None,
        help="also list limits, and faults at any other size",
    )
    add_analysis_options(parser)
    namespace = parser.read(arguments)
    if namespace.layout not in _FORMATS:
        raise UsageError(f"--format: {unknown('value', namespace.layout, _FORMATS)}")
    inputs = dict(map(_input, namespace.input))
    paths, stdin = inputs_of(namespace)
    options = options_of(namespace)
    settings = Configuration(options).for_run(paths)
    options["texts"] = {path: decoded.text for path, decoded in stdin.items()}
    with streams.progress() as options["progress"]:
        result = api.report(
            paths, since=namespace.since, kernels=namespace.kernel, inputs=inputs, **options
        )
    output = import_module(f"cudalint.output.report_{namespace.layout}")
    streams.show(output.render(result, streams.style_for(sys.stdout)))
    streams.tell(summary.gaps(result.coverage, settings.verbose, streams.style_for(sys.stderr)))
    if not result.kernels and not result.failed and result.since is None:
        streams.tell(["No kernels found."])
    return 2 if result.failed else 0


def _input(assignment: str) -> tuple[str, int]:
    """The value may be written as the report writes it, with commas."""
    name, _, value = assignment.rpartition("=")
    if not name.strip() or not re.fullmatch(r"[0-9][0-9,_]{0,30}", value.strip()):
        raise UsageError(f"--input: expected NAME=VALUE with a whole number, not {assignment!r}")
    return name.strip(), int(re.sub("[,_]", "", value))
