"""Reading a file's `cudalint: ignore[rule]` comments."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from cudalint.engine.texts import Texts
from cudalint.findings import Location
from cudalint.records import NamedTuple
from cudalint.sources.discovery import is_python

_MAX_COMMENT_LINES = 100  # between a suppression and its code
_MARK = "cudalint:"
_DIRECTIVE = r"cudalint:[ \t]*ignore(-file)?\b[ \t]*(?:\[([^\[\]\n]*)\])?"
# Strings are matched so that a comment's text inside one is passed over.
_C_TOKEN = (
    r"//[^\n]*|/\*.*?(?:\*/|\Z)"
    r'|\bR"([^()\s\\]{0,16})\(.*?(?:\)\1"|\Z)|"(?:\\.|[^"\\\n])*"?'
    r"|(?<![0-9A-Fa-f])'(?:\\.|[^'\\\n]){1,8}'"
)
# In Python the comments that count are both its own and those inside its strings of CUDA.
_PYTHON_COMMENT = r"(?://|#|/\*)[ \t]*cudalint:[^\n]*"
_COMMENT_LINE = r"\s*(//.*|#( .*)?|/\*((?!\*/).)*\*/\s*)"


class Comment(NamedTuple):
    """`covers` is None for a whole file. `removal` is None unless it is safe to delete."""

    location: Location
    names: tuple[str, ...]
    covers: range | None
    removal: Location | None


def read_comments(path: str, texts: Texts) -> Iterator[Comment]:
    if not texts.contains(path, _MARK):
        return
    lines = texts.lines(path)
    text = "\n".join(lines)
    starts = [0, *(match.end() for match in re.finditer("\n", text))]
    for token in re.finditer(_PYTHON_COMMENT if is_python(path) else _C_TOKEN, text, re.DOTALL):
        if not token[0].startswith(("/", "#")) or _MARK not in token[0]:
            continue
        first, last = (bisect_right(starts, offset) for offset in token.span())
        before = text[starts[first - 1] : token.start()]
        after = lines[last - 1][token.end() - starts[last - 1] :]
        if not (before + after).strip(' \t"'):  # in a notebook, each line is in quotes
            last = _next_code_line(lines, last)
        for directive in re.compile(_DIRECTIVE).finditer(text, *token.span()):
            line = bisect_right(starts, directive.start())
            column, end_column = (offset - starts[line - 1] + 1 for offset in directive.span())
            location = Location(path, line, column, line, end_column)
            yield Comment(
                location,
                names=tuple(dict.fromkeys((directive[2] or "").replace(",", " ").split())),
                covers=None if directive[1] else range(first, last + 1),
                removal=_removal(location, before, token[0], lines),
            )


def without_comments(text: str, in_python: bool) -> str:
    """Blank the comments and the preprocessor's directives. No character moves."""

    def blanked(token: re.Match[str]) -> str:
        is_comment = token[0].startswith(("/", "#"))
        return re.sub(r"[^\n]", " ", token[0]) if is_comment else token[0]

    pattern = r"#[^\n]*" if in_python else rf"{_C_TOKEN}|#(?:\\[ \t]*\n|[^\n])*"
    return re.sub(pattern, blanked, text, flags=re.DOTALL)


def conditional_lines(lines: list[str]) -> set[int]:
    """The numbers of the lines that lie under an `#if` other than an include guard."""
    numbers = set()
    open_tests = [0]  # for each level of nesting, how many of the enclosing tests count
    for number, (line, following) in enumerate(pairwise(lines), 2):
        match line.replace("#", "# ", 1).replace("(", " (").split():
            case ["#", "ifndef", name, *_]:
                is_guard = following.replace("#", "# ").split() == ["#", "define", name]
                open_tests.append(open_tests[-1] + (not is_guard))
            case ["#", "if" | "ifdef", *_]:
                open_tests.append(open_tests[-1] + 1)
            case ["#", "endif", *_] if len(open_tests) > 1:
                open_tests.pop()
        if open_tests[-1]:
            numbers.add(number)
    return numbers


def _next_code_line(lines: list[str], number: int) -> int:
    end = min(number + _MAX_COMMENT_LINES, len(lines))
    while number < end and re.fullmatch(_COMMENT_LINE, lines[number]):
        number += 1
    return number + 1


def _removal(directive: Location, before: str, comment: str, lines: list[str]) -> Location | None:
    path, number = directive.path, directive.line
    line = lines[number - 1]
    # Only a line comment that holds nothing but this suppression and its reason.
    if not re.match(rf"(//|#)\s*{_MARK}", comment) or comment.count(_MARK) > 1:
        return None
    # In Python, the rest of the line may close a string.
    if is_python(path) and re.search("[\"']", line):
        return None
    # A continued line would be joined to something else.
    if any(it.endswith("\\") for it in lines[max(number - 2, 0) : number]):
        return None
    if not before.strip() and number < len(lines):
        return Location(path, number, 1, number + 1, 1)
    return Location(path, number, len(before.rstrip()) + 1, number, len(line) + 1)
