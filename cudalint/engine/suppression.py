"""`cudalint: ignore[rule]` comments: what they hide, and which of them hide nothing."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from cudalint.engine import registry
from cudalint.engine.errors import unknown
from cudalint.engine.texts import Texts
from cudalint.findings import Edit, Finding, Fix, Location, Severity

UNUSED = "unused-suppression"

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
_COMMENT_STARTS = ("//", "/*", "# ")


class _Comment(NamedTuple):
    """`covers` is None for a whole file. `removal` is None unless it is safe to delete."""

    location: Location
    names: tuple[str, ...]
    covers: range | None
    removal: Location | None


class Suppressions:
    """The comments of one run. It remembers which of them have hidden something."""

    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self._comments = cache(lambda path: list(_read_comments(path, texts)))
        self._used: set[tuple[Location, str]] = set()

    def exist_in(self, path: str) -> bool:
        return bool(self._comments(path))

    def hide(self, finding: Finding) -> bool:
        """A comment counts at the finding, or at any of its related locations."""
        names = {finding.rule, registry.families().get(finding.rule), "all"}
        uses = {
            (comment.location, name)
            for location in (finding.location, *(note.location for note in finding.related))
            for comment in self._comments(location.path)
            if comment.covers is None or location.line in comment.covers
            for name in comment.names
            if name in names
        }
        self._used |= uses
        return bool(uses)

    def unused(self, path: str, rules_run: Callable[[], Collection[str]]) -> Iterator[Finding]:
        """Call this once every finding has been offered to `hide`."""
        known = {*registry.families(), *registry.families().values(), "all"}
        for comment in self._comments(path):
            idle = [name for name in comment.names if (comment.location, name) not in self._used]
            if not comment.names:
                message = "this suppression names no rule, so it hides nothing"
                yield _finding(comment, message, "write `cudalint: ignore[rule-name] reason`")
            elif stranger := next((name for name in idle if name not in known), None):
                message = f"this suppression names the {unknown('rule', stranger, known)}"
                yield _finding(comment, message, "`cudalint explain` lists the rules")
            elif idle and not _is_conditional(self._texts.lines(path), comment.location.line):
                yield from _idle_finding(comment, idle, rules_run())


def _idle_finding(comment: _Comment, idle: list[str], run: Collection[str]) -> Iterator[Finding]:
    idle = [name for name in idle if name != UNUSED and registry.expand([name]) <= set(run)]
    if not idle:
        return
    fix = None
    if comment.removal and len(idle) == len(comment.names):
        fix = Fix("Remove the comment", (Edit(comment.removal, ""),), is_safe=True)
    message = f"this suppression of {', '.join(f'`{name}`' for name in idle)} hides nothing"
    yield _finding(comment, message, "remove it, or move it to the line of the finding", fix)


def _finding(comment: _Comment, message: str, advice: str, fix: Fix | None = None) -> Finding:
    return Finding(UNUSED, Severity.WARNING, comment.location, message, advice, fix=fix)


def _read_comments(path: str, texts: Texts) -> Iterator[_Comment]:
    if not texts.contains(path, _MARK):
        return
    lines = texts.lines(path)
    text = "\n".join(lines)
    starts = [0, *(match.end() for match in re.finditer("\n", text))]
    is_python = path.lower().endswith((".py", ".ipynb"))
    for token in re.finditer(_PYTHON_COMMENT if is_python else _C_TOKEN, text, re.DOTALL):
        if not token[0].startswith(("/", "#")):
            continue
        for directive in re.compile(_DIRECTIVE).finditer(text, *token.span()):
            number = bisect_right(starts, directive.start())
            line, start = lines[number - 1], starts[number - 1]
            location = Location(
                path, number, directive.start() - start + 1, number, directive.end() - start + 1
            )
            before = line[: max(token.start() - start, 0)]
            is_alone = not (before + line[token.end() - start :]).strip(
                ' \t"' if is_python else None
            )
            last = _next_code_line(lines, number) if is_alone else number
            is_own = text[token.start() : directive.start()].strip() in ("//", "#")
            is_removable = is_own and token[0].count(_MARK) == 1
            if is_python and (token[0].startswith("/") or re.search("[\"'\\\\]", line)):
                is_removable = False  # the rest of the line may close a string
            yield _Comment(
                location,
                tuple(dict.fromkeys((directive[2] or "").replace(",", " ").split())),
                None if directive[1] else range(number, last + 1),
                _removal(location, before, lines) if is_removable else None,
            )


def _next_code_line(lines: list[str], number: int) -> int:
    """The line below a comment, passing over further lines of comment."""
    while number < len(lines) and lines[number].lstrip().startswith(_COMMENT_STARTS):
        if re.search(r"\*/\s*\S", lines[number]):
            break
        number += 1
    return number + 1


def _removal(directive: Location, before: str, lines: list[str]) -> Location | None:
    number = directive.line
    if any(line.endswith("\\") for line in lines[max(number - 2, 0) : number]):
        return None  # a continued line would join something else
    if not before.strip() and number < len(lines):
        return Location(directive.path, number, 1, number + 1, 1)
    end = len(lines[number - 1]) + 1
    return Location(directive.path, number, len(before.rstrip()) + 1, number, end)


def _is_conditional(lines: list[str], number: int) -> bool:
    """Whether the line lies under an `#if`, and so may serve another build."""
    is_guard: list[bool] = []
    for line, following in pairwise(lines[:number]):
        match line.replace("#", "# ", 1).replace("(", " (").split():
            case ["#", "ifndef", name, *_]:
                is_guard.append(following.replace("#", "# ").split() == ["#", "define", name])
            case ["#", "if" | "ifdef", *_]:
                is_guard.append(False)
            case ["#", "endif", *_] if is_guard:
                is_guard.pop()
    return not all(is_guard)
