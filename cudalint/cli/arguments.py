"""The options that several commands share, and reading them for the API."""

from __future__ import annotations

import argparse
import os
import sys
from functools import partial
from typing import TYPE_CHECKING, NoReturn, cast

from cudalint import __version__
from cudalint.engine.errors import UsageError, unknown
from cudalint.engine.settings.validation import KEYS
from cudalint.engine.texts import MAX_FILE_BYTES, check_size
from cudalint.sources.decoding import Decoded, decode_for_editing
from cudalint.sources.source import SourceError

if TYPE_CHECKING:
    from cudalint.api import Options

_API_ONLY = ("config", "isolated", "nvcc")


class Parser(argparse.ArgumentParser):
    """Errors are one line, with the nearest match."""

    def __init__(self, usage: str, description: str) -> None:
        # With no width given, argparse imports shutil to ask the terminal, even without --help.
        formatter = partial(argparse.RawDescriptionHelpFormatter, max_help_position=30, width=100)
        super().__init__(
            "cudalint", usage, description, allow_abbrev=False, formatter_class=formatter
        )
        self.add_argument("-V", "--version", action="version", version=f"cudalint {__version__}")

    def error(self, message: str) -> NoReturn:
        raise UsageError(message)

    def read(self, arguments: list[str]) -> argparse.Namespace:
        """Words that are no options, wherever they stand, are returned as `words`."""
        end = arguments.index("--") if "--" in arguments else len(arguments)
        namespace, words = self.parse_known_args(arguments[:end])
        for word in words:
            if word.startswith("-") and word != "-":
                known = self._option_string_actions
                self.error(unknown("option", word.partition("=")[0], known, cutoff=0.6))
        namespace.words = words + arguments[end + 1 :]
        return namespace


def add_settings_options(parser: Parser) -> None:
    add = parser.add_argument_group("settings").add_argument
    add("--config", metavar="FILE", help="use this settings file instead of the nearest")
    add("--isolated", action="store_true", help="use no settings file")
    add("--available-memory", metavar="SIZE", help="device memory that is free, such as 1.2GiB")


def add_analysis_options(parser: Parser) -> None:
    add_settings_options(parser)
    add = parser.add_argument_group("target and build").add_argument
    repeat = partial(add, action="append")
    repeat("--gpu", metavar="NAME", help="a target: a name from `cudalint gpu`, sm_86 or native")
    repeat("-arch", dest="gpu", metavar="ARCH", help="nvcc's spelling of --gpu")
    repeat("-I", "--include", metavar="DIR", help="look for headers here first")
    repeat("-D", "--define", metavar="NAME[=VALUE]", help="define a macro")
    add("--std", "-std", metavar="STD", help="the C++ standard (default: c++17)")
    add("-p", "--build-dir", metavar="DIR", help="read compile_commands.json from this folder")
    repeat("--ptxas-log", metavar="FILE", help="take exact figures from a log of -Xptxas -v")
    add("--nvcc", action="store_true", help="run nvcc for exact figures")

    add = parser.add_argument_group("running").add_argument
    switch = partial(add, action="store_true", default=None)
    add("--exclude", action="append", metavar="PATTERN", help="leave out files, as .gitignore does")
    add("--stdin-filename", metavar="PATH", help="the path that standard input stands for")
    add("-j", "--jobs", type=int, metavar="N", help="worker processes (default: one per core)")
    switch("--no-cache", help="neither read nor write the cache")
    add("--budget", type=int, metavar="FACTOR", help="times the work that each file may take")
    add("--time-limit", type=float, metavar="SECONDS", help="CPU time for each file (default: 60)")
    add("--memory-limit", metavar="SIZE", help="for each worker (default: 2GiB)")
    switch("-v", "--verbose", help="list all that was not checked, with the reason and the cure")


def options_of(namespace: argparse.Namespace) -> Options:
    names = (*(key.replace("-", "_") for key in KEYS), *_API_ONLY)
    return cast("Options", {name: v for name, v in vars(namespace).items() if name in names})


def inputs_of(namespace: argparse.Namespace) -> tuple[list[str], dict[str, Decoded]]:
    """The paths, and what standard input holds under the absolute path that it stands for."""
    paths: list[str] = namespace.words or ["-" if namespace.stdin_filename else os.curdir]
    if "-" not in paths:
        if namespace.stdin_filename:
            raise UsageError("--stdin-filename goes with `-`, or with no path")
        return paths, {}
    name = os.path.abspath(namespace.stdin_filename or "stdin.cu")
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    try:
        check_size(len(data))
        decoded = decode_for_editing(data)
    except SourceError as error:
        raise UsageError(f"standard input was not analysed: {error}") from None
    return [name if path == "-" else path for path in paths], {name: decoded}
