"""Kernels and launches, found in the text alone, so that cudalint cannot pick its own test."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from projects import Project, read

from cudalint.sources.includes import IncludeFinder

_COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)
_DIRECTIVE = re.compile(r"(?m)^[ \t]*#[ \t]*(\w+)((?:.*\\\r?\n)*.*)")
_KERNEL = re.compile(r"__global__\b(?:[^;{(]|\([^{;]*?\))*?\b(?!__)(\w+)\s*\(")
_LAUNCH = re.compile(r"\b(\w+)\s*(?:<[^;{}]*?>\s*)?<<<(?P<configuration>[^;]*?)>>>")


class Span(NamedTuple):
    """Part of a file's active code, in which comments and directives are blank."""

    path: Path
    start: int
    text: str

    def part(self, start: int, end: int) -> Span:
        return Span(self.path, self.start + start, self.text[start:end])

    def group(self, match: re.Match[str], group: int | str = 0) -> Span:
        return self.part(*match.span(group))


class LaunchedKernel(NamedTuple):
    """`launcher` is the host function up to the launch; `configuration` what is in `<<< >>>`.

    `unit` is the .cu file to lint, and `context` its text with that of the headers it reaches.
    """

    parameters: str
    body: Span
    launcher: Span
    configuration: list[Span]
    unit: Path
    context: str


def without_comments(text: str) -> str:
    return _COMMENT_OR_STRING.sub(lambda match: _blank(match[0]), text)


def closing(text: str, opening: int) -> int:
    """The index of the bracket that closes the one at `opening`."""
    pair = "()" if text[opening] == "(" else "{}"
    depth = 0
    for bracket in re.compile(f"[{pair}]").finditer(text, opening):
        depth += 1 if bracket[0] == pair[0] else -1
        if depth == 0:
            return bracket.start()
    return len(text)


def arguments(span: Span) -> list[Span]:
    """Split at the commas that are in no brackets."""
    parts, depth, start = [], 0, 0
    for index, character in enumerate(span.text + ","):
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth == 0:
            text = span.text[start:index]
            parts.append(span.part(index - len(text.lstrip()), start + len(text.rstrip())))
            start = index + 1
    return parts


def launched_kernels(project: Project) -> Iterator[LaunchedKernel]:
    """Each launch in the active code of a .cu file, with the one kernel of that name."""
    finder = IncludeFinder()
    code: dict[Path, Span] = {}
    plain: dict[Path, str] = {}
    for unit in project.cuda_files():
        if unit.suffix != ".cu":
            continue
        paths = [unit, *map(Path, finder.resolve(str(unit), read(unit)).headers)]
        for path in paths:
            if path not in code:
                plain[path] = without_comments(read(path))
                code[path] = Span(path, 0, _active(plain[path], project.defines))
        kernels = [kernel for path in paths for kernel in _kernels(code[path])]
        context = "\n".join(plain[path] for path in paths)
        for launch in _LAUNCH.finditer(code[unit].text):
            named = [rest for name, *rest in kernels if name == launch[1]]
            configuration = arguments(code[unit].group(launch, "configuration"))
            if len(named) == 1 and len(configuration) >= 2:
                start = code[unit].text.rfind("\n}", 0, launch.start()) + 1
                launcher = code[unit].part(start, launch.start())
                yield LaunchedKernel(*named[0], launcher, configuration, unit, context)


def _kernels(code: Span) -> Iterator[tuple[str, str, Span]]:
    for head in _KERNEL.finditer(code.text):
        end = closing(code.text, head.end() - 1)
        if brace := re.compile(r"\s*\{").match(code.text, end + 1):
            body = code.part(brace.end(), closing(code.text, brace.end() - 1))
            yield head[1], code.text[head.end() : end], body


def _active(text: str, defines: tuple[str, ...]) -> str:
    """Blank the directives, and all under any #if but an include guard or one of `defines`."""
    pieces, done = [], 0
    conditions: list[bool] = []
    for directive in _DIRECTIVE.finditer(text):
        before = text[done : directive.start()]
        pieces += [before if all(conditions) else _blank(before), _blank(directive[0])]
        done = directive.end()
        keyword, name = directive[1], directive[2].strip()
        if keyword.startswith("if"):
            guard = re.compile(rf"\s*#\s*define\s+{re.escape(name)}\s").match(text, done)
            conditions.append(bool(guard) if keyword == "ifndef" else name in defines)
        elif keyword in ("else", "elif") and conditions:
            conditions[-1] = False
        elif keyword == "endif" and conditions:
            conditions.pop()
    return "".join(pieces) + text[done:]


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)
